//! Whether a Deployment has rolled out.

use controller_core::Object;
use serde::Deserialize;

/// What the Deployment controller has reported.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Observed {
    observed_generation: i64,
    replicas: i64,
    updated_replicas: i64,
    available_replicas: i64,
    conditions: Vec<Condition>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Condition {
    r#type: String,
    reason: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Wanted {
    replicas: i64,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Rollout {
    #[serde(skip)]
    generation: i64,
    spec: Wanted,
    status: Observed,
}

impl Rollout {
    /// One that cannot be read counts as not yet observed.
    pub fn of(deployment: &Object) -> Self {
        Self { generation: deployment.meta.generation.max(1), ..deployment.decode().unwrap_or_default() }
    }

    pub fn available(&self) -> i64 {
        self.status.available_replicas
    }

    /// What there still is to wait for.
    pub fn pending(&self) -> Option<String> {
        let Observed { observed_generation, replicas: total, updated_replicas: updated, .. } = self.status;
        let (wanted, available) = (self.spec.replicas, self.available());
        let stuck =
            |condition: &Condition| condition.r#type == "Progressing" && condition.reason == "ProgressDeadlineExceeded";
        Some(if observed_generation < self.generation {
            "its latest spec is yet to be observed".to_owned()
        } else if self.status.conditions.iter().any(stuck) {
            "it has exceeded its progress deadline; its pods' events say why".to_owned()
        } else if updated < wanted {
            format!("{updated} of {wanted} replicas are updated")
        } else if total > updated {
            format!("{} of its old replicas must still stop", total - updated)
        } else if available < updated {
            format!("{available} of {updated} updated replicas are available")
        } else {
            return None;
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn pending(status: Value) -> Option<String> {
        let deployment = json!({"metadata": {"generation": 2}, "spec": {"replicas": 3}, "status": status});
        Rollout::of(&Object::parse(&deployment.to_string()).unwrap()).pending()
    }

    #[test]
    fn the_first_thing_to_wait_for_gives_the_message() {
        let mut status = json!({
            "observedGeneration": 1,
            "conditions": [{"type": "Progressing", "reason": "ProgressDeadlineExceeded"}],
            "replicas": 5,
            "updatedReplicas": 2,
            "availableReplicas": 1,
        });
        for (message, field, mended) in [
            ("its latest spec is yet to be observed", "observedGeneration", json!(2)),
            ("it has exceeded its progress deadline; its pods' events say why", "conditions", json!([])),
            ("2 of 3 replicas are updated", "updatedReplicas", json!(3)),
            ("2 of its old replicas must still stop", "replicas", json!(3)),
            ("1 of 3 updated replicas are available", "availableReplicas", json!(3)),
        ] {
            assert_eq!(pending(status.clone()).as_deref(), Some(message));
            status[field] = mended;
        }
        assert_eq!(pending(status), None);
    }
}
