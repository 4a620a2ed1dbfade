//! Reading manifests, and the parts of objects that most tests look at.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

/// The documents of a YAML (or JSON) text, without the empty ones.
pub fn parse_yaml(text: &str) -> Vec<Value> {
    try_parse(text).unwrap_or_else(|error| panic!("bad YAML: {error}\n{text}"))
}

/// The documents of a file, or of a folder's `*.yaml` files in name order. A relative path starts at the repository.
pub fn read_yaml(path: impl AsRef<Path>) -> Vec<Value> {
    let path = crate::repo_path(path);
    if path.is_dir() {
        let files = entries(&path).into_iter().filter(|file| file.extension().is_some_and(|end| end == "yaml"));
        return files.flat_map(read_yaml).collect();
    }
    let text = std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    try_parse(&text).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn try_parse(text: &str) -> Result<Vec<Value>, serde_yaml::Error> {
    let documents = serde_yaml::Deserializer::from_str(text).map(Value::deserialize);
    documents.filter(|document| !matches!(document, Ok(Value::Null))).collect()
}

pub(crate) fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|e| e.path()).collect();
    paths.sort();
    paths
}

pub(crate) fn to_yaml(value: &Value) -> String {
    let mut value = value.clone();
    if let Some(metadata) = value.get_mut("metadata").and_then(Value::as_object_mut) {
        metadata.remove("managedFields");
    }
    serde_yaml::to_string(&value).unwrap()
}

/// The string, or "" for anything else.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The elements of a list, or none for anything else.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn name_of(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}

pub fn namespace_of(object: &Value) -> &str {
    text(&object["metadata"]["namespace"])
}

pub fn uid_of(object: &Value) -> &str {
    let uid = text(&object["metadata"]["uid"]);
    assert!(!uid.is_empty(), "this object did not come from the server: {object}");
    uid
}

/// The condition of that type, or null. Panics if a custom resource's conditions break the API conventions.
pub fn condition<'a>(object: &'a Value, type_: &str) -> &'a Value {
    let conditions = items(&object["status"]["conditions"]);
    let group = text(&object["apiVersion"]).split_once('/').map_or("", |(group, _)| group);
    if group.contains('.') && !group.ends_with(".k8s.io") {
        for condition in conditions {
            if let Some(fault) = fault(condition, conditions, object) {
                panic!("condition {} {fault}:\n{}", condition["type"], to_yaml(object));
            }
        }
    }
    conditions.iter().find(|condition| condition["type"] == type_).unwrap_or(&Value::Null)
}

fn fault(condition: &Value, all: &[Value], object: &Value) -> Option<&'static str> {
    let reason = text(&condition["reason"]);
    let is_word = reason.starts_with(|c: char| c.is_ascii_alphabetic())
        && reason.chars().all(|c| c.is_ascii_alphanumeric() || "_,:".contains(c));
    let rules = [
        (all.iter().filter(|other| other["type"] == condition["type"]).count() == 1, "appears twice"),
        (["True", "False", "Unknown"].contains(&text(&condition["status"])), "has no valid status"),
        (is_word, "has no one-word reason"),
        (condition["message"].as_str().is_some_and(|m| m.len() <= 32_768), "has no message, or one that is too long"),
        (condition["lastTransitionTime"].is_string(), "has no lastTransitionTime"),
        (
            condition["observedGeneration"].as_i64() <= object["metadata"]["generation"].as_i64(),
            "observed a generation that does not exist yet",
        ),
    ];
    rules.into_iter().find(|(holds, _)| !holds).map(|(_, fault)| fault)
}
