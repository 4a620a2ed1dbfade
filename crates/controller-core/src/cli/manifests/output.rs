//! Prints rendered objects.

use serde_json::{Value, json};

use crate::{sync::Rules, yaml};

#[derive(clap::ValueEnum, Clone, Copy, Debug)]
pub(super) enum Format {
    Yaml,
    Json,
}

/// Hides a Secret's values. The mask is not base64, so a server refuses the Secret if it is applied by mistake.
pub(super) fn mask(object: &mut Value) {
    for field in Rules::of(object["kind"].as_str().unwrap_or_default()).secret {
        let entries = object.get_mut(field).and_then(Value::as_object_mut);
        entries.into_iter().flatten().for_each(|(_, value)| *value = "***".into());
    }
}

pub(super) fn text(objects: Vec<Value>, format: Format) -> String {
    match format {
        Format::Yaml => objects.iter().map(|object| format!("---\n{}", yaml::write(object))).collect(),
        Format::Json => format!("{:#}\n", json!({"apiVersion": "v1", "kind": "List", "items": objects})),
    }
}
