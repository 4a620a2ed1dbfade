//! The caches and the state that all passes share.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use anyhow::{Context as _, Result};
use controller_core::{Api, Backoff, Cache, Cached, Events, Key, Kind, Object, Process, Watch};
use k8s_openapi::api::core::v1 as core;

use crate::config::{Flags, ReservationConfig};
use crate::groups::{Groups, Rules};
use crate::metrics::Metrics;
use crate::names;
use crate::repeats::Repeats;
use crate::signals::Topic;
use crate::triggers::Triggers;
use crate::view::{Node, Open, Pod, Request, term};

pub(crate) const POD: Kind = Kind::of::<core::Pod>();
pub(crate) const NODE: Kind = Kind::of::<core::Node>();
pub(crate) const REQUEST: Kind = Kind::new("scheduling.run.ai/v1alpha2", "BindRequest", "bindrequests");

pub(crate) struct Context {
    pub process: Process,
    pub api: Api,
    pub events: Events,
    pub repeats: Repeats,
    pub metrics: Metrics,
    pub backoff: Backoff,
    pub config: ReservationConfig,
    pub rules: Rules,
    pub triggers: Arc<Triggers>,
    pub groups: Arc<Groups>,
    /// When this replica won the lease, if there is one.
    pub elected: OnceLock<Instant>,

    pub requests: Cache<Request>,
    /// The pods of our scheduler.
    pub pods: Cache<Pod>,
    pub reservations: Cache<Pod>,
    pub scaling_pods: Cache<Pod>,
    pub nodes: Cache<Node>,
}

impl Context {
    /// Starts the watches.
    pub fn start(process: &Process, flags: &Flags) -> Result<Arc<Self>> {
        let (config, backoff) = (flags.reservation.clone(), flags.backoff());
        let rules = Rules {
            scheduler: flags.scheduler_name.clone(),
            namespace: config.namespace.clone(),
            app_label: config.app_label.clone(),
        };
        let triggers = Arc::new(Triggers::new(process, backoff, rules.clone()));

        let on = triggers.clone();
        let requests = Cache::start(process, Watch::new(REQUEST), move |_, old, new| on.request_changed(old, new));
        let on = triggers.clone();
        let watch = Watch::new(POD).fields(format!("spec.schedulerName={}", rules.scheduler));
        let pods = Cache::start(process, watch, move |key, old, new| on.pod_changed(key, old, new));
        let groups = Arc::<Groups>::default();
        let (on, known) = (triggers.clone(), groups.clone());
        let watch = Watch::new(POD).namespaces([&config.namespace]);
        let reservations = Cache::start(process, watch, move |_, old, new| {
            if let (Some(gone), None) = (old, new) {
                known.resolve(gone);
            }
            on.reservation_changed(old, new);
        });
        let watch = Watch::new(POD).namespaces([&config.scale_adjust_namespace]);
        let scaling_pods = Cache::start(process, watch, |_, _, _| {});
        let (on, known) = (triggers.clone(), groups.clone());
        let nodes = Cache::start(process, Watch::new(NODE), move |key, old: Option<&Node>, new: Option<&Node>| {
            on.signals.raise(&Topic::Node(key.clone()));
            if old.map(|node| node.admits_gpu_pods) != new.map(|node| node.admits_gpu_pods) {
                known.unheld.on_node(key.name()).into_iter().for_each(|group| on.releases.push(group));
            }
        });

        Ok(Arc::new(Self {
            process: process.clone(),
            api: process.api().clone(),
            events: Events::new(process.api(), names::COMPONENT),
            repeats: Repeats::default(),
            elected: OnceLock::new(),
            metrics: Metrics::register(process, reservations.clone(), groups.clone())?,
            groups,
            backoff,
            config,
            rules,
            triggers,
            requests,
            pods,
            reservations,
            scaling_pods,
            nodes,
        }))
    }

    /// The open requests for a pod. The scheduler makes one at most.
    pub fn open_requests(&self, pod: &Key) -> Vec<(Arc<Request>, Arc<Open>)> {
        let named_otherwise = self.requests.indexed(&term::pod(pod)).into_iter().map(|(_, request)| request);
        let open = |request: Arc<Request>| {
            let open = request.open.clone().filter(|open| open.spec.pod_name == pod.name())?;
            Some((request, open))
        };
        self.requests.get(pod).into_iter().chain(named_otherwise).filter_map(open).collect()
    }

    pub fn is_open(&self, request: &Request) -> bool {
        self.requests.get(&request.id.key()).is_some_and(|now| now.id.uid == request.id.uid && now.open.is_some())
    }

    /// Reads an object live, and lets its cache know.
    pub async fn read<T: Cached>(&self, cache: &Cache<T>, key: &Key) -> Result<Option<Arc<T>>> {
        let kind = cache.kind();
        let object = self.api.get(kind, key).await.with_context(|| format!("cannot read {kind} {key}"))?;
        object.map(|object| view(&object).inspect(|_| cache.record(&object))).transpose()
    }

    /// Reads a pod live, whichever scheduler it has.
    pub async fn read_pod(&self, key: &Key) -> Result<Option<Arc<Pod>>> {
        let object = self.api.get(POD, key).await.with_context(|| format!("cannot read pod {key}"))?;
        object.map(|object| self.record_pod(&object)).transpose()
    }

    /// Shows a reply in the caches that would watch this pod.
    pub fn record_pod(&self, object: &Object) -> Result<Arc<Pod>> {
        let pod: Arc<Pod> = view(object)?;
        if self.watches(&pod) {
            self.pods.record(object);
        }
        self.reservations.record(object);
        Ok(pod)
    }

    pub fn watches(&self, pod: &Pod) -> bool {
        *pod.scheduler == *self.rules.scheduler
    }
}

pub(crate) fn view<T: Cached>(object: &Object) -> Result<Arc<T>> {
    let about = || format!("cannot decode {}", object.meta.key);
    T::decode(&object.meta, object.json()).with_context(about)?.map(Arc::new).with_context(about)
}
