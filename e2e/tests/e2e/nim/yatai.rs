use super::store::{Call, Mood, Store};
use super::*;

const TOKEN: &str = "marker-7f3a";
const BENTO: &str = "GET /bento_repositories/chat-bot/bentos/v1";
const RECORD: &str = "GET /clusters/default/namespaces/ml/deployments/chat";
const PATCH: &str = "PATCH /clusters/default/namespaces/ml/deployments/chat";
const SYNC: &str = "POST /clusters/default/namespaces/ml/deployments/chat/sync_status";

fn operator_with(site: &Site, store: &Store) -> Launch {
    let operator = site.operator().env("YATAI_ENDPOINT", format!("{}/", store.url)).env("YATAI_API_TOKEN", TOKEN);
    operator.env("DISABLE_YATAI_COMPONENT_REGISTRATION", "true").arg("--zap-log-level=debug")
}

fn lines(calls: &[Call]) -> Vec<&str> {
    calls.iter().map(|call| call.line.as_str()).collect()
}

async fn wait_store(site: &Site, name: &str, reason: &str) -> Value {
    let status = if reason == "Synced" { "True" } else { "False" };
    site.wait_for_condition(KIND, NS, name, "YataiSynced", status, reason).await
}

async fn wait_failure(site: &Site, words: &str) -> Value {
    let server = site.wait_for(KIND, NS, "chat", words, |it| message(it, "YataiSynced").contains(words)).await;
    assert_eq!(condition(&server, "YataiSynced")["reason"], "SyncFailed");
    server
}

#[tokio::test]
async fn a_server_is_mirrored_once_and_again_only_when_it_changes() {
    let (site, store) = (Site::new().await, Store::start().await);
    let mut operator = operator_with(&site, &store).start().await;
    site.serve("plain", generic(json!({}))).await;
    assert_eq!(*condition(&site.wait_applied("plain").await, "YataiSynced"), Value::Null);
    let server =
        site.apply(&merged(server("chat", json!({})), json!({"metadata": {"labels": {"Nv-Ngc-Org": "acme"}}}))).await;
    wait_store(&site, "chat", "Synced").await;

    let calls = store.take_calls();
    assert_eq!(
        lines(&calls),
        ["GET /clusters/default", "GET /version", BENTO, RECORD, "POST /clusters/default/deployments", SYNC]
    );
    for call in &calls {
        let headers = ["content-type", "x-yatai-api-token", "nv-ngc-org", "nv-actor-id"]
            .map(|name| call.headers[name].to_str().unwrap());
        assert_eq!(headers, ["application/json", &format!("yatai-deployment:default:{TOKEN}"), "acme", "default"]);
    }
    let created = &calls[4].body;
    assert_eq!(
        json!([created["name"], created["kube_namespace"], created["do_not_deploy"]]),
        json!(["chat", NS, true])
    );
    assert_eq!(created["targets"][0]["config"]["kubeResourceUid"], server["metadata"]["uid"]);
    let template = site.pod_template("chat").await;
    assert_eq!(
        [variable(&template, "YATAI_T_VERSION"), variable(&template, "YATAI_T_CLUSTER_UID")],
        ["1.0-abc", "uid-of-default"]
    );

    // Neither an edit that the store does not see nor the store's own upgrade calls for anything.
    store.upgrade();
    site.change("chat", json!({"labels": {"a": "b"}})).await;
    wait_store(&site, "chat", "Synced").await;
    for name in ["plain", "chat"] {
        site.wait_for(KIND, NS, name, "its pod", |it| it["status"]["service"]["updatedReplicas"] == 1).await;
    }
    operator.assert_at_rest().await;
    assert_eq!(lines(&store.take_calls_until(SYNC).await), [BENTO, RECORD, SYNC]);
    assert_eq!(site.pod_template("chat").await, template);

    let stand_ins = (site.run_scheduler(), site.run_kubelet());
    site.wait_reason("chat", "DeploymentReady").await;
    assert_eq!(lines(&store.take_calls_until(SYNC).await), [BENTO, RECORD, SYNC]);
    drop(stand_ins);

    site.patch("CompoundAINim", NS, "bot", &json!({"spec": {"tag": "chat-bot:v2"}})).await;
    let calls = store.take_calls_until(SYNC).await;
    assert_eq!((&*calls[2].line, text(&calls[2].body["targets"][0]["bento"])), (PATCH, "v2"));
    assert_eq!(variable(&site.pod_template("chat").await, "YATAI_T_VERSION"), "1.0-abc");

    let request = json!({"spec": {"bentoTag": "chat-bot:v2", "imageBuildTimeout": 90_000_000_000_i64}});
    site.apply(&object("nvidia.com/v1alpha1", "CompoundAINimRequest", NS, "bot", request)).await;
    let calls = store.take_calls_until(SYNC).await;
    assert_eq!(calls[2].body["targets"][0]["config"]["bento_request_overrides"], json!({"imageBuildTimeout": "1m30s"}));

    site.delete(KIND, NS, "chat").await;
    site.wait_gone("Deployment", NS, "chat").await;
    operator.settle().await;
    assert_eq!(lines(&store.take_calls()), [""; 0]);
}

