use super::*;

fn in_namespace(namespace: &str, object: Value) -> Value {
    merged(object, json!({"metadata": {"namespace": namespace}}))
}

#[tokio::test]
async fn ephemeral_namespaces_are_served_only_by_an_operator_restricted_to_them() {
    const EPHEMERAL: &str = "ci-ephemeral-1";
    let site = Site::new().await;
    site.apply(&in_namespace(EPHEMERAL, server("chat", generic(json!({}))))).await;
    site.serve("chat", json!({})).await;
    let mut operator = site.operator().start().await;
    site.wait_applied("chat").await;
    operator.settle().await;
    assert!(operator.writes().iter().all(|write| write.namespace == NS));

    operator.terminate().await;
    operator.clear_requests();
    site.serve("unserved", json!({})).await;
    operator.set_args(&["--restrictedNamespace", EPHEMERAL, "--natsAddr=nats://nats:4222"]);
    operator.start().await;
    let deployment = site.wait_exists("Deployment", EPHEMERAL, "chat").await;
    assert_eq!(variable(&deployment["spec"]["template"], "NATS_SERVER"), "nats://nats:4222");
    operator.settle().await;
    for request in operator.requests().iter().filter(|request| !request.resource.is_empty()) {
        assert!([EPHEMERAL, SYSTEM, "yatai-system"].contains(&request.namespace.as_str()), "{request}");
    }
}

#[tokio::test]
async fn two_shards_split_the_servers_and_a_move_between_them_writes_nothing() {
    let site = Site::new().await;
    let shard =
        async |name| site.operator().arg(format!("--watch-label-selector=shard={name}")).leader_elect().start().await;
    let (a, b) = (shard("a").await, shard("b").await);
    let assign = |shard| json!({"metadata": {"labels": {"shard": shard}}});
    for (name, shard) in [("a1", "a"), ("b1", "b"), ("a2", "a"), ("b2", "b")] {
        site.apply(&merged(server(name, json!({})), assign(shard))).await;
        site.wait_for(KIND, NS, name, "its pod", |it| it["status"]["service"]["replicas"] == 1).await;
    }
    for (operator, prefix) in [(&a, " a"), (&b, " b")] {
        operator.settle().await;
        let writes = child_writes(operator);
        assert!(writes.len() == 8 && writes.iter().all(|write| write.contains(prefix)), "{writes:?}");
        operator.clear_requests();
    }
    assert_eq!(site.list("Lease", SYSTEM).await.len(), 2);

    site.patch(KIND, NS, "a1", &assign("b")).await;
    for operator in [&a, &b] {
        operator.settle().await;
        operator.assert_no_writes("after a move between shards");
    }
    site.delete("Service", NS, "a1").await;
    site.wait_exists("Service", NS, "a1").await;
    assert_eq!((child_writes(&a), child_writes(&b)), (vec![], vec!["create services a1".to_owned()]));
}

#[tokio::test]
async fn settings_that_may_not_be_read_trouble_only_the_servers_that_need_them() {
    let site = Site::new().await;
    site.set_network(json!({"domain-suffix": "example.com"})).await;
    let mut operator = site.operator().arg("--watch-namespace=ml").prepare().await;
    let refusal = operator.proxy().fail(e2e::Match::any().namespace(SYSTEM), 403);
    operator.start().await;
    site.serve("private", json!({})).await;
    site.serve("chat", json!({"ingress": {"enabled": true}})).await;
    site.wait_applied("private").await;
    site.wait_fault("chat", "NetworkConfigInvalid", &["cannot be read"]).await;
    refusal.lift();
    site.wait_applied("chat").await;
}

#[tokio::test]
async fn only_old_runner_services_that_select_no_pod_are_cleaned_up() {
    let site = Site::new().await;
    let runner = json!({"yatai.ai/bento-deployment-runner": "r"});
    for (namespace, name, labels, selector, old) in [
        ("yatai", "abandoned", &runner, json!({"app": "gone"}), true),
        ("yatai", "young", &runner, json!({"app": "gone"}), false),
        ("yatai", "in-use", &runner, json!({"app": "alive"}), true),
        ("yatai", "manual", &runner, json!({}), true),
        ("yatai", "no-runner", &json!({}), json!({"app": "gone"}), true),
        ("ephemeral", "filtered", &runner, json!({"app": "gone"}), true),
        (NS, "elsewhere", &runner, json!({"app": "gone"}), true),
    ] {
        let rest = json!({"metadata": {"labels": labels}, "spec": {"selector": selector, "ports": [{"port": 80}]}});
        let service = site.create(&object("v1", "Service", namespace, name, rest)).await;
        if old {
            site.backdate_service(&service, "2020-01-01T00:00:00Z").await;
        }
    }
    let pod = json!({"metadata": {"labels": {"app": "alive"}}, "spec": {"containers": [{"name": "a", "image": "a"}]}});
    site.create(&object("v1", "Pod", "yatai", "runner", pod)).await;

    let mut operator = site.operator().start().await;
    operator.settle().await;
    operator.assert_no_writes("without a list of namespaces");
    site.create(&object("v1", "Secret", "yatai-system", "compoundai-deployment-shared-env", json!({}))).await;
    operator.set_env("DISABLE_CLEANUP_ABANDONED_RUNNER_SERVICES", "true");
    operator.restart().await;
    operator.settle().await;
    operator.assert_no_writes("with the clean-up switched off");

    operator.set_env("DISABLE_CLEANUP_ABANDONED_RUNNER_SERVICES", "");
    operator.restart().await;
    site.wait_gone("Service", "yatai", "abandoned").await;
    operator.settle().await;
    operator.set_env("BENTO_DEPLOYMENT_NAMESPACES", "ephemeral, ml");
    operator.restart().await;
    site.wait_gone("Service", NS, "elsewhere").await;
    assert_eq!(child_writes(&operator), ["delete services abandoned", "delete services elsewhere"]);
}
