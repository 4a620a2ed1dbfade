//! Releasing reservations that nobody needs, and evicting sharers that have none.
//!
//! The caches only say when to look. Each deletion rests on a live list, taken under the group's lock.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result};
use controller_core::{Delete, Key, Next, Worker};

use super::{cached_group, delete, live_pods, recovery};
use crate::context::{Context, POD};
use crate::groups::GroupKey;
use crate::view::{Pod, term};

/// No watch of ours shows the end of another scheduler's pod, so a group that only those hold is looked at by the clock.
const UNWATCHED_SHARER_INTERVAL: Duration = Duration::from_secs(15);

/// What the caches give grounds for.
#[derive(Default, PartialEq)]
struct Due {
    release: bool,
    eviction: bool,
}

fn due(ctx: &Context, key: &GroupKey, may_evict: bool) -> Due {
    let term = term::group(&key.group);
    // An attempt outlasts its open request, and a bound pod its attempt. In this order no hand-over is missed.
    let wanted = !ctx.requests.indexed(&term).is_empty() || ctx.groups.has_attempt(&key.group);
    let pods = cached_group(ctx, key);
    let is_cordoned = || ctx.nodes.get(&Key::cluster(&key.node)).is_some_and(|node| node.cordoned);
    Due {
        release: !wanted && !ctx.rules.unused(&pods, &key.group).is_empty(),
        eviction: may_evict && !ctx.rules.unprotected(&pods, &key.group).is_empty() && !is_cordoned(),
    }
}

/// Releases and evicts for one group. With nothing to delete it makes no request and takes no lock.
pub(super) async fn settle(ctx: &Context, key: &GroupKey, may_evict: bool, worker: &mut Worker) -> Result<Next> {
    if due(ctx, key, may_evict) == Due::default() {
        return Ok(Next::Done);
    }
    let _lock = ctx.groups.lock(&key.group, worker).await;
    let due = due(ctx, key, may_evict);
    if due == Due::default() {
        return Ok(Next::Done);
    }
    let pods = live_pods(ctx, &key.node).await?;
    if due.eviction {
        let sharers = ctx.rules.unprotected(&pods, &key.group);
        let why = format!("it uses GPU group {} on node {}, which no reservation pod holds", key.group, key.node);
        if !recovery::may_succeed(ctx, key, &pods).await? {
            evict(ctx, key, &sharers, why).await?;
        } else if ctx.api.is_dry_run() {
            evict(ctx, key, &sharers, format!("only if that GPU cannot be reserved again: {why}")).await?;
        }
    }
    if due.release {
        for reservation in ctx.rules.unused(&pods, &key.group) {
            let why = format!("GPU group {} on node {} has no sharer and no open request", key.group, key.node);
            delete(ctx, &reservation, "released", &why).await?;
        }
        if ctx.rules.has_sharer(&pods, &key.group) {
            return Ok(Next::After(UNWATCHED_SHARER_INTERVAL));
        }
    }
    Ok(Next::Done)
}

async fn evict(ctx: &Context, key: &GroupKey, sharers: &[Arc<Pod>], why: String) -> Result<()> {
    if sharers.is_empty() {
        return Ok(());
    }
    // A drain removes the reservation too, and then it is for the sharers' disruption budgets to decide.
    if ctx.read(&ctx.nodes, &Key::cluster(&key.node)).await?.is_none_or(|node| node.cordoned) {
        return Ok(());
    }
    for pod in sharers {
        let name = pod.id.key();
        ctx.api.explain(POD, &name, || why.clone());
        match ctx.api.delete(POD, &name, Delete::uid(&pod.id.uid)).await {
            Ok(Some(terminating)) => ctx.pods.record(&terminating),
            Ok(None) => ctx.pods.record_deleted(&name, &pod.id.uid),
            // Another pod has the name now.
            Err(error) if error.is_conflict() => continue,
            Err(error) => return Err(error).with_context(|| format!("cannot evict pod {name}")),
        }
        ctx.metrics.deletions.with_label_values(&["evicted"]).inc();
        if !ctx.api.is_dry_run() {
            tracing::warn!("evicted pod {name}: {why}");
        }
    }
    Ok(())
}
