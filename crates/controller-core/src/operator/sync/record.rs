//! The one annotation that we keep on a child: what we last wanted, and which labels and annotations are ours.
//!
//! Users' clusters store this, so its format is fixed: fields may be added, never renamed or reinterpreted.

use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

use super::compare::contains;
use crate::text::{self, sha256};

pub(super) type Path = &'static [&'static str];

/// The maps that we share with others, key by key.
pub(super) const SHARED_MAPS: [Path; 4] = [
    &["metadata", "labels"],
    &["metadata", "annotations"],
    &["spec", "template", "metadata", "labels"],
    &["spec", "template", "metadata", "annotations"],
];

pub(super) const POD_SPEC: Path = &["spec", "template", "spec"];

/// The field manager of the Go controllers that we take over from.
const PREDECESSOR: &str = "manager";

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Record {
    pub digest: String,
    /// Of the pod spec alone. While that is the same, no other change is a reason to replace it and restart pods.
    #[serde(skip_serializing_if = "String::is_empty")]
    pod: String,
    /// Of what a webhook made of that pod spec. Sent again, ours might come back as something else.
    #[serde(skip_serializing_if = "String::is_empty")]
    pod_as_stored: String,
    /// Set if we rendered one. Otherwise the live one is the cluster's default, which is given on create only.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ingress_class: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    labels: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    annotations: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pod_labels: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pod_annotations: Vec<String>,
}

impl Record {
    /// The digest leaves out the `secret` fields, which it would expose to guessing, and the replica count, which is rendered
    /// in some passes only. Both are compared with the live object instead.
    pub(super) fn of(wanted: &Value, secret: &[&str]) -> Self {
        let hashed = Without { value: wanted, fields: secret, is_root: true };
        Self {
            digest: digest(&hashed),
            pod: Some(at(wanted, POD_SPEC)).filter(|pod| !pod.is_null()).map(digest).unwrap_or_default(),
            ingress_class: wanted["spec"]["ingressClassName"].is_string(),
            ..Self::of_keys(SHARED_MAPS.map(|path| keys(at(wanted, path)).cloned().collect()))
        }
    }

    /// What the child carries. Without it, the keys that our predecessor set count as ours.
    pub(super) fn read(live: &Value, annotation: &str) -> Self {
        let stored = live["metadata"]["annotations"][annotation].as_str();
        stored.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_else(|| {
            let entries = live["metadata"]["managedFields"].as_array().map_or(&[][..], Vec::as_slice);
            let theirs = |path: &[&str]| {
                (entries.iter().filter(|entry| entry["manager"] == PREDECESSOR))
                    .flat_map(|entry| keys(path.iter().fold(&entry["fieldsV1"], |set, step| &set[format!("f:{step}")])))
                    .filter_map(|key| key.strip_prefix("f:").map(str::to_owned))
                    .collect()
            };
            Self::of_keys(SHARED_MAPS.map(theirs))
        })
    }

    /// Whether the live pod spec is one that we sent, or what the server made of that, and `new` still wants it.
    pub(super) fn keeps_pod(&self, new: &Self, wanted: &Value, live: &Value) -> bool {
        let (wanted, live) = (at(wanted, POD_SPEC), at(live, POD_SPEC));
        !new.pod.is_empty() && self.pod == new.pod && (contains(wanted, live) || self.pod_as_stored == digest(live))
    }

    /// Notes the live pod spec as the server's version of ours, if it is not plainly ours. Says whether that is news.
    pub(super) fn accept_pod(&mut self, wanted: &Value, live: &Value) -> bool {
        let (wanted, live) = (at(wanted, POD_SPEC), at(live, POD_SPEC));
        !contains(wanted, live) && std::mem::replace(&mut self.pod_as_stored, digest(live)) != self.pod_as_stored
    }

    /// In the order of [`SHARED_MAPS`].
    pub(super) fn keys(&self) -> [&[String]; 4] {
        [&self.labels, &self.annotations, &self.pod_labels, &self.pod_annotations]
    }

    pub(super) fn write(&self, child: &mut Value, annotation: &str) {
        let text = serde_json::to_string(self).unwrap_or_default();
        *at_mut(child, &["metadata", "annotations", annotation]) = text.into();
    }

