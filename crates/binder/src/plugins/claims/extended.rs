//! The claim that the binder itself makes for a pod's extended resources. Its name is generated, and the reply that told
//! it may have been lost, so it is found by its owner.

use std::sync::OnceLock;

use controller_core::{ApiError, Cache, Cached, Delete, Kind, Meta, Object, Patch, Process, Selection, Watch};
use serde_json::{Value, json};

use super::{Claims, edits};
use crate::api::ExtendedAllocation;
use crate::context::POD;

/// Which pods have such a claim. It spares the usual bind, whose pod has none yet, a list of its namespace.
pub(super) struct Owners {
    process: Process,
    /// Started by the first pod with extended resources.
    cache: OnceLock<Cache<Owner>>,
}

struct Owner(Box<str>);

impl Cached for Owner {
    fn decode(meta: &Meta, json: &str) -> serde_json::Result<Option<Self>> {
        let owner = meta.controller.as_ref().map(|pod| Self(pod.uid.clone()));
        Ok(if edits::is_extended(&serde_json::from_str(json)?) { owner } else { None })
    }

    fn index_terms(&self) -> Vec<String> {
        vec![self.0.to_string()]
    }
}

impl Owners {
    pub fn new(process: &Process) -> Self {
        Self { process: process.clone(), cache: OnceLock::new() }
    }

    async fn may_include(&self, kind: Kind, pod_uid: &str) -> bool {
        let watch = || Watch::new(kind).metadata_only().optional();
        let cache = self.cache.get_or_init(|| Cache::start(&self.process, watch(), |_, _, _| {}));
        cache.synced().await.is_err() || !cache.is_current() || !cache.indexed(pod_uid).is_empty()
    }
}

impl Claims<'_> {
    pub(super) async fn find_or_create_extended(&self, extended: &ExtendedAllocation) -> Result<String, ApiError> {
        if self.owners.may_include(self.kind, &self.pod.uid).await
            && let Some(found) = self.extended().await?.iter().find(|claim| !claim.deleting)
        {
            return Ok(found.key.name().into());
        }
        let made =
            self.api.create(self.kind, &edits::extended_claim(self.kind.api_version, self.pod, extended)).await?;
        self.owners.cache.get().inspect(|cache| cache.record(&made));
        Ok(made.meta.key.name().into())
    }

    pub(super) async fn remove_extended(&self) -> Result<(), ApiError> {
        let claims = async {
            for claim in self.extended().await? {
                self.release(claim.key.name(), true).await?;
                self.api.delete(self.kind, &claim.key, Delete::uid(&claim.uid)).await?;
            }
            Ok(())
        };
        let removed = claims.await;
        match self.tell_pod(Value::Null).await {
            // Gone, or replaced by a pod with another UID.
            Err(error) if matches!(error.code, Some(404 | 409 | 422)) => removed,
            cleared => removed.and(cleared),
        }
    }

    pub(super) async fn tell_pod(&self, status: Value) -> Result<(), ApiError> {
        let patch = json!({"metadata": {"uid": self.pod.uid}, "status": {"extendedResourceClaimStatus": status}});
        self.api.patch(POD, &self.pod.key(), "status", Patch::Merge, &patch).await.map(drop)
    }

    async fn extended(&self) -> Result<Vec<Meta>, ApiError> {
        let selection = Selection::all().namespace(&*self.pod.namespace).metadata_only();
        let is_ours = |claim: &Object| claim.meta.controlled_by(&self.pod.uid) && edits::is_extended(&claim.value());
        self.api.list_as(self.kind, &selection, |claim| is_ours(&claim).then_some(claim.meta)).await
    }
}
