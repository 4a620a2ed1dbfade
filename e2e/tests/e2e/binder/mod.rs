//! The binder, under the role that KAI Scheduler gives it. The tests play the scheduler and the kubelet.

pub mod admission;
mod agent;
mod binding;
mod cancellation;
mod config_maps;
mod cost;
mod device_claims;
mod device_plugin;
mod eviction;
mod failures;
pub mod fixture;
pub mod plan;
mod process;
mod random;
mod release;
mod reservations;
mod versions;
mod volumes;
