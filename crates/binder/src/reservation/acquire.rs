//! Getting the device behind each of a request's groups: join a reservation, or make one and wait for its answer.

use std::sync::Arc;

use anyhow::{Context as _, Result, bail, ensure};
use controller_core::{Key, Selection};
use serde_json::json;
use tokio::time::Instant;

use super::{GroupKey, delete, live_pods, pod};
use crate::attempt::Attempt;
use crate::context::{Context, POD, view};
use crate::signals::Topic;
use crate::view::{Pod, term};

/// The answered reservation pods of the request's groups, in their order.
pub(crate) async fn acquire(attempt: &mut Attempt) -> Result<Vec<Arc<Pod>>> {
    let deadline = Instant::now() + attempt.ctx.config.allocation_timeout();
    let keys: Vec<_> = attempt.request.groups.iter().map(|group| GroupKey::new(&attempt.request.node, group)).collect();
    let about = |key: &GroupKey| format!("GPU group {}", key.group);

    // All pods are started before the first wait, so that they come up side by side.
    let mut reservations = Vec::new();
    for key in &keys {
        reservations.push(join_or_create(attempt, key, deadline).await.with_context(|| about(key))?);
    }
    while let Some(index) = next_decided(attempt, &reservations, deadline).await? {
        let key = &keys[index];
        reservations[index] = match answer(attempt, key, &reservations[index], deadline).await {
            Ok(spent) if !holds_gpu(&spent) => join_or_create(attempt, key, deadline).await,
            answered => answered,
        }
        .with_context(|| about(key))?;
    }
    Ok(reservations)
}

/// Waits until one of the unanswered pods answers or ends, or the time is up. `None` if all hold their GPU.
async fn next_decided(attempt: &mut Attempt, asked: &[Arc<Pod>], deadline: Instant) -> Result<Option<usize>> {
    let ctx = attempt.ctx.clone();
    let mut waiting = (0..asked.len()).filter(|&index| !holds_gpu(&asked[index])).peekable();
    let Some(&first) = waiting.peek() else { return Ok(None) };
    let is_decided = |pod| cached_now(&ctx, pod).is_none_or(|now| now.device().is_some() || now.is_finished());
    let decided = || waiting.clone().find(|&index| is_decided(&asked[index]));
    let topics = attempt.request.groups.iter().cloned().map(Topic::Group).collect();
    attempt.wait(topics, deadline, || decided().is_some()).await?;
    Ok(Some(decided().unwrap_or(first)))
}

/// A reservation can be lost while an attempt waits for something else. Its successor may get another GPU.
pub(crate) fn check_still_held(ctx: &Context, reservations: &[Arc<Pod>]) -> Result<()> {
    for reservation in reservations {
        let held = cached_now(ctx, reservation).is_some_and(|now| holds_gpu(&now));
        ensure!(held, "reservation pod {} ended before the pod could be bound", reservation.id.key());
    }
    Ok(())
}

fn holds_gpu(reservation: &Pod) -> bool {
    reservation.device().is_some() && !reservation.is_finished() && !reservation.terminating
}

fn is_starting(ctx: &Context, key: &GroupKey, reservation: &Pod) -> bool {
    let is_alive = !reservation.is_finished() && !reservation.terminating && !ctx.groups.is_doubted(reservation);
    is_alive && reservation.device().is_none() && *reservation.node == *key.node
}

fn cached_now(ctx: &Context, reservation: &Pod) -> Option<Arc<Pod>> {
    ctx.reservations.get(&reservation.id.key()).filter(|now| now.id.uid == reservation.id.uid)
}

