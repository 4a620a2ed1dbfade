//! Stand-ins for what this cluster lacks: nodes, the scheduler, kubelets, and the agent in a GPU reservation pod.
//! They write what the real ones would write. No container runs.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::task::JoinHandle;

use super::{ApiError, Cluster};
use crate::json::{items, name_of, namespace_of, text, uid_of};
use crate::sandbox::serial;

const GPU_ANNOTATION: &str = "run.ai/reserve_for_gpu_index";

/// A task that runs until this is dropped.
#[must_use = "the task stops when this is dropped"]
pub struct Background(JoinHandle<()>);

impl Background {
    pub fn spawn(task: impl Future<Output = ()> + Send + 'static) -> Self {
        Self(tokio::spawn(task))
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        self.0.abort();
    }
}

#[derive(Clone, Copy)]
enum Role {
    Scheduler,
    Kubelet,
    ReservationAgent,
}

impl Cluster {
    /// A ready node with 8 GPUs.
    pub async fn add_node(&self, name: &str) -> Value {
        self.apply(&node(name)).await
    }

    /// Binds the default scheduler's pending pods, as they come. A DaemonSet's pod goes to its own node, any other to
    /// the first that matches its `nodeSelector`. Adds `node-1` if there is no node.
    pub fn run_scheduler(&self) -> Background {
        self.run(Role::Scheduler, Box::new(|_| true))
    }

    /// Makes every bound, pending pod running and ready, and finishes pods' deletions, as they come.
    pub fn run_kubelet(&self) -> Background {
        self.run_kubelet_for(|_| true)
    }

    /// The same for the pods that pass `filter`.
    pub fn run_kubelet_for(&self, filter: impl Fn(&Value) -> bool + Send + Sync + 'static) -> Background {
        self.run(Role::Kubelet, Box::new(filter))
    }

    /// Gives every GPU reservation pod a made-up GPU, as they come.
    pub fn run_reservation_agent(&self) -> Background {
        self.run(Role::ReservationAgent, Box::new(|_| true))
    }

    pub async fn bind_pod(&self, namespace: &str, name: &str, node: &str) {
        self.bind(&self.get("Pod", namespace, name).await, node).await.unwrap();
    }

    /// Reports the pod as running and ready, with an IP address.
    pub async fn run_pod(&self, namespace: &str, name: &str) -> Value {
        self.set_pod_ready(namespace, name, true).await
    }

    /// Reports the pod as running, with an IP address, and as ready or not.
    pub async fn set_pod_ready(&self, namespace: &str, name: &str, ready: bool) -> Value {
        let status = pod_status(&self.get("Pod", namespace, name).await, "Running", ready);
        self.patch_status("Pod", namespace, name, &status).await
    }

    /// Reports the pod as `Succeeded` or `Failed`.
    pub async fn finish_pod(&self, namespace: &str, name: &str, phase: &str) -> Value {
        let status = pod_status(&self.get("Pod", namespace, name).await, phase, false);
        self.patch_status("Pod", namespace, name, &status).await
    }

    /// Reports which GPU a reservation pod got.
    pub async fn answer_reservation(&self, namespace: &str, name: &str, gpu: &str) -> Value {
        self.patch("Pod", namespace, name, &json!({"metadata": {"annotations": {GPU_ANNOTATION: gpu}}})).await
    }

    fn run(&self, role: Role, filter: Box<dyn Fn(&Value) -> bool + Send + Sync>) -> Background {
        let cluster = self.clone();
        Background::spawn(async move {
            let watch = cluster.watch("Pod", "").await;
            loop {
                for pod in cluster.try_list("Pod", "", &Default::default()).await.unwrap_or_default() {
                    if filter(&pod) {
                        // The pod may have changed or gone since the list. The next round sees that.
                        let _ = cluster.play(role, &pod).await;
                    }
                }
                let _ = tokio::time::timeout(Duration::from_secs(1), watch.next()).await;
            }
        })
    }

