//! From what a pass found to the status that says so.

use controller_core::conditions::{Change, Conditions};
use controller_core::operator::{Event, Report};
use controller_core::{Failure, Object};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::api::{PodCounts, ServerStatus};
use crate::render;

const AVAILABLE: &str = "Available";
const NIM_FOUND: &str = "CompoundAINimFound";
const REQUEST_FOUND: &str = "CompoundAINimRequestFound";
const YATAI_SYNCED: &str = "YataiSynced";

/// What a condition is to say.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub holds: bool,
    pub reason: &'static str,
    pub message: String,
}

impl Verdict {
    pub fn new(holds: bool, reason: &'static str, message: impl ToString) -> Self {
        Self { holds, reason, message: message.to_string() }
    }

    pub fn found(kind: controller_core::Kind, name: &str, found: bool) -> Self {
        match found {
            true => Self::new(true, "Found", format_args!("{kind} {name:?} exists")),
            false => Self::new(false, "NotFound", format_args!("{kind} {name:?} does not exist")),
        }
    }
}

/// What a pass learnt about one of the lesser conditions.
#[derive(Default)]
pub enum Finding {
    /// The condition stays as it is.
    #[default]
    Unknown,
    /// The condition goes.
    NotApplicable,
    Known(Verdict),
}

#[derive(Default)]
pub struct Findings {
    pub nim: Finding,
    pub request: Finding,
    pub store: Finding,
    pub scaled_to_zero: bool,
    pub fault: Option<Failure>,
}

/// The status of the server's Deployment.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Rollout {
    #[serde(flatten)]
    pub pods: PodCounts,
    conditions: Vec<Value>,
}

impl Rollout {
    pub fn of(deployment: &Object) -> Self {
        Self::deserialize(deployment.field("status")).unwrap_or_default()
    }

    fn trouble(&self) -> Option<&str> {
        let message = |(type_, status)| {
            self.conditions.iter().find(|it| it["type"] == type_ && it["status"] == status)?["message"].as_str()
        };
        [("ReplicaFailure", "True"), ("Progressing", "False")].into_iter().find_map(message)
    }
}

/// A new status or reason of `Available` is worth an Event.
pub fn report(object: &Object, findings: &Findings, rollout: Option<&Rollout>, url: String) -> Report {
    let mut conditions = Conditions::read(&object.field("status"), object.meta.generation);
    let Verdict { holds, reason, message } = availability(findings, rollout);
    let changed = conditions.set(AVAILABLE, holds, reason, &message) >= Change::Reason;
    let event = changed.then(|| Event { is_warning: findings.fault.is_some(), reason: reason.into(), message });
    for (type_, finding) in
        [(NIM_FOUND, &findings.nim), (REQUEST_FOUND, &findings.request), (YATAI_SYNCED, &findings.store)]
    {
        match finding {
            Finding::Unknown => {}
            Finding::NotApplicable => conditions.remove(type_),
            Finding::Known(verdict) => _ = conditions.set(type_, verdict.holds, verdict.reason, &verdict.message),
        }
    }
    let status = ServerStatus {
        conditions: conditions.into_vec(),
        pod_selector: render::pod_selector(object.meta.key.name()),
        observed_generation: Some(object.meta.generation),
        service: rollout.map(|rollout| rollout.pods),
        url,
    };
    Report { status: json!(status), event }
}

fn availability(findings: &Findings, rollout: Option<&Rollout>) -> Verdict {
    if let Some(fault) = &findings.fault {
        Verdict::new(false, fault.reason, fault)
    } else if findings.scaled_to_zero {
        Verdict::new(true, "ScaledToZero", "spec.replicas is 0")
    } else if rollout.is_some_and(|rollout| rollout.pods.available_replicas > 0) {
        Verdict::new(true, "DeploymentReady", "at least one pod is available")
    } else {
        let trouble = rollout.and_then(Rollout::trouble).map(|why| format!(": {why}")).unwrap_or_default();
        Verdict::new(false, "DeploymentNotReady", format_args!("no pod is available{trouble}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fault;

    fn verdict(findings: Findings, deployment_status: Value) -> (bool, &'static str, String) {
        let verdict = availability(&findings, Some(&Rollout::deserialize(deployment_status).unwrap()));
        (verdict.holds, verdict.reason, verdict.message)
    }

    #[test]
    fn a_fault_outranks_zero_replicas_which_outrank_the_pods() {
        let ready = json!({"availableReplicas": 1});
        let faulty = Findings { scaled_to_zero: true, fault: Some(fault::claim_not_found("c")), ..Default::default() };
        assert!(matches!(verdict(faulty, ready.clone()), (false, "PVCNotFound", _)));
        let zero = Findings { scaled_to_zero: true, ..Default::default() };
        assert!(matches!(verdict(zero, ready.clone()), (true, "ScaledToZero", _)));
        assert!(matches!(verdict(Findings::default(), ready), (true, "DeploymentReady", _)));
    }

    #[test]
    fn a_stuck_deployment_is_quoted() {
        let message =
            |conditions| verdict(Findings::default(), json!({"readyReplicas": 1, "conditions": conditions})).2;
        let progress = |status| json!({"type": "Progressing", "status": status, "message": "timed out"});
        let refused = json!({"type": "ReplicaFailure", "status": "True", "message": "exceeded quota"});
        assert_eq!(message(json!([progress("True")])), "no pod is available");
        assert_eq!(message(json!([progress("False")])), "no pod is available: timed out");
        assert_eq!(message(json!([progress("False"), refused])), "no pod is available: exceeded quota");
    }
}
