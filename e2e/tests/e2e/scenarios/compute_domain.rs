//! A domain is made, a job runs in it on two nodes, and it is torn down under that job.

use e2e::{Cluster, Value, json, name_of, namespace_of, uid_of};
use futures::future::LocalBoxFuture;

use super::{NAMESPACE, Scenario, State, Step, recreate};

const LABEL: &str = "resource.nvidia.com/computeDomain";
const CLIQUE: &str = "resource.nvidia.com/computeDomain.cliqueID";
const NODES: [&str; 2] = ["node-1", "node-2"];

pub struct ComputeDomain;

impl Scenario for ComputeDomain {
    fn controller(&self) -> &'static str {
        "compute-domain-controller"
    }

    fn kind(&self) -> (&'static str, &'static str) {
        ("ComputeDomain", "computedomains")
    }

    fn kinds(&self) -> &'static [&'static str] {
        &["ComputeDomain", "ResourceClaimTemplate", "DaemonSet", "Node", "Pod"]
    }

    fn precious(&self) -> &'static [&'static str] {
        &["ComputeDomain", "DaemonSet", "Pod"]
    }

    fn steps(&self) -> &'static [Step] {
        &[Step::Create, Step::Update, Step::Recreate, Step::Update, Step::Delete]
    }

    fn act<'a>(&'a self, cluster: &'a Cluster, step: Step) -> LocalBoxFuture<'a, ()> {
        Box::pin(async move {
            match step {
                Step::Create => {
                    let metadata =
                        json!({"name": "compute-domain-daemon-service-account", "namespace": "nvidia-dra-driver-gpu"});
                    cluster.apply(&json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata})).await;
                    for node in NODES {
                        cluster.add_node(node).await;
                    }
                    cluster.apply(&domain("job")).await;
                }
                // The kubelet plugin labels a node when a job's pod lands there.
                Step::Update => {
                    let domain = cluster.get("ComputeDomain", NAMESPACE, "job").await;
                    for node in NODES {
                        cluster
                            .patch("Node", "", node, &json!({"metadata": {"labels": {LABEL: uid_of(&domain)}}}))
                            .await;
                    }
                }
                Step::Recreate => recreate(cluster, &domain("job")).await,
                Step::Delete => cluster.delete("ComputeDomain", NAMESPACE, "job").await,
            }
        })
    }

    /// Like a daemon that finds no NVLink fabric.
    fn tend<'a>(&'a self, cluster: &'a Cluster) -> LocalBoxFuture<'a, ()> {
        Box::pin(async move {
            for pod in cluster.list_labelled("Pod", "", &format!("{LABEL},!{CLIQUE}")).await {
                let patch = json!({"metadata": {"labels": {CLIQUE: ""}}});
                // The pod may be gone.
                let _ = cluster.try_patch("Pod", namespace_of(&pod), name_of(&pod), &patch).await;
            }
        })
    }

    fn another<'a>(&'a self, _: &'a Cluster, name: &'a str) -> LocalBoxFuture<'a, Value> {
        Box::pin(async move { domain(name) })
    }

    fn is_done(&self, step: Step, state: &State) -> bool {
        let labelled = state.all("Node").iter().filter(|node| node["metadata"]["labels"][LABEL].is_string()).count();
        let counts =
            (state.all("DaemonSet").len(), state.all("ResourceClaimTemplate").len(), state.all("Pod").len(), labelled);
        match step {
            Step::Create | Step::Recreate => {
                counts == (1, 2, 0, 0) && state.all_have("ComputeDomain", ("Ready", "WaitingForNodes"))
            }
            Step::Update => counts == (1, 2, 2, 2) && state.all_have("ComputeDomain", ("Ready", "DaemonsReady")),
            Step::Delete => counts == (0, 0, 0, 0) && state.all("ComputeDomain").is_empty(),
        }
    }
}

fn domain(name: &str) -> Value {
    json!({
        "apiVersion": "resource.nvidia.com/v1beta1",
        "kind": "ComputeDomain",
        "metadata": {"name": name, "namespace": NAMESPACE},
        "spec": {"numNodes": 2, "channel": {"resourceClaimTemplate": {"name": format!("{name}-channel")}}},
    })
}
