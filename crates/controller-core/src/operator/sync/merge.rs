//! Building an update: the live object, with the parts that we own replaced.

use serde_json::Value;

use super::{
    compare::contains_field,
    record::{POD_SPEC, Record, SHARED_MAPS, at, at_mut, keys},
    rules::Rules,
};

/// Only what must change is replaced: a new label must not restart pods over a field that someone added.
pub(super) fn merge(rules: &Rules, live: &Value, wanted: &Value, old: &Record, keep: &[&str]) -> Value {
    let (mut merged, new) = (live.clone(), rules.record(wanted));
    for &path in rules.owned {
        let (field, value) = (path.last().copied().unwrap_or_default(), at(wanted, path));
        let stays = match path {
            POD_SPEC => old.keeps_pod(&new, wanted, live),
            _ => old.digest == new.digest && contains_field("", field, value, at(live, path)),
        };
        if !stays && value != at(live, path) {
            *at_mut(&mut merged, path) = value.clone();
        }
    }
    for path in rules.owned_if_rendered.iter().filter(|path| !at(wanted, path).is_null()) {
        *at_mut(&mut merged, path) = at(wanted, path).clone();
    }
    (rules.preserve)(&mut merged, live, old);
    for (path, old_keys) in SHARED_MAPS.into_iter().zip(old.keys()) {
        let mut map = at(&merged, path).as_object().cloned().unwrap_or_default();
        map.retain(|key, _| !old_keys.contains(key) || keep.contains(&key.as_str()));
        map.extend(keys(at(wanted, path)).map(|key| (key.clone(), at(wanted, path)[key].clone())));
        if !map.is_empty() || !at(&merged, path).is_null() {
            *at_mut(&mut merged, path) = map.into();
        }
    }
    merged
}

/// The parts of `live` that a merge could change, for telling whether they have changed since.
pub(super) fn owned_parts(rules: &Rules, live: &Value, wanted: &Value) -> Value {
    let rendered = rules.owned_if_rendered.iter().filter(|path| !at(wanted, path).is_null());
    let subtrees = rules.owned.iter().chain(rendered).map(|path| at(live, path));
    let shared = SHARED_MAPS.into_iter().flat_map(|path| keys(at(wanted, path)).map(move |key| &at(live, path)[key]));
    subtrees.chain(shared).cloned().collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn record(wanted: &Value) -> Record {
        Record::of(wanted, &[])
    }

    fn deployment(labels: Value, pod: Value) -> Value {
        json!({"metadata": {"labels": labels}, "spec": {"template": {"spec": pod}}})
    }

    #[test]
    fn an_update_withdraws_what_was_ours_and_keeps_what_is_not() {
        let old = record(&deployment(json!({"dropped": "", "kept-on-purpose": "", "ours": ""}), json!({})));
        let mut live =
            deployment(json!({"dropped": "", "kept-on-purpose": "", "ours": "1", "theirs": ""}), json!({"a": 1}));
        live["spec"]["replicas"] = 7.into();
        live["spec"]["fieldFromTheFuture"] = true.into();
        let merged = merge(
            Rules::of("Deployment"),
            &live,
            &deployment(json!({"ours": "2"}), json!({"b": 2})),
            &old,
            &["kept-on-purpose"],
        );
        assert_eq!(merged["metadata"]["labels"], json!({"kept-on-purpose": "", "ours": "2", "theirs": ""}));
        assert_eq!(merged["spec"], json!({"replicas": 7, "fieldFromTheFuture": true, "template": {"spec": {"b": 2}}}));
    }

    #[test]
    fn repairing_a_label_leaves_the_pod_template_alone() {
        let wanted = deployment(json!({"ours": "1"}), json!({"a": 1}));
        let live = deployment(json!({"ours": "edited"}), json!({"a": 1, "added": 2}));
        let merged = merge(Rules::of("Deployment"), &live, &wanted, &record(&wanted), &[]);
        assert_eq!(merged, deployment(json!({"ours": "1"}), json!({"a": 1, "added": 2})));
    }

    #[test]
    fn a_new_label_leaves_the_pod_template_alone() {
        let old = record(&deployment(json!({"ours": "1"}), json!({"a": 1})));
        let live = deployment(json!({"ours": "1"}), json!({"a": 1, "added": 2}));
        let merged =
            merge(Rules::of("Deployment"), &live, &deployment(json!({"ours": "2"}), json!({"a": 1})), &old, &[]);
        assert_eq!(merged, deployment(json!({"ours": "2"}), json!({"a": 1, "added": 2})));
    }

    #[test]
    fn an_ingress_keeps_the_clusters_default_class_but_not_one_that_we_withdraw() {
        let rules = Rules::of("Ingress");
        let (live, wanted) = (json!({"spec": {"ingressClassName": "a"}}), json!({"spec": {"rules": [1]}}));
        let class = |old: Record| merge(rules, &live, &wanted, &old, &[])["spec"]["ingressClassName"].clone();
        assert_eq!((class(Record::default()), class(record(&live))), (json!("a"), Value::Null));
    }

    #[test]
    fn a_service_keeps_its_address_and_node_ports_while_it_can() {
        let rules = Rules::of("Service");
        let live = json!({"spec": {"type": "NodePort", "clusterIP": "x", "ports": [{"name": "a", "port": 1, "nodePort": 30000}]}});
        for (type_, node_port) in [("LoadBalancer", json!(30000)), ("ClusterIP", Value::Null)] {
            let wanted = json!({"spec": {"type": type_, "ports": [{"name": "a", "port": 2}]}});
            let spec = &merge(rules, &live, &wanted, &Record::default(), &[])["spec"];
            assert_eq!((&spec["clusterIP"], &spec["ports"][0]["nodePort"]), (&json!("x"), &node_port));
        }
    }
}
