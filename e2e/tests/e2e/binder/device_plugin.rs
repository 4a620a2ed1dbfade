//! A stand-in for the kubelet's device manager and the agent, on nodes with a few GPUs that it keeps count of.

use std::collections::BTreeSet;
use std::time::Duration;

use e2e::{Background, Cluster, Value, json, name_of, text, uid_of};

use super::fixture::{DEVICE, GROUP_LABEL, HELD, Kai};

fn is_alive(pod: &Value) -> bool {
    !["Failed", "Succeeded"].contains(&text(&pod["status"]["phase"]))
}

pub fn device(reservation: &Value) -> &str {
    text(&reservation["metadata"]["annotations"][DEVICE])
}

impl Kai {
    /// Gives each reservation pod the first of these GPUs that no other on its node holds, or refuses the pod.
    pub fn run_device_plugin(&self, gpus: &'static [&'static str]) -> Background {
        let cluster = Cluster::clone(self);
        Background::spawn(async move {
            loop {
                let mut pods = cluster.list("Pod", HELD).await;
                pods.retain(is_alive);
                let Some(new) = pods.iter().find(|pod| device(pod).is_empty()) else {
                    tokio::time::sleep(Duration::from_millis(40)).await;
                    continue;
                };
                let on_node = pods.iter().filter(|pod| pod["spec"]["nodeName"] == new["spec"]["nodeName"]);
                let taken: BTreeSet<_> = on_node.map(device).collect();
                let (subresource, mut patch) = match gpus.iter().find(|gpu| !taken.contains(*gpu)) {
                    Some(gpu) => ("", json!({"metadata": {"annotations": {DEVICE: gpu}}})),
                    None => ("/status", refusal()),
                };
                patch["metadata"]["uid"] = json!(uid_of(new));
                // The pod may be gone.
                let _ = cluster
                    .request("PATCH", &(cluster.url("Pod", HELD, name_of(new)).await + subresource), &patch)
                    .await;
            }
        })
    }

    /// The kubelet starts before the device plugin, so it fails the pods that ask for a GPU. Sharers ask for none.
    pub async fn reboot(&self, node: &str) {
        for pod in self.list("Pod", HELD).await.iter().filter(|pod| pod["spec"]["nodeName"] == node) {
            // The pod may be gone.
            let _ = self.request("PATCH", &(self.url("Pod", HELD, name_of(pod)).await + "/status"), &refusal()).await;
        }
    }

    /// Waits until the only reservation pods are one running pod for each of these groups, with that device.
    pub async fn held(&self, wanted: &[(&str, &str)]) {
        let is_so = |pods: &[Value]| {
            let mut found: Vec<_> =
                pods.iter().map(|pod| (text(&pod["metadata"]["labels"][GROUP_LABEL]), device(pod))).collect();
            found.sort();
            found == wanted && pods.iter().all(is_alive)
        };
        self.wait_for_list("Pod", HELD, &format!("exactly {wanted:?}"), is_so).await;
    }
}

fn refusal() -> Value {
    let message = "Pod was rejected: Allocate failed due to no healthy devices present";
    json!({"status": {"phase": "Failed", "reason": "UnexpectedAdmissionError", "message": message}})
}
