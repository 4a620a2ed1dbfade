//! A domain, and what the kubelet plugin and the daemons would do with it.

use e2e::{
    Cluster, Controller, Launch, Value, condition, eventually, items, json, name_of, namespace_of, text, uid_of,
};

pub const NAME: &str = "compute-domain-controller";
pub const KEY: &str = "resource.nvidia.com/computeDomain";
pub const TARGET: &str = "resource.nvidia.com/computeDomainTarget";
pub const CLIQUE_ID: &str = "resource.nvidia.com/computeDomain.cliqueID";
pub const DRIVER: &str = "nvidia-dra-driver-gpu";
pub const WRONG: &str = "not-the-drivers";
pub const TEAM: &str = "team";
pub const TEMPLATE: &str = "ResourceClaimTemplate";
pub const CLIQUE: &str = "ComputeDomainClique";

pub async fn start() -> (Cluster, Controller) {
    start_with(|launch| launch).await
}

pub async fn start_with(configure: impl FnOnce(Launch) -> Launch) -> (Cluster, Controller) {
    let cluster = Cluster::lease().await;
    add_daemon_account(&cluster, DRIVER).await;
    let controller = configure(cluster.controller(NAME)).start().await;
    (cluster, controller)
}

pub async fn add_daemon_account(cluster: &Cluster, namespace: &str) {
    let metadata = json!({"namespace": namespace, "name": "compute-domain-daemon-service-account"});
    cluster.apply(&json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata})).await;
}

/// Gives the driver namespace's Roles and bindings to another namespace too.
pub fn also_in(launch: Launch, namespace: &str) -> Launch {
    launch.edit_role(|objects| {
        let mut copies: Vec<_> = objects.iter().filter(|object| is_namespaced_right(object)).cloned().collect();
        copies.iter_mut().for_each(|copy| copy["metadata"]["namespace"] = json!(namespace));
        objects.extend(copies);
    })
}

/// An install whose driver namespace is [`WRONG`]. Its rights to DaemonSets are there too.
pub fn misplaced(cluster: &Cluster) -> Launch {
    cluster.controller(NAME).env("NAMESPACE", WRONG).edit_role(|objects| {
        for object in objects.iter_mut().filter(|object| is_namespaced_right(object)) {
            object["metadata"]["namespace"] = json!(WRONG);
        }
    })
}

fn is_namespaced_right(object: &Value) -> bool {
    object["kind"] == "Role" || object["kind"] == "RoleBinding"
}

pub fn manifest(name: &str, channel: &str, nodes: usize) -> Value {
    json!({
        "apiVersion": "resource.nvidia.com/v1beta1",
        "kind": "ComputeDomain",
        "metadata": {"namespace": TEAM, "name": name},
        "spec": {"numNodes": nodes, "channel": {"resourceClaimTemplate": {"name": channel}}},
    })
}

/// A template that asks for no device.
pub async fn template(cluster: &Cluster, metadata: Value) -> Value {
    let api_version = cluster.api_version(TEMPLATE).await;
    json!({"apiVersion": api_version, "kind": TEMPLATE, "metadata": metadata, "spec": {"spec": {}}})
}

pub async fn add_daemon_template(cluster: &Cluster, uid: &str, namespace: &str, name: &str) -> Value {
    let labels = json!({KEY: uid, TARGET: "Daemon"});
    let metadata = json!({"namespace": namespace, "name": name, "labels": labels, "finalizers": [KEY]});
    cluster.create(&template(cluster, metadata).await).await
}

/// A DaemonSet as a release without cliques made it.
pub async fn add_old_daemon_set(cluster: &Cluster, uid: &str, namespace: &str, name: &str, template: &str) -> Value {
    let gates = json!({"name": "FEATURE_GATES", "value": "IMEXDaemonsWithDNSNames=true,"});
    let pod = json!({
        "nodeSelector": {KEY: uid},
        "resourceClaims": [{"name": "compute-domain-daemon", "resourceClaimTemplateName": template}],
        "containers": [{"name": "compute-domain-daemon", "image": "example.com/dra-driver:old", "env": [gates]}],
    });
    let daemon_set = json!({
        "apiVersion": "apps/v1",
        "kind": "DaemonSet",
        "metadata": {"namespace": namespace, "name": name, "labels": {KEY: uid}, "finalizers": [KEY]},
        "spec": {"selector": {"matchLabels": {KEY: uid}}, "template": {"metadata": {"labels": {KEY: uid}}, "spec": pod}},
    });
    cluster.create(&daemon_set).await
}

