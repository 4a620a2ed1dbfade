//! Releases of KAI Scheduler before and after v0.17: their flags, and the forms of their requests.

use e2e::{Match, Value, json, text};

use super::fixture::*;

const MODE: &str = "nvidia.com/container.resource-reservation.gpu-compute.mode";
const NV_FRACTIONS: &str = r#"--plugins={"gpusharing":{"enabled":false},
    "nvfractions":{"enabled":true,"priority":90,"arguments":{"cdiEnabled":"true"}}}"#;

/// A request's spec as from v0.18.
fn fractional(groups: &[&str], mode: &str) -> Value {
    let groups: Vec<_> = groups.iter().map(|id| json!({"id": id, "computeSharingMode": mode})).collect();
    json!({"receivedResourceType": "Fraction", "receivedGPU": {"portion": "0.50"}, "selectedFractionalGpuGroups": groups})
}

fn with_sidecar(name: &str, annotations: Value) -> Value {
    let containers = json!([{"name": "proxy", "image": "job"}, {"name": "main", "image": "job"}]);
    merged(annotated(name, annotations), json!({"spec": {"containers": containers}}))
}

#[tokio::test]
async fn the_flags_of_v0_14_turn_cdi_on_and_limit_the_wait_for_a_volume() {
    let kai = Kai::new().await;
    let flags =
        ["--cdi-enabled=true", "--volume-binding-timeout-seconds=1", "--feature-gates=DynamicResourceAllocation=true"];
    let _binder = kai.binder().args(&flags).start().await;
    kai.schedule(&pod("share"), &["a"]).await;
    assert_eq!(kai.answer("a").await["metadata"]["annotations"][MODE], Value::Null);
    kai.bound("share").await;
    assert_eq!(kai.devices("share").await, "k8s.device-plugin.nvidia.com/gpu=GPU-a");

    kai.create(&super::volumes::class("slow", "disks.example.com")).await;
    kai.create(&super::volumes::claim("data", "slow")).await;
    kai.schedule(&super::volumes::user("waits", "data"), &[]).await;
    kai.failed("waits", "timed out after 1s").await;
}

#[tokio::test]
async fn a_request_of_v0_18_gives_its_compute_mode_to_the_reservation() {
    let kai = Kai::new().await;
    let _binder = kai.binder().start().await;
    let memory = json!([{"memoryNodes": ["node-0", "node-1"], "amount": {"memory": "120Gi"}}]);
    let spec = merged(fractional(&["a"], "sm-sharing"), json!({"predictedNUMAMemoryGroups": memory}));
    let job = with_sidecar("job", json!({"nvidia.com/container.main.gpu-memory.request": "1Gi"}));
    kai.schedule_with(&job, &[], spec).await;
    assert_eq!(kai.answer("a").await["metadata"]["annotations"][MODE], "sm-sharing");

    let job = kai.bound("job").await;
    assert_eq!(job["metadata"]["labels"][GROUP_LABEL], "a");
    let predicted = text(&job["metadata"]["annotations"]["kai.scheduler/numa-memory-groups-predicted"]);
    assert_eq!(predicted.parse::<Value>().unwrap(), memory);
    assert_eq!(kai.get("ConfigMap", TEAM, "job-gpu-1-evar").await["data"]["NVIDIA_VISIBLE_DEVICES"], "GPU-a");
}

#[tokio::test]
async fn nvfractions_annotates_the_pod_with_its_devices_and_memory() {
    let kai = Kai::new().await;
    let _binder = kai.binder().arg(NV_FRACTIONS).start().await;
    let own = json!({"nvidia.com/container.main.gpu-memory.request": "3000Mi"});
    kai.schedule_with(&with_sidecar("sized", own), &[], fractional(&["a", "b"], "time-slicing")).await;
    tokio::join!(kai.answer("a"), kai.answer("b"));
    let sized = kai.bound("sized").await["metadata"]["annotations"].take();
    assert_eq!(sized["nvidia.com/container.main.gpu-memory.request"], "3000Mi");
    assert_eq!(
        sized["nvidia.com/container.main.gpus.devices"],
        "k8s.device-plugin.nvidia.com/gpu=GPU-a,k8s.device-plugin.nvidia.com/gpu=GPU-b"
    );

    kai.schedule_with(&pod("uncapped"), &[], fractional(&["a"], "time-slicing")).await;
    kai.failed("uncapped", "no label nvidia.com/gpu.memory").await;

    kai.patch("Node", "", NODE, &json!({"metadata": {"labels": {"nvidia.com/gpu.memory": "40960"}}})).await;
    let limit = json!({"kai.scheduler/container.main.gpu-memory.portion.limit": "0.77"});
    kai.schedule_with(&annotated("half", limit), &[], fractional(&["a"], "time-slicing")).await;
    let half = kai.bound("half").await["metadata"]["annotations"].take();
    assert_eq!(half["nvidia.com/container.main.gpu-memory.request"], "20Gi");
    assert_eq!(half["nvidia.com/container.main.gpu-memory.limit"], "31539Mi");
    assert_eq!(kai.config_maps().await, Vec::<String>::new());
}

#[tokio::test]
async fn a_request_that_is_not_understood_fails_with_the_cause_and_stays() {
    let kai = Kai::new().await;
    let binder = kai.binder().start().await;
    for (name, groups, spec, cause) in [
        ("groupless", &[][..], json!({"receivedResourceType": "Fraction"}), "names no GPU group"),
        ("mode", &[], fractional(&["a"], "taking-turns"), r#"computeSharingMode is "taking-turns""#),
        ("kind", &["a"], json!({"receivedResourceType": "Slice"}), r#"receivedResourceType is "Slice""#),
        ("portionless", &["a"], json!({"receivedGPU": {"portion": null}}), "no spec.receivedGPU.portion"),
    ] {
        kai.schedule_with(&pod(name), groups, spec).await;
        kai.failed(name, cause).await;
        assert!(text(&bound_condition(&kai.pod(name).await)["message"]).contains(cause));
    }
    for pattern in [Match::new("delete", "bindrequests"), Match::new("create", "pods"), bindings()] {
        assert!(binder.proxy().matching(&pattern).is_empty());
    }
}

#[tokio::test]
async fn a_setting_without_effect_is_not_passed_over_in_silence() {
    let kai = Kai::new().await;
    let plugins = json!({
        "hamicore": {"enable": true},
        "gpusharing": {"arguments": {"cdiEnabled": "true", "nriPluginEnabled": "true", "spare": "1Gi"}},
    });
    let context = r#"--resource-reservation-container-security-context={"capabilities":{"drops":["all"]}}"#;
    let binder = kai.binder().args(&["--plugins", &plugins.to_string(), context]).start().await;
    for field in ["hamicore.enable", "gpusharing.arguments.spare", "capabilities.drops"] {
        binder.wait_for_log(&format!("{field} is unknown and has no effect")).await;
    }
    kai.schedule(&pod("share"), &["a"]).await;
    kai.failed("share", "nriPluginEnabled is not supported").await;
    kai.schedule(&pod("whole"), &[]).await;
    kai.bound("whole").await;
}
