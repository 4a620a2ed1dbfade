//! A pod, cut down while it is decoded.

use std::collections::BTreeMap;
use std::sync::Arc;

use controller_core::{Identity, Kind};
use k8s_openapi::api::core::v1 as core;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Id, Metadata};
use crate::names;

#[derive(Debug, Deserialize)]
#[serde(from = "Wire")]
pub(crate) struct Pod {
    pub id: Id,
    /// Empty until the pod is bound.
    pub node: Box<str>,
    pub scheduler: Box<str>,
    pub phase: Phase,
    pub terminating: bool,
    /// It has a `PodScheduled` condition other than `True`.
    pub unschedulable: bool,
    pub bound_condition: Option<Box<BoundCondition>>,
    /// Only on a pod with a group label.
    pub sharing: Option<Box<Sharing>>,
    /// Only until the pod is bound. Most cached pods are, and need none of it.
    pub needs: Option<Arc<Needs>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub(crate) enum Phase {
    Running,
    Succeeded,
    Failed,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Debug, PartialEq)]
pub(crate) struct BoundCondition {
    pub status: Box<str>,
    pub reason: Box<str>,
    pub message: Box<str>,
}

/// What a sharer or a reservation pod says about its GPUs.
#[derive(Debug)]
pub(crate) struct Sharing {
    /// Group labels of either form, as key and group.
    pub labels: Vec<(String, String)>,
    pub app: Option<String>,
    /// The annotations that name a device or a compute mode.
    annotations: Vec<(String, String)>,
    /// No taint can evict it, however long it lasts.
    pub tolerates_every_taint: bool,
    /// Why the kubelet ended the pod.
    pub verdict: String,
    /// It has been deleted with no grace period, so deleting it again would change nothing.
    pub deleted: bool,
}

/// What must be prepared before a pod can be bound.
#[derive(Debug, Default)]
pub(crate) struct Needs {
    pub device_count: Option<String>,
    pub config_map_prefix: Option<String>,
    pub gpu_container: Option<String>,
    /// The annotations that ask for a share of a GPU on behalf of one container.
    pub container_annotations: BTreeMap<String, String>,
    pub containers: Vec<Container>,
    pub init_containers: Vec<Container>,
    pub volume_claims: Vec<VolumeClaim>,
    /// For each entry of `spec.resourceClaims`, the claim's name once it is known.
    pub device_claims: Vec<(String, Option<String>)>,
}

#[derive(Debug, Deserialize)]
#[serde(from = "WireContainer")]
pub(crate) struct Container {
    pub name: String,
    /// Its `NVIDIA_VISIBLE_DEVICES` comes from a ConfigMap key.
    pub reads_devices_by_key: bool,
}

#[derive(Debug, PartialEq)]
pub(crate) struct VolumeClaim {
    pub name: String,
    pub ephemeral: bool,
}

impl Pod {
    pub fn is_bound(&self) -> bool {
        !self.node.is_empty()
    }

    pub fn is_finished(&self) -> bool {
        matches!(self.phase, Phase::Succeeded | Phase::Failed)
    }

    pub fn group_labels(&self) -> impl Iterator<Item = (&str, &str)> {
        self.sharing.iter().flat_map(|sharing| &sharing.labels).map(|(key, group)| (key.as_str(), group.as_str()))
    }

    /// The groups in either form of the label.
    pub fn groups(&self) -> impl Iterator<Item = &str> {
        self.group_labels().map(|(_, group)| group)
    }

    /// The group in the plain form of the label, which is the one that reservation pods carry.
    pub fn sole_group(&self) -> Option<&str> {
        self.group_labels().find(|(key, _)| *key == names::GROUP_LABEL).map(|(_, group)| group)
    }

    /// A reservation pod's answer.
    pub fn device(&self) -> Option<&str> {
        self.annotation(names::DEVICE_ANNOTATION)
    }

    /// On a reservation pod that replaces a lost one, the device that it is meant to get.
    pub fn wanted_device(&self) -> Option<&str> {
        self.annotation(names::WANTED_DEVICE_ANNOTATION)
    }

    /// The device of a reservation pod's group, which a replacement may not have got itself.
    pub fn group_device(&self) -> Option<&str> {
        self.wanted_device().or(self.device())
    }

    /// Whether this reservation pod keeps its group's GPU from others.
    pub fn holds_gpu(&self) -> bool {
        self.device().is_some() && self.device() == self.group_device() && !self.is_finished() && !self.terminating
    }

