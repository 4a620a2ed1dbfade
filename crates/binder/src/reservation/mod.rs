//! Reservation pods: making, joining, replacing and releasing them.

mod acquire;
mod devices;
mod pod;
mod recovery;
mod release;
mod tolerations;

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context as _, Result, bail, ensure};
use controller_core::{Delete, Key, Next, Selection, Worker};
use serde_json::json;
use tokio::time::Instant;

pub(crate) use self::acquire::{acquire, check_still_held};
use crate::attempt::Attempt;
use crate::context::{Context, POD};
use crate::groups::GroupKey;
use crate::signals::Topic;
use crate::view::{Pod, term};

/// How many pods may have a name of one group: its replacements, and those that it has handed to other groups.
const NAMES: u32 = 32;

/// One pass of the release queue.
pub(crate) async fn review(ctx: Arc<Context>, key: GroupKey, mut worker: Worker) -> Next {
    let may_evict = ctx.triggers.take_eviction(&key);
    let recovered = recovery::advance(&ctx, &key, &mut worker).await;
    let settled = release::settle(&ctx, &key, may_evict, &mut worker).await;
    let repaired = tolerations::repair(&ctx, &key).await;
    // The occasion to evict lasts until the search for the GPU has failed.
    if may_evict && (settled.is_err() || ctx.groups.unheld.get(&key).is_some_and(|search| search.goes_on)) {
        ctx.triggers.allow_eviction(key.clone());
    }
    let mut next = Next::Done;
    for result in [recovered, settled, repaired.map(|()| Next::Done)] {
        match result {
            Ok(Next::After(wait)) => ctx.triggers.releases.push_after(key.clone(), wait),
            Ok(_) => {}
            Err(error) => {
                tracing::warn!("{error:#}");
                next = Next::Retry;
            }
        }
    }
    next
}

/// The same under `plan`, where the search for a lost GPU is only described.
pub(crate) async fn preview(ctx: &Context, key: &GroupKey) -> Result<()> {
    recovery::preview(ctx, key).await?;
    release::settle(ctx, key, true, &mut Worker::alone()).await?;
    tolerations::repair(ctx, key).await
}

/// Frees the node's unused GPUs before a bind: the scheduler counts them as free already.
pub(crate) async fn settle_node(attempt: &mut Attempt) -> Result<()> {
    let (ctx, node) = (attempt.ctx.clone(), attempt.request.node.clone());
    let is_unheld = |key: &GroupKey| ctx.rules.is_unheld(&cached_group(&ctx, key), &key.group);
    let keys = groups_of(cached(&ctx, &term::node(&node)));
    for key in &keys {
        release::settle(&ctx, key, true, &mut attempt.worker).await?;
        if is_unheld(key) {
            ctx.triggers.review_with_eviction(key.clone());
        }
    }
    // A search takes GPUs that the scheduler counts as free, and a whole-GPU pod could be given the one that is in use.
    let is_searched = |key: &GroupKey| recovery::is_under_way(&ctx, key);
    if !attempt.open.spec.is_fraction() && keys.iter().any(is_searched) {
        let (topic, deadline) = (Topic::Node(Key::cluster(&node)), Instant::now() + ctx.config.allocation_timeout());
        attempt.wait(vec![topic], deadline, || !keys.iter().any(is_searched)).await?;
    }
    Ok(())
}

/// Every group that has a reservation pod or a sharer.
pub(crate) fn known_groups(ctx: &Context) -> BTreeSet<GroupKey> {
    groups_of(ctx.reservations.all().into_iter().chain(ctx.pods.all()).map(|(_, pod)| pod))
}

fn groups_of(pods: impl IntoIterator<Item = Arc<Pod>>) -> BTreeSet<GroupKey> {
    let mut keys = BTreeSet::new();
    for pod in pods.into_iter().filter(|pod| pod.is_bound()) {
        keys.extend(pod.groups().map(|group| GroupKey::new(&pod.node, group)));
    }
    keys
}

