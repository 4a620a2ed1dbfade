//! Conditions, finalizers, Events and errors: what a pass leaves on its own object.

use std::time::Duration;

use e2e::{Cluster, Match, condition, json, text};

use super::{NS, config_map, message, named, operator, spent, started, sync, wait_for_reason, widget};

#[tokio::test]
async fn status_follows_the_generation_and_keeps_its_transition_time() {
    let (cluster, operator) = started().await;
    sync(&cluster, &[config_map("a")]).await;
    assert_eq!(spent(&operator, "widgets/status").await, ["update 200"]);
    let long_ago = json!("2020-01-01T00:00:00Z");
    let mut ready = condition(&cluster.get("Widget", NS, "w").await, "Ready").clone();
    ready["lastTransitionTime"] = long_ago.clone();
    cluster.patch_status("Widget", NS, "w", &json!({"conditions": [ready]})).await;

    let edited = sync(&cluster, &[config_map("b")]).await;
    assert_eq!(condition(&edited, "Ready")["observedGeneration"], 2);
    assert_eq!(condition(&edited, "Ready")["lastTransitionTime"], long_ago);
    assert_eq!(spent(&operator, "widgets/status").await, ["update 200"]);

    cluster.apply(&widget("w", json!({"secret": "absent"}))).await;
    assert_ne!(
        condition(&wait_for_reason(&cluster, "w", "SecretMissing").await, "Ready")["lastTransitionTime"],
        long_ago
    );
}

#[tokio::test]
async fn a_finalizer_comes_and_goes_without_touching_the_spec_or_other_finalizers() {
    let (cluster, operator) = started().await;
    let mut odd =
        widget("w", json!({"unknown": {"big": 9_007_199_254_740_993_i64, "small": 1e-7, "text": "<\u{2028}>"}}));
    odd["metadata"]["finalizers"] = json!(["example.com/theirs"]);
    // The pass must go on from the reply to its write: this watch shows nothing after the create.
    let finalizer = operator.proxy().hold(Match::new("update", "widgets"));
    let created = cluster.create(&odd).await;
    finalizer.wait_for_hits(1).await;
    let watch = operator.proxy().hold_watches("widgets");
    finalizer.lift();

    let synced = wait_for_reason(&cluster, "w", "Synced").await;
    assert_eq!(synced["metadata"]["finalizers"], json!(["example.com/theirs", "test.example.com/widget"]));
    assert_eq!((&synced["spec"], &synced["metadata"]["generation"]), (&created["spec"], &json!(1)));

    watch.lift();
    cluster.delete("Widget", NS, "w").await;
    cluster
        .wait_for("Widget", NS, "w", "released", |w| w["metadata"]["finalizers"] == json!(["example.com/theirs"]))
        .await;
}

#[tokio::test]
async fn a_late_finalizer_write_cannot_land_on_the_next_object_of_that_name() {
    let (cluster, operator) = started().await;
    let late = operator.proxy().hold(Match::new("update", "widgets").times(1));
    cluster.create(&widget("w", json!({"children": [config_map("first")]}))).await;
    late.wait_for_hits(1).await;
    cluster.delete("Widget", NS, "w").await;
    cluster.create(&widget("w", json!({"children": [config_map("second")]}))).await;
    late.lift();

    wait_for_reason(&cluster, "w", "Synced").await;
    assert_eq!(cluster.get("ConfigMap", NS, "w").await["data"]["key"], "second");
    assert_eq!(spent(&operator, "widgets").await, ["update 409", "update 200"]);
}

#[tokio::test]
async fn each_new_message_is_one_core_event() {
    let (cluster, mut operator) = started().await;
    let name = "n".repeat(253);
    for (count, secret) in [(1, "first"), (2, "second")] {
        cluster.apply(&widget(&name, json!({"secret": secret}))).await;
        operator.proxy().wait_for(Match::new("create", "events"), count).await;
    }
    assert!(operator.writes().iter().all(|write| write.group != "events.k8s.io"));
    operator.assert_at_rest().await;
    let events = cluster.events(&cluster.get("Widget", NS, &name).await).await;
    let messages: Vec<_> = events.iter().map(|event| text(&event["message"])).collect();
    assert_eq!(messages, ["there is no Secret team/first", "there is no Secret team/second"]);
}

