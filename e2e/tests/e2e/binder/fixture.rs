//! A cluster with two nodes, and pods and requests as KAI's webhook and scheduler leave them.

use std::ops::Deref;

use e2e::{Cluster, Controller, Launch, Match, Request, Value, condition, json, name_of, text, uid_of};

pub const TEAM: &str = "team";
pub const HELD: &str = "kai-resource-reservation";
pub const NODE: &str = "node-1";
pub const OTHER_NODE: &str = "node-2";
pub const GROUP_LABEL: &str = "runai-gpu-group";
pub const DEVICE: &str = "run.ai/reserve_for_gpu_index";

pub struct Kai(Cluster);

impl Deref for Kai {
    type Target = Cluster;

    fn deref(&self) -> &Cluster {
        &self.0
    }
}

impl Kai {
    pub async fn new() -> Self {
        Self::on(Cluster::lease().await).await
    }

    pub async fn on(cluster: Cluster) -> Self {
        tokio::join!(
            cluster.add_node(NODE),
            cluster.add_node(OTHER_NODE),
            cluster.create_namespace(TEAM),
            cluster.apply_path("deploy/examples/binder/0-reservation-account.yaml"),
        );
        Self(cluster)
    }

    /// Retries come at once, so that no test waits for them.
    pub fn binder(&self) -> Launch {
        self.controller("binder").args(&["--rate-limiter-base-delay=0", "--rate-limiter-max-delay=0"])
    }

    /// Creates the pod and its request. With groups, the request is for a fraction of each.
    pub async fn schedule(&self, pod: &Value, groups: &[&str]) -> Value {
        self.schedule_with(pod, groups, json!({})).await
    }

    /// The same with more fields in the request's spec.
    pub async fn schedule_with(&self, pod: &Value, groups: &[&str], spec: Value) -> Value {
        let pod = self.create(pod).await;
        self.create(&merged(request(&pod, groups), json!({"spec": spec}))).await;
        pod
    }

    /// Waits for the request to succeed, and returns its pod.
    pub async fn bound(&self, name: &str) -> Value {
        let request =
            self.wait_for("BindRequest", TEAM, name, "an outcome", |r| r["status"]["phase"].is_string()).await;
        assert_eq!(request["status"]["phase"], "Succeeded", "{name}: {}", request["status"]);
        self.pod(name).await
    }

    /// Waits for the request to fail with `cause` in its reason, and returns that.
    pub async fn failed(&self, name: &str, cause: &str) -> String {
        let request =
            self.wait_for("BindRequest", TEAM, name, "an outcome", |r| r["status"]["phase"].is_string()).await;
        let (phase, reason) = (&request["status"]["phase"], text(&request["status"]["reason"]));
        assert!(phase == "Failed" && reason.contains(cause), "{name}: expected {cause:?}, got {}", request["status"]);
        reason.to_owned()
    }

    pub async fn pod(&self, name: &str) -> Value {
        self.get("Pod", TEAM, name).await
    }

    pub async fn reservations(&self, group: &str) -> Vec<Value> {
        self.list_labelled("Pod", HELD, &format!("{GROUP_LABEL}={group}")).await
    }

    /// Waits for the group's reservation pod.
    pub async fn reservation(&self, group: &str) -> Value {
        e2e::eventually(&format!("a reservation for {group}"), async || self.reservations(group).await.pop()).await
    }

    pub async fn released(&self, group: &str) {
        let gone = async || self.reservations(group).await.is_empty().then_some(());
        e2e::eventually(&format!("the release of {group}"), gone).await;
    }

    /// Waits for the group's reservation pod, and reports the device `GPU-<group>` for it.
    pub async fn answer(&self, group: &str) -> Value {
        self.answer_reservation(HELD, name_of(&self.reservation(group).await), &format!("GPU-{group}")).await
    }

    /// The devices that the pod would see.
    pub async fn devices(&self, pod: &str) -> String {
        text(&self.get("ConfigMap", TEAM, &format!("{pod}-gpu-0")).await["data"]["NVIDIA_VISIBLE_DEVICES"]).to_owned()
    }