    /// On a sharer that has outlived a reservation pod of the group, the group's device.
    pub fn noted_device(&self, group: &str) -> Option<&str> {
        self.annotation(&names::sharer_device_annotation(group))
    }

    pub fn compute_mode(&self) -> Option<&str> {
        self.annotation(names::COMPUTE_MODE_ANNOTATION)
    }

    pub fn identity(&self) -> Identity {
        Identity { kind: Kind::of::<core::Pod>(), key: self.id.key(), uid: self.id.uid.clone() }
    }

    fn annotation(&self, name: &str) -> Option<&str> {
        self.sharing.as_ref()?.annotations.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }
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
#[serde(default, rename_all = "camelCase")]
struct Spec {
    node_name: Box<str>,
    scheduler_name: Box<str>,
    tolerations: Vec<Toleration>,
    containers: Vec<Container>,
    init_containers: Vec<Container>,
    volumes: Vec<Volume>,
    resource_claims: Vec<ClaimEntry>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Toleration {
    key: Option<IgnoredAny>,
    effect: Option<Box<str>>,
    toleration_seconds: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    phase: Phase,
    reason: String,
    message: String,
    conditions: Vec<Condition>,
    resource_claim_statuses: Vec<ClaimEntry>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Condition {
    r#type: Box<str>,
    status: Box<str>,
    reason: Box<str>,
    message: Box<str>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ClaimEntry {
    name: String,
    resource_claim_name: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Volume {
    name: String,
    persistent_volume_claim: Option<ClaimSource>,
    ephemeral: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ClaimSource {
    claim_name: String,
}

#[derive(Deserialize)]
struct WireContainer {
    name: String,
    #[serde(default)]
    env: Vec<Variable>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Variable {
    name: String,
    value_from: Option<VariableSource>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct VariableSource {
    config_map_key_ref: Option<IgnoredAny>,
}

impl From<WireContainer> for Container {
    fn from(WireContainer { name, env }: WireContainer) -> Self {
        let mut sources =
            env.into_iter().filter(|var| var.name == names::VISIBLE_DEVICES).flat_map(|var| var.value_from);
        Self { name, reads_devices_by_key: sources.any(|source| source.config_map_key_ref.is_some()) }
    }
}

impl From<Wire> for Pod {
    fn from(Wire { mut metadata, mut spec, mut status }: Wire) -> Self {
        let sharing = sharing(&mut metadata, &spec, &status);
        let (node, scheduler) = (std::mem::take(&mut spec.node_name), std::mem::take(&mut spec.scheduler_name));
        let conditions = std::mem::take(&mut status.conditions);
        let needs = node.is_empty().then(|| Arc::new(needs(&metadata.name, &mut metadata.annotations, spec, &status)));
        Self {
            node,
            scheduler,
            phase: status.phase,
            terminating: metadata.deletion_timestamp.is_some(),
            unschedulable: conditions.iter().any(|c| &*c.r#type == "PodScheduled" && &*c.status != "True"),
            bound_condition: conditions
                .into_iter()
                .find(|c| &*c.r#type == names::BOUND_CONDITION)
                .map(|Condition { status, reason, message, .. }| Box::new(BoundCondition { status, reason, message })),
            sharing,
            needs,
            id: metadata.into(),
        }
    }
}

fn sharing(metadata: &mut Metadata, spec: &Spec, status: &Status) -> Option<Box<Sharing>> {
    let app = metadata.labels.remove("app");
    let mut labels: Vec<_> = std::mem::take(&mut metadata.labels)
        .into_iter()
        .filter(|(key, group)| {
            !group.is_empty() && (key == names::GROUP_LABEL || key.starts_with(names::GROUP_LABEL_PREFIX))
        })
        .collect();
    labels.shrink_to_fit();
    (!labels.is_empty()).then(|| {
        let kept = [names::DEVICE_ANNOTATION, names::WANTED_DEVICE_ANNOTATION, names::COMPUTE_MODE_ANNOTATION];
        let is_kept = |name: &String| kept.contains(&name.as_str()) || name.starts_with(names::SHARER_DEVICE_PREFIX);
        Box::new(Sharing {
            labels,
            app,
            annotations: metadata
                .annotations
                .extract_if(.., |name, value| is_kept(name) && !value.is_empty())
                .collect(),
            tolerates_every_taint: tolerates_every_taint(&spec.tolerations),
            verdict: [status.reason.as_str(), status.message.as_str()].join(" ").trim().to_owned(),
            deleted: metadata.deletion_grace_period_seconds == Some(0),
        })
    })
}

/// The first toleration that matches a taint decides, so none with a time limit may come before the one for all.
fn tolerates_every_taint(tolerations: &[Toleration]) -> bool {
    let evicting = tolerations.iter().filter(|it| it.effect.as_deref().is_none_or(|effect| effect == "NoExecute"));
    evicting.take_while(|it| it.toleration_seconds.is_none()).any(|it| it.key.is_none())
}

fn needs(pod: &str, annotations: &mut BTreeMap<String, String>, spec: Spec, status: &Status) -> Needs {
    let volume_claim = |volume: Volume| match (volume.persistent_volume_claim, volume.ephemeral) {
        (Some(source), _) => Some(VolumeClaim { name: source.claim_name, ephemeral: false }),
        (None, Some(_)) => Some(VolumeClaim { name: format!("{pod}-{}", volume.name), ephemeral: true }),
        (None, None) => None,
    };
    let device_claim = |entry: ClaimEntry| {
        let generated = status.resource_claim_statuses.iter().find(|made| made.name == entry.name);
        let claim = entry.resource_claim_name.or_else(|| generated?.resource_claim_name.clone());
        (entry.name, claim)
    };
    let mut needs = Needs {
        device_count: annotations.remove(names::DEVICE_COUNT_ANNOTATION),
        config_map_prefix: annotations.remove(names::CONFIG_MAP_ANNOTATION),
        gpu_container: annotations.remove(names::CONTAINER_ANNOTATION),
        container_annotations: std::mem::take(annotations)
            .into_iter()
            .filter(|(key, _)| [names::NVIDIA_CONTAINER, names::KAI_CONTAINER].iter().any(|p| key.starts_with(p)))
            .collect(),
        containers: spec.containers,
        init_containers: spec.init_containers,
        volume_claims: spec.volumes.into_iter().filter_map(volume_claim).collect(),
        device_claims: spec.resource_claims.into_iter().map(device_claim).collect(),
    };
    needs.containers.shrink_to_fit();
    needs.volume_claims.shrink_to_fit();
    needs
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::view::decode;

    #[test]
    fn a_bound_pod_keeps_nothing_of_its_spec() {
        let pod: Pod = decode(json!({
            "metadata": {"name": "job", "labels": {"team": "a"}, "annotations": {"note": "bulk"}},
            "spec": {"nodeName": "n1", "containers": [{"name": "bulk", "env": [{"name": "bulk", "value": "bulk"}]}]},
            "status": {"phase": "Unknown"},
        }));
        assert!(!format!("{pod:?}").contains("bulk"));
        assert!(pod.is_bound() && !pod.is_finished());
    }

    #[test]
    fn both_forms_of_the_group_label_count_and_an_empty_answer_does_not() {
        let pod: Pod = decode(json!({"metadata": {
            "labels": {"runai-gpu-group": "a", "runai-gpu-group/b": "b", "runai-gpu-groups": "c"},
            "annotations": {"run.ai/reserve_for_gpu_index": ""},
        }}));
        assert_eq!(pod.groups().collect::<Vec<_>>(), ["a", "b"]);
        assert_eq!((pod.sole_group(), pod.device()), (Some("a"), None));
    }

    #[test]
    fn claims_are_resolved_to_their_names() {
        let pod: Pod = decode(json!({
            "metadata": {"name": "job"},
            "spec": {
                "volumes": [
                    {"name": "a", "persistentVolumeClaim": {"claimName": "data"}},
                    {"name": "b", "ephemeral": {}},
                    {"name": "c", "emptyDir": {}},
                ],
                "resourceClaims": [{"name": "x", "resourceClaimName": "named"}, {"name": "y"}, {"name": "z"}],
            },
            "status": {"resourceClaimStatuses": [{"name": "y", "resourceClaimName": "job-y-1"}]},
        }));
        let needs = pod.needs.unwrap();
        let volumes: Vec<_> = needs.volume_claims.iter().map(|claim| (&*claim.name, claim.ephemeral)).collect();
        assert_eq!(volumes, [("data", false), ("job-b", true)]);
        let devices: Vec<_> = needs.device_claims.iter().map(|(_, claim)| claim.as_deref()).collect();
        assert_eq!(devices, [Some("named"), Some("job-y-1"), None]);
    }
}
