//! Requests that fail: what is said, what is undone, and what happens next.

use e2e::{Match, Value, json, name_of, text};

use super::fixture::*;

#[tokio::test]
async fn bad_input_fails_its_own_request_with_the_cause() {
    let kai = Kai::new().await;
    let binder = kai.binder().start().await;
    let cases = [
        (json!({"runai/shared-gpu-configmap": null}), json!({}), "no annotation runai/shared-gpu-configmap"),
        (json!({"gpu-fraction-num-devices": "two"}), json!({}), r#"gpu-fraction-num-devices is "two""#),
        (json!({"gpu-fraction-container-name": "typo"}), json!({}), r#"gpu-fraction-container-name is "typo""#),
        (json!({}), json!({"receivedGPU": null}), "no spec.receivedGPU"),
        (json!({}), json!({"selectedNode": "../pods"}), "node ../pods not found"),
        (json!({}), json!({"selectedGPUGroups": ["no label value"]}), "no label value"),
    ];
    for (index, (annotations, spec, _)) in cases.iter().enumerate() {
        kai.schedule_with(&annotated(&format!("bad-{index}"), annotations.clone()), &["a"], spec.clone()).await;
    }
    for (name, spec) in [("empty", Value::Null), ("missing", json!({"podName": "missing", "selectedNode": NODE}))] {
        let metadata = json!({"namespace": TEAM, "name": name});
        kai.create(&json!({"apiVersion": "scheduling.run.ai/v1alpha2", "kind": "BindRequest", "metadata": metadata, "spec": spec})).await;
    }
    kai.schedule(&pod("good"), &[]).await;

    kai.bound("good").await;
    kai.failed("missing", "pod team/missing not found").await;
    kai.failed("empty", "not found").await;
    for (index, (_, spec, cause)) in cases.iter().enumerate() {
        let name = format!("bad-{index}");
        let (reason, node) = (kai.failed(&name, cause).await, spec["selectedNode"].as_str().unwrap_or(NODE));
        let pod = kai.pod(&name).await;
        let (condition, event) = (bound_condition(&pod), kai.wait_for_event(&pod, "BindingError").await);
        assert_eq!((text(&condition["status"]), text(&condition["reason"])), ("False", "BindingError"));
        assert_eq!(condition["message"], format!("Failed to bind pod team/{name} to node {node}: {reason}"));
        assert_eq!((text(&event["type"]), &event["message"]), ("Warning", &condition["message"]));
    }
    assert_eq!(kai.list("Pod", HELD).await, Vec::<Value>::new());
    assert_eq!(binder.metric(r#"binder_attempts_total{reason="input",result="failed"}"#).await, Some(4.0));
}

#[tokio::test]
async fn a_refused_binding_is_rolled_back_before_the_failure_is_written() {
    let kai = Kai::new().await;
    let _agent = kai.run_reservation_agent();
    let binder = kai.binder().deny("create", "pods/binding").start().await;
    let status = binder.proxy().hold(Match::new("patch", "bindrequests/status"));
    kai.schedule(&pod("job"), &["a"]).await;

    status.wait_for_hits(1).await;
    assert_eq!(kai.config_maps().await, Vec::<String>::new());
    assert_eq!(group_labels(&kai.pod("job").await), Vec::<&str>::new());
    assert_eq!(kai.reservations("a").await.len(), 1, "the request is still open");
    status.lift();
    kai.failed("job", "forbidden").await;
    kai.released("a").await;
}

#[tokio::test]
async fn one_part_of_a_rollback_runs_though_another_fails() {
    let kai = Kai::new().await;
    let _agent = kai.run_reservation_agent();
    let _binder = kai.binder().deny("create", "pods/binding").deny("delete", "configmaps").start().await;
    kai.schedule(&pod("job"), &["a"]).await;

    kai.failed("job", "in the rollback: cannot delete the pod's ConfigMaps").await;
    assert_eq!(group_labels(&kai.pod("job").await), Vec::<&str>::new());
}

#[tokio::test]
async fn a_finally_failed_request_is_never_attempted_again() {
    let kai = Kai::new().await;
    let mut binder = kai.binder().start().await;
    kai.schedule_with(&pod("job"), &[], json!({"selectedNode": "late"})).await;
    kai.failed("job", "node late not found").await;
    assert_eq!(kai.get("BindRequest", TEAM, "job").await["status"]["failedAttempts"], Value::Null);

    kai.add_node("late").await;
    kai.patch("BindRequest", TEAM, "job", &json!({"metadata": {"labels": {"touched": "yes"}}})).await;
    binder.assert_at_rest().await;
    assert_eq!(kai.pod("job").await["spec"]["nodeName"], Value::Null);
}

#[tokio::test]
async fn each_failure_is_counted_and_none_is_reported_as_bound() {
    let kai = Kai::new().await;
    let binder = kai.binder().start().await;
    let _refused = binder.proxy().fail(bindings().name("job"), 403);
    let _refused_once = binder.proxy().fail(bindings().name("lucky").times(1), 403);
    kai.schedule_with(&pod("job"), &[], json!({"backoffLimit": 3})).await;
    kai.schedule_with(&pod("lucky"), &[], json!({"backoffLimit": 3})).await;

    let spent =
        kai.wait_for("BindRequest", TEAM, "job", "three failures", |r| r["status"]["failedAttempts"] == 3).await;
    assert_eq!(spent["status"]["phase"], "Failed");
    binder.settle().await;
    let tries = binder.proxy().matching(&bindings().name("job"));
    let pauses: Vec<_> = tries.windows(2).map(|pair| (pair[1].at - pair[0].at).as_secs()).collect();
    assert!(matches!(pauses[..], [first, second] if first >= 1 && second >= 2), "{pauses:?}");

    let pod = kai.pod("job").await;
    assert_eq!(bound_condition(&pod)["status"], "False");
    let events = kai.events(&pod).await;
    assert_eq!(events.iter().map(|event| text(&event["reason"])).collect::<Vec<_>>(), ["BindingError"; 3]);
    assert_eq!(binder.proxy().matching(&Match::new("patch", "pods/status").name("job")).len(), 1);

    assert_eq!(
        kai.get("BindRequest", TEAM, "lucky").await["status"],
        json!({"phase": "Succeeded", "failedAttempts": 1})
    );
    assert_eq!(bound_condition(&kai.pod("lucky").await)["status"], "True");
    let errors = r#"controller_runtime_reconcile_errors_total{controller="bindrequest"}"#;
    assert_eq!(binder.metric(errors).await, Some(4.0));
}

#[tokio::test]
async fn a_pod_on_another_node_fails_its_request_and_is_left_alone() {
    let kai = Kai::new().await;
    kai.create(&old_reservation("a")).await;
    kai.create(&sharer("first", "a")).await;
    let seen_unbound = kai.create(&pod("stale")).await;
    let binder = kai.binder().start().await;
    let elsewhere = kai.schedule(&merged(pod("job"), json!({"spec": {"nodeName": OTHER_NODE}})), &[]).await;
    kai.failed("job", "already bound to node node-2").await;
    kai.assert_untouched(&elsewhere).await;

    let _held = binder.proxy().hold_watches("pods");
    kai.bind_pod(TEAM, "stale", OTHER_NODE).await;
    let elsewhere = kai.pod("stale").await;
    kai.create(&request(&seen_unbound, &["a"])).await;
    kai.failed("stale", "already bound to node node-2").await;
    kai.assert_untouched(&elsewhere).await;
    assert_eq!(kai.config_maps().await, Vec::<String>::new());
}

#[tokio::test]
async fn an_old_request_does_not_bind_the_pod_that_took_the_name() {
    let kai = Kai::new().await;
    let (seen, unseen) = (kai.create(&pod("seen")).await, kai.create(&pod("unseen")).await);
    let replace = async |name| {
        kai.delete_now("Pod", TEAM, name).await;
        kai.create(&pod(name)).await
    };
    let seen_successor = replace("seen").await;
    let binder = kai.binder().start().await;
    let _held = binder.proxy().hold_watches("pods");
    let unseen_successor = replace("unseen").await;

    for (old, successor, cause) in [(seen, seen_successor, "was replaced"), (unseen, unseen_successor, "was refused")] {
        // The garbage collector leaves an object alone while it cannot look up one of its owners.
        let unknown = json!({"apiVersion": "example.com/v1", "kind": "Unknown", "name": "x", "uid": "x"});
        let mut late = request(&old, &[]);
        late["metadata"]["ownerReferences"].as_array_mut().unwrap().push(unknown);
        kai.create(&late).await;
        kai.failed(name_of(&old), cause).await;
        kai.assert_untouched(&successor).await;
    }
}

#[tokio::test]
async fn a_late_status_does_not_land_on_the_next_request_of_that_name() {
    let kai = Kai::new().await;
    let binder = kai.binder().start().await;
    let late = binder.proxy().hold(Match::new("patch", "bindrequests/status").times(1));
    let pod = kai.schedule_with(&pod("job"), &[], json!({"selectedNode": "nowhere"})).await;
    late.wait_for_hits(1).await;

    kai.delete("BindRequest", TEAM, "job").await;
    kai.create(&request(&pod, &[])).await;
    late.lift();
    kai.bound("job").await;
}

#[tokio::test]
async fn a_request_succeeds_only_once_its_pod_has_the_condition() {
    let kai = Kai::new().await;
    let binder = kai.binder().start().await;
    let _refused = binder.proxy().fail(Match::new("patch", "pods/status").times(2), 403);
    kai.schedule(&pod("job"), &[]).await;
    assert_eq!(bound_condition(&kai.bound("job").await)["status"], "True");
}
