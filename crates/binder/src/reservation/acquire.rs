//! Getting the device behind each of a request's groups: join a reservation, or make one and wait for its answer.

use std::sync::Arc;

use anyhow::{Context as _, Result, bail, ensure};
use controller_core::Selection;
use tokio::time::Instant;

use super::{cached_group, create, delete, devices, live_pods};
use crate::attempt::Attempt;
use crate::context::{Context, POD, view};
use crate::groups::{Assignment, GroupKey};
use crate::signals::Topic;
use crate::view::Pod;

/// How far one group has come.
enum Progress {
    Assigned(Assignment),
    /// Its reservation pod has not answered yet.
    Starting(Arc<Pod>),
}

/// The devices of the request's groups, in their order.
pub(crate) async fn acquire(attempt: &mut Attempt) -> Result<Vec<Assignment>> {
    let deadline = Instant::now() + attempt.ctx.config.allocation_timeout();
    let keys: Vec<_> = attempt.request.groups.iter().map(|group| GroupKey::new(&attempt.request.node, group)).collect();
    let about = |key: &GroupKey| format!("GPU group {}", key.group);

    // All pods are started before the first wait, so that they come up side by side.
    let mut groups = Vec::new();
    for key in &keys {
        groups.push(join_or_create(attempt, key, deadline, false).await.with_context(|| about(key))?);
    }
    while let Some((index, asked)) = next_decided(attempt, &groups, deadline).await? {
        let key = &keys[index];
        check_answered(attempt, key, &asked, deadline).await.with_context(|| about(key))?;
        groups[index] = join_or_create(attempt, key, deadline, true).await.with_context(|| about(key))?;
    }
    let assignment = |progress| if let Progress::Assigned(assignment) = progress { Some(assignment) } else { None };
    Ok(groups.into_iter().filter_map(assignment).collect())
}

/// Waits until one of the unanswered pods answers or ends, or the time is up. `None` if all groups have their device.
async fn next_decided(
    attempt: &mut Attempt,
    groups: &[Progress],
    deadline: Instant,
) -> Result<Option<(usize, Arc<Pod>)>> {
    let ctx = attempt.ctx.clone();
    let waiting = groups.iter().enumerate().filter_map(|(index, progress)| match progress {
        Progress::Starting(pod) => Some((index, pod.clone())),
        Progress::Assigned(_) => None,
    });
    let Some(first) = waiting.clone().next() else { return Ok(None) };
    let is_decided = |pod: &Pod| cached_now(&ctx, pod).is_none_or(|now| now.device().is_some() || now.is_finished());
    let decided = || waiting.clone().find(|(_, pod)| is_decided(pod));
    let topics = attempt.request.groups.iter().cloned().map(Topic::Group).collect();
    attempt.wait(topics, deadline, || decided().is_some()).await?;
    Ok(Some(decided().unwrap_or(first)))
}

/// A reservation can be lost while an attempt waits for something else. Its successor may get another GPU.
pub(crate) fn check_still_held(ctx: &Context, assignments: &[Assignment]) -> Result<()> {
    for reservation in assignments.iter().filter_map(|assignment| assignment.reservation.as_ref()) {
        let held = cached_now(ctx, reservation)
            .is_some_and(|now| now.holds_gpu() && now.sole_group() == reservation.sole_group());
        ensure!(held, "reservation pod {} ended before the pod could be bound", reservation.id.key());
    }
    Ok(())
}

fn is_starting(ctx: &Context, reservation: &Pod) -> bool {
    let is_alive = !reservation.is_finished() && !reservation.terminating && !ctx.groups.is_doubted(reservation);
    is_alive && reservation.group_device().is_none()
}

fn cached_now(ctx: &Context, reservation: &Pod) -> Option<Arc<Pod>> {
    ctx.reservations.get(&reservation.id.key()).filter(|now| now.id.uid == reservation.id.uid)
}

/// `is_new` says that this attempt has waited for the reservation pod, whatever sharers the cache may still show.
async fn join_or_create(attempt: &mut Attempt, key: &GroupKey, deadline: Instant, is_new: bool) -> Result<Progress> {
    let ctx = attempt.ctx.clone();
    loop {
        let lock = ctx.groups.lock(&key.group, &mut attempt.worker).await;
        // Read before the list, which may miss a pod that is bound, and its attempt ended, while the reply is on its way.
        let assigned = ctx.groups.assignments.device_of(key);
        let mut pods = cached_group(&ctx, key);
        if usable(&ctx, key, &pods).is_none() {
            pods = survey(attempt, key).await?;
        }
        let reservation = match usable(&ctx, key, &pods) {
            Some(found) => found,
            None => {
                let in_use =
                    if assigned.is_some() { assigned.clone() } else { devices::in_use(&ctx, key, &pods).await? };
                if let Some(device) = in_use {
                    return Ok(Progress::Assigned(ctx.groups.assignments.add(key, &device, None)));
                }
                replace(attempt, key, &pods).await?
            }
        };
        if reservation.terminating {
            // A finalizer keeps its predecessor, and with it the name.
            drop(lock);
            let gone = || cached_now(&ctx, &reservation).is_none();
            let in_time = attempt.wait(vec![Topic::Group(key.group.clone())], deadline, gone).await?;
            let name = reservation.id.key();
            ensure!(in_time && Instant::now() < deadline, "reservation pod {name} is still being deleted");
            continue;
        }
        let Some(device) = reservation.device() else { return Ok(Progress::Starting(reservation)) };
        let is_first = assigned.is_none() && (is_new || !ctx.rules.has_sharer(&pods, &key.group));
        let assignment = ctx.groups.assignments.add(key, device, Some(reservation.clone()));
        // The device plugin offers the GPU of a group that has lost its reservation to whoever asks next.
        match if is_first { devices::other_user(&ctx, key, device).await? } else { None } {
            Some(other) => {
                // Or a third group that reports this device would take it for ours.
                drop(assignment);
                devices::hand_over(&ctx, &reservation, &other).await?;
            }
            None => return Ok(Progress::Assigned(assignment)),
        }
    }
}

