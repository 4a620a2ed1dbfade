//! Whether a namespace has the daemons' ServiceAccount, without which a DaemonSet there starts no pod.
//!
//! NVIDIA's role may not read ServiceAccounts, so the answer can be unknown. Only a known absence holds anything back.

use controller_core::{Api, ApiError, Cache, Cached, Key, Kind, Meta, Process, Selection, Watch};
use k8s_openapi::api::core::v1::ServiceAccount;

use crate::render::DAEMON_ACCOUNT;

struct Account;

impl Cached for Account {
    fn decode(_: &Meta, _: &str) -> serde_json::Result<Option<Self>> {
        Ok(Some(Self))
    }
}

/// One cache for each namespace in which the account may be read.
pub struct Accounts(Vec<(String, Cache<Account>)>);

impl Accounts {
    /// `on_change` is called when an account appears or goes.
    pub async fn start(
        process: &Process,
        namespaces: &[String],
        on_change: impl Fn() + Clone + Send + Sync + 'static,
    ) -> Self {
        let (kind, mut caches) = (Kind::of::<ServiceAccount>(), Vec::new());
        for namespace in namespaces {
            // Asking once spares a role without the right a watch that is refused for ever.
            if process.api().forbids_listing(kind, &selection(namespace)).await {
                tracing::info!(
                    "not allowed to list ServiceAccount {namespace}/{DAEMON_ACCOUNT}, so it is assumed to exist"
                );
                continue;
            }
            let watch = Watch::new(kind).namespaces([namespace]).fields(by_name()).metadata_only().optional();
            let on_change = on_change.clone();
            let cache = Cache::start(process, watch, move |_: &Key, old: Option<&Account>, new: Option<&Account>| {
                if old.is_some() != new.is_some() {
                    on_change();
                }
            });
            caches.push((namespace.clone(), cache));
        }
        Self(caches)
    }

    /// The namespaces that lack the account, according to the watches.
    pub fn cached_missing(&self) -> Vec<String> {
        let missing = self.0.iter().filter(|(_, cache)| cache.refusal().is_none() && cache.keys().is_empty());
        missing.map(|(namespace, _)| namespace.clone()).collect()
    }

    /// Those of them for which an uncached read agrees.
    pub async fn live_missing(&self, api: &Api) -> Result<Vec<String>, ApiError> {
        let mut missing = Vec::new();
        for namespace in self.cached_missing() {
            if api.list(Kind::of::<ServiceAccount>(), &selection(&namespace)).await?.is_empty() {
                missing.push(namespace);
            }
        }
        Ok(missing)
    }
}

fn by_name() -> String {
    format!("metadata.name={DAEMON_ACCOUNT}")
}

fn selection(namespace: &str) -> Selection {
    Selection::all().namespace(namespace).fields(by_name()).metadata_only()
}
