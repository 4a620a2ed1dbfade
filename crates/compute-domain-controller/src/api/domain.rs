//! ComputeDomain.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// Lets the pods of one job share GPU memory over multi-node NVLink. It cannot be changed.
#[derive(CustomResource, Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[kube(
    group = "resource.nvidia.com",
    version = "v1beta1",
    kind = "ComputeDomain",
    namespaced,
    status = "ComputeDomainStatus",
    doc = "A set of nodes whose GPUs share memory over multi-node NVLink for one job."
)]
#[schemars(extend("x-kubernetes-validations" = [{"rule": "self == oldSelf", "message": "A computeDomain.spec is immutable"}]))]
#[serde(rename_all = "camelCase")]
pub struct ComputeDomainSpec {
    /// How many nodes must have joined before the domain is Ready. It limits nothing.
    #[serde(default)]
    #[schemars(range(min = 0))]
    pub num_nodes: i64,
    /// The IMEX channel that the job's pods claim.
    pub channel: Channel,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Channel {
    /// The ResourceClaimTemplate to create for the job, in the domain's namespace.
    pub resource_claim_template: TemplateName,
    /// Whether a pod gets one IMEX channel (Single) or every channel (All).
    #[serde(default)]
    pub allocation_mode: AllocationMode,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct TemplateName {
    /// A DNS subdomain that no other ResourceClaimTemplate in the namespace has.
    pub name: String,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum AllocationMode {
    All,
    #[default]
    Single,
}

/// Which nodes have joined, and whether the domain can be used.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct ComputeDomainStatus {
    /// Ready when the children exist, enough nodes have joined, and every member's daemon is ready.
    #[schemars(extend("default" = "NotReady"))]
    pub status: Readiness,
    /// The nodes that have joined.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["name"]))]
    pub nodes: Vec<DomainNode>,
    /// Ready and DaemonSetCurrent, each with a reason when it is False.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["type"]))]
    pub conditions: Vec<Condition>,
    /// Fields of a later CRD, which a status write must keep.
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Map<String, Value>,
}

/// One node of the domain.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DomainNode {
    /// The Node's name.
    pub name: String,
    /// The address of the node's daemon pod.
    pub ip_address: String,
    /// The node's NVLink partition. Empty on a node without fabric.
    #[serde(rename = "cliqueID")]
    pub clique_id: String,
    /// The daemon's place in its clique, which fixes its DNS name. -1 on a node without fabric.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub index: Option<i64>,
    /// Whether the node's daemon is ready.
    #[serde(default)]
    pub status: Readiness,
    /// Fields of a later CRD, which a status write must keep.
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Map<String, Value>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum Readiness {
    Ready,
    #[default]
    NotReady,
}

impl From<bool> for Readiness {
    fn from(ready: bool) -> Self {
        if ready { Self::Ready } else { Self::NotReady }
    }
}
