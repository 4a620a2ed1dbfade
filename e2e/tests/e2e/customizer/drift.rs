//! Children that others edit or delete.

use e2e::uid_of;

use super::*;

#[tokio::test]
async fn edits_to_every_kind_of_child_are_undone() {
    let site = Site::with(all_options()).await;
    let edits = [
        ("ServiceAccount", "/metadata/labels/example.com~1group", json!("other")),
        ("Role", "/rules/1/verbs", json!(["get"])),
        ("RoleBinding", "/subjects/0/name", json!("default")),
        ("Service", "/spec/ports/0/port", json!(81)),
        ("Service", "/metadata/labels/app.kubernetes.io~1managed-by", json!("other")),
        ("Ingress", "/spec/rules/0/host", json!("other.test")),
        ("HorizontalPodAutoscaler", "/spec/maxReplicas", json!(9)),
        ("ServiceMonitor", "/spec/endpoints/0/port", json!("internal")),
        ("ConfigMap", "/data/config.yaml", json!("namespace: other")),
        ("Deployment", "/spec/template/spec/containers/0/image", json!("other")),
        ("Deployment", "/spec/template/spec/nodeSelector", json!({"example.com/services": "true", "more": "1"})),
        ("Secret", "/data/dsn", json!("b3RoZXI=")),
    ];
    let node_port = site.get("Service").await["spec"]["ports"][0]["nodePort"].take();
    for (kind, path, edited) in edits {
        let wanted = site.get(kind).await.pointer(path).cloned();
        site.cluster.edit(kind, NS, NAME, |child| *child.pointer_mut(path).unwrap() = edited.clone()).await;
        site.wait_for(kind, &format!("{path} to be restored"), |child| child.pointer(path) == wanted.as_ref()).await;
    }
    assert_eq!(site.get("Service").await["spec"]["ports"][0]["nodePort"], node_port);
}

#[tokio::test]
async fn deleted_children_come_back_without_rolling_the_pods() {
    let mut patch = gateway();
    merge(&mut patch, &scaling());
    let site = Site::with(patch).await;
    site.set_password("second").await;
    let stamped =
        |deployment: &Value| deployment["spec"]["template"]["metadata"]["annotations"][DSN_CHANGED_AT].is_string();
    let template = site.wait_for("Deployment", "to follow the password", stamped).await["spec"]["template"].take();

    for kind in ALWAYS.into_iter().chain(["HTTPRoute", "HorizontalPodAutoscaler"]) {
        let old = site.get(kind).await;
        site.cluster.delete(kind, NS, NAME).await;
        site.wait_for(kind, "to be made again", |new| uid_of(new) != uid_of(&old)).await;
    }
    site.operator.settle().await;
    assert_eq!(site.template().await, template);
    assert!(site.dsn().await.contains(":second@"));
}

#[tokio::test]
async fn labels_and_annotations_of_others_stay() {
    let site = Site::with(json!({"labels": {"ours": "1"}, "annotations": {"ours": "1"}})).await;
    let theirs = json!({"labels": {"theirs": "1"}, "annotations": {"kubectl.kubernetes.io/restartedAt": "today"}});
    site.patch("Deployment", json!({"metadata": theirs, "spec": {"template": {"metadata": theirs}}})).await;
    site.edit(json!({"labels": null, "annotations": null})).await;

    let deployment = site.get("Deployment").await;
    for metadata in [&deployment["metadata"], &deployment["spec"]["template"]["metadata"]] {
        assert_eq!(
            [&metadata["labels"]["theirs"], &metadata["annotations"]["kubectl.kubernetes.io/restartedAt"]],
            ["1", "today"]
        );
        assert_eq!([metadata["labels"].get("ours"), metadata["annotations"].get("ours")], [None, None]);
    }
}

#[tokio::test]
async fn a_monitor_whose_labels_override_ours_is_still_watched() {
    let labels = json!({"app.kubernetes.io/managed-by": "prometheus", "app.kubernetes.io/part-of": "monitoring"});
    let mut site =
        Site::with(json!({"metrics": {"enabled": true, "serviceMonitor": {"additionalLabels": labels}}})).await;
    site.quiet().await;
    site.operator.assert_at_rest().await;
    site.cluster.delete("ServiceMonitor", NS, NAME).await;
    site.cluster.wait_exists("ServiceMonitor", NS, NAME).await;
}
