//! One pass over one server: read, validate, render, sync, report.

mod chores;
mod context;
mod domain;
mod mirror;
mod sync;
mod views;

use std::sync::Arc;

use controller_core::{Failure, Identity, Key, Next, Object, Worker};
use serde::Deserialize;
use serde_json::json;

pub use self::context::Context;
use self::sync::Changes;
use self::views::Nim;
use crate::api::{self, ServerSpec, StringMap, WithSpec};
use crate::fault;
use crate::render::route::{self, RouteKind};
use crate::render::{self, Inputs, Server, StoreIdentity};
use crate::status::{self, Finding, Findings, Rollout, Verdict};
use crate::yatai::{Caller, Store, Target};

const WORKERS: usize = 16;

/// All that the leader does.
pub async fn run(context: Arc<Context>) {
    let passes = context.queue.run(WORKERS, |key, worker| reconcile(context.clone(), key, worker));
    tokio::join!(passes, context.domain.run(), context.mirror.run(), chores::run(&context));
}

/// Everything once, for `plan`.
pub async fn once(context: Arc<Context>) -> anyhow::Result<()> {
    for key in context.servers.keys() {
        reconcile(context.clone(), key, Worker::alone()).await;
    }
    context.domain.step().await?;
    chores::clean_up_runners(&context).await
}

async fn reconcile(context: Arc<Context>, key: Key, mut worker: Worker) -> Next {
    let cached = context.servers.get(&key);
    let object = cached.as_ref().map(|server| &server.object);
    // A deleted server's children go by garbage collection.
    let Some(object) = object.filter(|object| !object.meta.deleting && context.config.serves(key.namespace())) else {
        context.forget(&key);
        return Next::Done;
    };
    let store = context.access.store().await.inspect_err(|error| tracing::warn!("{error:#}"));
    let owner = Identity::new(api::SERVER, &object.meta);
    let mut pass = Pass {
        context: &context,
        object,
        store: store.as_ref().ok().and_then(Option::as_deref),
        changes: Changes::new(&context, &owner, object.field("status").is_null()),
        owner: &owner,
        findings: Findings::default(),
    };
    if matches!(store, Ok(None)) {
        pass.findings.store = Finding::NotApplicable;
    }
    pass.findings.fault = pass.converge(&mut worker).await.err();
    match pass.report().await {
        Next::Done if store.is_err() => Next::Retry,
        next => next,
    }
}

struct Pass<'a> {
    context: &'a Context,
    object: &'a Object,
    owner: &'a Identity,
    store: Option<&'a Store>,
    changes: Changes<'a>,
    findings: Findings,
}

