//! An inference server that answers through its Service while it and its operator change.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use e2e::{condition, json, text};

use super::machine::{Node, patiently};
use super::releases::{identity, install, pods_of};

const OPERATOR: &str = "nim-deployment-operator";
const PODS: &str = "yatai.ai/selector=echo";

pub fn manifest(name: &str, version: u32) -> String {
    let server =
        json!({"image": format!("localhost/server:{version}"), "ports": [{"name": "http", "containerPort": 8000}]});
    json!({
        "apiVersion": "nvidia.com/v1alpha1",
        "kind": "CompoundAINimDeployment",
        "metadata": {"name": name},
        "spec": {
            "runtime": "Generic",
            "replicas": 1,
            "envs": [{"name": "LINGER", "value": "8"}],
            "readinessProbe": {"tcpSocket": {"port": "http"}, "periodSeconds": 1, "timeoutSeconds": 5},
            "extraPodSpec": {"mainContainer": server},
        },
    })
    .to_string()
}

fn url(node: &Node) -> String {
    format!("http://{}:3000", text(&node.get("service echo")["spec"]["clusterIP"]))
}

pub fn ask(node: &Node) -> String {
    let url = url(node);
    patiently("the Service to answer", || node.fetch(&url))
}

pub fn answers_through_changes(node: &Node) {
    node.apply("default", &manifest("echo", 1));
    node.wait_for("compoundainimdeployment echo", "Available", |o| condition(o, "Available")["status"] == "True");
    assert!(ask(node).contains("VERSION=1\n"));

    let url = url(node);
    let done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let changes = scope.spawn(|| change_server_then_operator(node));
        let client = scope.spawn(|| {
            let mut versions = Vec::new();
            while !done.load(Ordering::Relaxed) {
                let answer = node.fetch(&url).expect("every request is answered");
                versions.extend(answer.lines().find_map(|line| line.strip_prefix("VERSION=")).map(str::to_owned));
                std::thread::sleep(Duration::from_millis(100));
            }
            versions
        });
        let changed = changes.join();
        done.store(true, Ordering::Relaxed);
        let versions = client.join().unwrap();
        changed.unwrap();
        assert_eq!([versions.first().unwrap(), versions.last().unwrap()], ["1", "2"]);
    });
}

fn change_server_then_operator(node: &Node) {
    node.apply("default", &manifest("echo", 2));
    node.wait_for("deployment echo", "the new image", |o| o["spec"].to_string().contains("localhost/server:2"));
    node.run("kubectl rollout status deployment echo --timeout 3m");
    let server = identity(&node.ready_pods("default", PODS, 1)[0]);
    let generation = node.get("deployment echo")["metadata"]["generation"].clone();

    let old: Vec<_> = pods_of(node, OPERATOR, 2).iter().map(identity).collect();
    install(node, OPERATOR, OPERATOR, "--reuse-values --set log.format=json");
    assert!(pods_of(node, OPERATOR, 2).iter().all(|pod| !old.contains(&identity(pod))));
    // A new leader goes through the objects that exist before it comes to a new one.
    node.apply("default", &manifest("later", 1));
    node.wait_for("deployment later", "exists", |_| true);
    node.ready_pods("default", "yatai.ai/selector=later", 1);

    assert_eq!(node.get("deployment echo")["metadata"]["generation"], generation);
    assert_eq!(identity(&node.ready_pods("default", PODS, 1)[0]), server);
}
