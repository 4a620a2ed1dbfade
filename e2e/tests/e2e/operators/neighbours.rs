//! Others who write to our children: well-known tools, administrators, and a second release of the operator.

use e2e::{Match, items};

use super::*;

const CONTESTED: &str = "something else keeps changing it";
/// Without a brake, two releases send this many in a few seconds.
const MANY: usize = 100;

fn insert(object: &mut Value, list: &str, index: usize, item: &Value) {
    object.pointer_mut(list).unwrap().as_array_mut().unwrap().insert(index, item.clone());
}

#[tokio::test]
async fn reloaders_variable_is_no_drift_and_survives_an_update() {
    const ENV: &str = "/spec/template/spec/containers/0/env";
    let site = CUSTOMIZER.start().await;
    let variable = json!({"name": "STAKATER_CUSTOMIZER_WANDB_SECRET", "value": "0123"});
    site.operator.clear_requests();
    let restarted =
        site.edit("Deployment", |it| insert(it, ENV, items(it.pointer(ENV).unwrap()).len(), &variable)).await;
    site.operator.settle().await;
    assert_eq!(child_writes(&site.operator), [""; 0]);

    site.patch("Deployment", json!({"metadata": {"labels": {"app.kubernetes.io/instance": "edited"}}})).await;
    let is_repaired = |it: &Value| it["metadata"]["labels"] == restarted["metadata"]["labels"];
    assert_eq!(site.wait_for("Deployment", "the repair", is_repaired).await["spec"], restarted["spec"]);

    site.change_spec(json!({"image": {"tag": "next"}})).await;
    site.wait_healthy().await;
    assert_eq!(site.get("Deployment").await.pointer(ENV), restarted.pointer(ENV));
    site.edit("Deployment", |it| insert(it, ENV, 0, &json!({"name": "OTHER"}))).await;
    site.wait_for("Deployment", "only the other to go", |it| it.pointer(ENV) == restarted.pointer(ENV)).await;
}

#[tokio::test]
async fn cert_managers_challenge_path_stays_until_it_takes_it_away() {
    const PATHS: &str = "/spec/rules/0/http/paths";
    let site = NIM.start().await;
    let backend = json!({"service": {"name": "cm-acme-http-solver-abcde", "port": {"number": 8089}}});
    let path = json!({"path": "/.well-known/acme-challenge/token", "pathType": "Exact", "backend": backend});
    site.operator.clear_requests();
    let solving = site.edit("Ingress", |it| insert(it, PATHS, 0, &path)).await;
    site.operator.settle().await;
    assert_eq!(child_writes(&site.operator), [""; 0]);

    site.change_spec(json!({"ingress": {"tls": {"secretName": "chat-tls"}}})).await;
    let updated = site.wait_for("Ingress", "TLS", |it| it["spec"]["tls"].is_array()).await;
    assert_eq!(updated.pointer(PATHS), solving.pointer(PATHS));
    site.edit("Ingress", |it| _ = it.pointer_mut(PATHS).unwrap().as_array_mut().unwrap().remove(0)).await;
    site.operator.settle().await;
    assert_eq!(child_writes(&site.operator), ["update ingresses chat"]);
}

#[tokio::test]
async fn a_service_with_source_ranges_keeps_them_and_can_go_back_to_cluster_ip() {
    let site = CUSTOMIZER.start().await;
    let expose = async |service: Value| {
        site.change_spec(json!({"expose": {"service": service}})).await;
        site.wait_healthy().await;
        site.get("Service").await["spec"].take()
    };
    expose(json!({"type": "LoadBalancer"})).await;
    let annotations = json!({"service.beta.kubernetes.io/load-balancer-source-ranges": "10.0.0.0/8"});
    let by_hand = json!({"loadBalancerSourceRanges": ["10.0.0.0/8"], "externalTrafficPolicy": "Local"});
    site.patch("Service", json!({"metadata": {"annotations": annotations}, "spec": by_hand})).await;
    assert_eq!(expose(json!({"port": 80})).await["loadBalancerSourceRanges"], json!(["10.0.0.0/8"]));
    assert_eq!(expose(json!({"type": "ClusterIP"})).await["type"], "ClusterIP");
}

