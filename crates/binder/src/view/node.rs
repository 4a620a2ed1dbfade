//! A Node, cut down while it is decoded.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Metadata;
use crate::names;

/// GPU nodes carry a hundred labels or more. Only volumes need them all, and read them when they do.
#[derive(Debug, Deserialize)]
#[serde(from = "Wire")]
pub(crate) struct Node {
    pub cordoned: bool,
    /// Nothing says that a new pod which asks for a GPU would be refused, or be in the way of a drain.
    pub admits_gpu_pods: bool,
    /// The label's text.
    pub gpu_memory: Option<Box<str>>,
}

#[derive(Deserialize)]
struct Wire {
    metadata: Metadata,
    #[serde(default)]
    spec: Spec,
    #[serde(default)]
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    unschedulable: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    allocatable: BTreeMap<String, String>,
    conditions: Vec<Condition>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Condition {
    r#type: String,
    status: String,
}

impl From<Wire> for Node {
    fn from(Wire { mut metadata, spec, status }: Wire) -> Self {
        let is_down = status.conditions.iter().any(|it| it.r#type == "Ready" && it.status != "True");
        let has_no_gpu = status.allocatable.get("nvidia.com/gpu").is_some_and(|count| count == "0");
        Self {
            cordoned: spec.unschedulable,
            admits_gpu_pods: !spec.unschedulable && !is_down && !has_no_gpu,
            gpu_memory: metadata.labels.remove(names::GPU_MEMORY_LABEL).map(Into::into),
        }
    }
}
