//! One write of a plan, and what it would do to pods.

use k8s_openapi::api::core::v1::Pod;
use serde::Serialize;
use serde_json::Value;

use crate::{
    Api, Key, Kind, Selection,
    runtime::client::Verb,
    sync::{Difference, Pods, Rules, differences},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Action {
    Create,
    Update,
    Adopt,
    Delete,
    /// Work whose writes cannot be known in advance.
    Attempt,
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Effect {
    Restart,
    Delete,
}

#[derive(Debug, Serialize)]
pub(super) struct Disruption {
    pub effect: Effect,
    pub why: String,
    /// `None` if we may not list pods.
    pub pods: Option<Vec<String>>,
}

#[derive(Debug, Serialize)]
pub(super) struct Step {
    pub action: Action,
    pub kind: &'static str,
    pub namespace: String,
    pub name: String,
    pub reason: Option<String>,
    pub changes: Vec<Difference>,
    pub disruption: Option<Disruption>,
}

impl Step {
    pub(super) fn nothing(kind: Kind, key: &Key) -> Self {
        let (namespace, name) = (key.namespace().to_owned(), key.name().to_owned());
        Self {
            action: Action::Nothing,
            kind: kind.name,
            namespace,
            name,
            reason: None,
            changes: Vec::new(),
            disruption: None,
        }
    }

    pub(super) fn attempt(kind: Kind, key: &Key, what: String) -> Self {
        Self { action: Action::Attempt, reason: Some(what), ..Self::nothing(kind, key) }
    }

    pub(super) fn deletes(&self, kind: Kind, key: &Key) -> bool {
        self.action == Action::Delete
            && (self.kind, self.namespace.as_str(), self.name.as_str()) == (kind.name, key.namespace(), key.name())
    }

    pub(super) fn leave_out(&mut self, annotation: &str) {
        let path = format!("metadata.annotations[{annotation:?}]");
        self.changes.retain(|change| {
            let only_it = |map: &Value| map.as_object().is_none_or(|map| map.keys().all(|key| key == annotation));
            let whole_map =
                change.path == "metadata.annotations" && change.before.is_null() && change.after.is_object();
            change.path != path && !(whole_map && only_it(&change.after))
        });
    }

    pub(super) async fn of(
        api: &Api,
        verb: Verb,
        kind: Kind,
        key: &Key,
        (before, after): (Option<&Value>, Option<&Value>),
        reason: Option<String>,
    ) -> Self {
        let (before, after) = (before.unwrap_or(&Value::Null), after.unwrap_or(&Value::Null));
        let changes =
            if matches!(verb, Verb::Create | Verb::Delete) { Vec::new() } else { changes(kind, before, after) };
        let gains = |field: &str| size(&after["metadata"][field]) > size(&before["metadata"][field]);
        let action = match verb {
            Verb::Create => Action::Create,
            Verb::Delete => Action::Delete,
            _ if gains("ownerReferences") || reason.as_deref() == Some(crate::sync::TAKING_OVER) => Action::Adopt,
            _ => Action::Update,
        };
        let disruption = match effect(action, kind, before, after, &changes, reason.as_deref()) {
            Some((effect, why)) if Rules::of(kind.name).pods == Pods::IsOne => {
                Some(Disruption { effect, why, pods: Some(vec![key.name().into()]) })
            }
            Some((effect, why)) => Some(Disruption { effect, why, pods: pods_of(api, key, before).await }),
            None => None,
        };
        Self { action, reason, changes, disruption, ..Self::nothing(kind, key) }
    }
}

fn size(list: &Value) -> usize {
    list.as_array().map_or(0, Vec::len)
}

fn changes(kind: Kind, before: &Value, after: &Value) -> Vec<Difference> {
    let noise = ["apiVersion", "kind", "metadata.managedFields", "metadata.resourceVersion", "metadata.generation"];
    let mut changes = differences(before, after);
    changes.retain(|change| !noise.iter().any(|path| change.path.starts_with(path)));
    // kubectl keeps a copy of the data in an annotation.
    let fields = Rules::of(kind.name).secret;
    let secret = |path: &str| {
        fields.iter().any(|field| path.starts_with(field))
            || path == "metadata.annotations"
            || path.contains("last-applied-configuration")
    };
    for change in changes.iter_mut().filter(|change| !fields.is_empty() && secret(&change.path)) {
        for value in [&mut change.before, &mut change.after].into_iter().filter(|value| !value.is_null()) {
            *value = "(hidden)".into();
        }
    }
    changes
}

fn effect(
    action: Action,
    kind: Kind,
    before: &Value,
    after: &Value,
    changes: &[Difference],
    reason: Option<&str>,
) -> Option<(Effect, String)> {
    if Rules::of(kind.name).pods == Pods::None {
        return None;
    }
    if action == Action::Delete {
        return Some((Effect::Delete, reason.map_or_else(|| format!("the {kind} is deleted"), str::to_owned)));
    }
    let fields: Vec<&str> = changes.iter().filter_map(|change| change.path.strip_prefix("spec.template.")).collect();
    let replicas = |object: &Value| object["spec"]["replicas"].as_i64();
    match (replicas(before), replicas(after)) {
        _ if !fields.is_empty() && after["spec"]["updateStrategy"]["type"] != "OnDelete" => {
            Some((Effect::Restart, format!("the pod template changes in {}", fields.join(", "))))
        }
        (Some(from), Some(to)) if to < from => {
            Some((Effect::Delete, format!("{} of them go: replicas fall from {from} to {to}", from - to)))
        }
        _ => None,
    }
}

async fn pods_of(api: &Api, workload: &Key, live: &Value) -> Option<Vec<String>> {
    let labels = live["spec"]["selector"]["matchLabels"].as_object()?;
    let terms: Vec<String> =
        labels.iter().map(|(key, value)| format!("{key}={}", value.as_str().unwrap_or_default())).collect();
    let selection = Selection::all().namespace(workload.namespace()).labels(terms.join(",")).metadata_only();
    let mut names = Vec::new();
    let mut each = |json: &str| {
        crate::Meta::parse(json).map(|pod| names.extend((!pod.deleting).then(|| pod.key.name().to_owned())))
    };
    api.pages(Kind::of::<Pod>(), &selection, None, &mut each).await.ok()?;
    Some(names)
}
