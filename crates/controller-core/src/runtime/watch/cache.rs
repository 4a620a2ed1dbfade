//! A local copy of the objects that a watch selects.

use std::sync::Arc;

use parking_lot::Mutex;

use super::{
    Progress, Sink, Watch,
    echoes::Echoes,
    store::{Change, Store},
};
use crate::{ApiError, Key, Kind, Meta, Object, Process};

/// What a cache keeps of each object. Keep only what is read: this is the controller's memory.
pub trait Cached: Send + Sync + Sized + 'static {
    /// `None` leaves the object out, and so does an error, which is logged. Cache objects that users write as
    /// [`Object`], so that one which does not decode can be reported on. `json` may lack `managedFields`.
    fn decode(meta: &Meta, json: &str) -> serde_json::Result<Option<Self>>;

    /// The terms under which [`Cache::indexed`] finds it, such as `node/<name>`.
    fn index_terms(&self) -> Vec<String> {
        Vec::new()
    }
}

impl Cached for Object {
    fn decode(meta: &Meta, json: &str) -> serde_json::Result<Option<Self>> {
        Self::lean(meta, json).map(Some)
    }
}

type OnChange<T> = dyn Fn(&Key, Option<&T>, Option<&T>) + Send + Sync;

/// The store of one namespace, or of the cluster.
struct Part<T> {
    kind: Kind,
    namespace: String,
    store: Mutex<Store<T>>,
    echoes: Mutex<Echoes<T>>,
    on_change: Arc<OnChange<T>>,
}

pub struct Cache<T> {
    kind: Kind,
    parts: Arc<[Arc<Part<T>>]>,
    progress: Arc<[Progress]>,
}

impl<T> Clone for Cache<T> {
    fn clone(&self) -> Self {
        Self { kind: self.kind, parts: self.parts.clone(), progress: self.progress.clone() }
    }
}

impl<T: Cached> Cache<T> {
    /// Starts watching. `on_change(key, old, new)` is called for all that the watch shows, the first list
    /// included, once the cache holds it. It must not block.
    pub fn start(
        process: &Process,
        watch: Watch,
        on_change: impl Fn(&Key, Option<&T>, Option<&T>) + Send + Sync + 'static,
    ) -> Self {
        let (kind, on_change): (_, Arc<OnChange<T>>) = (watch.kind, Arc::new(on_change));
        let part = |namespace: &String| {
            Arc::new(Part {
                kind,
                namespace: namespace.clone(),
                store: Mutex::new(Store::new()),
                echoes: Mutex::new(Echoes::new()),
                on_change: on_change.clone(),
            })
        };
        let parts: Arc<[_]> = watch.namespaces.iter().map(part).collect();
        let progress = watch.spawn(process, |index| parts[index].clone());
        process.wait_for(&progress);
        Self { kind, parts, progress: progress.into() }
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    pub fn get(&self, key: &Key) -> Option<Arc<T>> {
        self.part(key.namespace())?.store.lock().get(key).cloned()
    }

    pub fn keys(&self) -> Vec<Key> {
        self.select(|store| store.keys(None)).into_iter().map(|(key, _)| key).collect()
    }

    pub fn all(&self) -> Vec<(Key, Arc<T>)> {
        self.select(|store| store.keys(None))
    }

    /// In order of name.
    pub fn in_namespace(&self, namespace: &str) -> Vec<(Key, Arc<T>)> {
        self.select(|store| store.keys(Some(namespace)))
    }

    /// The objects that have this among their [`Cached::index_terms`].
    pub fn indexed(&self, term: &str) -> Vec<(Key, Arc<T>)> {
        self.select(|store| store.indexed(term))
    }

    /// Shows the reply to a write, or a live read, until the watch has caught up with it. It calls no `on_change`.
    pub fn record(&self, reply: &Object) {
        let Some(part) = self.part(reply.meta.key.namespace()) else { return };
        if reply.meta.gone {
            return self.record_deleted(&reply.meta.key, &reply.meta.uid);
        }
        let is_news = part.store.lock().lacks(&reply.meta);
        if is_news && let Some(value) = part.decode(&reply.meta, reply.json()) {
            part.store.lock().record(&reply.meta, value);
        }
    }

    /// Sends a write and records its reply, if it has one. `on_change` is not called for the echo, so this is for a pass
    /// that itself goes on with the reply.
    pub async fn write<R: AsReply, E>(&self, key: &Key, write: impl Future<Output = Result<R, E>>) -> Result<R, E> {
        let Some(part) = self.part(key.namespace()) else { return write.await };
        part.echoes.lock().sent(key);
        let mut sending = Sending { part, key, version: None };
        let result = write.await;
        if let Some(reply) = result.as_ref().ok().and_then(R::as_reply) {
            self.record(reply);
            sending.version = Some(reply.meta.version);
        }
        result
    }

    /// Hides an object that we have deleted until the watch has caught up.
    pub fn record_deleted(&self, key: &Key, uid: &str) {
        if let Some(part) = self.part(key.namespace()) {
            part.store.lock().record_deleted(key, uid);
        }
    }

    /// Waits for the first list of a cache that was started after start-up. The error says what is missing.
    pub async fn synced(&self) -> Result<(), String> {
        futures::future::try_join_all(self.progress.iter().cloned().map(Progress::started)).await.map(drop)
    }

    /// Whether it has been filled since the connection was last lost. Passes do not wait for that if it is optional.
    pub fn is_current(&self) -> bool {
        self.progress.iter().all(Progress::is_current)
    }

    /// Why the cache cannot be trusted now: its kind is not served, or may not be watched.
    pub fn refusal(&self) -> Option<ApiError> {
        self.progress.iter().find_map(Progress::refusal)
    }

    fn part(&self, namespace: &str) -> Option<&Arc<Part<T>>> {
        self.parts.iter().find(|part| part.namespace.is_empty() || part.namespace == namespace)
    }

    fn select(&self, keys: impl Fn(&Store<T>) -> std::collections::BTreeSet<&Key>) -> Vec<(Key, Arc<T>)> {
        let mut found = Vec::new();
        for part in &*self.parts {
            let store = part.store.lock();
            found.extend(keys(&store).into_iter().filter_map(|key| Some((key.clone(), store.get(key)?.clone()))));
        }
        found
    }
}

/// What a write returns.
pub trait AsReply {
    fn as_reply(&self) -> Option<&Object>;
}

impl AsReply for Object {
    fn as_reply(&self) -> Option<&Object> {
        Some(self)
    }
}

impl AsReply for Option<Object> {
    fn as_reply(&self) -> Option<&Object> {
        self.as_ref()
    }
}

/// Lets through what was held back for a write, however that ends.
struct Sending<'a, T: Cached> {
    part: &'a Part<T>,
    key: &'a Key,
    version: Option<u64>,
}

