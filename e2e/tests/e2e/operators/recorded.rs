//! Starting from the objects that the first release stored: after an upgrade, and after a restore from a backup.

use std::collections::BTreeMap;

use e2e::uid_of;

use super::*;

const CHILD_KINDS: &str = "PersistentVolumeClaim ServiceAccount Role RoleBinding ConfigMap Secret Service Deployment \
                           HorizontalPodAutoscaler Ingress VirtualService HTTPRoute ServiceMonitor";

/// Beside the examples. `pinned` sets the one variable that holds the server's UID, so its digests hold in any cluster.
const MORE_SERVERS: &str = "
apiVersion: nvidia.com/v1alpha1
kind: CompoundAINimDeployment
metadata: {name: pinned, namespace: ml}
spec:
  compoundAINim: bot
  envs: [{name: YATAI_T_DEPLOYMENT_UID, value: pinned}]
  annotations: {yatai.ai/enable-stealing-traffic-debug-mode: 'true'}
  monitorExporter: {enabled: true, output: stdout}
  autoscaling: {maxReplicas: 3, behavior: {scaleDown: {stabilizationWindowSeconds: 60}}}
  ingress: {enabled: true, hostSuffix: example.com, useVirtualService: true}
---
apiVersion: nvidia.com/v1alpha1
kind: CompoundAINimDeployment
metadata: {name: twins, namespace: ml}
spec:
  compoundAINim: bot
  replicas: 1
  annotations: {yatai.ai/enable-stealing-traffic-debug-mode: 'true'}
  ingress: {enabled: true, hostSuffix: example.com, gateway: {name: edge}, labels: {yatai.ai/bento-deployment: other}}
";

fn recording(subject: &Subject) -> String {
    format!("e2e/recordings/0.1.0/{}.yaml", subject.operator)
}

/// Starts the operator, and waits until it has reported every resource as free of failures.
async fn run(subject: &Subject, cluster: &Cluster) -> Controller {
    let operator = cluster.controller(subject.operator).start().await;
    let (type_, reason) = subject.healthy;
    let healthy = |all: &[Value]| all.iter().all(|resource| condition(resource, type_)["reason"] == reason);
    cluster.wait_for_list(subject.kind, "", "no failure on any", healthy).await;
    operator.settle().await;
    operator
}

/// Creates the recorded objects. With `keep_owners`, each old UID is replaced by the new one wherever it stands;
/// without, owner references are dropped and nothing else changes, as Velero does it.
async fn replay(subject: &Subject, cluster: &Cluster, keep_owners: bool) -> Vec<Value> {
    let (mut uids, mut children) = (BTreeMap::<String, String>::new(), Vec::new());
    for recorded in read_yaml(recording(subject)) {
        let mut object = recorded.clone();
        if keep_owners {
            let text = uids.iter().fold(object.to_string(), |text, (old, new)| text.replace(old, new));
            object = serde_json::from_str(&text).unwrap();
        }
        let metadata = object["metadata"].as_object_mut().unwrap();
        metadata.retain(|field, _| field != "uid" && (keep_owners || field != "ownerReferences"));
        let created = cluster.create(&object).await;
        if recorded["kind"] == subject.kind {
            uids.insert(uid_of(&recorded).into(), uid_of(&created).into());
        } else if recorded["metadata"]["ownerReferences"].is_array() {
            children.push(created);
        }
    }
    assert!(children.iter().filter(|child| child["kind"] == "Deployment").count() >= 2);
    children
}

/// Gives the children as they are now.
async fn assert_same_content(cluster: &Cluster, children: &[Value]) -> Vec<Value> {
    let mut all = Vec::new();
    for before in children {
        let after = cluster.get(text(&before["kind"]), namespace_of(before), name_of(before)).await;
        for part in ["/metadata/uid", "/metadata/labels", "/spec", "/data", "/rules", "/subjects"] {
            assert_eq!(after.pointer(part), before.pointer(part), "{part} of {} {}", before["kind"], name_of(before));
        }
        all.push(after);
    }
    all
}

