//! The one client that every request goes through.

mod connect;
mod dry_run;
mod error;
mod path;
mod rate;
mod transport;
mod write;

use std::{borrow::Cow, path::Path, sync::Arc};

use bytes::Bytes;
use kube::client::Body;
use serde::Deserialize;
use serde_json::{Value, value::RawValue};
use tokio::time::Instant;

use self::transport::{Admission, Transport};
pub(crate) use self::{
    dry_run::{DryRunHook, Remark},
    write::{Verb, Write},
};
pub use self::{
    error::ApiError,
    path::Selection,
    rate::Rate,
    write::{Delete, Patch},
};
use crate::{Key, Kind, Object};

/// Small, because a page is held whole while its objects are trimmed.
const PAGE_SIZE: u32 = 100;

/// A handle on the API server. Every read here is live and consistent; caches are in [`crate::Cache`].
#[derive(Clone)]
pub struct Api {
    transport: Arc<Transport>,
    url: Arc<str>,
    /// If set, writes go to this hook and are never sent.
    pub(crate) dry_run: Option<Arc<dyn DryRunHook>>,
}

#[derive(Deserialize)]
struct Page<'a> {
    metadata: PageMeta,
    #[serde(borrow)]
    items: Option<Vec<&'a RawValue>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PageMeta {
    resource_version: String,
    r#continue: String,
}

impl Api {
    /// Sends nothing yet. The part of `user_agent` before its slash becomes our field manager's name.
    pub async fn connect(kubeconfig: Option<&Path>, user_agent: &str, rate: Rate) -> anyhow::Result<Self> {
        let (config, proxy) = connect::config(kubeconfig).await?;
        let (namespace, url) = (config.default_namespace.clone(), config.cluster_url.to_string().into());
        let transport = Arc::new(Transport::new(connect::client(config, proxy, user_agent)?, namespace, rate)?);
        Ok(Self { transport, url, dry_run: None })
    }

    /// The pod's namespace, or that of the kubeconfig's context.
    pub(crate) fn own_namespace(&self) -> &str {
        self.transport.client.default_namespace()
    }

    /// `None` if there is no such object, or no such kind.
    pub async fn get(&self, kind: Kind, key: &Key) -> Result<Option<Object>, ApiError> {
        if let Some(staged) = self.staged(kind, key) {
            return staged;
        }
        let reply = async {
            let admission = Admission { bucket: Some((kind.plural, "")), leader_only: false };
            object(&self.transport.fetch(path::get(kind, key)?, admission).await?)
        };
        match reply.await {
            Err(error) if error.is_not_found() => Ok(None),
            reply => reply.map(Some).inspect_err(|error| self.read_failed(error)),
        }
    }

    /// Reads all pages of one consistent snapshot. If one fails, none of the objects are returned.
    pub async fn list(&self, kind: Kind, selection: &Selection) -> Result<Vec<Object>, ApiError> {
        self.list_as(kind, selection, Some).await
    }

    /// Like [`Self::list`], for a long list: only what `trim` makes of each object is held in memory.
    pub async fn list_as<T: Send>(
        &self,
        kind: Kind,
        selection: &Selection,
        trim: impl Fn(Object) -> Option<T> + Sync,
    ) -> Result<Vec<T>, ApiError> {
        let mut kept = Vec::new();
        let mut keep = |json: &str| {
            let live = Object::parse_lean(json)?;
            let staged = self.staged(kind, &live.meta.key);
            kept.extend(staged.unwrap_or(Ok(Some(live))).map(|object| object.and_then(&trim)).transpose());
            Ok(())
        };
        self.pages(kind, selection, Some((kind.plural, "")), &mut keep)
            .await
            .inspect_err(|error| self.read_failed(error))?;
        kept.into_iter().collect()
    }

    /// Whether the schema that the server publishes for a custom kind has the field at `path`; `None` if it does not say.
    /// Every account may read that schema, unlike the CRD. It can lag a moment behind the CRD.
    pub async fn publishes_field(&self, kind: Kind, path: &[&str]) -> Option<bool> {
        let url = format!("/openapi/v3{}", path::group_version(kind.api_version));
        let document: Value = serde_json::from_slice(&self.get_path(url).await.ok()?).ok()?;
        let mut schemas = document["components"]["schemas"].as_object()?.values();
        let schema = schemas.find(|schema| schema["x-kubernetes-group-version-kind"][0]["kind"] == kind.name)?;
        Some(path.iter().try_fold(schema, |schema, name| schema["properties"].get(name)).is_some())
    }

