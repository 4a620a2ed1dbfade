//! From the outcome of a pass to the resource's status and Event.

pub mod gauge;
mod rollout;

use controller_core::{
    Failure,
    conditions::{Change, Conditions},
    operator::{Event, Report},
};
use serde_json::{Value, json};

pub use self::rollout::Rollout;

// Each is a state, a condition's reason and an Event's reason. The first and the last are also the conditions' types.
const READY: &str = "Ready";
const NOT_READY: &str = "NotReady";
const FAILED: &str = "Failed";

/// `old` is the stored status, and `rollout` that of the Deployment called `name`, if it is ours. A new state, or a new
/// message of a failure, is worth an Event.
pub fn report(
    name: &str,
    old: &Value,
    generation: i64,
    rollout: Option<&Rollout>,
    failure: Option<&Failure>,
) -> Report {
    let pending = rollout.map_or_else(|| Some("it is yet to be made".to_owned()), Rollout::pending);
    let (state, message) = match (failure, pending) {
        (Some(failure), _) => (FAILED, failure.message.clone()),
        (None, Some(pending)) => (NOT_READY, format!("Waiting for Deployment {name}: {pending}")),
        (None, None) => (READY, format!("Deployment {name} has rolled out")),
    };
    let mut conditions = Conditions::read(old, generation);
    conditions.set(READY, state == READY, state, &message);
    let failure_changed = match failure {
        Some(failure) => conditions.set(FAILED, true, failure.reason, &message) != Change::None,
        None => {
            conditions.set(FAILED, false, READY, "");
            false
        }
    };
    let status = json!({
        "state": state,
        "availableReplicas": rollout.map_or(0, Rollout::available),
        "conditions": conditions.into_vec(),
    });
    let is_news = failure_changed || old["state"] != state;
    Report { status, event: is_news.then(|| Event { is_warning: state == FAILED, reason: state.into(), message }) }
}

#[cfg(test)]
mod tests {
    use controller_core::Object;

    use super::*;

    fn rollout(available: i64) -> Rollout {
        let status =
            json!({"observedGeneration": 1, "replicas": 2, "updatedReplicas": 2, "availableReplicas": available});
        Rollout::of(&Object::parse(&json!({"spec": {"replicas": 2}, "status": status}).to_string()).unwrap())
    }

    fn report(old: &Value, available: i64, failure: Option<&str>) -> Report {
        let failure = failure.map(|message| Failure::waiting(crate::reason::CLAIM, message));
        super::report("tuner", old, 7, Some(&rollout(available)), failure.as_ref())
    }

    #[test]
    fn each_situation_has_its_state_and_conditions() {
        for (available, failure, expected) in [
            (2, None, json!(["Ready", ["Ready", "True", "Ready"], ["Failed", "False", "Ready"]])),
            (1, None, json!(["NotReady", ["Ready", "False", "NotReady"], ["Failed", "False", "Ready"]])),
            (2, Some("gone"), json!(["Failed", ["Ready", "False", "Failed"], ["Failed", "True", "PVCFailed"]])),
        ] {
            let status = report(&Value::Null, available, failure).status;
            let row = |index: usize| ["type", "status", "reason"].map(|field| &status["conditions"][index][field]);
            assert_eq!(json!([status["state"], row(0), row(1)]), expected);
            assert_eq!(status["availableReplicas"], available);
            assert_eq!(status["conditions"][1]["observedGeneration"], 7);
        }
    }

    #[test]
    fn only_a_new_state_or_a_new_failure_is_news() {
        let mut old = Value::Null;
        for (available, failure, is_news) in [
            (0, None, true),
            (1, None, false),
            (2, None, true),
            (2, None, false),
            (2, Some("one"), true),
            (1, Some("one"), false),
            (1, Some("two"), true),
            (2, None, true),
        ] {
            let report = report(&old, available, failure);
            assert_eq!(report.event.is_some(), is_news, "{available} available, {failure:?}");
            old = report.status;
        }
    }

    #[test]
    fn the_transition_time_moves_with_the_status_only() {
        const LONG_AGO: &str = "2020-01-01T00:00:00Z";
        let mut old = report(&Value::Null, 0, None).status;
        (0..2).for_each(|index| old["conditions"][index]["lastTransitionTime"] = LONG_AGO.into());
        let new = report(&old, 0, Some("gone")).status;
        assert_eq!(new["conditions"][0]["lastTransitionTime"], LONG_AGO);
        assert_ne!(new["conditions"][1]["lastTransitionTime"], LONG_AGO);
    }
}
