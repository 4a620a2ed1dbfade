//! Holding a GPU again after its reservation pod has ended under running sharers, as in a reboot of the node.
//!
//! A pod cannot ask for a particular GPU. So one replacement after another is made until one reports the wanted device.
//! The others stay meanwhile, or the device plugin would offer their GPUs again.

use std::sync::Arc;

use anyhow::Result;
use controller_core::{Key, Next, Patch, Worker};
use serde_json::json;
use tokio::time::Instant;

use super::{cached_group, create, delete, devices, live_pods};
use crate::context::{Context, NODE, POD};
use crate::groups::{GroupKey, Search};
use crate::names;
use crate::signals::Topic;
use crate::view::Pod;

/// Replacement pods for one lost reservation. That is enough to go through every GPU of the largest nodes.
const TRIES: u32 = 16;

/// Takes the group's next step. While its GPU is held, that is none, and costs no request.
pub(super) async fn advance(ctx: &Context, key: &GroupKey, worker: &mut Worker) -> Result<Next> {
    let pods = cached_group(ctx, key);
    let has_leftovers = ctx.rules.reservations(&pods, &key.group).iter().any(|pod| is_leftover(pod));
    if !has_leftovers && !ctx.rules.is_unheld(&pods, &key.group) && ctx.groups.unheld.get(key).is_none() {
        return Ok(Next::Done);
    }
    let lock = ctx.groups.lock(&key.group, worker).await;
    let pods = live_pods(ctx, &key.node).await?;
    let wake_binds = || ctx.triggers.signals.raise(&Topic::Node(Key::cluster(&key.node)));
    if !ctx.rules.is_unheld(&pods, &key.group) {
        let discarded = discard_surplus(ctx, key, &pods).await;
        let holder = ctx.groups.unheld.remove(key).and(ctx.rules.holder(&pods, &key.group));
        drop(lock);
        wake_binds();
        if let Some(holder) = holder {
            let message = format!("Reservation pod {} holds the GPU of group {} again", holder.id.key(), key.group);
            tracing::info!("{message}");
            for sharer in ctx.rules.sharers(&pods, &key.group) {
                ctx.events.normal(&sharer.identity(), "GpuHeldAgain", &message).await;
            }
        }
        return discarded.map(|()| Next::Done);
    }

    let device = devices::in_use(ctx, key, &pods).await?;
    let before = ctx.groups.unheld.get(key);
    let mut search = before.clone().unwrap_or_default();
    let next = step(ctx, key, &pods, device.as_deref(), &mut search).await;
    let is_ours = device.is_some() && ctx.rules.reservation_elsewhere(&pods, &key.group).is_none();
    search.goes_on = is_ours && (search.active || search.tries < TRIES);
    ctx.groups.unheld.set(key, search.clone());
    // What follows writes to the sharers' namespaces, where a webhook may hang.
    drop(lock);
    wake_binds();

    let warning = match before {
        None => Some(describe(ctx, key, &pods, device.as_deref())),
        Some(before) if before.goes_on && !search.goes_on && is_ours => {
            Some(format!("{}; none of {TRIES} new reservation pods got it", key.unheld_message(device.as_deref())))
        }
        Some(_) => None,
    };
    warning.iter().for_each(|message| tracing::warn!("{message}"));
    if let Some(device) = device.filter(|_| is_ours && (warning.is_some() || !search.active)) {
        tell_sharers(ctx, key, &pods, &device, warning.as_deref()).await;
    }
    next
}

/// Whether the group's sharers are spared eviction because its GPU may yet be held again.
pub(super) async fn may_succeed(ctx: &Context, key: &GroupKey, pods: &[Arc<Pod>]) -> Result<bool> {
    match ctx.groups.unheld.get(key) {
        Some(search) => Ok(search.goes_on),
        None => Ok(devices::in_use(ctx, key, pods).await?.is_some()),
    }
}

