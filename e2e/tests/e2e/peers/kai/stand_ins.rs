//! What the other tests use in KAI's place is what KAI really has.

use std::collections::BTreeSet;

use e2e::{Value, items, json, read_yaml, text};

use super::team::{Team, groups, two_fractions};
use crate::binder::admission::admit;
use crate::binder::fixture::{NODE, request};

#[test]
fn pods_and_requests_look_as_kai_leaves_them() {
    let team = Team::new("stand-ins");
    team.add_node("kwok-1", 2);
    let written = two_fractions("pair", "0.5");
    let real = team.start(written.clone());
    let ours = admit(written, text(&real["metadata"]["annotations"]["runai/shared-gpu-configmap"]));
    for field in ["/spec/runtimeClassName", "/spec/containers/0/env", "/spec/containers/0/envFrom"] {
        assert_eq!(ours.pointer(field), real.pointer(field), "{field}");
    }
    assert_eq!(items(&ours["spec"]["volumes"]).last(), items(&real["spec"]["volumes"]).last());

    let theirs = team.find("bindrequest", "pair");
    let order: Vec<_> = items(&theirs["spec"]["selectedGPUGroups"]).iter().map(text).collect();
    assert_eq!(BTreeSet::from_iter(order.clone()), groups(&real));
    let shape = |request: &Value| {
        json!([request["spec"], request["metadata"]["labels"], request["metadata"]["ownerReferences"]]).to_string()
    };
    assert_eq!(shape(&request(&real, &order)).replace(NODE, "kwok-1"), shape(&theirs));
    team.finish();
}

#[test]
fn the_tests_role_for_the_binder_is_kais() {
    let rights = |role: &Value| {
        let mut rights = BTreeSet::new();
        for rule in items(&role["rules"]) {
            for resource in items(&rule["resources"]) {
                let on = |verb| format!("{} {}/{}", text(verb), text(&rule["apiGroups"][0]), text(resource));
                rights.extend(items(&rule["verbs"]).iter().map(on));
            }
        }
        rights
    };
    let ours = read_yaml("e2e/roles/binder.yaml").into_iter().find(|object| object["kind"] == "ClusterRole").unwrap();
    let (ours, theirs) = (rights(&ours), rights(&Team::new("role").get("clusterrole kai-binder")));
    assert!(ours == theirs, "only ours: {:?}; only KAI's: {:?}", &ours - &theirs, &theirs - &ours);
}
