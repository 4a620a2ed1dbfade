//! All that the children of one server are rendered from.

use controller_core::{ApiError, Failure, Identity, Key};

use super::identity::StoreIdentity;
use super::server::{Inputs, Server};
use crate::api::{NimSpec, ServerSpec, StringMap};
use crate::config::RenderOptions;

pub struct Sources {
    pub owner: Identity,
    pub spec: ServerSpec,
    /// Absent when the spec names no CompoundAINim.
    pub nim: Option<NimSpec>,
    /// The namespace's labelled ServiceAccount, if it has one.
    pub service_account: Option<String>,
    pub options: RenderOptions,
    pub network: NetworkSource,
    /// For a Deployment that does not exist yet.
    pub store: StoreIdentity,
}

/// The ConfigMap `network`.
pub struct NetworkSource {
    pub key: Key,
    /// Empty without a ConfigMap.
    pub data: Result<StringMap, ApiError>,
    /// It has not existed since the operator started.
    pub never_seen: bool,
}

impl Sources {
    pub fn server(&self) -> Result<Server<'_>, Failure> {
        Server::new(Inputs {
            name: self.owner.key.name(),
            namespace: self.owner.key.namespace(),
            uid: &self.owner.uid,
            spec: &self.spec,
            nim: self.nim.as_ref(),
            service_account: self.service_account.as_deref(),
            options: &self.options,
        })
    }
}
