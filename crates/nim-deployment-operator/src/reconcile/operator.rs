//! A server's inputs, the watches that bring them, and its status.

use std::collections::HashMap;
use std::sync::Arc;

use controller_core::operator::{ChildSpec, Operator, Report, Resource, Resources, VolumeClaim};
use controller_core::sync::Cause;
use controller_core::{Api, Cache, Failure, Identity, Key, Kind, Object, Process, Worker};
use k8s_openapi::api::core::v1::ServiceAccount;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::Value;

use super::domain::Domain;
use super::mirror::Mirror;
use super::views::{Account, Nim, Request, UnlabelledConfigMap, UnlabelledRoute};
use crate::api::{self, ServerSpec, StringMap, WithSpec};
use crate::config::{Config, NAME};
use crate::fault;
use crate::render::route::{self, RouteKind, virtual_service};
use crate::render::{self, OWNER_LABEL, Sources, claim, deployment, envoy};
use crate::status::{self, Finding, Findings, Rollout, Verdict};
use crate::yatai::{Access, Caller, Target};

const VIRTUAL_SERVICE: Kind = RouteKind::VirtualService.kind();

pub struct NimOperator {
    pub(super) config: Config,
    pub(super) api: Api,
    pub(super) domain: Arc<Domain>,
    pub(super) access: Arc<Access>,
    pub(super) mirror: Arc<Mirror>,
    /// The CompoundAINim that each server names.
    nim_of: Arc<Mutex<HashMap<Key, Key>>>,
    nims: Cache<Nim>,
    requests: Cache<Request>,
    accounts: Cache<Account>,
    unlabelled_config_maps: Cache<UnlabelledConfigMap>,
    unlabelled_routes: Cache<UnlabelledRoute>,
}

impl NimOperator {
    pub fn start(process: &Process, config: Config, servers: &Resources) -> Self {
        let (scope, nim_of) = (&config.scope, Arc::<Mutex<HashMap<Key, Key>>>::default());
        let (users, cache) = (nim_of.clone(), servers.cache.clone());
        let of_nim = move |nim: &Key| users.lock().iter().filter(|it| it.1 == nim).map(|it| it.0.clone()).collect();
        let of_request = of_nim.clone();
        let of_account =
            move |account: &Key| cache.in_namespace(account.namespace()).into_iter().map(|it| it.0).collect();
        let accounts = scope.related(Kind::of::<ServiceAccount>()).labels("yatai.ai/bento-deployment-pod=true");
        // NVIDIA's operator left three kinds of child without labels. Of these watches only those children are kept.
        let unlabelled = |kind| scope.related(kind).labels(format!("!{OWNER_LABEL}"));
        let access = Arc::new(Access::new(process.api(), config.yatai.clone()));
        Self {
            api: process.api().clone(),
            nims: Cache::start(process, scope.related(api::NIM), wake(servers, move |key, _| of_nim(key))),
            requests: Cache::start(process, scope.related(api::REQUEST), wake(servers, move |key, _| of_request(key))),
            accounts: Cache::start(process, accounts.metadata_only(), wake(servers, move |key, _| of_account(key))),
            unlabelled_config_maps: Cache::start(
                process,
                unlabelled(envoy::KIND).metadata_only(),
                wake(servers, |_, config_map: &UnlabelledConfigMap| vec![config_map.server.clone()]),
            ),
            unlabelled_routes: Cache::start(
                process,
                unlabelled(VIRTUAL_SERVICE).optional(),
                wake(servers, |key, _| vec![key.clone()]),
            ),
            domain: Domain::start(process, &config, servers),
            mirror: Mirror::new(process, &access, &servers.queue),
            access,
            nim_of,
            config,
        }
    }

    /// Hands the server to the store's mirror, and gives the verdict on this very state once there is one.
    fn mirror(&self, resource: &Resource, sources: &Sources, ready: i32) -> Option<Verdict> {
        let (store, key) = (self.access.known_store()??, &resource.identity.key);
        let request = self.requests.get(&key.sibling(&sources.spec.nim));
        let builder = request.as_ref().map(|request| &request.builder);
        let target = Target::of(&sources.server().ok()?, resource.object.meta.version, builder)?;
        self.mirror.request(key, &store, caller(resource.object), target, ready)
    }

    fn url(&self, resource: &Resource) -> String {
        let key = &resource.identity.key;
        let of_route = |kind: RouteKind| route::url(kind, &resource.child(kind.kind(), key.name())?.value());
        (RouteKind::ALL.into_iter().find_map(of_route))
            .or_else(|| self.unlabelled_routes.get(key)?.url.clone())
            .unwrap_or_else(|| route::service_url(key.name(), key.namespace()))
    }
}

impl Operator for NimOperator {
    type Inputs = Sources;

    const KIND: Kind = api::SERVER;
    const COMPONENT: &str = NAME;
    const LABEL: &str = OWNER_LABEL;
    const ANNOTATION: &str = "nim-deployment-operator.nvidia.com/applied";
    const PAUSE_ANNOTATION: &str = "nim-deployment-operator.nvidia.com/paused";
    const CHILDREN: &[ChildSpec<Sources>] = render::CHILDREN;
    /// NVIDIA's operator gave its claims no labels.
    const VOLUME_CLAIM_SELECTOR: &str = "";
    const INVALID_SPEC_STOPS_ALL: bool = true;
    const CHILD_EVENTS: bool = true;