/// The cached reservation pods and sharers under an index term.
fn cached(ctx: &Context, term: &str) -> Vec<Arc<Pod>> {
    ctx.reservations.indexed(term).into_iter().chain(ctx.pods.indexed(term)).map(|(_, pod)| pod).collect()
}

fn cached_group(ctx: &Context, key: &GroupKey) -> Vec<Arc<Pod>> {
    let mut pods = cached(ctx, &term::group(&key.group));
    pods.retain(|pod| *pod.node == *key.node);
    pods
}

/// The pods on a node that have a group, whichever scheduler they have, from one consistent list.
async fn live_pods(ctx: &Context, node: &str) -> Result<Vec<Arc<Pod>>> {
    let selection = Selection::all().fields(format!("spec.nodeName={node}"));
    let objects =
        ctx.api.list(POD, &selection).await.with_context(|| format!("cannot list the pods of node {node}"))?;
    let mut pods = objects.iter().map(|object| ctx.record_pod(object)).collect::<Result<Vec<_>>>()?;
    pods.retain(|pod| pod.sharing.is_some());
    Ok(pods)
}

/// Gives the new pod, or the one that has its name already. The caller holds the group's lock.
///
/// `wanted` is the device that the group's sharers use, if it has any.
async fn create(ctx: &Context, key: &GroupKey, wanted: Option<&str>, mode: Option<&str>) -> Result<Arc<Pod>> {
    let is_handed_over = |pod: &Pod| pod.wanted_device().is_some() && pod.sole_group() != Some(&key.group);
    let is_taken = |pod: &Pod| wanted.is_some() || is_handed_over(pod);
    for number in 0..NAMES {
        let name = Key::new(&ctx.config.namespace, &pod::name(key, number));
        if ctx.reservations.get(&name).is_some_and(|pod| is_taken(&pod)) {
            continue;
        }
        let reply = ctx.api.create(POD, &json!(pod::render(&ctx.config, key, name.name(), wanted, mode))).await;
        ctx.groups.surveys.occupy(key);
        let found = match reply {
            Ok(made) => return ctx.record_pod(&made),
            Err(error) if error.is_already_exists() => {
                ctx.read_pod(&name).await?.with_context(|| format!("reservation pod {name} vanished"))?
            }
            Err(error) => return Err(error).with_context(|| format!("cannot create reservation pod {name}")),
        };
        if !is_taken(&found) {
            let ours = found.sole_group() == Some(&key.group) && *found.node == *key.node && !found.is_finished();
            ensure!(ours || found.terminating, "pod {name} exists but does not reserve this group");
            return Ok(found);
        }
    }
    bail!("{NAMES} reservation pods in a row got a GPU that another group uses")
}

/// Deletes a reservation pod. The caller holds its group's lock.
async fn delete(ctx: &Context, pod: &Pod, reason: &str, why: &str) -> Result<()> {
    let key = pod.id.key();
    ctx.api.explain(POD, &key, || why.into());
    let result = ctx.api.delete(POD, &key, Delete::uid(&pod.id.uid).grace_seconds(0)).await;
    match result {
        Ok(Some(lingering)) => ctx.reservations.record(&lingering),
        Err(error) if !error.is_conflict() => {
            if error.is_uncertain() {
                ctx.groups.doubt(pod);
            }
            return Err(error).with_context(|| format!("cannot delete reservation pod {key}"));
        }
        // A conflict means that another pod has the name now, so this one is gone too.
        _ => ctx.reservations.record_deleted(&key, &pod.id.uid),
    }
    ctx.groups.resolve(pod);
    ctx.triggers.signals.raise(&Topic::Group(pod.sole_group().unwrap_or_default().into()));
    ctx.metrics.deletions.with_label_values(&[reason]).inc();
    tracing::info!("deleted reservation pod {key}: {why}");
    Ok(())
}
