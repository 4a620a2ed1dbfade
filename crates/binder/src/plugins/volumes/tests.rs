use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::choose::{Choice, Hold, Storage, Target};
use crate::plugins::selector::Labels;
use crate::view::{VolumeClaim, decode};

fn with<T: DeserializeOwned>(mut object: Value, changes: &[(&str, Value)]) -> Arc<T> {
    for (path, value) in changes {
        *path.split('.').fold(&mut object, |at, key| &mut at[key]) = value.clone();
    }
    Arc::new(decode(object))
}

fn claim(name: &str, size: &str) -> Value {
    json!({
        "metadata": {"namespace": "team", "name": name, "uid": name},
        "spec": {"storageClassName": "fast", "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}},
    })
}

fn volume(name: &str, size: &str) -> Value {
    json!({
        "metadata": {"name": name},
        "spec": {"storageClassName": "fast", "accessModes": ["ReadWriteOnce"], "capacity": {"storage": size}},
        "status": {"phase": "Available"},
    })
}

fn class() -> Value {
    json!({"metadata": {"name": "fast"}, "provisioner": "disks", "volumeBindingMode": "WaitForFirstConsumer"})
}

fn elsewhere() -> (&'static str, Value) {
    let term = json!({"matchExpressions": [{"key": "zone", "operator": "In", "values": ["b"]}]});
    ("spec.nodeAffinity.required.nodeSelectorTerms", json!([term]))
}

fn storage() -> Storage {
    Storage { claims: vec![with(claim("data", "2Gi"), &[])], classes: vec![with(class(), &[])], ..Storage::default() }
}

/// The chosen volumes, `new` standing for one to provision, or the error.
fn outcome(storage: &Storage, held: &[(&str, &str)]) -> String {
    let wanted: Vec<_> =
        storage.claims.iter().map(|claim| VolumeClaim { name: claim.id.name.to_string(), ephemeral: false }).collect();
    let labels = Labels::from([("zone".into(), "a".into())]);
    let held: Vec<_> =
        held.iter().map(|&(volume, uid)| Hold { volume: volume.into(), claim_uid: uid.into() }).collect();
    match storage.choose(&wanted, &Target { pod_uid: "pod", node: "n1", labels: &labels, migrated: &[] }, &held) {
        Ok(choices) => {
            let names: Vec<_> = choices.iter().map(|c| c.volume.as_ref().map_or("new", |v| &v.id.name)).collect();
            names.join(" ")
        }
        Err(error) => format!("{error:#}"),
    }
}

#[test]
fn the_smallest_claim_gets_the_smallest_free_volume() {
    let mut storage = storage();
    storage.claims.push(with(claim("logs", "1Gi"), &[]));
    storage.volumes = [("c", "9Gi"), ("b", "3Gi"), ("a", "2048Mi")].map(|(n, s)| with(volume(n, s), &[])).into();
    assert_eq!(outcome(&storage, &[]), "a b");
    assert_eq!(outcome(&storage, &[("a", "other"), ("c", "other")]), "b new");
    assert_eq!(outcome(&storage, &[("c", "logs")]), "c a");
}

#[test]
fn an_unsuitable_volume_is_passed_over() {
    for change in [
        ("spec.capacity.storage", json!("2G")),
        ("spec.storageClassName", json!("slow")),
        ("metadata.annotations", json!({"volume.beta.kubernetes.io/storage-class": "slow"})),
        ("metadata.deletionTimestamp", json!("2030-01-01T00:00:00Z")),
        ("spec.volumeMode", json!("Block")),
        ("spec.volumeAttributesClassName", json!("gold")),
        ("spec.accessModes", json!(["ReadOnlyMany"])),
        ("spec.claimRef", json!({"namespace": "team", "name": "data", "uid": "earlier"})),
        ("status.phase", json!("Released")),
        elsewhere(),
    ] {
        let storage = Storage { volumes: vec![with(volume("a", "2Gi"), std::slice::from_ref(&change))], ..storage() };
        assert_eq!(outcome(&storage, &[]), "new", "{change:?}");
    }
}

#[test]
fn a_selector_narrows_the_volumes() {
    let storage = Storage {
        claims: vec![with(claim("data", "1Gi"), &[("spec.selector.matchLabels.tier", json!("hot"))])],
        volumes: vec![
            with(volume("a", "1Gi"), &[]),
            with(volume("b", "2Gi"), &[("metadata.labels.tier", json!("hot"))]),
        ],
        ..storage()
    };
    assert_eq!(outcome(&storage, &[]), "b");
}

#[test]
fn a_volume_promised_to_the_claim_decides() {
    let promised = || ("spec.claimRef", json!({"namespace": "team", "name": "data"}));
    for (changes, expected) in [(vec![promised()], "b"), (vec![promised(), elsewhere()], "new")] {
        let volumes = vec![with(volume("a", "2Gi"), &[]), with(volume("b", "9Gi"), &changes)];
        assert_eq!(outcome(&Storage { volumes, ..storage() }, &[]), expected);
    }
}

#[test]
fn claims_that_cannot_be_used_say_why() {
    for (change, expected) in [
        (("metadata.deletionTimestamp", json!("2030-01-01T00:00:00Z")), "being deleted"),
        (("status.phase", json!("Lost")), "lost its volume"),
        (("spec.volumeName", json!("half-bound")), "unbound immediate claim"),
        (("spec.storageClassName", json!("slow")), "StorageClass slow not found"),
        (("metadata.annotations", json!({"volume.kubernetes.io/selected-node": "n2"})), "for node n2"),
    ] {
        let error = outcome(&Storage { claims: vec![with(claim("data", "1Gi"), &[change])], ..storage() }, &[]);
        assert!(error.starts_with("PersistentVolumeClaim data: ") && error.contains(expected), "{error}");
    }
}

#[test]
fn an_ephemeral_claim_must_belong_to_the_pod() {
    let wanted = [VolumeClaim { name: "data".into(), ephemeral: true }];
    let target = Target { pod_uid: "pod", node: "n1", labels: &Labels::new(), migrated: &[] };
    for (uid, accepted) in [("pod", true), ("earlier", false)] {
        let owners = ("metadata.ownerReferences", json!([{"kind": "Pod", "uid": uid, "controller": true}]));
        let storage = Storage { claims: vec![with(claim("data", "1Gi"), &[owners])], ..storage() };
        assert_eq!(storage.choose(&wanted, &target, &[]).is_ok(), accepted);
    }
}

#[test]
fn provisioning_needs_a_provisioner_that_reaches_the_node() {
    let zone = |zone| ("allowedTopologies", json!([{"matchLabelExpressions": [{"key": "zone", "values": [zone]}]}]));
    for (change, expected) in [
        (("provisioner", json!("kubernetes.io/no-provisioner")), "has no provisioner"),
        (("volumeBindingMode", json!("Immediate")), "unbound immediate claim"),
        (zone("b"), "outside the allowedTopologies"),
        (zone("a"), "new"),
    ] {
        let outcome = outcome(&Storage { classes: vec![with(class(), &[change])], ..storage() }, &[]);
        assert!(outcome.contains(expected), "{outcome}");
    }
}

#[test]
fn a_driver_that_reports_capacity_must_have_room() {
    let room = json!({"metadata": {}, "storageClassName": "fast", "nodeTopology": {}, "capacity": "2Gi"});
    for (change, enough) in [
        (("nodeTopology.matchLabels.zone", json!("a")), true),
        (("nodeTopology.matchLabels.zone", json!("b")), false),
        (("nodeTopology", Value::Null), false),
        (("storageClassName", json!("slow")), false),
        (("capacity", json!("1Gi")), false),
        (("maximumVolumeSize", json!("1Gi")), false),
    ] {
        let storage = Storage {
            drivers: vec![with(json!({"metadata": {"name": "disks"}, "spec": {"storageCapacity": true}}), &[])],
            capacities: vec![with(room.clone(), std::slice::from_ref(&change))],
            ..storage()
        };
        assert_eq!(outcome(&storage, &[]) == "new", enough, "{change:?}");
    }
}

#[test]
fn a_static_choice_is_ready_once_bound_and_fails_without_its_claim_ref() {
    let target = Target { pod_uid: "pod", node: "n1", labels: &Labels::new(), migrated: &[] };
    let choices = [Choice { claim: with(claim("data", "1Gi"), &[]), volume: Some(with(volume("a", "1Gi"), &[])) }];
    let ready = |claim_changes: &[_], volume_changes: &[_]| {
        let (claims, volumes) =
            (vec![with(claim("data", "1Gi"), claim_changes)], vec![with(volume("a", "1Gi"), volume_changes)]);
        Storage { claims, volumes, ..Storage::default() }
            .is_ready(&choices, &target)
            .map_err(|error| format!("{error:#}"))
    };
    let named = [("spec.claimRef", json!({"namespace": "team", "name": "data", "uid": "data"}))];
    let bound =
        [("spec.volumeName", json!("a")), ("metadata.annotations", json!({"pv.kubernetes.io/bind-completed": "yes"}))];
    assert_eq!(ready(&bound[..1], &named), Ok(false));
    assert_eq!(ready(&bound, &named), Ok(true));
    assert!(ready(&[], &[]).unwrap_err().contains("PersistentVolume a lost its claimRef"));
}
