//! A Node, cut down while it is decoded.

use serde::Deserialize;

use super::Metadata;
use crate::names;

/// GPU nodes carry a hundred labels or more. Only volumes need them all, and read them when they do.
#[derive(Debug, Deserialize)]
#[serde(from = "Wire")]
pub(crate) struct Node {
    pub cordoned: bool,
    pub gpu_memory_mib: Option<i64>,
}

#[derive(Deserialize)]
struct Wire {
    metadata: Metadata,
    #[serde(default)]
    spec: Spec,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    unschedulable: bool,
}

impl From<Wire> for Node {
    fn from(Wire { metadata, spec }: Wire) -> Self {
        let gpu_memory_mib = metadata.labels.get(names::GPU_MEMORY_LABEL).and_then(|text| text.parse().ok());
        Self { cordoned: spec.unschedulable, gpu_memory_mib }
    }
}