    async fn inputs(&self, resource: &Resource<'_>) -> Result<Sources, Failure> {
        let (decoded, key) = (resource.object.decode::<WithSpec<ServerSpec>>(), &resource.identity.key);
        let spec = decoded.map_err(|error| Failure::invalid(fault::INVALID_SPEC, error))?.spec;
        let nim_key = key.sibling(&spec.nim);
        self.nim_of.lock().insert(key.clone(), nim_key.clone());
        let nim = self.nims.get(&nim_key).map(|nim| nim.0.clone());
        if nim.is_none() && !spec.nim.is_empty() {
            let request = self.requests.get(&nim_key);
            return Err(fault::nim_not_found(&spec.nim, request.as_ref().and_then(|it| it.trouble.as_deref())));
        }
        Ok(Sources {
            owner: resource.identity.clone(),
            spec,
            nim,
            service_account: self.accounts.in_namespace(key.namespace()).first().map(|(key, _)| key.name().into()),
            options: self.config.render.clone(),
            network: self.domain.source(),
            store: Default::default(),
        })
    }

    /// Asks the store for its identity only for a server's own Deployment that is about to be created.
    async fn before_create(
        &self,
        kind: Kind,
        resource: &Resource<'_>,
        sources: &mut Sources,
        worker: &mut Worker,
    ) -> bool {
        let is_first = kind == deployment::KIND && resource.child(kind, resource.identity.key.name()).is_none();
        let asks = is_first && sources.nim.is_some() && !self.api.is_dry_run();
        let Some(store) = self.access.known_store().flatten().filter(|_| asks) else { return false };
        sources.store = worker.release_during(store.identity(&caller(resource.object))).await;
        true
    }

    fn status(&self, resource: &Resource, sources: Option<&Sources>, failure: Option<&Failure>) -> Report {
        let key = &resource.identity.key;
        let rollout = resource.child(deployment::KIND, key.name()).map(|deployment| Rollout::of(&deployment));
        let mut findings = Findings { fault: self.domain.follow(key, failure), ..Default::default() };
        let found = |kind, name: &str, found| Finding::Known(Verdict::found(kind, name, found));
        let missing_nim =
            failure.filter(|it| it.reason == fault::NIM_NOT_FOUND).and(self.nim_of.lock().get(key).cloned());
        match (sources, missing_nim) {
            (Some(sources), _) if sources.nim.is_some() => findings.nim = found(api::NIM, &sources.spec.nim, true),
            (Some(_), _) => {
                (findings.nim, findings.store) = (Finding::NotApplicable, Finding::NotApplicable);
                self.mirror.forget(key);
            }
            (None, Some(nim)) => {
                findings.nim = found(api::NIM, nim.name(), false);
                findings.request = found(api::REQUEST, nim.name(), self.requests.get(&nim).is_some());
            }
            (None, None) => {}
        }
        if matches!(self.access.known_store(), Some(None)) {
            findings.store = Finding::NotApplicable;
        }
        match sources.filter(|_| failure.is_none()) {
            Some(sources) => {
                findings.scaled_to_zero = sources.server().is_ok_and(|server| server.fixed_replicas() == Some(0));
                let ready = rollout.as_ref().map_or(0, |rollout| rollout.pods.ready_replicas);
                findings.store = self.mirror(resource, sources, ready).map_or(findings.store, Finding::Known);
            }
            None => self.mirror.suspend(key),
        }
        status::report(resource.object, &findings, rollout.as_ref(), self.url(resource))
    }

    fn volume_claim(resource: &Object) -> Option<VolumeClaim> {
        claim::named_in(resource)
    }

    fn reason(cause: &Cause) -> &'static str {
        match cause {
            Cause::Conflict(_) => "NameConflict",
            Cause::KindMissing => "RouteKindMissing",
            _ => "ApplyFailed",
        }
    }

    fn owns(_: &Identity, kind: Kind, live: &Value) -> bool {
        kind == VIRTUAL_SERVICE && virtual_service::is_left_by_upstream(live)
    }

    /// `ingress.labels` can replace the label's value on a route, but a route's name tells its server.
    fn was_made_for(owner: &Identity, kind: Kind, live: &Value) -> bool {
        live["metadata"]["labels"][OWNER_LABEL] == owner.key.name() || RouteKind::ALL.iter().any(|it| it.kind() == kind)
    }

    fn has_unlabelled_child(&self, owner: &Identity, kind: Kind, name: &str) -> bool {
        let key = owner.key.sibling(name);
        match kind {
            envoy::KIND => self.unlabelled_config_maps.get(&key).is_some_and(|it| it.server_uid == owner.uid),
            VIRTUAL_SERVICE => self.unlabelled_routes.get(&key).is_some(),
            _ => false,
        }
    }

    fn serves(&self, server: &Key) -> bool {
        self.config.serves(server.namespace())
    }

    fn forget(&self, server: &Key) {
        self.nim_of.lock().remove(server);
        self.domain.follow(server, None);
        self.mirror.forget(server);
    }
}

fn caller(server: &Object) -> Caller {
    Caller::from_labels(&StringMap::deserialize(&server.field("metadata")["labels"]).unwrap_or_default())
}

/// A cache's callback that queues the servers which `affected` names.
fn wake<T, F>(servers: &Resources, affected: F) -> impl Fn(&Key, Option<&T>, Option<&T>) + Send + Sync + use<T, F>
where
    F: Fn(&Key, &T) -> Vec<Key> + Send + Sync,
{
    let queue = servers.queue.clone();
    move |key, old, new| new.or(old).into_iter().flat_map(|it| affected(key, it)).for_each(|server| queue.push(server))
}
