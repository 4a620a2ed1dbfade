//! Claims, volumes and classes, cut down while they are decoded.

use controller_core::quantity::Amount;
use controller_core::{Cached, Meta};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::migration::InTree;
use crate::plugins::selector::{LabelSelector, Labels, Term};
use crate::view::{Id, Metadata};

pub(super) const SELECTED_NODE: &str = "volume.kubernetes.io/selected-node";
const BIND_COMPLETED: &str = "pv.kubernetes.io/bind-completed";
const OLD_CLASS: &str = "volume.beta.kubernetes.io/storage-class";

/// What a claim and its volume must agree on exactly.
#[derive(Debug, PartialEq)]
pub(super) struct Sort {
    pub class: String,
    block: bool,
    attributes_class: String,
}

#[derive(Debug, Deserialize)]
#[serde(from = "Wire")]
pub(super) struct Claim {
    pub id: Id,
    pub terminating: bool,
    pub lost: bool,
    /// The UID of its controlling owner.
    pub controller: Option<String>,
    pub sort: Sort,
    pub size: Size,
    pub access_modes: Vec<String>,
    pub selector: Option<Box<LabelSelector>>,
    pub volume: String,
    completed: bool,
    pub selected_node: Option<String>,
}

impl Claim {
    pub fn is_bound(&self) -> bool {
        self.completed && !self.volume.is_empty()
    }
}

#[derive(Debug, Deserialize)]
#[serde(from = "Wire")]
pub(super) struct Volume {
    pub id: Id,
    pub terminating: bool,
    pub available: bool,
    pub labels: Labels,
    pub sort: Sort,
    pub size: Size,
    pub access_modes: Vec<String>,
    pub claim_ref: Option<ClaimRef>,
    affinity: Option<Vec<Term>>,
    pub in_tree: Option<InTree>,
}

fn admits(affinity: Option<&[Term]>, node: &Labels) -> bool {
    affinity.is_none_or(|terms| terms.iter().any(|term| term.matches(node)))
}

impl Volume {
    /// By its affinity as written, which is how kube-scheduler looks for a free volume.
    pub fn fits(&self, node: &Labels) -> bool {
        admits(self.affinity.as_deref(), node)
    }

    /// By the affinity that holds once it is bound, on a node where these plugins have `migrated` to CSI.
    pub fn attaches(&self, node: &Labels, migrated: &[InTree]) -> bool {
        match self.in_tree.filter(|plugin| migrated.contains(plugin)) {
            Some(plugin) => admits(plugin.translate(self.affinity.as_deref(), &self.labels).as_deref(), node),
            None => self.fits(node),
        }
    }

