//! nim-deployment-operator. What rendering alone decides is tested in its crate.

mod claims;
mod domain;
mod envoy;
mod faults;
mod lifecycle;
mod routes;
mod scope;
mod store;
mod takeover;
mod transitions;
mod yatai;

use std::ops::Deref;

use e2e::{Cluster, Controller, Launch, Value, condition, items, json, name_of, text};

const OPERATOR: &str = "nim-deployment-operator";
const KIND: &str = "CompoundAINimDeployment";
const NS: &str = "ml";
const SYSTEM: &str = "yatai-deployment";
const STEALING: &str = "yatai.ai/enable-stealing-traffic-debug-mode";
const SHARING: &str = "yatai.ai/enable-debug-pod-receive-production-traffic";
const CHILD_KINDS: [&str; 7] =
    ["ConfigMap", "Deployment", "HorizontalPodAutoscaler", "Service", "Ingress", "VirtualService", "HTTPRoute"];

/// A cluster whose namespace `ml` has the CompoundAINim `bot`.
struct Site(Cluster);

impl Deref for Site {
    type Target = Cluster;

    fn deref(&self) -> &Cluster {
        &self.0
    }
}

impl Site {
    async fn new() -> Self {
        Self::on(Cluster::lease().await).await
    }

    async fn on(cluster: Cluster) -> Self {
        cluster.apply(&nim("bot", "v1")).await;
        Self(cluster)
    }

    fn operator(&self) -> Launch {
        self.controller(OPERATOR)
    }

    async fn serve(&self, name: &str, spec: Value) -> Value {
        self.apply(&server(name, spec)).await
    }

    async fn change(&self, name: &str, spec: Value) {
        self.patch(KIND, NS, name, &json!({"spec": spec})).await;
    }

    async fn set_network(&self, data: Value) {
        self.apply(&object("v1", "ConfigMap", SYSTEM, "network", json!({"data": data}))).await;
    }

    /// Waits until `Available` gives this reason for the current generation.
    async fn wait_reason(&self, name: &str, reason: &str) -> Value {
        let holds = ["DeploymentReady", "ScaledToZero"].contains(&reason);
        self.wait_for_condition(KIND, NS, name, "Available", if holds { "True" } else { "False" }, reason).await
    }

    /// Waits until all children are applied, in a test where no pod runs.
    async fn wait_applied(&self, name: &str) -> Value {
        self.wait_reason(name, "DeploymentNotReady").await
    }

    /// Waits for a fault, and for a Warning, that hold all these words.
    async fn wait_fault(&self, name: &str, reason: &str, words: &[&str]) -> Value {
        let server = self.wait_reason(name, reason).await;
        let event = self.wait_for_event(&server, reason).await;
        assert_eq!(event["type"], "Warning");
        for word in words {
            assert!(message(&server, "Available").contains(word), "{word} is not in {}", server["status"]);
        }
        server
    }

    async fn children(&self, name: &str) -> Vec<Value> {
        let mut all = Vec::new();
        for kind in CHILD_KINDS {
            let found = self.list_labelled(kind, NS, &format!("yatai.ai/bento-deployment={name}")).await;
            all.extend(found.into_iter().map(|child| merged(child, json!({"kind": kind}))));
        }
        all
    }

    /// Such as `Deployment/chat`.
    async fn child_names(&self, name: &str) -> Vec<String> {
        self.children(name).await.iter().map(|child| format!("{}/{}", text(&child["kind"]), name_of(child))).collect()
    }

    /// [`Controller::assert_at_rest`] for a test that may have left a roll-out under way. The pod counts that the
    /// Deployment controller reports are worth a status, so only a round in which they stood still is judged whole.
    async fn assert_at_rest(&self, operator: &mut Controller) {
        let rollouts =
            async || self.list("Deployment", NS).await.iter().map(|it| it["status"].clone()).collect::<Value>();
        e2e::eventually("the roll-outs to stand still", async || {
            let before = rollouts().await;
            operator.settle().await;
            operator.clear_requests();
            operator.settle().await;
            operator.restart().await;
            operator.settle().await;
            assert_eq!(child_writes(operator), [""; 0]);
            (rollouts().await == before).then_some(())
        })
        .await;
        operator.assert_no_writes("at rest or after a restart");
    }

    async fn pod_template(&self, deployment: &str) -> Value {
        self.get("Deployment", NS, deployment).await["spec"]["template"].take()
    }
}

fn object(api_version: &str, kind: &str, namespace: &str, name: &str, rest: Value) -> Value {
    merged(json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "namespace": namespace}}), rest)
}

fn nim(name: &str, version: &str) -> Value {
    let spec = json!({"tag": format!("chat-bot:{version}"), "image": format!("example.com/chat:{version}")});
    object("nvidia.com/v1alpha1", "CompoundAINim", NS, name, json!({"spec": spec}))
}

/// A server that runs `bot`, unless `spec` says otherwise.
fn server(name: &str, spec: Value) -> Value {
    object("nvidia.com/v1alpha1", KIND, NS, name, json!({"spec": merged(json!({"compoundAINim": "bot"}), spec)}))
}

fn generic(spec: Value) -> Value {
    let main = json!({"mainContainer": {"image": "example.com/vllm:1"}});
    merged(json!({"compoundAINim": "", "runtime": "Generic", "extraPodSpec": main}), spec)
}

fn merged(mut base: Value, more: Value) -> Value {
    match more {
        Value::Object(fields) if base.is_object() => {
            for (key, value) in fields {
                base[&key] = merged(base[&key].take(), value);
            }
            base
        }
        other => other,
    }
}

fn message<'a>(server: &'a Value, type_: &str) -> &'a str {
    text(&condition(server, type_)["message"])
}

/// The value of a variable of the server's container.
fn variable<'a>(template: &'a Value, name: &str) -> &'a Value {
    let found = items(&template["spec"]["containers"][0]["env"]).iter().find(|it| it["name"] == name);
    found.map_or(&Value::Null, |it| &it["value"])
}

/// The operator's writes to anything but a status or an Event.
fn child_writes(operator: &Controller) -> Vec<String> {
    let writes =
        operator.writes().into_iter().filter(|write| write.resource != "events" && write.subresource.is_empty());
    writes.map(|write| format!("{} {}", write.summary(), write.name)).collect()
}
