//! Objects that have a child's name and are not ours.

use e2e::uid_of;

use super::*;

fn named_like_ours(api_version: &str, kind: &str, content: Value) -> Value {
    let mut object = json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": NAME, "namespace": NS}});
    merge(&mut object, &content);
    object
}

fn our_labels() -> Value {
    json!({"app.kubernetes.io/managed-by": "k8s-nim-operator", "app.kubernetes.io/name": NAME})
}

#[tokio::test]
async fn a_users_secret_and_ingress_of_the_same_name_are_never_touched() {
    let site = Site::empty().await;
    let backend = json!({"spec": {"defaultBackend": {"service": {"name": "theirs", "port": {"number": 80}}}}});
    let ingress = site.cluster.create(&named_like_ours("networking.k8s.io/v1", "Ingress", backend)).await;
    let secret = site.cluster.create(&named_like_ours("v1", "Secret", json!({"stringData": {"password": "1"}}))).await;

    site.cluster.create(&resource(json!({}))).await;
    site.failed("SecretFailed", &["Secret customizer:", "taken"]).await;
    site.patch(KIND, json!({"spec": {"databaseConfig": {"credentials": {"secretName": NAME}}}})).await;
    site.failed("SecretFailed", &["Secret customizer, named in spec.databaseConfig"]).await;
    assert_eq!((site.get("Secret").await, site.find("Deployment").await), (secret, None));

    site.cluster.delete("Secret", NS, NAME).await;
    site.edit(json!({"databaseConfig": {"credentials": {"secretName": DATABASE}}})).await;
    site.patch(KIND, json!({"spec": router_ingress()})).await;
    site.failed("IngressFailed", &["Ingress customizer:", "taken"]).await;
    site.edit(json!({"expose": null})).await;
    assert_eq!(site.get("Ingress").await, ingress);
}

#[tokio::test]
async fn nothing_of_ours_is_pointed_at_a_strangers_role_or_service() {
    let site = Site::empty().await;
    site.cluster.create(&named_like_ours("rbac.authorization.k8s.io/v1", "Role", json!({}))).await;
    site.cluster.create(&named_like_ours("v1", "Service", json!({"spec": {"ports": [{"port": 80}]}}))).await;
    let mut patch = router_ingress();
    merge(&mut patch, &scaling());
    site.cluster.create(&resource(patch)).await;
    site.failed("RoleFailed", &["Role customizer:", "taken"]).await;
    for kind in ["RoleBinding", "Deployment", "Ingress", "HorizontalPodAutoscaler"] {
        assert_eq!(site.find(kind).await, None, "{kind}");
    }

    // No watch of the operator's sees these go.
    site.cluster.delete("Role", NS, NAME).await;
    site.cluster.delete("Service", NS, NAME).await;
    site.synced().await;
}

#[tokio::test]
async fn an_object_with_our_labels_is_adopted_unless_it_has_a_controller() {
    let site = Site::empty().await;
    let other = site.cluster.get("ConfigMap", NS, MODELS).await;
    let controller =
        json!({"apiVersion": "v1", "kind": "ConfigMap", "name": MODELS, "uid": uid_of(&other), "controller": true});
    let metadata = json!({"metadata": {"labels": our_labels(), "ownerReferences": [controller]}});
    let account = site.cluster.create(&named_like_ours("v1", "ServiceAccount", metadata)).await;
    site.cluster.create(&resource(json!({}))).await;
    site.failed("ServiceAccountFailed", &["belongs to ConfigMap customizer-models"]).await;
    assert_eq!(site.get("ServiceAccount").await, account);

    site.patch("ServiceAccount", json!({"metadata": {"ownerReferences": null}})).await;
    let resource = site.synced().await;
    let adopted = site.get("ServiceAccount").await;
    assert_eq!(uid_of(&adopted), uid_of(&account));
    assert_eq!(adopted["metadata"]["ownerReferences"][0]["uid"], uid_of(&resource));
}

#[tokio::test]
async fn orphaned_children_are_adopted_by_a_new_resource_without_a_restart() {
    let site = Site::with(json!({})).await;
    let before = site.get("Deployment").await;
    site.cluster.delete_with(KIND, NS, NAME, &json!({"propagationPolicy": "Orphan"})).await;
    site.cluster.wait_gone(KIND, NS, NAME).await;

    let resource = site.cluster.create(&resource(json!({}))).await;
    site.synced().await;
    let after = site.get("Deployment").await;
    assert_eq!((uid_of(&after), &after["spec"]), (uid_of(&before), &before["spec"]));
    assert_eq!(after["metadata"]["ownerReferences"][0]["uid"], uid_of(&resource));
}
