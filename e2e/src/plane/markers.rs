//! Tells when the controllers that make pods have caught up, so that none makes one for an owner that a reset removed.
//!
//! Each follows its kind by one watch and has one worker. Once it answers a new object, it has seen every earlier
//! deletion, and the server has answered whatever it was sending.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::Plane;
use crate::sandbox::serial;
use crate::transport::JSON;
use crate::wait::eventually;

pub(super) const ONE_WORKER_EACH: &str =
    "--concurrent-deployment-syncs=1 --concurrent-replicaset-syncs=1 --concurrent-daemonset-syncs=1";
const PREFIX: &str = "e2e-reset-";

/// Whether this key of etcd holds a marker.
pub(super) fn is_marker(key: &str) -> bool {
    key.contains(&format!("/kube-system/{PREFIX}"))
}

/// Waits for the controllers of these resources. It leaves its markers behind, and they have no children.
pub(super) async fn catch_up(plane: &Plane, resources: &BTreeSet<String>) {
    let admin = plane.admin();
    let idle =
        [("deployments", json!({"paused": true})), ("replicasets", json!({"replicas": 0})), ("daemonsets", json!({}))];
    for (resource, mut spec) in idle.into_iter().filter(|(resource, _)| resources.contains(*resource)) {
        let name = format!("{PREFIX}{}", serial());
        let labels = json!({"marker": name});
        let pod = json!({"nodeSelector": labels, "containers": [{"name": "none", "image": "none"}]});
        spec["selector"] = json!({"matchLabels": labels});
        spec["template"] = json!({"metadata": {"labels": labels}, "spec": pod});
        let marker = json!({"metadata": {"name": name}, "spec": spec}).to_string();

        let path = format!("/apis/apps/v1/namespaces/kube-system/{resource}");
        eventually(&format!("the controller of {resource} to answer a marker"), async || {
            let (status, reply) = admin.call("GET", &format!("{path}/{name}"), JSON, Vec::new()).await.ok()?;
            if status == 404 {
                // A webhook that the reset has just removed can still refuse it.
                admin.call("POST", &path, JSON, marker.clone().into()).await.ok()?;
            }
            serde_json::from_slice::<Value>(&reply).ok()?["status"]["observedGeneration"].as_i64()
        })
        .await;
    }
}
