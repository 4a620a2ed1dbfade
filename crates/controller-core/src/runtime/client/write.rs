//! Every request that changes something. They all pass [`Api::send`], which is where a dry run stops them.

use bytes::Bytes;
use kube::core::params::{self, DeleteParams, PatchParams, PostParams};
use serde::Serialize;
use serde_json::{Value, json};

use super::{Api, ApiError, path, transport::Admission};
use crate::{Key, Kind, Object};

const DELETE_TRIES: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Patch {
    Merge,
    Strategic,
}

/// The conditions of a delete. There is no delete without a UID.
#[derive(Clone, Copy, Debug)]
pub struct Delete<'a> {
    uid: &'a str,
    version: Option<u64>,
    grace_seconds: Option<u32>,
}

impl<'a> Delete<'a> {
    pub fn uid(uid: &'a str) -> Self {
        Self { uid, version: None, grace_seconds: None }
    }

    /// Also requires this `resourceVersion`, so that an object which changed after it was read is not deleted.
    pub fn at_version(self, version: u64) -> Self {
        Self { version: Some(version), ..self }
    }

    pub fn grace_seconds(self, seconds: u32) -> Self {
        Self { grace_seconds: Some(seconds), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verb {
    Create,
    Update,
    Patch(Patch),
    Delete,
}

pub(crate) struct Write {
    pub verb: Verb,
    pub kind: Kind,
    pub key: Key,
    pub subresource: &'static str,
    pub body: Vec<u8>,
}

impl Api {
    /// Creates the object under the name and namespace in its metadata.
    pub async fn create(&self, kind: Kind, body: &Value) -> Result<Object, ApiError> {
        self.write(Write { verb: Verb::Create, kind, key: key_of(body), subresource: "", body: encode(body)? }).await
    }

    /// Like [`Self::create`], but discards the reply. `subresource` is empty, or one such as a pod's `binding`.
    pub async fn submit(&self, kind: Kind, subresource: &'static str, body: &Value) -> Result<(), ApiError> {
        self.send(Write { verb: Verb::Create, kind, key: key_of(body), subresource, body: encode(body)? })
            .await
            .map(drop)
    }

    /// Replaces the object. `body` is an edited copy of what was read, with its `resourceVersion`.
    pub async fn update(&self, kind: Kind, body: &Value) -> Result<Object, ApiError> {
        self.write(Write { verb: Verb::Update, kind, key: key_of(body), subresource: "", body: encode(body)? }).await
    }

    /// Replaces one top-level field of `object`, if that is still the current copy. The rest is sent byte for byte.
    pub async fn update_field(
        &self,
        kind: Kind,
        object: &Object,
        name: &str,
        value: &Value,
    ) -> Result<Object, ApiError> {
        self.replace(kind, object, "", name, value).await
    }

    /// Replaces the status of `object`, if that is still the current copy. An equal status is not sent: `None`.
    pub async fn update_status(&self, kind: Kind, object: &Object, status: &Value) -> Result<Option<Object>, ApiError> {
        if object.field("status") == *status {
            self.note_unchanged(kind, &object.meta.key);
            return Ok(None);
        }
        self.replace(kind, object, "status", "status", status).await.map(Some)
    }

    /// `subresource` is empty for the object itself. A `metadata.uid` in the patch acts as a precondition.
    pub async fn patch(
        &self,
        kind: Kind,
        key: &Key,
        subresource: &'static str,
        type_: Patch,
        patch: &Value,
    ) -> Result<Object, ApiError> {
        self.write(Write { verb: Verb::Patch(type_), kind, key: key.clone(), subresource, body: encode(patch)? }).await
    }

    /// Returns the object if a finalizer or grace period still holds it. One that was gone already is no error; one that
    /// fails the conditions is a conflict.
    pub async fn delete(&self, kind: Kind, key: &Key, conditions: Delete<'_>) -> Result<Option<Object>, ApiError> {
        let body = encode(&json!({
            "apiVersion": "v1",
            "kind": "DeleteOptions",
            "preconditions": {"uid": conditions.uid, "resourceVersion": conditions.version.map(|v| v.to_string())},
            "gracePeriodSeconds": conditions.grace_seconds,
            "propagationPolicy": "Background",
        }))?;
        for _ in 0..DELETE_TRIES {
            let write = Write { verb: Verb::Delete, kind, key: key.clone(), subresource: "", body: body.clone() };
            match self.write(write).await {
                Ok(reply) => return Ok((reply.meta.deleting && !reply.meta.gone).then_some(reply)),
                Err(error) if error.is_not_found() => return Ok(None),
                // Callers take a conflict to mean that another object has the name now, so check that first.
                Err(error) if error.is_conflict() && conditions.version.is_none() => {
                    if self.get(kind, key).await?.is_none_or(|live| *live.meta.uid != *conditions.uid) {
                        return Err(error);
                    }
                }
                Err(error) => return Err(error),
            }
        }
        Err(ApiError::refusal(503, "", format!("each try to delete {kind} {key} met a conflict")))
    }

    async fn replace(
        &self,
        kind: Kind,
        object: &Object,
        subresource: &'static str,
        field: &str,
        value: &Value,
    ) -> Result<Object, ApiError> {
        let body = object.with_field(field, value).map_err(ApiError::malformed)?;
        self.write(Write { verb: Verb::Update, kind, key: object.meta.key.clone(), subresource, body }).await
    }

    async fn write(&self, write: Write) -> Result<Object, ApiError> {
        Object::parse_lean(&super::text(&self.send(write).await?)).map_err(ApiError::malformed)
    }

    async fn send(&self, write: Write) -> Result<Bytes, ApiError> {
        if let Some(dry_run) = &self.dry_run {
            return Ok(Bytes::copy_from_slice(dry_run.write(self, write).await?.json().as_bytes()));
        }
        let Write { verb, kind, key, subresource, body } = write;
        let collection = path::collection(kind, key.namespace())?;
        let (name, post, patch) = (|| path::possible(key.name()), PostParams::default(), PatchParams::default());
        // The body is already serialised, so the builder gets an empty one.
        let empty = |type_| if type_ == Patch::Merge { params::Patch::Merge(()) } else { params::Patch::Strategic(()) };
        let request = match (verb, subresource) {
            (Verb::Create, "") => collection.create(&post, Vec::new()),
            (Verb::Create, _) => collection.create_subresource(subresource, name()?, &post, Vec::new()),
            (Verb::Update, "") => collection.replace(name()?, &post, Vec::new()),
            (Verb::Update, _) => collection.replace_subresource(subresource, name()?, &post, Vec::new()),
            (Verb::Patch(type_), "") => collection.patch(name()?, &patch, &empty(type_)),
            (Verb::Patch(type_), _) => collection.patch_subresource(subresource, name()?, &patch, &empty(type_)),
            (Verb::Delete, _) => collection.delete(name()?, &DeleteParams::default()),
        };
        // A standby must write its Lease, and review the tokens of those who read its metrics.
        let leader_only = !matches!(kind.plural, "leases" | "tokenreviews" | "subjectaccessreviews");
        let admission = Admission { bucket: Some((kind.plural, subresource)), leader_only };
        self.transport.fetch(request?.map(|_| body), admission).await
    }
}

fn key_of(body: &Value) -> Key {
    let field = |name: &str| body["metadata"][name].as_str().unwrap_or_default();
    Key::new(field("namespace"), field("name"))
}

fn encode(body: &impl Serialize) -> Result<Vec<u8>, ApiError> {
    crate::text::json(body).map_err(ApiError::malformed)
}
