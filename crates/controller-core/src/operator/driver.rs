//! The reconciler that every operator runs on.

use std::{collections::HashMap, sync::Arc};

use super::{
    context::{Context, Resource, Resources},
    contract::{Event, Operator, Report, failure},
    failure::{Failure, Recovery},
    finalizers,
    stages::{Findings, NamedClaim, Stages},
    status::{self, Fights},
    sync::{Children, Pods, Policy, Rules, VOLUME_CLAIM, VolumeClaims},
};
use crate::{
    ApiError, Cache, Events, Identity, Key, Next, Object, Process, Queue, Referenced, Worker, flags::Shard, text,
};

const WORKERS: usize = 16;

/// Runs an [`Operator`]: watches, finalizer, pause, release of volume claims, children, status, Events and retries.
pub struct Driver<O> {
    pub operator: O,
    context: Context,
    fights: Arc<Fights>,
}

impl<O: Operator> Driver<O> {
    /// Starts the watches. `operator` may start more, and queue the resources that their changes concern.
    pub fn start(process: &Process, shard: &Shard, operator: impl FnOnce(&Resources) -> O) -> Arc<Self> {
        let queue = Queue::new(process, &O::KIND.name.to_lowercase(), O::BACKOFF);
        let fights = Arc::new(Fights::default());
        let on_change = {
            let (queue, fights) = (queue.clone(), fights.clone());
            // The echoes of our own writes do not come here.
            move |key: &Key, old: Option<&Object>, new: Option<&Object>| {
                match (old, new) {
                    (Some(old), Some(new)) if old.field("status") != new.field("status") => fights.overwritten(key),
                    (_, None) => fights.forget(key),
                    _ => {}
                }
                queue.push_resource(key, old, new);
            }
        };
        let cache = Cache::start(process, shard.resources(O::KIND), on_change);

        let mut watches = HashMap::new();
        for spec in O::CHILDREN {
            let watch = shard.related(spec.kind).labels(spec.selector.unwrap_or(O::SELECTOR));
            watches.entry(spec.kind).or_insert(if spec.optional { watch.optional() } else { watch });
        }
        let claims = watches.remove(&VOLUME_CLAIM);
        let claims = claims.map(|_| VolumeClaims::start(process, &shard.namespaces, O::VOLUME_CLAIM_SELECTOR, &queue));
        let policy = Policy { owner: O::KIND, annotation: O::ANNOTATION, keep: O::KEEP, adopt: O::owns };
        let children = Children::start(process, policy, watches.into_values(), &queue).readopting(O::was_made_for);
        let referenced = O::REFERENCED.iter().map(|&kind| {
            let queue = queue.clone();
            (kind, Referenced::start(process, shard.related(kind), move |user| queue.push(user.clone())))
        });
        let (api, referenced) = (process.api().clone(), referenced.collect());
        let (events, resources) = (Events::new(&api, O::COMPONENT), Resources { cache, queue });
        let operator = operator(&resources);
        Arc::new(Self { operator, context: Context { api, events, resources, children, claims, referenced }, fights })
    }

    pub fn resources(&self) -> &Resources {
        &self.context.resources
    }

    /// Reconciles until it is dropped. Hand it to [`Process::run`].
    pub async fn run(self: &Arc<Self>) {
        let reconcile = |key, worker| {
            let driver = self.clone();
            async move { driver.reconcile(&key, worker).await }
        };
        self.resources().queue.run(WORKERS, reconcile).await;
    }

    /// Reconciles each resource once, for `plan`.
    pub async fn run_once(&self) {
        for key in self.resources().cache.keys() {
            self.reconcile(&key, Worker::alone()).await;
        }
    }

    async fn reconcile(&self, key: &Key, mut worker: Worker) -> Next {
        let Context { resources, children, claims, referenced, events, .. } = &self.context;
        let Some(object) = resources.cache.get(key).filter(|_| self.operator.serves(key)) else {
            children.forget(key);
            claims.iter().for_each(|claims| claims.forget(key));
            referenced.iter().for_each(|(_, referenced)| referenced.refer(key, []));
            self.operator.forget(key);
            return Next::Done;
        };
        let result = match object.meta.deleting {
            true => self.finalize(&self.resource(&object)).await,
            false => self.converge(&object, &mut worker).await,
        };
        if let Err(error) = &result {
            if error.is_not_found() {
                resources.cache.record_deleted(key, &object.meta.uid);
            }
            events.write_failed(&Identity::new(O::KIND, &object.meta), error).await;
        }
        result.unwrap_or_else(Next::from)
    }

