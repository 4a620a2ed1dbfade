//! From creation to Ready, at rest, and deletion.

use e2e::{Match, uid_of};

use super::*;

async fn events(site: &Site, resource: &Value) -> Vec<String> {
    site.operator.settle().await;
    let events = site.cluster.events(resource).await;
    assert!(events.iter().all(|event| event["source"]["component"] == "nemo-customizer-service-controller"));
    events.iter().map(|event| format!("{} {}", text(&event["type"]), text(&event["reason"]))).collect()
}

#[tokio::test]
async fn the_example_becomes_ready_and_then_nothing_is_written() {
    let mut site = Site::with(json!({})).await;
    let waiting = |resource: &Value| text(&condition(resource, "Ready")["message"]).contains("0 of 1 updated");
    assert_eq!(site.wait_for(KIND, "to wait for its pod", waiting).await["status"]["state"], "NotReady");

    let resource = site.roll_out().await;
    assert_eq!(json!([resource["status"]["state"], resource["status"]["availableReplicas"]]), json!(["Ready", 1]));
    let owner = json!([{
        "apiVersion": "apps.nvidia.com/v1alpha1",
        "kind": KIND,
        "name": NAME,
        "uid": uid_of(&resource),
        "controller": true,
        "blockOwnerDeletion": true,
    }]);
    for (kind, name) in ALWAYS.map(|kind| (kind, NAME)).into_iter().chain([("PersistentVolumeClaim", CLAIM)]) {
        assert_eq!(site.cluster.get(kind, NS, name).await["metadata"]["ownerReferences"], owner, "{kind}");
    }
    assert_eq!(site.dsn().await, "postgresql://customizer:change-me@postgres.nemo:5432/customizer");
    let hash = controller_core::text::sha256(site.config_text().await);
    assert_eq!(site.template().await["metadata"]["annotations"][CONFIG_HASH], hash);
    site.operator.assert_at_rest().await;
}

#[tokio::test]
async fn with_all_options_nothing_is_written_at_rest() {
    let mut site = Site::with(all_options()).await;
    site.quiet().await;
    for kind in ["Ingress", "HorizontalPodAutoscaler", "ServiceMonitor"] {
        site.get(kind).await;
    }
    site.operator.assert_at_rest().await;
}

#[tokio::test]
async fn empty_values_that_the_server_drops_cause_no_writes() {
    let mut site = Site::with(json!({
        "command": [],
        "env": [{"name": "EMPTY", "value": ""}],
        "nodeSelector": {},
        "tolerations": [{"key": "", "operator": "Exists", "value": ""}],
        "affinity": {"nodeAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": []}},
        "resources": {"limits": {}, "requests": {"cpu": "0.5"}},
        "runtimeClass": "",
        "image": {"pullPolicy": "", "pullSecrets": []},
        "otel": {"enabled": true},
        "scale": {"enabled": true, "hpa": {"maxReplicas": 2, "metrics": []}},
    }))
    .await;
    site.quiet().await;
    site.operator.assert_at_rest().await;
}

#[tokio::test]
async fn a_new_resource_takes_eleven_writes() {
    let site = Site::empty().await;
    // What the Deployment controller then reports would add status writes of its own.
    site.operator.proxy().hold_watches("deployments");
    site.cluster.create(&resource(json!({}))).await;
    site.synced().await;
    site.operator.settle().await;

    let mut writes = summaries(&site.operator);
    assert_eq!(writes[0], "update nemocustomizers", "the finalizer comes first");
    writes.sort();
    let created =
        "configmaps deployments events persistentvolumeclaims rolebindings roles secrets serviceaccounts services";
    let expected = created.split(' ').map(|resource| format!("create {resource}"));
    let updated = ["update nemocustomizers", "update nemocustomizers/status"].map(String::from);
    assert_eq!(writes, expected.chain(updated).collect::<Vec<_>>());
}

#[tokio::test]
async fn a_template_that_is_not_yet_observed_is_not_ready() {
    let site = Site::with(json!({})).await;
    site.roll_out().await;
    site.operator.settle().await;
    let held = site.operator.proxy().hold_watches("deployments");

    let resource = site.edit(json!({"image": {"tag": "next"}})).await;
    assert_eq!(json!([resource["status"]["state"], resource["status"]["availableReplicas"]]), json!(["NotReady", 1]));
    assert!(text(&condition(&resource, "Ready")["message"]).contains("yet to be observed"));
    held.lift();
    assert_eq!(condition(&site.roll_out().await, "Ready")["observedGeneration"], 2);
}

