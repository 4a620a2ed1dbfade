//! Settings that come from the environment, or else from the Secrets of a Yatai installation.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use controller_core::{Api, Key, Kind};
use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::Secret;
use serde::Deserialize;
use tokio::sync::Mutex;

use super::Store;
use super::client::Login;
use crate::api::StringMap;
use crate::config::YataiOptions;

const COMMON_SECRET: &str = "yatai-common-env";
const SHARED_SECRET: &str = "compoundai-deployment-shared-env";
const TOKEN_SECRET: &str = "compoundai-deployment-env";

/// Reads each Secret by name, once between two calls of [`Access::forget`].
pub struct Access {
    api: Api,
    options: YataiOptions,
    /// `None` is a Secret that is missing or forbidden.
    secrets: Mutex<HashMap<Key, Option<Arc<StringMap>>>>,
    /// Kept for its connections while the login stays the same.
    store: parking_lot::Mutex<Option<Arc<Store>>>,
    is_known: AtomicBool,
}

impl Access {
    pub fn new(api: &Api, options: YataiOptions) -> Self {
        Self { api: api.clone(), options, secrets: Mutex::default(), store: Default::default(), is_known: false.into() }
    }

    pub async fn forget(&self) {
        self.secrets.lock().await.clear();
    }

    /// `None` if no store is configured.
    pub async fn store(&self) -> Result<Option<Arc<Store>>> {
        let login = self.login().await?;
        let mut current = self.store.lock();
        if current.as_ref().map(|store| &store.login) != login.as_ref() {
            let store = login.map(|login| Store::new(login, self.options.tls_insecure)).transpose();
            *current = store.context("cannot set up the client of the store")?.map(Arc::new);
        }
        self.is_known.store(true, Ordering::Relaxed);
        Ok(current.clone())
    }

    /// The last answer of [`Self::store`], if there has been one. It sends no request, so a reconcile never waits for it.
    pub fn known_store(&self) -> Option<Option<Arc<Store>>> {
        self.is_known.load(Ordering::Relaxed).then(|| self.store.lock().clone())
    }

    /// Where the store believes this operator to be.
    pub async fn component_namespace(&self) -> Result<String> {
        if let Some(namespace) = &self.options.component_namespace {
            return Ok(namespace.clone());
        }
        let shared = self.secret(&self.options.system_namespace, SHARED_SECRET).await?;
        Ok(entry(&shared, "YATAI_DEPLOYMENT_NAMESPACE").unwrap_or_else(|| "yatai-deployment".into()))
    }

    /// The namespaces in which older Yatai releases ran their runners.
    pub async fn runner_namespaces(&self) -> Result<Vec<String>> {
        let list = match &self.options.runner_namespaces {
            Some(list) => list.clone(),
            None => match self.secret(&self.options.system_namespace, SHARED_SECRET).await? {
                None => String::new(),
                shared => entry(&shared, "BENTO_DEPLOYMENT_NAMESPACES").unwrap_or_else(|| "yatai".into()),
            },
        };
        Ok(list.split(',').map(str::trim).filter(|name| !name.is_empty()).map(Into::into).collect())
    }

    async fn login(&self) -> Result<Option<Login>> {
        let (endpoint, cluster) = match &self.options.endpoint {
            Some(endpoint) => (Some(endpoint.clone()), self.options.cluster.clone()),
            None => {
                let common = self.secret(&self.options.system_namespace, COMMON_SECRET).await?;
                (entry(&common, "YATAI_ENDPOINT"), entry(&common, "YATAI_CLUSTER_NAME"))
            }
        };
        let Some(endpoint) = endpoint else { return Ok(None) };
        let token = match &self.options.token {
            Some(token) => Some(token.clone()),
            None => entry(&self.secret(&self.component_namespace().await?, TOKEN_SECRET).await?, "YATAI_API_TOKEN"),
        };
        Ok(Some(Login {
            endpoint,
            cluster: cluster.unwrap_or_else(|| "default".into()),
            token: token.unwrap_or_default(),
        }))
    }

    async fn secret(&self, namespace: &str, name: &str) -> Result<Option<Arc<StringMap>>> {
        let key = Key::new(namespace, name);
        // Held through the request, so that many callers cause one.
        let mut secrets = self.secrets.lock().await;
        if let Some(known) = secrets.get(&key) {
            return Ok(known.clone());
        }
        let object = match self.api.get(Kind::of::<Secret>(), &key).await {
            Err(error) if error.is_forbidden() => {
                tracing::debug!("going on as if Secret {key} did not exist: {error}");
                None
            }
            reply => reply.with_context(|| format!("cannot read Secret {key}"))?,
        };
        let data = object.map(|secret| Arc::new(text_entries(&secret.field("data"))));
        secrets.insert(key, data.clone());
        Ok(data)
    }
}

fn text_entries(data: &serde_json::Value) -> StringMap {
    let entries = BTreeMap::<String, ByteString>::deserialize(data).unwrap_or_default();
    entries.into_iter().map(|(key, bytes)| (key, String::from_utf8_lossy(&bytes.0).trim().to_owned())).collect()
}

fn entry(secret: &Option<Arc<StringMap>>, key: &str) -> Option<String> {
    secret.as_ref()?.get(key).filter(|value| !value.is_empty()).cloned()
}
