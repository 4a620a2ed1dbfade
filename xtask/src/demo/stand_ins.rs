//! What NVIDIA's other components would do. `e2e` has the stand-ins for Kubernetes' own.

use std::time::Duration;

use e2e::{ApiError, Background, Cluster, Value, items, json, name_of, namespace_of, text, uid_of};

const NODES: [&str; 4] = ["node-1", "node-2", "node-3", "node-4"];
const DOMAIN: &str = "resource.nvidia.com/computeDomain";
const CLIQUE: &str = "resource.nvidia.com/computeDomain.cliqueID";
/// The accounts of the pods that the controllers make. NVIDIA's charts create them.
const ACCOUNTS: [(&str, &str); 2] = [
    ("kai-resource-reservation", "kai-resource-reservation"),
    ("nvidia-dra-driver-gpu", "compute-domain-daemon-service-account"),
];

pub async fn start(cluster: &Cluster) -> [Background; 4] {
    for node in NODES {
        cluster.add_node(node).await;
    }
    for (namespace, name) in ACCOUNTS {
        let metadata = json!({"namespace": namespace, "name": name});
        cluster.apply(&json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata})).await;
    }
    let own = cluster.clone();
    let nvidia = Background::spawn(async move {
        loop {
            // An object may go while we work on it. The next round sees that.
            let _ = join_domains(&own).await;
            for pod in own.list("Pod", "").await {
                let _ = schedule(&own, &pod).await;
            }
            tokio::time::sleep(Duration::from_millis(300)).await;
        }
    });
    [cluster.run_scheduler(), cluster.run_kubelet(), cluster.run_reservation_agent(), nvidia]
}

/// As if each domain's job had landed on as many nodes as it wants, and each daemon had found no NVLink fabric.
async fn join_domains(cluster: &Cluster) -> Result<(), ApiError> {
    let nodes = cluster.list("Node", "").await;
    let mut free = nodes.iter().filter(|node| node["metadata"]["labels"][DOMAIN].is_null());
    for domain in
        cluster.list("ComputeDomain", "").await.iter().filter(|d| d["metadata"]["deletionTimestamp"].is_null())
    {
        let joined = nodes.iter().filter(|node| node["metadata"]["labels"][DOMAIN] == uid_of(domain)).count();
        let wanted = domain["spec"]["numNodes"].as_u64().unwrap_or_default() as usize;
        for node in free.by_ref().take(wanted.saturating_sub(joined)) {
            cluster
                .try_patch("Node", "", name_of(node), &json!({"metadata": {"labels": {DOMAIN: uid_of(domain)}}}))
                .await?;
        }
    }
    for daemon in cluster.list_labelled("Pod", "", &format!("{DOMAIN},!{CLIQUE}")).await {
        let patch = json!({"metadata": {"labels": {CLIQUE: ""}}});
        cluster.try_patch("Pod", namespace_of(&daemon), name_of(&daemon), &patch).await?;
    }
    Ok(())
}

/// Like KAI's scheduler, asks the binder to bind a workload's pod. A bare pod comes with its own BindRequest.
async fn schedule(cluster: &Cluster, pod: &Value) -> Result<(), ApiError> {
    let (namespace, name, spec) = (namespace_of(pod), name_of(pod), &pod["spec"]);
    let claims = items(&pod["status"]["resourceClaimStatuses"]);
    let is_due = spec["schedulerName"] == "kai-scheduler"
        && spec["nodeName"].is_null()
        && pod["metadata"]["ownerReferences"].is_array()
        && claims.len() == items(&spec["resourceClaims"]).len();
    if !is_due || cluster.find("BindRequest", namespace, name).await.is_some() {
        return Ok(());
    }
    let [.., node] = NODES;
    let mut allocations = Vec::new();
    for entry in claims {
        let url = cluster.url("ResourceClaim", namespace, text(&entry["resourceClaimName"])).await;
        let claim = cluster.request("GET", &url, &Value::Null).await?;
        let device = |request: &Value| json!({"request": request["name"], "driver": "demo.example.com", "pool": node, "device": uid_of(&claim)});
        let results: Value = items(&claim["spec"]["devices"]["requests"]).iter().map(device).collect();
        allocations.push(json!({"name": entry["name"], "allocation": {"devices": {"results": results}}}));
    }
    let owner = json!({"apiVersion": "v1", "kind": "Pod", "name": name, "uid": uid_of(pod)});
    let request = json!({
        "apiVersion": "scheduling.run.ai/v1alpha2",
        "kind": "BindRequest",
        "metadata": {"namespace": namespace, "name": name, "ownerReferences": [owner]},
        "spec": {
            "podName": name,
            "selectedNode": node,
            "receivedResourceType": "Regular",
            "resourceClaimAllocations": allocations,
        },
    });
    cluster.try_create(&request).await.map(drop)
}
