//! customizer-operator.

mod claim;
mod crd;
mod drift;
mod inputs;
mod lifecycle;
mod optional;
mod ownership;
mod pods;
mod process;
mod readers;
mod takeover;
mod transitions;

use base64::prelude::{BASE64_STANDARD, Engine};
use e2e::{Cluster, Controller, Launch, Value, condition, items, json, read_yaml, text};

const KIND: &str = "NemoCustomizer";
const NS: &str = "nemo";
const NAME: &str = "customizer";
const CLAIM: &str = "customizer-pvc";
const TRAINING: &str = "customizer-training";
const MODELS: &str = "customizer-models";
const DATABASE: &str = "customizer-database";
const CONFIG_HASH: &str = "apps.nvidia.com/training-config-hash";
const DSN_CHANGED_AT: &str = "apps.nvidia.com/dsn-changed-at";

/// The kinds of child that every resource has under its own name.
const ALWAYS: [&str; 7] = ["ServiceAccount", "Role", "RoleBinding", "Service", "ConfigMap", "Secret", "Deployment"];
const OPTIONAL: [&str; 4] = ["Ingress", "HTTPRoute", "HorizontalPodAutoscaler", "ServiceMonitor"];

/// The example's ConfigMaps and Secrets, in this namespace.
fn inputs_in(namespace: &str) -> Vec<Value> {
    let mut objects = read_yaml("deploy/examples/customizer-operator/customizer.yaml");
    objects.retain(|object| object["kind"] == "ConfigMap" || object["kind"] == "Secret");
    objects.iter_mut().for_each(|object| object["metadata"]["namespace"] = namespace.into());
    objects
}

/// The example's resource, with `patch` merged into its spec.
fn resource(patch: Value) -> Value {
    let mut resource = read_yaml("deploy/examples/customizer-operator/customizer.yaml").pop().unwrap();
    merge(&mut resource["spec"], &patch);
    resource
}

/// The spec that uses most fields.
fn all_options() -> Value {
    read_yaml("deploy/examples/customizer-operator/more/all-options.yaml").remove(0)["spec"].take()
}

/// A JSON merge patch.
fn merge(target: &mut Value, patch: &Value) {
    let Value::Object(changes) = patch else { return *target = patch.clone() };
    if !target.is_object() {
        *target = json!({});
    }
    for (name, change) in changes {
        match change {
            Value::Null => drop(target.as_object_mut().unwrap().remove(name)),
            change => merge(&mut target[name], change),
        }
    }
}

fn router_ingress() -> Value {
    json!({"expose": {"router": {"hostDomainName": "example.com", "ingress": {"ingressClass": "public"}}}})
}

fn gateway() -> Value {
    json!({"expose": {"router": {"hostDomainName": "example.com", "gateway": {"namespace": "edge", "name": "main"}}}})
}

fn scaling() -> Value {
    json!({"scale": {"enabled": true, "hpa": {"maxReplicas": 5}}})
}

fn operator(cluster: &Cluster) -> Launch {
    cluster.controller("customizer-operator")
}

fn summaries(operator: &Controller) -> Vec<String> {
    operator.writes().iter().map(|write| write.summary()).collect()
}

/// A cluster with the example's inputs, and the operator running. No pod starts unless the test plays the kubelet.
struct Site {
    cluster: Cluster,
    operator: Controller,
}

impl Site {
    async fn empty() -> Self {
        Self::on(Cluster::lease().await).await
    }

    async fn on(cluster: Cluster) -> Self {
        cluster.apply_all(&inputs_in(NS)).await;
        let operator = operator(&cluster).start().await;
        Self { cluster, operator }
    }

    /// With the example's resource, changed by `patch`, and all its children.
    async fn with(patch: Value) -> Self {
        let site = Self::empty().await;
        site.cluster.create(&resource(patch)).await;
        site.synced().await;
        site
    }

    async fn get(&self, kind: &str) -> Value {
        self.cluster.get(kind, NS, NAME).await
    }

    async fn find(&self, kind: &str) -> Option<Value> {
        self.cluster.find(kind, NS, NAME).await
    }

    async fn patch(&self, kind: &str, patch: Value) -> Value {
        self.cluster.patch(kind, NS, NAME, &patch).await
    }

    async fn wait_for(&self, kind: &str, what: &str, check: impl Fn(&Value) -> bool) -> Value {
        self.cluster.wait_for(kind, NS, NAME, what, check).await
    }

    /// Edits the spec, and waits until the operator has acted on that.
    async fn edit(&self, patch: Value) -> Value {
        self.patch(KIND, json!({"spec": patch})).await;
        self.synced().await
    }

    /// Waits until the current spec has been carried out without a failure.
    async fn synced(&self) -> Value {
        self.cluster.wait_for_condition(KIND, NS, NAME, "Failed", "False", "Ready").await
    }

    /// Waits for a failure with this reason, whose message has all of `words`.
    async fn failed(&self, reason: &str, words: &[&str]) -> Value {
        let check = |resource: &Value| {
            let failed = condition(resource, "Failed");
            failed["reason"] == reason && words.iter().all(|word| text(&failed["message"]).contains(word))
        };
        let resource = self.wait_for(KIND, &format!("{reason} with {words:?}"), check).await;
        assert_eq!(resource["status"]["state"], "Failed");
        assert_eq!(
            [&condition(&resource, "Failed")["status"], &condition(&resource, "Ready")["reason"]],
            ["True", "Failed"]
        );
        resource
    }

    /// Sets a key of one of the user's ConfigMaps; null removes it.
    async fn set_key(&self, config_map: &str, key: &str, value: impl Into<Value>) {
        self.cluster.patch("ConfigMap", NS, config_map, &json!({"data": {key: value.into()}})).await;
    }

    async fn set_password(&self, password: &str) {
        self.cluster.patch("Secret", NS, DATABASE, &json!({"stringData": {"password": password}})).await;
    }

    async fn template(&self) -> Value {
        self.get("Deployment").await["spec"]["template"].take()
    }

    async fn config_text(&self) -> String {
        text(&self.get("ConfigMap").await["data"]["config.yaml"]).to_owned()
    }

    async fn config(&self) -> Value {
        serde_yaml::from_str(&self.config_text().await).unwrap()
    }

    async fn dsn(&self) -> String {
        String::from_utf8(BASE64_STANDARD.decode(text(&self.get("Secret").await["data"]["dsn"])).unwrap()).unwrap()
    }

    /// Plays the scheduler and the kubelet until the resource is ready.
    async fn roll_out(&self) -> Value {
        let _nodes = (self.cluster.run_scheduler(), self.cluster.run_kubelet());
        self.cluster.wait_for_condition(KIND, NS, NAME, "Ready", "True", "Ready").await
    }

    /// Waits until neither the operator nor the Deployment controller has more to do for now.
    async fn quiet(&self) {
        let observed = |deployment: &Value| {
            deployment["status"]["observedGeneration"] == deployment["metadata"]["generation"]
                && deployment["status"]["replicas"] == deployment["spec"]["replicas"]
                && deployment["status"]["updatedReplicas"] == deployment["spec"]["replicas"]
        };
        self.wait_for("Deployment", "to have made its pods", observed).await;
        self.operator.settle().await;
    }
}

fn env_names(template: &Value) -> Vec<&str> {
    items(&template["spec"]["containers"][0]["env"]).iter().map(|entry| text(&entry["name"])).collect()
}
