//! `render` and `plan`, held against what the controllers then really do.

mod binder;
mod drift;
mod linting;
mod plan;
mod render;
mod takeover;

use std::io::Write;
use std::process::{Command, Output, Stdio};

use e2e::{Background, Cluster, Controller, Launch, Value, items, json, read_yaml};

/// A controller that makes children for a kind.
struct Subject {
    name: &'static str,
    kind: &'static str,
    /// The flags that shape its children.
    flags: &'static [&'static str],
}

const CUSTOMIZER: Subject = Subject { name: "customizer-operator", kind: "NemoCustomizer", flags: &[] };
const NIM: Subject = Subject { name: "nim-deployment-operator", kind: "CompoundAINimDeployment", flags: &[] };
const DOMAINS: Subject = Subject {
    name: "compute-domain-controller",
    kind: "ComputeDomain",
    flags: &[
        "--image-name=example.com/dra-driver:1",
        "--namespace=nvidia-dra-driver-gpu",
        "--log-verbosity-cd-daemon=4",
    ],
};

impl Subject {
    fn folder(&self) -> String {
        format!("deploy/examples/{}", self.name)
    }

    fn launch(&self, cluster: &Cluster) -> Launch {
        cluster.controller(self.name).args(self.flags)
    }

    /// Runs `render` with no cluster and no environment.
    fn render(&self, args: &[&str], input: &[u8]) -> Output {
        let mut command = Command::new(e2e::binary(self.name));
        command.env_clear().current_dir(e2e::repo_path("")).arg("render").args(self.flags).args(args);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        child.wait_with_output().unwrap()
    }

    /// The children of objects as `kubectl get -o json` would print them.
    fn children(&self, objects: &[Value]) -> Vec<Value> {
        let list = json!({"apiVersion": "v1", "kind": "List", "items": objects});
        let output = self.render(&["-f", "-", "-o", "json", "--show-secrets"], list.to_string().as_bytes());
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        items(&serde_json::from_slice::<Value>(&output.stdout).unwrap()["items"]).to_vec()
    }

    async fn apply_examples(&self, cluster: &Cluster) -> Vec<Value> {
        if self.name == DOMAINS.name {
            let account =
                json!({"namespace": "nvidia-dra-driver-gpu", "name": "compute-domain-daemon-service-account"});
            cluster.apply(&json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": account})).await;
        }
        cluster.apply_all(&read_yaml(self.folder())).await
    }

    /// Starts the controller, and waits until it has dealt with every resource.
    async fn run(&self, cluster: &Cluster) -> Controller {
        let controller = self.launch(cluster).start().await;
        let reported = |all: &[Value]| all.iter().all(|object| object["status"]["conditions"].is_array());
        cluster.wait_for_list(self.kind, "", "a status on each", reported).await;
        settle(cluster, &controller).await;
        controller
    }
}

fn run_pods(cluster: &Cluster) -> [Background; 2] {
    [cluster.run_scheduler(), cluster.run_kubelet()]
}

/// Waits until the controller is idle and no Deployment is in the middle of a rollout.
async fn settle(cluster: &Cluster, controller: &Controller) {
    controller.settle().await;
    wait_for_rollouts(cluster).await;
    controller.settle().await;
}

/// Pods of another scheduler stay pending here, so for them it is enough to exist.
async fn wait_for_rollouts(cluster: &Cluster) {
    let rolled_out = |deployment: &Value| {
        let (spec, status) = (&deployment["spec"], &deployment["status"]);
        let runs = spec["template"]["spec"]["schedulerName"] == "default-scheduler";
        let counts = ["replicas", "updatedReplicas"].into_iter().chain(runs.then_some("availableReplicas"));
        status["observedGeneration"] == deployment["metadata"]["generation"]
            && counts.into_iter().all(|count| status[count] == spec["replicas"])
    };
    cluster.wait_for_list("Deployment", "", "every rollout to end", |all| all.iter().all(rolled_out)).await;
    let stays = |pod: &Value| pod["metadata"]["deletionTimestamp"].is_null();
    cluster.wait_for_list("Pod", "", "old pods to go", |pods| pods.iter().all(stays)).await;
}
