//! From the name of a kind to its URL.

use serde_json::Value;

use super::Cluster;
use crate::json::{items, name_of, text};
use crate::wait::Patience;

const AGGREGATED: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";

#[derive(Clone)]
pub(super) struct Resource {
    group: String,
    pub api_version: String,
    pub kind: String,
    pub plural: String,
    pub namespaced: bool,
}

impl Resource {
    pub fn path(&self, namespace: &str, name: &str) -> String {
        let mut path = format!("/{}/{}", if self.group.is_empty() { "api" } else { "apis" }, self.api_version);
        if self.namespaced && !namespace.is_empty() {
            path += &format!("/namespaces/{namespace}");
        }
        path += &format!("/{}", self.plural);
        if name.is_empty() { path } else { format!("{path}/{name}") }
    }

    fn is_called(&self, name: &str) -> bool {
        let (name, group) = name.split_once('.').unwrap_or((name, &self.group));
        group == self.group && (name.eq_ignore_ascii_case(&self.kind) || name == self.plural)
    }
}

impl Cluster {
    /// Without an `api_version`, the one that the server prefers. Waits for a kind whose CRD is new.
    pub(super) async fn resource(&self, kind: &str, api_version: Option<&str>) -> Resource {
        let is_wanted = |r: &&Resource| r.is_called(kind) && api_version.is_none_or(|wanted| wanted == r.api_version);
        let mut patience = Patience::new();
        loop {
            if let Some(resource) = self.0.resources.lock().iter().find(is_wanted) {
                return resource.clone();
            }
            if !self.discover().await.iter().any(|resource| is_wanted(&resource)) {
                assert!(patience.pause().await, "the cluster has no kind {kind} {}", api_version.unwrap_or_default());
            }
        }
    }

    /// The preferred version of a kind, such as `resource.k8s.io/v1beta2` for `ResourceClaim` on Kubernetes 1.33.
    pub async fn api_version(&self, kind: &str) -> String {
        self.resource(kind, None).await.api_version
    }

    pub(super) async fn discover(&self) -> Vec<Resource> {
        let mut resources = Vec::new();
        for root in ["/api", "/apis"] {
            let Ok((200, body)) = self.0.admin.call("GET", root, AGGREGATED, Vec::new()).await else { continue };
            let groups: Value = serde_json::from_slice(&body).unwrap();
            for group in items(&groups["items"]) {
                for version in items(&group["versions"]) {
                    let api_version = format!("{}/{}", name_of(group), text(&version["version"]));
                    resources.extend(items(&version["resources"]).iter().map(|resource| Resource {
                        group: name_of(group).to_owned(),
                        api_version: api_version.trim_start_matches('/').to_owned(),
                        kind: text(&resource["responseKind"]["kind"]).to_owned(),
                        plural: text(&resource["resource"]).to_owned(),
                        namespaced: resource["scope"] == "Namespaced",
                    }));
                }
            }
        }
        self.0.resources.lock().clone_from(&resources);
        resources
    }
}
