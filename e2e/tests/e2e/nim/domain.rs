use super::*;

const PROBE: &str = "default-domain-probe";

async fn give_address(site: &Site, address: Value) {
    site.patch_status("Ingress", SYSTEM, PROBE, &json!({"loadBalancer": {"ingress": [address]}})).await;
}

#[tokio::test]
async fn a_suffix_is_discovered_while_other_servers_go_on() {
    let site = Site::new().await;
    site.set_network(json!({"ingress-class": "nginx", "ingress-annotations": r#"{"a": "b"}"#})).await;
    let mut operator = site.operator().start().await;
    site.serve("private", json!({})).await;
    site.wait_applied("private").await;
    assert_eq!(site.find("Ingress", SYSTEM, PROBE).await, None);

    site.serve("chat", json!({"ingress": {"enabled": true}})).await;
    site.wait_fault("chat", "WaitingForDomain", &["domain-suffix"]).await;
    let probe = site.wait_exists("Ingress", SYSTEM, PROBE).await;
    let backend = json!({"service": {"name": "default-domain-service", "port": {"number": 3000}}});
    let path = json!({"path": "/", "pathType": "ImplementationSpecific", "backend": backend});
    let rules = json!([{"host": "domain-probe.invalid", "http": {"paths": [path]}}]);
    assert_eq!(probe["spec"], json!({"ingressClassName": "nginx", "rules": rules}));
    assert_eq!(probe["metadata"]["annotations"]["a"], "b");
    assert_eq!(site.children("chat").await.len(), 4);
    site.serve("later", json!({})).await;
    site.wait_applied("later").await;
    site.assert_at_rest(&mut operator).await;

    site.patch("Ingress", SYSTEM, PROBE, &json!({"spec": {"ingressClassName": "edited"}})).await;
    site.wait_for("Ingress", SYSTEM, PROBE, "repaired", |it| it["spec"] == probe["spec"]).await;
    site.set_network(json!({"ingress-class": "traefik"})).await;
    site.wait_for("Ingress", SYSTEM, PROBE, "the new class", |it| it["spec"]["ingressClassName"] == "traefik").await;
    give_address(&site, json!({"ip": "192.0.2.7"})).await;
    assert_eq!(site.wait_applied("chat").await["status"]["url"], "http://chat-ml.192.0.2.7.sslip.io");
    site.wait_gone("Ingress", SYSTEM, PROBE).await;
    let expected = json!({"ingress-class": "traefik", "domain-suffix": "192.0.2.7.sslip.io"});
    assert_eq!(site.get("ConfigMap", SYSTEM, "network").await["data"], expected);
}

#[tokio::test]
async fn a_host_name_is_resolved_and_the_config_map_is_made_if_need_be() {
    let site = Site::new().await;
    site.create_namespace("edge").await;
    let _operator = site.operator().env("SYSTEM_NAMESPACE", "edge").env("MAGIC_DNS", "dns.example.com").start().await;
    site.serve("chat", json!({"ingress": {"enabled": true}})).await;
    site.wait_exists("Ingress", "edge", PROBE).await;
    site.patch_status("Ingress", "edge", PROBE, &json!({"loadBalancer": {"ingress": [{"hostname": "localhost"}]}}))
        .await;
    site.wait_applied("chat").await;
    assert_eq!(
        site.get("ConfigMap", "edge", "network").await["data"],
        json!({"domain-suffix": "127.0.0.1.dns.example.com"})
    );
}

#[tokio::test]
async fn a_stuck_probe_is_explained_and_goes_when_a_suffix_is_set_by_hand() {
    let site = Site::new().await;
    let operator = site.operator().start().await;
    let refusal = operator.proxy().fail(e2e::Match::new("create", "ingresses").name(PROBE), 403);
    site.serve("chat", json!({"ingress": {"enabled": true}})).await;
    site.wait_for(KIND, NS, "chat", "the cause", |it| message(it, "Available").contains("the probe cannot be created"))
        .await;
    refusal.lift();
    site.wait_exists("Ingress", SYSTEM, PROBE).await;

    site.set_network(json!({"domain-suffix": "example.com"})).await;
    site.wait_gone("Ingress", SYSTEM, PROBE).await;
    site.wait_applied("chat").await;
}
