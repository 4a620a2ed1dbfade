//! Resource sync: making an owner's children what was rendered, in as few requests as possible.
//!
//! It uses create and update, not server-side apply: an apply would overwrite a stranger's object that our
//! label-filtered caches cannot see, and would never remove a field that our predecessor wrote.

mod attempt;
mod child;
mod compare;
mod defaults;
mod memory;
mod merge;
mod record;
mod rules;
mod volume_claims;

use std::{collections::HashMap, sync::Arc};

use serde_json::Value;

use self::{
    attempt::Attempt,
    memory::{Memory, Note},
};
pub(crate) use self::{
    child::CONTESTED,
    compare::{Difference, differences},
    memory::Brake,
    rules::{Pods, Rules},
};
pub use self::{
    child::{Applied, Cause, Child, Outcome, SyncError},
    compare::contains,
    volume_claims::{VOLUME_CLAIM, VolumeClaims},
};
use crate::{Api, Cache, Delete, Identity, Key, Kind, Object, Process, Queue, Watch};

/// How often one sync starts over because the child changed under it.
const TRIES: u32 = 5;
/// The reason for an update that `plan` lists as an adoption.
pub(crate) const TAKING_OVER: &str = "taking it over";

/// What differs between controllers.
#[derive(Clone, Copy)]
pub struct Policy {
    /// The kind that owns the children.
    pub owner: Kind,
    /// The name of our bookkeeping annotation.
    pub annotation: &'static str,
    /// Labels and annotations of our predecessor's that we neither set nor remove.
    pub keep: &'static [&'static str],
    /// Whether an object that has the wanted name and no controller counts as ours.
    pub adopt: fn(owner: &Identity, kind: Kind, live: &Value) -> bool,
}

pub struct Children {
    api: Api,
    policy: Policy,
    caches: HashMap<Kind, Cache<Object>>,
    memory: Memory,
    was_made_for: fn(&Identity, Kind, &Value) -> bool,
}

/// Renders a child for its live self. `None` if it is then not wanted.
type Render<'a> = &'a (dyn Fn(Option<&Arc<Object>>) -> Option<Child> + Sync);

impl Children {
    /// Watches each kind of child. A change to one queues its owner.
    pub fn start(
        process: &Process,
        policy: Policy,
        watches: impl IntoIterator<Item = Watch>,
        queue: &Queue<Key>,
    ) -> Self {
        let start = |watch: Watch| {
            let queue = queue.clone();
            let on_change = move |key: &Key, old: Option<&Object>, new: Option<&Object>| {
                let controllers = old.into_iter().chain(new).filter_map(|child| child.meta.controller.as_ref());
                for owner in controllers.filter(|owner| &*owner.kind == policy.owner.name) {
                    queue.push(key.sibling(&owner.name));
                }
            };
            (watch.kind, Cache::start(process, watch, on_change))
        };
        process.api().hide_annotation(policy.annotation);
        let caches = watches.into_iter().map(start).collect();
        Self { api: process.api().clone(), policy, caches, memory: Memory::default(), was_made_for: |_, _, _| false }
    }

    /// Also adopts a wanted child that has lost its owner, if it has our annotation and passes this test.
    pub(super) fn readopting(self, was_made_for: fn(&Identity, Kind, &Value) -> bool) -> Self {
        Self { was_made_for, ..self }
    }

    /// The cached child of this name, if `owner` controls it.
    pub fn get(&self, owner: &Identity, kind: Kind, name: &str) -> Option<Arc<Object>> {
        self.cached(kind, &owner.key.sibling(name)).filter(|child| child.meta.controlled_by(&owner.uid))
    }

    /// Like [`Self::get`], but also a child that `owner` would adopt.
    pub(super) fn find(&self, owner: &Identity, kind: Kind, name: &str) -> Option<Arc<Object>> {
        self.cached(kind, &owner.key.sibling(name)).filter(|child| self.may_update(owner, kind, child))
    }

    /// Creates or updates the child if it is not as wanted. `render` is called again if the cache was behind.
    pub(crate) async fn sync(
        &self,
        owner: &Identity,
        owner_is_new: bool,
        kind: Kind,
        name: &str,
        render: Render<'_>,
    ) -> Result<Applied, SyncError> {
        let key = owner.key.sibling(name);
        let note = self.memory.get(&owner.key, kind, &key);
        let mut sync =
            Attempt { children: self, owner, owner_is_new, kind, rules: Rules::of(kind.name), key, render, note };
        let result = sync.run().await;
        let Attempt { key, note, .. } = sync;
        self.memory.set(&owner.key, kind, &key, note);
        if result.as_ref().is_ok_and(|applied| applied.outcome == Outcome::Unchanged) {
            self.api.note_unchanged(kind, &key);
        }
        result.map_err(|cause| SyncError { kind, key, cause })
    }

