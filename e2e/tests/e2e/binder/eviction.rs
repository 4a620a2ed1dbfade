//! A running sharer without a reservation is deleted, but only beyond doubt.

use e2e::{Match, Value, json, name_of, uid_of};

use super::fixture::*;

async fn evicted(kai: &Kai, name: &str) {
    kai.wait_for("Pod", TEAM, name, "terminating", |pod| pod["metadata"]["deletionTimestamp"].is_string()).await;
}

#[tokio::test]
async fn only_our_running_sharers_on_schedulable_nodes_are_evicted() {
    let kai = Kai::new().await;
    kai.patch("Node", "", OTHER_NODE, &json!({"spec": {"unschedulable": true}})).await;
    let orphan =
        kai.create(&merged(sharer("orphan", "a"), json!({"spec": {"terminationGracePeriodSeconds": 77}}))).await;
    for (name, difference) in [
        ("pending", json!({"status": null})),
        ("foreign", json!({"spec": {"schedulerName": "another"}})),
        ("drained", json!({"spec": {"nodeName": OTHER_NODE}})),
    ] {
        kai.create(&merged(sharer(name, "a"), difference)).await;
    }
    let mut binder = kai.binder().start().await;

    evicted(&kai, "orphan").await;
    binder.settle().await;
    let deletes = binder.writes();
    assert_eq!(deletes.len(), 1);
    assert_eq!(deletes[0].body["preconditions"]["uid"], uid_of(&orphan));
    assert_eq!(kai.pod("orphan").await["metadata"]["deletionGracePeriodSeconds"], 77);
    binder.wait_for_log("evicted pod team/orphan: it uses GPU group a").await;
    binder.assert_at_rest().await;
}

#[tokio::test]
async fn a_wrong_namespace_flag_evicts_nobody() {
    let kai = Kai::new().await;
    let running = json!({"spec": {"schedulerName": "kai-scheduler"}, "status": {"phase": "Running"}});
    kai.create(&merged(old_reservation("a"), running)).await;
    kai.create(&sharer("job", "a")).await;
    kai.create(&old_reservation("b")).await;
    kai.create(&sharer("other", "b")).await;
    let binder = kai.binder().arg("--resource-reservation-namespace=wrong").start().await;

    binder.proxy().wait_for(node_lists(), 1).await;
    binder.settle().await;
    binder.assert_no_writes("with the wrong namespace");
}

#[tokio::test]
async fn no_wrong_reservation_flags_delete_a_users_pod() {
    let kai = Kai::new().await;
    kai.create(&old_reservation("a")).await;
    kai.create(&sharer("job", "a")).await;
    for namespace in ["wrong", TEAM] {
        let flags =
            [&format!("--resource-reservation-namespace={namespace}"), "--resource-reservation-app-label=wrong"];
        let binder = kai.binder().args(&flags).start().await;
        binder.wait_for_log("seems to be its reservation: check --resource-reservation-namespace").await;
        binder.settle().await;
        binder.assert_no_writes("with the wrong flags");
    }
}

#[tokio::test]
async fn the_caches_word_alone_evicts_nobody() {
    let kai = Kai::new().await;
    kai.create(&sharer("job", "a")).await;
    let mut binder = kai.binder().prepare().await;
    let _held = binder.proxy().hold_watches("pods");
    let broken = binder.proxy().fail(node_lists(), 500);
    binder.start().await;
    broken.wait_for_hits(3).await;

    kai.create(&old_reservation("a")).await;
    broken.lift();
    binder.proxy().wait_for(node_lists().when(|list| list.status == 200), 1).await;
    binder.settle().await;
    binder.assert_no_writes("on a stale cache");
}

#[tokio::test]
async fn losing_a_reservation_evicts_only_at_the_next_occasion() {
    let kai = Kai::new().await;
    let mut reservations = Vec::new();
    for (group, sharers) in [("a", ["ends", "stays"].as_slice()), ("b", &["alone"])] {
        reservations.push(kai.create(&old_reservation(group)).await);
        for name in sharers {
            kai.create(&sharer(name, group)).await;
        }
    }
    let binder = kai.binder().start().await;
    binder.settle().await;
    for reservation in &reservations {
        kai.delete_now("Pod", HELD, name_of(reservation)).await;
    }
    e2e::eventually("the loss to be seen", async || {
        (binder.metric("binder_reservations_held").await? == 0.0).then_some(())
    })
    .await;
    binder.settle().await;
    binder.assert_no_writes("over a lost reservation");

    kai.finish_pod(TEAM, "ends", "Succeeded").await;
    evicted(&kai, "stays").await;
    assert!(kai.is_alive("alone").await);

    kai.schedule(&pod("whole"), &[]).await;
    kai.bound("whole").await;
    assert!(!kai.is_alive("alone").await);
}

#[tokio::test]
async fn a_late_eviction_spares_the_pod_that_took_the_name() {
    let kai = Kai::new().await;
    kai.create(&sharer("job", "a")).await;
    let mut binder = kai.binder().prepare().await;
    let late = binder.proxy().hold(Match::new("delete", "pods"));
    binder.start().await;
    late.wait_for_hits(1).await;

    kai.delete_now("Pod", TEAM, "job").await;
    kai.create(&pod("job")).await;
    late.lift();
    binder.settle().await;
    assert_eq!(kai.pod("job").await["metadata"]["deletionTimestamp"], Value::Null);
}
