//! Objects for unit tests, all of the domain `UID`. An object's own UID is its name.

use serde_json::{Value, json};

use super::*;
use crate::api::{CliqueDaemon, DOMAIN_LABEL, Readiness, TARGET_LABEL};
use crate::config::Config;
use crate::render::{self, Rollout};

pub fn observe<T: Cached>(object: &Value) -> Arc<T> {
    trim(&Object::parse(&object.to_string()).unwrap()).unwrap()
}

pub fn domain() -> Arc<Domain> {
    observe(&json!({
        "metadata": {"namespace": "team", "name": "job", "uid": "UID"},
        "spec": {"channel": {"resourceClaimTemplate": {"name": "channel"}}},
    }))
}

fn metadata(namespace: &str, name: &str, second: u8) -> Value {
    json!({
        "namespace": namespace, "name": name, "uid": name, "generation": 1,
        "creationTimestamp": format!("2026-01-01T00:00:{second:02}Z"),
        "labels": {DOMAIN_LABEL: "UID"}, "finalizers": [FINALIZER],
    })
}

/// Up to date, and refers to the daemon template `daemons`.
pub fn daemon_set(namespace: &str, name: &str, second: u8) -> Value {
    let spec = render::daemon_set(&Config::example(), "UID", "daemons", Rollout::Rolling).spec;
    json!({"metadata": metadata(namespace, name, second), "spec": spec})
}

pub fn template(namespace: &str, name: &str, target: &str) -> Value {
    let mut metadata = metadata(namespace, name, 0);
    metadata["labels"][TARGET_LABEL] = json!(target);
    json!({"metadata": metadata})
}

pub fn terminating(mut object: Value) -> Value {
    object["metadata"]["deletionTimestamp"] = json!("2026-01-02T00:00:00Z");
    object
}

pub fn pod(node: &str, ip: &str, clique: Option<&str>, created: i64) -> Arc<DaemonPod> {
    let (node, ip, clique) = (Some(node.into()), Some(ip.into()), clique.map(Into::into));
    Arc::new(DaemonPod { node, ip, clique, created, ready: true, ..DaemonPod::default() })
}

pub fn owned_pod(daemon_set: &str) -> Arc<DaemonPod> {
    Arc::new(DaemonPod { owner: Some(daemon_set.into()), ..DaemonPod::default() })
}

pub fn entry(node: &str, ip: &str, clique: &str) -> CliqueDaemon {
    let (node_name, ip_address, clique_id) = (node.into(), ip.into(), clique.into());
    CliqueDaemon { node_name, ip_address, clique_id, index: Some(0), status: Readiness::Ready }
}

pub fn clique(daemons: impl Into<Vec<CliqueDaemon>>) -> Arc<Clique> {
    Arc::new(Clique { key: Key::new("driver", "clique"), version: 1, domain: "UID".into(), daemons: daemons.into() })
}
