//! Requests and pods that go away while an attempt waits.

use e2e::{Match, Value, json, name_of};

use super::fixture::*;

#[tokio::test]
async fn a_request_deleted_during_the_wait_binds_and_reports_nothing() {
    let kai = Kai::new().await;
    let _binder = kai.binder().arg("--resource-reservation-allocation-timeout=3600").start().await;
    let pod = kai.schedule(&pod("job"), &["a"]).await;
    kai.reservation("a").await;

    kai.delete("BindRequest", TEAM, "job").await;
    kai.released("a").await;
    kai.assert_untouched(&pod).await;
}

#[tokio::test]
async fn a_deletion_that_the_watch_has_not_shown_still_stops_the_bind() {
    let kai = Kai::new().await;
    let binder = kai.binder().start().await;
    let created = kai.schedule(&pod("job"), &["a"]).await;
    kai.reservation("a").await;
    binder.settle().await;

    let _held = binder.proxy().hold_watches("bindrequests");
    kai.delete("BindRequest", TEAM, "job").await;
    kai.answer("a").await;
    binder.wait_for_log("stopped: the request was withdrawn or its pod deleted").await;
    let pod = kai.pod("job").await;
    assert_eq!((&pod["spec"]["nodeName"], bound_condition(&pod)), (&Value::Null, &Value::Null));
    assert_eq!((group_labels(&pod).len(), kai.config_maps().await.len(), kai.events(&created).await.len()), (0, 0, 0));
}

#[tokio::test]
async fn a_pod_replaced_during_the_wait_ends_it_in_silence() {
    let kai = Kai::new().await;
    let binder = kai.binder().arg("--resource-reservation-allocation-timeout=3600").start().await;
    // The garbage collector's deletion of the request stays unseen, so only the pod can end the wait.
    kai.schedule(&pod("job"), &["a"]).await;
    kai.reservation("a").await;
    let held = binder.proxy().hold_watches("bindrequests");

    kai.delete_now("Pod", TEAM, "job").await;
    let successor = kai.create(&pod("job")).await;
    binder.wait_for_log("stopped: the request was withdrawn or its pod deleted").await;
    held.lift();
    kai.released("a").await;
    kai.assert_untouched(&successor).await;
    assert_eq!(binder.proxy().matching(&Match::new("patch", "bindrequests/status")).len(), 0);
}

#[tokio::test]
async fn a_rollback_ends_before_the_next_request_for_the_pod_starts() {
    let kai = Kai::new().await;
    let _agent = kai.run_reservation_agent();
    let binder = kai.binder().start().await;
    let _refused = binder.proxy().fail(bindings().times(1), 403);
    let rollback = binder.proxy().hold(Match::new("delete", "configmaps"));
    let pod = kai.schedule(&pod("job"), &["a"]).await;
    rollback.wait_for_hits(2).await;

    kai.delete("BindRequest", TEAM, "job").await;
    kai.create(&request(&pod, &["b"])).await;
    kai.schedule(&super::fixture::pod("witness"), &[]).await;
    kai.bound("witness").await;
    assert_eq!(kai.reservations("b").await, Vec::<Value>::new());
    rollback.lift();

    assert_eq!(kai.bound(name_of(&pod)).await["metadata"]["labels"], json!({GROUP_LABEL: "b"}));
    assert_eq!(kai.devices("job").await, kai.reservation("b").await["metadata"]["annotations"][DEVICE]);
    kai.released("a").await;
}

#[tokio::test]
async fn a_new_leader_does_not_bind_what_its_predecessor_has_failed() {
    let kai = Kai::new().await;
    let pod = kai.schedule(&pod("job"), &[]).await;
    let mut binder = kai.binder().leader_elect().prepare().await;
    let _stale = binder.proxy().hold_watches("bindrequests");
    let election = binder.proxy().hold(Match::new("*", "leases"));
    binder.start().await;

    kai.patch_status("BindRequest", TEAM, "job", &json!({"phase": "Failed", "reason": "by the old leader"})).await;
    election.lift();
    binder.wait_for_log("stopped: the request was withdrawn or its pod deleted").await;
    kai.assert_untouched(&pod).await;
}
