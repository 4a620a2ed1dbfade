//! What core's driver promises for both operators: upgrades, restores, pauses, and peace with other writers.

mod claims;
mod neighbours;
mod pause;
mod recorded;
mod settings;

use e2e::{Cluster, Controller, Launch, Value, condition, json, name_of, namespace_of, read_yaml, text};

const CLAIM: &str = "PersistentVolumeClaim";

/// An operator, and one resource of its kind that has a claim and an Ingress.
struct Subject {
    operator: &'static str,
    kind: &'static str,
    namespace: &'static str,
    name: &'static str,
    claim: &'static str,
    pause: &'static str,
    /// The type of the condition that reports failures, and its reason while there is none and no pod runs.
    healthy: (&'static str, &'static str),
}

const CUSTOMIZER: Subject = Subject {
    operator: "customizer-operator",
    kind: "NemoCustomizer",
    namespace: "nemo",
    name: "customizer",
    claim: "customizer-pvc",
    pause: "apps.nvidia.com/paused",
    healthy: ("Failed", "Ready"),
};

const NIM: Subject = Subject {
    operator: "nim-deployment-operator",
    kind: "CompoundAINimDeployment",
    namespace: "ml",
    name: "chat",
    claim: "chat",
    pause: "nim-deployment-operator.nvidia.com/paused",
    healthy: ("Available", "DeploymentNotReady"),
};

const NIM_OBJECTS: &str = "
apiVersion: nvidia.com/v1alpha1
kind: CompoundAINim
metadata: {name: bot, namespace: ml}
spec: {tag: 'chat-bot:v1', image: 'example.com/chat:v1'}
---
apiVersion: nvidia.com/v1alpha1
kind: CompoundAINimDeployment
metadata: {name: chat, namespace: ml}
spec:
  compoundAINim: bot
  pvc: {create: true, size: 1Gi}
  ingress: {enabled: true, hostSuffix: example.com}
";

impl Subject {
    fn objects(&self) -> Vec<Value> {
        if self.operator == NIM.operator {
            return e2e::parse_yaml(NIM_OBJECTS);
        }
        let mut objects = read_yaml("deploy/examples/customizer-operator/customizer.yaml");
        let router = json!({"hostDomainName": "example.com", "ingress": {"ingressClass": "public"}});
        objects.last_mut().unwrap()["spec"]["expose"] = json!({"router": router});
        objects
    }

    async fn start(&'static self) -> Site {
        self.start_with(|launch| launch).await
    }

    async fn start_with(&'static self, launch: impl FnOnce(Launch) -> Launch) -> Site {
        let cluster = Cluster::lease().await;
        cluster.apply_all(&self.objects()).await;
        let site = Site { operator: launch(cluster.controller(self.operator)).start().await, cluster, subject: self };
        site.wait_healthy().await;
        site
    }
}

struct Site {
    subject: &'static Subject,
    cluster: Cluster,
    operator: Controller,
}

impl Site {
    async fn get(&self, kind: &str) -> Value {
        self.cluster.get(kind, self.subject.namespace, self.subject.name).await
    }

    async fn patch(&self, kind: &str, patch: Value) -> Value {
        self.cluster.patch(kind, self.subject.namespace, self.subject.name, &patch).await
    }

    async fn edit(&self, kind: &str, change: impl Fn(&mut Value)) -> Value {
        self.cluster.edit(kind, self.subject.namespace, self.subject.name, change).await
    }

    async fn wait_for(&self, kind: &str, what: &str, check: impl Fn(&Value) -> bool) -> Value {
        self.cluster.wait_for(kind, self.subject.namespace, self.subject.name, what, check).await
    }

    async fn change_spec(&self, spec: Value) {
        self.patch(self.subject.kind, json!({"spec": spec})).await;
    }

    async fn wait_healthy(&self) -> Value {
        let Subject { kind, namespace, name, healthy: (type_, reason), .. } = self.subject;
        self.cluster.wait_for_condition(kind, namespace, name, type_, "False", reason).await
    }

    async fn wait_failure(&self, words: &str) -> Value {
        let says = |resource: &Value| text(&condition(resource, self.subject.healthy.0)["message"]).contains(words);
        self.wait_for(self.subject.kind, words, says).await
    }

    async fn stop_creating_the_claim(&self) {
        self.change_spec(match self.subject.operator == NIM.operator {
            true => json!({"pvc": {"create": false}}),
            false => json!({"trainingConfig": {"modelPVC": {"create": false}}}),
        })
        .await;
    }

    async fn wait_released(&self) -> Value {
        let is_released = |claim: &Value| claim["metadata"]["ownerReferences"].is_null();
        self.cluster.wait_for(CLAIM, self.subject.namespace, self.subject.claim, "its release", is_released).await
    }
}

/// The operator's writes to anything but a status or an Event.
fn child_writes(operator: &Controller) -> Vec<String> {
    let writes = operator.writes().into_iter().filter(|it| it.resource != "events" && it.subresource.is_empty());
    writes.map(|write| format!("{} {}", write.summary(), write.name)).collect()
}
