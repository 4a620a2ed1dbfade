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

    /// After a wait the caches' word is not enough: the scheduler may have given the capacity to others.
    pub(super) async fn confirm_wanted(&self) -> Result<()> {
        if self.waited {
            let now = self.ctx.read(&self.ctx.requests, &self.request.id.key()).await?;
            ensure!(now.is_some_and(|now| now.id.uid == self.request.id.uid && now.open.is_some()), Withdrawn);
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
