//! DaemonSets and claim templates that carry a domain's label.

use controller_core::{Cached, Meta};
use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use super::{Head, Metadata, OfDomain, Partial};
use crate::config::FeatureGates;
use crate::render::{DAEMON, GATES_VARIABLE, Rollout, Target};

#[derive(Debug, PartialEq)]
pub struct DaemonSet {
    pub head: Head,
    domain: Box<str>,
    pub generation: i64,
    pub rollout: Rollout,
    /// The daemon template that its pods claim.
    pub claim_template: Option<String>,
    /// Its daemons register in cliques.
    pub uses_cliques: bool,
    /// As text, which takes a tenth of the memory of a tree.
    pod_template: Box<str>,
}

impl DaemonSet {
    pub fn pod_template(&self) -> Value {
        serde_json::from_str(&self.pod_template).unwrap_or_default()
    }
}

impl Cached for DaemonSet {
    fn decode(meta: &Meta, json: &str) -> serde_json::Result<Option<Self>> {
        #[derive(Deserialize)]
        struct Fields<'a> {
            metadata: Metadata,
            #[serde(borrow)]
            spec: Spec<'a>,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Spec<'a> {
            #[serde(borrow)]
            template: &'a RawValue,
            #[serde(default)]
            update_strategy: Value,
        }
        let Fields { metadata, spec } = serde_json::from_str(json)?;
        let head = Head::new(meta, &metadata);
        let Some(domain) = metadata.labels.domain else { return Ok(None) };

        let template: Value = serde_json::from_str(spec.template.get())?;
        let daemons = |list: &'static str| named(&template["spec"][list], DAEMON).unwrap_or(&template["spec"][list][0]);
        let gates = named(&daemons("containers")["env"], GATES_VARIABLE).and_then(|gates| gates["value"].as_str());
        Ok(Some(Self {
            head,
            domain,
            generation: meta.generation,
            rollout: if spec.update_strategy["type"] == "OnDelete" { Rollout::OnDelete } else { Rollout::Rolling },
            claim_template: daemons("resourceClaims")["resourceClaimTemplateName"].as_str().map(String::from),
            uses_cliques: gates.is_some_and(FeatureGates::cliques_in),
            pod_template: spec.template.get().into(),
        }))
    }

    fn index_terms(&self) -> Vec<String> {
        vec![self.domain.to_string()]
    }
}

impl OfDomain for DaemonSet {
    fn domain(&self) -> &str {
        &self.domain
    }
}

/// The last entry with this name, as that is the one that counts in `env`.
fn named<'a>(list: &'a Value, name: &str) -> Option<&'a Value> {
    list.as_array()?.iter().rfind(|entry| entry["name"] == name)
}

/// Only metadata is kept: a template's `spec` cannot change.
#[derive(Debug, PartialEq)]
pub struct Template {
    pub head: Head,
    domain: Box<str>,
    pub target: Option<Target>,
    /// It has the target label, whatever the value.
    pub has_target: bool,
}

impl Template {
    pub fn is_at(&self, namespace: &str, name: &str) -> bool {
        self.head.key.namespace() == namespace && self.head.key.name() == name
    }
}

impl Cached for Template {
    fn decode(meta: &Meta, json: &str) -> serde_json::Result<Option<Self>> {
        let Partial { metadata } = serde_json::from_str(json)?;
        let head = Head::new(meta, &metadata);
        let label = metadata.labels.target.as_deref();
        let target = [Target::Daemon, Target::Workload].into_iter().find(|target| label == Some(target.label()));
        Ok(metadata.labels.domain.map(|domain| Self { head, domain, target, has_target: label.is_some() }))
    }

    fn index_terms(&self) -> Vec<String> {
        vec![self.domain.to_string()]
    }
}

impl OfDomain for Template {
    fn domain(&self) -> &str {
        &self.domain
    }
}
