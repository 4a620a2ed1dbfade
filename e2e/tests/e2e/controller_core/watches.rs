//! Watches that end, lag or are refused, and kinds that come late.

use e2e::{Cluster, Match, Value, json};

use super::{NS, config_map, message, operator, started, sync, wait_for_reason, widget};

fn route() -> Value {
    json!({"kind": "HTTPRoute", "spec": {"hostnames": ["w.example.com"]}})
}

async fn drift_of_a_route_is_repaired(cluster: &Cluster) {
    cluster.patch("HTTPRoute", NS, "w", &json!({"spec": {"hostnames": ["other.example.com"]}})).await;
    cluster.wait_for("HTTPRoute", NS, "w", "repaired", |live| live["spec"] == route()["spec"]).await;
}

#[tokio::test]
async fn what_changed_or_went_while_a_watch_was_expired_is_noticed() {
    let (cluster, operator) = started().await;
    sync(&cluster, &[config_map("a"), route()]).await;
    operator.settle().await;
    let held = operator.proxy().hold_watches("*");
    cluster.delete("ConfigMap", NS, "w").await;
    cluster.patch("HTTPRoute", NS, "w", &json!({"spec": {"hostnames": []}})).await;
    operator.proxy().expire_watches("*").await;
    held.lift();

    cluster.wait_exists("ConfigMap", NS, "w").await;
    cluster.wait_for("HTTPRoute", NS, "w", "repaired", |live| live["spec"] == route()["spec"]).await;
}

#[tokio::test]
async fn nothing_is_written_after_a_lost_connection_until_the_caches_are_filled_again() {
    let (cluster, operator) = started().await;
    sync(&cluster, &[config_map("a")]).await;
    operator.clear_requests();
    let outage = operator.proxy().cut_off();
    cluster.delete("ConfigMap", NS, "w").await;
    outage.wait_for_hits(1).await;
    let last_list = operator.proxy().fail(Match::new("list", "widgets"), 500);
    outage.lift();
    operator.wait_for_log("listed configmaps again").await;
    operator.settle().await;
    operator.assert_no_writes("on a cache from before the outage");

    last_list.lift();
    cluster.wait_exists("ConfigMap", NS, "w").await;
}

#[tokio::test]
async fn a_revision_that_has_gone_back_is_noticed_without_a_lost_connection() {
    let (cluster, operator) = started().await;
    sync(&cluster, &[config_map("a")]).await;
    operator.clear_requests();
    let now = cluster.get("Widget", NS, "w").await["metadata"]["resourceVersion"].as_str().unwrap().parse().unwrap();
    operator.proxy().end_watches_at("widgets", now).await;
    let checks = Match::new("list", "widgets").when(|request| request.query.ends_with("limit=1"));
    operator.proxy().wait_for(checks, 1).await;
    operator.settle().await;
    assert_eq!(operator.proxy().matching(&Match::new("list", "*")).len(), 1, "an ended watch goes on where it was");

    operator.proxy().end_watches_at("widgets", 1 << 40).await;
    operator.wait_for_log("as after a restore of etcd").await;
    sync(&cluster, &[config_map("b")]).await;
}

#[tokio::test]
async fn every_page_of_a_list_is_read_even_if_one_fails() {
    let cluster = Cluster::lease().await;
    for number in 0..130 {
        cluster.create(&widget(&format!("w{number}"), json!({}))).await;
    }
    let mut operator = operator(&cluster).prepare().await;
    let later_page = Match::new("list", "widgets").when(|request| request.query.contains("continue="));
    let expired = operator.proxy().fail(later_page.times(1), 410);
    operator.start().await;

    cluster.wait_for_list("Widget", NS, "all have a status", |all| all.iter().all(|w| w["status"].is_object())).await;
    assert_eq!(expired.hits(), 1);
}

#[tokio::test]
async fn an_optional_kind_is_picked_up_when_its_crd_is_installed() {
    let cluster = Cluster::fresh_without(&["HTTPRoute"]).await;
    let operator = operator(&cluster).start().await;
    operator.wait_for_log("does not serve httproutes.gateway.networking.k8s.io").await;
    cluster.apply(&widget("w", json!({"children": [config_map("a"), route()]}))).await;
    assert!(message(&wait_for_reason(&cluster, "w", "ChildFailed").await).contains("install its CRD"));
    cluster.delete("ConfigMap", NS, "w").await;
    cluster.wait_exists("ConfigMap", NS, "w").await;

    cluster.install_crd("HTTPRoute").await;
    wait_for_reason(&cluster, "w", "Synced").await;
    drift_of_a_route_is_repaired(&cluster).await;
}

#[tokio::test]
async fn a_forbidden_watch_is_named_backs_off_and_stalls_no_other() {
    let cluster = Cluster::lease().await;
    let operator = operator(&cluster).deny("*", "httproutes").start().await;
    operator.wait_for_log("not allowed to list and watch httproutes.gateway.networking.k8s.io").await;
    sync(&cluster, &[config_map("a")]).await;
    let lists = operator.proxy().wait_for(Match::new("list", "httproutes"), 4).await;
    assert!(lists[3].at - lists[2].at >= std::time::Duration::from_secs(1));
    assert_eq!(operator.log().matches("not allowed").count(), 1);

    operator.restore_rights().await;
    sync(&cluster, &[route()]).await;
    drift_of_a_route_is_repaired(&cluster).await;
}
