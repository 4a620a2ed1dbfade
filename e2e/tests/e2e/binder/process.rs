//! Starting as KAI's operator starts it.

use e2e::{Value, json};

use super::fixture::*;

#[tokio::test]
async fn the_operators_arguments_shape_the_reservation_pod() {
    let kai = Kai::new().await;
    kai.apply(
        &json!({"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "metadata": {"name": "gpu"}, "handler": "gpu"}),
    )
    .await;
    let context = json!({"capabilities": {"drop": ["all"]}, "runAsUser": 10000, "runAsNonRoot": true});
    let plugins = json!({
        "volumebinding": {"enabled": true, "priority": 300, "arguments": {"bindTimeoutSeconds": "120"}},
        "dynamicresources": {"enabled": true, "priority": 200, "arguments": {"bindTimeoutSeconds": "120"}},
        "gpusharing": {"enabled": true, "priority": 100, "arguments": {"cdiEnabled": "false"}},
        "hamicore": {"enabled": false, "priority": 50},
    });
    let mut launch = kai.controller("binder").arg("--zap-devel=false");
    for (flag, value) in [
        ("--scheduler-name", "kai-scheduler"),
        ("--resource-reservation-namespace", HELD),
        ("--resource-reservation-service-account", HELD),
        ("--resource-reservation-app-label", "holder"),
        ("--resource-reservation-pod-image", "example.com/agent:1"),
        ("--resource-reservation-pod-resources", r#"{"requests":{"cpu":"1m"}}"#),
        ("--resource-reservation-pod-security-context", r#"{"fsGroup":7}"#),
        ("--resource-reservation-container-security-context", &context.to_string()),
        ("--runtime-class-name", "gpu"),
        ("--scale-adjust-namespace", "kai-scale-adjust"),
        ("--plugins", &plugins.to_string()),
        ("--qps", "20"),
        ("--burst", "100"),
    ] {
        launch = launch.args(&[flag, value]);
    }
    let binder = launch.start().await;
    let toleration = json!({"key": "dedicated", "operator": "Equal", "value": "ml", "effect": "NoSchedule"});
    kai.schedule(&merged(pod("job"), json!({"spec": {"tolerations": [toleration]}})), &["a"]).await;

    let reservation = kai.answer("a").await;
    let (metadata, spec) = (&reservation["metadata"], &reservation["spec"]);
    assert_eq!(metadata["labels"], json!({"app": "holder", GROUP_LABEL: "a"}));
    assert_eq!(
        (&metadata["annotations"]["karpenter.sh/do-not-disrupt"], &metadata["ownerReferences"]),
        (&json!("true"), &Value::Null)
    );
    assert_eq!([&spec["nodeName"], &spec["serviceAccountName"], &spec["runtimeClassName"]], [NODE, HELD, "gpu"]);
    assert_eq!(
        (&spec["tolerations"], &spec["securityContext"]),
        (&json!([{"operator": "Exists"}]), &json!({"fsGroup": 7}))
    );
    let container = &spec["containers"][0];
    assert_eq!([&container["image"], &container["imagePullPolicy"]], ["example.com/agent:1", "IfNotPresent"]);
    assert_eq!(container["securityContext"], context);
    assert_eq!(
        container["resources"],
        json!({"requests": {"cpu": "1m", "nvidia.com/gpu": "1"}, "limits": {"nvidia.com/gpu": "1"}})
    );

    kai.bound("job").await;
    binder.settle().await;
    assert!(binder.log().lines().all(|line| serde_json::from_str::<Value>(line).is_ok()), "logs are JSON");
    for series in [
        r#"controller_runtime_reconcile_total{controller="bindrequest",result="success"}"#,
        r#"controller_runtime_reconcile_time_seconds_count{controller="pod"}"#,
        r#"binder_attempts_total{reason="bound",result="succeeded"}"#,
        r#"binder_bind_duration_seconds_count{type="fraction"}"#,
        "process_resident_memory_bytes",
    ] {
        assert!(binder.metric(series).await >= Some(1.0), "{series}");
    }
    assert_eq!(binder.metric(r#"workqueue_depth{controller="pod",name="pod"}"#).await, Some(0.0));
}

#[test]
fn bad_json_ends_start_up_with_the_flags_name() {
    let output = std::process::Command::new(e2e::binary("binder")).args(["crds", "--plugins={"]).output().unwrap();
    assert!(!output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("--plugins"));
}