    pub async fn config_maps(&self) -> Vec<String> {
        let all = self.list("ConfigMap", TEAM).await;
        all.iter().map(name_of).filter(|name| name.contains("-gpu-")).map(str::to_owned).collect()
    }

    pub async fn is_alive(&self, name: &str) -> bool {
        self.find("Pod", TEAM, name).await.is_some_and(|pod| pod["metadata"]["deletionTimestamp"].is_null())
    }

    /// Asserts that nothing has been done to the pod, or said about it.
    pub async fn assert_untouched(&self, before: &Value) {
        assert_eq!(
            self.pod(name_of(before)).await["metadata"]["resourceVersion"],
            before["metadata"]["resourceVersion"]
        );
        assert_eq!(self.events(before).await, Vec::<Value>::new());
    }
}

/// A JSON merge patch.
pub fn merged(mut object: Value, patch: Value) -> Value {
    let Value::Object(fields) = patch else { return patch };
    for (name, change) in fields {
        object[&name] = merged(object[&name].take(), change);
    }
    object.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    if object.is_null() { json!({}) } else { object }
}

/// A waiting pod that can take a whole GPU or a share.
pub fn pod(name: &str) -> Value {
    let source = json!({"configMapKeyRef": {"name": format!("{name}-gpu-0"), "key": "NVIDIA_VISIBLE_DEVICES"}});
    json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"namespace": TEAM, "name": name, "annotations": {"runai/shared-gpu-configmap": format!("{name}-gpu")}},
        "spec": {
            "schedulerName": "kai-scheduler",
            "containers": [{"name": "main", "image": "job", "env": [{"name": "NVIDIA_VISIBLE_DEVICES", "valueFrom": source}]}],
        },
    })
}

pub fn annotated(name: &str, annotations: Value) -> Value {
    merged(pod(name), json!({"metadata": {"annotations": annotations}}))
}

/// A running pod that an earlier binder has bound to a group.
pub fn sharer(name: &str, group: &str) -> Value {
    let running = json!({"metadata": {"labels": {GROUP_LABEL: group}}, "spec": {"nodeName": NODE}, "status": {"phase": "Running"}});
    merged(pod(name), running)
}

/// An answered reservation pod, with a name as older releases gave it.
pub fn old_reservation(group: &str) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {
            "namespace": HELD,
            "name": format!("gpu-reservation-{group}-x7k2p"),
            "labels": {"app": HELD, GROUP_LABEL: group},
            "annotations": {DEVICE: format!("GPU-old-{group}")},
        },
        "spec": {
            "nodeName": NODE,
            "tolerations": [{"operator": "Exists"}],
            "containers": [{"name": "resource-reservation", "image": "agent"}],
        },
    })
}

pub fn request(pod: &Value, groups: &[&str]) -> Value {
    let name = name_of(pod);
    let owner = json!({"apiVersion": "v1", "kind": "Pod", "name": name, "uid": uid_of(pod)});
    json!({
        "apiVersion": "scheduling.run.ai/v1alpha2",
        "kind": "BindRequest",
        "metadata": {"namespace": TEAM, "name": name, "labels": {"selected-node": NODE}, "ownerReferences": [owner]},
        "spec": {
            "podName": name,
            "selectedNode": NODE,
            "receivedResourceType": if groups.is_empty() { "Regular" } else { "Fraction" },
            "receivedGPU": {"count": groups.len().max(1), "portion": if groups.is_empty() { "1.00" } else { "0.50" }},
            "selectedGPUGroups": groups,
        },
    })
}

pub fn bound_condition(pod: &Value) -> &Value {
    condition(pod, "PodBound")
}

pub fn group_labels(pod: &Value) -> Vec<&str> {
    let labels = pod["metadata"]["labels"].as_object().into_iter().flatten();
    labels.map(|(key, _)| key.as_str()).filter(|key| key.starts_with(GROUP_LABEL)).collect()
}

pub fn bindings() -> Match {
    Match::new("create", "pods/binding")
}

/// The live lists of a node's pods.
pub fn node_lists() -> Match {
    Match::new("list", "pods").when(|request| request.query.contains("spec.nodeName"))
}

pub fn writes(binder: &Controller) -> Vec<String> {
    binder.writes().iter().map(Request::summary).collect()
}
