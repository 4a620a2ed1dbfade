//! Resource sync: what each case costs, and what it must leave alone.

use e2e::{Cluster, Match, Value, json, uid_of};

use super::{LABEL, NS, RECORD, config_map, message, named, operator, spent, started, sync, wait_for_reason, widget};

fn deployment(image: &str) -> Value {
    let container = json!({
        "name": "main",
        "image": image,
        "ports": [{"containerPort": 80}],
        "resources": {"limits": {"cpu": "1000m", "memory": "1024Mi"}},
        "readinessProbe": {"httpGet": {"port": 80}},
    });
    let template = json!({"metadata": {"labels": {"app": "w"}}, "spec": {"containers": [container]}});
    json!({"apiVersion": "apps/v1", "kind": "Deployment", "spec": {"selector": {"matchLabels": {"app": "w"}}, "template": template}})
}

fn service(port: u16) -> Value {
    json!({"kind": "Service", "spec": {"type": "NodePort", "ports": [{"name": "http", "port": port}]}})
}

#[tokio::test]
async fn a_child_costs_one_request_to_make_two_to_change_and_one_to_remove() {
    let (cluster, operator) = started().await;
    sync(&cluster, &[config_map("a")]).await;
    assert_eq!(spent(&operator, "configmaps").await, ["create 201"]);

    sync(&cluster, &[config_map("b")]).await;
    assert_eq!(spent(&operator, "configmaps").await, ["get 200", "update 200"]);

    cluster.patch("ConfigMap", NS, "w", &json!({"data": {"extra": "x"}})).await;
    let child = cluster.wait_for("ConfigMap", NS, "w", "repaired", |map| map["data"] == json!({"key": "b"})).await;
    assert_eq!(spent(&operator, "configmaps").await, ["get 200", "update 200"]);

    sync(&cluster, &[]).await;
    let deletes = operator.proxy().matching(&Match::new("delete", "configmaps"));
    assert_eq!(deletes[0].body["preconditions"]["uid"], uid_of(&child));
    assert_eq!(spent(&operator, "configmaps").await, ["delete 200"]);
}

#[tokio::test]
async fn the_servers_defaults_and_spellings_are_no_reason_to_write() {
    let (cluster, mut operator) = started().await;
    sync(&cluster, &[deployment("app"), service(80)]).await;
    let live = cluster.get("Deployment", NS, "w").await;
    assert_eq!(
        live["spec"]["template"]["spec"]["containers"][0]["resources"]["limits"],
        json!({"cpu": "1", "memory": "1Gi"})
    );
    assert_eq!(spent(&operator, "deployments").await, ["create 201"]);

    operator.assert_at_rest().await;
    assert_eq!(spent(&operator, "deployments").await, [""; 0]);
}

#[tokio::test]
async fn an_update_keeps_what_others_and_the_server_added() {
    let (cluster, _operator) = started().await;
    let mut labelled = deployment("old");
    labelled["metadata"] = json!({"labels": {"withdrawn": "soon"}});
    sync(&cluster, &[labelled, service(80)]).await;
    let restart = json!({"metadata": {"annotations": {"kubectl.kubernetes.io/restartedAt": "now"}}});
    let theirs = json!({"metadata": {"labels": {"team": "a"}}, "spec": {"replicas": 3, "minReadySeconds": 7, "template": restart}});
    cluster.patch("Deployment", NS, "w", &theirs).await;
    let before = cluster.get("Service", NS, "w").await;

    sync(&cluster, &[deployment("new"), service(81)]).await;
    let live = cluster.get("Deployment", NS, "w").await;
    assert_eq!(live["spec"]["template"]["spec"]["containers"][0]["image"], "new");
    assert_eq!(live["metadata"]["labels"], json!({"team": "a", LABEL: "w"}));
    assert_eq!((&live["spec"]["replicas"], &live["spec"]["minReadySeconds"]), (&json!(3), &json!(7)));
    assert_eq!(live["spec"]["template"]["metadata"]["annotations"], restart["metadata"]["annotations"]);
    let after = cluster.get("Service", NS, "w").await;
    assert_eq!(after["spec"]["ports"][0]["port"], 81);
    assert_eq!(after["spec"]["clusterIP"], before["spec"]["clusterIP"]);
    assert_eq!(after["spec"]["ports"][0]["nodePort"], before["spec"]["ports"][0]["nodePort"]);
}

