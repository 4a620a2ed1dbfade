//! Wrong settings, and settings that cannot be read.

use e2e::{Match, uid_of};

use super::*;

fn network(namespace: &str, data: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "network", "namespace": namespace}, "data": data})
}

#[tokio::test]
async fn a_wrong_system_namespace_takes_tls_off_no_ingress() {
    let mut site = NIM.start().await;
    let settings = json!({"domain-suffix": "example.com", "ingress-tls-mode": "auto"});
    site.cluster.apply(&network("yatai-deployment", settings)).await;
    site.change_spec(json!({"ingress": {"hostSuffix": null}})).await;
    let secure = site.wait_for("Ingress", "TLS", |it| it["spec"]["tls"].is_array()).await;
    site.wait_healthy().await;

    site.operator.set_env("SYSTEM_NAMESPACE", "mistyped");
    site.operator.restart().await;
    site.wait_failure("check SYSTEM_NAMESPACE").await;
    assert_eq!(site.get("Ingress").await, secure);
    site.operator.set_env("SYSTEM_NAMESPACE", "");
    site.operator.restart().await;
    site.wait_healthy().await;
}

#[tokio::test]
async fn someones_route_with_the_name_of_the_domain_probe_is_not_deleted() {
    let site = NIM.start().await;
    let owner = site.cluster.apply(&network("yatai-deployment", json!({"domain-suffix": "example.com"}))).await;
    let owner =
        json!({"apiVersion": "v1", "kind": "ConfigMap", "name": "network", "uid": uid_of(&owner), "controller": true});
    let mut route = site.get("Ingress").await;
    route["metadata"] =
        json!({"name": "default-domain-probe", "namespace": "yatai-deployment", "ownerReferences": [owner]});
    site.operator.clear_requests();
    site.cluster.create(&route).await;
    site.operator.settle().await;
    assert_eq!(child_writes(&site.operator), [""; 0]);
}

#[tokio::test]
async fn no_reconcile_waits_for_the_stores_secrets() {
    let cluster = Cluster::lease().await;
    let mut operator = cluster.controller(NIM.operator).prepare().await;
    let failing = operator.proxy().fail(Match::new("get", "secrets"), 500);
    operator.start().await;
    operator.wait_for_log("cannot read Secret").await;
    let hanging = operator.proxy().hold(Match::new("get", "secrets"));
    failing.lift();
    hanging.wait_for_hits(1).await;

    cluster.apply_all(&NIM.objects()).await;
    let site = Site { subject: &NIM, cluster, operator };
    site.wait_healthy().await;
    assert!(!site.operator.log().contains("no answer"), "the server waited for a read to time out");
}
