use e2e::Match;

use super::*;

#[tokio::test]
async fn a_missing_nim_is_explained_by_its_request_and_children_stay() {
    let site = Site::new().await;
    let operator = site.operator().start().await;
    site.serve("chat", json!({"compoundAINim": "late"})).await;
    let server = site.wait_fault("chat", "NimNotFound", &["late"]).await;
    let found = |server: &Value| {
        json!(["CompoundAINimFound", "CompoundAINimRequestFound"].map(|it| &condition(server, it)["status"]))
    };
    assert_eq!(found(&server), json!(["False", "False"]));

    let failed = json!({
        "type": "CompoundAINimAvailable", "status": "False", "reason": "BuildFailed", "message": "out of disk",
        "lastTransitionTime": "2025-01-01T00:00:00Z",
    });
    let request = json!({"spec": {"bentoTag": "chat-bot:v1"}, "status": {"conditions": [failed]}});
    site.apply(&object("nvidia.com/v1alpha1", "CompoundAINimRequest", NS, "late", request)).await;
    let server = site
        .wait_for(KIND, NS, "chat", "the builder's words", |it| message(it, "Available").contains("out of disk"))
        .await;
    assert_eq!((found(&server), child_writes(&operator)), (json!(["False", "True"]), vec![]));

    site.apply(&nim("late", "v1")).await;
    assert_eq!(found(&site.wait_applied("chat").await), json!(["True", "True"]));
    site.delete("CompoundAINim", NS, "late").await;
    site.wait_reason("chat", "NimNotFound").await;
    assert_eq!(site.children("chat").await.len(), 4);

    site.change("chat", generic(json!({}))).await;
    assert_eq!(*condition(&site.wait_applied("chat").await, "CompoundAINimFound"), Value::Null);
}

#[tokio::test]
async fn a_bad_spec_changes_no_child_and_recovers() {
    let site = Site::new().await;
    let mut operator = site.operator().start().await;
    let good = json!({"annotations": {STEALING: "true"}});
    site.serve("chat", good.clone()).await;
    site.wait_applied("chat").await;
    operator.clear_requests();

    for (bad, reason, words) in [
        (json!({"resources": {"limits": {"memory": "lots"}}}), "InvalidSpec", ["spec.resources.limits.memory", "lots"]),
        (
            json!({"annotations": {"yatai.ai/enable-host-pid": "true"}}),
            "PrivilegeNotAllowed",
            ["hostPID", "ALLOW_PRIVILEGED"],
        ),
        (json!({"ingress": {"enabled": true, "host": "A B"}}), "InvalidSpec", ["spec.ingress.host", "A B"]),
    ] {
        site.serve("chat", bad).await;
        site.wait_fault("chat", reason, &words).await;
    }
    assert_eq!(child_writes(&operator), [""; 0]);
    site.assert_at_rest(&mut operator).await;
    site.serve("chat", good).await;
    site.wait_applied("chat").await;
    assert_eq!(child_writes(&operator), [""; 0]);

    operator.set_env("ALLOW_PRIVILEGED_WORKLOADS", "true");
    operator.restart().await;
    site.change("chat", json!({"annotations": {"yatai.ai/enable-host-pid": "true"}})).await;
    site.wait_applied("chat").await;
    assert_eq!(site.pod_template("chat").await["spec"]["hostPID"], true);
}

#[tokio::test]
async fn odd_objects_are_reported_one_by_one_and_stop_no_other() {
    let site = Site::new().await;
    let long = "a".repeat(62);
    site.serve(&long, json!({"annotations": {STEALING: "true"}})).await;
    site.serve("7b.model", json!({})).await;
    site.serve("huge", json!({"livenessProbe": {"tcpSocket": {"port": 1_i64 << 40}}})).await;
    site.create(&object("nvidia.com/v1alpha1", KIND, NS, "empty", json!({}))).await;
    site.serve("chat", json!({})).await;
    let operator = site.operator().start().await;

    site.wait_fault(&long, "InvalidSpec", &["metadata.name", "61"]).await;
    site.wait_fault("7b.model", "InvalidSpec", &["metadata.name", "7b.model"]).await;
    site.wait_fault("huge", "InvalidSpec", &["spec.livenessProbe.tcpSocket.port", "1099511627776"]).await;
    site.wait_fault("empty", "InvalidSpec", &["spec.compoundAINim"]).await;
    site.wait_applied("chat").await;
    assert!(child_writes(&operator).iter().all(|write| write.contains(" chat")));
}

