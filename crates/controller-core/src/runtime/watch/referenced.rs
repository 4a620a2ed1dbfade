//! Objects that users name in a spec: Secrets, ConfigMaps, claims.
//!
//! They carry no label of ours, so the watch must cover them all. It asks for metadata only and keeps nothing; an object
//! is fetched by name when a pass needs it, and kept only while a resource refers to it and it has not changed.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use parking_lot::Mutex;
use tokio::sync::OnceCell;

use super::{Sink, Watch};
use crate::{Api, ApiError, Key, Kind, Meta, Object, Process};

#[derive(Clone)]
pub struct Referenced {
    api: Api,
    kind: Kind,
    shared: Arc<Shared>,
}

struct Shared {
    state: Mutex<State>,
    wake: Box<dyn Fn(&Key) + Send + Sync>,
}

#[derive(Default)]
struct State {
    targets: HashMap<Key, Target>,
    by_user: HashMap<Key, Vec<Key>>,
}

#[derive(Default)]
struct Target {
    users: HashSet<Key>,
    /// Replaced, not cleared, on a change: a fetch that was under way then fills a cell that nobody reads again.
    copy: Arc<OnceCell<Option<Arc<Object>>>>,
    /// The last change that the watch has shown.
    seen: u64,
}

impl Referenced {
    /// `wake(user)` is called for each resource that refers to an object when that appears, changes or goes.
    pub fn start(process: &Process, watch: Watch, wake: impl Fn(&Key) + Send + Sync + 'static) -> Self {
        let shared = Arc::new(Shared { state: Mutex::default(), wake: Box::new(wake) });
        let (api, kind) = (process.api().clone(), watch.kind);
        process.wait_for(&watch.metadata_only().spawn(process, |_| shared.clone()));
        Self { api, kind, shared }
    }

    /// States all that `user` refers to now. Call it before [`Self::get`], and with nothing once `user` is gone.
    pub fn refer(&self, user: &Key, targets: impl IntoIterator<Item = Key>) {
        let targets: Vec<Key> = targets.into_iter().collect();
        let mut state = self.shared.state.lock();
        for old in state.by_user.remove(user).into_iter().flatten().filter(|old| !targets.contains(old)) {
            if state.targets.get_mut(&old).is_some_and(|target| target.users.remove(user) && target.users.is_empty()) {
                state.targets.remove(&old);
            }
        }
        for target in &targets {
            state.targets.entry(target.clone()).or_default().users.insert(user.clone());
        }
        if !targets.is_empty() {
            state.by_user.insert(user.clone(), targets);
        }
    }

    /// One request serves all who ask, until the object changes.
    pub async fn get(&self, key: &Key) -> Result<Option<Arc<Object>>, ApiError> {
        let copy = self.shared.state.lock().targets.get(key).map(|target| target.copy.clone()).unwrap_or_default();
        let fetch = async || Ok(self.api.get(self.kind, key).await?.as_ref().and_then(lean));
        copy.get_or_try_init(fetch).await.cloned()
    }

    /// What `user` refers to and may pass `test`: an object that is not fetched now cannot be ruled out.
    pub(crate) fn candidates(&self, user: &Key, test: impl Fn(&Object) -> bool) -> Vec<Key> {
        let state = self.shared.state.lock();
        let copy = |key: &Key| state.targets.get(key).and_then(|target| target.copy.get());
        let keys = state.by_user.get(user).into_iter().flatten();
        keys.filter(|key| copy(key).is_none_or(|copy| copy.as_deref().is_some_and(&test))).cloned().collect()
    }

    /// Keeps the reply to our own write, so that its echo costs no request.
    pub fn record(&self, reply: &Object) {
        let mut state = self.shared.state.lock();
        if let Some(target) = state.targets.get_mut(&reply.meta.key).filter(|target| target.seen <= reply.meta.version)
        {
            target.copy = Arc::new(OnceCell::from(lean(reply)));
        }
    }
}

fn lean(object: &Object) -> Option<Arc<Object>> {
    Object::lean(&object.meta, object.json()).ok().map(Arc::new)
}

impl Sink for Shared {
    fn lists(&self) -> bool {
        false
    }

    fn list_started(&self) {}

    fn listed(&self, _: Meta, _: &str) {}

    /// Anything may have changed while no watch was open.
    fn list_ended(&self, _: u64) {
        let users: Vec<Key> = {
            let mut state = self.state.lock();
            for target in state.targets.values_mut() {
                (target.copy, target.seen) = (Arc::default(), 0);
            }
            state.by_user.keys().cloned().collect()
        };
        users.iter().for_each(&self.wake);
    }

    fn changed(&self, meta: Meta, _: &str, deleted: bool) {
        let users: Vec<Key> = {
            let mut state = self.state.lock();
            let Some(target) = state.targets.get_mut(&meta.key) else { return };
            target.seen = meta.version;
            let is_known = matches!(target.copy.get(), Some(Some(copy)) if copy.meta.version >= meta.version);
            // A sole user has fetched or written that copy itself.
            if !deleted && is_known && target.users.len() == 1 {
                return;
            }
            if deleted || !is_known {
                target.copy = Arc::default();
            }
            target.users.iter().cloned().collect()
        };
        users.iter().for_each(&self.wake);
    }

    fn bookmark(&self, _: u64) {}
}
