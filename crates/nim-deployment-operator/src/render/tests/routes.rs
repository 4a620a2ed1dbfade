use super::*;

fn published(ingress: Value) -> Case {
    Case::new(json!({"ingress": ingress})).with(|case| case.spec.ingress.enabled = true)
}

fn host(case: &Case) -> String {
    let route = case.route();
    route::RouteKind::ALL.into_iter().find_map(|kind| route::host_of(kind, &route)).unwrap().into()
}

#[test]
fn there_is_no_route_unless_it_is_enabled() {
    assert_eq!(Case::new(json!({"ingress": {"useVirtualService": true, "host": "x"}})).try_route(), Ok(None));
}

#[test]
fn the_host_is_prefix_base_and_suffix_for_every_kind() {
    for (ingress, expected) in [
        (json!({"hostPrefix": "test-"}), "test-chat-ml.example.com"),
        (json!({"hostPrefix": "test-", "useVirtualService": true}), "test-chat.example.com"),
        (json!({"gateway": {"name": "g"}}), "chat-ml.example.com"),
        (json!({"hostPrefix": "eu.", "host": "llm", "hostSuffix": "example.org"}), "eu.llm.example.org"),
    ] {
        assert_eq!(host(&published(ingress)), expected);
    }
}

#[test]
fn a_live_ingress_keeps_its_host_and_tls_follows_it() {
    let live = |ingress| published(ingress).with(|case| case.live_host = Some("old.example.net"));
    let kept = live(json!({})).network("domain-suffix", "").network("ingress-tls-mode", "auto");
    assert_eq!(host(&kept), "old.example.net");
    assert_eq!(kept.route()["spec"]["tls"], json!([{"hosts": ["old.example.net"], "secretName": "chat"}]));
    assert_eq!(host(&live(json!({"host": "new"}))), "new.example.com");
    assert_eq!(host(&live(json!({"hostSuffix": "example.org"}))), "chat-ml.example.org");
    assert_eq!(host(&live(json!({"useVirtualService": true}))), "chat.example.com");
}

#[test]
fn the_tls_secret_comes_from_the_spec_then_the_mode() {
    let secret = |ingress, mode| {
        let case =
            published(ingress).network("ingress-tls-mode", mode).network("ingress-static-tls-secret-name", " wild\n");
        case.route()["spec"]["tls"][0]["secretName"].clone()
    };
    assert_eq!(secret(json!({}), "none"), Value::Null);
    assert_eq!(secret(json!({}), "static"), "wild");
    assert_eq!(secret(json!({"tls": {"secretName": "mine"}}), "none"), "mine");
}

#[test]
fn an_ingress_gets_no_snippet_and_later_annotations_win() {
    let redirect = "nginx.ingress.kubernetes.io/ssl-redirect";
    let case = published(json!({"annotations": {"b": "spec"}, "labels": {"tier": "edge"}}))
        .network("ingress-annotations", &json!({redirect: "true", "a": "cluster", "b": "cluster"}).to_string());
    let metadata = case.route()["metadata"].take();
    let expected = json!({
        "yatai.ai/bento-repository": "chat-bot", "yatai.ai/bento-version": "v1",
        redirect: "true", "a": "cluster", "b": "spec",
    });
    assert_eq!(metadata["annotations"], expected);
    assert_eq!([&metadata["labels"]["tier"], &metadata["labels"]["yatai.ai/bento-deployment"]], ["edge", "chat"]);
}

#[test]
fn class_path_and_gateway_come_from_the_network_unless_overridden() {
    let configured = |ingress| {
        let case = published(ingress).network("ingress-class", "nginx").network("istio-gateway", "mesh/edge");
        case.network("ingress-path", "/v1").network("ingress-path-type", "Prefix").route()["spec"].take()
    };
    let ingress = configured(json!({}));
    let path = &ingress["rules"][0]["http"]["paths"][0];
    assert_eq!([&ingress["ingressClassName"], &path["path"], &path["pathType"]], ["nginx", "/v1", "Prefix"]);
    assert_eq!(configured(json!({"ingressControllerClassName": "alb"}))["ingressClassName"], "alb");
    assert_eq!(configured(json!({"useVirtualService": true}))["gateways"], json!(["mesh/edge"]));
    assert_eq!(
        configured(json!({"useVirtualService": true, "virtualServiceGateway": "mine"}))["gateways"],
        json!(["mine"])
    );
}

#[test]
fn only_an_ingress_waits_for_a_domain() {
    let reason = |ingress| published(ingress).network("domain-suffix", "").failure().reason;
    assert_eq!(reason(json!({})), "WaitingForDomain");
    assert_eq!(reason(json!({"useVirtualService": true})), "NetworkConfigInvalid");
}
