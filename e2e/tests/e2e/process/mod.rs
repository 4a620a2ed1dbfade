//! What all four binaries promise as processes.

mod leadership;
mod start_up;
