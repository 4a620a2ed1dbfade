//! A test's own cluster: how it gets one, and gives it back.

mod discovery;
mod objects;
mod stand_ins;
mod waits;
mod watch;
mod webhook;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;

use self::discovery::Resource;
pub use self::objects::ApiError;
pub use self::stand_ins::Background;
pub use self::watch::Watch;
use crate::json::{condition, items, name_of};
use crate::plane::{Baseline, Plane, crds};
use crate::transport::Transport;
use crate::wait::{Patience, eventually};

/// Clusters that no test is using. Their janitors end them when this process ends.
static POOL: Mutex<Vec<(Arc<Plane>, Baseline)>> = Mutex::new(Vec::new());

/// A cluster that belongs to one test, as its administrator sees it. Clones are handles to the same cluster.
///
/// Methods name a kind as kubectl does: `Deployment`, `deployments` or `deployments.apps`. The namespace "" stands for
/// none, and in a list for all.
#[derive(Clone)]
pub struct Cluster(Arc<Lease>);

struct Lease {
    plane: Arc<Plane>,
    admin: Transport,
    client: kube::Client,
    resources: Mutex<Vec<Resource>>,
    namespaces: Mutex<BTreeSet<String>>,
    /// Present if the cluster goes back to the pool.
    baseline: Mutex<Option<Baseline>>,
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some(baseline) = self.baseline.get_mut().take() {
            POOL.lock().push((self.plane.clone(), baseline));
        }
    }
}

impl Cluster {
    /// An empty cluster with all CRDs, from the pool if one is free.
    pub async fn lease() -> Self {
        loop {
            let Some((plane, baseline)) = POOL.lock().pop() else { break };
            let cluster = Self::on(plane);
            *cluster.0.baseline.lock() = Some(baseline);
            if cluster.reset().await {
                return cluster;
            }
        }
        let cluster = Self::fresh().await;
        let baseline = Baseline::take(cluster.plane()).await;
        *cluster.0.baseline.lock() = Some(baseline);
        cluster
    }

    /// Puts a leased cluster back to how it started. One that is past that gives `false`, and leaves the pool.
    pub async fn reset(&self) -> bool {
        let baseline = self.0.baseline.lock().take().filter(|_| self.plane().casualty().is_none());
        let Some(mut baseline) = baseline else { return false };
        let Some(changed) = baseline.restore(self.plane()).await else { return false };
        self.wait_for_server_caches(&changed).await;
        self.0.namespaces.lock().clear();
        *self.0.baseline.lock() = Some(baseline);
        true
    }

    /// A new cluster that ends with the test, for tests that change CRDs or stop the API server. It takes seconds.
    pub async fn fresh() -> Self {
        Self::fresh_without(&[]).await
    }

    /// The same without the CRDs of these kinds. [`Self::install_crd`] adds one later.
    pub async fn fresh_without(kinds: &[&str]) -> Self {
        // Collecting garbage less often saves the Go programs much of their start-up time.
        let cluster = Self::on(Arc::new(Plane::start("300").await));
        let mut wanted = crds::all();
        wanted.retain(|crd| !kinds.iter().any(|kind| crd["spec"]["names"]["kind"] == *kind));
        cluster.install_crds(&wanted).await;

        cluster.plane().start_controller_manager();
        let mut patience = Patience::of(crate::timeout() * 3);
        while !cluster.controller_manager_is_working().await {
            let casualty = cluster.plane().casualty();
            assert!(
                casualty.is_none() && patience.pause().await,
                "no controller manager: {}",
                casualty.unwrap_or_default()
            );
        }
        cluster
    }

    /// A new cluster for measurements, with Go's default garbage collection and no controller manager. Whoever makes a
    /// namespace must make its accounts.
    pub async fn bare(more_crds: &[Value]) -> Self {
        let cluster = Self::on(Arc::new(Plane::start("100").await));
        let mut wanted = crds::all();
        wanted.retain(|ours| more_crds.iter().all(|more| name_of(more) != name_of(ours)));
        cluster.install_crds(&[&wanted, more_crds].concat()).await;
        cluster
    }

