//! The watches, and what all passes share.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::Context as _;
use controller_core::{Api, Backoff, Cache, Events, Key, Kind, Process, Queue, Watch};
use k8s_openapi::api::{apps, core};
use parking_lot::Mutex;

use super::Memory;
use super::accounts::Accounts;
use super::repair::View;
use crate::NAME;
use crate::api::{CLIQUE, DOMAIN, DOMAIN_LABEL};
use crate::config::Config;
use crate::observed::{Clique, DaemonPod, DaemonSet, Domain, Node, OfDomain, Template, of_domain};
use crate::render::ClaimApi;

const BACKOFF: Backoff = Backoff { base: Duration::from_millis(500), max: Duration::from_secs(30) };

/// How long changes to members gather before a pass. A pass reads all of a domain's members, and they join in thousands.
const GATHER: Duration = Duration::from_millis(100);

pub struct Context {
    pub api: Api,
    pub events: Events,
    pub config: Config,
    pub claim_api: ClaimApi,
    /// Of domain UIDs.
    pub queue: Queue<Arc<str>>,
    pub domains: Cache<Domain>,
    pub daemon_sets: Cache<DaemonSet>,
    pub templates: Cache<Template>,
    pub nodes: Cache<Node>,
    /// Of all namespaces, since pods show where a domain's daemons really run.
    pub(super) pods: Cache<DaemonPod>,
    pub(super) accounts: Accounts,
    pub cliques: Cache<Clique>,
    pub memories: Mutex<HashMap<Arc<str>, Memory>>,
    /// The installed CRD is NVIDIA's, which has no conditions. The reply to each status write tells; until the first,
    /// the published schema does, so that a restart need not write to find out.
    pub conditions_pruned: AtomicBool,
}

impl Context {
    /// Starts the watches. Passes begin once the process runs the queue.
    pub async fn start(process: &Process, config: Config) -> anyhow::Result<Self> {
        config.warn_of_doubts();
        let api = process.api().clone();
        let claim_api = claim_api(&api).await?;
        let conditions_pruned = api.publishes_field(DOMAIN, &["status", "conditions"]).await == Some(false);
        let queue = Queue::new(process, "computedomain", BACKOFF);

        let labelled = |kind| Watch::new(kind).labels(DOMAIN_LABEL);
        let managed = |kind| labelled(kind).namespaces(&config.managed_namespaces);
        // Even with our own gate off, a domain's daemons may have been started with it on.
        let needs_cliques = config.gates.cliques() && !config.is_host_managed();
        let cliques = if needs_cliques { managed(CLIQUE) } else { managed(CLIQUE).optional() };
        let at_once = Duration::ZERO;
        let domains = watch_domains(process, &queue);
        let by_uid = domains.clone();
        queue.find_namespaces_with(move |uid| by_uid.indexed(uid).iter().map(|(key, _)| key.namespace()).collect());
        let wake_all = {
            let (domains, queue) = (domains.clone(), queue.clone());
            move || domains.all().iter().for_each(|(_, domain)| schedule(&queue, &domain.head.uid, at_once))
        };
        let with_daemons = if config.is_host_managed() { &[] } else { config.managed_namespaces.as_slice() };
        Ok(Self {
            domains,
            accounts: Accounts::start(process, with_daemons, wake_all).await,
            daemon_sets: watch(process, managed(Kind::of::<apps::v1::DaemonSet>()), &queue, at_once),
            templates: watch(process, labelled(claim_api.template_kind()).metadata_only(), &queue, at_once),
            nodes: watch(process, labelled(Kind::of::<core::v1::Node>()).metadata_only(), &queue, GATHER),
            pods: watch(process, labelled(Kind::of::<core::v1::Pod>()), &queue, GATHER),
            cliques: watch(process, cliques, &queue, GATHER),
            events: Events::new(&api, NAME),
            memories: Mutex::default(),
            conditions_pruned: AtomicBool::new(conditions_pruned),
            api,
            config,
            claim_api,
            queue,
        })
    }

    pub(super) fn cached_view(&self, uid: &str) -> View {
        View {
            daemon_sets: of_domain(&self.daemon_sets, uid),
            templates: of_domain(&self.templates, uid),
            pods: of_domain(&self.pods, uid),
            busy: !self.nodes.indexed(uid).is_empty(),
            without_account: self.accounts.cached_missing(),
        }
    }

    /// The domain's pods in the managed namespaces.
    pub fn cached_pods(&self, uid: &str) -> Vec<Arc<DaemonPod>> {
        let mut pods = of_domain(&self.pods, uid);
        pods.retain(|pod| self.config.manages(&pod.namespace));
        pods
    }

    /// The UID of every domain, and every UID that orphans name.
    pub fn uids(&self) -> BTreeSet<Arc<str>> {
        fn named_by<T: OfDomain>(cache: &Cache<T>) -> impl Iterator<Item = Arc<str>> {
            cache.all().into_iter().map(|(_, object)| object.domain().into())
        }
        let domains = self.domains.all().into_iter().map(|(_, domain)| Arc::from(&*domain.head.uid));
        domains
            .chain(named_by(&self.daemon_sets))
            .chain(named_by(&self.templates))
            .chain(named_by(&self.nodes))
            .collect()
    }
}

async fn claim_api(api: &Api) -> anyhow::Result<ClaimApi> {
    for version in ClaimApi::BY_PREFERENCE {
        if api.serves(version.template_kind()).await.context("cannot ask for the versions of resource.k8s.io")? {
            return Ok(version);
        }
    }
    anyhow::bail!(
        "the cluster does not serve resourceclaimtemplates.resource.k8s.io in v1, v1beta2 or v1beta1: use Kubernetes \
         1.34 or later, or enable the DynamicResourceAllocation feature gate and its API group on 1.32 or 1.33"
    )
}

fn watch_domains(process: &Process, queue: &Queue<Arc<str>>) -> Cache<Domain> {
    let queue = queue.clone();
    Cache::start(process, Watch::new(DOMAIN), move |_: &Key, old: Option<&Domain>, new: Option<&Domain>| {
        let nodes = |domain: &Domain| domain.object.field("status").get_mut("nodes").map(serde_json::Value::take);
        match (old, new) {
            // Our own report, most likely.
            (Some(old), Some(new)) if old.head == new.head && nodes(old) == nodes(new) => {
                queue.push_unless_failing(Arc::from(&*new.head.uid));
            }
            // Daemons that use no cliques each write the status.
            (Some(old), Some(new)) if old.head == new.head => schedule(&queue, &new.head.uid, GATHER),
            _ => old.into_iter().chain(new).for_each(|domain| schedule(&queue, &domain.head.uid, Duration::ZERO)),
        }
    })
}

/// Only a change to what the cache keeps brings a pass, so a Node's heartbeat or a DaemonSet's status does not.
fn watch<T: OfDomain>(process: &Process, watch: Watch, queue: &Queue<Arc<str>>, wait: Duration) -> Cache<T> {
    let queue = queue.clone();
    Cache::start(process, watch, move |_: &Key, old: Option<&T>, new: Option<&T>| {
        if old != new {
            old.into_iter().chain(new).for_each(|object| schedule(&queue, object.domain(), wait));
        }
    })
}

fn schedule(queue: &Queue<Arc<str>>, uid: &str, wait: Duration) {
    if wait.is_zero() { queue.push(uid.into()) } else { queue.push_after(uid.into(), wait) }
}
