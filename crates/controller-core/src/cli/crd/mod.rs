//! Turns the CRD that kube derives from Rust types into the one that Go's generator would give for the same API.
//!
//! Existing objects were accepted, defaulted and merged under such a CRD, so ours has to behave alike.

mod embedded;
mod markers;

use std::io::Write;

use anyhow::Context;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use serde_json::{Map, Value, json};

use embedded::Embedded;

/// The `pattern` of a quantity. A documented field of our own names it, because its schema no longer shows
/// whether it is a quantity or a port: `#[schemars(extend("pattern" = QUANTITY))]`.
pub const QUANTITY: &str = r"^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$";

/// The most that a CRD may measure as compact JSON: `kubectl apply` keeps a copy of it in an annotation.
pub const APPLY_LIMIT: usize = 256 * 1024 - "kubectl.kubernetes.io/last-applied-configuration".len();

type Schema = Map<String, Value>;

/// The CRD as it is shipped.
pub fn finish(crd: CustomResourceDefinition) -> Value {
    let list_kind = format!("{}List", crd.spec.names.kind);
    let mut crd = json!(crd);
    if let Some(names) = crd.pointer_mut("/spec/names").and_then(Value::as_object_mut) {
        names.retain(|_, value| !is_empty(value));
        names.entry("listKind").or_insert(list_kind.into());
    }
    let embedded = Embedded::load();
    let versions = crd.pointer_mut("/spec/versions").and_then(Value::as_array_mut);
    for version in versions.into_iter().flatten().filter_map(Value::as_object_mut) {
        version.retain(|_, value| !is_empty(value));
        let root = version.get_mut("schema").and_then(|schema| schema.get_mut("openAPIV3Schema"));
        if let Some(root) = root.and_then(Value::as_object_mut) {
            finish_schema(root, &embedded);
            finish_root(root);
        }
    }
    crd
}

/// Writes CRDs to standard output as YAML documents.
pub fn print(crds: &[Value]) -> anyhow::Result<()> {
    let mut out = std::io::stdout().lock();
    for crd in crds {
        write!(out, "---\n{}", serde_yaml::to_string(crd)?).context("cannot write to standard output")?;
    }
    Ok(())
}

fn is_empty(value: &Value) -> bool {
    value.as_array().is_some_and(Vec::is_empty) || value.as_object().is_some_and(Map::is_empty)
}

fn finish_root(root: &mut Schema) {
    root.remove("title");
    root.remove("required");
    if root.get("description").and_then(Value::as_str).is_some_and(|text| text.starts_with("Auto-generated")) {
        match root.get("properties").and_then(|properties| properties.pointer("/spec/description")).cloned() {
            Some(description) => root.insert("description".into(), description),
            None => root.remove("description"),
        };
    }
    if let Some(properties) = root.entry("properties").or_insert(json!({})).as_object_mut() {
        properties.insert("apiVersion".into(), json!({"type": "string"}));
        properties.insert("kind".into(), json!({"type": "string"}));
        properties.insert("metadata".into(), json!({"type": "object"}));
    }
}

fn finish_schema(schema: &mut Schema, embedded: &Embedded) {
    // Kubernetes' types are recognised by their descriptions, so this comes before the children lose theirs.
    embedded.restore(schema);
    remove_nulls(schema);
    finish_number(schema);
    if schema.contains_key("x-kubernetes-int-or-string") {
        schema.remove("type");
        schema.insert("anyOf".into(), json!([{"type": "integer"}, {"type": "string"}]));
    }
    for (keyword, value) in schema {
        match (keyword.as_str(), value) {
            ("properties", Value::Object(properties)) => {
                for property in properties.values_mut().filter_map(Value::as_object_mut) {
                    finish_schema(property, embedded);
                }
            }
            ("items" | "additionalProperties", Value::Object(child)) => finish_schema(child, embedded),
            ("description", Value::String(text)) => *text = unwrap_lines(text),
            _ => {}
        }
    }
}

/// The API server drops a null, and then applies the default, only where the field is not nullable.
fn remove_nulls(schema: &mut Schema) {
    schema.remove("nullable");
    if schema.get("default").is_some_and(Value::is_null) {
        schema.remove("default");
    }
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
}

/// Kubernetes knows two integer formats and warns about the others. An unsigned type keeps its minimum, since
/// nothing below it would decode.
fn finish_number(schema: &mut Schema) {
    let format = match schema.get("format").and_then(Value::as_str) {
        Some("int8" | "int16" | "uint8" | "uint16") => Some("int32"),
        Some("int" | "uint" | "uint32" | "uint64") => Some("int64"),
        _ => None,
    };
    if let Some(format) = format {
        schema.insert("format".into(), format.into());
    }
    for bound in ["minimum", "maximum"] {
        if let Some(whole) = schema.get(bound).and_then(Value::as_f64).filter(|number| number.fract() == 0.0) {
            schema.insert(bound.into(), json!(whole as i64));
        }
    }
}

/// Doc comments are wrapped for the source file; `kubectl explain` wraps for the terminal.
fn unwrap_lines(text: &str) -> String {
    text.split("\n\n").map(|paragraph| paragraph.replace('\n', " ")).collect::<Vec<_>>().join("\n\n")
}

#[cfg(test)]
mod tests;
