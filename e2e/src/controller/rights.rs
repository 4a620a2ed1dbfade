//! The account that a controller runs as, and its rights.

use std::collections::BTreeMap;
use std::process::Command;

use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::json::{items, name_of, namespace_of, parse_yaml, read_yaml};
use crate::sandbox::serial;
use crate::{Cluster, eventually};

const RBAC: &str = "rbac.authorization.k8s.io/v1";

/// By controller. Rendering a chart takes longer than many a test.
static OF_CHARTS: Mutex<BTreeMap<String, Rights>> = Mutex::new(BTreeMap::new());

#[derive(Clone)]
pub(super) struct Rights {
    pub namespace: String,
    pub account: String,
    pub objects: Vec<Value>,
}

impl Rights {
    /// From `e2e/roles`, where the first ServiceAccount is the controller's. With `E2E_ROLE=chart`, from its chart,
    /// which only the tests' own `widget-operator` lacks.
    pub fn of(controller: &str) -> Self {
        let objects = read_yaml(format!("e2e/roles/{controller}.yaml"));
        let account = objects.iter().find(|object| object["kind"] == "ServiceAccount").expect("a ServiceAccount");
        let (namespace, account) = (namespace_of(account).to_owned(), name_of(account).to_owned());
        assert!(!namespace.is_empty(), "the ServiceAccount of {controller} needs a namespace");
        match crate::install::variable("E2E_ROLE").as_deref() {
            None => Self { namespace, account, objects },
            Some("chart") if controller == "widget-operator" => Self { namespace, account, objects },
            Some("chart") => OF_CHARTS
                .lock()
                .entry(controller.into())
                .or_insert_with(|| Self::of_chart(controller, namespace))
                .clone(),
            Some(other) => panic!("E2E_ROLE is {other:?}; it can only be \"chart\""),
        }
    }

    fn of_chart(controller: &str, namespace: String) -> Self {
        let mut helm = Command::new(crate::install::helm().unwrap_or_else(|error| panic!("{error:#}")));
        helm.args(["template", controller, "--namespace", &namespace]);
        helm.arg(crate::repo_path(format!("deploy/charts/{controller}")));
        let values = crate::repo_path(format!("e2e/roles/{controller}.values.yaml"));
        if values.exists() {
            helm.arg("--values").arg(values);
        }
        let output = helm.output().expect("helm runs");
        assert!(output.status.success(), "helm template failed: {}", String::from_utf8_lossy(&output.stderr));

        let mut objects = parse_yaml(&String::from_utf8_lossy(&output.stdout));
        let deployment = objects.iter().find(|object| object["kind"] == "Deployment").expect("a Deployment");
        let account = crate::text(&deployment["spec"]["template"]["spec"]["serviceAccountName"]).to_owned();
        objects.retain(|object| object["apiVersion"] == RBAC || object["kind"] == "ServiceAccount");
        for object in objects.iter_mut().filter(|object| !crate::text(&object["kind"]).starts_with("Cluster")) {
            if namespace_of(object).is_empty() {
                object["metadata"]["namespace"] = json!(namespace);
            }
        }
        Self { namespace, account, objects }
    }

    /// Adds a rule that holds in the whole cluster.
    pub fn allow(&mut self, group: &str, resource: &str, verbs: &[&str]) {
        let subject = json!({"kind": "ServiceAccount", "namespace": self.namespace, "name": self.account});
        let rule = json!({"apiGroups": [group], "resources": [resource], "verbs": verbs});
        self.objects.extend(grant("ClusterRole", &format!("e2e-extra-{}", serial()), &subject, &rule));
    }

    /// Takes a verb (`*` for all) on one resource out of every rule.
    pub fn deny(&mut self, verb: &str, resource: &str) {
        let without = |list: &Value, unwanted: &str| -> Value {
            items(list).iter().filter(|item| unwanted != "*" && *item != unwanted).cloned().collect()
        };
        for rules in self.objects.iter_mut().filter_map(|object| object.get_mut("rules")?.as_array_mut()) {
            for rule in std::mem::take(rules) {
                if !items(&rule["resources"]).contains(&json!(resource)) {
                    rules.push(rule);
                    continue;
                }
                let (mut others, mut narrowed) = (rule.clone(), rule.clone());
                others["resources"] = without(&rule["resources"], resource);
                narrowed["resources"] = json!([resource]);
                narrowed["verbs"] = without(&rule["verbs"], verb);
                let grants = |rule: &Value| !items(&rule["resources"]).is_empty() && !items(&rule["verbs"]).is_empty();
                rules.extend([others, narrowed].into_iter().filter(grants));
            }
        }
    }

    pub async fn apply(&self, cluster: &Cluster) {
        cluster.apply_all(&self.objects).await;
        cluster.wait_for_rbac().await;
    }
}

impl Cluster {
    /// Waits until every change so far to roles and bindings is in force.
    ///
    /// The authorizer follows each of the four kinds by its own watch. Once it honours a new object of each kind, it has
    /// seen all earlier ones.
    pub async fn wait_for_rbac(&self) {
        let name = format!("e2e-marker-{}", serial());
        let subject = json!({"kind": "User", "name": name});
        for (kind, verb) in [("Role", "get"), ("ClusterRole", "list")] {
            let rule = json!({"apiGroups": [""], "resources": ["markers"], "verbs": [verb]});
            for object in grant(kind, &name, &subject, &rule) {
                self.create(&object).await;
            }
            let attributes = json!({"namespace": "kube-system", "resource": "markers", "verb": verb});
            let review = json!({"spec": {"user": name, "resourceAttributes": attributes}});
            eventually("the authorizer to see new roles", async || {
                let reply = self.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", &review).await;
                (reply.unwrap()["status"]["allowed"] == true).then_some(())
            })
            .await;
        }
    }
}

/// A role of this kind and its binding.
fn grant(kind: &str, name: &str, subject: &Value, rule: &Value) -> [Value; 2] {
    let metadata =
        if kind == "Role" { json!({"name": name, "namespace": "kube-system"}) } else { json!({"name": name}) };
    let role = json!({"apiGroup": "rbac.authorization.k8s.io", "kind": kind, "name": name});
    let binding = format!("{kind}Binding");
    [
        json!({"apiVersion": RBAC, "kind": kind, "metadata": metadata, "rules": [rule]}),
        json!({"apiVersion": RBAC, "kind": binding, "metadata": metadata, "roleRef": role, "subjects": [subject]}),
    ]
}
