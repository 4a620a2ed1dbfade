//! Building an update: the live object, with the parts that we own replaced.

use serde_json::Value;

use super::{
    compare::contains_field,
    record::{POD_SPEC, Record, SHARED_MAPS, at, at_mut, keys},
};
use crate::Kind;

/// The subtrees that are ours whole, also where we render nothing.
fn owned(kind: Kind) -> &'static [&'static [&'static str]] {
    match kind.name {
        "Deployment" => &[&["spec", "selector"], &["spec", "strategy"], POD_SPEC],
        // The rest of a Service's spec is allocated by the server or tuned by whoever runs the load balancer.
        "Service" => &[&["spec", "type"], &["spec", "selector"], &["spec", "ports"]],
        "ConfigMap" => &[&["data"], &["binaryData"]],
        "Secret" => &[&["data"], &["type"]],
        "Role" => &[&["rules"]],
        "RoleBinding" => &[&["subjects"], &["roleRef"]],
        "ServiceAccount" => &[],
        _ => &[&["spec"]],
    }
}

/// Only what must change is replaced: a new label must not restart pods over a field that someone added.
pub(super) fn merge(kind: Kind, live: &Value, wanted: &Value, old: &Record, keep: &[&str]) -> Value {
    let (mut merged, new) = (live.clone(), Record::of(wanted));
    for &path in owned(kind) {
        let (field, value) = (path.last().copied().unwrap_or_default(), at(wanted, path));
        let stays = match path {
            POD_SPEC => old.keeps_pod(&new, wanted, live),
            _ => old.digest == new.digest && contains_field("", field, value, at(live, path)),
        };
        if !stays && value != at(live, path) {
            *at_mut(&mut merged, path) = value.clone();
        }
    }
    if let Some(class) = live["spec"].get("ingressClassName").filter(|_| !old.ingress_class && !new.ingress_class) {
        *at_mut(&mut merged, &["spec", "ingressClassName"]) = class.clone();
    }
    if let Some(replicas) = wanted["spec"].get("replicas") {
        *at_mut(&mut merged, &["spec", "replicas"]) = replicas.clone();
    }
    if kind.name == "Service" {
        keep_node_ports(&mut merged, live);
    }
    for (path, old_keys) in SHARED_MAPS.into_iter().zip(old.keys()) {
        let mut map = at(live, path).as_object().cloned().unwrap_or_default();
        map.retain(|key, _| !old_keys.contains(key) || keep.contains(&key.as_str()));
        map.extend(keys(at(wanted, path)).map(|key| (key.clone(), at(wanted, path)[key].clone())));
        if !map.is_empty() || !at(live, path).is_null() {
            *at_mut(&mut merged, path) = map.into();
        }
    }
    merged
}

fn keep_node_ports(merged: &mut Value, live: &Value) {
    if merged["spec"]["type"] != "NodePort" && merged["spec"]["type"] != "LoadBalancer" {
        return;
    }
    let ports = merged.pointer_mut("/spec/ports").and_then(Value::as_array_mut).into_iter().flatten();
    for port in ports.filter_map(Value::as_object_mut) {
        let same =
            live["spec"]["ports"].as_array().into_iter().flatten().find(|old| old.get("name") == port.get("name"));
        if let Some(allocated) = same.and_then(|old| old.get("nodePort")) {
            port.entry("nodePort").or_insert_with(|| allocated.clone());
        }
    }
}

/// The parts of `live` that a merge could change, for telling whether they have changed since.
pub(super) fn owned_parts(kind: Kind, live: &Value, wanted: &Value) -> Value {
    let subtrees = owned(kind).iter().map(|path| at(live, path));
    let shared = SHARED_MAPS.into_iter().flat_map(|path| keys(at(wanted, path)).map(move |key| &at(live, path)[key]));
    let replicas = wanted["spec"].get("replicas").map(|_| &live["spec"]["replicas"]);
    subtrees.chain(shared).chain(replicas).cloned().collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const DEPLOYMENT: Kind = Kind::new("apps/v1", "Deployment", "deployments");

    fn deployment(labels: Value, pod: Value) -> Value {
        json!({"metadata": {"labels": labels}, "spec": {"template": {"spec": pod}}})
    }

    #[test]
    fn an_update_withdraws_what_was_ours_and_keeps_what_is_not() {
        let old = Record::of(&deployment(json!({"dropped": "", "kept-on-purpose": "", "ours": ""}), json!({})));
        let mut live =
            deployment(json!({"dropped": "", "kept-on-purpose": "", "ours": "1", "theirs": ""}), json!({"a": 1}));
        live["spec"]["replicas"] = 7.into();
        live["spec"]["fieldFromTheFuture"] = true.into();
        let merged =
            merge(DEPLOYMENT, &live, &deployment(json!({"ours": "2"}), json!({"b": 2})), &old, &["kept-on-purpose"]);
        assert_eq!(merged["metadata"]["labels"], json!({"kept-on-purpose": "", "ours": "2", "theirs": ""}));
        assert_eq!(merged["spec"], json!({"replicas": 7, "fieldFromTheFuture": true, "template": {"spec": {"b": 2}}}));
    }

    #[test]
    fn repairing_a_label_leaves_the_pod_template_alone() {
        let wanted = deployment(json!({"ours": "1"}), json!({"a": 1}));
        let live = deployment(json!({"ours": "edited"}), json!({"a": 1, "added": 2}));
        let merged = merge(DEPLOYMENT, &live, &wanted, &Record::of(&wanted), &[]);
        assert_eq!(merged, deployment(json!({"ours": "1"}), json!({"a": 1, "added": 2})));
    }

    #[test]
    fn a_new_label_leaves_the_pod_template_alone() {
        let old = Record::of(&deployment(json!({"ours": "1"}), json!({"a": 1})));
        let live = deployment(json!({"ours": "1"}), json!({"a": 1, "added": 2}));
        let merged = merge(DEPLOYMENT, &live, &deployment(json!({"ours": "2"}), json!({"a": 1})), &old, &[]);
        assert_eq!(merged, deployment(json!({"ours": "2"}), json!({"a": 1, "added": 2})));
    }

    #[test]
    fn an_ingress_keeps_the_clusters_default_class_but_not_one_that_we_withdraw() {
        let kind = Kind::new("networking.k8s.io/v1", "Ingress", "ingresses");
        let (live, wanted) = (json!({"spec": {"ingressClassName": "a"}}), json!({"spec": {"rules": [1]}}));
        let class = |old: Record| merge(kind, &live, &wanted, &old, &[])["spec"]["ingressClassName"].clone();
        assert_eq!((class(Record::default()), class(Record::of(&live))), (json!("a"), Value::Null));
    }

    #[test]
    fn a_service_keeps_its_address_and_node_ports_while_it_can() {
        let kind = Kind::new("v1", "Service", "services");
        let live = json!({"spec": {"type": "NodePort", "clusterIP": "x", "ports": [{"name": "a", "port": 1, "nodePort": 30000}]}});
        for (type_, node_port) in [("LoadBalancer", json!(30000)), ("ClusterIP", Value::Null)] {
            let wanted = json!({"spec": {"type": type_, "ports": [{"name": "a", "port": 2}]}});
            let spec = &merge(kind, &live, &wanted, &Record::default(), &[])["spec"];
            assert_eq!((&spec["clusterIP"], &spec["ports"][0]["nodePort"]), (&json!("x"), &node_port));
        }
    }
}
