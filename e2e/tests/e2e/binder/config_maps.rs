//! What a sharer learns from its ConfigMaps.

use e2e::{Match, Value, json, uid_of};

use super::fixture::*;

fn owners(pod: &Value) -> Value {
    json!([{"apiVersion": "v1", "kind": "Pod", "name": pod["metadata"]["name"], "uid": uid_of(pod)}])
}

#[tokio::test]
async fn each_config_map_is_created_whole_and_never_read() {
    let kai = Kai::new().await;
    let binder = kai.binder().start().await;
    let pod = kai.schedule(&pod("job"), &["a"]).await;
    kai.answer("a").await;
    kai.bound("job").await;

    let (main, extra) =
        (kai.get("ConfigMap", TEAM, "job-gpu-0").await, kai.get("ConfigMap", TEAM, "job-gpu-0-evar").await);
    assert_eq!(
        main["data"],
        json!({"GPU_PORTION": "0.50", "RUNAI_NUM_OF_GPUS": "0.50", "NVIDIA_VISIBLE_DEVICES": "GPU-a"})
    );
    assert_eq!(extra["data"], Value::Null);
    assert_eq!([&main["metadata"]["ownerReferences"], &extra["metadata"]["ownerReferences"]], [&owners(&pod); 2]);
    let verbs: Vec<_> = binder.proxy().matching(&Match::new("*", "configmaps")).into_iter().map(|r| r.verb).collect();
    assert_eq!(verbs, ["create", "create"]);
}

#[tokio::test]
async fn cdi_names_and_the_memory_limit_reach_an_init_container() {
    let kai = Kai::new().await;
    kai.patch("Node", "", NODE, &json!({"metadata": {"labels": {"nvidia.com/gpu.memory": "81559"}}})).await;
    let plugins = r#"--plugins={"gpusharing":{"arguments":{"cdiEnabled":"true"}},"hamicore":{"enabled":true}}"#;
    let _binder = kai.binder().arg(plugins).start().await;
    let init =
        json!({"spec": {"initContainers": [{"name": "fetch", "image": "job"}, {"name": "warm", "image": "job"}]}});
    kai.schedule(&merged(annotated("job", json!({"gpu-fraction-container-name": "warm"})), init), &["a"]).await;
    kai.answer("a").await;
    kai.bound("job").await;

    assert_eq!(
        kai.get("ConfigMap", TEAM, "job-gpu-i1").await["data"],
        json!({"GPU_PORTION": "0.50", "RUNAI_NUM_OF_GPUS": "0.50", "CUDA_DEVICE_MEMORY_LIMIT": "40779m"})
    );
    assert_eq!(
        kai.get("ConfigMap", TEAM, "job-gpu-i1-evar").await["data"],
        json!({"NVIDIA_VISIBLE_DEVICES": "k8s.device-plugin.nvidia.com/gpu=GPU-a"})
    );
}

#[tokio::test]
async fn a_memory_limit_that_cannot_be_worked_out_fails_the_bind_before_a_gpu_is_reserved() {
    let kai = Kai::new().await;
    let binder = kai.binder().arg(r#"--plugins={"hamicore":{"enabled":true}}"#).start().await;
    let _stale = binder.proxy().hold_watches("nodes");
    let label = async |value| {
        kai.patch("Node", "", NODE, &json!({"metadata": {"labels": {"nvidia.com/gpu.memory": value}}})).await
    };
    kai.schedule(&pod("unlabelled"), &["a"]).await;
    kai.failed("unlabelled", "cannot be limited on node node-1: it has no label nvidia.com/gpu.memory").await;
    kai.schedule(&pod("whole"), &[]).await;
    kai.bound("whole").await;
    label("80Gi").await;
    kai.schedule(&pod("mislabelled"), &["a"]).await;
    kai.failed("mislabelled", r#"nvidia.com/gpu.memory is "80Gi""#).await;
    label("1000").await;
    kai.schedule_with(&pod("wordy"), &["a"], json!({"receivedGPU": {"portion": "half"}})).await;
    kai.failed("wordy", r#"spec.receivedGPU.portion is "half""#).await;
    assert_eq!(binder.proxy().matching(&Match::new("create", "pods")).len(), 0);

    kai.schedule(&pod("job"), &["a"]).await;
    kai.answer("a").await;
    kai.bound("job").await;
    assert_eq!(kai.get("ConfigMap", TEAM, "job-gpu-0").await["data"]["CUDA_DEVICE_MEMORY_LIMIT"], "500m");
}

#[tokio::test]
async fn an_existing_config_map_keeps_its_keys_only_if_it_is_the_pods() {
    let kai = Kai::new().await;
    let _binder = kai.binder().start().await;
    let pod = kai.create(&pod("job")).await;
    for (name, owners) in [("job-gpu-0", owners(&pod)), ("job-gpu-0-evar", Value::Null)] {
        let metadata = json!({"namespace": TEAM, "name": name, "ownerReferences": owners});
        let data = json!({"MINE": "kept", "RUNAI-VISIBLE-DEVICES": "stale"});
        kai.create(&json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data})).await;
    }
    kai.create(&request(&pod, &["a"])).await;
    kai.answer("a").await;
    kai.bound("job").await;

    let (main, extra) =
        (kai.get("ConfigMap", TEAM, "job-gpu-0").await, kai.get("ConfigMap", TEAM, "job-gpu-0-evar").await);
    assert_eq!([&main["data"]["MINE"], &main["data"]["RUNAI-VISIBLE-DEVICES"]], ["kept", "GPU-a"]);
    assert_eq!((&extra["data"], &extra["metadata"]["ownerReferences"]), (&Value::Null, &owners(&pod)));
}

#[tokio::test]
async fn a_rollback_spares_a_config_map_that_is_not_the_pods() {
    let kai = Kai::new().await;
    let _binder = kai.binder().start().await;
    kai.create(&json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"namespace": TEAM, "name": "job-gpu-0"}}))
        .await;
    kai.schedule_with(&pod("job"), &["a"], json!({"selectedNode": "nowhere"})).await;
    kai.failed("job", "not found").await;
    assert_eq!(kai.config_maps().await, ["job-gpu-0"]);
}

#[tokio::test]
async fn a_gpu_is_reserved_even_with_gpu_sharing_off() {
    let kai = Kai::new().await;
    let _binder = kai.binder().arg(r#"--plugins={"gpusharing":{"enabled":false}}"#).start().await;
    kai.schedule(&annotated("job", json!({"runai/shared-gpu-configmap": null})), &["a"]).await;
    kai.answer("a").await;
    assert_eq!(group_labels(&kai.bound("job").await), [GROUP_LABEL]);
    assert_eq!(kai.config_maps().await, Vec::<String>::new());
}
