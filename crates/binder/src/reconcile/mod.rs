//! One attempt to bind one pod: prepare its GPUs, volumes and claims, then send the Binding.

mod binding;
mod labels;
mod preview;
mod rollback;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use controller_core::{Key, Next, Worker};
use tokio::time::Instant;

pub(crate) use self::preview::preview;
use crate::attempt::{Attempt, Disconnected, Outcome};
use crate::context::Context;
use crate::groups::{Assignment, GroupKey};
use crate::plugins::Plugins;
use crate::view::{Needs, Open, Pod, Request};
use crate::{reservation, status};

/// One pass of the bind queue.
pub(crate) async fn reconcile(ctx: Arc<Context>, plugins: Plugins, pod: Key, worker: Worker) -> Next {
    let due_in = |(request, _): &(Arc<Request>, Arc<Open>)| ctx.triggers.due_in(request);
    let next = || ctx.open_requests(&pod).into_iter().min_by_key(due_in);
    let mut result = Next::Done;
    if let Some((request, open)) = next().filter(|next| due_in(next).is_zero()) {
        let (started, in_flight) = (Instant::now(), InFlight::new(&ctx, &request));
        // The assignments last until the report has put the bound pod in the cache.
        let (outcome, mut worker, _assignments) = run(&ctx, &plugins, &request, &open, worker).await;
        // From here the open request holds its groups. Once it closes, the next bind must find them free.
        drop(in_flight);
        match outcome {
            Outcome::Bound(_) => ctx.metrics.bound(open.spec.is_fraction(), started.elapsed()),
            Outcome::Failed { .. } => result = Next::GiveUp,
            Outcome::Abandoned => {}
        }
        status::report(&ctx, &request, &open, outcome, &mut worker).await;
    }
    if let Some(next) = next() {
        ctx.triggers.binds.push_after(pod, due_in(&next).max(Duration::from_millis(10)));
    }
    result
}

/// Keeps a request's groups from being released while its attempt runs, even if the request is deleted.
struct InFlight<'a> {
    ctx: &'a Context,
    request: &'a Request,
}

impl<'a> InFlight<'a> {
    fn new(ctx: &'a Context, request: &'a Request) -> Self {
        request.groups.iter().for_each(|group| ctx.groups.attempt_started(group));
        Self { ctx, request }
    }
}

impl Drop for InFlight<'_> {
    fn drop(&mut self) {
        for group in self.request.groups.iter().filter(|group| self.ctx.groups.attempt_ended(group)) {
            self.ctx.triggers.releases.push(GroupKey::new(&self.request.node, group));
        }
    }
}

async fn run(
    ctx: &Arc<Context>,
    plugins: &Plugins,
    request: &Arc<Request>,
    open: &Arc<Open>,
    worker: Worker,
) -> (Outcome, Worker, Vec<Assignment>) {
    let pod = match find_pod(ctx, plugins, request, open).await {
        Ok(pod) => pod,
        Err(error) => {
            return (Outcome::Failed { step: "pod", error: format!("{error:#}"), pod: None }, worker, Vec::new());
        }
    };
    let Some(needs) = pod.needs.clone() else { return (already_bound(request, pod), worker, Vec::new()) };
    let mut attempt = Attempt::new(ctx, worker, request, open, pod, needs);
    let mut result = steps(&mut attempt, plugins).await;
    while result.as_ref().is_err_and(|error| error.is::<Disconnected>()) {
        result = Box::pin(repeat(&mut attempt, plugins)).await;
    }
    let outcome = match result {
        Ok(()) => Outcome::Bound(attempt.pod.clone()),
        Err(error) => Box::pin(rollback::conclude(&mut attempt, plugins, error)).await,
    };
    if !matches!(outcome, Outcome::Bound(_)) {
        attempt.assignments.clear();
    }
    (outcome, attempt.worker, attempt.assignments)
}

/// The cached copy will do only if nothing in it speaks against the bind: the scheduler's view may be newer.
async fn find_pod(ctx: &Context, plugins: &Plugins, request: &Request, open: &Open) -> Result<Arc<Pod>> {
    let key = open.pod_key(request);
    let is_the_one = |pod: &Pod| open.owner.as_deref().is_none_or(|owner| *owner == *pod.id.uid);
    let is_ready = |pod: &Pod| match &pod.needs {
        Some(needs) => check(plugins, request, open, pod, needs).is_ok(),
        // A pod never changes its node, but without an owner the name could be another pod's by now.
        None => open.owner.is_some() && pod.node == request.node,
    };
    if let Some(cached) = ctx.pods.get(&key).filter(|pod| is_the_one(pod) && is_ready(pod)) {
        return Ok(cached);
    }
    let pod = ctx.read_pod(&key).await?.with_context(|| format!("pod {key} not found"))?;
    ensure!(is_the_one(&pod), "pod {key} was replaced: its UID {} is not that of the request's owner", pod.id.uid);
    Ok(pod)
}

async fn find_node(ctx: &Context, request: &Request) -> Result<()> {
    let key = Key::cluster(&request.node);
    if ctx.nodes.get(&key).is_none() {
        ctx.read(&ctx.nodes, &key).await?.with_context(|| format!("node {key} not found"))?;
    }
    Ok(())
}

/// What can be told from request and pod alone, before a GPU is reserved for nothing.
fn check(plugins: &Plugins, request: &Request, open: &Open, pod: &Pod, needs: &Needs) -> Result<()> {
    ensure!(!pod.terminating, "the pod is being deleted");
    open.check()?;
    labels::wanted(request, needs)?;
    plugins.iter().try_for_each(|plugin| plugin.check(open, needs))
}

fn already_bound(request: &Request, pod: Arc<Pod>) -> Outcome {
    if pod.node == request.node {
        return Outcome::Bound(pod);
    }
    let error = format!("pod {} is already bound to node {}", pod.id.key(), pod.node);
    Outcome::Failed { step: "pod", error, pod: None }
}

async fn steps(attempt: &mut Attempt, plugins: &Plugins) -> Result<()> {
    let (ctx, request) = (attempt.ctx.clone(), attempt.request.clone());
    attempt.step = "node";
    find_node(&ctx, &request).await?;

    attempt.step = "input";
    check(plugins, &request, &attempt.open, &attempt.pod, &attempt.needs)?;
    for plugin in plugins.iter() {
        attempt.step = plugin.name();
        plugin.inspect(attempt).await?;
    }

    attempt.step = "release";
    Box::pin(reservation::settle_node(attempt)).await?;

    attempt.step = "reservation";
    attempt.assignments = Box::pin(reservation::acquire(attempt)).await?;
    attempt.step = "labels";
    let labels = labels::wanted(&request, &attempt.needs)?;
    Box::pin(labels::set(attempt, &labels)).await?;

    for plugin in plugins.iter() {
        attempt.step = plugin.name();
        attempt.check_wanted()?;
        plugin.prepare(attempt).await?;
    }

    attempt.step = "binding";
    binding::send(attempt).await
}

/// Takes all steps again after a lost connection. Each finds what it has done before, if that is still there.
async fn repeat(attempt: &mut Attempt, plugins: &Plugins) -> Result<()> {
    attempt.start_over().await;
    attempt.confirm_wanted().await?;
    attempt.pod = rollback::live_pod(attempt).await.context("the pod was deleted")?;
    attempt.needs = attempt.pod.needs.clone().context("the pod was bound meanwhile")?;
    steps(attempt, plugins).await
}