#[tokio::test]
async fn a_refused_event_fails_no_pass() {
    let cluster = Cluster::lease().await;
    let operator = operator(&cluster).deny("create", "events").start().await;
    cluster.apply(&widget("w", json!({"secret": "absent"}))).await;
    wait_for_reason(&cluster, "w", "SecretMissing").await;
    operator.wait_for_log("cannot record an Event").await;
    assert_eq!(spent(&operator, "events").await, ["create 403"]);
    let errors = operator.metric(r#"controller_runtime_reconcile_errors_total{controller="widget"}"#).await;
    assert_eq!(errors, Some(0.0));
}

#[tokio::test]
async fn a_failing_object_backs_off_and_delays_no_other() {
    let (cluster, operator) = started().await;
    let creates = Match::new("create", "configmaps").name("unlucky");
    let fault = operator.proxy().fail(creates.clone(), 500);
    cluster.apply(&widget("unlucky", json!({"children": [config_map("a")]}))).await;
    assert!(message(&wait_for_reason(&cluster, "unlucky", "ChildFailed").await).contains("injected"));
    sync(&cluster, &[config_map("a")]).await;

    // Our own two writes to the Widget may each trigger a pass. The later tries are timed.
    let tries = operator.proxy().wait_for(creates, 4).await;
    assert!(tries[3].at - tries[0].at >= Duration::from_secs(1), "{tries:#?}");
    fault.lift();
    wait_for_reason(&cluster, "unlucky", "Synced").await;
}

#[tokio::test]
async fn a_referenced_secret_is_watched_by_metadata_and_read_once() {
    let (cluster, operator) = started().await;
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "stringData": {"a": "b"}});
    for request in operator.proxy().matching(&Match::new("*", "secrets").when(|r| !r.query.contains("labelSelector"))) {
        assert!(request.headers["accept"].to_str().unwrap().contains("PartialObjectMetadata"), "{request}");
    }
    cluster.apply(&widget("w", json!({"secret": "key"}))).await;
    wait_for_reason(&cluster, "w", "SecretMissing").await;
    assert_eq!(spent(&operator, "secrets").await, ["get 404"]);

    cluster.apply(&named(secret.clone(), "unrelated")).await;
    cluster.apply(&named(secret, "key")).await;
    wait_for_reason(&cluster, "w", "Synced").await;
    cluster.apply(&widget("other", json!({"secret": "key"}))).await;
    wait_for_reason(&cluster, "other", "Synced").await;
    assert_eq!(spent(&operator, "secrets").await, ["get 200"]);

    cluster.delete("Secret", NS, "key").await;
    wait_for_reason(&cluster, "other", "SecretMissing").await;
}

#[tokio::test]
async fn an_object_that_does_not_decode_or_that_panics_stops_no_other() {
    let cluster = Cluster::lease().await;
    cluster.apply(&widget("listed", json!({"secret": 7}))).await;
    let operator = operator(&cluster).start().await;
    cluster.apply(&widget("watched", json!({"children": "none"}))).await;
    cluster.apply(&widget("panics", json!({"panic": true}))).await;

    assert!(message(&wait_for_reason(&cluster, "listed", "InvalidSpec").await).contains("spec.secret"));
    assert!(message(&wait_for_reason(&cluster, "watched", "InvalidSpec").await).contains("spec.children"));
    operator.wait_for_log("the pass panicked").await;
    sync(&cluster, &[config_map("a")]).await;
    for name in ["listed", "watched", "panics"] {
        cluster.apply(&widget(name, json!({"panic": false}))).await;
        wait_for_reason(&cluster, name, "Synced").await;
    }
}

#[tokio::test]
async fn objects_at_the_limits_of_size_and_depth_stop_no_other() {
    let (cluster, _operator) = started().await;
    cluster.create(&widget("large", json!({"unknown": "x".repeat(1_400_000)}))).await;
    let deep = (0..500).fold(json!(1), |inner, _| json!([inner]));
    cluster.create(&widget("deep", json!({"unknown": deep}))).await;
    wait_for_reason(&cluster, "large", "Synced").await;
    sync(&cluster, &[config_map("a")]).await;
}
