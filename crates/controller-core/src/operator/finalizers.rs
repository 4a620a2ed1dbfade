//! Finalizers, changed by an update that carries the `resourceVersion` read and leaves `spec` byte for byte.
//!
//! Both calls return the new object, so that the pass goes on without waiting for a watch event, or `None` if there was
//! nothing to change. A conflict is returned, not retried: the caller decided on an old copy.

use serde_json::Value;

use crate::{Api, ApiError, Kind, Object};

pub fn has(object: &Object, name: &str) -> bool {
    list(&object.field("metadata")).iter().any(|finalizer| finalizer == name)
}

pub async fn add(api: &Api, kind: Kind, object: &Object, name: &str) -> Result<Option<Object>, ApiError> {
    set(api, kind, object, name, true).await
}

pub async fn remove(api: &Api, kind: Kind, object: &Object, name: &str) -> Result<Option<Object>, ApiError> {
    set(api, kind, object, name, false).await
}

async fn set(api: &Api, kind: Kind, object: &Object, name: &str, wanted: bool) -> Result<Option<Object>, ApiError> {
    let mut metadata = object.field("metadata");
    let (ours, mut others): (Vec<Value>, Vec<Value>) = list(&metadata).iter().cloned().partition(|f| f == name);
    if ours.is_empty() != wanted {
        return Ok(None);
    }
    others.extend(wanted.then(|| name.into()));
    metadata["finalizers"] = others.into();
    api.update_field(kind, object, "metadata", &metadata).await.map(Some)
}

fn list(metadata: &Value) -> &[Value] {
    metadata["finalizers"].as_array().map_or(&[], Vec::as_slice)
}
