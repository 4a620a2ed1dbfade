//! Label, node and topology selectors, as volumes and device claims use them.

use std::collections::BTreeMap;

use anyhow::{Context as _, Result};
use controller_core::{Api, Key};
use serde::Deserialize;

use crate::context::NODE;

pub(super) type Labels = BTreeMap<String, String>;

/// Read live, because the cache of nodes does not keep them.
pub(super) async fn node_labels(api: &Api, name: &str) -> Result<Labels> {
    let node = api.get(NODE, &Key::cluster(name)).await.with_context(|| format!("cannot read node {name}"))?;
    let mut metadata = node.with_context(|| format!("node {name} not found"))?.field("metadata");
    Ok(serde_json::from_value::<Option<Labels>>(metadata["labels"].take())?.unwrap_or_default())
}

#[derive(Clone, Debug, Deserialize)]
struct Requirement {
    key: String,
    /// Absent in a topology term, where it means `In`.
    operator: Option<String>,
    #[serde(default)]
    values: Vec<String>,
}

impl Requirement {
    fn matches(&self, labels: &Labels) -> bool {
        let label = labels.get(&self.key);
        let listed = || label.is_some_and(|label| self.values.contains(label));
        let numbers = || match self.values.as_slice() {
            [bound] => Some((label?.parse::<i64>().ok()?, bound.parse::<i64>().ok()?)),
            _ => None,
        };
        match self.operator.as_deref().unwrap_or("In") {
            "In" => listed(),
            "NotIn" => !listed(),
            "Exists" => label.is_some(),
            "DoesNotExist" => label.is_none(),
            "Gt" => numbers().is_some_and(|(label, bound)| label > bound),
            "Lt" => numbers().is_some_and(|(label, bound)| label < bound),
            _ => false,
        }
    }
}

/// An empty one matches everything.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct LabelSelector {
    match_labels: Labels,
    match_expressions: Vec<Requirement>,
}

impl LabelSelector {
    pub fn matches(&self, labels: &Labels) -> bool {
        self.match_labels.iter().all(|(key, value)| labels.get(key) == Some(value))
            && self.match_expressions.iter().all(|requirement| requirement.matches(labels))
    }
}

/// A term of a node selector or of a class's allowed topologies. An empty one matches nothing.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Term {
    #[serde(alias = "matchLabelExpressions")]
    match_expressions: Vec<Requirement>,
    match_fields: Vec<Requirement>,
}

impl Term {
    pub fn selects(&self, node: &str, labels: &Labels) -> bool {
        let fields = Labels::from([("metadata.name".into(), node.into())]);
        self.matches(labels) && self.match_fields.iter().all(|requirement| requirement.matches(&fields))
    }

    pub fn mentions(&self, key: &str) -> bool {
        self.match_expressions.iter().any(|requirement| requirement.key == key)
    }

    pub fn rename(&mut self, from: &str, to: &str) {
        for requirement in self.match_expressions.iter_mut().filter(|requirement| requirement.key == from) {
            requirement.key = to.into();
        }
    }

    pub fn require(&mut self, key: &str, values: Vec<String>) {
        self.match_expressions.push(Requirement { key: key.into(), operator: None, values });
    }

    /// As for volumes, where Kubernetes does not evaluate field requirements, but a term that has only those is not empty.
    pub fn matches(&self, labels: &Labels) -> bool {
        !(self.match_expressions.is_empty() && self.match_fields.is_empty())
            && self.match_expressions.iter().all(|requirement| requirement.matches(labels))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::view::decode;

    #[test]
    fn every_operator() {
        let labels = Labels::from([("zone".into(), "a".into()), ("rack".into(), "10".into())]);
        for (key, operator, values, expected) in [
            ("zone", "In", vec!["b", "a"], true),
            ("none", "In", vec!["a"], false),
            ("zone", "NotIn", vec!["a"], false),
            ("none", "NotIn", vec!["a"], true),
            ("zone", "Exists", vec![], true),
            ("zone", "DoesNotExist", vec![], false),
            ("rack", "Gt", vec!["9"], true),
            ("rack", "Gt", vec!["10"], false),
            ("rack", "Lt", vec!["11"], true),
            ("zone", "Lt", vec!["11"], false),
            ("zone", "Near", vec!["a"], false),
        ] {
            let term: Term =
                decode(json!({"matchExpressions": [{"key": key, "operator": operator, "values": values}]}));
            assert_eq!(term.matches(&labels), expected, "{key} {operator} {values:?}");
        }
    }

    #[test]
    fn an_empty_term_matches_nothing_and_fields_are_ignored() {
        assert!(!Term::default().matches(&Labels::new()));
        assert!(LabelSelector::default().matches(&Labels::new()));
        let term: Term = decode(json!({"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["x"]}]}));
        assert!(term.matches(&Labels::new()));
    }
}
