//! What NVIDIA's real daemons do, step by step. The tests in `peers` run the real ones.

use std::collections::BTreeSet;

use e2e::{Cluster, Match, Value, items, json, name_of, text, uid_of};

use super::fixture::*;

/// Each release's tags start like this, and it adds these gates to the release before.
const GATES: [(&str, &str); 4] = [
    (
        "v25.8.",
        "AllAlpha AllBeta ContextualLogging IMEXDaemonsWithDNSNames LoggingAlphaOptions LoggingBetaOptions MPSSupport \
         TimeSlicingSettings",
    ),
    ("v25.12.", "ComputeDomainCliques CrashOnNVLinkFabricErrors DynamicMIG NVMLDeviceHealthCheck PassthroughSupport"),
    ("v0.4.", "DeviceMetadata"),
    ("v0.5.", "ConsumableShares DRAListTypeAttributes FabricManagerPartitioning HostManagedIMEXDaemon"),
];

/// The gates that the daemon in this image knows. One with a made-up tag is v0.4.
pub fn known_gates(image: &str) -> BTreeSet<&'static str> {
    let release = GATES.iter().position(|(tag, _)| image.contains(&format!(":{tag}"))).unwrap_or(2);
    GATES[..=release].iter().flat_map(|(_, names)| names.split_whitespace()).collect()
}

/// The names in the `FEATURE_GATES` of a pod's spec.
pub fn given_gates(pod: &Value) -> BTreeSet<&str> {
    let mut variables = items(&pod["containers"][0]["env"]).iter();
    let gates = variables.find(|variable| variable["name"] == "FEATURE_GATES").map_or("", |it| text(&it["value"]));
    gates.split(',').filter_map(|pair| Some(pair.split_once('=')?.0)).collect()
}

/// A daemon exits on a gate that it does not know, even one that is off.
pub fn assert_daemon_starts(pod: &Value) {
    let (known, given) = (known_gates(text(&pod["spec"]["containers"][0]["image"])), given_gates(&pod["spec"]));
    assert!(given.is_subset(&known), "the daemon would exit on {:?}", &given - &known);
}

/// The first daemon creates the clique without entries. Each adds its pod as an owner, takes the lowest free index as
/// `NotReady`, and changes that once its pod is ready.
async fn enter(cluster: &Cluster, domain: &Domain, node: &str) -> Value {
    let (pod, name) = (domain.join(node, Some("a")).await, domain.clique_name("a"));
    let owner = json!({"apiVersion": "v1", "kind": "Pod", "name": name_of(&pod), "uid": uid_of(&pod)});
    if cluster.find(CLIQUE, DRIVER, &name).await.is_none() {
        let labels = json!({KEY: domain.uid, CLIQUE_ID: "a"});
        let metadata = json!({"namespace": DRIVER, "name": name, "labels": labels, "ownerReferences": [owner]});
        cluster
            .create(&json!({"apiVersion": "resource.nvidia.com/v1beta1", "kind": CLIQUE, "metadata": metadata}))
            .await;
    }
    for status in ["NotReady", "Ready"] {
        let register = |clique: &mut Value| {
            let mut daemons = others(clique, &pod);
            let index = (0..).find(|index| daemons.iter().all(|other| other["index"] != *index)).unwrap();
            daemons.push(entry(&pod, "a", index, status));
            clique["daemons"] = json!(daemons);
            let owners = clique["metadata"]["ownerReferences"].as_array_mut().unwrap();
            owners.extend((!owners.contains(&owner)).then(|| owner.clone()));
        };
        cluster.edit(CLIQUE, DRIVER, &name, register).await;
    }
    pod
}

/// On SIGTERM a daemon takes back its entry. The last one leaves the clique without the field.
async fn withdraw(cluster: &Cluster, domain: &Domain, pod: &Value) {
    let remove = |clique: &mut Value| {
        clique["daemons"] = json!(Some(others(clique, pod)).filter(|daemons| !daemons.is_empty()));
    };
    cluster.edit(CLIQUE, DRIVER, &domain.clique_name("a"), remove).await;
}

fn others(clique: &Value, pod: &Value) -> Vec<Value> {
    items(&clique["daemons"]).iter().filter(|entry| entry["nodeName"] != pod["spec"]["nodeName"]).cloned().collect()
}

#[tokio::test]
async fn daemons_that_register_as_the_real_ones_do_join_are_lost_return_and_leave() {
    let (cluster, controller) = start_with(|launch| launch.env("IMAGE_NAME", "example.com/dra-driver:v25.12.0")).await;
    let domain = Domain::set_up(&cluster, 2).await;
    let (lost, second) = (enter(&cluster, &domain, "node-1").await, enter(&cluster, &domain, "node-2").await);
    domain.wait_ready("DaemonsReady").await;

    cluster.delete_now("Pod", DRIVER, name_of(&lost)).await;
    domain.wait_nodes(&[entry(&second, "a", 1, "Ready")]).await;
    let first = enter(&cluster, &domain, "node-1").await;
    domain.wait_nodes(&[entry(&first, "a", 0, "Ready"), entry(&second, "a", 1, "Ready")]).await;
    domain.wait_ready("DaemonsReady").await;

    controller.clear_requests();
    for pod in [&first, &second] {
        withdraw(&cluster, &domain, pod).await;
    }
    domain.wait_nodes(&[]).await;
    assert!(controller.proxy().matching(&Match::new("update", "computedomaincliques")).is_empty());
    for pod in [&first, &second] {
        domain.leave(pod).await;
    }
    cluster.wait_gone(CLIQUE, DRIVER, &domain.clique_name("a")).await;
    domain.wait_ready("WaitingForNodes").await;
}