    pub fn names(&self, claim: &Claim) -> bool {
        self.claim_ref.as_ref().is_some_and(|named| {
            named.namespace == claim.id.namespace
                && named.name == claim.id.name
                && (named.uid.is_empty() || named.uid == claim.id.uid)
        })
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct ClaimRef {
    namespace: Box<str>,
    name: Box<str>,
    pub uid: Box<str>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Class {
    #[serde(rename = "metadata")]
    pub id: Id,
    #[serde(default)]
    pub provisioner: String,
    #[serde(default)]
    volume_binding_mode: String,
    #[serde(default)]
    pub allowed_topologies: Vec<Term>,
}

impl Class {
    pub fn waits_for_consumer(&self) -> bool {
        self.volume_binding_mode == "WaitForFirstConsumer"
    }
}

#[derive(Debug, Deserialize)]
pub(super) struct Driver {
    #[serde(rename = "metadata")]
    pub id: Id,
    pub spec: DriverSpec,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct DriverSpec {
    pub storage_capacity: bool,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Capacity {
    pub storage_class_name: String,
    node_topology: Option<LabelSelector>,
    capacity: Option<Size>,
    maximum_volume_size: Option<Size>,
}

impl Capacity {
    pub fn has_room(&self, node: &Labels, wanted: Size) -> bool {
        self.node_topology.as_ref().is_some_and(|topology| topology.matches(node))
            && self.maximum_volume_size.or(self.capacity).is_some_and(|room| room >= wanted)
    }
}

/// In bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Size(i64);

impl TryFrom<String> for Size {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse::<Amount>().map(|amount| Self(amount.whole())).map_err(|error| error.to_string())
    }
}

/// Claims and volumes spell most of their fields alike.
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
    storage_class_name: String,
    volume_mode: String,
    volume_attributes_class_name: String,
    access_modes: Vec<String>,
    resources: Resources,
    selector: Option<Box<LabelSelector>>,
    volume_name: String,
    capacity: Amounts,
    claim_ref: Option<ClaimRef>,
    node_affinity: Affinity,
    aws_elastic_block_store: Option<IgnoredAny>,
    gce_persistent_disk: Option<IgnoredAny>,
    cinder: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Resources {
    requests: Amounts,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Amounts {
    storage: Size,
}

#[derive(Default, Deserialize)]
struct Affinity {
    required: Option<Terms>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Terms {
    node_selector_terms: Vec<Term>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    phase: String,
}

impl Wire {
    fn sort(&self) -> Sort {
        Sort {
            class: self.metadata.annotations.get(OLD_CLASS).unwrap_or(&self.spec.storage_class_name).clone(),
            block: self.spec.volume_mode == "Block",
            attributes_class: self.spec.volume_attributes_class_name.clone(),
        }
    }
}

impl From<Wire> for Claim {
    fn from(mut wire: Wire) -> Self {
        let owners = &wire.metadata.owner_references;
        Self {
            sort: wire.sort(),
            terminating: wire.metadata.deletion_timestamp.is_some(),
            lost: wire.status.phase == "Lost",
            controller: owners.iter().find(|owner| owner.controller == Some(true)).map(|owner| owner.uid.clone()),
            size: wire.spec.resources.requests.storage,
            access_modes: wire.spec.access_modes,
            selector: wire.spec.selector,
            volume: wire.spec.volume_name,
            completed: wire.metadata.annotations.contains_key(BIND_COMPLETED),
            selected_node: wire.metadata.annotations.remove(SELECTED_NODE),
            id: wire.metadata.into(),
        }
    }
}

impl From<Wire> for Volume {
    fn from(mut wire: Wire) -> Self {
        Self {
            sort: wire.sort(),
            terminating: wire.metadata.deletion_timestamp.is_some(),
            available: wire.status.phase == "Available",
            labels: std::mem::take(&mut wire.metadata.labels),
            size: wire.spec.capacity.storage,
            access_modes: wire.spec.access_modes,
            claim_ref: wire.spec.claim_ref,
            in_tree: (wire.spec.aws_elastic_block_store.map(|_| InTree::Aws))
                .or(wire.spec.gce_persistent_disk.map(|_| InTree::Gce))
                .or(wire.spec.cinder.map(|_| InTree::Cinder)),
            affinity: wire.spec.node_affinity.required.map(|terms| terms.node_selector_terms),
            id: wire.metadata.into(),
        }
    }
}

impl Cached for Claim {
    fn decode(_: &Meta, json: &str) -> serde_json::Result<Option<Self>> {
        serde_json::from_str(json)
    }
}

impl Cached for Volume {
    fn decode(_: &Meta, json: &str) -> serde_json::Result<Option<Self>> {
        serde_json::from_str(json)
    }

    fn index_terms(&self) -> Vec<String> {
        vec![self.sort.class.clone()]
    }
}

impl Cached for Class {
    fn decode(_: &Meta, json: &str) -> serde_json::Result<Option<Self>> {
        serde_json::from_str(json)
    }
}

impl Cached for Driver {
    fn decode(_: &Meta, json: &str) -> serde_json::Result<Option<Self>> {
        serde_json::from_str(json)
    }
}

impl Cached for Capacity {
    fn decode(_: &Meta, json: &str) -> serde_json::Result<Option<Self>> {
        serde_json::from_str(json)
    }

    fn index_terms(&self) -> Vec<String> {
        vec![self.storage_class_name.clone()]
    }
}