/// What the plugin does when a job's pod comes to a node (`Some`), and when it has left.
pub async fn label_node(cluster: &Cluster, node: &str, uid: Option<&str>) -> Value {
    if cluster.find("Node", "", node).await.is_none() {
        cluster.add_node(node).await;
    }
    cluster.patch("Node", "", node, &json!({"metadata": {"labels": {KEY: uid}}})).await
}

pub async fn set_finalizers(cluster: &Cluster, object: &Value, finalizers: &[&str]) -> Value {
    let patch = json!({"metadata": {"finalizers": finalizers}});
    cluster.patch(text(&object["kind"]), namespace_of(object), name_of(object), &patch).await
}

/// A clique's entry for a daemon pod.
pub fn entry(pod: &Value, clique: &str, index: usize, status: &str) -> Value {
    let (node, ip) = (&pod["spec"]["nodeName"], &pod["status"]["podIP"]);
    json!({"nodeName": node, "ipAddress": ip, "cliqueID": clique, "index": index, "status": status})
}

/// A clique's entry as `status.nodes` has it.
pub fn as_node(entry: &Value) -> Value {
    let mut node = entry.clone();
    node["name"] = node.as_object_mut().unwrap().remove("nodeName").unwrap();
    node
}

pub fn message<'a>(domain: &'a Value, type_: &str) -> &'a str {
    text(&condition(domain, type_)["message"])
}

pub fn image(daemon_set: &Value) -> &str {
    text(&daemon_set["spec"]["template"]["spec"]["containers"][0]["image"])
}

pub fn summaries(controller: &Controller) -> Vec<String> {
    controller.writes().iter().map(|write| write.summary()).collect()
}

pub struct Domain {
    cluster: Cluster,
    pub object: Value,
    pub name: String,
    pub uid: String,
    /// The name of its DaemonSet and daemon template.
    pub daemons: String,
}

impl Domain {
    pub async fn from(cluster: &Cluster, manifest: &Value) -> Self {
        let object = cluster.create(manifest).await;
        let (name, uid) = (name_of(&object).to_owned(), uid_of(&object).to_owned());
        Self { cluster: cluster.clone(), daemons: format!("computedomain-daemon-{uid}"), name, uid, object }
    }

    /// The channel has the domain's name.
    pub async fn create(cluster: &Cluster, name: &str, nodes: usize) -> Self {
        Self::from(cluster, &manifest(name, name, nodes)).await
    }

    /// The domain `job`, once its children exist.
    pub async fn set_up(cluster: &Cluster, nodes: usize) -> Self {
        let domain = Self::create(cluster, "job", nodes).await;
        domain.wait_ready(if nodes == 0 { "DaemonsReady" } else { "WaitingForNodes" }).await;
        domain
    }

    pub async fn get(&self) -> Value {
        self.cluster.get("ComputeDomain", TEAM, &self.name).await
    }

    pub async fn daemon_set(&self) -> Value {
        self.cluster.get("DaemonSet", DRIVER, &self.daemons).await
    }

    /// The objects of a kind that carry the domain's label.
    pub async fn labelled(&self, kind: &str) -> Vec<Value> {
        self.cluster.list_labelled(kind, "", &format!("{KEY}={}", self.uid)).await
    }

    pub async fn wait_for(&self, what: &str, check: impl Fn(&Value) -> bool) -> Value {
        self.cluster.wait_for("ComputeDomain", TEAM, &self.name, what, check).await
    }

