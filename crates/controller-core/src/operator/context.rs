//! The driver's client and caches, and what an operator sees of them.

use std::sync::Arc;

use super::sync::{Children, VolumeClaims};
use crate::{Api, ApiError, Cache, Events, Identity, Key, Kind, Object, Queue, Referenced};

pub(super) struct Context {
    pub api: Api,
    pub events: Events,
    pub resources: Resources,
    pub children: Children,
    /// Only if the operator lists a PersistentVolumeClaim.
    pub claims: Option<VolumeClaims>,
    pub referenced: Vec<(Kind, Referenced)>,
}

/// The resources that an operator serves, for the watches and loops that it runs itself.
#[derive(Clone)]
pub struct Resources {
    pub cache: Cache<Object>,
    pub queue: Queue<Key>,
}

impl Resources {
    pub fn queue_all(&self) {
        self.cache.keys().into_iter().for_each(|key| self.queue.push(key));
    }
}

/// The resource that is being reconciled.
pub struct Resource<'a> {
    pub object: &'a Object,
    pub identity: Identity,
    pub(super) context: &'a Context,
}

impl Resource<'_> {
    /// Its child of this name, from the cache.
    pub fn child(&self, kind: Kind, name: &str) -> Option<Arc<Object>> {
        self.context.children.find(&self.identity, kind, name)
    }

    /// Those of the named objects of its namespace that exist. From now on a change to any of them queues the resource,
    /// so name them all in one call. The kinds must be among [`Operator::REFERENCED`](super::Operator::REFERENCED).
    pub async fn referenced(&self, names: &[(Kind, &str)]) -> Result<Vec<(Kind, Arc<Object>)>, (Kind, Key, ApiError)> {
        let (user, mut found) = (&self.identity.key, Vec::new());
        for (kind, referenced) in &self.context.referenced {
            let keys: Vec<Key> =
                names.iter().filter(|(of, _)| of == kind).map(|(_, name)| user.sibling(name)).collect();
            referenced.refer(user, keys.clone());
            for key in keys {
                let object = referenced.get(&key).await.map_err(|error| (*kind, key, error))?;
                found.extend(object.map(|object| (*kind, object)));
            }
        }
        Ok(found)
    }
}
