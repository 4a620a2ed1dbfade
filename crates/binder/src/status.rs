//! Reporting an outcome: the pod's Event and condition, then the request's status.
//!
//! The status comes last. After a crash the request is still open, and the next attempt completes the report.

use std::time::Duration;

use controller_core::{Backoff, Identity, Key, Patch, Worker, conditions, text};
use serde_json::{Value, json};

use crate::api::BindRequestStatus;
use crate::attempt::{Attempt, Outcome, Retries};
use crate::context::{Context, POD, REQUEST};
use crate::names;
use crate::view::{BoundCondition, Open, Pod, Request};

const ERROR_LIMIT: usize = 2048;
/// Between the attempts of a request with a `backoffLimit`.
const BETWEEN_ATTEMPTS: Backoff = Backoff::seconds(1, u32::MAX as u64);
/// The garbage collector takes a deleted pod's request. One that outlives this is attempted again, and fails.
const COLLECTION_TIME: Duration = Duration::from_secs(10);
/// A failed request keeps its capacity until its status is written, so its pod's condition is not waited for long.
const FAILURE_CONDITION_RETRIES: u32 = 2;

pub(crate) async fn report(ctx: &Context, request: &Request, open: &Open, outcome: Outcome, worker: &mut Worker) {
    let (pod_key, node) = (open.pod_key(request), &request.node);
    let condition = |status: &str, reason: &str, message: String| BoundCondition {
        status: status.into(),
        reason: reason.into(),
        message: message.into(),
    };
    match outcome {
        Outcome::Bound(pod) => {
            tracing::info!("bound to node {node}");
            ctx.metrics.ended("succeeded", "bound");
            let bound = condition("True", "Bound", format!("Pod bound successfully to node {node}"));
            tell_pod(ctx, &pod, &bound, u32::MAX, worker).await;
            write_status(ctx, request, &pod_key, &open.status.after_success(), worker).await;
        }
        Outcome::Failed { step, error, pod } => {
            let error = text::truncate(&error, ERROR_LIMIT);
            tracing::warn!("cannot bind to node {node}: {error}");
            ctx.metrics.ended("failed", step);
            if let Some(pod) = pod {
                let message = format!("Failed to bind pod {pod_key} to node {node}: {error}");
                tell_pod(ctx, &pod, &condition("False", "BindingError", message), FAILURE_CONDITION_RETRIES, worker)
                    .await;
            }
            let status = open.status.after_failure(&error, open.spec.backoff_limit);
            write_status(ctx, request, &pod_key, &status, worker).await;
            let earlier = open.status.failed_attempts.unwrap_or(0).clamp(0, 31);
            postpone(ctx, request, BETWEEN_ATTEMPTS.jittered(earlier as u32));
        }
        Outcome::Abandoned => {
            tracing::info!("stopped: the request was withdrawn or its pod deleted");
            ctx.metrics.ended("abandoned", "deleted");
            postpone(ctx, request, COLLECTION_TIME);
        }
    }
}

/// Says on the pod and on its request, which stays open, why the bind has to wait. It is said once for each pod.
pub(crate) async fn report_delay(attempt: &mut Attempt, pod: &Pod, cause: &str) {
    let Attempt { ctx, request, worker, .. } = attempt;
    let Some(current) = ctx.requests.get(&request.id.key()).filter(|now| now.id.uid == request.id.uid) else { return };
    let cause = text::truncate(cause, ERROR_LIMIT);
    if pod.bound_condition.as_ref().is_none_or(|condition| &*condition.reason != names::DELAY_REASON) {
        let message = format!("Waiting to bind pod {} to node {}: {cause}", pod.id.key(), request.node).into();
        let delayed = BoundCondition { status: "False".into(), reason: names::DELAY_REASON.into(), message };
        tell_pod(ctx, pod, &delayed, 0, worker).await;
    }
    if current.open.as_ref().is_some_and(|open| open.status.reason.is_empty()) {
        let patch =
            json!({"metadata": {"resourceVersion": current.id.version.to_string()}, "status": {"reason": cause}});
        match ctx.api.patch(REQUEST, &request.id.key(), "status", Patch::Merge, &patch).await {
            Ok(reply) => ctx.requests.record(&reply),
            Err(error) => tracing::warn!("cannot write the request's status: {error}"),
        }
    }
}

fn postpone(ctx: &Context, request: &Request, wait: Duration) {
    if ctx.is_open(request) {
        ctx.triggers.postpone(request, wait);
    }
}

