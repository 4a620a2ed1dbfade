//! What the API server accepts and fills in.

use super::*;

/// What the API server answers to a dry run of creating the example with this patch.
async fn try_out(cluster: &Cluster, patch: Value) -> Result<Value, String> {
    let url = format!("{}?dryRun=All", cluster.url(KIND, NS, "").await);
    cluster.request("POST", &url, &resource(patch)).await.map_err(|error| error.message)
}

#[tokio::test]
async fn contradictions_and_values_out_of_range_are_refused() {
    let cluster = Cluster::lease().await;
    cluster.create_namespace(NS).await;
    let old_ingress = json!({"enabled": true, "spec": {"ingressClassName": "a"}});
    let new_ingress = json!({"ingressClass": "a"});
    let via = |field: &str, value: Value| json!({"expose": {"router": {"gateway": {"namespace": "a", "name": "a", field: value}}}});
    for (patch, words) in [
        (json!({"replicas": 1, "scale": {"enabled": true}}), "remove replicas"),
        (json!({"expose": {"ingress": {"enabled": true}}}), "needs its spec"),
        (json!({"expose": {"ingress": old_ingress, "router": {"ingress": new_ingress}}}), "deprecated expose.ingress"),
        (
            json!({"expose": {"router": {"ingress": new_ingress, "gateway": {"namespace": "a", "name": "a"}}}}),
            "ingress or gateway",
        ),
        (via("backendRef", json!({"name": "a"})), "needs a port"),
        (via("grpcRoutesEnabled", json!(true)), "grpcRoutesEnabled"),
        (json!({"expose": {"service": {"grpcPort": 1}}}), "service.grpcPort"),
        (json!({"expose": {"service": {"metricsPort": 1}}}), "service.metricsPort"),
        (json!({"expose": {"service": {"port": 65536}}}), "spec.expose.service.port"),
        (json!({"replicas": 0}), "spec.replicas"),
        (json!({"mlflow": {"endpoint": "ftp://a"}}), "spec.mlflow.endpoint"),
        (json!({"modelDownloadJobs": {"ttlSecondsAfterFinished": 59}}), "ttlSecondsAfterFinished"),
        (json!({"modelDownloadJobs": {"pollIntervalSeconds": 14}}), "pollIntervalSeconds"),
        (json!({"scheduler": {"type": "other"}}), "spec.scheduler.type"),
        (json!({"wandb": null}), "spec.wandb"),
    ] {
        let refusal = try_out(&cluster, patch).await.unwrap_err();
        assert!(refusal.contains(words), "{refusal}");
    }
    for patch in [
        json!({"expose": {}}),
        json!({"expose": {"ingress": {}, "router": {}}, "replicas": 1, "scale": {"hpa": {"maxReplicas": 0}}}),
        json!({"expose": {"ingress": {"enabled": false}, "router": {"ingress": new_ingress}}}),
        via("backendRef", json!({"name": "a", "group": "example.com", "kind": "Pool"})),
    ] {
        try_out(&cluster, patch).await.unwrap();
    }
}

#[tokio::test]
async fn a_stored_replica_count_beside_scaling_is_served_and_scaling_wins() {
    const CRD: (&str, &str) = ("CustomResourceDefinition", "nemocustomizers.apps.nvidia.com");
    const SPEC: &str = "/spec/versions/0/schema/openAPIV3Schema/properties/spec";
    const RULES: &str = "x-kubernetes-validations";
    let cluster = Cluster::fresh().await;
    cluster.create_namespace(NS).await;
    let mut patch = scaling();
    patch["replicas"] = 1.into();

    // Such an object can only be stored under an older CRD.
    let rules = cluster.get(CRD.0, "", CRD.1).await.pointer(SPEC).unwrap()[RULES].clone();
    cluster.edit(CRD.0, "", CRD.1, |crd| crd.pointer_mut(SPEC).unwrap()[RULES] = json!([])).await;
    e2e::eventually("the older CRD", async || cluster.try_create(&resource(patch.clone())).await.ok()).await;
    cluster.edit(CRD.0, "", CRD.1, |crd| crd.pointer_mut(SPEC).unwrap()[RULES] = rules.clone()).await;
    let is_refused = |error: &String| error.contains("remove replicas");
    e2e::eventually("our CRD", async || try_out(&cluster, patch.clone()).await.err().filter(is_refused)).await;

    let site = Site::on(cluster).await;
    site.synced().await;
    site.get("HorizontalPodAutoscaler").await;
    site.patch("Deployment", json!({"spec": {"replicas": 3}})).await;
    site.operator.settle().await;
    assert_eq!(site.get("Deployment").await["spec"]["replicas"], 3);
    site.cluster.patch(KIND, NS, NAME, &json!({"spec": {"image": {"tag": "next"}}})).await;
    site.synced().await;
    assert!(site.cluster.try_patch(KIND, NS, NAME, &json!({"spec": {"replicas": 2}})).await.is_err());
    site.cluster.delete(KIND, NS, NAME).await;
    site.cluster.wait_gone(KIND, NS, NAME).await;
}
