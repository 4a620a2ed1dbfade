//! controller-core against a real API server, through `widget-operator`, whose Widgets list the children that they want.

mod client;
mod lease;
mod passes;
mod sync;
mod watches;

use e2e::{Cluster, Controller, Launch, Match, Value, json};

const NS: &str = "team";
const LABEL: &str = "test.example.com/widget";
const RECORD: &str = "test.example.com/synced";

fn operator(cluster: &Cluster) -> Launch {
    cluster.controller("widget-operator").program(env!("CARGO_BIN_EXE_widget-operator"))
}

async fn started() -> (Cluster, Controller) {
    let cluster = Cluster::lease().await;
    let operator = operator(&cluster).start().await;
    (cluster, operator)
}

fn widget(name: &str, spec: Value) -> Value {
    json!({"apiVersion": "test.example.com/v1", "kind": "Widget", "metadata": {"name": name, "namespace": NS}, "spec": spec})
}

fn config_map(value: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "data": {"key": value}})
}

/// An object of someone else's.
fn named(mut object: Value, name: &str) -> Value {
    (object["metadata"]["name"], object["metadata"]["namespace"]) = (json!(name), json!(NS));
    object
}

async fn wait_for_reason(cluster: &Cluster, name: &str, reason: &str) -> Value {
    let status = if reason == "Synced" { "True" } else { "False" };
    cluster.wait_for_condition("Widget", NS, name, "Ready", status, reason).await
}

/// Applies the Widget `w` with these children, and waits until they are in place.
async fn sync(cluster: &Cluster, children: &[Value]) -> Value {
    cluster.apply(&widget("w", json!({"children": children}))).await;
    wait_for_reason(cluster, "w", "Synced").await
}

fn message(widget: &Value) -> &str {
    e2e::text(&e2e::condition(widget, "Ready")["message"])
}

/// Settles, then takes the requests for one resource off the record, as `verb status`.
async fn spent(operator: &Controller, resource: &str) -> Vec<String> {
    operator.settle().await;
    let requests =
        operator.proxy().matching(&Match::new("*", resource).when(|r| r.verb != "watch" && r.verb != "list"));
    operator.clear_requests();
    requests.iter().map(|request| format!("{} {}", request.verb, request.status)).collect()
}
