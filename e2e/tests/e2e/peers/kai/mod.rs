//! The binder beside KAI Scheduler.

mod chart;
pub mod cluster;
mod flags;
mod reboot;
mod stand_ins;
mod suites;
mod swap;
mod team;
mod workloads;

/// The release that the binder's contract comes from.
pub const RELEASE: &str = "v0.17.0";
