//! One example of each controller, from `deploy/examples`. The small server stands in for every image that they name.

use e2e::{Value, condition, repo_path};

use super::machine::Node;

struct Example {
    file: &'static str,
    /// The resource, in kubectl's words.
    object: &'static str,
    is_ready: fn(&Value) -> bool,
    /// What the controller makes or binds for it.
    workload: &'static str,
}

fn example(chart: &str) -> Example {
    match chart {
        "binder" => Example {
            file: "whole-gpu.yaml",
            object: "bindrequest train",
            is_ready: |request| request["status"]["phase"] == "Succeeded",
            workload: "pod train",
        },
        "compute-domain-controller" => Example {
            file: "elastic.yaml",
            object: "computedomain elastic",
            is_ready: |domain| condition(domain, "Ready")["status"] == "True",
            workload: "resourceclaimtemplate elastic-channels",
        },
        "customizer-operator" => Example {
            file: "customizer.yaml",
            object: "nemocustomizer customizer --namespace nemo",
            is_ready: |customizer| condition(customizer, "Ready")["status"] == "True",
            workload: "deployment customizer --namespace nemo",
        },
        _ => Example {
            file: "vllm.yaml",
            object: "compoundainimdeployment vllm",
            is_ready: |server| condition(server, "Available")["status"] == "True",
            workload: "deployment vllm",
        },
    }
}

fn manifests(chart: &str) -> String {
    std::fs::read_to_string(repo_path(format!("deploy/examples/{chart}/{}", example(chart).file))).unwrap()
}

pub fn stand_in_for_images(node: &Node) {
    let images = "example.com/train:1.0 docker.io/vllm/vllm-openai:v0.10.1 \
                  nvcr.io/nvidia/nemo-microservices/customizer-api:25.08";
    node.run(&format!("ctr --namespace k8s.io images tag localhost/server:1 {images}"));
}

pub fn apply(node: &Node, chart: &str) {
    node.run_with(&["kubectl", "apply", "--filename", "-"], &manifests(chart));
}

pub fn wait_until_reconciled(node: &Node, chart: &str) {
    let example = example(chart);
    node.wait_for(example.object, "a status", |object| object["status"].is_object());
    node.wait_for(example.workload, "exists", |_| true);
}

pub fn wait_until_ready(node: &Node, chart: &str) {
    let example = example(chart);
    node.wait_for(example.object, "ready", example.is_ready);
}

/// Gives each controller something to do, and waits until it is done.
pub fn give_each_work(node: &Node, pod: &str) {
    let children = ["resourceclaimtemplate elastic-channels", "service customizer --namespace nemo", "service vllm"];
    for child in children {
        let uid = node.get(child)["metadata"]["uid"].clone();
        node.run(&format!("kubectl delete {child} --wait=false"));
        node.wait_for(child, "made again", |object| object["metadata"]["uid"] != uid);
    }
    super::binding::bind_whole_gpu(node, pod);
}