/// Gives a reservation pod that either holds its GPU or has not answered yet.
async fn join_or_create(attempt: &mut Attempt, key: &GroupKey, deadline: Instant) -> Result<Arc<Pod>> {
    let ctx = attempt.ctx.clone();
    loop {
        let lock = ctx.groups.lock(&key.group, &mut attempt.worker).await;
        let cached: Vec<_> =
            ctx.reservations.indexed(&term::group(&key.group)).into_iter().map(|(_, pod)| pod).collect();
        if let Some(found) = usable(&ctx, key, &cached) {
            return Ok(found);
        }
        let pods = survey(attempt, key).await?;
        if let Some(found) = usable(&ctx, key, &pods) {
            return Ok(found);
        }
        ensure!(
            !ctx.rules.has_sharer(&pods, &key.group),
            "pods share it but no reservation pod holds it, and a new one could get another GPU than theirs"
        );
        let (spent, successors): (Vec<_>, Vec<_>) =
            ctx.rules.reservations(&pods, &key.group).into_iter().partition(|pod| !is_starting(&ctx, key, pod));
        for spent in spent {
            delete(&ctx, &spent, "replaced", "it no longer holds its GPU").await?;
        }
        if let Some(successor) = successors.into_iter().next() {
            return Ok(successor);
        }
        check_no_scale_up(&ctx).await?;
        let made = create(attempt, key).await?;
        if !made.terminating {
            return Ok(made);
        }

        // A finalizer keeps its predecessor, and with it the name.
        drop(lock);
        let gone = || cached_now(&ctx, &made).is_none();
        let in_time = attempt.wait(vec![Topic::Group(key.group.clone())], deadline, gone).await?;
        ensure!(in_time && Instant::now() < deadline, "reservation pod {} is still being deleted", made.id.key());
    }
}

/// The node's pods, live; or none, if another attempt's list has just shown that none is of this group.
async fn survey(attempt: &mut Attempt, key: &GroupKey) -> Result<Vec<Arc<Pod>>> {
    let groups = &attempt.ctx.groups;
    let _lock = groups.lock_survey(&key.node, &mut attempt.worker).await;
    if groups.surveys.is_vacant(key, attempt.open.seen) {
        return Ok(Vec::new());
    }
    groups.surveys.start(&key.node);
    let pods = live_pods(&attempt.ctx, &key.node).await?;
    groups.surveys.complete(&key.node, pods.iter().flat_map(|pod| pod.groups()));
    Ok(pods)
}

/// Older releases could leave several pods for a group. One that has answered is the one in use.
fn usable(ctx: &Context, key: &GroupKey, pods: &[Arc<Pod>]) -> Option<Arc<Pod>> {
    let mut found = ctx.rules.reservations(pods, &key.group);
    found.retain(|pod| *pod.node == *key.node && !ctx.groups.is_doubted(pod));
    let answered = found.iter().any(|pod| pod.device().is_some());
    found.into_iter().find(|pod| holds_gpu(pod) || !answered)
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

/// Gives the new pod, or the one that has its name already.
async fn create(attempt: &Attempt, key: &GroupKey) -> Result<Arc<Pod>> {
    let ctx = &attempt.ctx;
    let tolerations = attempt.needs.tolerations.as_ref().map(|raw| serde_json::from_str(raw.get())).transpose()?;
    let name = Key::new(&ctx.config.namespace, &pod::name(key));
    let mut body = json!(pod::render(&ctx.config, key, tolerations));
    if let Some(mode) = attempt.open.spec.compute_mode(&key.group) {
        body["metadata"]["annotations"][crate::names::COMPUTE_MODE_ANNOTATION] = mode.into();
    }
    let reply = ctx.api.create(POD, &body).await;
    ctx.groups.surveys.occupy(key);
    let made = match reply {
        Ok(made) => ctx.record_pod(&made)?,
        Err(error) if error.is_already_exists() => {
            ctx.read_pod(&name).await?.with_context(|| format!("reservation pod {name} vanished"))?
        }
        Err(error) => return Err(error).with_context(|| format!("cannot create reservation pod {name}")),
    };
    let ours = made.sole_group() == Some(&key.group) && *made.node == *key.node && !made.is_finished();
    ensure!(ours || made.terminating, "pod {name} exists but does not reserve this group");
    Ok(made)
}

/// After the wait: gives the pod if it has answered. Otherwise it is deleted, unless it holds a GPU for sharers.
async fn answer(attempt: &mut Attempt, key: &GroupKey, asked: &Pod, deadline: Instant) -> Result<Arc<Pod>> {
    let (ctx, name) = (attempt.ctx.clone(), asked.id.key());
    // Another waiter may be giving up on it at this moment.
    let _lock = ctx.groups.lock(&key.group, &mut attempt.worker).await;
    ensure!(!ctx.groups.is_doubted(asked), "reservation pod {name} is being deleted");
    if let Some(answered) = cached_now(&ctx, asked).filter(|now| now.device().is_some()) {
        return Ok(answered);
    }
    let pods = live_pods(&ctx, &key.node).await?;
    let now = pods.iter().find(|now| now.id.uid == asked.id.uid);
    let why = match now {
        Some(now) if now.device().is_some() => return Ok(now.clone()),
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
