//! Giving GPUs back, and not giving them back too early.

use e2e::{Match, Value, json, name_of, uid_of};

use super::fixture::*;

fn releases() -> Match {
    Match::new("delete", "pods").namespace(HELD)
}

#[tokio::test]
async fn a_reservation_goes_with_its_last_sharer() {
    let kai = Kai::new().await;
    let binder = kai.binder().start().await;
    kai.schedule(&pod("one"), &["a"]).await;
    kai.schedule(&pod("two"), &["a"]).await;
    let reservation = kai.answer("a").await;
    tokio::join!(kai.bound("one"), kai.bound("two"));

    kai.finish_pod(TEAM, "one", "Failed").await;
    kai.delete("Pod", TEAM, "two").await;
    binder.settle().await;
    assert_eq!(kai.reservations("a").await.len(), 1, "a terminating pod still uses its GPU");

    kai.delete_now("Pod", TEAM, "two").await;
    kai.released("a").await;
    let options = &binder.proxy().matching(&releases())[0].body;
    assert_eq!(
        (&options["gracePeriodSeconds"], &options["preconditions"]["uid"]),
        (&json!(0), &json!(uid_of(&reservation)))
    );
}

#[tokio::test]
async fn the_end_of_a_multi_fraction_pod_releases_all_its_gpus() {
    let kai = Kai::new().await;
    let _binder = kai.binder().start().await;
    kai.schedule(&annotated("job", json!({"gpu-fraction-num-devices": "2"})), &["b", "a"]).await;
    kai.answer("a").await;
    kai.answer("b").await;
    assert_eq!(
        kai.bound("job").await["metadata"]["labels"],
        json!({"runai-gpu-group/a": "a", "runai-gpu-group/b": "b"})
    );
    assert_eq!(kai.devices("job").await, "GPU-b,GPU-a");

    kai.finish_pod(TEAM, "job", "Succeeded").await;
    tokio::join!(kai.released("a"), kai.released("b"));
}

#[tokio::test]
async fn a_failed_release_is_retried_without_another_event() {
    let kai = Kai::new().await;
    kai.create(&old_reservation("a")).await;
    kai.create(&sharer("job", "a")).await;
    let binder = kai.binder().start().await;
    let broken = binder.proxy().fail(releases().times(5), 500);

    kai.finish_pod(TEAM, "job", "Succeeded").await;
    kai.released("a").await;
    assert_eq!(broken.hits(), 5);
}

#[tokio::test]
async fn the_sweep_at_start_up_survives_errors_and_is_the_leaders_alone() {
    let kai = Kai::new().await;
    kai.create(&old_reservation("a")).await;
    let mut leader = kai.binder().leader_elect().prepare().await;
    let refused = leader.proxy().fail(releases(), 403);
    leader.start().await;
    refused.wait_for_hits(3).await;

    let standby = kai.binder().leader_elect().start().await;
    standby.settle().await;
    standby.assert_no_writes("as a standby");
    refused.lift();
    kai.released("a").await;
    leader.assert_running();
    kai.get("Lease", leader.namespace(), "2ad35f9c.kai.scheduler").await;
}

#[tokio::test]
async fn a_label_on_an_unbound_pod_holds_nothing_and_is_removed_by_the_next_bind() {
    let kai = Kai::new().await;
    let _agent = kai.run_reservation_agent();
    let labels = json!({"metadata": {"labels": {GROUP_LABEL: "a", "runai-gpu-group/b": "b"}}});
    let fraction = kai.create(&merged(pod("fraction"), labels.clone())).await;
    let whole = kai.create(&merged(pod("whole"), labels)).await;
    let _binder = kai.binder().start().await;
    kai.create(&old_reservation("a")).await;
    kai.released("a").await;

    kai.create(&request(&fraction, &["c"])).await;
    kai.create(&request(&whole, &[])).await;
    assert_eq!(kai.bound("fraction").await["metadata"]["labels"], json!({GROUP_LABEL: "c"}));
    assert_eq!(kai.bound("whole").await["metadata"]["labels"], Value::Null);
}

#[tokio::test]
async fn a_sharer_that_the_cache_lacks_keeps_its_reservation() {
    let kai = Kai::new().await;
    kai.create(&old_reservation("a")).await;
    kai.create(&merged(sharer("foreign", "a"), json!({"spec": {"schedulerName": "another"}}))).await;
    let binder = kai.binder().start().await;
    binder.proxy().wait_for(node_lists(), 1).await;
    binder.settle().await;
    binder.assert_no_writes("beside another scheduler's sharer");
}

#[tokio::test]
async fn unused_gpus_are_freed_before_a_pod_is_bound_to_their_node() {
    let kai = Kai::new().await;
    kai.create(&old_reservation("a")).await;
    // Its own retry comes too late to matter.
    let mut binder = kai
        .controller("binder")
        .arg("--rate-limiter-base-delay=3600")
        .arg("--rate-limiter-max-delay=3600")
        .prepare()
        .await;
    let refused = binder.proxy().fail(releases(), 403);
    binder.start().await;
    refused.wait_for_hits(1).await;

    kai.schedule(&pod("early"), &[]).await;
    kai.failed("early", "cannot delete reservation pod").await;
    kai.schedule_with(&pod("elsewhere"), &[], json!({"selectedNode": OTHER_NODE})).await;
    kai.bound("elsewhere").await;

    refused.lift();
    binder.clear_requests();
    kai.schedule(&pod("job"), &[]).await;
    kai.bound("job").await;
    assert_eq!(writes(&binder)[..2], ["delete pods", "create pods/binding"]);
}

#[tokio::test]
async fn a_released_device_is_not_handed_out_from_a_stale_cache() {
    let kai = Kai::new().await;
    for group in ["answered", "unanswered"] {
        kai.create(&old_reservation(group)).await;
    }
    let mut binder = kai
        .controller("binder")
        .arg("--rate-limiter-base-delay=3600")
        .arg("--rate-limiter-max-delay=3600")
        .prepare()
        .await;
    let held = binder.proxy().hold_watches("pods");
    let _lost = binder.proxy().lose_reply(releases().name(name_of(&old_reservation("unanswered"))).times(1));
    binder.start().await;

    for group in ["answered", "unanswered"] {
        kai.released(group).await;
        kai.schedule(&pod(group), &[group]).await;
        kai.answer(group).await;
    }
    held.lift();
    for group in ["answered", "unanswered"] {
        kai.bound(group).await;
        assert_eq!(kai.devices(group).await, format!("GPU-{group}"));
    }
}
