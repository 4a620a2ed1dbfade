//! What `cargo xtask image` makes of the binaries under test.

use e2e::{Value, binary, json, text};

use super::machine::Node;
use super::releases::NAMESPACE;
use crate::charts::CHARTS;

pub fn build_and_run_as_any_user(node: &Node) {
    let xtask = binary("xtask");
    let folder = xtask.parent().unwrap().to_str().unwrap();
    node.run_with(&[xtask.to_str().unwrap(), "image", "--binaries", folder, "--save", "images"], "");
    for name in CHARTS.into_iter().chain(["gpu-reservation-agent"]) {
        node.run(&format!("ctr --namespace k8s.io images import images/{name}.tar"));
        let image: Value = serde_json::from_str(&node.run(&format!("buildah inspect {}", image(name)))).unwrap();
        assert_eq!(image["OCIv1"]["config"]["Labels"]["org.opencontainers.image.title"], name);
    }

    node.run(&format!("kubectl create namespace {NAMESPACE}"));
    node.run(&format!("kubectl label namespace {NAMESPACE} pod-security.kubernetes.io/enforce=restricted"));
    node.wait_for(&format!("serviceaccount default -n {NAMESPACE}"), "exists", |_| true);

    // The commands of NVIDIA's manifests, as the user that KAI's operator picks.
    let commands = [
        ("binder", json!(null)),
        ("compute-domain-controller", json!(["compute-domain-controller"])),
        ("customizer-operator", json!(["/manager"])),
        ("nim-deployment-operator", json!(["/manager"])),
    ];
    let confined =
        json!({"allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true, "capabilities": {"drop": ["ALL"]}});
    let containers = commands.map(|(name, command)| {
        json!({"name": name, "image": image(name), "command": command, "args": ["--help"], "securityContext": confined})
    });
    let user = json!({"runAsUser": 10000, "runAsNonRoot": true, "seccompProfile": {"type": "RuntimeDefault"}});
    let spec = json!({"restartPolicy": "Never", "securityContext": user, "containers": containers});
    node.apply(
        NAMESPACE,
        &json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "help"}, "spec": spec}).to_string(),
    );
    let has_ended = |pod: &Value| ["Succeeded", "Failed"].contains(&text(&pod["status"]["phase"]));
    let pod = node.wait_for(&format!("pod help -n {NAMESPACE}"), "ended", has_ended);
    assert_eq!(pod["status"]["phase"], "Succeeded", "{:#}", pod["status"]);
    node.run(&format!("kubectl delete pod help -n {NAMESPACE} --wait=false"));
}

fn image(name: &str) -> String {
    format!("localhost/{name}:{}", env!("CARGO_PKG_VERSION"))
}
