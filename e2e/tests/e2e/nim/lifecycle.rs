use e2e::{Match, uid_of};

use super::*;

#[tokio::test]
async fn a_server_becomes_available_with_its_pods_and_is_then_left_alone() {
    let site = Site::new().await;
    site.set_network(json!({"domain-suffix": "example.com"})).await;
    let mut operator = site.operator().start().await;
    site.serve("chat", json!({"ingress": {"enabled": true}})).await;

    let waiting = site.wait_applied("chat").await;
    assert_eq!(condition(&waiting, "CompoundAINimFound")["reason"], "Found");
    assert_eq!(items(&waiting["status"]["conditions"]).len(), 2);
    let _stand_ins = (site.run_scheduler(), site.run_kubelet());
    let ready = site.wait_reason("chat", "DeploymentReady").await;
    let expected = json!({
        "conditions": ready["status"]["conditions"],
        "observedGeneration": 1,
        "podSelector": {"yatai.ai/selector": "chat"},
        "service": {"replicas": 1, "updatedReplicas": 1, "readyReplicas": 1, "availableReplicas": 1},
        "url": "http://chat-ml.example.com",
    });
    assert_eq!(ready["status"], expected);

    operator.settle().await;
    let created = [
        "create configmaps chat-envoy-config",
        "create deployments chat",
        "create horizontalpodautoscalers chat",
        "create services chat",
        "create ingresses chat",
    ];
    assert_eq!(child_writes(&operator), created);
    let events = site.events(&ready).await;
    let mut reasons: Vec<_> = events.iter().map(|event| text(&event["reason"])).collect();
    reasons.sort_unstable();
    assert_eq!(reasons, [&["Created"; 5][..], &["DeploymentNotReady", "DeploymentReady"]].concat());
    assert!(events.iter().all(|event| event["type"] == "Normal"));
    for child in site.children("chat").await {
        let owner = json!({
            "apiVersion": "nvidia.com/v1alpha1", "kind": KIND, "name": "chat", "uid": uid_of(&ready),
            "controller": true, "blockOwnerDeletion": true,
        });
        assert_eq!(child["metadata"]["ownerReferences"], json!([owner]));
    }
    operator.assert_at_rest().await;
    assert!(
        operator.requests().iter().all(|it| it.verb != "get" || it.resource.is_empty() || it.resource == "secrets")
    );

    site.delete(KIND, NS, "chat").await;
    e2e::eventually("the children to be collected", async || site.children("chat").await.is_empty().then_some(()))
        .await;
}

#[tokio::test]
async fn a_new_server_with_an_ingress_costs_twelve_writes_and_no_reads() {
    let site = Site::new().await;
    let operator = site.operator().start().await;
    // Hides what the Deployment controller reports, each step of which is worth a status of its own.
    let _held = operator.proxy().hold_watches("deployments");
    operator.settle().await;
    operator.clear_requests();
    site.serve("chat", json!({"ingress": {"enabled": true, "hostSuffix": "example.com"}})).await;
    site.wait_applied("chat").await;
    operator.settle().await;
    assert_eq!(
        operator.writes().len(),
        12,
        "{:?}",
        operator.writes().iter().map(|it| it.summary()).collect::<Vec<_>>()
    );
    assert!(operator.proxy().matching(&Match::new("get", "*").namespace(NS)).is_empty());
}

#[tokio::test]
async fn the_examples_become_available_and_rest() {
    let site = Site::new().await;
    site.add_node("node-1").await;
    let _stand_ins = (site.run_scheduler(), site.run_kubelet());
    let mut operator = site.operator().start().await;
    let applied = site.apply_path(format!("deploy/examples/{OPERATOR}")).await;
    let servers: Vec<_> = applied.iter().filter(|object| object["kind"] == KIND).collect();
    assert_eq!(servers.len(), 3);
    let for_kai = |pod: &&Value| pod["spec"]["schedulerName"] == "kai-scheduler";
    let pods =
        site.wait_for_list("Pod", "default", "KAI's pods", |pods| pods.iter().filter(for_kai).count() == 2).await;
    for pod in pods.iter().filter(for_kai) {
        site.bind_pod("default", name_of(pod), "node-1").await;
    }
    for server in servers {
        let (namespace, name) = (e2e::namespace_of(server), name_of(server));
        let count = server["spec"]["replicas"].as_i64().unwrap_or(1);
        site.wait_for(KIND, namespace, name, "all pods", |it| it["status"]["service"]["availableReplicas"] == count)
            .await;
        site.wait_for_condition(KIND, namespace, name, "Available", "True", "DeploymentReady").await;
    }
    operator.assert_at_rest().await;
}

