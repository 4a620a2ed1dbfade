//! From a spec to its children, with no I/O. Equal input gives equal output.
//!
//! [`Server::new`] checks what several children depend on; each child's file checks the rest. Pod
//! templates equal those of NVIDIA's operator field for field, so that replacing it restarts no pod.

mod autoscaler;
mod claim;
mod command;
mod deployment;
mod env;
mod envoy;
mod main_container;
mod metadata;
mod names;
mod pod;
mod ports;
mod probes;
mod resources;
pub mod route;
mod security;
mod server;
mod service;
mod sidecars;
#[cfg(test)]
pub mod tests;

use controller_core::Failure;
use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::autoscaling::v2::HorizontalPodAutoscaler;
use k8s_openapi::api::core::v1::{ConfigMap, Service};

pub use autoscaler::ReplicaRange;
pub use claim::claim;
pub use deployment::deployment;
pub use env::StoreIdentity;
pub use metadata::{OWNER_LABEL, common_labels, pod_selector};
pub use server::{Inputs, Server, Switch, Track};

/// Every child but the claim and the route, in the order in which they are applied.
#[derive(Debug)]
pub struct Workload {
    pub config_maps: Vec<ConfigMap>,
    pub deployments: Vec<Deployment>,
    pub autoscaler: Option<HorizontalPodAutoscaler>,
    pub services: Vec<Service>,
}

pub fn workload(server: &Server) -> Result<Workload, Failure> {
    let tracks = server.tracks().iter().copied();
    let workload = Workload {
        config_maps: tracks.clone().filter(|_| !server.is_generic()).map(|it| envoy::config_map(server, it)).collect(),
        deployments: tracks.map(|track| deployment(server, track)).collect::<Result<_, _>>()?,
        autoscaler: autoscaler::autoscaler(server),
        services: service::services(server),
    };
    if !server.options.allow_privileged {
        let mut pods = workload.deployments.iter().filter_map(|it| it.spec.as_ref()?.template.spec.as_ref());
        pods.try_for_each(security::refuse_privileges)?;
    }
    Ok(workload)
}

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
