//! The lease protocol, against a test that plays a client-go peer.

use std::time::{Duration, Instant};

use e2e::{Cluster, Match, Value, json};

use super::{config_map, operator, sync, widget};

const NAMESPACE: &str = "widgets";
const NAME: &str = "widget-operator";

/// Its clock is years behind, which must not matter.
fn peers_lease(seconds: u32) -> Value {
    let time = "2020-01-01T00:00:00.000000Z";
    json!({
        "apiVersion": "coordination.k8s.io/v1",
        "kind": "Lease",
        "metadata": {"name": NAME, "namespace": NAMESPACE},
        "spec": {"holderIdentity": "peer", "leaseDurationSeconds": seconds, "renewTime": time, "leaseTransitions": 4},
    })
}

#[tokio::test]
async fn a_peers_lease_is_waited_out_then_taken_and_released() {
    let cluster = Cluster::lease().await;
    cluster.apply(&peers_lease(2)).await;
    let before = Instant::now();
    let operator = operator(&cluster).leader_elect().start().await;
    sync(&cluster, &[config_map("a")]).await;
    assert!(operator.writes()[0].at - before >= Duration::from_secs(2));
    let spec = &cluster.get("Lease", NAMESPACE, NAME).await["spec"];
    assert_eq!((&spec["leaseTransitions"], &spec["leaseDurationSeconds"]), (&json!(5), &json!(15)));

    assert!(operator.terminate().await.success());
    assert_eq!(cluster.get("Lease", NAMESPACE, NAME).await["spec"]["holderIdentity"], "");
}

#[tokio::test]
async fn of_two_who_reach_for_a_lease_only_one_gets_it() {
    let cluster = Cluster::lease().await;
    cluster.apply(&peers_lease(1)).await;
    cluster.apply(&widget("w", json!({}))).await;
    let mut operator = operator(&cluster).leader_elect().prepare().await;
    let slow = operator.proxy().hold(Match::new("update", "leases"));
    operator.start().await;
    slow.wait_for_hits(1).await;
    cluster.apply(&peers_lease(3600)).await;
    slow.lift();

    assert_eq!(operator.proxy().wait_for(Match::new("update", "leases"), 1).await[0].status, 409);
    assert!(operator.terminate().await.success());
    operator.assert_no_writes("without the lease");
    assert_eq!(cluster.get("Lease", NAMESPACE, NAME).await["spec"]["holderIdentity"], "peer");
}

#[tokio::test]
async fn a_leader_whose_lease_was_taken_exits() {
    let cluster = Cluster::lease().await;
    let operator = operator(&cluster).leader_elect().start().await;
    cluster.wait_exists("Lease", NAMESPACE, NAME).await;
    cluster.apply(&peers_lease(3600)).await;
    assert_eq!(operator.wait_exit().await.code(), Some(1));
    assert!(operator.log().contains("lost Lease widgets/widget-operator to another replica"));
}

#[tokio::test]
async fn a_lease_that_may_not_be_used_is_named() {
    let cluster = Cluster::lease().await;
    let operator = operator(&cluster).leader_elect().deny("create", "leases").spawn().await;
    assert_eq!(operator.wait_exit().await.code(), Some(1));
    assert!(operator.log().contains("needs get, create and update on leases.coordination.k8s.io"));
}