impl Pass<'_> {
    async fn converge(&mut self, worker: &mut Worker) -> Result<(), Failure> {
        let Self { context, owner, .. } = *self;
        let decoded = self.object.decode::<WithSpec<ServerSpec>>();
        let spec = decoded.map_err(|error| Failure::invalid(fault::INVALID_SPEC, error))?.spec;
        let nim = self.find_nim(&spec.nim)?;
        let accounts = context.accounts.in_namespace(owner.key.namespace());
        let server = Server::new(Inputs {
            name: owner.key.name(),
            namespace: owner.key.namespace(),
            uid: &owner.uid,
            spec: &spec,
            nim: nim.as_ref().map(|nim| &nim.0),
            service_account: accounts.first().map(|(key, _)| key.name()),
            options: &context.config.render,
        })?;

        let workload = render::workload(&server)?;
        let live_ingress = context.children.get(owner, RouteKind::Ingress.kind(), server.name).map(|it| it.value());
        let live_host = live_ingress.as_ref().and_then(|ingress| route::host_of(RouteKind::Ingress, ingress));
        let route = match context.domain.route(&server, live_host) {
            Err(failure) if failure.reason == fault::INVALID_SPEC => return Err(failure),
            route => route,
        };

        self.changes.claim(&server).await?;
        let identity = self.store_identity(&server, worker).await;
        self.changes.workload(&server, &workload, &identity).await?;
        let published = async { self.changes.route(route?).await }.await;
        self.changes.remove_unwanted(&server, &workload).await?;
        published?;

        self.findings.scaled_to_zero = server.fixed_replicas() == Some(0);
        self.mirror(&server);
        Ok(())
    }

    fn find_nim(&mut self, name: &str) -> Result<Option<Arc<Nim>>, Failure> {
        if name.is_empty() {
            (self.findings.nim, self.findings.store) = (Finding::NotApplicable, Finding::NotApplicable);
            self.context.mirror.forget(&self.owner.key);
            return Ok(None);
        }
        let key = self.owner.key.sibling(name);
        let nim = self.context.nims.get(&key);
        self.findings.nim = Finding::Known(Verdict::found(api::NIM, name, nim.is_some()));
        if nim.is_some() {
            return Ok(nim);
        }
        let request = self.context.requests.get(&key);
        self.findings.request = Finding::Known(Verdict::found(api::REQUEST, name, request.is_some()));
        Err(fault::nim_not_found(name, request.as_ref().and_then(|request| request.trouble.as_deref())))
    }

    /// Asks the store only for a Deployment that is about to be created.
    async fn store_identity(&self, server: &Server<'_>, worker: &mut Worker) -> StoreIdentity {
        match self.store.filter(|_| server.nim.is_some() && !self.context.api.is_rehearsal()) {
            Some(store) if self.deployment().is_none() => worker.aside(store.identity(&self.caller())).await,
            _ => StoreIdentity::default(),
        }
    }

    fn mirror(&mut self, server: &Server) {
        let Some(store) = self.store else { return };
        let request = self.context.requests.get(&self.owner.key.sibling(&server.spec.nim));
        let Some(target) = Target::of(server, self.object.meta.version, request.as_ref().map(|it| &it.builder)) else {
            return;
        };
        let ready = self.deployment().map_or(0, |deployment| Rollout::of(&deployment).pods.ready_replicas);
        if let Some(verdict) = self.context.mirror.request(&self.owner.key, store, self.caller(), target, ready) {
            self.findings.store = Finding::Known(verdict);
        }
    }

    /// The one exit of a pass: status, then Events, then what comes next.
    async fn report(self) -> Next {
        let Self { context, object, owner, .. } = self;
        let fault = self.findings.fault.as_ref();
        context.domain.set_waiting(&owner.key, fault.is_some_and(|fault| fault.reason == fault::WAITING_FOR_DOMAIN));
        if fault.is_some() {
            context.mirror.suspend(&owner.key);
        }

        let rollout = self.deployment().map(|deployment| Rollout::of(&deployment));
        let (status, news) = status::status(object, &self.findings, rollout.as_ref(), self.url());
        let status = json!(status);
        let written = context.servers.write(&owner.key, context.api.update_status(api::SERVER, object, &status)).await;
        if written.as_ref().is_err_and(|error| error.is_not_found()) {
            context.servers.record_deleted(&owner.key, &owner.uid);
        }

        // One by one: nobody waits for them, and sent together they would take six connections for each worker.
        for (reason, message) in self.changes.done() {
            context.events.normal(owner, reason, message).await;
        }
        match (written, news, fault) {
            (Err(error), ..) => {
                context.events.write_failed(owner, &error).await;
                return error.into();
            }
            (_, Some(news), Some(_)) => {
                tracing::warn!("{}: {}", news.reason, news.message);
                context.events.warning(owner, &news.reason, &news.message).await;
            }
            (_, Some(news), None) => context.events.normal(owner, &news.reason, &news.message).await,
            (_, None, _) => {}
        }
        fault.map_or(Next::Done, |fault| fault.recovery.into())
    }

    fn deployment(&self) -> Option<Arc<Object>> {
        self.context.children.get(self.owner, sync::DEPLOYMENT, self.owner.key.name())
    }

    fn url(&self) -> String {
        let key = &self.owner.key;
        let of_route = |kind: RouteKind| {
            route::url(kind, &self.context.children.get(self.owner, kind.kind(), key.name())?.value())
        };
        (RouteKind::ALL.into_iter().find_map(of_route))
            .or_else(|| self.context.unlabelled_routes.get(key)?.url.clone())
            .unwrap_or_else(|| route::service_url(key.name(), key.namespace()))
    }

    fn caller(&self) -> Caller {
        Caller::from_labels(&StringMap::deserialize(&self.object.field("metadata")["labels"]).unwrap_or_default())
    }
}
