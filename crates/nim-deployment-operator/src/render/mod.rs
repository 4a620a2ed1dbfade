//! From a spec to its children, with no I/O. Equal input gives equal output.
//!
//! [`Server::new`] checks what several children depend on; each child's file checks the rest. Pod
//! templates equal those of NVIDIA's operator field for field, so that replacing it restarts no pod.

mod autoscaler;
mod children;
pub mod claim;
mod command;
pub mod deployment;
mod env;
pub mod envoy;
mod identity;
mod main_container;
mod metadata;
mod names;
mod pod;
mod ports;
mod probes;
mod replicas;
mod resources;
pub mod route;
mod security;
mod server;
pub mod service;
mod sidecars;
mod sources;
#[cfg(test)]
pub mod tests;

pub use children::CHILDREN;
pub use identity::StoreIdentity;
pub use metadata::{OWNER_LABEL, pod_selector};
pub use replicas::ReplicaRange;
pub use server::{Server, Switch, Track};
pub use sources::{NetworkSource, Sources};

// The API server stores an empty string, list or map as an absent one, so we render it that way.

fn text(value: &str) -> Option<String> {
    (!value.is_empty()).then(|| value.to_owned())
}

fn list<T>(items: Vec<T>) -> Option<Vec<T>> {
    (!items.is_empty()).then_some(items)
}

fn map<V>(entries: std::collections::BTreeMap<String, V>) -> Option<std::collections::BTreeMap<String, V>> {
    (!entries.is_empty()).then_some(entries)
}

/// `value`, unless it is empty.
fn or<'a>(value: &'a str, default: &'a str) -> &'a str {
    if value.is_empty() { default } else { value }
}
