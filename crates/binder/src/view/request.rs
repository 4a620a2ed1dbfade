//! A BindRequest, cut down while it is decoded.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, bail};
use controller_core::Key;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{Id, Metadata, unknown_fields};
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
    refusal: Option<String>,
}

impl Open {
    /// Fails if the request has a form that this binder cannot serve, as one from a newer scheduler may.
    pub fn check(&self) -> Result<()> {
        match &self.refusal {
            Some(cause) => bail!("the BindRequest is not understood: {cause}"),
            None => Ok(()),
        }
    }

    pub fn pod_key(&self, request: &Request) -> Key {
        Key::new(&request.id.namespace, &self.spec.pod_name)
    }
}

#[derive(Deserialize)]
struct Wire {
    metadata: Metadata,
    spec: Option<Box<RawValue>>,
    #[serde(default)]
    status: BindRequestStatus,
}

impl From<Wire> for Request {
    fn from(Wire { metadata, spec, status }: Wire) -> Self {
        let text = spec.as_deref().map_or("{}", RawValue::get);
        let (mut spec, refusal) = match serde_json::from_str::<BindRequestSpec>(text) {
            Ok(spec) => {
                let refusal = refusal(&spec, text);
                (spec, refusal)
            }
            Err(error) => (salvage(text), Some(format!("its spec cannot be read: {error}"))),
        };
        let mut groups = std::mem::take(&mut spec.selected_gpu_groups);
        if !spec.selected_fractional_gpu_groups.is_empty() {
            groups = spec.selected_fractional_gpu_groups.iter().map(|group| group.id.clone()).collect();
        }
        let owner = metadata.owner_references.iter().find(|owner| owner.kind == "Pod").map(|owner| owner.uid.clone());
        let is_open = metadata.deletion_timestamp.is_none() && status.is_open(spec.backoff_limit);
        Self {
            id: metadata.into(),
            node: std::mem::take(&mut spec.selected_node).into(),
            groups: if spec.is_fraction() { groups.into() } else { Box::default() },
            open: is_open.then(|| Arc::new(Open { owner, seen: Instant::now(), spec, status, refusal })),
        }
    }
}

/// What makes a readable spec one that cannot be served. An unknown field alone does not: most only inform.
fn refusal(spec: &BindRequestSpec, text: &str) -> Option<String> {
    let (kind, fractional) = (spec.received_resource_type.as_str(), &spec.selected_fractional_gpu_groups);
    let has_groups = !spec.selected_gpu_groups.is_empty() || !fractional.is_empty();
    if !spec.is_fraction() {
        let is_known = matches!(kind, "" | "Regular" | "MigInstance");
        return (has_groups && !is_known)
            .then(|| format!("it has GPU groups, and spec.receivedResourceType is {kind:?}"));
    }
    if !has_groups {
        let unknown = unknown_fields(&serde_json::from_str(text).unwrap_or_default(), &json!(spec));
        let unknown: String = unknown.iter().map(|field| format!("; spec.{field} is unknown")).collect();
        return Some(format!("it is for a fraction of a GPU but names no GPU group{unknown}"));
    }
    fractional.iter().enumerate().find_map(|(index, group)| {
        let (field, mode) = (format!("spec.selectedFractionalGpuGroups[{index}]"), &group.compute_sharing_mode);
        if group.id.is_empty() {
            return Some(format!("{field} has no id"));
        }
        let is_known = matches!(mode.as_str(), "" | "time-slicing" | "sm-sharing");
        (!is_known).then(|| format!("{field}.computeSharingMode is {mode:?}, not time-slicing or sm-sharing"))
    })
}

/// Enough of an unreadable spec to report its failure. Left unanswered, it would hold its share of the node for ever.
fn salvage(text: &str) -> BindRequestSpec {
    let spec: Value = serde_json::from_str(text).unwrap_or_default();
    let field = |name: &str| spec[name].as_str().unwrap_or_default().to_owned();
    BindRequestSpec {
        pod_name: field("podName"),
        selected_node: field("selectedNode"),
        backoff_limit: spec["backoffLimit"].as_i64(),
        ..BindRequestSpec::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::view::decode;

    fn request(mut spec: Value) -> Request {
        spec["podName"] = json!("job");
        spec["receivedResourceType"] = spec.get("receivedResourceType").cloned().unwrap_or(json!("Fraction"));
        decode(json!({"metadata": {}, "spec": spec}))
    }

    #[test]
    fn the_newer_list_of_groups_decides_and_an_unknown_field_does_no_harm() {
        let groups = json!([{"id": "b", "computeSharingMode": "sm-sharing"}, {"id": "c"}]);
        let request = request(json!({"selectedGPUGroups": ["a"], "selectedFractionalGpuGroups": groups, "hint": 1}));
        assert_eq!(*request.groups, ["b", "c"]);
        let open = request.open.unwrap();
        assert_eq!((open.spec.compute_mode("b"), open.spec.compute_mode("c")), (Some("sm-sharing"), None));
        assert!(open.check().is_ok());
    }

    #[test]
    fn a_form_that_is_not_understood_is_named() {
        for (spec, cause) in [
            (json!({"selectedGPUGroups": [], "selectedShares": ["a"]}), "no GPU group; spec.selectedShares is unknown"),
            (json!({"selectedFractionalGpuGroups": [{"name": "a"}]}), "Groups[0] has no id"),
            (json!({"selectedFractionalGpuGroups": [{"id": "a", "computeSharingMode": "x"}]}), "Mode is \"x\""),
            (json!({"receivedResourceType": "Slice", "selectedGPUGroups": ["a"]}), "Type is \"Slice\""),
            (json!({"receivedGPU": {"portion": 0.5}}), "cannot be read: invalid type: floating point `0.5`"),
        ] {
            let open = request(spec).open.unwrap();
            let error = open.check().unwrap_err().to_string();
            assert!(error.contains(cause) && open.spec.pod_name == "job", "{error}");
        }
    }
}