impl<T: Cached> Drop for Sending<'_, T> {
    fn drop(&mut self) {
        let news = self.part.echoes.lock().ended(self.key, self.version);
        self.part.announce(news);
    }
}

impl<T: Cached> Part<T> {
    fn decode(&self, meta: &Meta, json: &str) -> Option<Arc<T>> {
        let log = |error: &serde_json::Error| {
            tracing::warn!("ignoring {} {}, which does not decode ({:?} error)", self.kind, meta.key, error.classify());
        };
        T::decode(meta, json).inspect_err(log).ok().flatten().map(Arc::new)
    }

    fn announce(&self, changes: impl IntoIterator<Item = Change<T>>) {
        for Change { key, old, new } in changes {
            if old.is_some() || new.is_some() {
                (self.on_change)(&key, old.as_deref(), new.as_deref());
            }
        }
    }
}

impl<T: Cached> Sink for Part<T> {
    fn lists(&self) -> bool {
        true
    }

    fn list_started(&self) {
        self.store.lock().list_started();
    }

    fn listed(&self, meta: Meta, json: &str) {
        let value = self.decode(&meta, json);
        let changes = self.store.lock().listed(meta, value);
        self.announce(changes);
    }

    fn list_ended(&self, version: u64) {
        self.echoes.lock().forget_answered();
        let changes = self.store.lock().list_ended(version);
        self.announce(changes);
    }

    fn changed(&self, meta: Meta, json: &str, deleted: bool) {
        let (version, recorded) = (meta.version, self.store.lock().recorded(&meta));
        let value = if deleted { None } else { recorded.or_else(|| self.decode(&meta, json)) };
        let change = self.store.lock().changed(meta, value);
        // A deletion is news even as the echo of a write.
        let news = self.echoes.lock().shown(if deleted { u64::MAX } else { version }, change);
        self.announce(news);
    }

    fn bookmark(&self, version: u64) {
        self.store.lock().caught_up(version);
    }
}
