//! The binder's `plan`: attempts, releases and evictions.

use std::collections::BTreeSet;

use e2e::{Cluster, Value, name_of, text};

use super::plan::Plan;

const RESERVATIONS: &str = "kai-resource-reservation";

async fn plan(cluster: &Cluster) -> Plan {
    Plan::make(cluster, cluster.controller("binder")).await
}

/// Leaves the examples bound and running and the binder stopped. Returns the name of the one reservation.
async fn bind_examples(cluster: &Cluster) -> String {
    let _agent = cluster.run_reservation_agent();
    let binder = cluster.controller("binder").start().await;
    let bound = |requests: &[Value]| requests.iter().all(|request| request["status"]["phase"] == "Succeeded");
    for request in cluster.wait_for_list("BindRequest", "", "every bind", bound).await {
        cluster.run_pod("default", name_of(&request)).await;
    }
    binder.settle().await;
    binder.terminate().await;
    name_of(&cluster.list("Pod", RESERVATIONS).await[0]).to_owned()
}

async fn cluster_with_examples() -> Cluster {
    let cluster = Cluster::lease().await;
    cluster.add_node("node-1").await;
    cluster.add_node("node-2").await;
    cluster.apply_path("deploy/examples/binder").await;
    cluster
}

async fn assert_comes_true(cluster: &Cluster, planned: &Plan, pods_left: usize) {
    let _kubelet = cluster.run_kubelet();
    let binder = cluster.controller("binder").start().await;
    cluster.wait_for_list("Pod", "", "the deletions", |pods| pods.len() == pods_left).await;
    binder.settle().await;
    planned.assert_came_true(cluster, &binder).await;
    binder.terminate().await;
    plan(cluster).await.assert_empty();
}

#[tokio::test]
async fn names_the_requests_it_would_attempt_and_nothing_once_they_are_bound() {
    let cluster = cluster_with_examples().await;
    let planned = plan(&cluster).await;
    let attempts: BTreeSet<_> = planned.steps.iter().map(|step| (text(&step["action"]), text(&step["name"]))).collect();
    assert_eq!(attempts, ["inference", "notebook", "train"].map(|name| ("attempt", name)).into());
    assert!(text(&planned.step("attempt", "BindRequest", "train")["reason"]).contains("node-1"));
    bind_examples(&cluster).await;
    plan(&cluster).await.assert_empty();
}

#[tokio::test]
async fn names_a_reservation_only_once_its_last_sharer_has_ended() {
    let cluster = cluster_with_examples().await;
    let reservation = bind_examples(&cluster).await;
    cluster.finish_pod("default", "notebook", "Succeeded").await;
    plan(&cluster).await.assert_empty();
    cluster.finish_pod("default", "inference", "Failed").await;
    let planned = plan(&cluster).await;
    assert_eq!(planned.pods(), [reservation.as_str()].into());
    assert_comes_true(&cluster, &planned, 3).await;
}

#[tokio::test]
async fn names_the_pods_it_would_evict_and_why() {
    let cluster = cluster_with_examples().await;
    let reservation = bind_examples(&cluster).await;
    cluster.delete_now("Pod", RESERVATIONS, &reservation).await;
    // With no record of their device, the binder cannot try to hold it again.
    for config_map in cluster.list("ConfigMap", "default").await {
        cluster.delete("ConfigMap", "default", name_of(&config_map)).await;
    }
    let mut planned = plan(&cluster).await;
    assert_eq!(planned.pods(), ["inference", "notebook"].into());
    assert!(text(&planned.step("delete", "Pod", "notebook")["disruption"]["why"]).contains("reservation"));
    assert!(text(&planned.step("attempt", "Node", "node-2")["reason"]).contains("no record of their device"));
    planned.steps.retain(|step| step["action"] != "attempt");
    assert_comes_true(&cluster, &planned, 1).await;
}
