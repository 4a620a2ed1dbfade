//! The writes of one pass to a server's children.

use controller_core::sync::{Applied, Child, Outcome, SyncError};
use controller_core::{Failure, Identity, Kind};
use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::autoscaling::v2::HorizontalPodAutoscaler;
use k8s_openapi::api::core::v1::{ConfigMap, EnvVar, PersistentVolumeClaim, Service};
use k8s_openapi::{Metadata, apimachinery::pkg::apis::meta::v1::ObjectMeta};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Context;
use crate::fault;
use crate::render::route::RouteKind;
use crate::render::{self, Server, StoreIdentity, Track, Workload};

pub const CONFIG_MAP: Kind = Kind::of::<ConfigMap>();
pub const DEPLOYMENT: Kind = Kind::of::<Deployment>();
pub const AUTOSCALER: Kind = Kind::of::<HorizontalPodAutoscaler>();
pub const SERVICE: Kind = Kind::of::<Service>();
const CLAIM: Kind = Kind::of::<PersistentVolumeClaim>();

pub struct Changes<'a> {
    context: &'a Context,
    owner: &'a Identity,
    /// The server is new, or this pass has read it live. Either way a missing child is no sign of its deletion.
    confirmed: bool,
    /// The reason and message of an Event for each write.
    done: Vec<(&'static str, String)>,
}

impl<'a> Changes<'a> {
    pub fn new(context: &'a Context, owner: &'a Identity, is_new: bool) -> Self {
        Self { context, owner, confirmed: is_new, done: Vec::new() }
    }

