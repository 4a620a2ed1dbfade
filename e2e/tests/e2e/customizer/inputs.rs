//! The ConfigMaps and the Secret that a resource refers to.

use e2e::{Match, name_of};

use super::*;

#[tokio::test]
async fn pods_roll_when_the_configuration_changes_and_only_then() {
    let site = Site::with(json!({})).await;
    let before = site.template().await;
    let respelt = "\u{feff}# same meaning\r\ncontainer_defaults:\r\n  <<: &base {imagePullPolicy: 'IfNotPresent'}\r\n";
    site.set_key(TRAINING, "training", respelt).await;
    site.operator.settle().await;
    assert_eq!(site.synced().await["status"]["state"], "NotReady");
    assert_eq!(site.template().await, before);

    for (config_map, key) in [(TRAINING, "training"), (MODELS, "models")] {
        let old = site.template().await;
        site.set_key(config_map, key, "added: 0644").await;
        site.wait_for("Deployment", "to roll", |deployment| deployment["spec"]["template"] != old).await;
        assert_eq!(site.config().await[key]["added"], 420);
        let hash = controller_core::text::sha256(site.config_text().await);
        assert_eq!(site.template().await["metadata"]["annotations"][CONFIG_HASH], hash);
    }
}

#[tokio::test]
async fn pods_roll_when_the_password_changes_and_only_then() {
    let site = Site::with(json!({})).await;
    let before = site.template().await;
    site.cluster.patch("Secret", NS, DATABASE, &json!({"stringData": {"unrelated": "1"}})).await;
    site.operator.settle().await;
    assert_eq!(site.template().await, before);
    assert_eq!(before["metadata"]["annotations"].get(DSN_CHANGED_AT), None);

    for password in ["second", "third"] {
        let old = site.template().await;
        site.operator.clear_requests();
        site.set_password(password).await;
        site.wait_for("Deployment", "to roll", |deployment| deployment["spec"]["template"] != old).await;
        assert!(site.dsn().await.contains(&format!(":{password}@")));
        let changed_at = site.get("Secret").await["metadata"]["annotations"][DSN_CHANGED_AT].take();
        assert_eq!(site.template().await["metadata"]["annotations"][DSN_CHANGED_AT], text(&changed_at));
        assert_eq!(site.operator.proxy().matching(&Match::new("update", "secrets")).len(), 1);
    }
}

#[tokio::test]
async fn missing_inputs_are_reported_in_order_and_hold_the_deployment_back() {
    let cluster = Cluster::lease().await;
    let site = Site { operator: operator(&cluster).start().await, cluster };
    let resource = site.cluster.create(&resource(json!({"trainingConfig": {"modelPVC": {"create": false}}}))).await;
    let inputs = inputs_in(NS);
    for (reason, kind, name) in [
        ("ConfigMapFailed", "ConfigMap", TRAINING),
        ("ConfigMapFailed", "ConfigMap", MODELS),
        ("SecretFailed", "Secret", DATABASE),
    ] {
        site.failed(reason, &[&format!("{kind} {name}"), "does not exist"]).await;
        site.cluster.create(inputs.iter().find(|input| name_of(input) == name).unwrap()).await;
    }
    let failed = site.failed("PVCFailed", &["PersistentVolumeClaim customizer-pvc", "does not exist"]).await;
    site.operator.settle().await;
    assert_eq!(
        site.cluster.wait_for_event(&resource, "Failed").await["message"],
        condition(&failed, "Failed")["message"]
    );
    assert_eq!(site.find("Deployment").await, None);

    site.cluster.create(&super::claim::users_claim(CLAIM)).await;
    site.synced().await;
    site.get("Deployment").await;
}

#[tokio::test]
async fn bad_input_leaves_the_last_good_state_in_place_until_it_is_mended() {
    let site = Site::with(json!({})).await;
    let state = async || (site.template().await, site.config_text().await, site.dsn().await);
    let good = state().await;
    let bomb: String = (1..30).map(|level| format!("l{level}: &l{level} [*l{0}, *l{0}, *l{0}]\n", level - 1)).collect();

    for (bad, words) in [
        (Value::Null, "has no key"),
        ("a: 1\nb: c: d".into(), "line 2, column 5"),
        ("just text".into(), "not a mapping"),
        (format!("l0: &l0 x\n{bomb}").into(), "aliases expand to more than"),
        (format!("a: {}{}", "[".repeat(100), "]".repeat(100)).into(), "deeper than 64 levels"),
    ] {
        site.set_key(TRAINING, "training", bad).await;
        site.failed("ConfigMapFailed", &["ConfigMap customizer-training", "\"training\"", words]).await;
    }
    site.patch(KIND, json!({"spec": {"image": {"tag": "next"}, "databaseConfig": {"port": 1}}})).await;
    site.cluster.patch("Secret", NS, DATABASE, &json!({"data": {"password": null}})).await;
    site.operator.settle().await;
    site.set_key(TRAINING, "training", "mended: true").await;
    site.failed("SecretFailed", &["Secret customizer-database", "\"password\""]).await;
    assert_eq!(state().await, good);

    site.set_password("back").await;
    site.synced().await;
    let (template, config, dsn) = state().await;
    assert!(text(&template["spec"]["containers"][0]["image"]).ends_with(":next"));
    assert!(config.contains("mended: true") && dsn.contains(":back@postgres.nemo:1/"));
}