/// Clears away the reservation pods of a group that nobody uses, and gives one that is new or about to be gone.
async fn replace(attempt: &Attempt, key: &GroupKey, pods: &[Arc<Pod>]) -> Result<Arc<Pod>> {
    let ctx = &attempt.ctx;
    ensure!(
        !ctx.rules.has_sharer(pods, &key.group),
        "pods share it but no reservation pod holds it, and a new one could get another GPU than theirs"
    );
    let (successors, spent): (Vec<_>, Vec<_>) =
        ctx.rules.reservations(pods, &key.group).into_iter().partition(|pod| is_starting(ctx, pod));
    for spent in spent {
        delete(ctx, &spent, "replaced", "it no longer holds its GPU").await?;
    }
    if let Some(successor) = successors.into_iter().next() {
        return Ok(successor);
    }
    check_no_scale_up(ctx).await?;
    create(ctx, key, None, attempt.open.spec.compute_mode(&key.group)).await
}

/// The node's pods, live; or the cached ones, if another attempt's list has just shown none of this group.
async fn survey(attempt: &Attempt, key: &GroupKey) -> Result<Vec<Arc<Pod>>> {
    let groups = &attempt.ctx.groups;
    let _lock = groups.lock_survey(&key.node).await;
    if groups.surveys.is_vacant(key, attempt.open.seen) {
        return Ok(cached_group(&attempt.ctx, key));
    }
    groups.surveys.start(&key.node);
    let pods = live_pods(&attempt.ctx, &key.node).await?;
    groups.surveys.complete(&key.node, pods.iter().flat_map(|pod| pod.groups()));
    Ok(pods)
}

/// The pod that holds the group's GPU or, if none has ever had one, a pod that has yet to answer.
fn usable(ctx: &Context, key: &GroupKey, pods: &[Arc<Pod>]) -> Option<Arc<Pod>> {
    let mut found = ctx.rules.reservations(pods, &key.group);
    found.retain(|pod| !ctx.groups.is_doubted(pod));
    let has_device = found.iter().any(|pod| pod.group_device().is_some());
    found.into_iter().find(|pod| pod.holds_gpu() || !(has_device || pod.terminating))
}

async fn check_no_scale_up(ctx: &Context) -> Result<()> {
    let is_waiting = |pod: &Pod| pod.unschedulable && !pod.terminating;
    if !ctx.scaling_pods.all().iter().any(|(_, pod)| is_waiting(pod)) {
        return Ok(());
    }
    let selection = Selection::all().namespace(&ctx.config.scale_adjust_namespace);
    for object in ctx.api.list(POD, &selection).await.context("cannot list the scaling pods")? {
        let pod: Arc<Pod> = view(&object)?;
        ensure!(!is_waiting(&pod), "a scale-up is under way (pod {}), so no new GPU is reserved", object.meta.key);
    }
    Ok(())
}

/// After the wait: fails unless the pod has answered. It is then deleted, unless it holds a GPU for sharers.
async fn check_answered(attempt: &mut Attempt, key: &GroupKey, asked: &Pod, deadline: Instant) -> Result<()> {
    let (ctx, name) = (attempt.ctx.clone(), asked.id.key());
    // Another waiter may be giving up on it at this moment.
    let _lock = ctx.groups.lock(&key.group, &mut attempt.worker).await;
    ensure!(!ctx.groups.is_doubted(asked), "reservation pod {name} is being deleted");
    if cached_now(&ctx, asked).is_some_and(|now| now.device().is_some()) {
        return Ok(());
    }
    let pods = live_pods(&ctx, &key.node).await?;
    let now = pods.iter().find(|now| now.id.uid == asked.id.uid);
    let why = match now {
        Some(now) if now.device().is_some() => return Ok(()),
        Some(now) if now.is_finished() => match now.sharing.as_ref().filter(|sharing| !sharing.verdict.is_empty()) {
            Some(sharing) => format!("finished without reporting a GPU: {}", sharing.verdict),
            None => "finished without reporting a GPU".into(),
        },
        None if Instant::now() < deadline => "vanished without reporting a GPU".into(),
        _ => format!("timed out: it reported no GPU within {:?}", ctx.config.allocation_timeout()),
    };
    // If this fails, the release rule takes over when the request closes.
    if let Some(now) = now.filter(|_| !ctx.rules.has_sharer(&pods, &key.group))
        && let Err(error) = delete(&ctx, now, "unanswered", &why).await
    {
        tracing::warn!("{error:#}");
    }
    bail!("reservation pod {name} {why}")
}
