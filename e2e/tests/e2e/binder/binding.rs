//! Binds that succeed, and what they leave on pod and request.

use e2e::{Match, json, name_of, uid_of};

use super::fixture::*;

#[tokio::test]
async fn a_whole_gpu_pod_is_bound_annotated_and_reported() {
    let kai = Kai::new().await;
    let binder = kai.binder().start().await;
    let zones = json!({"predictedNUMAZones": [{"zone": "numa-1", "amount": {"cpu": 8, "memory": "4Gi"}}]});
    let created = kai.schedule_with(&pod("job"), &[], zones).await;

    let pod = kai.bound("job").await;
    assert_eq!(pod["spec"]["nodeName"], NODE);
    let annotations = &pod["metadata"]["annotations"];
    assert_eq!(annotations["received-resource-type"], "Regular");
    assert_eq!(
        annotations["kai.scheduler/numa-placement-predicted"],
        r#"[{"zone":"numa-1","amount":{"cpu":"8","memory":"4Gi"}}]"#
    );
    let (condition, event) = (bound_condition(&pod), kai.wait_for_event(&pod, "Bound").await);
    let message = json!("Pod bound successfully to node node-1");
    assert_eq!(
        [&condition["status"], &condition["reason"], &condition["message"]],
        [&json!("True"), &json!("Bound"), &message]
    );
    assert_eq!(
        [&event["type"], &event["source"]["component"], &event["message"]],
        [&json!("Normal"), &json!("binder"), &message]
    );
    assert_eq!(kai.get("BindRequest", TEAM, "job").await["status"], json!({"phase": "Succeeded"}));
    assert_eq!(binder.proxy().matching(&bindings())[0].body["metadata"]["uid"], uid_of(&created));
}

#[tokio::test]
async fn the_examples_are_bound_and_then_left_alone() {
    let kai = Kai::new().await;
    let _stand_ins = (kai.run_kubelet(), kai.run_reservation_agent());
    let mut binder = kai.binder().start().await;
    kai.apply_path("deploy/examples/binder").await;
    let all_bound = |all: &[e2e::Value]| all.iter().all(|request| request["status"]["phase"] == "Succeeded");
    assert_eq!(kai.wait_for_list("BindRequest", "default", "all succeeded", all_bound).await.len(), 3);
    assert_eq!(kai.list("Pod", HELD).await.len(), 1);

    kai.schedule_with(&pod("lost"), &[], json!({"selectedNode": "nowhere"})).await;
    kai.failed("lost", "node nowhere not found").await;
    binder.assert_at_rest().await;
}

#[tokio::test]
async fn any_request_is_served_whatever_its_name_type_or_scheduler() {
    let kai = Kai::new().await;
    let _binder = kai.binder().start().await;
    let foreign = kai.create(&merged(pod("job"), json!({"spec": {"schedulerName": "another"}}))).await;
    let changes = json!({"metadata": {"name": "not-the-pods"}, "spec": {"receivedResourceType": null}});
    kai.create(&merged(request(&foreign, &[]), changes)).await;

    kai.wait_for("BindRequest", TEAM, "not-the-pods", "succeeded", |r| r["status"]["phase"] == "Succeeded").await;
    assert_eq!(kai.pod("job").await["metadata"]["annotations"]["received-resource-type"], "");
}

#[tokio::test]
async fn what_the_caches_lack_or_have_wrong_is_read_live() {
    let kai = Kai::new().await;
    let _agent = kai.run_reservation_agent();
    let stale = kai.create(&annotated("stale", json!({"runai/shared-gpu-configmap": null}))).await;
    let binder = kai.binder().start().await;
    let _held = (binder.proxy().hold_watches("pods"), binder.proxy().hold_watches("nodes"));

    kai.add_node("new-node").await;
    kai.schedule_with(&pod("new"), &[], json!({"selectedNode": "new-node"})).await;
    kai.bound("new").await;

    kai.patch("Pod", TEAM, "stale", &json!({"metadata": pod("stale")["metadata"]})).await;
    kai.create(&sharer("first", "a")).await;
    kai.create(&old_reservation("a")).await;
    kai.create(&request(&stale, &["a"])).await;
    kai.bound("stale").await;
    assert_eq!(kai.devices("stale").await, "GPU-old-a");
}

