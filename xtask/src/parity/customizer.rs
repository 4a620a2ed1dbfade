//! customizer-operator's cases, each from nothing and from the children that upstream left.

use anyhow::{Context, Result};
use e2e::{Cluster, items, name_of, namespace_of, text, uid_of};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::case::{Case, snapshot, subject};
use super::objects::{self, Allowance, Outcome, added, remove};

const KIND: &str = "NemoCustomizer";

const CHILDREN: [&str; 12] = [
    "ServiceAccount",
    "Role",
    "RoleBinding",
    "Service",
    "Ingress",
    "HTTPRoute",
    "HorizontalPodAutoscaler",
    "ServiceMonitor",
    "ConfigMap",
    "Secret",
    "PersistentVolumeClaim",
    "Deployment",
];

/// What the cluster fills in, and the recordings leave out.
const NOT_RECORDED: [&str; 7] = [
    "/status",
    "/metadata/finalizers",
    "/metadata/ownerReferences/*/uid",
    "/metadata/annotations/deployment.kubernetes.io~1revision",
    "/spec/clusterIP",
    "/spec/clusterIPs",
    "/spec/ports/*/nodePort",
];

const BOOKKEEPING: Allowance = Allowance {
    kind: "*",
    path: "metadata.annotations.apps.nvidia.com/",
    accepts: added,
    reason: "children carry bookkeeping annotations under apps.nvidia.com/",
};

const CONFIG_LAYOUT: Allowance = Allowance {
    kind: "ConfigMap",
    path: "data.config.yaml",
    accepts: |ours, upstream| {
        let read = |config| serde_yaml::from_str::<Value>(text(config)).ok();
        read(ours).is_some_and(|ours| Some(ours) == read(upstream))
    },
    reason: "config.yaml means the same in another layout",
};

/// That it is the hash of our own text is checked apart.
const CONFIG_HASH: Allowance = Allowance {
    kind: "Deployment",
    path: "spec.template.metadata.annotations.apps.nvidia.com/training-config-hash",
    accepts: |ours, upstream| ours.is_string() && upstream.is_string(),
    reason: "the pods' configuration hash follows that layout",
};

pub async fn fresh(case: Case) -> Result<Outcome> {
    let cluster = Cluster::lease().await;
    let input = cluster.apply_all(&case.input()?).await;
    let ours = reconcile(&case, &cluster, &input).await?;
    let mut outcome = compare(&case, &ours, &[BOOKKEEPING, CONFIG_LAYOUT, CONFIG_HASH])?;

    let config = text(&subject(&ours, "ConfigMap")?["data"]["config.yaml"]);
    let hash: String = Sha256::digest(config).iter().map(|byte| format!("{byte:02x}")).collect();
    let annotations = &subject(&ours, "Deployment")?["spec"]["template"]["metadata"]["annotations"];
    if annotations["apps.nvidia.com/training-config-hash"] != hash {
        outcome.faults.push("the pods' configuration hash is not the SHA-256 of config.yaml".into());
    }
    Ok(outcome)
}

pub async fn taken_over(case: Case) -> Result<Outcome> {
    let cluster = Cluster::lease().await;
    let input = cluster.apply_all(&case.input()?).await;
    let owner = subject(&input, KIND)?;
    let finalizer = json!({"metadata": {"finalizers": ["finalizer.nemocustomizer.apps.nvidia.com"]}});
    cluster.patch(KIND, namespace_of(owner), name_of(owner), &finalizer).await;
    let mut left = Vec::new();
    for mut child in case.recorded()? {
        child.pointer_mut("/metadata/ownerReferences/0").context("a child has no owner")?["uid"] = json!(uid_of(owner));
        left.push(cluster.create_as("manager", &child).await);
    }
    let namespace = namespace_of(owner);
    cluster.wait_for_list("ReplicaSet", namespace, "upstream's pods", |sets| sets.len() == 1).await;

    let ours = reconcile(&case, &cluster, &input).await?;
    let mut outcome = compare(&case, &ours, &[BOOKKEEPING])?;
    for child in &left {
        let (kind, name) = (text(&child["kind"]), name_of(child));
        if cluster.find(kind, namespace, name).await.is_some_and(|now| uid_of(&now) != uid_of(child)) {
            outcome.faults.push(format!("{kind} {namespace}/{name}: deleted and made again"));
        }
    }
    if cluster.list("ReplicaSet", namespace).await.len() != 1 {
        outcome.faults.push("the pod template changed on the way, so the pods restarted".into());
    }
    if outcome.faults.is_empty() {
        outcome.summary += ", pod template unchanged";
    }
    Ok(outcome)
}

/// Runs the operator until it has nothing to do, and returns all that is neither input nor Kubernetes' own.
async fn reconcile(case: &Case, cluster: &Cluster, input: &[Value]) -> Result<Vec<Value>> {
    let owner = subject(input, KIND)?;
    let operator = case.launch(cluster).start().await;
    // No pod runs here, so this is as far as a healthy resource gets.
    cluster.wait_for_condition(KIND, namespace_of(owner), name_of(owner), "Ready", "False", "NotReady").await;
    operator.settle().await;
    let mut children = snapshot(cluster, &CHILDREN, namespace_of(owner)).await;
    let given =
        |child: &Value| input.iter().any(|given| given["kind"] == child["kind"] && name_of(given) == name_of(child));
    children.retain(|child| !given(child) && name_of(child) != "default");
    children.iter_mut().for_each(|child| NOT_RECORDED.iter().for_each(|pointer| remove(child, pointer)));
    Ok(children)
}

fn compare(case: &Case, ours: &[Value], allowances: &[Allowance]) -> Result<Outcome> {
    let ordered = |objects: &[Value]| objects.iter().cloned().map(with_sorted_verbs).collect::<Vec<_>>();
    Ok(objects::compare(&ordered(ours), &ordered(&case.recorded()?), allowances))
}

/// The order of a rule's verbs means nothing.
fn with_sorted_verbs(mut object: Value) -> Value {
    for rule in object.get_mut("rules").and_then(Value::as_array_mut).into_iter().flatten() {
        let mut verbs: Vec<_> = items(&rule["verbs"]).iter().map(text).collect();
        verbs.sort_unstable();
        rule["verbs"] = json!(verbs);
    }
    object
}
