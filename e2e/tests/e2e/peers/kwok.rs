//! More nodes for the test node's cluster. KWOK reports their pods as running, and runs nothing.

use e2e::{Value, condition, items, json, repo_path};

use super::peer;
use crate::node::machine::Node;

pub const GPU_MEMORY_MIB: u32 = 40_000;

/// It ends with the node, and listens on no port.
pub fn start(node: &Node) {
    let files = [peer("kwok/kwok"), peer("kwok/pod-ready.yaml"), peer("kwok/pod-delete.yaml")];
    let ours = repo_path("e2e/node/kwok.yaml");
    let script = r#""$0" --config "$1" --config "$2" --config "$3" --kubeconfig kubeconfig --cidr 10.244.0.1/16 \
        --manage-nodes-with-label-selector type=kwok --node-lease-duration-seconds 40 >logs/kwok.log 2>&1 </dev/null &"#;
    let paths = files.iter().chain([&ours]).map(|path| path.to_str().unwrap());
    node.run_with(&["sh", "-c", script].into_iter().chain(paths).collect::<Vec<_>>(), "");
}

/// A ready node, labelled as NVIDIA's feature discovery would.
pub fn add_node(node: &Node, name: &str, gpus: u32) -> Value {
    let room = json!({"cpu": "64", "memory": "512Gi", "ephemeral-storage": "1Ti", "pods": "250", "nvidia.com/gpu": gpus.to_string()});
    let mut labels = json!({"type": "kwok", "kubernetes.io/hostname": name, "kubernetes.io/os": "linux"});
    if gpus > 0 {
        labels["nvidia.com/gpu.count"] = json!(gpus.to_string());
        labels["nvidia.com/gpu.memory"] = json!(GPU_MEMORY_MIB.to_string());
    }
    let (metadata, status) = (json!({"name": name, "labels": labels}), json!({"capacity": room, "allocatable": room}));
    let object = json!({"apiVersion": "v1", "kind": "Node", "metadata": metadata, "status": status});
    node.apply("default", &object.to_string());
    node.wait_for(&format!("node {name}"), "ready and untainted", |node| {
        condition(node, "Ready")["status"] == "True" && items(&node["spec"]["taints"]).is_empty()
    })
}
