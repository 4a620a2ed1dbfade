//! Pods get whole GPUs and shares of one, and give them back.

use e2e::{Cluster, Value, json, name_of, namespace_of, uid_of};
use futures::future::LocalBoxFuture;

use super::{NAMESPACE, Scenario, State, Step};

/// Our own note on a pod of the GPU that the scheduler is to choose.
const GROUP: &str = "test.example.com/group";

pub struct Binder;

impl Scenario for Binder {
    fn controller(&self) -> &'static str {
        "binder"
    }

    fn kind(&self) -> (&'static str, &'static str) {
        ("BindRequest", "bindrequests")
    }

    fn kinds(&self) -> &'static [&'static str] {
        &["BindRequest", "Pod", "ConfigMap"]
    }

    fn precious(&self) -> &'static [&'static str] {
        &["Pod"]
    }

    fn act<'a>(&'a self, cluster: &'a Cluster, step: Step) -> LocalBoxFuture<'a, ()> {
        Box::pin(async move {
            match step {
                Step::Create => {
                    cluster.add_node("node-1").await;
                    cluster.create_namespace("kai-resource-reservation").await;
                    let metadata = json!({"name": "kai-resource-reservation", "namespace": "kai-resource-reservation"});
                    cluster.apply(&json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata})).await;
                    for (name, group) in [("whole", None), ("first", Some("gpu-a")), ("second", Some("gpu-a"))] {
                        cluster.create(&pod(name, group)).await;
                    }
                }
                Step::Update => {
                    cluster.finish_pod(NAMESPACE, "first", "Succeeded").await;
                    cluster.create(&pod("third", Some("gpu-b"))).await;
                }
                // The last sharer of one GPU comes back on the other.
                Step::Recreate => {
                    cluster.delete_now("Pod", NAMESPACE, "second").await;
                    cluster.create(&pod("second", Some("gpu-b"))).await;
                }
                Step::Delete => {
                    for pod in cluster.list("Pod", NAMESPACE).await {
                        cluster.delete("Pod", NAMESPACE, name_of(&pod)).await;
                    }
                }
            }
            self.tend(cluster).await;
        })
    }

    /// Like KAI's scheduler: one request for each waiting pod, and a new one after a failure.
    fn tend<'a>(&'a self, cluster: &'a Cluster) -> LocalBoxFuture<'a, ()> {
        Box::pin(async move {
            let requests = cluster.list("BindRequest", NAMESPACE).await;
            for pod in cluster.list("Pod", NAMESPACE).await.iter().filter(|pod| pod["spec"]["nodeName"].is_null()) {
                match requests.iter().find(|request| name_of(request) == name_of(pod)) {
                    None => drop(cluster.create(&request(pod)).await),
                    Some(old) if old["status"]["phase"] == "Failed" => {
                        let url = cluster.url("BindRequest", NAMESPACE, name_of(old)).await;
                        // The garbage collector may have been faster.
                        let _ = cluster.request("DELETE", &url, &Value::Null).await;
                    }
                    Some(_) => {}
                }
            }
        })
    }

    fn another<'a>(&'a self, cluster: &'a Cluster, name: &'a str) -> LocalBoxFuture<'a, Value> {
        Box::pin(async move { request(&cluster.create(&pod(name, Some("gpu-a"))).await) })
    }

    fn is_done(&self, step: Step, state: &State) -> bool {
        let (users, reservations, config_maps) = match step {
            Step::Create => (3, 1, 4),
            Step::Update => (4, 2, 6),
            Step::Recreate => (4, 1, 6),
            Step::Delete => (0, 0, 0),
        };
        let pods = state.all("Pod");
        let bound = state.all("BindRequest").iter().filter(|request| request["status"]["phase"] == "Succeeded").count();
        (bound, state.all("BindRequest").len(), pods.len()) == (users, users, users + reservations)
            && pods.iter().all(|pod| pod["status"]["phase"] != "Pending")
            && state.all("ConfigMap").iter().filter(|map| namespace_of(map) == NAMESPACE).count() == config_maps
    }
}

fn pod(name: &str, group: Option<&str>) -> Value {
    let annotations = group.map(
        |group| json!({GROUP: group, "gpu-fraction": "0.25", "runai/shared-gpu-configmap": format!("{name}-{group}")}),
    );
    json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": name, "namespace": NAMESPACE, "annotations": annotations},
        "spec": {"schedulerName": "kai-scheduler", "containers": [{"name": "job", "image": "job"}]},
    })
}

fn request(pod: &Value) -> Value {
    let name = name_of(pod);
    let mut spec = json!({"podName": name, "selectedNode": "node-1", "receivedResourceType": "Regular"});
    if let Some(group) = pod["metadata"]["annotations"][GROUP].as_str() {
        spec["receivedResourceType"] = json!("Fraction");
        spec["receivedGPU"] = json!({"count": 1, "portion": "0.25"});
        spec["selectedGPUGroups"] = json!([group]);
    }
    let owner = json!({"apiVersion": "v1", "kind": "Pod", "name": name, "uid": uid_of(pod)});
    json!({
        "apiVersion": "scheduling.run.ai/v1alpha2",
        "kind": "BindRequest",
        "metadata": {"name": name, "namespace": NAMESPACE, "labels": {"selected-node": "node-1"}, "ownerReferences": [owner]},
        "spec": spec,
    })
}
