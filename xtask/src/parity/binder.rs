//! The binder's cases: a pod and its BindRequest, through to the bind.

use anyhow::Result;
use e2e::{Cluster, eventually, name_of, namespace_of, text, uid_of};
use serde_json::{Value, json};

use super::case::{Case, snapshot, subject};
use super::objects::{self, Allowance, Outcome, remove, replace};
use crate::documents;

const RESERVATIONS: &str = "kai-resource-reservation";

/// Stands for the pod's UID in inputs and recordings.
const POD_UID: &str = "POD-UID";

const ALLOWED: [Allowance; 2] = [
    Allowance {
        kind: "Pod",
        path: "spec.tolerations",
        accepts: |ours, _| *ours == json!([{"operator": "Exists"}]),
        reason: "a reservation pod tolerates every taint, so that it outlasts every sharer",
    },
    Allowance {
        kind: "ResourceClaim",
        path: "metadata.finalizers",
        accepts: |ours, upstream| upstream.is_null() && *ours == json!(["resource.kubernetes.io/delete-protection"]),
        reason: "an allocated claim gets the finalizer by which Kubernetes frees it",
    },
];

pub async fn check(case: Case) -> Result<Outcome> {
    let cluster = Cluster::lease().await;
    let metadata = json!({"namespace": RESERVATIONS, "name": RESERVATIONS});
    cluster.apply(&json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata})).await;
    let flags = documents::text(&case.folder.join("input.yaml"))?;
    let flags = flags.lines().filter_map(|line| line.strip_prefix("# Binder flags:")).flat_map(str::split_whitespace);
    let binder =
        case.launch(&cluster).args(&flags.filter(|flag| *flag != "defaults").collect::<Vec<_>>()).start().await;

    let input = case.input()?;
    let mut uid = String::new();
    for object in &input {
        let created = cluster.create(&replace(object, POD_UID, &uid)?).await;
        if created["kind"] == "Pod" {
            uid = uid_of(&created).into();
        }
    }
    let request = subject(&input, "BindRequest")?;
    eventually("the end of the BindRequest", async || {
        answer_reservations(&cluster).await;
        let request = cluster.get("BindRequest", namespace_of(request), name_of(request)).await;
        request["status"]["phase"].is_string().then_some(())
    })
    .await;
    cluster.wait_for_list("Event", namespace_of(request), "an Event", |events| !events.is_empty()).await;
    binder.settle().await;

    let mut ours = Vec::new();
    for namespace in [namespace_of(request), RESERVATIONS] {
        for object in
            snapshot(&cluster, &["Pod", "BindRequest", "ConfigMap", "ResourceClaim", "Event"], namespace).await
        {
            ours.push(as_recorded(replace(&object, &uid, POD_UID)?));
        }
    }
    Ok(objects::compare(&ours, &case.recorded()?, &ALLOWED))
}

/// Gives each reservation pod the device that it got in the recording.
async fn answer_reservations(cluster: &Cluster) {
    for pod in cluster.list("Pod", RESERVATIONS).await {
        if pod["metadata"]["annotations"]["run.ai/reserve_for_gpu_index"].is_null() {
            let gpu = format!("GPU-{}", text(&pod["metadata"]["labels"]["runai-gpu-group"]));
            cluster.answer_reservation(RESERVATIONS, name_of(&pod), &gpu).await;
        }
    }
}

/// Takes out what was taken out of the recordings: times, the account's token, and an Event's bookkeeping.
fn as_recorded(mut object: Value) -> Value {
    if object["kind"] == "Event" {
        let about = &object["involvedObject"];
        return json!({
            "apiVersion": "v1", "kind": "Event", "metadata": {"namespace": namespace_of(&object)},
            "type": object["type"], "reason": object["reason"], "message": object["message"], "source": object["source"],
            "involvedObject": {"kind": about["kind"], "namespace": about["namespace"], "name": about["name"]},
        });
    }
    if object["kind"] == "Pod" {
        for field in ["lastProbeTime", "lastTransitionTime"] {
            remove(&mut object, &format!("/status/conditions/*/{field}"));
        }
        remove_token(&mut object["spec"], "volumes");
        for list in ["containers", "initContainers"] {
            let containers = object["spec"].get_mut(list).and_then(Value::as_array_mut);
            containers.into_iter().flatten().for_each(|container| remove_token(container, "volumeMounts"));
        }
    }
    object
}

fn remove_token(parent: &mut Value, list: &str) {
    let Some(items) = parent.get_mut(list).and_then(Value::as_array_mut) else { return };
    items.retain(|item| !text(&item["name"]).starts_with("kube-api-access-"));
    if items.is_empty() {
        remove(parent, &format!("/{list}"));
    }
}
