//! What all four binaries promise as processes.

pub mod certificates;
mod leadership;
pub mod proxies;
mod start_up;
