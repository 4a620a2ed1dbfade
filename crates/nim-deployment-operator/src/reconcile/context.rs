//! What is watched, and which servers each change wakes.

use std::sync::Arc;

use controller_core::sync::{Children, Claims, Policy};
use controller_core::{Api, Backoff, Cache, Events, Key, Kind, Process, Queue};
use k8s_openapi::api::core::v1::ServiceAccount;

use super::domain::Domain;
use super::mirror::Mirror;
use super::sync::{AUTOSCALER, CONFIG_MAP, DEPLOYMENT, SERVICE};
use super::views::{Account, Nim, Request, Resource, UnlabelledConfigMap, UnlabelledRoute};
use crate::api;
use crate::config::{Config, NAME};
use crate::render::OWNER_LABEL;
use crate::render::route::{RouteKind, virtual_service};
use crate::yatai::Access;

pub(super) const BACKOFF: Backoff = Backoff::seconds(1, 60);

const POLICY: Policy = Policy {
    owner: api::SERVER,
    annotation: "nim-deployment-operator.nvidia.com/applied",
    keep: &[],
    adopt: |_, kind, live| kind == RouteKind::VirtualService.kind() && virtual_service::is_left_by_upstream(live),
};

pub struct Context {
    pub(super) config: Config,
    pub(super) api: Api,
    pub(super) events: Events,
    pub(super) queue: Queue<Key>,
    pub(super) servers: Cache<Resource>,
    pub(super) nims: Cache<Nim>,
    pub(super) requests: Cache<Request>,
    pub(super) accounts: Cache<Account>,
    pub(super) children: Children,
    pub(super) claims: Claims,
    pub(super) unlabelled_config_maps: Cache<UnlabelledConfigMap>,
    pub(super) unlabelled_routes: Cache<UnlabelledRoute>,
    pub(super) domain: Arc<Domain>,
    pub(super) access: Arc<Access>,
    pub(super) mirror: Arc<Mirror>,
}

impl Context {
    pub fn start(process: &Process, config: Config) -> Arc<Self> {
        let (api, scope) = (process.api(), &config.scope);
        let queue = Queue::new(process, "compoundainimdeployment", BACKOFF);
        let changed = queue.clone();
        let servers = Cache::start(process, scope.resources(api::SERVER), move |key, old: Option<&Resource>, new| {
            changed.push_resource(key, old.map(|old| &old.object), new.map(|new| &new.object));
        });

        let keys = |found: Vec<(Key, _)>| found.into_iter().map(|(key, _)| key).collect::<Vec<_>>();
        let (by_nim, by_namespace) = (servers.clone(), servers.clone());
        let of_nim = move |nim: &Key| keys(by_nim.indexed(&nim.to_string()));
        let of_request = of_nim.clone();
        let of_account = move |account: &Key| keys(by_namespace.in_namespace(account.namespace()));
        let accounts = scope.related(Kind::of::<ServiceAccount>()).labels("yatai.ai/bento-deployment-pod=true");

        let [ingress, virtual_service, http_route] = RouteKind::ALL.map(RouteKind::kind);
        let labelled = |kind| scope.related(kind).labels(OWNER_LABEL);
        let required = [CONFIG_MAP, DEPLOYMENT, AUTOSCALER, SERVICE, ingress].map(labelled);
        let optional = [virtual_service, http_route].map(|kind| labelled(kind).optional());
        // NVIDIA's operator left three kinds of child without labels. Of these watches only those children are kept.
        let unlabelled = |kind| scope.related(kind).labels(format!("!{OWNER_LABEL}"));
        let access = Arc::new(Access::new(api, config.yatai.clone()));

        Arc::new(Self {
            api: api.clone(),
            events: Events::new(api, NAME),
            nims: Cache::start(process, scope.related(api::NIM), wake(&queue, move |key, _| of_nim(key))),
            requests: Cache::start(process, scope.related(api::REQUEST), wake(&queue, move |key, _| of_request(key))),
            accounts: Cache::start(process, accounts.metadata_only(), wake(&queue, move |key, _| of_account(key))),
            children: Children::start(process, POLICY, required.into_iter().chain(optional), &queue),
            claims: Claims::start(process, &scope.namespaces, "", &queue),
            unlabelled_config_maps: Cache::start(
                process,
                unlabelled(CONFIG_MAP).metadata_only(),
                wake(&queue, |_, config_map: &UnlabelledConfigMap| vec![config_map.server.clone()]),
            ),
            unlabelled_routes: Cache::start(
                process,
                unlabelled(virtual_service).optional(),
                wake(&queue, |key, _| vec![key.clone()]),
            ),
            domain: Domain::start(process, &config, &servers, &queue),
            mirror: Mirror::new(process, &access, &queue),
            access,
            servers,
            queue,
            config,
        })
    }

    /// For a server that is gone, or no longer ours.
    pub(super) fn forget(&self, server: &Key) {
        self.children.forget(server);
        self.claims.forget(server);
        self.domain.set_waiting(server, false);
        self.mirror.forget(server);
    }
}

/// A cache's callback that queues the servers which `affected` names.
fn wake<T, F>(queue: &Queue<Key>, affected: F) -> impl Fn(&Key, Option<&T>, Option<&T>) + Send + Sync + use<T, F>
where
    F: Fn(&Key, &T) -> Vec<Key> + Send + Sync,
{
    let queue = queue.clone();
    move |key, old, new| new.or(old).into_iter().flat_map(|it| affected(key, it)).for_each(|server| queue.push(server))
}