#[tokio::test]
async fn a_resource_that_cannot_be_read_stops_no_other() {
    let site = Site::empty().await;
    let empty =
        json!({"apiVersion": "apps.nvidia.com/v1alpha1", "kind": KIND, "metadata": {"name": "empty", "namespace": NS}});
    site.cluster.create(&empty).await;
    site.cluster.create(&resource(json!({}))).await;
    site.synced().await;
    let failed = site.cluster.wait_for_condition(KIND, NS, "empty", "Failed", "True", "DeploymentFailed").await;
    assert!(text(&condition(&failed, "Failed")["message"]).contains("`spec`"));
    site.cluster.delete(KIND, NS, "empty").await;
    site.cluster.wait_gone(KIND, NS, "empty").await;
}

#[tokio::test]
async fn data_that_no_resource_refers_to_never_reaches_the_operator() {
    let site = Site::with(json!({})).await;
    site.operator.settle().await;
    for request in
        site.operator.requests().iter().filter(|request| ["secrets", "configmaps"].contains(&&*request.resource))
    {
        let harmless = match &*request.verb {
            "list" | "watch" => {
                request.query.contains("labelSelector=app.kubernetes.io/managed-by")
                    || request.headers["accept"].to_str().unwrap().contains("as=PartialObjectMetadata")
            }
            _ => [NAME, TRAINING, MODELS, DATABASE].contains(&&*request.name),
        };
        assert!(harmless, "{request}");
    }
    site.operator.clear_requests();
    for kind in ["Secret", "ConfigMap"] {
        let metadata = json!({"name": "unrelated", "namespace": NS});
        site.cluster
            .create(&json!({"apiVersion": "v1", "kind": kind, "metadata": metadata, "data": {"a": "AAAA"}}))
            .await;
    }
    site.operator.settle().await;
    assert_eq!(site.operator.proxy().matching(&Match::any().name("unrelated")).len(), 0);
}

#[tokio::test]
async fn the_password_is_in_no_log_event_status_metric_or_other_child() {
    const MARKER: &str = "PlantedMarker";
    let cluster = Cluster::lease().await;
    cluster.apply_all(&inputs_in(NS)).await;
    let site = Site { operator: operator(&cluster).arg("--zap-log-level=debug").start().await, cluster };
    site.set_password(&format!("{MARKER}1")).await;
    site.cluster.create(&resource(all_options())).await;
    site.synced().await;
    let first_dsn = site.get("Secret").await["data"]["dsn"].take();

    // An update that the server itself refuses, and then one that works.
    site.patch("Secret", json!({"immutable": true})).await;
    site.set_password(&format!("{MARKER}2")).await;
    let failed = site.failed("SecretFailed", &["immutable"]).await;
    site.cluster.delete("Secret", NS, NAME).await;
    site.synced().await;
    site.operator.settle().await;
    let dsn = site.dsn().await;
    assert!(dsn.contains(&format!("{MARKER}2")));

    let mut seen = vec![site.operator.log(), site.operator.metrics().await, failed.to_string()];
    for kind in ALWAYS.into_iter().chain(OPTIONAL).chain([KIND, "Event", "PersistentVolumeClaim"]) {
        let objects = site.cluster.list(kind, NS).await;
        seen.extend(
            objects.iter().map(|object| if kind == "Secret" { &object["metadata"] } else { object }.to_string()),
        );
    }
    let disguises = [
        MARKER.to_owned(),
        BASE64_STANDARD.encode(&MARKER[..12]),
        text(&first_dsn).to_owned(),
        BASE64_STANDARD.encode(&dsn),
        controller_core::text::sha256(&dsn)[..16].to_owned(),
    ];
    for (place, disguise) in seen.iter().flat_map(|place| disguises.iter().map(move |disguise| (place, disguise))) {
        assert!(!place.contains(disguise), "{disguise} is in {place}");
    }
}
