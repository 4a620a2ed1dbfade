//! compute-domain-controller, under NVIDIA's stock role. The tests play the kubelet plugin and the IMEX daemons;
//! the DaemonSet controller and the garbage collector are real.

mod channel;
mod children;
pub mod fixture;
mod host_managed;
mod members;
mod namespaces;
mod orphans;
mod plan;
mod process;
mod releases;
mod repairs;
mod scale;
pub mod stand_in;
mod takeover;
mod teardown;
