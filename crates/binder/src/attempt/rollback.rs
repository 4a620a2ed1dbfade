//! Ending an attempt that met an error. Nothing is undone until a live read shows that the pod is not bound.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Error, Result};
use controller_core::ApiError;

use super::wait::Withdrawn;
use super::{Attempt, Outcome, Retries, already_bound, labels};
use crate::plugins::Plugin;
use crate::view::Pod;

/// The scheduler gets the capacity back only after the rollback, so that does not go on for ever.
const UNDO_RETRIES: u32 = 2;

pub(super) async fn conclude(attempt: &mut Attempt, cause: Error) -> Outcome {
    let pod = live_pod(attempt).await;
    match &pod {
        Some(pod) if pod.is_bound() => return already_bound(&attempt.request, pod.clone()),
        Some(pod) => attempt.pod = pod.clone(),
        None => {}
    }

    let (ctx, mut error) = (attempt.ctx.clone(), format!("{cause:#}"));
    let plugins = ctx.plugins.iter().rev().map(|plugin| Part::Plugin(plugin.as_ref()));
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
async fn live_pod(attempt: &mut Attempt) -> Option<Arc<Pod>> {
    let (key, mut retries) = (attempt.pod.id.key(), Retries::default());
    loop {
        match attempt.ctx.read_pod(&key).await {
            Ok(pod) => return pod.filter(|pod| pod.id.uid == attempt.pod.id.uid),
            Err(error) => tracing::warn!("{error:#}; nothing is rolled back until it can be read"),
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