#[tokio::test]
async fn a_binding_whose_reply_is_lost_is_not_rolled_back() {
    let kai = Kai::new().await;
    let _agent = kai.run_reservation_agent();
    let binder = kai.binder().start().await;
    let _lost = binder.proxy().lose_reply(bindings());
    let unreadable = binder.proxy().fail(Match::new("get", "pods").name("job"), 500);
    kai.schedule(&pod("job"), &["a"]).await;

    unreadable.wait_for_hits(4).await;
    unreadable.lift();
    let pod = kai.bound("job").await;
    assert_eq!(group_labels(&pod), [GROUP_LABEL]);
    assert_eq!(kai.config_maps().await.len(), 2);
    assert_eq!(bound_condition(&pod)["status"], "True");
    assert!(!writes(&binder).iter().any(|write| write.starts_with("delete")));
}

#[tokio::test]
async fn a_binding_without_a_definite_answer_is_sent_again() {
    let kai = Kai::new().await;
    let _agent = kai.run_reservation_agent();
    let binder = kai.binder().start().await;
    let _broken = binder.proxy().fail(bindings().times(3), 504);
    kai.schedule(&pod("job"), &["a"]).await;

    kai.bound("job").await;
    assert_eq!(binder.proxy().matching(&bindings()).len(), 4);
    assert!(!writes(&binder).iter().any(|write| write.starts_with("delete")));
}

#[tokio::test]
async fn a_crash_after_any_write_still_ends_in_a_full_report() {
    let kai = Kai::new().await;
    let mut binder = kai.binder().prepare().await;
    for nth in 1..=3 {
        let name = format!("job-{nth}");
        let crash = binder.kill_after(Match::writes().nth(nth));
        kai.schedule(&pod(&name), &[]).await;
        binder.spawn();
        binder.wait_exit().await;
        crash.lift();
        assert_eq!(kai.get("BindRequest", TEAM, &name).await["status"], e2e::Value::Null, "the status comes last");

        binder.start().await;
        let pod = kai.bound(&name).await;
        assert_eq!(bound_condition(&pod)["status"], "True");
        kai.wait_for_event(&pod, "Bound").await;
        binder.terminate().await;
    }
}

#[tokio::test]
async fn a_failed_report_is_repeated_without_the_attempt() {
    let kai = Kai::new().await;
    let binder = kai.binder().start().await;
    let _condition = binder.proxy().fail(Match::new("patch", "pods/status").times(2), 500);
    let _status = binder.proxy().fail(Match::new("patch", "bindrequests/status").times(3), 500);
    let created = kai.schedule(&pod("job"), &[]).await;

    assert_eq!(bound_condition(&kai.bound(name_of(&created)).await)["status"], "True");
    assert_eq!(binder.proxy().matching(&bindings()).len(), 1);
    assert_eq!(kai.events(&created).await.len(), 1);
}

#[tokio::test]
async fn a_report_that_keeps_failing_says_so_on_its_object() {
    let kai = Kai::new().await;
    let binder = kai.binder().start().await;
    let condition = binder.proxy().fail(Match::new("patch", "pods/status"), 500);
    let _status = binder.proxy().fail(Match::new("patch", "bindrequests/status"), 500);
    let created = kai.schedule(&pod("job"), &[]).await;

    assert!(e2e::text(&kai.wait_for_event(&created, "BindingDelayed").await["message"]).contains("PodBound"));
    condition.lift();
    kai.wait_for_event(&kai.get("BindRequest", TEAM, "job").await, "BindingDelayed").await;
}