/// Whether the search is taking the node's free GPUs, or is about to.
pub(super) fn is_under_way(ctx: &Context, key: &GroupKey) -> bool {
    match ctx.groups.unheld.get(key) {
        Some(search) => search.active || (search.goes_on && admits_gpu_pods(ctx, key)),
        None => ctx.rules.is_unheld(&cached_group(ctx, key), &key.group),
    }
}

fn admits_gpu_pods(ctx: &Context, key: &GroupKey) -> bool {
    ctx.nodes.get(&Key::cluster(&key.node)).is_some_and(|node| node.admits_gpu_pods)
}

/// Under `plan`: lists a GPU that is in use but not held.
pub(crate) async fn preview(ctx: &Context, key: &GroupKey) -> Result<()> {
    if !ctx.rules.is_unheld(&cached_group(ctx, key), &key.group) {
        return Ok(());
    }
    let pods = live_pods(ctx, &key.node).await?;
    if ctx.rules.is_unheld(&pods, &key.group) {
        let device = devices::in_use(ctx, key, &pods).await?;
        ctx.api.note_attempt(NODE, &Key::cluster(&key.node), describe(ctx, key, &pods, device.as_deref()));
    }
    Ok(())
}

/// A reservation pod that has ended, or a replacement that has not got the wanted device.
fn is_leftover(pod: &Pod) -> bool {
    !pod.terminating && (pod.is_finished() || (pod.wanted_device().is_some() && !pod.holds_gpu()))
}

fn is_replacement_in_vain(pod: &Pod) -> bool {
    !pod.terminating && pod.wanted_device().is_some_and(|wanted| pod.device() != Some(wanted))
}

/// Once the GPU is held again, or has no sharers left.
async fn discard_surplus(ctx: &Context, key: &GroupKey, pods: &[Arc<Pod>]) -> Result<()> {
    let holder = ctx.rules.holder(pods, &key.group);
    // Without a holder, a pod that has ended is the record of the device until the group is released.
    let is_surplus = |pod: &Pod| if holder.is_some() { is_leftover(pod) } else { is_replacement_in_vain(pod) };
    for pod in ctx.rules.reservations(pods, &key.group).iter().filter(|pod| is_surplus(pod)) {
        if !give_away(ctx, key, pod).await? {
            delete(ctx, pod, "replaced", "it does not hold the GPU that its group uses").await?;
        }
    }
    Ok(())
}

/// Hands a running replacement to the group whose GPU it got, if there is one.
async fn give_away(ctx: &Context, key: &GroupKey, pod: &Pod) -> Result<bool> {
    let Some(device) = pod.device().filter(|_| !pod.is_finished()) else { return Ok(false) };
    let Some(other) = devices::other_user(ctx, key, device).await? else { return Ok(false) };
    devices::hand_over(ctx, pod, &other).await.map(|()| true)
}

/// Why no replacement can be made now.
fn obstacle(ctx: &Context, key: &GroupKey, pods: &[Arc<Pod>], device: Option<&str>) -> Option<String> {
    if let Some(stray) = ctx.rules.reservation_elsewhere(pods, &key.group) {
        return Some(format!(
            "pod {} seems to be its reservation: check --resource-reservation-namespace",
            stray.id.key()
        ));
    }
    let reservations = ctx.rules.reservations(pods, &key.group);
    let is_undecided = |pod: &&Arc<Pod>| !pod.is_finished() && (pod.terminating || pod.group_device().is_none());
    if let Some(pod) = reservations.iter().find(is_undecided) {
        return Some(format!("reservation pod {} has yet to report a GPU or to end", pod.id.key()));
    }
    if device.is_none() {
        return Some("its sharers have no record of their device".into());
    }
    (!admits_gpu_pods(ctx, key)).then(|| "the node is cordoned or not ready, or offers no GPU".into())
}