#[tokio::test]
async fn a_plan_does_not_show_an_autoscalers_defaults_as_removed() {
    let site = CUSTOMIZER.start().await;
    let hpa = json!({"maxReplicas": 3, "behavior": {"scaleDown": {"stabilizationWindowSeconds": 60}}});
    site.change_spec(json!({"replicas": null, "scale": {"enabled": true, "hpa": hpa}})).await;
    site.wait_healthy().await;
    site.operator.terminate().await;
    site.change_spec(json!({"scale": {"hpa": {"maxReplicas": 4}}})).await;

    let plan = site.cluster.controller(CUSTOMIZER.operator).args(&["plan", "-o", "json"]).spawn().await;
    plan.wait_exit().await;
    let plan: Value = serde_json::from_str(&plan.log()).unwrap();
    let step = items(&plan["steps"]).iter().find(|step| step["kind"] == "HorizontalPodAutoscaler").unwrap();
    assert_eq!(step["changes"], json!([{"path": "spec.maxReplicas", "before": 3, "after": 4}]));
}

#[tokio::test]
async fn two_releases_with_different_settings_slow_down_and_say_so() {
    let site = NIM.start().await;
    let template = site.get("Deployment").await["spec"]["template"].take();
    let other = site.cluster.controller(NIM.operator).arg("--natsAddr=nats://other").start().await;
    site.wait_failure(CONTESTED).await;
    // The first update and eight repairs are free. The next three wait for 1, 2 and 4 seconds.
    let updates = other.proxy().wait_for(Match::new("update", "deployments").when(|it| it.status == 200), 12).await;
    assert!(updates[11].at - updates[8].at >= std::time::Duration::from_secs(6));
    for operator in [&site.operator, &other] {
        assert!(operator.proxy().matching(&Match::writes().when(|it| it.subresource == "status")).len() < MANY);
    }

    other.terminate().await;
    site.wait_for("Deployment", "the first release's template", |it| it["spec"]["template"] == template).await;
    site.wait_healthy().await;
}

#[tokio::test]
async fn two_releases_that_differ_only_on_the_status_slow_down_and_say_so() {
    let site = NIM.start().await;
    let other = site.cluster.controller(NIM.operator).env("ALLOW_PRIVILEGED_WORKLOADS", "true").start().await;
    site.change_spec(json!({"annotations": {"yatai.ai/enable-host-pid": "true"}})).await;
    let event = site.cluster.wait_for_event(&site.get(NIM.kind).await, "Contested").await;
    assert!(event["type"] == "Warning" && text(&event["message"]).contains("only one release"));
    for operator in [&site.operator, &other] {
        operator.settle().await;
        assert!(operator.writes().len() < MANY);
    }
}

#[tokio::test]
async fn a_child_that_keeps_being_deleted_is_made_again_after_a_known_wait_and_not_polled_for() {
    let site = CUSTOMIZER.start().await;
    for _ in 0..9 {
        site.cluster.wait_exists("Role", CUSTOMIZER.namespace, CUSTOMIZER.name).await;
        site.cluster.delete("Role", CUSTOMIZER.namespace, CUSTOMIZER.name).await;
    }
    let is_timed = async || {
        site.cluster.wait_exists("Role", CUSTOMIZER.namespace, CUSTOMIZER.name).await;
        let timed = r#"controller_runtime_reconcile_total{controller="nemocustomizer",result="requeue_after"}"#;
        if site.operator.log().contains(CONTESTED) {
            return site.operator.metric(timed).await;
        }
        site.cluster.delete("Role", CUSTOMIZER.namespace, CUSTOMIZER.name).await;
        None
    };
    assert!(e2e::eventually("the brake", is_timed).await > 0.0);
    site.wait_healthy().await;
    let errors = r#"controller_runtime_reconcile_errors_total{controller="nemocustomizer"}"#;
    assert_eq!(site.operator.metric(errors).await, Some(0.0), "a failure that is retried on the back-off counts here");
}
