//! One namespace in which no write is ever answered, as behind a webhook that hangs, delays no other.

use std::net::{Ipv4Addr, TcpListener};

use e2e::{Cluster, Match, Value, json, text};
use futures::{StreamExt, stream};

use crate::binder::fixture::{Kai, bound_condition, merged, pod, request};
use crate::scenarios::{self, Step};

const STUCK: &str = "stuck";

/// `E2E_FAULTS=all` tries ten times as many.
fn count() -> usize {
    if super::is_full_sweep() { 1000 } else { 100 }
}

#[tokio::test]
async fn every_controller_serves_a_healthy_namespace_beside_a_stuck_one() {
    for scenario in scenarios::ALL {
        let cluster = Cluster::lease().await;
        let _stand_ins = scenarios::stand_ins(&cluster);
        cluster.create_namespace(STUCK).await;
        let mut model = scenario.another(&cluster, "model").await;
        model["metadata"] = json!({"namespace": STUCK});
        let create = async |number| {
            let name = format!("stuck-{number}");
            let mut resource = merged(model.clone(), json!({"metadata": {"name": name}}));
            resource.pointer_mut("/spec/podName").into_iter().for_each(|pod| *pod = json!(name));
            cluster.create(&resource).await;
        };
        stream::iter(0..count()).for_each_concurrent(8, create).await;
        let mut controller = cluster.controller(scenario.controller()).prepare().await;
        let stuck = controller.proxy().hold(Match::writes().namespace(STUCK));
        controller.start().await;
        stuck.wait_for_hits(10).await;

        scenario.act(&cluster, Step::Create).await;
        let is_served = |it: &Value| it["status"]["phase"] == "Succeeded" || it["status"]["conditions"].is_array();
        let all_served = |all: &[Value]| !all.is_empty() && all.iter().all(is_served);
        cluster.wait_for_list(scenario.kind().0, scenarios::NAMESPACE, "all served", all_served).await;
    }
}

#[tokio::test]
async fn a_webhook_that_times_out_on_bindings_stops_only_its_namespace_and_is_named_there() {
    let kai = Kai::new().await;
    let silent = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let webhook = json!({
        "name": "silent.example.com",
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "timeoutSeconds": 3,
        "clientConfig": {"url": format!("https://{}", silent.local_addr().unwrap())},
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": STUCK}},
        "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods/binding"]}],
    });
    let (version, kind) = ("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration");
    kai.create(&json!({"apiVersion": version, "kind": kind, "metadata": {"name": "silent"}, "webhooks": [webhook]}))
        .await;
    kai.create_namespace(STUCK).await;
    let schedule = async |number| {
        let elsewhere = |object| merged(object, json!({"metadata": {"namespace": STUCK}}));
        let pod = kai.create(&elsewhere(pod(&format!("stuck-{number}")))).await;
        kai.create(&elsewhere(request(&pod, &[]))).await;
    };
    stream::iter(0..count()).for_each_concurrent(8, schedule).await;
    let binder = kai.binder().start().await;

    let has_cause = |it: &Value| text(&it["status"]["reason"]).contains("silent.example.com");
    let waiting = kai.wait_for("BindRequest", STUCK, "stuck-0", "the cause of its wait", has_cause).await;
    assert_eq!(waiting["status"]["phase"], Value::Null);
    let delayed = kai.get("Pod", STUCK, "stuck-0").await;
    assert_eq!(bound_condition(&delayed)["reason"], "BindingDelayed");
    assert!(text(&kai.wait_for_event(&delayed, "BindingDelayed").await["message"]).contains("silent.example.com"));
    kai.schedule(&pod("healthy"), &[]).await;
    kai.bound("healthy").await;

    // The scheduler may have given a deleted request's capacity to others.
    kai.delete("BindRequest", STUCK, "stuck-0").await;
    binder.wait_for_log("stopped: the request was withdrawn").await;
    kai.delete(kind, "", "silent").await;
    let is_bound = |it: &Value| it["status"] == json!({"phase": "Succeeded"});
    kai.wait_for_list("BindRequest", STUCK, "all bound", |all| all.iter().all(is_bound)).await;
    assert_eq!(kai.get("Pod", STUCK, "stuck-0").await["spec"]["nodeName"], Value::Null);
}
