//! What the operator asks of the store.

use std::time::Duration;

use controller_core::Key;
use http::Method;
use serde_json::json;
use tokio::time::timeout;

use super::{Caller, Store, StoreError, Target};
use crate::api::StringMap;
use crate::render::StoreIdentity;

const IDENTITY_DEADLINE: Duration = Duration::from_secs(3);

pub enum Mirrored {
    Synced,
    /// The store does not know the packaged graph, and takes no deployment of it.
    BentoNotFound,
}

impl Store {
    /// Empty if the store does not answer in time: a workload waits for it only briefly.
    pub async fn identity(&self, caller: &Caller) -> StoreIdentity {
        let ask = async {
            let _turn = self.identity_calls.acquire().await;
            self.ask_identity(caller).await.map_err(|error| error.to_string())
        };
        let answer =
            timeout(IDENTITY_DEADLINE, ask).await.unwrap_or_else(|_| Err("the store did not answer in time".into()));
        answer
            .inspect_err(|why| tracing::warn!("going on without the store's version and cluster UID: {why}"))
            .unwrap_or_default()
    }

    async fn ask_identity(&self, caller: &Caller) -> Result<StoreIdentity, StoreError> {
        let cluster = self.call(caller, Method::GET, &["clusters", &self.login.cluster], None).await?;
        let version = self.call(caller, Method::GET, &["version"], None).await?;
        let [uid, number, commit] =
            [&cluster["uid"], &version["version"], &version["git_commit"]].map(|it| it.as_str().unwrap_or_default());
        Ok(StoreIdentity { version: Some(format!("{number}-{commit}")), cluster_uid: Some(uid.to_owned()) })
    }

    /// Brings the store's record of `server` in line with `target`, and has the store look at its pods.
    pub async fn mirror(&self, caller: &Caller, server: &Key, target: &Target) -> Result<Mirrored, StoreError> {
        let bento = ["bento_repositories", &target.repository, "bentos", &target.version];
        match self.call(caller, Method::GET, &bento, None).await {
            Err(error) if error.not_found => return Ok(Mirrored::BentoNotFound),
            reply => reply?,
        };

        let cluster = self.login.cluster.as_str();
        let record = ["clusters", cluster, "namespaces", server.namespace(), "deployments", server.name()];
        match self.call(caller, Method::GET, &record, None).await {
            Ok(stored) if target.matches(&stored["latest_revision"]["targets"][0]) => {}
            Ok(_) => {
                let body = json!({"targets": [target.payload()], "do_not_deploy": true});
                self.call(caller, Method::PATCH, &record, Some(&body)).await?;
            }
            Err(error) if error.not_found => {
                let body = json!({
                    "name": server.name(),
                    "kube_namespace": server.namespace(),
                    "targets": [target.payload()],
                    "do_not_deploy": true,
                });
                self.call(caller, Method::POST, &["clusters", cluster, "deployments"], Some(&body)).await?;
            }
            Err(error) => return Err(error),
        }
        self.call(caller, Method::POST, &[&record[..], &["sync_status"]].concat(), None).await?;
        Ok(Mirrored::Synced)
    }

    /// Tells the store that this cluster has a deployment component, in `namespace`.
    pub async fn register(&self, namespace: &str) -> Result<(), StoreError> {
        let labels = json!({"app.kubernetes.io/name": "yatai-deployment"});
        let body = json!({
            "name": "deployment",
            "version": env!("CARGO_PKG_VERSION"),
            "kube_namespace": namespace,
            "selector_labels": labels,
            "manifest": {"selector_labels": labels, "latest_crd_version": "v2alpha1"},
        });
        let (caller, path) =
            (Caller::from_labels(&StringMap::new()), ["clusters", &self.login.cluster, "yatai_components"]);
        self.call(&caller, Method::POST, &path, Some(&body)).await.map(drop)
    }
}