    pub fn done(&self) -> &[(&'static str, String)] {
        &self.done
    }

    /// An existing claim is used as it is, so the fields that describe a new one matter only while it is missing.
    pub async fn claim(&mut self, server: &Server<'_>) -> Result<(), Failure> {
        let Self { context: Context { claims, .. }, owner, .. } = *self;
        let found = match server.claim_name() {
            Some(name) => claims.find(owner, name).await.map_err(fault::not_synced)?,
            None => {
                claims.forget(&owner.key);
                None
            }
        };
        let missing = server.claim_name().filter(|_| found.is_none());
        let new = if missing.is_some() { render::claim(server)? } else { None };

        let still_ours = server.claim_name().filter(|_| server.spec.pvc.as_ref().is_some_and(|pvc| pvc.create));
        for name in claims.let_go(owner, still_ours).await.map_err(fault::not_synced)? {
            self.done.push(("Updated", format!("Released {CLAIM} {name}, which will outlive this object")));
        }
        if let Some(claim) = found.filter(|_| still_ours.is_some()) {
            self.note(CLAIM, claims.label(owner, claim, render::common_labels(server)).await)?;
        }
        match (new, missing) {
            (Some(claim), _) => {
                let claim = Child::new(&claim);
                self.confirm_if_missing(CLAIM, claim.name()).await?;
                self.note(CLAIM, claims.create(owner, &claim).await).map(drop)
            }
            (None, Some(name)) => Err(fault::claim_not_found(name)),
            (None, None) => Ok(()),
        }
    }

    /// Stops at the first failure: an autoscaler or Service must not come to act on a stranger's Deployment.
    /// `identity` is for a Deployment that does not exist yet.
    pub async fn workload(
        &mut self,
        server: &Server<'_>,
        workload: &Workload,
        identity: &StoreIdentity,
    ) -> Result<(), Failure> {
        for config_map in &workload.config_maps {
            self.apply_typed(config_map).await?;
        }
        // It goes first, or it would undo the fixed count. Its absence is also how a later pass knows to scale up from 0.
        if workload.autoscaler.is_none() {
            self.remove(AUTOSCALER, server.name).await?;
        }
        self.deployments(server, &workload.deployments, identity).await?;
        if let Some(autoscaler) = &workload.autoscaler {
            self.apply_typed(autoscaler).await?;
        }
        for service in &workload.services {
            self.apply_typed(service).await?;
        }
        Ok(())
    }

    /// A route of another kind goes only once its replacement is there.
    pub async fn route(&mut self, route: Option<Child>) -> Result<(), Failure> {
        let wanted = route.as_ref().map(|route| route.kind);
        if let Some(route) = route {
            self.apply(route).await?;
        }
        for kind in RouteKind::ALL.map(RouteKind::kind).into_iter().filter(|kind| Some(*kind) != wanted) {
            self.remove(kind, self.owner.key.name()).await?;
        }
        Ok(())
    }

    pub async fn remove_unwanted(&mut self, server: &Server<'_>, workload: &Workload) -> Result<(), Failure> {
        if !server.tracks().contains(&Track::Debug) {
            for track in Track::ALL {
                self.remove(SERVICE, &track.service_name(server.name)).await?;
            }
            self.remove(DEPLOYMENT, &Track::Debug.deployment_name(server.name)).await?;
        }
        for name in Track::ALL.map(|track| track.config_map_name(server.name)) {
            if !workload.config_maps.iter().any(|wanted| wanted.metadata.name.as_ref() == Some(&name)) {
                self.remove(CONFIG_MAP, &name).await?;
            }
        }
        Ok(())
    }

    /// Two things in a Deployment come from its live self: the store's identity, and the need to leave 0 replicas.
    async fn deployments(
        &mut self,
        server: &Server<'_>,
        rendered: &[Deployment],
        fresh: &StoreIdentity,
    ) -> Result<(), Failure> {
        let Self { context: Context { children, .. }, owner, .. } = *self;
        let Some((production, twins)) = rendered.split_first() else { return Ok(()) };
        // The identity cannot make rendering fail, and `plain` shows that nothing else does.
        let with = |identity: &StoreIdentity, track, plain: &Deployment| {
            let again = (*identity != StoreIdentity::default())
                .then(|| render::deployment(&server.with_store(identity), track));
            Child::new(again.and_then(Result::ok).as_ref().unwrap_or(plain))
        };
        let handing_over = server.fixed_replicas().is_none() && children.get(owner, AUTOSCALER, server.name).is_none();
        let render = |live: Option<&Value>| {
            let mut child = with(&live.map_or_else(|| fresh.clone(), recorded_identity), Track::Production, production);
            // An autoscaler takes 0 to mean that it is switched off.
            if handing_over && live.is_some_and(|live| live["spec"]["replicas"] == 0) {
                child.body["spec"]["replicas"] = server.replica_range.min.into();
            }
            child
        };
        self.confirm_if_missing(DEPLOYMENT, server.name).await?;
        let applied = self.note(DEPLOYMENT, children.apply_with(owner, DEPLOYMENT, server.name, &render).await)?;
        for twin in twins {
            let child = with(&recorded_identity(&applied.object.value()), Track::Debug, twin);
            self.apply(child).await?;
        }
        Ok(())
    }

    async fn apply(&mut self, child: Child) -> Result<Applied, Failure> {
        self.confirm_if_missing(child.kind, child.name()).await?;
        let result = self.context.children.apply(self.owner, &child).await;
        self.note(child.kind, result)
    }

    /// Spares the copy of a tree that is built for one use.
    async fn apply_typed<K>(&mut self, object: &K) -> Result<Applied, Failure>
    where
        K: Metadata<Ty = ObjectMeta> + Serialize + Sync,
    {
        let (kind, name) = (Kind::of::<K>(), object.metadata().name.as_deref().unwrap_or_default());
        self.confirm_if_missing(kind, name).await?;
        let result = self.context.children.apply_with(self.owner, kind, name, &|_| Child::new(object)).await;
        self.note(kind, result)
    }

    async fn confirm_if_missing(&mut self, kind: Kind, name: &str) -> Result<(), Failure> {
        let children = &self.context.children;
        if !self.confirmed && children.get(self.owner, kind, name).is_none() {
            children.confirm_owner(self.owner, kind, name).await.map_err(fault::not_synced)?;
            self.confirmed = true;
        }
        Ok(())
    }

    async fn remove(&mut self, kind: Kind, name: &str) -> Result<(), Failure> {
        let Self { context, owner, .. } = *self;
        let key = owner.key.sibling(name);
        let unlabelled = match kind {
            CONFIG_MAP => context.unlabelled_config_maps.get(&key).is_some_and(|it| it.server_uid == owner.uid),
            _ => kind == RouteKind::VirtualService.kind() && context.unlabelled_routes.get(&key).is_some(),
        };
        let removed = match unlabelled {
            true => context.children.remove_uncached(owner, kind, name).await,
            false => context.children.remove(owner, kind, name).await,
        };
        if removed.map_err(fault::not_synced)? {
            self.done.push(("Deleted", format!("Deleted {kind} {name}")));
        }
        Ok(())
    }

    fn note(&mut self, kind: Kind, result: Result<Applied, SyncError>) -> Result<Applied, Failure> {
        let applied = result.map_err(fault::not_synced)?;
        let reason = match applied.outcome {
            Outcome::Unchanged => return Ok(applied),
            Outcome::Created => "Created",
            Outcome::Updated => "Updated",
        };
        self.done.push((reason, format!("{reason} {kind} {}", applied.object.meta.key.name())));
        Ok(applied)
    }
}

fn recorded_identity(deployment: &Value) -> StoreIdentity {
    let containers = deployment["spec"]["template"]["spec"]["containers"].as_array();
    let main = containers.and_then(|containers| containers.iter().find(|container| container["name"] == "main"));
    StoreIdentity::recorded_in(&main.and_then(|main| Vec::<EnvVar>::deserialize(&main["env"]).ok()).unwrap_or_default())
}
