//! The children that exist only when the spec calls for them.

use super::*;

#[tokio::test]
async fn children_that_are_no_longer_called_for_are_deleted() {
    let site = Site::with(json!({})).await;
    let deprecated = json!({"expose": {"ingress": {"enabled": true, "spec": {"ingressClassName": "public"}}}});
    for (kind, on, off) in [
        ("ServiceMonitor", json!({"metrics": {"enabled": true}}), json!({"metrics": {"enabled": false}})),
        ("HorizontalPodAutoscaler", scaling(), json!({"scale": {"enabled": false}})),
        ("Ingress", deprecated, json!({"expose": {"ingress": {"enabled": false}}})),
        ("Ingress", router_ingress(), json!({"expose": {"router": {"ingress": null}}})),
        ("HTTPRoute", gateway(), json!({"expose": {"router": {"gateway": {"httpRoutesEnabled": false}}}})),
    ] {
        site.edit(on).await;
        site.get(kind).await;
        site.edit(off).await;
        assert_eq!(site.find(kind).await, None, "{kind}");
    }
}

#[tokio::test]
async fn a_missing_crd_holds_up_nothing_else_and_is_picked_up_once_installed() {
    let site = Site::on(Cluster::fresh_without(&["ServiceMonitor", "HTTPRoute"]).await).await;
    let mut patch = gateway();
    patch["metrics"] = json!({"enabled": true});
    site.cluster.create(&resource(patch)).await;
    for (kind, reason) in [("HTTPRoute", "HTTPRouteFailed"), ("ServiceMonitor", "ServiceMonitorFailed")] {
        site.failed(reason, &[kind, "install its CRD"]).await;
        for other in ALWAYS {
            site.get(other).await;
        }
        site.cluster.install_crd(kind).await;
        site.cluster.wait_exists(kind, NS, NAME).await;
    }
    site.synced().await;
}

#[tokio::test]
async fn an_invalid_ingress_or_autoscaler_holds_up_nothing_else() {
    let site = Site::empty().await;
    let ingress = json!({"enabled": true, "spec": {"ingressClassName": "public", "host": "no host"}});
    let patch = json!({"expose": {"ingress": ingress}, "scale": {"enabled": true}, "metrics": {"enabled": true}});
    site.cluster.create(&resource(patch)).await;
    site.failed("IngressFailed", &["Ingress customizer", "no host"]).await;
    for kind in ALWAYS.into_iter().chain(["ServiceMonitor"]) {
        site.get(kind).await;
    }
    site.patch(KIND, json!({"spec": {"expose": null}})).await;
    site.failed("HPAFailed", &["HorizontalPodAutoscaler customizer", "maxReplicas"]).await;
    site.edit(scaling()).await;
}
