//! The binder beside KAI Scheduler.

mod flags;