#[tokio::test]
async fn a_store_that_hangs_holds_back_no_workload() {
    let (site, store) = (Site::new().await, Store::start().await);
    store.set_mood(Mood::Hanging);
    let _operator = operator_with(&site, &store).start().await;
    // More servers than the operator has workers.
    for index in 0..20 {
        site.serve(&format!("chat-{index}"), json!({"replicas": 0})).await;
    }
    for index in 0..20 {
        site.wait_reason(&format!("chat-{index}"), "ScaledToZero").await;
    }
    assert_eq!(*variable(&site.pod_template("chat-0").await, "YATAI_T_VERSION"), Value::Null);
    site.change("chat-0", json!({"replicas": 1})).await;
    assert_eq!(*condition(&site.wait_applied("chat-0").await, "YataiSynced"), Value::Null);
}

#[tokio::test]
async fn a_store_that_is_down_or_wrong_has_its_own_condition_and_is_retried() {
    let (site, store) = (Site::new().await, Store::start().await);
    store.set_mood(Mood::Down);
    let operator = operator_with(&site, &store).start().await;
    site.serve("chat", json!({})).await;
    site.wait_applied("chat").await;
    wait_failure(&site, "GET /api/v1/bento_repositories/chat-bot/bentos/v1: connection").await;
    let template = site.pod_template("chat").await;

    // Each edit brings the next attempt forward.
    for (mood, words) in
        [(Mood::Wrong(500, "404: record not found for marker-7f3a"), "HTTP 500"), (Mood::Wrong(302, ""), "HTTP 302")]
    {
        store.set_mood(mood);
        site.change("chat", json!({"autoscaling": {"maxReplicas": words[5..].parse::<i64>().unwrap()}})).await;
        let server = wait_failure(&site, words).await;
        assert!(!format!("{server} {:?}", site.events(&server).await).contains(TOKEN));
    }
    store.set_mood(Mood::Old);
    wait_store(&site, "chat", "Synced").await;
    assert_eq!(site.pod_template("chat").await, template);
    assert!(!operator.log().contains(TOKEN));
    assert!(store.take_calls().iter().all(|call| !call.line.contains("outside")));
}

#[tokio::test]
async fn a_bento_that_the_store_lacks_stops_the_mirror_but_not_the_server() {
    let (site, store) = (Site::new().await, Store::start().await);
    let _operator = operator_with(&site, &store).start().await;
    site.patch("CompoundAINim", NS, "bot", &json!({"spec": {"tag": "chat-bot:a/b?c"}})).await;
    site.serve("chat", json!({})).await;
    let server = wait_store(&site, "chat", "BentoNotFound").await;
    assert_eq!(condition(&server, "Available")["reason"], "DeploymentNotReady");
    assert_eq!(lines(&store.take_calls()).last(), Some(&"GET /bento_repositories/chat-bot/bentos/a%2Fb%3Fc"));
    site.patch("CompoundAINim", NS, "bot", &json!({"spec": {"tag": "chat-bot:v1"}})).await;
    wait_store(&site, "chat", "Synced").await;
}