#[tokio::test]
async fn there_is_one_event_for_each_change_of_state_or_of_failure() {
    let site = Site::with(json!({})).await;
    let resource = site.roll_out().await;
    site.operator.settle().await;
    site.operator.clear_requests();
    site.patch(KIND, json!({"metadata": {"labels": {"touched": "yes"}}})).await;
    site.set_key(MODELS, "notes", "not read").await;
    site.operator.settle().await;
    site.operator.assert_no_writes("after changes that make no difference");

    site.set_key(MODELS, "models", "- a list").await;
    site.failed("ConfigMapFailed", &["not a mapping"]).await;
    site.set_key(MODELS, "models", "- another list").await;
    site.operator.settle().await;
    site.set_key(MODELS, "models", "{").await;
    site.failed("ConfigMapFailed", &["not valid"]).await;
    site.set_key(MODELS, "models", Value::Null).await;
    site.synced().await;
    assert_eq!(
        events(&site, &resource).await,
        ["Normal NotReady", "Normal Ready", "Warning Failed", "Warning Failed", "Normal Ready"]
    );
}

#[tokio::test]
async fn the_spec_is_never_written() {
    let site = Site::empty().await;
    let mut patch = gateway();
    patch["expose"]["router"]["gateway"]["httpRoutesEnabled"] = false.into();
    let created = site.cluster.create(&resource(patch)).await;

    let resource = site.synced().await;
    assert_eq!(resource["metadata"]["finalizers"], json!(["finalizer.nemocustomizer.apps.nvidia.com"]));
    assert_eq!(json!([resource["spec"], resource["metadata"]["generation"]]), json!([created["spec"], 1]));
    assert_eq!(site.find("HTTPRoute").await, None);
}

#[tokio::test]
async fn deletion_ends_and_takes_the_children_along() {
    let site = Site::empty().await;
    for policy in ["Background", "Foreground"] {
        site.cluster.create(&resource(router_ingress())).await;
        site.synced().await;
        site.quiet().await;
        site.operator.clear_requests();

        site.cluster.delete_with(KIND, NS, NAME, &json!({"propagationPolicy": policy})).await;
        for kind in [KIND, "Ingress"].into_iter().chain(ALWAYS) {
            site.cluster.wait_gone(kind, NS, NAME).await;
        }
        site.cluster.wait_gone("PersistentVolumeClaim", NS, CLAIM).await;
        let writes = summaries(&site.operator);
        assert!(writes.iter().all(|write| write.starts_with("update nemocustomizers")), "{policy}: {writes:?}");
    }
    assert!(site.cluster.find("Secret", NS, DATABASE).await.is_some());
}

#[tokio::test]
async fn a_deletion_that_the_cache_does_not_show_yet_brings_no_child_back() {
    let site = Site::with(json!({})).await;
    site.quiet().await;
    let held = site.operator.proxy().hold_watches("nemocustomizers");
    site.operator.clear_requests();

    site.cluster.delete_with(KIND, NS, NAME, &json!({"propagationPolicy": "Foreground"})).await;
    site.wait_for(KIND, "to have no children left", |resource| items(&resource["metadata"]["finalizers"]).len() == 1)
        .await;
    site.operator.settle().await;
    held.lift();
    site.cluster.wait_gone(KIND, NS, NAME).await;
    let writes = summaries(&site.operator);
    assert!(writes.iter().all(|write| write.starts_with("update nemocustomizers")), "{writes:?}");
}

#[tokio::test]
async fn each_child_that_is_refused_has_its_own_reason() {
    let site = Site::empty().await;
    let children = [
        ("persistentvolumeclaims", "PersistentVolumeClaim", "PVCFailed"),
        ("configmaps", "ConfigMap", "ConfigMapFailed"),
        ("secrets", "Secret", "SecretFailed"),
        ("serviceaccounts", "ServiceAccount", "ServiceAccountFailed"),
        ("roles", "Role", "RoleFailed"),
        ("rolebindings", "RoleBinding", "RoleBindingFailed"),
        ("services", "Service", "ServiceFailed"),
        ("httproutes", "HTTPRoute", "HTTPRouteFailed"),
        ("deployments", "Deployment", "DeploymentFailed"),
    ];
    let refusals = children.map(|(resource, ..)| site.operator.proxy().fail(Match::new("create", resource), 403));
    site.cluster.create(&resource(gateway())).await;
    for ((_, kind, reason), refusal) in children.into_iter().zip(refusals) {
        site.failed(reason, &[&format!("{kind} {NAME}")]).await;
        refusal.lift();
        // An edit brings the next pass sooner than the back-off would.
        site.patch(KIND, json!({"metadata": {"labels": {"allowed": kind}}})).await;
    }
    site.synced().await;
}
