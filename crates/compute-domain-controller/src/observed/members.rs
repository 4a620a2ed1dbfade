//! What the kubelet plugin and the daemons tell us: labelled Nodes, daemon pods and cliques.

use controller_core::{Cached, Key, Meta};
use serde::Deserialize;

use super::{Metadata, OfDomain, Partial};
use crate::api::CliqueDaemon;
use crate::config::FeatureGates;
use crate::render::{DAEMON, GATES_VARIABLE};

/// A Node on which a job of the domain runs, or is about to.
#[derive(PartialEq)]
pub struct Node {
    domain: Box<str>,
}

impl Cached for Node {
    fn decode(_: &Meta, json: &str) -> serde_json::Result<Option<Self>> {
        Ok(serde_json::from_str::<Partial>(json)?.metadata.labels.domain.map(|domain| Self { domain }))
    }

    fn index_terms(&self) -> Vec<String> {
        vec![self.domain.to_string()]
    }
}

impl OfDomain for Node {
    fn domain(&self) -> &str {
        &self.domain
    }
}

/// A daemon pod. One that is terminating still counts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DaemonPod {
    pub domain: Box<str>,
    pub namespace: Box<str>,
    /// False for a pod that is terminating, and for one that only carries the domain's label.
    pub is_daemon: bool,
    /// The UID of its DaemonSet.
    pub owner: Option<Box<str>>,
    /// Seconds since the epoch.
    pub created: i64,
    pub node: Option<Box<str>>,
    pub ip: Option<Box<str>>,
    /// `None` until the daemon has found out.
    pub clique: Option<Box<str>>,
    pub ready: bool,
    /// Its own gates say that it registers in `status.nodes`, whatever its DaemonSet says by now.
    pub without_cliques: bool,
}

impl DaemonPod {
    pub fn lacks_fabric(&self) -> bool {
        self.clique.as_deref() == Some("")
    }
}

impl Cached for DaemonPod {
    fn decode(meta: &Meta, json: &str) -> serde_json::Result<Option<Self>> {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Fields {
            metadata: Metadata,
            spec: Spec,
            status: Status,
        }
        #[derive(Default, Deserialize)]
        struct Spec {
            #[serde(rename = "nodeName")]
            node: Option<Box<str>>,
            containers: Option<Vec<Container>>,
        }
        #[derive(Deserialize)]
        struct Container {
            name: String,
            env: Option<Vec<Variable>>,
        }
        #[derive(Deserialize)]
        struct Variable {
            name: String,
            value: Option<String>,
        }
        #[derive(Default, Deserialize)]
        struct Status {
            #[serde(rename = "podIP")]
            ip: Option<Box<str>>,
            conditions: Option<Vec<Condition>>,
        }
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Condition {
            r#type: String,
            status: String,
        }
        let Fields { metadata, spec, status } = serde_json::from_str(json)?;
        let created = metadata.created();
        let mut variables = spec.containers.iter().flatten().flat_map(|container| container.env.iter().flatten());
        let gates = variables.find(|variable| variable.name == GATES_VARIABLE).and_then(|gates| gates.value.as_deref());
        let runs_daemon = spec.containers.iter().flatten().any(|container| container.name == DAEMON)
            || meta.controller.as_ref().is_some_and(|owner| &*owner.kind == "DaemonSet");
        Ok(metadata.labels.domain.map(|domain| Self {
            domain,
            namespace: meta.key.namespace().into(),
            is_daemon: runs_daemon && !meta.deleting,
            owner: meta.controller.as_ref().map(|controller| controller.uid.clone()),
            created,
            node: spec.node,
            ip: status.ip,
            clique: metadata.labels.clique,
            ready: status.conditions.iter().flatten().any(|one| one.r#type == "Ready" && one.status == "True"),
            without_cliques: !gates.is_some_and(FeatureGates::cliques_in),
        }))
    }

    fn index_terms(&self) -> Vec<String> {
        vec![self.domain.to_string()]
    }
}

impl OfDomain for DaemonPod {
    fn domain(&self) -> &str {
        &self.domain
    }
}

#[derive(Debug, PartialEq)]
pub struct Clique {
    pub key: Key,
    /// The `resourceVersion` at which it had these entries.
    pub version: u64,
    pub domain: Box<str>,
    pub daemons: Vec<CliqueDaemon>,
}

impl Cached for Clique {
    fn decode(meta: &Meta, json: &str) -> serde_json::Result<Option<Self>> {
        #[derive(Deserialize)]
        struct Fields {
            metadata: Metadata,
            daemons: Option<Vec<CliqueDaemon>>,
        }
        let Fields { metadata, daemons } = serde_json::from_str(json)?;
        let mut daemons = daemons.unwrap_or_default();
        daemons.shrink_to_fit();
        Ok(metadata.labels.domain.map(|domain| Self { key: meta.key.clone(), version: meta.version, domain, daemons }))
    }

    fn index_terms(&self) -> Vec<String> {
        vec![self.domain.to_string()]
    }
}

impl OfDomain for Clique {
    fn domain(&self) -> &str {
        &self.domain
    }
}