#[tokio::test]
async fn the_store_is_found_through_secrets_and_the_operator_registers_with_it() {
    let (site, store) = (Site::new().await, Store::start().await);
    for (namespace, name, data) in [
        ("yatai-system", "yatai-common-env", json!({"YATAI_ENDPOINT": store.url, "YATAI_CLUSTER_NAME": "east"})),
        ("yatai-system", "compoundai-deployment-shared-env", json!({"YATAI_DEPLOYMENT_NAMESPACE": "component"})),
        ("component", "compoundai-deployment-env", json!({"YATAI_API_TOKEN": format!("{TOKEN}\n")})),
    ] {
        site.create(&object("v1", "Secret", namespace, name, json!({"stringData": data}))).await;
    }
    let started = std::time::Instant::now();
    let mut operator = site.operator().start().await;
    let registration = store.take_calls_until("POST /clusters/east/yatai_components").await.remove(0);
    let labels = json!({"app.kubernetes.io/name": "yatai-deployment"});
    let expected = json!({
        "name": "deployment", "version": env!("CARGO_PKG_VERSION"), "kube_namespace": "component", "selector_labels": labels,
        "manifest": {"selector_labels": labels, "latest_crd_version": "v2alpha1"},
    });
    assert_eq!(registration.body, expected);
    assert_eq!(registration.headers["x-yatai-api-token"], format!("yatai-deployment:east:{TOKEN}"));
    site.serve("chat", json!({})).await;
    wait_store(&site, "chat", "Synced").await;
    let reads = operator.requests().into_iter().filter(|request| request.resource == "secrets");
    let verbs: Vec<_> = reads.map(|request| request.verb).collect();
    let minutes = 1 + started.elapsed().as_secs() as usize / 60;
    assert!(verbs.iter().all(|verb| verb == "get") && (3..=3 * minutes).contains(&verbs.len()), "{verbs:?}");

    // A Secret that may not be read is no store.
    let template = site.pod_template("chat").await;
    operator.revoke("get", "secrets").await;
    operator.restart().await;
    site.wait_for(KIND, NS, "chat", "no YataiSynced", |it| condition(it, "YataiSynced").is_null()).await;
    assert_eq!(site.pod_template("chat").await, template);
}

#[tokio::test]
async fn the_stores_certificate_is_checked_unless_that_is_switched_off() {
    let site = Site::new().await;
    let store = Store::start_tls(&site).await;
    site.serve("chat", json!({})).await;
    let mut operator = operator_with(&site, &store).start().await;
    wait_failure(&site, "certificate").await;
    assert_eq!(lines(&store.take_calls()), [""; 0]);

    operator.set_env("YATAI_TLS_INSECURE", "true");
    operator.restart().await;
    store.take_calls_until(SYNC).await;

    let authority = site.path("store-authority.pem");
    std::fs::write(&authority, site.authority()).unwrap();
    operator.set_env("YATAI_TLS_INSECURE", "");
    operator.set_env("SSL_CERT_FILE", authority.to_str().unwrap());
    operator.restart().await;
    store.take_calls_until(SYNC).await;
}

#[tokio::test]
async fn the_store_is_reached_through_the_environments_proxy() {
    use crate::process::proxies::{ForwardProxy, not_loopback};

    let site = Site::new().await;
    site.serve("chat", json!({})).await;
    for (store, variable) in [(Store::start().await, "HTTP_PROXY"), (Store::start_tls(&site).await, "HTTPS_PROXY")] {
        let (proxy, url) = (ForwardProxy::start(&site, "http", &store.url).await, not_loopback(&store.url));
        let operator = operator_with(&site, &store).env("YATAI_ENDPOINT", &url).env("YATAI_TLS_INSECURE", "true");
        let _operator = operator.env(variable, &proxy.url).start().await;
        store.take_calls_until(SYNC).await;
        let expected = url.replace("https://", "CONNECT ").replace("http://", "GET http://");
        let requests = proxy.take_requests();
        assert!(requests.first().is_some_and(|request| request.starts_with(&expected)), "{requests:?}");
    }
}

#[tokio::test]
async fn a_slow_store_gets_each_call_once() {
    let (site, store) = (Site::new().await, Store::start().await);
    store.set_mood(Mood::Slow);
    let _operator = operator_with(&site, &store).start().await;
    site.serve("chat", json!({})).await;
    site.wait_applied("chat").await;
    wait_store(&site, "chat", "Synced").await;
    let calls = store.take_calls();
    assert!(lines(&calls).ends_with(&[BENTO, RECORD, "POST /clusters/default/deployments", SYNC]), "{calls:?}");
}
