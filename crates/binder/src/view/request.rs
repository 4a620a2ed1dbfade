//! A BindRequest, cut down while it is decoded.

use std::sync::Arc;
use std::time::Instant;

use controller_core::Key;
use serde::Deserialize;

use super::{Id, Metadata};
use crate::api::{BindRequestSpec, BindRequestStatus};

#[derive(Debug, Deserialize)]
#[serde(from = "Wire")]
pub(crate) struct Request {
    pub id: Id,
    pub node: Box<str>,
    /// The shared GPUs. Empty unless the request is for a fraction.
    pub groups: Box<[String]>,
    /// Only while the request may be attempted. A closed one stays for as long as its pod.
    pub open: Option<Arc<Open>>,
}

#[derive(Debug)]
pub(crate) struct Open {
    /// The UID of the pod that the scheduler placed.
    pub owner: Option<String>,
    /// When we learnt of it.
    pub seen: Instant,
    pub spec: BindRequestSpec,
    pub status: BindRequestStatus,
}

impl Open {
    pub fn pod_key(&self, request: &Request) -> Key {
        Key::new(&request.id.namespace, &self.spec.pod_name)
    }
}

#[derive(Deserialize)]
struct Wire {
    metadata: Metadata,
    #[serde(default)]
    spec: BindRequestSpec,
    #[serde(default)]
    status: BindRequestStatus,
}

impl From<Wire> for Request {
    fn from(Wire { metadata, mut spec, status }: Wire) -> Self {
        let groups = std::mem::take(&mut spec.selected_gpu_groups);
        let owner = metadata.owner_references.iter().find(|owner| owner.kind == "Pod").map(|owner| owner.uid.clone());
        let is_open = metadata.deletion_timestamp.is_none() && status.is_open(spec.backoff_limit);
        Self {
            id: metadata.into(),
            node: std::mem::take(&mut spec.selected_node).into(),
            groups: if spec.is_fraction() { groups.into() } else { Box::default() },
            open: is_open.then(|| Arc::new(Open { owner, seen: Instant::now(), spec, status })),
        }
    }
}