    /// Deletes the child of this name if the cache shows one that is ours. Says whether it did.
    pub async fn remove(&self, owner: &Identity, kind: Kind, name: &str) -> Result<bool, SyncError> {
        let key = owner.key.sibling(name);
        self.memory.set(&owner.key, kind, &key, Note::default());
        let cached = self.cached(kind, &key);
        self.delete(owner, kind, &key, cached).await.map_err(|cause| SyncError { kind, key, cause })
    }

    /// As [`Self::remove`], for a child that may lack the labels that our cache selects. It costs a read.
    pub async fn remove_uncached(&self, owner: &Identity, kind: Kind, name: &str) -> Result<bool, SyncError> {
        let key = owner.key.sibling(name);
        let removal = async { self.delete(owner, kind, &key, self.api.get(kind, &key).await?.map(Arc::new)).await };
        removal.await.map_err(|cause| SyncError { kind, key, cause })
    }

    /// Under `plan`, lists a child that the garbage collector would delete after its owner. Otherwise it does nothing.
    pub async fn note_collected(&self, owner: &Identity, kind: Kind, name: &str) {
        if let Some(child) = self.get(owner, kind, name).filter(|_| self.api.is_dry_run()) {
            self.api.explain(kind, &child.meta.key, || format!("it goes with {} {}", owner.kind, owner.key.name()));
            // A read that fails is already on the plan's record.
            let _ = self.api.delete(kind, &child.meta.key, Delete::uid(&child.meta.uid)).await;
        }
    }

    /// Call it once the owner is gone.
    pub fn forget(&self, owner: &Key) {
        self.memory.forget(owner);
    }

    fn cached(&self, kind: Kind, key: &Key) -> Option<Arc<Object>> {
        match self.api.staged(kind, key) {
            Some(planned) => planned.ok()?.map(Arc::new),
            None => self.caches.get(&kind)?.get(key),
        }
    }

    fn record(&self, kind: Kind, object: &Object) {
        if let Some(cache) = self.caches.get(&kind) {
            cache.record(object);
        }
    }

    fn is_ours(&self, owner: &Identity, kind: Kind, live: &Object) -> bool {
        match &live.meta.controller {
            Some(controller) => controller.uid == owner.uid,
            None => (self.policy.adopt)(owner, kind, &live.value()),
        }
    }

    fn may_update(&self, owner: &Identity, kind: Kind, live: &Object) -> bool {
        let is_marked = |live: Value| {
            live["metadata"]["annotations"][self.policy.annotation].is_string()
                && (self.was_made_for)(owner, kind, &live)
        };
        self.is_ours(owner, kind, live) || (live.meta.controller.is_none() && is_marked(live.value()))
    }

    /// Reads the owner live, before a child is adopted or created again. After `kubectl delete --cascade=orphan` our cache may still
    /// show the owner, and adopting for it would have the garbage collector delete what the user chose to keep.
    pub(crate) async fn confirm(&self, owner: &Identity) -> Result<(), Cause> {
        let live = self.api.get(owner.kind, &owner.key).await?;
        live.filter(|live| live.meta.uid == owner.uid && !live.meta.deleting).map(drop).ok_or(Cause::StaleOwner)
    }

    async fn delete(
        &self,
        owner: &Identity,
        kind: Kind,
        key: &Key,
        mut copy: Option<Arc<Object>>,
    ) -> Result<bool, Cause> {
        let mut tries = 1..TRIES;
        while let Some(live) = copy.filter(|live| !live.meta.deleting && self.is_ours(owner, kind, live)) {
            if live.meta.controller.is_none() {
                self.confirm(owner).await?;
            }
            self.api.explain(kind, key, || format!("{} {} no longer calls for it", owner.kind, owner.key.name()));
            // With the version, the server itself confirms that the copy which we judged by is current.
            match self.api.delete(kind, key, Delete::uid(&live.meta.uid).at_version(live.meta.version)).await {
                Err(error) if error.is_conflict() && tries.next().is_some() => {
                    copy = self.api.get(kind, key).await?.map(Arc::new);
                }
                result => {
                    result?;
                    self.caches.get(&kind).inspect(|cache| cache.record_deleted(key, &live.meta.uid));
                    tracing::info!("deleted {kind} {key}");
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}