    /// Waits for a reason of `Ready`, and checks that `status.status` agrees.
    pub async fn wait_ready(&self, reason: &str) -> Value {
        let (holds, status) =
            if ["DaemonsReady", "HostManaged"].contains(&reason) { ("True", "Ready") } else { ("False", "NotReady") };
        let domain = self.cluster.wait_for_condition("ComputeDomain", TEAM, &self.name, "Ready", holds, reason).await;
        assert_eq!(domain["status"]["status"], status);
        domain
    }

    /// Waits for a reason of `DaemonSetCurrent`.
    pub async fn wait_current(&self, reason: &str) -> Value {
        let holds = if reason == "Current" { "True" } else { "False" };
        self.cluster.wait_for_condition("ComputeDomain", TEAM, &self.name, "DaemonSetCurrent", holds, reason).await
    }

    /// Waits until `status.nodes` holds exactly these entries of cliques.
    pub async fn wait_nodes(&self, entries: &[Value]) -> Value {
        let nodes: Vec<_> = entries.iter().map(as_node).collect();
        self.wait_for(&format!("nodes {}", json!(nodes)), |domain| items(&domain["status"]["nodes"]) == nodes).await
    }

    pub async fn delete(&self) {
        self.cluster.delete("ComputeDomain", TEAM, &self.name).await;
    }

    /// Waits for the domain to go, and checks that it has left nothing.
    pub async fn wait_gone(&self) {
        self.cluster.wait_gone("ComputeDomain", TEAM, &self.name).await;
        for kind in [TEMPLATE, "DaemonSet", "Node"] {
            assert_eq!(self.labelled(kind).await, [] as [Value; 0]);
        }
    }

    /// Labels a node, and runs the pod that the DaemonSet controller makes for it. The daemon names its clique.
    pub async fn join(&self, node: &str, clique: Option<&str>) -> Value {
        label_node(&self.cluster, node, Some(&self.uid)).await;
        let unbound = async || self.labelled("Pod").await.into_iter().find(|pod| pod["spec"]["nodeName"].is_null());
        let pod = eventually("the DaemonSet controller to create a pod", unbound).await;
        super::stand_in::assert_daemon_starts(&pod);
        let (namespace, name) = (namespace_of(&pod), name_of(&pod));
        self.cluster.bind_pod(namespace, name, node).await;
        self.cluster.patch("Pod", namespace, name, &json!({"metadata": {"labels": {CLIQUE_ID: clique}}})).await;
        self.cluster.run_pod(namespace, name).await
    }

    /// The job has left the node, and its daemon has stopped without a word.
    pub async fn leave(&self, pod: &Value) {
        label_node(&self.cluster, text(&pod["spec"]["nodeName"]), None).await;
        let (namespace, name) = (namespace_of(pod), name_of(pod));
        self.cluster
            .wait_for("Pod", namespace, name, "deleted", |pod| pod["metadata"]["deletionTimestamp"].is_string())
            .await;
        self.cluster.delete_now("Pod", namespace, name).await;
    }

    pub fn clique_name(&self, clique: &str) -> String {
        format!("{}.{clique}", self.uid)
    }

    /// Writes a whole clique, as its daemons would one by one.
    pub async fn register(&self, namespace: &str, clique: &str, entries: &[Value]) -> Value {
        let name = self.clique_name(clique);
        if self.cluster.find(CLIQUE, namespace, &name).await.is_some() {
            return self.cluster.patch(CLIQUE, namespace, &name, &json!({"daemons": entries})).await;
        }
        let metadata = json!({"namespace": namespace, "name": name, "labels": {KEY: self.uid, CLIQUE_ID: clique}});
        let object = json!({"apiVersion": "resource.nvidia.com/v1beta1", "kind": CLIQUE, "metadata": metadata, "daemons": entries});
        self.cluster.create(&object).await
    }

    /// Checks that the pod still runs, and is not about to stop.
    pub async fn assert_undisturbed(&self, pod: &Value) {
        let now = self.cluster.get("Pod", namespace_of(pod), name_of(pod)).await;
        assert!(uid_of(&now) == uid_of(pod) && now["metadata"]["deletionTimestamp"].is_null(), "{now}");
    }
}