/// The Event goes first: the condition records that both are done, so a crash may repeat an Event but never lose one.
async fn tell_pod(ctx: &Context, pod: &Pod, wanted: &BoundCondition, max_retries: u32, worker: &mut Worker) {
    let patch = condition_patch(pod, wanted);
    let subject = pod.identity();
    if &*wanted.status == "True" {
        if patch.is_some() {
            ctx.events.normal(&subject, &wanted.reason, &wanted.message).await;
        }
    } else if patch.is_some() || ctx.repeats.allow(&pod.id.uid) {
        ctx.events.warning(&subject, &wanted.reason, &wanted.message).await;
    }
    let Some(patch) = patch else { return };
    let mut retries = Retries::default();
    loop {
        let error = match ctx.api.patch(POD, &subject.key, "status", Patch::Strategic, &patch).await {
            Ok(reply) if ctx.watches(pod) => return ctx.pods.record(&reply),
            Ok(_) => return,
            Err(error) if error.is_not_found() => return,
            Err(error) => error,
        };
        retries
            .explain(ctx, &subject, format!("cannot set the pod's {} condition: {error}", names::BOUND_CONDITION))
            .await;
        let is_replaced =
            async || ctx.read_pod(&subject.key).await.is_ok_and(|now| now.is_none_or(|now| now.id.uid != pod.id.uid));
        if retries.count >= max_retries || error.code == Some(422) || (error.is_conflict() && is_replaced().await) {
            return;
        }
        retries.pause(ctx, &subject.key, worker).await;
    }
}

fn condition_patch(pod: &Pod, wanted: &BoundCondition) -> Option<Value> {
    let current = pod.bound_condition.as_deref();
    let BoundCondition { status, reason, message } = wanted;
    let mut condition = json!({"type": names::BOUND_CONDITION, "status": status, "reason": reason, "message": message});
    if current.is_none_or(|current| current.status != *status) {
        condition["lastTransitionTime"] = json!(conditions::now());
    }
    (current != Some(wanted)).then(|| json!({"metadata": {"uid": pod.id.uid}, "status": {"conditions": [condition]}}))
}

/// Tries until the status is written or the request is no longer open.
async fn write_status(ctx: &Context, request: &Request, pod: &Key, status: &BindRequestStatus, worker: &mut Worker) {
    let (key, mut version, mut retries) = (request.id.key(), request.id.version, Retries::default());
    let subject = Identity { kind: REQUEST, key: key.clone(), uid: request.id.uid.clone() };
    let reason = Some(&status.reason).filter(|reason| !reason.is_empty());
    let fields = json!({"phase": status.phase, "reason": reason, "failedAttempts": status.failed_attempts});
    loop {
        // A custom resource's status endpoint ignores the UID in a patch. The version pins it just as well.
        let metadata = json!({"uid": request.id.uid, "resourceVersion": version.to_string()});
        match ctx
            .api
            .patch(REQUEST, &key, "status", Patch::Merge, &json!({"metadata": metadata, "status": fields}))
            .await
        {
            Ok(reply) => return ctx.requests.record(&reply),
            // The first conflict only means that the request was edited during the attempt.
            Err(error) if error.is_conflict() && retries.count == 0 => retries.count += 1,
            Err(error) if error.is_not_found() => return ctx.requests.record_deleted(&key, &request.id.uid),
            Err(error) => {
                retries.explain(ctx, &subject, format!("cannot write the request's status: {error}")).await;
                ctx.events.write_failed(&subject, &error).await;
                retries.pause(ctx, pod, worker).await;
            }
        }
        match ctx.read(&ctx.requests, &key).await.map(|now| now.filter(|now| now.id.uid == request.id.uid)) {
            Ok(None) => return ctx.requests.record_deleted(&key, &request.id.uid),
            Ok(Some(now)) if now.open.as_ref().is_none_or(|open| open.status == *status) => return,
            Ok(Some(now)) => version = now.id.version,
            Err(error) => {
                retries.explain(ctx, &subject, format!("{error:#}")).await;
                retries.pause(ctx, pod, worker).await;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::view::decode;

    #[test]
    fn the_condition_is_patched_on_change_and_its_time_moves_with_the_status() {
        let current = json!({"type": "PodBound", "status": "False", "reason": "BindingError", "message": "a"});
        let pod: Pod = decode(json!({"metadata": {}, "status": {"conditions": [current]}}));
        let moves = |status: &str, message: &str| {
            let wanted =
                BoundCondition { status: status.into(), reason: "BindingError".into(), message: message.into() };
            condition_patch(&pod, &wanted)
                .map(|patch| patch["status"]["conditions"][0]["lastTransitionTime"].is_string())
        };
        assert_eq!([moves("False", "a"), moves("False", "b"), moves("True", "a")], [None, Some(false), Some(true)]);
    }
}
