//! What the caches keep of each kind that is not a child.

use controller_core::{Cached, Key, Meta};
use serde::Deserialize;
use serde_json::{Result, Value};

use crate::api::{self, BuilderOverrides, NimSpec, StringMap, WithSpec};
use crate::render::route::{self, RouteKind, virtual_service};

pub struct Nim(pub NimSpec);

impl Cached for Nim {
    fn decode(_: &Meta, json: &str) -> Result<Option<Self>> {
        let NimSpec { tag, image, image_pull_secrets, .. } = serde_json::from_str::<WithSpec<NimSpec>>(json)?.spec;
        Ok(Some(Self(NimSpec { tag, image, image_pull_secrets, ..Default::default() })))
    }
}

pub struct Request {
    pub builder: BuilderOverrides,
    /// Why the image is not there, if the builder has said.
    pub trouble: Option<String>,
}

impl Cached for Request {
    fn decode(meta: &Meta, json: &str) -> Result<Option<Self>> {
        let request: Value = serde_json::from_str(json)?;
        let failed = |type_| {
            let conditions = request["status"]["conditions"].as_array()?;
            conditions.iter().find(|it| it["type"] == type_ && it["status"] == "False")?["message"].as_str()
        };
        // A request exists, and may explain a missing image, even if part of its spec is out of range.
        let builder = WithSpec::deserialize(&request)
            .inspect_err(|error| tracing::warn!("not mirroring the settings of {} {}: {error}", api::REQUEST, meta.key))
            .map_or_else(|_| BuilderOverrides::default(), |request| request.spec);
        let trouble = ["CompoundAINimAvailable", "Available"].into_iter().find_map(failed).map(Into::into);
        Ok(Some(Self { builder, trouble }))
    }
}

/// A ServiceAccount, of which only the name matters.
pub struct Account;

impl Cached for Account {
    fn decode(_: &Meta, _: &str) -> Result<Option<Self>> {
        Ok(Some(Self))
    }
}

#[derive(Deserialize)]
pub struct NetworkSettings {
    #[serde(default)]
    pub data: StringMap,
}

impl Cached for NetworkSettings {
    fn decode(_: &Meta, json: &str) -> Result<Option<Self>> {
        serde_json::from_str(json).map(Some)
    }
}

/// An Envoy ConfigMap that NVIDIA's operator made: a server controls it, but it has no labels.
pub struct UnlabelledConfigMap {
    pub server: Key,
    pub server_uid: Box<str>,
}

impl Cached for UnlabelledConfigMap {
    fn decode(meta: &Meta, _: &str) -> Result<Option<Self>> {
        let server = meta.controller.as_ref().filter(|owner| &*owner.kind == api::SERVER.name);
        Ok(server.map(|owner| Self { server: meta.key.sibling(&owner.name), server_uid: owner.uid.clone() }))
    }
}

/// A VirtualService that NVIDIA's operator made.
pub struct UnlabelledRoute {
    pub url: Option<String>,
}

impl Cached for UnlabelledRoute {
    fn decode(_: &Meta, json: &str) -> Result<Option<Self>> {
        let live = serde_json::from_str(json)?;
        Ok(virtual_service::is_left_by_upstream(&live)
            .then(|| Self { url: route::url(RouteKind::VirtualService, &live) }))
    }
}