    async fn converge(&self, cached: &Object, worker: &mut Worker) -> Result<Next, ApiError> {
        let Context { api, resources, .. } = &self.context;
        let updated = match O::FINALIZER {
            Some(name) => resources.cache.write(&cached.meta.key, finalizers::add(api, O::KIND, cached, name)).await?,
            None => None,
        };
        let is_new = if O::FINALIZER.is_some() { updated.is_some() } else { cached.field("status").is_null() };
        let resource = &self.resource(updated.as_ref().unwrap_or(cached));
        let mut findings = Findings::default();
        let claim = self.release_claims(resource, &mut findings).await;

        let report = if status::is_paused(resource.object, O::PAUSE_ANNOTATION) {
            self.operator.forget(&resource.identity.key);
            status::paused(resource.object, O::PAUSE_ANNOTATION, findings.failures.first())
        } else {
            let mut inputs = self.operator.inputs(resource).await;
            match &mut inputs {
                Ok(inputs) => {
                    Stages::new(&self.operator, resource, inputs, claim, is_new).run(worker, &mut findings).await
                }
                Err(failure) => findings.failures.push(failure.clone()),
            }
            let mut report = self.operator.status(resource, inputs.as_ref().ok(), findings.failures.first());
            findings.events.retain(|_| O::CHILD_EVENTS);
            findings.events.extend(status::resume(&mut report.status));
            report
        };
        self.report(resource, report, findings).await
    }

    /// The garbage collector removes the children. A claim that is to be kept is released first, in case that edit and
    /// the deletion came with no reconcile between them.
    async fn finalize(&self, resource: &Resource<'_>) -> Result<Next, ApiError> {
        let (Context { api, resources, children, .. }, owner) = (&self.context, &resource.identity);
        self.operator.forget(&owner.key);
        let mut findings = Findings::default();
        self.release_claims(resource, &mut findings).await;
        if let Some(failure) = findings.failures.first() {
            return self.report(resource, self.operator.status(resource, None, Some(failure)), findings).await;
        }
        let Some(finalizer) = O::FINALIZER else { return Ok(Next::Done) };
        let Some(reply) = finalizers::remove(api, O::KIND, resource.object, finalizer).await? else {
            return Ok(Next::Done);
        };
        resources.cache.record(&reply);
        for spec in O::CHILDREN.iter().filter(|spec| Rules::of(spec.kind.name).pods != Pods::None) {
            if !finalizers::has(resource.object, "orphan") {
                children.note_collected(owner, spec.kind, &[owner.key.name(), spec.suffix].concat()).await;
            }
        }
        Ok(Next::Done)
    }

    /// This is how users keep their models, so it happens whatever else is wrong, and also during a pause.
    async fn release_claims(&self, resource: &Resource<'_>, findings: &mut Findings) -> Option<NamedClaim> {
        let (claims, owner) = (self.context.claims.as_ref()?, &resource.identity);
        let spec = O::CHILDREN.iter().find(|spec| spec.kind == VOLUME_CLAIM)?;
        let named = O::volume_claim(resource.object);
        let found = match named.as_ref().filter(|claim| text::is_dns_subdomain(&claim.name)) {
            Some(claim) => claims.find(owner, &claim.name).await,
            None => {
                claims.forget(&owner.key);
                Ok(None)
            }
        };
        match claims.release(owner, named.as_ref().filter(|claim| claim.create).map(|claim| &*claim.name)).await {
            Ok(released) => released.into_iter().filter(|_| O::CHILD_EVENTS).for_each(|name| {
                findings.wrote("Updated", format!("Released {VOLUME_CLAIM} {name}, which will outlive this object"));
            }),
            Err(error) => findings.failures.push(failure::<O>(spec, error)),
        }
        Some((named?, found))
    }

    /// The one exit of a reconcile: status, then Events, then what comes next.
    async fn report(&self, resource: &Resource<'_>, report: Report, findings: Findings) -> Result<Next, ApiError> {
        let (Context { api, resources, events, .. }, owner) = (&self.context, &resource.identity);
        let Report { status, event } = report;
        let (result, event) = match self.fights.delay(&owner.key, &resource.object.field("status"), &status) {
            Some((wait, warning)) => (Ok(next(&findings.failures, Next::After(wait))), warning),
            None => match resources.cache.write(&owner.key, api.update_status(O::KIND, resource.object, &status)).await
            {
                Ok(_) => (Ok(next(&findings.failures, Next::Done)), event),
                Err(error) => (Err(error), None),
            },
        };
        // One by one: nobody waits for them, and sent together they would take six connections for each worker.
        for Event { is_warning, reason, message } in findings.events.into_iter().chain(event) {
            if is_warning {
                tracing::warn!("{reason}: {message}");
                events.warning(owner, &reason, &message).await;
            } else {
                events.normal(owner, &reason, &message).await;
            }
        }
        result
    }

    fn resource<'a>(&'a self, object: &'a Object) -> Resource<'a> {
        Resource { object, identity: Identity::new(O::KIND, &object.meta), context: &self.context }
    }
}

/// The failure that is reported may wait for an edit while one behind it needs a retry.
fn next(failures: &[Failure], otherwise: Next) -> Next {
    failures.iter().fold(otherwise, |next, failure| match (next, failure.recovery) {
        (Next::Retry, _) | (_, Recovery::Edit | Recovery::Watch) => next,
        (Next::After(earlier), Recovery::After(wait)) => Next::After(earlier.min(wait)),
        (_, recovery) => recovery.into(),
    })
}