fn describe(ctx: &Context, key: &GroupKey, pods: &[Arc<Pod>], device: Option<&str>) -> String {
    let outlook = match obstacle(ctx, key, pods, device) {
        Some(obstacle) => format!("the binder cannot reserve it yet, as {obstacle}"),
        None => "the binder tries to reserve it again".into(),
    };
    format!("{}; {outlook}", key.unheld_message(device))
}

/// If the reservation pod has ended, as opposed to being deleted, this also notes the device on the sharers. That spares
/// them eviction even if someone cleans the ended pod away.
async fn tell_sharers(ctx: &Context, key: &GroupKey, pods: &[Arc<Pod>], device: &str, warning: Option<&str>) {
    let has_ended =
        ctx.rules.reservations(pods, &key.group).iter().any(|pod| pod.is_finished() && pod.device() == Some(device));
    for sharer in ctx.rules.sharers(pods, &key.group).iter().filter(|pod| !pod.terminating) {
        if has_ended && sharer.noted_device(&key.group).is_none() {
            let annotations = json!({names::sharer_device_annotation(&key.group): device});
            let patch = json!({"metadata": {"uid": sharer.id.uid, "annotations": annotations}});
            match ctx.api.patch(POD, &sharer.id.key(), "", Patch::Merge, &patch).await {
                Ok(reply) => drop(ctx.record_pod(&reply)),
                Err(error) => tracing::warn!("cannot note its GPU on pod {}: {error}", sharer.id.key()),
            }
        }
        if let Some(message) = warning {
            ctx.events.warning(&sharer.identity(), names::UNHELD_REASON, message).await;
        }
    }
}

async fn step(
    ctx: &Context,
    key: &GroupKey,
    pods: &[Arc<Pod>],
    device: Option<&str>,
    search: &mut Search,
) -> Result<Next> {
    let was_active = std::mem::take(&mut search.active);
    let mut replacements = Vec::new();
    for pod in ctx.rules.reservations(pods, &key.group).into_iter().filter(|pod| is_replacement_in_vain(pod)) {
        if !give_away(ctx, key, &pod).await? {
            replacements.push(pod);
        }
    }
    let now = Instant::now();
    let is_refused = replacements.iter().any(|pod| pod.is_finished());
    if !is_refused && replacements.iter().any(|pod| pod.device().is_none()) {
        let deadline = search.until.filter(|_| was_active).unwrap_or(now + ctx.config.allocation_timeout());
        if now < deadline {
            (search.active, search.until) = (true, Some(deadline));
            return Ok(Next::After(deadline - now));
        }
        return pause(ctx, &replacements, search).await;
    }
    let device = device.filter(|_| search.tries < TRIES && !is_refused && obstacle(ctx, key, pods, device).is_none());
    let Some(device) = device else {
        return if replacements.is_empty() && !was_active {
            Ok(Next::Done)
        } else {
            pause(ctx, &replacements, search).await
        };
    };
    if let Some(later) = search.until.filter(|until| !was_active && now < *until) {
        return Ok(Next::After(later - now));
    }
    let mode = devices::compute_mode(ctx, key, pods).await?;
    // A refused create counts too, so that the bound holds whatever goes wrong.
    search.tries += 1;
    if let Err(error) = create(ctx, key, Some(device), mode.as_deref()).await {
        tracing::warn!("{error:#}");
        return pause(ctx, &replacements, search).await;
    }
    let wait = ctx.config.allocation_timeout();
    (search.active, search.until) = (true, Some(Instant::now() + wait));
    Ok(Next::After(wait))
}

/// Gives back the GPUs that the search has taken. It goes on later, since a device plugin can be slow to start.
async fn pause(ctx: &Context, taken: &[Arc<Pod>], search: &mut Search) -> Result<Next> {
    let wait = ctx.backoff.jittered(search.tries);
    search.until = Some(Instant::now() + wait);
    for pod in taken {
        delete(ctx, pod, "replaced", "it did not get the GPU that its group uses").await?;
    }
    Ok(if search.tries < TRIES { Next::After(wait) } else { Next::Done })
}