#[tokio::test]
async fn a_strangers_object_is_reported_and_never_touched() {
    let (cluster, operator) = started().await;
    let stranger = cluster.apply(&named(config_map("theirs"), "w")).await;
    cluster.apply(&widget("w", json!({"children": [config_map("ours")]}))).await;
    let blocked = wait_for_reason(&cluster, "w", "ChildFailed").await;
    assert!(message(&blocked).contains("ConfigMap w") && message(&blocked).contains("does not own"), "{blocked}");

    sync(&cluster, &[]).await;
    assert_eq!(cluster.get("ConfigMap", NS, "w").await, stranger);
    let writes = operator.proxy().matching(&Match::writes().when(|write| write.resource == "configmaps"));
    assert_eq!(writes.iter().map(|write| write.status).collect::<Vec<_>>(), [409]);
}

#[tokio::test]
async fn an_object_with_our_label_and_another_owner_is_neither_changed_nor_deleted() {
    let (cluster, _operator) = started().await;
    let owner = cluster.apply(&named(config_map(""), "owner")).await;
    let mut theirs = named(config_map("theirs"), "w");
    theirs["metadata"]["labels"] = json!({LABEL: "w"});
    theirs["metadata"]["ownerReferences"] =
        json!([{"apiVersion": "v1", "kind": "ConfigMap", "name": "owner", "uid": uid_of(&owner), "controller": true}]);
    let theirs = cluster.apply(&theirs).await;

    cluster.apply(&widget("w", json!({"children": [config_map("ours")]}))).await;
    assert!(message(&wait_for_reason(&cluster, "w", "ChildFailed").await).contains("belongs to ConfigMap owner"));
    sync(&cluster, &[]).await;
    assert_eq!(cluster.get("ConfigMap", NS, "w").await, theirs);
}

#[tokio::test]
async fn a_stale_cache_cannot_delete_the_object_that_took_a_childs_name() {
    let (cluster, operator) = started().await;
    sync(&cluster, &[config_map("ours")]).await;
    operator.settle().await;
    operator.proxy().hold_watches("configmaps");
    cluster.delete("ConfigMap", NS, "w").await;
    let stranger = cluster.apply(&named(config_map("theirs"), "w")).await;

    sync(&cluster, &[]).await;
    assert_eq!(cluster.get("ConfigMap", NS, "w").await, stranger);
}

#[tokio::test]
async fn a_child_that_lost_our_label_gets_it_back() {
    let (cluster, _operator) = started().await;
    sync(&cluster, &[config_map("a")]).await;
    let before = cluster.patch("ConfigMap", NS, "w", &json!({"metadata": {"labels": null}})).await;
    let after = cluster.wait_for("ConfigMap", NS, "w", "labelled", |map| map["metadata"]["labels"][LABEL] == "w").await;
    assert_eq!(uid_of(&after), uid_of(&before));
}

#[tokio::test]
async fn a_takeover_withdraws_the_predecessors_labels_and_restarts_nothing() {
    let cluster = Cluster::lease().await;
    let mut old = named(deployment("app"), "w");
    old["metadata"]["labels"] = json!({LABEL: "w", "obsolete": "yes"});
    cluster.create_as("manager", &old).await;
    let before = cluster.patch("Deployment", NS, "w", &json!({"metadata": {"labels": {"team": "a"}}})).await;

    let mut operator = operator(&cluster).start().await;
    let owner = sync(&cluster, &[deployment("app")]).await;
    let after = cluster.get("Deployment", NS, "w").await;
    assert_eq!(after["metadata"]["labels"], json!({LABEL: "w", "team": "a"}));
    assert_eq!(after["metadata"]["ownerReferences"][0]["uid"], uid_of(&owner));
    assert!(after["metadata"]["annotations"][RECORD].is_string());
    assert_eq!(after["spec"], before["spec"]);
    operator.assert_at_rest().await;
}

