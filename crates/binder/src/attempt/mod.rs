//! One attempt to bind one pod: prepare its GPUs, volumes and claims, then send the Binding.

mod binding;
mod labels;
mod preview;
mod rollback;
mod wait;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use controller_core::{Key, Next, Worker};
use tokio::time::Instant;

pub(crate) use self::preview::preview;
pub(crate) use self::wait::Retries;
use crate::context::Context;
use crate::reservation::{self, InFlight};
use crate::status;
use crate::view::{Needs, Node, Open, Pod, Request};

pub(crate) struct Attempt {
    pub ctx: Arc<Context>,
    pub worker: Worker,
    pub request: Arc<Request>,
    pub open: Arc<Open>,
    /// The newest copy that this attempt has seen.
    pub pod: Arc<Pod>,
    pub needs: Arc<Needs>,
    /// The answered reservation pods, in the order of the groups.
    pub reservations: Vec<Arc<Pod>>,
    /// What plugins add to the GPU container's environment.
    pub environment: Vec<(&'static str, String)>,
    /// What plugins add to the pod's annotations, through the Binding.
    pub annotations: Vec<(String, String)>,
    /// The device claims that this attempt has set out to allocate.
    pub allocated_claims: Vec<String>,
    /// The step under way, which is the `reason` in the metrics if it fails.
    step: &'static str,
    /// It has waited for the cluster, so what it read at the start may be old.
    waited: bool,
}

pub(crate) enum Outcome {
    Bound(Arc<Pod>),
    /// Only a pod that is the request's own, and unbound, is told of the failure.
    Failed {
        step: &'static str,
        error: String,
        pod: Option<Arc<Pod>>,
    },
    /// The request or its pod went away, and there is nobody to report to.
    Abandoned,
}

/// One pass of the bind queue.
pub(crate) async fn reconcile(ctx: Arc<Context>, pod: Key, worker: Worker) -> Next {
    let due_in = |(request, _): &(Arc<Request>, Arc<Open>)| ctx.triggers.due_in(request);
    let next = || ctx.open_requests(&pod).into_iter().min_by_key(due_in);
    let mut result = Next::Done;
    if let Some((request, open)) = next().filter(|next| due_in(next).is_zero()) {
        let (started, in_flight) = (Instant::now(), InFlight::new(&ctx, &request));
        let (outcome, mut worker) = run(&ctx, &request, &open, worker).await;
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

async fn run(ctx: &Arc<Context>, request: &Arc<Request>, open: &Arc<Open>, worker: Worker) -> (Outcome, Worker) {
    let pod = match find_pod(ctx, request, open).await {
        Ok(pod) => pod,
        Err(error) => return (Outcome::Failed { step: "pod", error: format!("{error:#}"), pod: None }, worker),
    };
    let Some(needs) = pod.needs.clone() else { return (already_bound(request, pod), worker) };
    let mut attempt = Attempt {
        ctx: ctx.clone(),
        worker,
        request: request.clone(),
        open: open.clone(),
        pod,
        needs,
        reservations: Vec::new(),
        environment: Vec::new(),
        annotations: Vec::new(),
        allocated_claims: Vec::new(),
        step: "pod",
        waited: false,
    };
    let outcome = match attempt.steps().await {
        Ok(outcome) => outcome,
        Err(error) => Box::pin(rollback::conclude(&mut attempt, error)).await,
    };
    (outcome, attempt.worker)
}

/// The cached copy will do only if nothing in it speaks against the bind: the scheduler's view may be newer.
async fn find_pod(ctx: &Context, request: &Request, open: &Open) -> Result<Arc<Pod>> {
    let key = open.pod_key(request);
    let is_the_one = |pod: &Pod| open.owner.as_deref().is_none_or(|owner| *owner == *pod.id.uid);
    let is_ready = |pod: &Pod| match &pod.needs {
        Some(needs) => check(ctx, request, open, pod, needs).is_ok(),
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

async fn find_node(ctx: &Context, request: &Request) -> Result<Arc<Node>> {
    let key = Key::cluster(&request.node);
    match ctx.nodes.get(&key) {
        Some(node) => Ok(node),
        None => ctx.read(&ctx.nodes, &key).await?.with_context(|| format!("node {key} not found")),
    }
}

/// What can be told from request and pod alone, before a GPU is reserved for nothing.
fn check(ctx: &Context, request: &Request, open: &Open, pod: &Pod, needs: &Needs) -> Result<()> {
    ensure!(!pod.terminating, "the pod is being deleted");
    open.check()?;
    labels::wanted(request, needs)?;
    ctx.plugins.iter().try_for_each(|plugin| plugin.check(open, needs))
}

fn already_bound(request: &Request, pod: Arc<Pod>) -> Outcome {
    if pod.node == request.node {
        return Outcome::Bound(pod);
    }
    let error = format!("pod {} is already bound to node {}", pod.id.key(), pod.node);
    Outcome::Failed { step: "pod", error, pod: None }
}

impl Attempt {
    async fn steps(&mut self) -> Result<Outcome> {
        let (ctx, request) = (self.ctx.clone(), self.request.clone());
        self.step = "node";
        let node = find_node(&ctx, &request).await?;

        self.step = "input";
        check(&ctx, &request, &self.open, &self.pod, &self.needs)?;

        self.step = "release";
        Box::pin(reservation::settle_node(&ctx, &request.node, &mut self.worker)).await?;

        self.step = "reservation";
        self.reservations = Box::pin(reservation::acquire(self)).await?;
        self.step = "labels";
        let labels = labels::wanted(&request, &self.needs)?;
        Box::pin(labels::set(self, &labels)).await?;

        self.environment = ctx.plugins.iter().filter_map(|plugin| plugin.environment(&self.open, &node)).collect();
        for plugin in &ctx.plugins {
            self.step = plugin.name();
            self.check_wanted()?;
            plugin.prepare(self).await?;
        }

        self.step = "binding";
        self.confirm_wanted().await?;
        reservation::check_still_held(&ctx, &self.reservations)?;
        binding::send(self).await?;
        Ok(Outcome::Bound(self.pod.clone()))
    }
}