#[tokio::test]
async fn edits_to_children_are_reverted_but_what_others_add_stays() {
    let site = Site::new().await;
    let mut operator = site.operator().start().await;
    site.serve("chat", json!({"ingress": {"enabled": true, "hostSuffix": "example.com"}})).await;
    site.wait_applied("chat").await;
    let restarted = json!({"metadata": {"annotations": {"kubectl.kubernetes.io/restartedAt": "now"}}});
    site.patch(
        "Deployment",
        NS,
        "chat",
        &json!({"metadata": {"labels": {"team": "a"}}, "spec": {"template": restarted}}),
    )
    .await;

    for (kind, name, pointer, value) in [
        ("Deployment", "chat", "/spec/template/spec/containers/0/image", json!("other")),
        ("Service", "chat", "/spec/ports/0/port", json!(80)),
        ("Service", "chat", "/spec/selector", json!({"app": "other"})),
        ("ConfigMap", "chat-envoy-config", "/data/envoy.yaml", json!("{}")),
        ("HorizontalPodAutoscaler", "chat", "/spec/maxReplicas", json!(9)),
        ("Ingress", "chat", "/spec/rules/0/host", json!("other.example.com")),
        ("Service", "chat", "/metadata/labels", json!({})),
    ] {
        let before = site.get(kind, NS, name).await;
        site.edit(kind, NS, name, |child| *child.pointer_mut(pointer).unwrap() = value.clone()).await;
        site.wait_for(kind, NS, name, pointer, |child| child.pointer(pointer) == before.pointer(pointer)).await;
    }
    let deleted = site.get("Service", NS, "chat").await;
    site.delete("Service", NS, "chat").await;
    site.wait_for("Service", NS, "chat", "a new one", |service| uid_of(service) != uid_of(&deleted)).await;

    let deployment = site.get("Deployment", NS, "chat").await;
    assert_eq!(deployment["metadata"]["labels"]["team"], "a");
    assert_eq!(deployment["spec"]["template"]["metadata"]["annotations"]["kubectl.kubernetes.io/restartedAt"], "now");
    site.assert_at_rest(&mut operator).await;
}

#[tokio::test]
async fn the_replica_count_is_left_to_the_autoscaler_except_to_leave_zero() {
    let site = Site::new().await;
    let mut operator = site.operator().start().await;
    let replicas = async || site.get("Deployment", NS, "chat").await["spec"]["replicas"].take();
    site.serve("chat", json!({"autoscaling": {"minReplicas": 2, "maxReplicas": 9}})).await;
    site.wait_applied("chat").await;
    site.patch("Deployment", NS, "chat", &json!({"spec": {"replicas": 5}})).await;
    site.apply(&nim("bot", "v2")).await;
    let image = "/spec/template/spec/containers/0/image";
    site.wait_for("Deployment", NS, "chat", "the new image", |it| it.pointer(image).unwrap() == "example.com/chat:v2")
        .await;
    assert_eq!(replicas().await, 5);

    site.change("chat", json!({"replicas": 0})).await;
    site.wait_reason("chat", "ScaledToZero").await;
    assert_eq!((replicas().await, site.find("HorizontalPodAutoscaler", NS, "chat").await), (json!(0), None));
    site.change("chat", json!({"autoscaling": {"enabled": true}})).await;
    site.wait_applied("chat").await;
    assert_eq!(replicas().await, 2);

    // Scaling to 0 by hand is how an autoscaler is paused.
    site.patch("Deployment", NS, "chat", &json!({"spec": {"replicas": 0}})).await;
    site.wait_for(KIND, NS, "chat", "no pods", |it| it["status"]["service"]["replicas"] == 0).await;
    site.assert_at_rest(&mut operator).await;
    assert_eq!(replicas().await, 0);
}

#[tokio::test]
async fn a_user_may_change_the_replica_count_as_often_as_they_like() {
    let site = Site::new().await;
    let operator = site.operator().start().await;
    for step in 0..12 {
        site.serve("chat", generic(json!({"replicas": step % 2}))).await;
        site.wait_reason("chat", if step % 2 == 0 { "ScaledToZero" } else { "DeploymentNotReady" }).await;
    }
    assert!(!operator.log().contains("ApplyFailed"));
}

#[tokio::test]
async fn the_debug_twin_comes_and_goes_without_touching_the_production_pods() {
    let site = Site::new().await;
    let operator = site.operator().start().await;
    site.serve("chat", json!({})).await;
    site.wait_applied("chat").await;
    let plain = site.child_names("chat").await;
    let entrance = async || {
        let spec = site.get("Service", NS, "chat").await["spec"].take();
        json!([spec["ports"][0]["targetPort"], spec["selector"]["yatai.ai/bento-deployment-target-type"]])
    };

    site.change("chat", json!({"annotations": {STEALING: "true"}})).await;
    site.wait_applied("chat").await;
    let mut added = site.child_names("chat").await;
    added.retain(|name| !plain.contains(name));
    assert_eq!(added, ["ConfigMap/chat-d-envoy-config", "Deployment/chat-d", "Service/chat-d", "Service/chat-p"]);
    assert_eq!(entrance().await, json!(["http-proxy", "production"]));

    let twin = site.pod_template("chat-d").await;
    site.change("chat", json!({"annotations": {SHARING: "true"}})).await;
    site.wait_applied("chat").await;
    assert_eq!(entrance().await, json!(["http-proxy", null]));
    assert_ne!(site.pod_template("chat-d").await, twin);

    site.change("chat", json!({"annotations": null})).await;
    let server = site.wait_applied("chat").await;
    assert_eq!((site.child_names("chat").await, entrance().await), (plain, json!(["http", "production"])));
    assert!(!child_writes(&operator).contains(&"update deployments chat".into()));
    operator.settle().await;
    assert_eq!(site.events(&server).await.iter().filter(|event| event["reason"] == "Deleted").count(), 4);
}

#[tokio::test]
async fn pods_run_as_the_first_labelled_service_account() {
    let site = Site::new().await;
    let _operator = site.operator().start().await;
    site.serve("chat", json!({})).await;
    let wait_for_account = async |name: &str| {
        site.wait_for("Deployment", NS, "chat", name, |it| it["spec"]["template"]["spec"]["serviceAccountName"] == name)
            .await
    };
    wait_for_account("default").await;
    for (name, label, expected) in [("m", "true", "m"), ("z", "true", "m"), ("a", "false", "m"), ("m", "false", "z")] {
        let labels = json!({"metadata": {"labels": {"yatai.ai/bento-deployment-pod": label}}});
        site.apply(&object("v1", "ServiceAccount", NS, name, labels)).await;
        wait_for_account(expected).await;
    }
}
