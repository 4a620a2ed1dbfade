//! A domain the size of a large NVLink cluster.

use std::time::Duration;

use e2e::{Match, items, json, uid_of};
use futures::future::join_all;

use super::fixture::*;

const CLIQUES: usize = 112;
const CLIQUE_SIZE: usize = 18;
const NODES: usize = CLIQUES * CLIQUE_SIZE;

#[tokio::test]
async fn two_thousand_nodes_converge_with_at_most_one_status_write_a_second() {
    let (cluster, mut controller) = start().await;
    let domain = Domain::set_up(&cluster, NODES).await;
    // Pods that the DaemonSet owned would keep its real controller busy for minutes, and so would pods without an owner.
    let owner = cluster.get("Namespace", "", DRIVER).await;
    let owner =
        json!({"apiVersion": "v1", "kind": "Namespace", "name": DRIVER, "uid": uid_of(&owner), "controller": true});
    let gates = json!({"name": "FEATURE_GATES", "value": "ComputeDomainCliques=true,"});
    let daemon = json!({"name": "d", "image": "d", "env": [gates]});

    for clique in 0..CLIQUES {
        let id = format!("0f6c2a1e-7b1d-4c58-9a3e-5d2f8b7c4e10.{clique}");
        let pods = (0..CLIQUE_SIZE).map(|index| {
            let node = format!("rack-{clique:03}-node-{index:02}");
            let labels = json!({KEY: domain.uid, CLIQUE_ID: id});
            json!({
                "apiVersion": "v1",
                "kind": "Pod",
                "metadata": {"namespace": DRIVER, "name": node, "labels": labels, "ownerReferences": [owner]},
                "spec": {"nodeName": node, "automountServiceAccountToken": false, "containers": [daemon]},
                "status": {"podIP": format!("10.1.{clique}.{index}"), "conditions": [{"type": "Ready", "status": "True"}]},
            })
        });
        let pods: Vec<_> = pods.collect();
        join_all(pods.iter().map(|pod| cluster.create(pod))).await;
        let entries: Vec<_> = pods.iter().enumerate().map(|(index, pod)| entry(pod, &id, index, "Ready")).collect();
        domain.register(DRIVER, &id, &entries).await;
    }

    let ready = domain.wait_ready("DaemonsReady").await;
    let names: Vec<_> = items(&ready["status"]["nodes"]).iter().map(|node| e2e::text(&node["name"])).collect();
    assert!(names.len() == NODES && names.is_sorted());

    let writes = controller.proxy().matching(&Match::new("update", "computedomains/status"));
    assert!(writes.len() >= 2 && writes.windows(2).all(|pair| pair[1].at - pair[0].at >= Duration::from_secs(1)));
    assert!(controller.proxy().matching(&Match::new("update", "computedomaincliques")).is_empty());
    controller.assert_at_rest().await;
}

/// The figures of the manual. A smaller domain in its place would need as many pods.
#[tokio::test]
async fn the_status_holds_ten_thousand_nodes_and_not_many_more() {
    let cluster = e2e::Cluster::lease().await;
    Domain::create(&cluster, "job", 0).await;
    let url = cluster.url("ComputeDomain", TEAM, "job").await + "/status";
    let store = async |count: usize| {
        let node = |n: usize| {
            json!({
                "name": format!("node-{n:025}"),
                "ipAddress": format!("10.100.{}.{}", n / 250, n % 250),
                "cliqueID": format!("0f6c2a1e-7b1d-4c58-9a3e-5d2f8b7c4e10.{}", n / CLIQUE_SIZE),
                "index": n % CLIQUE_SIZE,
                "status": "Ready",
            })
        };
        cluster.request("PATCH", &url, &json!({"status": {"nodes": (0..count).map(node).collect::<Vec<_>>()}})).await
    };
    store(10_000).await.unwrap();
    assert!(store(10_500).await.is_err_and(|error| error.message.contains("large")));
}
