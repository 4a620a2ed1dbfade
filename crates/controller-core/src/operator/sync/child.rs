//! A rendered child, and what can come of syncing it.

use std::{sync::Arc, time::Duration};

use serde::Serialize;
use serde_json::Value;

use super::record::at_mut;
use crate::{ApiError, Failure, Identity, Key, Kind, Object, Recovery};

pub(crate) const CONTESTED: &str = "something else keeps changing it; repairs are slowed down";

/// An object as we want it. Namespace and owner reference are added when it is synced.
#[derive(Clone)]
pub struct Child {
    pub kind: Kind,
    pub body: Value,
}

impl Child {
    pub fn new<K: k8s_openapi::Resource + Serialize>(object: &K) -> Self {
        Self::of_kind(Kind::of::<K>(), object)
    }

    /// For a kind that k8s-openapi does not have.
    pub fn of_kind(kind: Kind, object: &impl Serialize) -> Self {
        // Plain data always serialises. If it did not, the server would refuse the nameless object.
        let mut body = serde_json::to_value(object).unwrap_or_default();
        *at_mut(&mut body, &["apiVersion"]) = kind.api_version.into();
        *at_mut(&mut body, &["kind"]) = kind.name.into();
        Self { kind, body }
    }

    pub fn name(&self) -> &str {
        self.body["metadata"]["name"].as_str().unwrap_or_default()
    }

    pub(crate) fn named(mut self, name: &str) -> Self {
        *at_mut(&mut self.body, &["metadata", "name"]) = name.into();
        self
    }

    /// The object as it is created, less our bookkeeping.
    pub fn owned_by(mut self, owner: &Identity) -> Value {
        *at_mut(&mut self.body, &["metadata", "namespace"]) = owner.key.namespace().into();
        *at_mut(&mut self.body, &["metadata", "ownerReferences"]) = [owner.owner_reference()].into();
        self.body
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Unchanged,
    Created,
    Updated,
}

/// A child that is as wanted, with the server's latest copy of it.
#[derive(Clone, Debug)]
pub struct Applied {
    pub outcome: Outcome,
    pub object: Arc<Object>,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{kind} {}: {cause}", key.name())]
pub struct SyncError {
    pub kind: Kind,
    pub key: Key,
    pub cause: Cause,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum Cause {
    #[error("the name is taken by an object that {0}; rename or delete one of the two")]
    Conflict(String),
    #[error("is being deleted; it will be made again once it is gone")]
    Terminating,
    #[error("the cluster does not serve this kind; install its CRD")]
    KindMissing,
    #[error("{CONTESTED}")]
    Contested(Duration),
    /// The owner in our cache is no longer the one on the server.
    #[error("its owner has changed meanwhile")]
    StaleOwner,
    #[error("{0}")]
    Api(ApiError),
}

impl Cause {
    /// For a child that is refused before it is sent.
    pub(crate) fn invalid(message: String) -> Self {
        Self::Api(ApiError::refusal(422, "Invalid", message))
    }
}

impl From<ApiError> for Cause {
    fn from(error: ApiError) -> Self {
        if error.is_kind_missing() { Self::KindMissing } else { Self::Api(error) }
    }
}

impl SyncError {
    pub fn failure(&self, reason: &'static str) -> Failure {
        let recovery = match self.cause {
            Cause::Contested(wait) => Recovery::After(wait),
            // An object in our way need not carry our labels, so no watch of ours may see it go.
            _ => Recovery::Retry,
        };
        Failure::new(reason, self, recovery)
    }
}