    /// Whether our role lacks the right to this list. It is for a right that the controller can do without, so under
    /// `plan` a refusal is no error.
    pub async fn forbids_listing(&self, kind: Kind, selection: &Selection) -> bool {
        self.page(kind, selection, None, 1, "").await.is_err_and(|error| error.is_forbidden())
    }

    /// Whether the server serves this kind in this version.
    pub async fn serves(&self, kind: Kind) -> Result<bool, ApiError> {
        match self.get_path(path::group_version(kind.api_version)).await {
            Ok(body) => {
                let list: Value = serde_json::from_slice(&body).map_err(ApiError::malformed)?;
                Ok(list["resources"].as_array().into_iter().flatten().any(|entry| entry["name"] == kind.plural))
            }
            Err(error) if error.is_not_found() => Ok(false),
            Err(error) => Err(error),
        }
    }

    /// The first of these versions of a kind that the server serves.
    pub async fn first_served(&self, kinds: &[Kind]) -> Result<Option<Kind>, ApiError> {
        for &kind in kinds {
            if self.serves(kind).await? {
                return Ok(Some(kind));
            }
        }
        Ok(None)
    }

    pub(crate) fn url(&self) -> &str {
        &self.url
    }

    pub(crate) fn request_counter(&self) -> prometheus::IntCounterVec {
        self.transport.requests.clone()
    }

    pub(crate) fn allow_writes_until(&self, deadline: Instant) {
        *self.transport.writable_until.lock() = Some(deadline);
    }

    pub(crate) async fn ping(&self) -> Result<(), ApiError> {
        self.get_path("/version".into()).await.map(drop)
    }

    /// Hands each object to `each` and returns the list's version.
    pub(crate) async fn pages(
        &self,
        kind: Kind,
        selection: &Selection,
        bucket: Option<(&'static str, &'static str)>,
        each: &mut (dyn FnMut(&str) -> serde_json::Result<()> + Send),
    ) -> Result<String, ApiError> {
        let mut token = String::new();
        loop {
            let body = self.page(kind, selection, bucket, PAGE_SIZE, &token).await?;
            let page: Page = serde_json::from_slice(&body).map_err(ApiError::malformed)?;
            page.items.into_iter().flatten().try_for_each(|item| each(item.get())).map_err(ApiError::malformed)?;
            token = page.metadata.r#continue;
            if token.is_empty() {
                return Ok(page.metadata.resource_version);
            }
        }
    }

    /// A version to start a watch from, without reading the objects.
    pub(crate) async fn current_version(&self, kind: Kind, selection: &Selection) -> Result<String, ApiError> {
        let body = self.page(kind, selection, None, 1, "").await?;
        Ok(serde_json::from_slice::<Page>(&body).map_err(ApiError::malformed)?.metadata.resource_version)
    }

    pub(crate) async fn open_watch(
        &self,
        kind: Kind,
        selection: &Selection,
        version: &str,
        seconds: u64,
    ) -> Result<Body, ApiError> {
        self.transport.open(selection.watch(kind, version, seconds)?, Admission::default()).await
    }

    async fn get_path(&self, path: String) -> Result<Bytes, ApiError> {
        let request = http::Request::get(path).body(Vec::new()).map_err(|error| ApiError::transport(&error))?;
        self.transport.fetch(request, Admission::default()).await
    }

    async fn page(
        &self,
        kind: Kind,
        selection: &Selection,
        bucket: Option<(&'static str, &'static str)>,
        limit: u32,
        continue_token: &str,
    ) -> Result<Bytes, ApiError> {
        self.transport
            .fetch(selection.list(kind, limit, continue_token)?, Admission { bucket, leader_only: false })
            .await
    }
}

fn object(body: &[u8]) -> Result<Object, ApiError> {
    Object::parse(&text(body)).map_err(ApiError::malformed)
}

/// Tries strict UTF-8 first, which is many times faster than the lossy conversion.
fn text(body: &[u8]) -> Cow<'_, str> {
    str::from_utf8(body).map_or_else(|_| String::from_utf8_lossy(body), Cow::Borrowed)
}