    /// The control plane's processes.
    pub fn process_ids(&self) -> Vec<u32> {
        self.plane().process_ids()
    }

    /// Installs the CRD of one of our kinds, or the stand-in for `ServiceMonitor`, `HTTPRoute` or `VirtualService`.
    pub async fn install_crd(&self, kind: &str) {
        let crd = crds::all().into_iter().find(|crd| crd["spec"]["names"]["kind"] == kind);
        self.install_crds(&[crd.unwrap_or_else(|| panic!("there is no CRD for {kind}"))]).await;
    }

    async fn install_crds(&self, crds: &[Value]) {
        for crd in crds {
            self.create(crd).await;
        }
        for crd in crds {
            let is_established = |crd: &Value| condition(crd, "Established")["status"] == "True";
            self.wait_for("CustomResourceDefinition", "", name_of(crd), "established", is_established).await;
            self.resource(name_of(crd), None).await;
        }
    }

    fn on(plane: Arc<Plane>) -> Self {
        let admin = plane.admin();
        Self(Arc::new(Lease {
            client: admin.kube(),
            admin,
            plane,
            resources: Mutex::default(),
            namespaces: Mutex::default(),
            baseline: Mutex::default(),
        }))
    }

    async fn controller_manager_is_working(&self) -> bool {
        self.list("ServiceAccount", "").await.len() >= self.list("Namespace", "").await.len()
            && self.find("ClusterRole", "", "admin").await.is_some_and(|role| !items(&role["rules"]).is_empty())
    }

    /// Waits until the API server's watch caches (`resourceVersion=0`) agree with etcd.
    async fn wait_for_server_caches(&self, plurals: &BTreeSet<String>) {
        let resources = self.discover().await;
        let mut seen = BTreeSet::new();
        for resource in resources.iter().filter(|r| plurals.contains(&r.plural) && seen.insert(&r.plural)) {
            let versions = async |query: &str| {
                let list = self.request("GET", &(resource.path("", "") + query), &Value::Null).await.unwrap();
                let version = |object: &Value| format!("{} {}", name_of(object), object["metadata"]["resourceVersion"]);
                items(&list["items"]).iter().map(version).collect::<BTreeSet<_>>()
            };
            let what = format!("the API server's cache of {}", resource.plural);
            eventually(&what, async || (versions("?resourceVersion=0").await == versions("").await).then_some(()))
                .await;
        }
    }

    /// Kills the API server. etcd keeps the objects.
    pub fn stop_api_server(&self) {
        // The controller manager would still be backing off when the next test starts.
        self.0.baseline.lock().take();
        self.plane().stop_api_server();
    }

    pub async fn start_api_server(&self) {
        self.plane().start_api_server().await;
    }

    /// The administrator's kubeconfig file.
    pub fn kubeconfig(&self) -> &Path {
        &self.plane().kubeconfig
    }

    /// 34 for Kubernetes 1.34.
    pub fn minor_version(&self) -> u32 {
        self.plane().minor
    }

    /// A path in the folder that goes away with the cluster. `server.crt` and `server.key` there are good for 127.0.0.1.
    pub fn path(&self, file: &str) -> PathBuf {
        self.plane().sandbox.path(file)
    }

    /// The certificate, in PEM, of the authority that signed `server.crt`.
    pub fn authority(&self) -> &str {
        &self.plane().credentials.authority_pem
    }

    /// Makes a Service look as if it was created at `time`, which no request can do.
    pub async fn backdate_service(&self, service: &Value, time: &str) {
        let mut service = service.clone();
        service["metadata"]["creationTimestamp"] = time.into();
        service["metadata"]["resourceVersion"].take();
        let key = format!("services/specs/{}/{}", crate::namespace_of(&service), name_of(&service));
        self.plane().overwrite(&key, &service).await;
    }

    pub(crate) fn plane(&self) -> &Plane {
        &self.0.plane
    }
}