#[tokio::test]
async fn another_servers_children_are_neither_deleted_nor_overwritten() {
    let site = Site::new().await;
    let operator = site.operator().start().await;
    for name in ["x-d", "x-p", "x"] {
        site.serve(name, json!({})).await;
        site.wait_applied(name).await;
    }
    site.change("x", json!({"annotations": {STEALING: "true"}})).await;
    site.wait_fault("x", "NameConflict", &["ConfigMap x-d-envoy-config"]).await;
    site.change("x", json!({"annotations": null})).await;
    site.wait_applied("x").await;
    assert!(child_writes(&operator).iter().all(|write| write.starts_with("create")), "{:?}", child_writes(&operator));
}

#[tokio::test]
async fn a_strangers_deployment_gets_no_autoscaler_and_the_conflict_clears_by_itself() {
    let site = Site::new().await;
    let labels = json!({"app": "theirs"});
    let template = json!({"metadata": {"labels": labels}, "spec": {"containers": [{"name": "a", "image": "a"}]}});
    let spec = json!({"spec": {"selector": {"matchLabels": labels}, "template": template}});
    let theirs = site.create(&object("apps/v1", "Deployment", NS, "chat", spec)).await;
    let _operator = site.operator().start().await;
    site.serve("chat", json!({})).await;

    let server = site.wait_fault("chat", "NameConflict", &["Deployment chat"]).await;
    assert_eq!(site.get("Deployment", NS, "chat").await["spec"], theirs["spec"]);
    assert_eq!(
        (site.child_names("chat").await, &server["status"]["service"]),
        (vec!["ConfigMap/chat-envoy-config".into()], &Value::Null)
    );
    site.delete("Deployment", NS, "chat").await;
    site.wait_applied("chat").await;
}

#[tokio::test]
async fn a_refused_child_is_reported_in_the_servers_words_and_retried() {
    let site = Site::new().await;
    let operator = site.operator().start().await;
    site.serve("twins", json!({"extraPodSpec": {"containers": [{"name": "main", "image": "a"}]}})).await;
    site.wait_fault("twins", "ApplyFailed", &["Deployment twins", "Duplicate value"]).await;

    let outage = operator.proxy().fail(Match::new("create", "services"), 500);
    site.serve("chat", json!({})).await;
    site.wait_fault("chat", "ApplyFailed", &["Service chat", "injected"]).await;
    outage.lift();
    site.wait_applied("chat").await;
}

#[tokio::test]
async fn pods_that_cannot_be_created_are_explained() {
    let site = Site::new().await;
    let _operator = site.operator().start().await;
    site.serve("chat", json!({"extraPodSpec": {"serviceAccountName": "nobody"}})).await;
    let server = site.wait_for(KIND, NS, "chat", "the cause", |it| message(it, "Available").contains("nobody")).await;
    assert_eq!(condition(&server, "Available")["reason"], "DeploymentNotReady");
}

#[tokio::test]
async fn a_deletion_that_the_cache_does_not_show_yet_brings_no_child_back() {
    let site = Site::new().await;
    let operator = site.operator().start().await;
    site.serve("chat", json!({})).await;
    site.wait_applied("chat").await;
    operator.settle().await;
    let _held = operator.proxy().hold_watches("compoundainimdeployments");
    operator.clear_requests();
    site.delete(KIND, NS, "chat").await;
    e2e::eventually("the children to go", async || site.children("chat").await.is_empty().then_some(())).await;
    operator.settle().await;
    assert_eq!(child_writes(&operator), [""; 0]);
}
