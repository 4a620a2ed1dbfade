//! PersistentVolumeClaims hold models, so they are never resized or deleted: only used, created, labelled or released.

use std::{collections::BTreeMap, sync::Arc};

use k8s_openapi::api::core::v1::PersistentVolumeClaim;
use serde_json::Value;

use super::{
    child::{Applied, Cause, Child, Outcome, SyncError},
    record::at_mut,
};
use crate::{Api, Cache, Cached, Identity, Key, Kind, Meta, Object, Process, Queue, Referenced, Watch};

pub const VOLUME_CLAIM: Kind = Kind::of::<PersistentVolumeClaim>();
/// Argo CD prunes an ownerless object that has this label and is not in Git.
const INSTANCE_LABEL: &str = "app.kubernetes.io/instance";

/// A claim that has a controller, by that controller's UID.
struct Owned(Box<str>);

impl Cached for Owned {
    fn decode(meta: &Meta, _: &str) -> serde_json::Result<Option<Self>> {
        Ok(meta.controller.as_ref().map(|controller| Self(controller.uid.clone())))
    }

    fn index_terms(&self) -> Vec<String> {
        vec![self.0.to_string()]
    }
}

pub struct VolumeClaims {
    api: Api,
    named: Referenced,
    owned: Cache<Owned>,
}

impl VolumeClaims {
    /// `labels` selects the claims that we made. A change to a claim queues the owners that name it.
    pub fn start(process: &Process, namespaces: &[String], labels: &str, queue: &Queue<Key>) -> Self {
        let (watch, queue) = (Watch::new(VOLUME_CLAIM).namespaces(namespaces).metadata_only(), queue.clone());
        Self {
            api: process.api().clone(),
            named: Referenced::start(process, watch.clone(), move |owner| queue.push(owner.clone())),
            owned: Cache::start(process, watch.labels(labels), |_, _, _| {}),
        }
    }

    /// The claim of this name, whoever owns it. From now on the owner is queued when it changes.
    pub async fn find(&self, owner: &Identity, name: &str) -> Result<Option<Arc<Object>>, SyncError> {
        let key = owner.key.sibling(name);
        self.named.refer(&owner.key, [key.clone()]);
        self.named.get(&key).await.map_err(|error| SyncError { kind: VOLUME_CLAIM, key, cause: error.into() })
    }

    /// Makes the claim unless there is one of that name, which is then used as it is.
    pub async fn create(&self, owner: &Identity, wanted: &Child) -> Result<Applied, SyncError> {
        if let Some(object) = self.find(owner, wanted.name()).await? {
            return Ok(Applied { outcome: Outcome::Unchanged, object });
        }
        let key = owner.key.sibling(wanted.name());
        let (outcome, reply) = match self.api.create(VOLUME_CLAIM, &wanted.clone().owned_by(owner)).await {
            Err(error) if error.is_already_exists() => {
                (Outcome::Unchanged, self.api.get(VOLUME_CLAIM, &key).await.and_then(|live| live.ok_or(error)))
            }
            reply => (Outcome::Created, reply),
        };
        let object = reply.map_err(|error| SyncError { kind: VOLUME_CLAIM, key, cause: error.into() })?;
        self.record(&object);
        Ok(Applied { outcome, object: Arc::new(object) })
    }

    /// Gives a claim these labels, if it is the owner's. Its other labels stay.
    pub async fn label(
        &self,
        owner: &Identity,
        claim: Arc<Object>,
        labels: BTreeMap<String, String>,
    ) -> Result<Applied, SyncError> {
        let (key, before) = (claim.meta.key.clone(), claim.field("metadata"));
        let mut metadata = before.clone();
        labels.into_iter().for_each(|(name, value)| *at_mut(&mut metadata, &["labels", &name]) = value.into());
        if metadata == before || claim.meta.deleting || !claim.meta.controlled_by(&owner.uid) {
            return Ok(Applied { outcome: Outcome::Unchanged, object: claim });
        }
        self.api.explain(VOLUME_CLAIM, &key, || "its labels are out of date".into());
        match self.api.update_field(VOLUME_CLAIM, &claim, "metadata", &metadata).await {
            Ok(reply) => {
                self.record(&reply);
                Ok(Applied { outcome: Outcome::Updated, object: Arc::new(reply) })
            }
            // The watch brings another pass.
            Err(error) if error.is_conflict() => Ok(Applied { outcome: Outcome::Unchanged, object: claim }),
            Err(error) => Err(SyncError { kind: VOLUME_CLAIM, key, cause: error.into() }),
        }
    }

    /// Removes the owner's reference from each claim but `still_wanted`, so that they outlive it. Gives their names.
    pub async fn release(&self, owner: &Identity, still_wanted: Option<&str>) -> Result<Vec<String>, SyncError> {
        let mut keys: Vec<Key> = self.owned.indexed(&owner.uid).into_iter().map(|(key, _)| key).collect();
        // One that our predecessor made may lack our labels.
        keys.extend(self.named.candidates(&owner.key, |claim| claim.meta.controlled_by(&owner.uid)));
        keys.retain(|key| Some(key.name()) != still_wanted && key.namespace() == owner.key.namespace());
        keys.sort();
        keys.dedup();
        let mut released = Vec::new();
        for key in keys {
            match self.disown(owner, &key).await {
                Ok(true) => released.push(key.name().to_owned()),
                Ok(false) => {}
                Err(cause) => return Err(SyncError { kind: VOLUME_CLAIM, key, cause }),
            }
        }
        Ok(released)
    }

    /// Call it once the owner is gone, or names no claim.
    pub fn forget(&self, owner: &Key) {
        self.named.refer(owner, []);
    }

    async fn disown(&self, owner: &Identity, key: &Key) -> Result<bool, Cause> {
        let live = self.api.get(VOLUME_CLAIM, key).await?;
        let Some(live) = live.filter(|live| live.meta.controlled_by(&owner.uid)) else { return Ok(false) };
        let mut metadata = live.field("metadata");
        if let Some(owners) = metadata.get_mut("ownerReferences").and_then(Value::as_array_mut) {
            owners.retain(|reference| reference["uid"] != *owner.uid);
        }
        if let Some(labels) = metadata.get_mut("labels").and_then(Value::as_object_mut) {
            labels.retain(|name, value| name != INSTANCE_LABEL || value != owner.key.name());
        }
        self.api.explain(VOLUME_CLAIM, key, || format!("so that it outlives {} {}", owner.kind, owner.key.name()));
        self.record(&self.api.update_field(VOLUME_CLAIM, &live, "metadata", &metadata).await?);
        tracing::info!("{VOLUME_CLAIM} {key} will outlive its {}", owner.kind);
        Ok(true)
    }

    fn record(&self, reply: &Object) {
        self.named.record(reply);
        self.owned.record(reply);
    }
}
