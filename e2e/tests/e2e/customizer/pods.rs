//! The pod template and the replica count.

use super::*;

async fn replicas(site: &Site) -> Value {
    site.operator.settle().await;
    site.get("Deployment").await["spec"]["replicas"].take()
}

#[tokio::test]
async fn the_entity_pod_affinities_and_toleration_seconds_are_passed_on() {
    let near = json!({"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": "zone"}]});
    let tolerations = json!([{"key": "busy", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 30}]);
    let site = Site::with(json!({
        "wandb": {"entity": "vision"},
        "podAffinity": near,
        "tolerations": tolerations,
        "trainingConfig": {"podAffinity": near},
    }))
    .await;

    let (config, template) = (site.config().await, site.template().await);
    assert_eq!(config["wandb"]["entity"], "vision");
    assert_eq!(config["training"]["affinity"], json!({"podAffinity": near}));
    assert_eq!(template["spec"]["affinity"], json!({"podAffinity": near}));
    assert_eq!(template["spec"]["tolerations"], tolerations);
}

#[tokio::test]
async fn numeric_names_an_app_label_and_no_training_map_all_work() {
    let site = Site::empty().await;
    site.cluster.apply_all(&inputs_in("123")).await;
    let selector = json!({"a": "true", "b": "12"});
    let mut odd =
        resource(json!({"nodeSelector": selector, "labels": {"app": "other"}, "trainingConfig": {"configMap": null}}));
    odd["metadata"]["namespace"] = "123".into();
    site.cluster.create(&odd).await;
    site.cluster.wait_for_condition(KIND, "123", NAME, "Failed", "False", "Ready").await;

    let deployment = site.cluster.get("Deployment", "123", NAME).await;
    let template = &deployment["spec"]["template"];
    assert_eq!(template["spec"]["nodeSelector"], selector);
    assert_eq!([&deployment["metadata"]["labels"]["app"], &template["metadata"]["labels"]["app"]], ["other", NAME]);
    assert_eq!(template["spec"]["containers"][0]["env"][0], json!({"name": "NAMESPACE", "value": "123"}));
    let config_map = site.cluster.get("ConfigMap", "123", NAME).await;
    assert!(text(&config_map["data"]["config.yaml"]).contains("\nnamespace: \"123\"\n"));
}

#[tokio::test]
async fn the_replica_count_follows_the_spec_the_autoscaler_or_others() {
    let site = Site::with(json!({"replicas": 3})).await;
    let scale_to = async |count: i32| site.patch("Deployment", json!({"spec": {"replicas": count}})).await;
    scale_to(0).await;
    site.wait_for("Deployment", "to be scaled back", |deployment| deployment["spec"]["replicas"] == 3).await;

    let mut switch_on = scaling();
    switch_on["replicas"] = Value::Null;
    site.edit(switch_on).await;
    assert_eq!(replicas(&site).await, 3, "switching scaling on keeps the count");
    scale_to(4).await;
    site.edit(json!({"args": ["--one"]})).await;
    assert_eq!(replicas(&site).await, 4, "the autoscaler's count survives an update");

    site.edit(json!({"scale": {"enabled": false}})).await;
    assert_eq!(replicas(&site).await, 1, "with neither, the count starts at 1");
    scale_to(2).await;
    site.edit(json!({"args": ["--two"]})).await;
    assert_eq!(replicas(&site).await, 2, "and is then left to others");
}
