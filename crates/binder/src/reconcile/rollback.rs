//! Ending an attempt that met an error. Nothing is undone until a live read shows that the pod is not bound.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Error, Result};
use controller_core::ApiError;

use super::{already_bound, labels};
use crate::attempt::{Attempt, Outcome, Retries, Withdrawn};
use crate::plugins::{Plugin, Plugins};
use crate::view::Pod;

/// The scheduler gets the capacity back only after the rollback, so that does not go on for ever.
const UNDO_RETRIES: u32 = 2;
/// By default, the API server gives up on a request after this long.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) async fn conclude(attempt: &mut Attempt, plugins: &Plugins, cause: Error) -> Outcome {
    let mut pod = live_pod(attempt).await;
    if let Some(sent) = attempt.unanswered_binding.filter(|_| pod.as_ref().is_some_and(|pod| !pod.is_bound())) {
        // That Binding can no longer be sent again to find out, so it is given the time to land.
        attempt.worker.release_during(tokio::time::sleep_until(sent + REQUEST_TIMEOUT)).await;
        pod = live_pod(attempt).await;
    }
    match &pod {
        Some(pod) if pod.is_bound() => return already_bound(&attempt.request, pod.clone()),
        Some(pod) => attempt.pod = pod.clone(),
        None => {}
    }

    let (ctx, mut error) = (attempt.ctx.clone(), format!("{cause:#}"));
    let plugins = plugins.iter().rev().map(|plugin| Part::Plugin(plugin.as_ref()));
    let parts: Vec<_> = plugins.chain(pod.is_some().then_some(Part::Labels)).collect();
    for part in parts {
        if let Err(left) = undo(attempt, part).await {
            tracing::warn!("the rollback is incomplete: {left:#}");
            error = format!("{error}; in the rollback: {left:#}");
        }
    }

    // A pod that was gone from the start fails its request. One that went during a wait takes the request with it.
    let pod_left = attempt.waited && pod.as_ref().is_none_or(|pod| pod.terminating);
    if pod_left || cause.is::<Withdrawn>() || !ctx.is_open(&attempt.request) {
        return Outcome::Abandoned;
    }
    Outcome::Failed { step: attempt.step, error, pod }
}

/// The attempt's own pod, or `None` if it is gone or replaced.
pub(super) async fn live_pod(attempt: &mut Attempt) -> Option<Arc<Pod>> {
    let (key, mut retries) = (attempt.pod.id.key(), Retries::default());
    loop {
        match attempt.ctx.read_pod(&key).await {
            Ok(pod) => return pod.filter(|pod| pod.id.uid == attempt.pod.id.uid),
            Err(error) => retries.explain(&attempt.ctx, &attempt.pod.identity(), format!("{error:#}")).await,
        }
        retries.pause(&attempt.ctx, &key, &mut attempt.worker).await;
    }
}

#[derive(Clone, Copy)]
enum Part<'a> {
    Plugin(&'a dyn Plugin),
    Labels,
}

async fn undo(attempt: &mut Attempt, part: Part<'_>) -> Result<()> {
    let may_pass = |error: &Error| error.downcast_ref().is_some_and(ApiError::is_uncertain);
    let mut retries = Retries::default();
    loop {
        let result = match part {
            Part::Plugin(plugin) => plugin.undo(attempt).await,
            Part::Labels => labels::set(attempt, &BTreeMap::new()).await,
        };
        if retries.count == UNDO_RETRIES || !result.as_ref().is_err_and(may_pass) {
            return result;
        }
        retries.pause(&attempt.ctx, &attempt.pod.id.key(), &mut attempt.worker).await;
    }
}
