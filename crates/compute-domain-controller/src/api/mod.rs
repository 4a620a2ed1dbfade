//! The `resource.nvidia.com/v1beta1` kinds, and the names shared with NVIDIA's kubelet plugin and daemon.

mod clique;
mod domain;

pub use clique::{CliqueDaemon, ComputeDomainClique};
use controller_core::Kind;
pub use domain::{
    AllocationMode, Channel, ComputeDomain, ComputeDomainSpec, ComputeDomainStatus, DomainNode, Readiness, TemplateName,
};
use kube::CustomResourceExt;

pub const API_VERSION: &str = "resource.nvidia.com/v1beta1";

/// The label whose value is a domain's UID, on everything that belongs to that domain.
pub const DOMAIN_LABEL: &str = "resource.nvidia.com/computeDomain";

/// Our finalizer, on a domain and on its three children.
pub const FINALIZER: &str = DOMAIN_LABEL;

/// The label that tells a domain's two claim templates apart.
pub const TARGET_LABEL: &str = "resource.nvidia.com/computeDomainTarget";

pub const DOMAIN: Kind = Kind::new(API_VERSION, "ComputeDomain", "computedomains");
pub const CLIQUE: Kind = Kind::new(API_VERSION, "ComputeDomainClique", "computedomaincliques");

/// The CustomResourceDefinitions of both kinds.
pub fn crds() -> Vec<serde_json::Value> {
    vec![controller_core::crd::finish(ComputeDomain::crd()), controller_core::crd::finish(clique::crd())]
}