#[tokio::test]
async fn an_upgrade_changes_no_pod_template_and_no_digest() {
    for subject in [&CUSTOMIZER, &NIM] {
        let cluster = Cluster::lease().await;
        let children = replay(subject, &cluster, true).await;
        let operator = run(subject, &cluster).await;
        assert_same_content(&cluster, &children).await;
        // The replay has changed the UID in these pod templates, and so has outdated their digests.
        let holds_uid =
            |child: &&Value| child["spec"].to_string().contains(text(&child["metadata"]["ownerReferences"][0]["uid"]));
        let outdated: Vec<_> =
            children.iter().filter(holds_uid).map(|it| format!("update deployments {}", name_of(it))).collect();
        let writes = child_writes(&operator);
        assert!(writes.iter().all(|write| outdated.contains(write)), "{writes:?}");
    }
}

#[tokio::test]
async fn after_a_restore_the_children_are_adopted_and_no_pod_restarts() {
    for subject in [&CUSTOMIZER, &NIM] {
        let cluster = Cluster::lease().await;
        let children = replay(subject, &cluster, false).await;
        let mut operator = run(subject, &cluster).await;
        operator.restart().await;
        operator.settle().await;
        for child in assert_same_content(&cluster, &children).await {
            // A claim is never adopted: it may be one that the user had released.
            let owner = &child["metadata"]["ownerReferences"][0]["kind"];
            assert_eq!(*owner == subject.kind, child["kind"] != CLAIM, "{} {}", child["kind"], name_of(&child));
        }
    }
}

#[tokio::test]
async fn an_ownerless_object_is_not_adopted_for_its_labels_alone_nor_deleted_for_our_annotation() {
    let site = NIM.start().await;
    site.operator.terminate().await;
    site.patch("Service", json!({"metadata": {"ownerReferences": null, "annotations": null}})).await;
    let detached = site.patch("Ingress", json!({"metadata": {"ownerReferences": null}})).await;
    site.change_spec(json!({"ingress": null})).await;
    let _operator = site.cluster.controller(NIM.operator).start().await;
    site.wait_failure("Service chat: the name is taken").await;
    site.cluster.delete("Service", NIM.namespace, NIM.name).await;
    site.wait_healthy().await;
    assert_eq!(site.get("Ingress").await, detached);
}

#[tokio::test]
#[ignore = "rewrites the recordings; run it with E2E_BIN_DIR set to the binaries of the release"]
async fn record() {
    assert!(std::env::var_os("E2E_BIN_DIR").is_some(), "set E2E_BIN_DIR to the binaries of the release");
    let more = [read_yaml("deploy/examples/customizer-operator/more"), e2e::parse_yaml(MORE_SERVERS)];
    for (subject, mut more) in [&CUSTOMIZER, &NIM].into_iter().zip(more) {
        if subject.operator == NIM.operator {
            more.extend(read_yaml("deploy/examples/nim-deployment-operator"));
        } else {
            more[0]["metadata"]["name"] = json!("all-options");
        }
        let cluster = Cluster::lease().await;
        let applied = cluster.apply_all(&[subject.objects(), more].concat()).await;
        let _operator = run(subject, &cluster).await;
        let mut objects = Vec::new();
        for object in &applied {
            objects.push(cluster.get(text(&object["kind"]), namespace_of(object), name_of(object)).await);
        }
        for kind in CHILD_KINDS.split(' ') {
            let is_child = |object: &Value| object["metadata"]["ownerReferences"][0]["kind"] == subject.kind;
            for child in cluster.list(kind, "").await.into_iter().filter(is_child) {
                objects.push(cluster.get(kind, namespace_of(&child), name_of(&child)).await);
            }
        }
        let mut file = String::new();
        for mut object in objects {
            let kept = ["name", "namespace", "uid", "labels", "annotations", "finalizers", "ownerReferences"];
            object["metadata"].as_object_mut().unwrap().retain(|field, _| kept.contains(&field.as_str()));
            object.as_object_mut().unwrap().remove("status");
            if object["kind"] == "Service" {
                object["spec"].as_object_mut().unwrap().retain(|field, _| !field.starts_with("clusterIP"));
            }
            file += &format!("---\n{object}\n");
        }
        std::fs::write(e2e::repo_path(recording(subject)), file).unwrap();
    }
}
