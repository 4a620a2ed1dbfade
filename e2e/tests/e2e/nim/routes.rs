use super::*;

async fn routes(site: &Site) -> Vec<String> {
    site.child_names("chat").await.split_off(4)
}

#[tokio::test]
async fn a_route_is_replaced_by_another_kind_and_deleted_when_disabled() {
    let site = Site::new().await;
    site.set_network(json!({"domain-suffix": "example.com", "ingress-tls-mode": "auto"})).await;
    let mut operator = site.operator().start().await;
    for (ingress, expected, url) in [
        (json!({"enabled": true, "hostPrefix": "a-"}), &["Ingress/chat"][..], "https://a-chat-ml.example.com"),
        (json!({"enabled": true, "useVirtualService": true}), &["VirtualService/chat"], "http://chat.example.com"),
        (json!({"enabled": true, "gateway": {"name": "edge"}}), &["HTTPRoute/chat"], "http://chat-ml.example.com"),
        (json!({"gateway": {"name": "edge"}}), &[], "http://chat.ml.svc.cluster.local:3000"),
    ] {
        site.serve("chat", json!({"ingress": ingress})).await;
        assert_eq!(site.wait_applied("chat").await["status"]["url"], url);
        assert_eq!(routes(&site).await, expected);
    }

    // What the Gateway API's own CRD fills in is no drift.
    site.change("chat", json!({"ingress": {"enabled": true}})).await;
    site.wait_applied("chat").await;
    let defaulted = site
        .edit("HTTPRoute", NS, "chat", |route| {
            route["spec"]["parentRefs"][0]["kind"] = json!("Gateway");
            route["spec"]["rules"][0]["backendRefs"][0] =
                json!({"name": "chat", "port": 3000, "group": "", "kind": "Service", "weight": 1});
        })
        .await;
    site.assert_at_rest(&mut operator).await;
    assert_eq!(site.get("HTTPRoute", NS, "chat").await, defaulted);
}

#[tokio::test]
async fn network_settings_are_read_live_and_an_ingress_keeps_its_address() {
    let site = Site::new().await;
    site.set_network(json!({"domain-suffix": "old.example.com"})).await;
    let _operator = site.operator().start().await;
    site.serve("chat", json!({"ingress": {"enabled": true}})).await;
    site.serve("mesh", json!({"ingress": {"enabled": true, "useVirtualService": true}})).await;
    site.wait_applied("chat").await;
    site.wait_applied("mesh").await;

    site.set_network(
        json!({"domain-suffix": "new.example.com", "ingress-tls-mode": "auto", "istio-gateway": "mesh/edge"}),
    )
    .await;
    let ingress = site.wait_for("Ingress", NS, "chat", "TLS", |it| it["spec"]["tls"].is_array()).await;
    assert_eq!(
        [&ingress["spec"]["rules"][0]["host"], &ingress["spec"]["tls"][0]["hosts"][0]],
        ["chat-ml.old.example.com"; 2]
    );
    let mesh =
        site.wait_for("VirtualService", NS, "mesh", "the gateway", |it| it["spec"]["gateways"][0] == "mesh/edge").await;
    assert_eq!(mesh["spec"]["hosts"], json!(["mesh.new.example.com"]));
    assert_eq!(mesh["spec"]["http"][0]["route"][0]["destination"]["host"], "mesh.ml.svc.cluster.local");
}

#[tokio::test]
async fn a_bad_tls_mode_leaves_the_live_route_and_holds_back_no_other_child() {
    let site = Site::new().await;
    site.set_network(json!({"domain-suffix": "example.com", "ingress-tls-mode": "auto"})).await;
    let _operator = site.operator().start().await;
    site.serve("chat", json!({"ingress": {"enabled": true}, "annotations": {STEALING: "true"}})).await;
    site.wait_applied("chat").await;
    let live = site.get("Ingress", NS, "chat").await;

    site.set_network(json!({"ingress-tls-mode": "always"})).await;
    site.wait_fault("chat", "NetworkConfigInvalid", &["ingress-tls-mode", "always"]).await;
    site.set_network(json!({"ingress-tls-mode": "static"})).await;
    site.wait_for(KIND, NS, "chat", "the key", |it| {
        message(it, "Available").contains("ingress-static-tls-secret-name")
    })
    .await;
    site.change("chat", json!({"annotations": null, "envs": [{"name": "A", "value": "1"}]})).await;
    let server = site.wait_reason("chat", "NetworkConfigInvalid").await;
    assert_eq!(variable(&site.pod_template("chat").await, "A"), "1");
    assert_eq!(site.find("Deployment", NS, "chat-d").await, None);
    assert_eq!(
        (site.get("Ingress", NS, "chat").await, text(&server["status"]["url"])),
        (live, "https://chat-ml.example.com")
    );

    site.delete("ConfigMap", SYSTEM, "network").await;
    assert_eq!(site.wait_applied("chat").await["status"]["url"], "http://chat-ml.example.com");
}

#[tokio::test]
async fn route_crds_are_optional_and_picked_up_when_they_come() {
    let site = Site::on(Cluster::fresh_without(&["VirtualService", "HTTPRoute"]).await).await;
    let mut operator = site.operator().start().await;
    let ingress = json!({"enabled": true, "hostSuffix": "example.com"});
    site.serve("chat", json!({"ingress": ingress})).await;
    site.wait_applied("chat").await;
    site.serve("gated", json!({"ingress": merged(ingress, json!({"gateway": {"name": "edge"}}))})).await;
    site.wait_fault("gated", "RouteKindMissing", &["HTTPRoute"]).await;
    site.change("chat", json!({"ingress": {"useVirtualService": true}})).await;
    site.wait_fault("chat", "RouteKindMissing", &["VirtualService"]).await;
    site.get("Ingress", NS, "chat").await;
    site.assert_at_rest(&mut operator).await;

    site.install_crd("VirtualService").await;
    site.wait_applied("chat").await;
    assert_eq!(site.find("Ingress", NS, "chat").await, None);
    site.patch("VirtualService", NS, "chat", &json!({"spec": {"hosts": ["other"]}})).await;
    site.wait_for("VirtualService", NS, "chat", "the repair", |it| it["spec"]["hosts"][0] == "chat.example.com").await;
}
