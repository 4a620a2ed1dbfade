//! The client stack and the process's own endpoints.

use std::time::Duration;

use e2e::{Cluster, Match, Value, json};

use super::{NS, config_map, operator, spent, started, sync, wait_for_reason, widget};

#[tokio::test]
async fn retry_after_is_honoured() {
    let (cluster, operator) = started().await;
    let creates = Match::new("create", "configmaps");
    operator.proxy().fail_with_retry_after(creates.clone().times(1), 429, 1);
    sync(&cluster, &[config_map("a")]).await;
    let tries = operator.proxy().matching(&creates);
    assert!(tries[1].at - tries[0].at >= Duration::from_secs(1));
    assert_eq!(spent(&operator, "events").await, [""; 0], "being throttled is no failure");
}

#[tokio::test]
async fn a_create_whose_reply_was_lost_makes_one_object() {
    let (cluster, operator) = started().await;
    let changes = cluster.watch("ConfigMap", NS).await;
    let lost = operator.proxy().lose_reply(Match::new("create", "configmaps").times(1));
    sync(&cluster, &[config_map("a")]).await;
    operator.settle().await;
    assert_eq!((lost.hits(), changes.changes().len()), (1, 1));
}

#[tokio::test]
async fn the_rate_limit_paces_each_resource_but_not_the_lease() {
    let cluster = Cluster::lease().await;
    let operator = operator(&cluster).leader_elect().args(&["--kube-api-qps=0.01", "--kube-api-burst=1"]).start().await;
    for name in ["a", "b"] {
        cluster.apply(&widget(name, json!({"children": [config_map("a")]}))).await;
    }
    wait_for_reason(&cluster, "a", "Synced").await;
    operator.proxy().wait_for(Match::new("update", "leases"), 1).await;
    let writes: Vec<_> = operator.writes().iter().map(e2e::Request::summary).collect();
    assert_eq!(writes, ["update widgets", "create configmaps", "update widgets/status"]);
}

#[tokio::test]
async fn a_kubeconfig_may_log_in_by_a_program_or_by_oidc_over_tls() {
    let cluster = Cluster::lease().await;
    drop(operator(&cluster).prepare().await);
    // An account's token is a JWT with an expiry, which is all that a client asks of an ID token.
    let token = cluster.token("widgets", "widget-operator").await;
    let version = "client.authentication.k8s.io/v1";
    let credential = json!({"apiVersion": version, "kind": "ExecCredential", "status": {"token": token}});
    let exec =
        json!({"apiVersion": version, "command": "echo", "args": [credential.to_string()], "interactiveMode": "Never"});
    let logins = [
        ("exec", json!({"exec": exec})),
        ("oidc", json!({"auth-provider": {"name": "oidc", "config": {"id-token": token}}})),
    ];
    for (name, user) in logins {
        let mut kubeconfig = e2e::read_yaml(cluster.kubeconfig()).remove(0);
        kubeconfig["users"][0]["user"] = user;
        let file = cluster.path(&format!("{name}.kubeconfig"));
        std::fs::write(&file, kubeconfig.to_string()).unwrap();

        let operator = operator(&cluster).arg(format!("--kubeconfig={}", file.display())).start().await;
        cluster.apply(&widget(name, json!({}))).await;
        wait_for_reason(&cluster, name, "Synced").await;
        assert!(operator.requests().is_empty(), "the flag wins over KUBECONFIG");
        assert!(!operator.log().contains(&token));
    }
}

#[tokio::test]
async fn a_login_program_that_fails_to_renew_its_token_is_not_quoted() {
    let cluster = Cluster::lease().await;
    drop(operator(&cluster).prepare().await);
    let (token, broken) = (cluster.token("widgets", "widget-operator").await, cluster.path("login-is-broken"));
    let version = "client.authentication.k8s.io/v1";
    // Expired, so that each request renews it.
    let status = json!({"token": token, "expirationTimestamp": "2020-01-01T00:00:00Z"});
    let credential = json!({"apiVersion": version, "kind": "ExecCredential", "status": status}).to_string();
    let args = json!(["-c", r#"echo "$0"; test ! -e "$1" || exit 3"#, credential, broken]);
    let mut kubeconfig = e2e::read_yaml(cluster.kubeconfig()).remove(0);
    kubeconfig["users"][0]["user"] =
        json!({"exec": {"apiVersion": version, "command": "sh", "args": args, "interactiveMode": "Never"}});
    let file = cluster.path("renewing.kubeconfig");
    std::fs::write(&file, kubeconfig.to_string()).unwrap();
    let operator = operator(&cluster).arg(format!("--kubeconfig={}", file.display())).start().await;

    std::fs::write(&broken, "").unwrap();
    cluster.apply(&widget("a", json!({}))).await;
    operator.wait_for_log("login command failed (exit status: 3)").await;
    std::fs::remove_file(&broken).unwrap();
    wait_for_reason(&cluster, "a", "Synced").await;
    assert!(!operator.log().contains(&token));
}

#[tokio::test]
async fn guarded_metrics_are_for_those_whom_the_cluster_allows() {
    let (cluster, operator) = started().await;
    cluster.create_namespace(NS).await;
    for (token, status) in
        [(String::new(), 401), ("nonsense".to_owned(), 401), (cluster.token(NS, "default").await, 403)]
    {
        assert_eq!(operator.fetch(operator.metrics_address(), "/metrics", &token).await.unwrap().0, status);
    }
    sync(&cluster, &[config_map("a")]).await;
    assert!(operator.metric(r#"rest_client_requests_total{code="200",method="PUT"}"#).await >= Some(1.0));
}

#[tokio::test]
async fn json_logs_are_one_object_a_line() {
    let cluster = Cluster::lease().await;
    let operator = operator(&cluster).arg("--zap-devel=false").start().await;
    sync(&cluster, &[config_map("a")]).await;
    let lines: Vec<Value> = operator.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(
        lines.iter().any(|line| line["message"] == "created ConfigMap team/w" && line["level"] == "INFO"),
        "{lines:#?}"
    );
}