#[tokio::test]
async fn children_that_a_user_orphaned_are_not_adopted_for_the_dead_owner() {
    let (cluster, operator) = started().await;
    sync(&cluster, &[config_map("a")]).await;
    operator.settle().await;
    operator.proxy().hold_watches("widgets");
    cluster.delete_with("Widget", NS, "w", &json!({"propagationPolicy": "Orphan"})).await;

    operator.proxy().wait_for(Match::new("get", "widgets"), 1).await;
    operator.settle().await;
    assert_eq!(cluster.get("ConfigMap", NS, "w").await["metadata"]["ownerReferences"], Value::Null);
}

#[tokio::test]
async fn our_own_writes_are_known_before_the_watch_shows_them() {
    let (cluster, operator) = started().await;
    operator.proxy().hold_watches("configmaps");
    sync(&cluster, &[config_map("a")]).await;
    sync(&cluster, &[config_map("a"), service(80)]).await;
    assert_eq!(spent(&operator, "configmaps").await, ["create 201"]);
}

#[tokio::test]
async fn a_webhooks_version_of_a_child_is_accepted() {
    let (cluster, operator) = started().await;
    let _webhook = cluster.run_webhook("configmaps", |map| map["data"]["key"] = json!("rewritten")).await;
    sync(&cluster, &[config_map("a")]).await;
    sync(&cluster, &[config_map("a"), service(80)]).await;
    assert_eq!(cluster.get("ConfigMap", NS, "w").await["data"]["key"], "rewritten");
    assert_eq!(spent(&operator, "configmaps").await, ["create 201"]);
}

#[tokio::test]
async fn a_sidecar_injected_once_survives_a_restart_and_other_edits() {
    let (cluster, mut operator) = started().await;
    // It leaves a mark, and does not inject again where it finds one.
    let inject = |deployment: &mut Value| {
        let template = &mut deployment["spec"]["template"];
        if template["metadata"]["annotations"]["injected"].is_null() {
            template["metadata"]["annotations"]["injected"] = json!("yes");
            template["spec"]["containers"].as_array_mut().unwrap().push(json!({"name": "mesh", "image": "mesh"}));
        }
    };
    let _webhook = cluster.run_webhook("deployments", inject).await;
    sync(&cluster, &[deployment("app")]).await;
    let injected = cluster.get("Deployment", NS, "w").await["spec"]["template"].take();
    assert_eq!(injected["spec"]["containers"][1]["name"], "mesh");
    operator.assert_at_rest().await;

    let mut edited = deployment("app");
    edited["spec"]["strategy"] = json!({"type": "Recreate"});
    sync(&cluster, &[edited]).await;
    let spec = &cluster.get("Deployment", NS, "w").await["spec"];
    assert_eq!((&spec["strategy"]["type"], &spec["template"]), (&json!("Recreate"), &injected));
    operator.assert_at_rest().await;
}

#[tokio::test]
async fn a_secrets_data_shows_in_no_annotation_log_or_status() {
    // "marker-1" and "marker-2" in base64, which both start like this.
    const ENCODED: &str = "bWFya2Vy";
    let cluster = Cluster::lease().await;
    let operator = operator(&cluster).arg("--zap-log-level=debug").start().await;
    let mut records = Vec::new();
    for value in ["bWFya2VyLTE=", "bWFya2VyLTI="] {
        let widget = sync(&cluster, &[json!({"kind": "Secret", "data": {"password": value}})]).await;
        let secret = cluster.get("Secret", NS, "w").await;
        assert_eq!(secret["data"]["password"], value);
        assert!(!widget["status"].to_string().contains(ENCODED));
        records.push(secret["metadata"]["annotations"][RECORD].clone());
    }
    assert!(records[0].is_string() && records[0] == records[1], "{records:?}");
    for output in [operator.log(), operator.metrics().await] {
        assert!(!output.contains(ENCODED) && !output.contains("marker"), "{output}");
    }
}

#[tokio::test]
async fn a_rendered_field_that_could_never_be_updated_is_an_error() {
    let (cluster, operator) = started().await;
    let mut child = deployment("app");
    child["spec"]["minReadySeconds"] = json!(5);
    cluster.apply(&widget("w", json!({"children": [child]}))).await;
    assert!(message(&wait_for_reason(&cluster, "w", "ChildFailed").await).contains("spec.minReadySeconds is rendered"));
    assert_eq!(spent(&operator, "deployments").await, [""; 0]);
}
