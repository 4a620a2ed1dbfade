//! Uncached reads. Watches lag, each on its own, so whatever could hurt a job is decided on these.

use std::sync::Arc;

use controller_core::{ApiError, Cache, Cached, Object, Selection};

use super::Context;
use super::repair::View;
use crate::api::{DOMAIN, DOMAIN_LABEL};
use crate::observed::{DaemonPod, DaemonSet, Domain, Template, trim};

fn labelled(uid: &str) -> Selection {
    Selection::all().labels(format!("{DOMAIN_LABEL}={uid}"))
}

impl Context {
    /// Pods are read only if they matter to a repair: under a job.
    pub(super) async fn live_view(&self, uid: &str) -> Result<View, ApiError> {
        let (daemon_sets, templates) = self.live_children(uid).await?;
        let without_account = self.accounts.live_missing(&self.api).await?;
        // Last, so that "not busy" is as recent as it can be.
        let busy = self.is_busy(uid).await?;
        let pods = match busy {
            true => self.api.list_as(self.pods.kind(), &labelled(uid), |pod| trim(&pod)).await?,
            false => Vec::new(),
        };
        Ok(View { daemon_sets, templates, pods, busy, without_account })
    }

    pub(super) async fn is_busy(&self, uid: &str) -> Result<bool, ApiError> {
        Ok(!self.api.list(self.nodes.kind(), &labelled(uid).metadata_only()).await?.is_empty())
    }

    pub(super) async fn live_children(&self, uid: &str) -> Result<(Vec<Arc<DaemonSet>>, Vec<Arc<Template>>), ApiError> {
        let templates = self.api.list(self.templates.kind(), &labelled(uid).metadata_only()).await?;
        let daemon_sets = self.in_managed_namespaces(&self.daemon_sets, uid).await?;
        Ok((daemon_sets, templates.iter().filter_map(trim).collect()))
    }

    pub(crate) async fn live_pods(&self, uid: &str) -> Result<Vec<Arc<DaemonPod>>, ApiError> {
        self.in_managed_namespaces(&self.pods, uid).await
    }

    pub(super) async fn live_nodes(&self, uid: &str) -> Result<Vec<Object>, ApiError> {
        self.api.list(self.nodes.kind(), &labelled(uid)).await
    }

    pub(super) async fn domain_exists(&self, uid: &str) -> Result<bool, ApiError> {
        let domains = self.api.list(DOMAIN, &Selection::all().metadata_only()).await?;
        Ok(domains.iter().any(|domain| &*domain.meta.uid == uid))
    }

    /// Brings the cache up to date with a domain whose update met a conflict.
    pub(crate) async fn reread(&self, domain: &Domain) -> Result<(), ApiError> {
        match self.api.get(DOMAIN, &domain.head.key).await? {
            Some(current) if current.meta.uid == domain.head.uid => self.domains.record(&current),
            _ => self.domains.record_deleted(&domain.head.key, &domain.head.uid),
        }
        Ok(())
    }

    async fn in_managed_namespaces<T: Cached>(&self, cache: &Cache<T>, uid: &str) -> Result<Vec<Arc<T>>, ApiError> {
        let mut found = Vec::new();
        for namespace in &self.config.managed_namespaces {
            found.extend(
                self.api.list(cache.kind(), &labelled(uid).namespace(namespace)).await?.iter().filter_map(trim),
            );
        }
        Ok(found)
    }
}
