//! How an attempt waits: without a worker, and no longer than anybody wants the bind.

use anyhow::{Result, ensure};
use controller_core::{Key, Worker};
use tokio::time::{Instant, timeout, timeout_at};

use super::Attempt;
use crate::context::Context;
use crate::signals::Topic;

/// The request was deleted or closed by someone else.
#[derive(Debug, thiserror::Error)]
#[error("the request was withdrawn")]
pub(super) struct Withdrawn;

impl Attempt {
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
            if self.worker.aside(timeout_at(deadline, listener.changed())).await.is_err() {
                return Ok(false);
            }
        }
    }

    /// Fails once the caches show that the request or the pod has gone.
    pub(super) fn check_wanted(&self) -> Result<()> {
        ensure!(self.ctx.is_open(&self.request), Withdrawn);
        let cached = self.ctx.pods.get(&self.pod.id.key());
        let present = cached.is_some_and(|now| now.id.uid == self.pod.id.uid && !now.terminating);
        ensure!(present || !self.ctx.watches(&self.pod), "the pod was deleted");
        Ok(())
    }

    /// For a request that is not fresh from the watch, the cache's word is not enough: it may have been closed or
    /// deleted, and the scheduler may have given its capacity to others.
    pub(super) async fn confirm_wanted(&self) -> Result<()> {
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
    /// Ends early if the pod or its request changes, since that may settle the matter.
    pub async fn pause(&mut self, ctx: &Context, pod: &Key, worker: &mut Worker) {
        let listener = ctx.triggers.signals.listen(vec![Topic::Pod(pod.clone())]);
        worker.aside(timeout(ctx.backoff.delay(self.count), listener.changed())).await.ok();
        self.count = self.count.saturating_add(1);
    }
}
