//! What the binder keeps of each object. The rest is dropped while decoding.

mod node;
mod pod;
mod request;

use std::collections::BTreeMap;

use controller_core::{Cached, Key, Meta};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

pub(crate) use self::node::Node;
pub(crate) use self::pod::{BoundCondition, Container, Needs, Phase, Pod, VolumeClaim};
pub(crate) use self::request::{Open, Request};

/// One version of one object.
#[derive(Clone, Debug, Deserialize)]
#[serde(from = "Metadata")]
pub(crate) struct Id {
    pub namespace: Box<str>,
    pub name: Box<str>,
    pub uid: Box<str>,
    pub version: u64,
}

impl Id {
    pub fn key(&self) -> Key {
        Key::new(&self.namespace, &self.name)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Metadata {
    pub namespace: Box<str>,
    pub name: Box<str>,
    pub uid: Box<str>,
    pub resource_version: String,
    pub labels: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
    pub owner_references: Vec<Owner>,
    pub deletion_timestamp: Option<IgnoredAny>,
    pub deletion_grace_period_seconds: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Owner {
    pub kind: String,
    pub uid: String,
    pub controller: Option<bool>,
}

impl From<Metadata> for Id {
    fn from(Metadata { namespace, name, uid, resource_version, .. }: Metadata) -> Self {
        Self { namespace, name, uid, version: resource_version.parse().unwrap_or(0) }
    }
}

/// The paths of the fields that say something in `given` and were dropped on the way to `understood`.
pub(crate) fn unknown_fields(given: &Value, understood: &Value) -> Vec<String> {
    let says_nothing = |value: &Value| value.is_null() || value == "" || value.as_array().is_some_and(Vec::is_empty);
    let fields = given.as_object().into_iter().flatten().filter(|(_, value)| !says_nothing(value));
    let paths = fields.flat_map(|(name, value)| match understood.get(name) {
        Some(kept) => unknown_fields(value, kept).iter().map(|path| format!("{name}.{path}")).collect(),
        None => vec![name.clone()],
    });
    paths.collect()
}

/// The terms under which the caches index pods and requests.
pub(crate) mod term {
    use controller_core::Key;

    pub fn node(name: &str) -> String {
        format!("node/{name}")
    }

    pub fn group(id: &str) -> String {
        format!("group/{id}")
    }

    pub fn pod(key: &Key) -> String {
        format!("pod/{key}")
    }
}

impl Cached for Pod {
    fn decode(_: &Meta, json: &str) -> serde_json::Result<Option<Self>> {
        serde_json::from_str(json)
    }

    /// Only bound pods with a group are ever looked for this way.
    fn index_terms(&self) -> Vec<String> {
        if self.sharing.is_none() || !self.is_bound() {
            return Vec::new();
        }
        self.groups().map(term::group).chain([term::node(&self.node)]).collect()
    }
}

impl Cached for Request {
    fn decode(_: &Meta, json: &str) -> serde_json::Result<Option<Self>> {
        serde_json::from_str(json)
    }

    /// Open requests by group, and by pod in the rare case that they are not named after it.
    fn index_terms(&self) -> Vec<String> {
        let Some(open) = &self.open else { return Vec::new() };
        let by_pod = (*open.spec.pod_name != *self.id.name).then(|| term::pod(&open.pod_key(self)));
        self.groups.iter().map(|group| term::group(group)).chain(by_pod).collect()
    }
}

impl Cached for Node {
    fn decode(_: &Meta, json: &str) -> serde_json::Result<Option<Self>> {
        serde_json::from_str(json)
    }
}

#[cfg(test)]
pub(crate) fn decode<T: serde::de::DeserializeOwned>(object: serde_json::Value) -> T {
    serde_json::from_str(&object.to_string()).unwrap()
}