    async fn play(&self, role: Role, pod: &Value) -> Result<(), ApiError> {
        let (metadata, spec) = (&pod["metadata"], &pod["spec"]);
        let path = self.url("Pod", namespace_of(pod), name_of(pod)).await;
        let (is_bound, is_leaving) = (spec["nodeName"].is_string(), metadata["deletionTimestamp"].is_string());
        let version = &metadata["resourceVersion"];
        match role {
            Role::Scheduler if !is_bound && !is_leaving && spec["schedulerName"] == "default-scheduler" => {
                if let Some(node) = self.choose_node(spec).await? {
                    self.bind(pod, &node).await?;
                }
            }
            Role::Kubelet if is_leaving && metadata["deletionGracePeriodSeconds"] != 0 => {
                let options = json!({"gracePeriodSeconds": 0, "preconditions": {"uid": uid_of(pod)}});
                self.request("DELETE", &path, &options).await?;
            }
            Role::Kubelet if is_bound && !is_leaving && pod["status"]["phase"] == "Pending" => {
                let patch =
                    json!({"metadata": {"resourceVersion": version}, "status": pod_status(pod, "Running", true)});
                self.request("PATCH", &format!("{path}/status"), &patch).await?;
            }
            Role::ReservationAgent
                if spec["containers"][0]["name"] == "resource-reservation"
                    && metadata["annotations"][GPU_ANNOTATION].is_null() =>
            {
                let annotations = json!({GPU_ANNOTATION: format!("GPU-{}", uid_of(pod))});
                let patch = json!({"metadata": {"resourceVersion": version, "annotations": annotations}});
                self.request("PATCH", &path, &patch).await?;
            }
            _ => {}
        }
        Ok(())
    }

    async fn choose_node(&self, spec: &Value) -> Result<Option<String>, ApiError> {
        let required = &spec["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"];
        if let Some(own) = required["nodeSelectorTerms"][0]["matchFields"][0]["values"][0].as_str() {
            return Ok(Some(own.to_owned()));
        }
        let mut nodes = self.try_list("Node", "", &Default::default()).await?;
        if nodes.is_empty() {
            nodes.push(self.try_apply(&node("node-1")).await?);
        }
        let selector = spec["nodeSelector"].as_object().cloned().unwrap_or_default();
        let fits = |node: &&Value| selector.iter().all(|(key, value)| node["metadata"]["labels"][key] == *value);
        Ok(nodes.iter().find(fits).map(|node| name_of(node).to_owned()))
    }

    async fn bind(&self, pod: &Value, node: &str) -> Result<Value, ApiError> {
        let binding = json!({
            "apiVersion": "v1",
            "kind": "Binding",
            "metadata": {"name": name_of(pod), "uid": uid_of(pod)},
            "target": {"kind": "Node", "name": node},
        });
        self.request("POST", &(self.url("Pod", namespace_of(pod), name_of(pod)).await + "/binding"), &binding).await
    }
}

fn node(name: &str) -> Value {
    let room = json!({"cpu": "64", "memory": "512Gi", "pods": "250", "nvidia.com/gpu": "8"});
    json!({
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": {"kubernetes.io/hostname": name, "kubernetes.io/os": "linux"}},
        "status": {"capacity": room, "allocatable": room, "conditions": [{"type": "Ready", "status": "True"}]},
    })
}

fn pod_status(pod: &Value, phase: &str, ready: bool) -> Value {
    let since = &pod["metadata"]["creationTimestamp"];
    let ip = pod["status"]["podIP"].as_str().map(str::to_owned).unwrap_or_else(|| {
        let number = serial();
        format!("10.244.{}.{}", number / 250 % 250, number % 250 + 1)
    });
    let state = match phase {
        "Running" => json!({"running": {"startedAt": since}}),
        _ => json!({"terminated": {"exitCode": i32::from(phase == "Failed")}}),
    };
    let containers = items(&pod["spec"]["containers"]).iter().map(|container| {
        let (name, image) = (&container["name"], &container["image"]);
        json!({"name": name, "image": image, "imageID": "", "ready": ready, "restartCount": 0, "state": state})
    });

    let ours = [("Initialized", true), ("ContainersReady", ready), ("Ready", ready)];
    let mut conditions = items(&pod["status"]["conditions"]).to_vec();
    conditions.retain(|other| !ours.iter().any(|(type_, _)| text(&other["type"]) == *type_));
    conditions.extend(ours.map(|(type_, holds)| {
        json!({"type": type_, "status": if holds { "True" } else { "False" }, "lastTransitionTime": since})
    }));
    json!({
        "phase": phase,
        "podIP": ip,
        "podIPs": [{"ip": ip}],
        "startTime": since,
        "conditions": conditions,
        "containerStatuses": containers.collect::<Vec<_>>(),
    })
}
