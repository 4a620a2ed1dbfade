//! Children and node labels whose domain no longer exists.

use e2e::{Cluster, Match, json};

use super::fixture::*;

async fn leave_orphans(cluster: &Cluster, uid: &str) {
    add_daemon_template(cluster, uid, DRIVER, uid).await;
    add_daemon_template(cluster, uid, "elsewhere", uid).await;
    add_old_daemon_set(cluster, uid, DRIVER, uid, uid).await;
    label_node(cluster, uid, Some(uid)).await;
}

async fn count(cluster: &Cluster, uid: &str) -> usize {
    let mut count = 0;
    for kind in [TEMPLATE, "DaemonSet", "Node"] {
        count += cluster.list_labelled(kind, "", &format!("{KEY}={uid}")).await.len();
    }
    count
}

async fn wait_removed(cluster: &Cluster, uid: &str) {
    e2e::eventually(&format!("the orphans of {uid} to go"), async || (count(cluster, uid).await == 0).then_some(()))
        .await;
}

#[tokio::test]
async fn orphans_go_at_start_and_as_they_appear_and_one_failure_stops_no_other() {
    let cluster = Cluster::lease().await;
    let mut controller = cluster.controller(NAME).prepare().await;
    leave_orphans(&cluster, "a-stuck").await;
    leave_orphans(&cluster, "early").await;
    let refusal = controller.proxy().fail(Match::new("delete", "daemonsets").name("a-stuck"), 403);
    controller.start().await;
    wait_removed(&cluster, "early").await;

    leave_orphans(&cluster, "late").await;
    wait_removed(&cluster, "late").await;
    refusal.lift();
    wait_removed(&cluster, "a-stuck").await;
    controller.assert_at_rest().await;
}

#[tokio::test]
async fn nothing_is_removed_while_domains_cannot_be_listed() {
    let (cluster, controller) = start().await;
    let refusal = controller.proxy().fail(Match::new("list", "computedomains"), 500);
    leave_orphans(&cluster, "gone").await;
    refusal.wait_for_hits(refusal.hits() + 2).await;
    controller.assert_no_writes("without a list of domains");
    refusal.lift();
    wait_removed(&cluster, "gone").await;
}

#[tokio::test]
async fn what_belongs_to_a_domain_that_the_watch_has_not_shown_yet_is_no_orphan() {
    let (cluster, controller) = start().await;
    let lag = controller.proxy().hold_watches("computedomains");
    let domain = Domain::create(&cluster, "job", 0).await;
    controller.clear_requests();
    label_node(&cluster, "node-1", Some(&domain.uid)).await;
    controller.proxy().wait_for(Match::new("list", "computedomains"), 1).await;
    controller.settle().await;
    controller.assert_no_writes("while the domain exists");
    lag.lift();
    domain.wait_ready("DaemonsReady").await;
}

#[tokio::test]
async fn what_only_carries_the_label_is_no_orphan() {
    let cluster = Cluster::lease().await;
    let metadata = json!({"namespace": TEAM, "name": "no-target", "labels": {KEY: "gone"}});
    cluster.create(&template(&cluster, metadata).await).await;
    add_old_daemon_set(&cluster, "gone", "unmanaged", "theirs", "theirs").await;
    let ours = add_daemon_template(&cluster, "gone", DRIVER, "ours").await;

    let controller = cluster.controller(NAME).start().await;
    cluster.wait_gone(TEMPLATE, DRIVER, "ours").await;
    controller.settle().await;
    assert!(controller.writes().iter().all(|write| ours["metadata"]["name"] == write.name));
    assert_eq!(count(&cluster, "gone").await, 2);
}
