//! The claim that holds the models.

use super::*;

const PVC: &str = "PersistentVolumeClaim";

pub(super) fn users_claim(name: &str) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": PVC,
        "metadata": {"name": name, "namespace": NS},
        "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}},
    })
}

fn set_create(create: bool) -> Value {
    json!({"spec": {"trainingConfig": {"modelPVC": {"create": create}}}})
}

/// Waits until the garbage collector has dealt with the resource, and asserts that it spared the claim.
async fn assert_outlives_the_resource(site: &Site, name: &str) {
    site.cluster.wait_gone(KIND, NS, NAME).await;
    site.cluster.wait_gone("Deployment", NS, NAME).await;
    let metadata = site.cluster.get(PVC, NS, name).await["metadata"].take();
    assert_eq!([metadata.get("ownerReferences"), metadata.get("deletionTimestamp")], [None, None]);
}

#[tokio::test]
async fn turning_create_off_keeps_the_claim_even_while_an_input_is_missing() {
    let site = Site::with(json!({})).await;
    site.cluster.delete("ConfigMap", NS, MODELS).await;
    site.failed("ConfigMapFailed", &[MODELS]).await;
    site.patch(KIND, set_create(false)).await;
    site.cluster
        .wait_for(PVC, NS, CLAIM, "to lose its owner", |claim| claim["metadata"]["ownerReferences"].is_null())
        .await;

    site.patch(KIND, set_create(true)).await;
    site.operator.settle().await;
    site.cluster.delete(KIND, NS, NAME).await;
    assert_outlives_the_resource(&site, CLAIM).await;
}

#[tokio::test]
async fn the_claim_is_kept_if_the_edit_and_the_deletion_both_come_while_the_operator_is_down() {
    let mut site = Site::with(json!({})).await;
    site.operator.terminate().await;
    site.patch(KIND, set_create(false)).await;
    site.cluster.delete(KIND, NS, NAME).await;
    site.operator.start().await;
    assert_outlives_the_resource(&site, CLAIM).await;
}

#[tokio::test]
async fn an_existing_claim_is_used_as_it_is() {
    let site = Site::empty().await;
    let mut theirs = users_claim(CLAIM);
    theirs["metadata"]["labels"] =
        json!({"app.kubernetes.io/managed-by": "k8s-nim-operator", "app.kubernetes.io/name": NAME});
    site.cluster.create(&theirs).await;
    site.cluster.create(&resource(json!({}))).await;
    site.synced().await;
    site.cluster.delete(KIND, NS, NAME).await;
    assert_outlives_the_resource(&site, CLAIM).await;
    assert!(site.operator.writes().iter().all(|write| write.resource != "persistentvolumeclaims"));
}

#[tokio::test]
async fn a_claim_of_ours_is_never_changed_and_is_kept_when_another_is_named() {
    let site = Site::with(json!({})).await;
    let size = async |name| site.cluster.get(PVC, NS, name).await["spec"]["resources"]["requests"]["storage"].take();
    site.edit(json!({"trainingConfig": {"modelPVC": {"size": "200Gi"}}})).await;
    site.edit(json!({"trainingConfig": {"modelPVC": {"name": "larger"}}})).await;
    assert_eq!([size(CLAIM).await, size("larger").await], ["100Gi", "200Gi"]);

    site.cluster.delete(KIND, NS, NAME).await;
    site.cluster.wait_gone(PVC, NS, "larger").await;
    assert_outlives_the_resource(&site, CLAIM).await;
}
