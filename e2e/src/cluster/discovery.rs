//! From the name of a kind to its URL.

use std::ops::Deref;

use kube::Resource as _;
use kube::api::{Api, ApiResource, DynamicObject};
use kube::discovery::{Discovery, Scope};

use super::Cluster;
use crate::wait::Patience;

#[derive(Clone)]
pub(super) struct Resource {
    resource: ApiResource,
    pub namespaced: bool,
}

impl Deref for Resource {
    type Target = ApiResource;

    fn deref(&self) -> &ApiResource {
        &self.resource
    }
}

impl Resource {
    pub fn path(&self, namespace: &str, name: &str) -> String {
        let path =
            DynamicObject::url_path(&self.resource, (self.namespaced && !namespace.is_empty()).then_some(namespace));
        if name.is_empty() { path } else { format!("{path}/{name}") }
    }

    pub fn api(&self, cluster: &Cluster, namespace: &str) -> Api<DynamicObject> {
        let client = cluster.0.client.clone();
        if self.namespaced && !namespace.is_empty() {
            Api::namespaced_with(client, namespace, &self.resource)
        } else {
            Api::all_with(client, &self.resource)
        }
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
        self.resource(kind, None).await.api_version.clone()
    }

    pub(super) async fn discover(&self) -> Vec<Resource> {
        let discovery = tokio::time::timeout(crate::timeout(), Discovery::new(self.0.client.clone()).run_aggregated());
        let Ok(Ok(discovery)) = discovery.await else { return Vec::new() };
        let mut groups = discovery.groups_alphabetical();
        // Where two groups have a kind of one name, Kubernetes' own comes first.
        groups.sort_by_key(|group| group.name().contains('.') && !group.name().ends_with(".k8s.io"));
        let resources: Vec<_> = (groups.iter())
            .flat_map(|group| group.versions().flat_map(|version| group.versioned_resources(version)))
            .map(|(resource, traits)| Resource { resource, namespaced: traits.scope == Scope::Namespaced })
            .collect();
        self.0.resources.lock().clone_from(&resources);
        resources
    }
}
