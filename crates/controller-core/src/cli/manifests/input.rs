//! The objects that a cluster would hold after the input was applied to it.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use super::Controller;
use super::read::Document;
use super::schema::{self, Check};

/// Kubernetes' own kinds that a resource can refer to.
const REFERRED: [&str; 3] = ["ConfigMap", "PersistentVolumeClaim", "Secret"];

/// Everything in the input that a controller could read.
pub struct Input {
    /// By kind, namespace and name, so that the order of files does not show in the output.
    documents: BTreeMap<[String; 3], Document>,
}

impl Input {
    /// A ConfigMap, Secret, claim or object of the controller's kinds, as an API server would return it.
    pub fn get(&self, kind: &str, namespace: &str, name: &str) -> Option<&Value> {
        self.documents.get(&[kind, namespace, name].map(String::from)).map(|document| &document.object)
    }

    pub(super) fn all(&self, kind: &str) -> impl Iterator<Item = &Document> {
        self.documents.values().filter(move |document| document.text("/kind") == kind)
    }

    pub(super) fn admit(read: Vec<Document>, controller: &Controller, namespace: &str) -> Result<Self, Vec<String>> {
        let mut documents = BTreeMap::<_, Document>::new();
        let mut faults = Vec::new();
        for mut document in read {
            let mut check = Check::new(controller.rules);
            match schema_for(&document, controller.crds) {
                Ok(Some(schema)) => admit_resource(&mut document.object, schema, namespace, &mut check),
                Ok(None) if document.text("/apiVersion") == "v1" && REFERRED.contains(&document.text("/kind")) => {
                    admit_referred(&mut document.object, namespace, &mut check);
                }
                Ok(None) => continue,
                Err(fault) => check.faults.push(fault),
            }
            let key = ["/kind", "/metadata/namespace", "/metadata/name"].map(|field| document.text(field).to_string());
            if let Some(first) = documents.get(&key).filter(|first| first.object != document.object) {
                check.faults.push(format!("differs from the object of that name at {}", first.source));
            }
            faults.extend(check.faults.iter().map(|fault| format!("{document}: {fault}")));
            if check.faults.is_empty() {
                documents.insert(key, document);
            }
        }
        if faults.is_empty() { Ok(Self { documents }) } else { Err(faults) }
    }
}

/// The schema of one of our kinds. An object that only just misses being one is a mistake, not an unrelated object.
fn schema_for<'a>(document: &Document, crds: &'a [Value]) -> Result<Option<&'a Value>, String> {
    let (api_version, kind) = (document.text("/apiVersion"), document.text("/kind"));
    if kind.is_empty() && ["apiVersion", "metadata"].iter().any(|field| document.object.get(field).is_some()) {
        return Err("kind: is required".into());
    }
    for crd in crds {
        let text = |pointer| crd.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
        let ours = text("/spec/names/kind");
        let served = format!("{}/{}", text("/spec/group"), text("/spec/versions/0/name"));
        match (kind == ours, api_version == served) {
            (true, true) => return Ok(crd.pointer("/spec/versions/0/schema/openAPIV3Schema")),
            (true, false) => return Err(format!("apiVersion: must be {served}, not {api_version:?}")),
            (false, true) if schema::distance(kind, ours) <= 2 => {
                return Err(format!("kind: unknown; did you mean {ours:?}?"));
            }
            _ => {}
        }
    }
    Ok(None)
}

fn admit_resource(object: &mut Value, schema: &Value, namespace: &str, check: &mut Check) {
    let Some(fields) = object.as_object_mut() else { return };
    // A status is not applied, whatever it holds.
    fields.remove("status");
    admit_metadata(fields, namespace, check);
    check.value(object, schema, "");
}

fn admit_referred(object: &mut Value, namespace: &str, check: &mut Check) {
    let Some(fields) = object.as_object_mut() else { return };
    admit_metadata(fields, namespace, check);
    let is_secret = fields.get("kind").is_some_and(|kind| kind == "Secret");
    // In a GitOps repository a Secret is often encrypted by SOPS. Its ciphertext stands in for the value.
    let encrypted = fields.contains_key("sops");
    let mut data = Map::new();
    // These faults never show the value.
    for field in ["data", "stringData"] {
        let entries = match fields.remove(field) {
            None | Some(Value::Null) => continue,
            Some(Value::Object(entries)) => entries,
            Some(_) => return check.fault(field, "must be an object"),
        };
        for (key, value) in entries {
            let path = format!("{field}[{key:?}]");
            let Some(text) = value.as_str().or(value.is_null().then_some("")) else {
                check.fault(&path, "must be a string; put it in quotes");
                continue;
            };
            let stored = match (is_secret, field) {
                (false, "data") => text.into(),
                (false, _) => return check.fault(field, "unknown field; did you mean \"data\"?"),
                (true, "data") if !encrypted => text.replace(['\r', '\n'], ""),
                (true, _) => STANDARD.encode(text),
            };
            if is_secret && STANDARD.decode(&stored).is_err() {
                check.fault(&path, "is not base64; plain text goes under stringData");
            }
            data.insert(key, stored.into());
        }
    }
    if !data.is_empty() {
        fields.insert("data".into(), data.into());
    }
}

fn admit_metadata(fields: &mut Map<String, Value>, namespace: &str, check: &mut Check) {
    let metadata = fields.entry("metadata").or_insert(json!({}));
    if let Some(metadata) = metadata.as_object_mut() {
        metadata.retain(|_, value| !value.is_null() && value != "");
        metadata.entry("namespace").or_insert(namespace.into());
        let uid = placeholder_uid(metadata);
        metadata.entry("uid").or_insert(uid.into());
    }
    check.value(metadata, &metadata_schema(), "metadata");
}

/// Children name their owner by UID, which only a server gives out. This one is plainly made up, yet differs
/// from object to object.
fn placeholder_uid(metadata: &Map<String, Value>) -> String {
    let digest = Sha256::digest(json!([metadata.get("namespace"), metadata.get("name")]).to_string());
    format!("00000000-0000-0000-0000-{}", digest.iter().take(6).map(|byte| format!("{byte:02x}")).collect::<String>())
}

fn metadata_schema() -> Value {
    let label = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
    let strings = json!({"type": "object", "additionalProperties": {"type": "string"}});
    json!({"type": "object", "required": ["name"], "properties": {
        "name": {"type": "string", "maxLength": 253, "pattern": format!(r"^{label}(\.{label})*$")},
        "namespace": {"type": "string", "maxLength": 63, "pattern": format!("^{label}$")},
        "uid": {"type": "string"},
        "labels": strings,
        "annotations": strings,
        "creationTimestamp": {}, "deletionGracePeriodSeconds": {}, "deletionTimestamp": {}, "finalizers": {},
        "generateName": {}, "generation": {}, "managedFields": {}, "ownerReferences": {}, "resourceVersion": {},
        "selfLink": {},
    }})
}
