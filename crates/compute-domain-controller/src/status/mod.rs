//! `status.nodes`, readiness, conditions, Events and the gauge.

mod gauge;
mod members;
mod report;
mod stale;
pub mod verdict;

pub use gauge::export_gauge;
pub use report::Reported;
pub use verdict::{Reason, Verdict};