    fn of_keys([labels, annotations, pod_labels, pod_annotations]: [Vec<String>; 4]) -> Self {
        Self { labels, annotations, pod_labels, pod_annotations, ..Self::default() }
    }
}

/// Serialises as `value` would without these fields and, at the root, without `spec.replicas`. It spares a copy.
struct Without<'a> {
    value: &'a Value,
    fields: &'a [&'a str],
    is_root: bool,
}

impl Serialize for Without<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Some(object) = self.value.as_object() else { return self.value.serialize(serializer) };
        let kept = object.iter().filter(|(name, _)| !self.fields.contains(&name.as_str()));
        serializer.collect_map(kept.map(|(name, value)| {
            let fields: &[&str] = if self.is_root && name == "spec" { &["replicas"] } else { &[] };
            (name, Without { value, fields, is_root: false })
        }))
    }
}

fn digest(value: &impl Serialize) -> String {
    let mut digest = sha256(text::json(value).unwrap_or_default());
    digest.truncate(32);
    digest
}

pub(super) fn at<'a>(value: &'a Value, path: &[&str]) -> &'a Value {
    path.iter().fold(value, |value, step| &value[step])
}

/// Makes the path, in place of whatever else is in its way.
pub(super) fn at_mut<'a>(value: &'a mut Value, path: &[&str]) -> &'a mut Value {
    path.iter().fold(value, |value, step| {
        if !value.is_object() {
            *value = Value::Null;
        }
        &mut value[step]
    })
}

pub(super) fn keys(map: &Value) -> impl Iterator<Item = &String> {
    map.as_object().into_iter().flat_map(|map| map.keys())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_stored_format_is_fixed() {
        let pod = json!({"labels": {"c": ""}, "annotations": {"d": ""}});
        let mut child = json!({"metadata": {"labels": {"a": ""}, "annotations": {"b": ""}}, "spec": {"template": {"metadata": pod}}});
        let digest = &sha256(child.to_string())[..32];
        Record::of(&child, &[]).write(&mut child, "ours");
        let expected = format!(
            r#"{{"digest":"{digest}","labels":["a"],"annotations":["b"],"podLabels":["c"],"podAnnotations":["d"]}}"#
        );
        assert_eq!(child["metadata"]["annotations"]["ours"], expected);
    }

    #[test]
    fn the_stored_format_of_pods_and_ingresses_is_fixed() {
        let child = |pod| json!({"spec": {"ingressClassName": "a", "template": {"spec": pod}}});
        let mut record = Record::of(&child(1), &[]);
        assert!(record.accept_pod(&child(1), &child(2)) && !record.accept_pod(&child(1), &child(2)));
        let (pod, stored) = (&sha256("1")[..32], &sha256("2")[..32]);
        assert_eq!(
            json!(record),
            json!({"digest": record.digest, "pod": pod, "podAsStored": stored, "ingressClass": true})
        );
    }

    #[test]
    fn the_digest_says_nothing_of_secret_data() {
        let digest = |kind, data| crate::sync::Rules::of(kind).record(&json!({"data": {"key": data}})).digest;
        assert_eq!(digest("Secret", "a"), digest("Secret", "b"));
        assert_ne!(digest("ConfigMap", "a"), digest("ConfigMap", "b"));
    }

    #[test]
    fn the_digest_leaves_out_the_replica_count_alone() {
        let child = |spec| json!({"replicas": 1, "spec": spec});
        let rest = json!({"spec": {"replicas": 2}});
        let record = Record::of(&child(json!({"replicas": 3, "spec": rest["spec"]})), &[]);
        assert_eq!(record.digest, sha256(child(rest).to_string())[..32]);
    }

    #[test]
    fn at_takeover_only_the_predecessors_keys_are_ours() {
        let entry = |manager, key: &str| json!({"manager": manager, "fieldsV1": {"f:metadata": {"f:labels": {".": {}, key: {}}}}});
        let live = json!({"metadata": {"managedFields": [entry("manager", "f:old"), entry("kubectl", "f:theirs")]}});
        assert_eq!(Record::read(&live, "ours"), Record { labels: vec!["old".into()], ..Record::default() });
    }
}
