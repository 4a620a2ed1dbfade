//! Volume binding, with the real PersistentVolume controller. The tests play the provisioner.

use e2e::{Controller, Launch, Match, Value, json, text, uid_of};

use super::fixture::*;

const SELECTED_NODE: &str = "volume.kubernetes.io/selected-node";
const ADD_ON_ROLE: &str = "deploy/examples/binder/add-ons/static-volumes-role.yaml";
const CLAIM: &str = "PersistentVolumeClaim";

pub(super) fn class(name: &str, provisioner: &str) -> Value {
    json!({
        "apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": name},
        "provisioner": provisioner, "volumeBindingMode": "WaitForFirstConsumer",
    })
}

pub(super) fn claim(name: &str, class: &str) -> Value {
    json!({
        "apiVersion": "v1", "kind": CLAIM, "metadata": {"namespace": TEAM, "name": name},
        "spec": {"storageClassName": class, "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}},
    })
}

fn volume(name: &str, class: &str, size: &str, node: &str) -> Value {
    let term = json!({"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "In", "values": [node]}]});
    json!({
        "apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": name},
        "spec": {
            "storageClassName": class, "accessModes": ["ReadWriteOnce"], "capacity": {"storage": size},
            "local": {"path": "/disk"}, "nodeAffinity": {"required": {"nodeSelectorTerms": [term]}},
        },
    })
}

pub(super) fn user(name: &str, claim: &str) -> Value {
    merged(pod(name), json!({"spec": {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": claim}}]}}))
}

async fn local_volumes(kai: &Kai, volumes: &[(&str, &str, &str)]) {
    kai.create(&class("local", "kubernetes.io/no-provisioner")).await;
    for (name, size, node) in volumes {
        kai.create(&volume(name, "local", size, node)).await;
    }
    let available = |all: &[Value]| all.iter().all(|volume| volume["status"]["phase"] == "Available");
    kai.wait_for_list("PersistentVolume", "", "available", available).await;
}

fn with_add_on(binder: Launch) -> Launch {
    binder.edit_role(|objects| objects.extend(e2e::read_yaml(ADD_ON_ROLE)))
}

/// Waits for the binder to select the node, as a provisioner does.
async fn selected(kai: &Kai, name: &str) -> Value {
    kai.wait_for(CLAIM, TEAM, name, "a selected node", |claim| claim["metadata"]["annotations"][SELECTED_NODE] == NODE)
        .await
}

async fn provision(kai: &Kai, name: &str, node: &str) {
    let claim = selected(kai, name).await;
    let reference = json!({"spec": {"claimRef": {"namespace": TEAM, "name": name, "uid": uid_of(&claim)}}});
    kai.create(&merged(volume(name, text(&claim["spec"]["storageClassName"]), "1Gi", node), reference)).await;
}

async fn volume_of(kai: &Kai, claim: &str) -> String {
    text(&kai.get(CLAIM, TEAM, claim).await["spec"]["volumeName"]).to_owned()
}

async fn watching_volumes(binder: &Controller) {
    binder.proxy().wait_for(Match::new("watch", "persistentvolumes"), 1).await;
    binder.settle().await;
}

#[tokio::test]
async fn a_static_volume_needs_the_add_on_role() {
    let kai = Kai::new().await;
    let sizes = [("far", "1Gi", OTHER_NODE), ("tiny", "1G", NODE), ("fit", "2Gi", NODE), ("large", "9Gi", NODE)];
    local_volumes(&kai, &sizes).await;
    let created = kai.create(&claim("data", "local")).await;
    let binder = kai.binder().deny("update", "persistentvolumes").start().await;
    kai.schedule(&user("denied", "data"), &[]).await;
    kai.failed("denied", r#"cannot update resource "persistentvolumes""#).await;
    binder.terminate().await;

    let _binder = with_add_on(kai.binder()).start().await;
    kai.schedule(&user("job", "data"), &[]).await;
    kai.bound("job").await;
    assert_eq!(volume_of(&kai, "data").await, "fit");
    let volume = kai.get("PersistentVolume", "", "fit").await;
    assert_eq!(volume["spec"]["claimRef"]["uid"], uid_of(&created));
    assert_eq!(volume["metadata"]["annotations"]["pv.kubernetes.io/bound-by-controller"], "yes");
}

#[tokio::test]
async fn concurrent_attempts_get_different_volumes_unless_they_share_the_claim() {
    let kai = Kai::new().await;
    local_volumes(&kai, &[("a", "1Gi", NODE), ("b", "1Gi", NODE), ("c", "1Gi", NODE)]).await;
    kai.create(&claim("one", "local")).await;
    kai.create(&claim("two", "local")).await;
    let binder = with_add_on(kai.binder()).start().await;
    let slow = binder.proxy().hold(Match::new("update", "persistentvolumes"));
    for (name, claim) in [("first", "one"), ("twin", "one"), ("second", "two")] {
        kai.schedule(&user(name, claim), &[]).await;
    }
    slow.wait_for_hits(3).await;
    slow.lift();

    tokio::join!(kai.bound("first"), kai.bound("twin"), kai.bound("second"));
    let mut volumes = [volume_of(&kai, "one").await, volume_of(&kai, "two").await];
    volumes.sort();
    assert_eq!(volumes, ["a", "b"]);
    assert_eq!(kai.get("PersistentVolume", "", "c").await["spec"]["claimRef"], Value::Null);
}

#[tokio::test]
async fn a_provisioned_volume_is_awaited_without_a_worker() {
    let kai = Kai::new().await;
    kai.create(&class("fast", "disks.example.com")).await;
    kai.create(&claim("data", "fast")).await;
    let _binder = kai.binder().arg("--max-concurrent-reconciles=1").start().await;
    kai.schedule(&user("job", "data"), &[]).await;
    selected(&kai, "data").await;
    kai.schedule(&pod("quick"), &[]).await;
    kai.bound("quick").await;
    assert_eq!(kai.pod("job").await["spec"]["nodeName"], Value::Null);

    provision(&kai, "data", NODE).await;
    kai.bound("job").await;

    kai.schedule(&user("near", "data"), &[]).await;
    kai.schedule_with(&user("far", "data"), &[], json!({"selectedNode": OTHER_NODE})).await;
    kai.bound("near").await;
    kai.failed("far", "PersistentVolume data does not fit node node-2").await;
}

#[tokio::test]
async fn the_wait_ends_at_once_when_no_volume_can_come() {
    let kai = Kai::new().await;
    kai.create(&class("fast", "disks.example.com")).await;
    let binder =
        kai.binder().arg(r#"--plugins={"volumebinding":{"arguments":{"bindTimeoutSeconds":"3600"}}}"#).start().await;
    for name in ["given-up", "misplaced", "deleted", "stranded"] {
        kai.create(&claim(name, "fast")).await;
        kai.schedule(&user(name, name), &[]).await;
        selected(&kai, name).await;
    }
    watching_volumes(&binder).await;

    kai.patch(CLAIM, TEAM, "given-up", &json!({"metadata": {"annotations": {SELECTED_NODE: null}}})).await;
    kai.failed("given-up", "the provisioner gave up").await;
    provision(&kai, "misplaced", OTHER_NODE).await;
    kai.failed("misplaced", "does not fit node node-1").await;
    kai.delete(CLAIM, TEAM, "deleted").await;
    kai.try_patch(CLAIM, TEAM, "deleted", &json!({"metadata": {"finalizers": null}})).await.ok();
    kai.failed("deleted", "it was deleted").await;
    kai.delete("Node", "", NODE).await;
    kai.failed("stranded", "node node-1 not found").await;
}

#[tokio::test]
async fn a_time_out_rolls_back_but_leaves_the_selected_node() {
    let kai = Kai::new().await;
    let _agent = kai.run_reservation_agent();
    kai.create(&class("fast", "disks.example.com")).await;
    kai.create(&claim("data", "fast")).await;
    let _binder =
        kai.binder().arg(r#"--plugins={"volumebinding":{"arguments":{"bindTimeoutSeconds":"1"}}}"#).start().await;
    kai.schedule(&user("job", "data"), &["a"]).await;

    kai.failed("job", "timed out after 1s waiting for PersistentVolumeClaim data").await;
    assert_eq!(kai.get(CLAIM, TEAM, "data").await["metadata"]["annotations"][SELECTED_NODE], NODE);
    assert_eq!(group_labels(&kai.pod("job").await), Vec::<&str>::new());
    kai.released("a").await;
}

#[tokio::test]
async fn claims_that_cannot_be_served_fail_before_anything_is_written() {
    let kai = Kai::new().await;
    let zone = json!([{"matchLabelExpressions": [{"key": "kubernetes.io/hostname", "values": [OTHER_NODE]}]}]);
    kai.create(&merged(class("zonal", "disks.example.com"), json!({"allowedTopologies": zone}))).await;
    kai.create(&merged(class("eager", "disks.example.com"), json!({"volumeBindingMode": "Immediate"}))).await;
    kai.create(&class("fast", "disks.example.com")).await;
    for class in ["zonal", "eager", "fast"] {
        kai.create(&claim(class, class)).await;
    }
    let binder = kai.binder().start().await;

    for (claim, cause) in
        [("absent", "absent: not found"), ("zonal", "allowedTopologies"), ("eager", "unbound immediate claim")]
    {
        let mut pod = user(claim, claim);
        let servable = json!({"name": "more", "persistentVolumeClaim": {"claimName": "fast"}});
        pod["spec"]["volumes"].as_array_mut().unwrap().insert(0, servable);
        kai.schedule(&pod, &[]).await;
        kai.failed(claim, cause).await;
    }
    assert!(!writes(&binder).iter().any(|write| write.contains("persistentvolume")));
}

#[tokio::test]
async fn storage_capacity_is_checked_and_read_live_before_it_fails_a_bind() {
    let kai = Kai::new().await;
    kai.create(&class("fast", "disks.example.com")).await;
    let metadata = json!({"name": "disks.example.com"});
    kai.create(&json!({"apiVersion": "storage.k8s.io/v1", "kind": "CSIDriver", "metadata": metadata, "spec": {"storageCapacity": true}})).await;
    kai.create(&claim("data", "fast")).await;
    let binder = kai.binder().start().await;
    kai.schedule(&user("early", "data"), &[]).await;
    kai.failed("early", "too little capacity on node node-1").await;

    watching_volumes(&binder).await;
    let _held = binder.proxy().hold_watches("csistoragecapacities");
    kai.create(&json!({
        "apiVersion": "storage.k8s.io/v1", "kind": "CSIStorageCapacity", "metadata": {"namespace": "default", "name": "room"},
        "storageClassName": "fast", "capacity": "1Gi", "nodeTopology": {"matchLabels": {"kubernetes.io/hostname": NODE}},
    }))
    .await;
    kai.schedule(&user("job", "data"), &[]).await;
    provision(&kai, "data", NODE).await;
    kai.bound("job").await;
}

#[tokio::test]
async fn an_ephemeral_volume_uses_the_claim_that_its_pod_controls() {
    let kai = Kai::new().await;
    kai.create(&class("fast", "disks.example.com")).await;
    let _binder = kai.binder().start().await;
    let scratch = json!({"name": "scratch", "ephemeral": {"volumeClaimTemplate": {"spec": claim("", "fast")["spec"]}}});
    let pod = kai.create(&merged(pod("job"), json!({"spec": {"volumes": [scratch]}}))).await;
    let owner = json!({"apiVersion": "v1", "kind": "Pod", "name": "job", "uid": uid_of(&pod), "controller": true});
    // Kubernetes makes the same claim, if its controller for ephemeral volumes runs.
    kai.try_create(&merged(claim("job-scratch", "fast"), json!({"metadata": {"ownerReferences": [owner]}}))).await.ok();

    kai.create(&request(&pod, &[])).await;
    provision(&kai, "job-scratch", NODE).await;
    kai.bound("job").await;
}

#[tokio::test]
async fn a_disk_of_a_migrated_cloud_plugin_is_judged_by_its_csi_drivers_zone() {
    let kai = Kai::new().await;
    let _binder = kai.binder().start().await;
    kai.patch("Node", "", NODE, &json!({"metadata": {"labels": {"topology.ebs.csi.aws.com/zone": "a"}}})).await;
    for zone in ["a", "b"] {
        let wanted = json!({"key": "failure-domain.beta.kubernetes.io/zone", "operator": "In", "values": [zone]});
        let disk = json!({"spec": {
            "local": null, "awsElasticBlockStore": {"volumeID": format!("vol-{zone}")},
            "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [wanted]}]}},
        }});
        kai.create(&merged(volume(zone, "", "1Gi", NODE), disk)).await;
        kai.create(&merged(claim(zone, ""), json!({"spec": {"volumeName": zone}}))).await;
        kai.wait_for(CLAIM, TEAM, zone, "bound", |claim| claim["status"]["phase"] == "Bound").await;
    }
    kai.schedule(&user("unmigrated", "a"), &[]).await;
    kai.failed("unmigrated", "PersistentVolume a does not fit").await;

    let annotations =
        json!({"storage.alpha.kubernetes.io/migrated-plugins": "kubernetes.io/cinder,kubernetes.io/aws-ebs"});
    let metadata = json!({"name": NODE, "annotations": annotations});
    kai.create(
        &json!({"apiVersion": "storage.k8s.io/v1", "kind": "CSINode", "metadata": metadata, "spec": {"drivers": []}}),
    )
    .await;
    kai.schedule(&user("near", "a"), &[]).await;
    kai.bound("near").await;
    kai.schedule(&user("far", "b"), &[]).await;
    kai.failed("far", "PersistentVolume b does not fit").await;
}
