//! The state of one attempt to bind one pod, and how it waits: without a worker, and only while the bind is wanted.

use std::sync::Arc;

use anyhow::{Result, ensure};
use controller_core::{Identity, Key, Worker};
use tokio::time::{Instant, timeout, timeout_at};

use crate::context::Context;
use crate::groups::Assignment;
use crate::names;
use crate::signals::Topic;
use crate::view::{Needs, Open, Pod, Request};

/// A request that has failed more often than this in a row gets an Event.
const SILENT_RETRIES: u32 = 3;

pub(crate) struct Attempt {
    pub ctx: Arc<Context>,
    pub worker: Worker,
    pub request: Arc<Request>,
    pub open: Arc<Open>,
    /// The newest copy that this attempt has seen.
    pub pod: Arc<Pod>,
    pub needs: Arc<Needs>,
    /// The device of each group, in the order of the groups.
    pub assignments: Vec<Assignment>,
    /// What plugins add to the GPU container's environment.
    pub environment: Vec<(&'static str, String)>,
    /// What plugins add to the pod's annotations, through the Binding.
    pub annotations: Vec<(String, String)>,
    /// The device claims that this attempt has set out to allocate.
    pub allocated_claims: Vec<String>,
    /// The step under way, which is the `reason` in the metrics if it fails.
    pub step: &'static str,
    /// It has waited for the cluster, so what it read at the start may be old.
    pub waited: bool,
    /// When a Binding was last sent that got no definite answer, and so may yet land.
    pub unanswered_binding: Option<Instant>,
    /// The caches' epoch when the steps began.
    epoch: Option<u64>,
}

pub(crate) enum Outcome {
    Bound(Arc<Pod>),
    /// Only a pod that is the request's own, and unbound, is told of the failure.
    Failed {
        step: &'static str,
        error: String,
        pod: Option<Arc<Pod>>,
    },
    /// The request or its pod went away, and there is nobody to report to.
    Abandoned,
}

/// The request was deleted or closed by someone else.
#[derive(Debug, thiserror::Error)]
#[error("the request was withdrawn")]
pub(crate) struct Withdrawn;

/// The connection was lost during the attempt. If etcd was restored meanwhile, what the attempt has prepared is gone.
#[derive(Debug, thiserror::Error)]
#[error("the connection to the API server was lost")]
pub(crate) struct Disconnected;

impl Attempt {
    pub fn new(
        ctx: &Arc<Context>,
        worker: Worker,
        request: &Arc<Request>,
        open: &Arc<Open>,
        pod: Arc<Pod>,
        needs: Arc<Needs>,
    ) -> Self {
        Self {
            ctx: ctx.clone(),
            worker,
            request: request.clone(),
            open: open.clone(),
            pod,
            needs,
            assignments: Vec::new(),
            environment: Vec::new(),
            annotations: Vec::new(),
            allocated_claims: Vec::new(),
            step: "pod",
            waited: false,
            unanswered_binding: None,
            epoch: ctx.process.cache_epoch(),
        }
    }

    /// After [`Disconnected`]: waits until the caches are filled again, and forgets what the steps had found.
    pub async fn start_over(&mut self) {
        self.assignments.clear();
        self.environment.clear();
        self.annotations.clear();
        self.worker.release_during(self.ctx.process.relisted()).await;
        (self.epoch, self.waited) = (self.ctx.process.cache_epoch(), true);
    }

    pub fn check_connected(&self) -> Result<()> {
        ensure!(self.epoch.is_some() && self.epoch == self.ctx.process.cache_epoch(), Disconnected);
        Ok(())
    }

    /// Waits until `done`, which is asked again whenever a topic changes. `false` means that the deadline came first.
    pub async fn wait(&mut self, mut topics: Vec<Topic>, deadline: Instant, done: impl Fn() -> bool) -> Result<bool> {
        topics.push(Topic::Pod(self.pod.id.key()));
        let listener = self.ctx.triggers.signals.listen(topics);
        loop {
            self.check_wanted()?;
            if done() {
                return Ok(true);
            }
            self.waited = true;
            if self.worker.release_during(timeout_at(deadline, listener.changed())).await.is_err() {
                return Ok(false);
            }
        }
    }

    /// Fails once the caches show that the request or the pod has gone.
    pub(crate) fn check_wanted(&self) -> Result<()> {
        ensure!(self.ctx.is_open(&self.request), Withdrawn);
        let cached = self.ctx.pods.get(&self.pod.id.key());
        let present = cached.is_some_and(|now| now.id.uid == self.pod.id.uid && !now.terminating);
        ensure!(present || !self.ctx.watches(&self.pod), "the pod was deleted");
        Ok(())
    }

    /// For a request that is not fresh from the watch, the cache's word is not enough: it may have been closed or
    /// deleted, and the scheduler may have given its capacity to others.
    pub(crate) async fn confirm_wanted(&self) -> Result<()> {
        let (ctx, id) = (&self.ctx, &self.request.id);
        let inherited = ctx.elected.get().is_some_and(|elected| self.open.seen < *elected);
        if self.waited || inherited || self.open.status.failed_attempts.is_some() {
            let now = ctx.read(&ctx.requests, &id.key()).await?.filter(|now| now.id.uid == id.uid);
            if now.is_none() {
                ctx.requests.record_deleted(&id.key(), &id.uid);
            }
            ensure!(now.is_some_and(|now| now.open.is_some()), Withdrawn);
        }
        self.check_wanted()
    }
}

/// The pauses between the tries of a request that must not be given up lightly.
#[derive(Default)]
pub(crate) struct Retries {
    pub count: u32,
}

impl Retries {
    /// Logs a failure. Once it has lasted, also says on the object why it waits.
    pub async fn explain(&self, ctx: &Context, subject: &Identity, failure: String) {
        let message = format!("{failure}; the binder keeps trying");
        tracing::warn!("{message}");
        if self.count == SILENT_RETRIES {
            ctx.events.warning(subject, names::DELAY_REASON, &message).await;
        }
    }

    /// Ends early if the pod or its request changes, since that may settle the matter.
    pub async fn pause(&mut self, ctx: &Context, pod: &Key, worker: &mut Worker) {
        let listener = ctx.triggers.signals.listen(vec![Topic::Pod(pod.clone())]);
        worker.back_off(timeout(ctx.backoff.jittered(self.count), listener.changed())).await.ok();
        self.count = self.count.saturating_add(1);
    }
}
