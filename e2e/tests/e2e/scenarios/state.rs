//! What is in a cluster, without all that differs between two runs of the same story.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use e2e::{Cluster, Value, condition, json, name_of, namespace_of, text, uid_of};

/// Times, allocated addresses, and counters of how an object got here.
const INCIDENTAL: [&str; 13] = [
    "clusterIP",
    "clusterIPs",
    "creationTimestamp",
    "generation",
    "ipAddress",
    "lastProbeTime",
    "lastTransitionTime",
    "managedFields",
    "nodePort",
    "observedGeneration",
    "resourceVersion",
    "deployment.kubernetes.io/revision",
    "deprecated.daemonset.template.generation",
];

/// Objects by kind and by `namespace/name`. The UID of an object that exists is replaced by its name, so a reference to
/// one that is gone stands out.
#[derive(PartialEq)]
pub struct State(BTreeMap<(String, String), Value>);

impl State {
    pub async fn read(cluster: &Cluster, kinds: &[&str]) -> Self {
        let lists = futures::future::join_all(kinds.iter().map(|kind| cluster.list(kind, ""))).await;
        let mut objects = lists.concat();
        let is_builtin = |object: &Value| namespace_of(object).starts_with("kube-") || name_of(object) == "kubernetes";
        objects.retain(|object| !is_builtin(object));
        let alias =
            |object: &Value| (uid_of(object).to_owned(), format!("<{} {}>", text(&object["kind"]), name_of(object)));
        // An object that is named after a UID comes first, so that its alias is cleaned in turn.
        let mut aliases: Vec<_> = objects.iter().map(alias).collect();
        aliases.sort_by_key(|(_, alias)| std::cmp::Reverse(alias.len()));
        let entries = objects.into_iter().map(|object| {
            let json = aliases.iter().fold(essence(object).to_string(), |json, (uid, alias)| json.replace(uid, alias));
            let mut object: Value = serde_json::from_str(&json).unwrap();
            // The stand-in names a GPU after the UID of its reservation pod.
            if let Some(gpu) = object.pointer_mut("/data/NVIDIA_VISIBLE_DEVICES").filter(|gpu| !text(gpu).contains('<'))
            {
                *gpu = json!("a GPU that is no longer reserved");
            }
            ((text(&object["kind"]).to_owned(), format!("{}/{}", namespace_of(&object), name_of(&object))), object)
        });
        Self(entries.collect())
    }

    pub fn all(&self, kind: &str) -> Vec<&Value> {
        self.0.iter().filter(|((own, _), _)| own == kind).map(|(_, object)| object).collect()
    }

    /// Whether there are such objects, and each has this condition, as `(type, reason)`, for its current spec.
    pub fn all_have(&self, kind: &str, (type_, reason): (&str, &str)) -> bool {
        let objects = self.all(kind);
        let has = |object: &&Value| {
            let mut conditions = e2e::items(&object["status"]["conditions"]).iter();
            conditions.any(|c| c["type"] == type_ && c["reason"] == reason && c["current"] == true)
        };
        !objects.is_empty() && objects.iter().all(has)
    }

    /// The fields in which this differs from `wanted`, one a line.
    pub fn differences(&self, wanted: &Self) -> String {
        let mut lines = Vec::new();
        for key in self.0.keys().chain(wanted.0.keys()).collect::<BTreeSet<_>>() {
            let name = format!("{} {}", key.0, key.1);
            match (self.0.get(key), wanted.0.get(key)) {
                (Some(found), Some(wanted)) => compare(&name, found, wanted, &mut lines),
                (Some(_), None) => lines.push(format!("{name} should not exist")),
                _ => lines.push(format!("{name} is missing")),
            }
        }
        lines.join("\n")
    }
}

impl fmt::Display for State {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|((kind, name), object)| writeln!(formatter, "{kind} {name} {}", object["status"]))
    }
}

fn compare(path: &str, found: &Value, wanted: &Value, lines: &mut Vec<String>) {
    if let (Some(a), Some(b)) = (found.as_object(), wanted.as_object()) {
        for key in a.keys().chain(b.keys()).collect::<BTreeSet<_>>() {
            compare(&format!("{path}.{key}"), &found[key], &wanted[key], lines);
        }
    } else if found != wanted {
        lines.push(format!("{path} is {found}, not {wanted}"));
    }
}

fn essence(mut object: Value) -> Value {
    // Looking one up checks them all.
    condition(&object, "Ready");
    let generation = object["metadata"]["generation"].clone();
    let is_built_in = !text(&object["apiVersion"]).contains('.');
    if let Some(conditions) = object.pointer_mut("/status/conditions").and_then(Value::as_array_mut) {
        // This one stays for good if the Nim was ever seen missing, which depends on which watch was faster.
        conditions.retain(|condition| condition["type"] != "CompoundAINimRequestFound");
        conditions.sort_by_key(|condition| text(&condition["type"]).to_owned());
        for condition in conditions {
            condition["current"] = json!(is_built_in || condition["observedGeneration"] == generation);
        }
    }
    match text(&object["kind"]) {
        "Pod" => {
            let node = object["spec"]["nodeName"].take();
            if let Some(stem) = object["metadata"]["generateName"].as_str() {
                let (name, namespace) = (format!("{stem}{}", text(&node)), namespace_of(&object));
                object["metadata"] = json!({"name": name, "namespace": namespace});
            }
            object["spec"] = json!({"nodeName": node});
            object["status"] =
                json!({"phase": object["status"]["phase"], "conditions": object["status"]["conditions"]});
        }
        "Deployment" => {
            let counts =
                ["replicas", "updatedReplicas", "availableReplicas"].map(|count| object["status"][count].take());
            let is_current = object["status"]["observedGeneration"] == generation;
            let rolled_out = is_current && counts.iter().all(|count| *count == object["spec"]["replicas"]);
            object["status"] = json!({"rolledOut": rolled_out});
        }
        "DaemonSet" | "Node" => object["status"] = Value::Null,
        _ => {}
    }
    strip(&mut object);
    object
}

fn strip(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            // The digest of a child covers its owner's UID.
            fields
                .retain(|name, value| !INCIDENTAL.contains(&name.as_str()) && !text(value).starts_with(r#"{"digest""#));
            fields.values_mut().for_each(strip);
        }
        Value::Array(items) => items.iter_mut().for_each(strip),
        _ => {}
    }
}
