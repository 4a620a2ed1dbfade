//! nim-deployment-operator's cases. No output of upstream's was recorded, so each input has to become Available.

use anyhow::Result;
use e2e::{Cluster, name_of, namespace_of};
use serde_json::json;

use super::case::{Case, subject};
use super::objects::Outcome;

const KIND: &str = "CompoundAINimDeployment";

pub async fn check(case: Case) -> Result<Outcome> {
    let cluster = Cluster::lease().await;
    let input = case.input()?;
    let deployment = subject(&input, KIND)?;

    // A cluster in which the pods can run.
    let pod = &deployment["spec"]["extraPodSpec"];
    cluster.add_node("gpu-node").await;
    if let Some(labels) = pod.get("nodeSelector") {
        cluster.patch("Node", "", "gpu-node", &json!({"metadata": {"labels": labels}})).await;
    }
    if let Some(name) = pod.get("runtimeClassName") {
        let class = json!({"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "metadata": {"name": name}, "handler": name});
        cluster.apply(&class).await;
    }
    let _stand_ins = (cluster.run_scheduler(), cluster.run_kubelet());

    cluster.apply_all(&input).await;
    let _operator = case.launch(&cluster).start().await;
    cluster.wait_for_condition(KIND, namespace_of(deployment), name_of(deployment), "Available", "True", "").await;
    Ok(Outcome { summary: "Available".into(), ..Outcome::default() })
}
