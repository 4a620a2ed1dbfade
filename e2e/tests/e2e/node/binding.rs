//! Pods that the binder binds really start. The test plays KAI's scheduler and admission webhook.

use e2e::{Value, condition, json, name_of, uid_of};

use super::machine::Node;
use super::releases::{install, uninstall};

/// What `e2e/node/nvml.c` reports.
pub const GPU: &str = "GPU-0b5e55ed-0000-4000-8000-000000000001";
const RESERVATIONS: &str = "kai-resource-reservation";

pub fn bound_pods_start(node: &Node) {
    node.run(&format!("kubectl label namespace {RESERVATIONS} pod-security.kubernetes.io/enforce=restricted"));
    bind_whole_gpu(node, "whole");

    let sources = ["half-gpu-0", "half-gpu-0-evar"].map(|name| json!({"configMapRef": {"name": name}}));
    let share = json!({
        "receivedResourceType": "Fraction",
        "receivedGPU": {"count": 1, "portion": "0.5"},
        "selectedGPUGroups": ["halves"],
    });
    let environment = node.environment_of(&bind(node, "half", json!({"envFrom": sources}), share));
    assert!(environment.contains(&format!("NVIDIA_VISIBLE_DEVICES={GPU}\n")), "{environment}");
    assert!(environment.contains("GPU_PORTION=0.5\n"), "{environment}");

    let agent = &node.ready_pods(RESERVATIONS, "runai-gpu-group=halves", 1)[0];
    assert_eq!(agent["status"]["containerStatuses"][0]["restartCount"], 0, "{}", name_of(agent));
}

pub fn bind_whole_gpu(node: &Node, name: &str) {
    let container = json!({"resources": {"limits": {"nvidia.com/gpu": 1}}});
    let pod = bind(node, name, container, json!({"receivedResourceType": "Regular"}));
    assert!(node.environment_of(&pod).contains(&format!("HOSTNAME={name}\n")));
}

fn bind(node: &Node, name: &str, mut container: Value, mut request: Value) -> Value {
    container["name"] = json!("main");
    container["image"] = json!("localhost/server:1");
    let metadata = json!({"name": name, "annotations": {"runai/shared-gpu-configmap": format!("{name}-gpu")}});
    let spec = json!({"schedulerName": "kai-scheduler", "containers": [container]});
    node.apply("default", &json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}).to_string());

    let pod = format!("pod {name}");
    let owner = json!({"apiVersion": "v1", "kind": "Pod", "name": name, "uid": uid_of(&node.get(&pod))});
    request["podName"] = json!(name);
    request["selectedNode"] = json!("node-1");
    let request = json!({
        "apiVersion": "scheduling.run.ai/v1alpha2",
        "kind": "BindRequest",
        "metadata": {"name": name, "ownerReferences": [owner]},
        "spec": request,
    });
    node.apply("default", &request.to_string());
    let status =
        &node.wait_for(&format!("bindrequest {name}"), "an outcome", |o| o["status"]["phase"].is_string())["status"];
    assert_eq!(status["phase"], "Succeeded", "{status}");
    node.wait_for(&pod, "ready", |pod| condition(pod, "Ready")["status"] == "True")
}

pub fn leaves_kais_reservation_objects_alone(node: &Node) {
    node.run("kubectl create namespace kai");
    node.run(&format!("kubectl create serviceaccount {RESERVATIONS} --namespace kai"));
    install(node, "binder", "binder", "--set reservation.namespace=kai");
    let account = node.get(&format!("serviceaccount {RESERVATIONS} --namespace kai"));
    assert_eq!(account["metadata"]["labels"], Value::Null);
    assert_eq!(node.get("namespace kai")["metadata"]["annotations"], Value::Null);

    // Also shows that the strategy can change in place, and that the CRD goes if asked.
    install(node, "binder", "binder", "--reuse-values --set leaderElection.enabled=false,crds.keep=false");
    uninstall(node, &["binder"]);
    assert_eq!(node.get(&format!("serviceaccount {RESERVATIONS} --namespace kai")), account);
    node.run("kubectl wait crd bindrequests.scheduling.run.ai --for delete --timeout 3m");
}
