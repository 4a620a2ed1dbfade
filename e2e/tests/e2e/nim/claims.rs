use super::*;

const CLAIM: &str = "PersistentVolumeClaim";

#[tokio::test]
async fn a_missing_claim_holds_the_server_back_and_an_existing_one_is_used_as_it_is() {
    let site = Site::new().await;
    let operator = site.operator().start().await;
    site.serve("chat", json!({"pvc": {"name": "models"}})).await;
    site.wait_fault("chat", "PVCNotFound", &["models"]).await;
    site.change("chat", json!({"pvc": {"create": true}})).await;
    site.wait_fault("chat", "InvalidSpec", &["spec.pvc.size"]).await;
    assert_eq!(child_writes(&operator), [""; 0]);

    let spec = json!({"spec": {"accessModes": ["ReadOnlyMany"], "resources": {"requests": {"storage": "1Gi"}}}});
    site.create(&object("v1", CLAIM, NS, "models", spec)).await;
    site.wait_applied("chat").await;
    assert_eq!(site.pod_template("chat").await["spec"]["volumes"][1]["persistentVolumeClaim"]["claimName"], "models");
    site.change("chat", json!({"pvc": {"size": "9Gi"}})).await;
    site.wait_applied("chat").await;
    assert!(operator.writes().iter().all(|write| write.resource != "persistentvolumeclaims"));
}

#[tokio::test]
async fn an_autoscaler_goes_only_with_the_write_of_the_fixed_count() {
    let site = Site::new().await;
    let operator = site.operator().start().await;
    site.serve("chat", json!({"autoscaling": {"minReplicas": 1, "maxReplicas": 5}})).await;
    site.wait_applied("chat").await;
    site.change("chat", json!({"autoscaling": null, "replicas": 3, "pvc": {"name": "missing"}})).await;
    site.wait_fault("chat", "PVCNotFound", &["missing"]).await;
    site.get("HorizontalPodAutoscaler", NS, "chat").await;

    let refused = operator.proxy().fail(e2e::Match::new("delete", "horizontalpodautoscalers"), 500);
    site.change("chat", json!({"pvc": null})).await;
    site.wait_reason("chat", "ApplyFailed").await;
    assert_eq!(site.get("Deployment", NS, "chat").await["spec"]["replicas"], 1);
    refused.lift();
    site.wait_for("Deployment", NS, "chat", "scaled", |it| it["spec"]["replicas"] == 3).await;
    assert_eq!(site.find("HorizontalPodAutoscaler", NS, "chat").await, None);
}

#[tokio::test]
async fn a_claim_that_cannot_be_read_once_is_not_taken_for_a_missing_one() {
    let site = Site::new().await;
    let spec = json!({"spec": {"accessModes": ["ReadOnlyMany"], "resources": {"requests": {"storage": "1Gi"}}}});
    site.create(&object("v1", CLAIM, NS, "models", spec)).await;
    let operator = site.operator().start().await;
    let broken = operator.proxy().fail(e2e::Match::new("get", "persistentvolumeclaims"), 500);
    site.serve("chat", json!({"pvc": {"name": "models", "create": true}})).await;
    site.wait_reason("chat", "ApplyFailed").await;
    broken.lift();
    site.wait_applied("chat").await;
}

#[tokio::test]
async fn a_created_claim_goes_with_its_server_unless_it_is_released_first() {
    let site = Site::new().await;
    let mut operator = site.operator().start().await;
    for name in ["dropped", "kept", "renamed"] {
        site.serve(name, json!({"pvc": {"create": true, "size": "1Gi"}})).await;
        site.wait_applied(name).await;
    }
    site.change("dropped", json!({"pvc": {"size": "2Gi"}})).await;
    site.change("kept", json!({"pvc": {"create": false}})).await;
    site.wait_applied("dropped").await;
    assert_eq!(site.get(CLAIM, NS, "dropped").await["spec"]["resources"]["requests"]["storage"], "1Gi");
    site.wait_applied("kept").await;

    // Without labels, as NVIDIA's operator makes them, and no longer named when the operator next looks.
    operator.terminate().await;
    site.patch(CLAIM, NS, "renamed", &json!({"metadata": {"labels": null}})).await;
    site.change("renamed", json!({"pvc": {"name": "second"}})).await;
    operator.start().await;
    site.wait_applied("renamed").await;
    site.assert_at_rest(&mut operator).await;

    for name in ["dropped", "kept", "renamed"] {
        site.delete(KIND, NS, name).await;
    }
    let left = |claims: &[Value]| claims.iter().filter(|it| it["metadata"]["deletionTimestamp"].is_null()).count() == 2;
    site.wait_for_list(CLAIM, NS, "the owned claims to go", left).await;
    for name in ["kept", "renamed"] {
        let metadata = site.get(CLAIM, NS, name).await["metadata"].take();
        assert_eq!([&metadata["ownerReferences"], &metadata["deletionTimestamp"]], [&Value::Null; 2]);
    }
}

#[tokio::test]
async fn a_created_claims_labels_follow_the_server() {
    let site = Site::new().await;
    let _operator = site.operator().start().await;
    site.serve("chat", json!({"pvc": {"create": true, "size": "1Gi"}})).await;
    site.wait_applied("chat").await;
    site.patch(CLAIM, NS, "chat", &json!({"metadata": {"labels": {"backup": "daily"}}})).await;
    site.apply(&nim("bot", "v2")).await;
    let is_current = |claim: &Value| claim["metadata"]["labels"]["yatai.ai/bento-version"] == "v2";
    let claim = site.wait_for(CLAIM, NS, "chat", "the new version", is_current).await;
    assert_eq!(claim["metadata"]["labels"]["backup"], "daily");
}
