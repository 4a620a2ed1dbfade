//! What the caches keep of each kind: only what a decision reads. All are indexed by their domain's UID.

mod children;
mod domain;
#[cfg(test)]
pub mod fixtures;
mod members;

pub use children::{DaemonSet, Template};
use controller_core::{Cache, Cached, Key, Meta, Object};
pub use domain::Domain;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
pub use members::{Clique, DaemonPod, Node};
use serde::Deserialize;
use std::sync::Arc;

use crate::api::FINALIZER;

/// An object that belongs to one domain.
pub trait OfDomain: Cached + PartialEq {
    /// That domain's UID.
    fn domain(&self) -> &str;
}

/// The cached objects of one domain.
pub fn of_domain<T: Cached>(cache: &Cache<T>, uid: &str) -> Vec<Arc<T>> {
    cache.indexed(uid).into_iter().map(|(_, object)| object).collect()
}

/// What a cache would keep of an object that was read or written directly. `None` if it belongs to no domain.
pub fn trim<T: Cached>(object: &Object) -> Option<Arc<T>> {
    T::decode(&object.meta, object.json()).ok().flatten().map(Arc::new)
}

/// Identity and life cycle of an object that carries our finalizer, or should.
#[derive(Clone, Debug, PartialEq)]
pub struct Head {
    pub key: Key,
    pub uid: Box<str>,
    /// Seconds since the epoch.
    pub created: i64,
    pub deleting: bool,
    /// It has our finalizer.
    pub held: bool,
    /// The finalizers of others.
    pub foreign: Vec<String>,
}

impl Head {
    fn new(meta: &Meta, metadata: &Metadata) -> Self {
        let finalizers = metadata.finalizers.iter().flatten();
        Self {
            key: meta.key.clone(),
            uid: meta.uid.clone(),
            created: metadata.created(),
            deleting: meta.deleting,
            held: finalizers.clone().any(|name| name == FINALIZER),
            foreign: finalizers.filter(|name| *name != FINALIZER).cloned().collect(),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    creation_timestamp: Option<Time>,
    finalizers: Option<Vec<String>>,
    labels: Labels,
}

impl Metadata {
    fn created(&self) -> i64 {
        self.creation_timestamp.as_ref().map_or(0, |time| time.0.as_second())
    }
}

#[derive(Default, Deserialize)]
struct Labels {
    #[serde(rename = "resource.nvidia.com/computeDomain")]
    domain: Option<Box<str>>,
    #[serde(rename = "resource.nvidia.com/computeDomainTarget")]
    target: Option<Box<str>>,
    /// Set by a daemon on its own pod.
    #[serde(rename = "resource.nvidia.com/computeDomain.cliqueID")]
    clique: Option<Box<str>>,
}

/// An object of which only the metadata is read.
#[derive(Deserialize)]
struct Partial {
    metadata: Metadata,
}
