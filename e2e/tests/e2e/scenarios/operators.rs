//! An operator's example is rolled out, edited, recreated and deleted.

use e2e::{Cluster, Value, items, json, name_of};
use futures::future::LocalBoxFuture;

use super::{NAMESPACE, Scenario, State, Step, recreate};

pub struct Operator {
    controller: &'static str,
    example: &'static str,
    kind: (&'static str, &'static str),
    kinds: &'static [&'static str],
    precious: &'static [&'static str],
    ready: (&'static str, &'static str),
    /// Changes the pod template, and adds or removes a child.
    edit: fn(&mut Value),
}

pub const CUSTOMIZER: Operator = Operator {
    controller: "customizer-operator",
    example: "deploy/examples/customizer-operator",
    kind: ("NemoCustomizer", "nemocustomizers"),
    kinds: &[
        "NemoCustomizer",
        "Deployment",
        "Service",
        "ConfigMap",
        "Secret",
        "ServiceAccount",
        "Role",
        "RoleBinding",
        "PersistentVolumeClaim",
        "HorizontalPodAutoscaler",
        "Ingress",
    ],
    precious: &["NemoCustomizer", "Deployment", "PersistentVolumeClaim", "Service"],
    ready: ("Ready", "Ready"),
    edit: |spec| {
        spec["env"] = json!([{"name": "EDITED", "value": "yes"}]);
        spec["replicas"] = Value::Null;
        spec["scale"] = json!({"enabled": true, "hpa": {"minReplicas": 1, "maxReplicas": 2}});
    },
};

pub const NIM: Operator = Operator {
    controller: "nim-deployment-operator",
    example: "deploy/examples/nim-deployment-operator/packaged-graph.yaml",
    kind: ("CompoundAINimDeployment", "compoundainimdeployments"),
    kinds: &[
        "CompoundAINimDeployment",
        "Deployment",
        "Service",
        "ConfigMap",
        "PersistentVolumeClaim",
        "HorizontalPodAutoscaler",
        "Ingress",
    ],
    precious: &["CompoundAINimDeployment", "Deployment", "PersistentVolumeClaim", "Service"],
    ready: ("Available", "DeploymentReady"),
    edit: |spec| {
        spec["envs"] = json!([{"name": "EDITED", "value": "yes"}]);
        spec["ingress"] = json!({"enabled": false});
    },
};

impl Operator {
    /// The first example of the operator's kind, and all the objects of other kinds.
    fn example(&self) -> (Value, Vec<Value>) {
        let mut objects = e2e::read_yaml(self.example);
        let main = objects.iter().find(|object| object["kind"] == self.kind.0).expect("an example").clone();
        for object in objects.iter_mut().filter(|o| o["metadata"]["namespace"] == main["metadata"]["namespace"]) {
            if object["kind"] != "Namespace" {
                object["metadata"]["namespace"] = json!(NAMESPACE);
            }
        }
        let (mut ours, inputs): (Vec<_>, _) = objects.into_iter().partition(|object| object["kind"] == self.kind.0);
        (ours.remove(0), inputs)
    }
}

impl Scenario for Operator {
    fn controller(&self) -> &'static str {
        self.controller
    }

    fn kind(&self) -> (&'static str, &'static str) {
        self.kind
    }

    fn kinds(&self) -> &'static [&'static str] {
        self.kinds
    }

    fn precious(&self) -> &'static [&'static str] {
        self.precious
    }

    fn act<'a>(&'a self, cluster: &'a Cluster, step: Step) -> LocalBoxFuture<'a, ()> {
        Box::pin(async move {
            let (mut main, inputs) = self.example();
            match step {
                Step::Create => {
                    cluster.add_node("node-1").await;
                    cluster.apply_all(&inputs).await;
                    cluster.apply(&main).await;
                }
                Step::Update => {
                    (self.edit)(&mut main["spec"]);
                    main["spec"].as_object_mut().unwrap().retain(|_, value| !value.is_null());
                    cluster.apply(&main).await;
                }
                Step::Recreate => recreate(cluster, &main).await,
                Step::Delete => cluster.delete(self.kind.0, NAMESPACE, name_of(&main)).await,
            }
        })
    }

    fn another<'a>(&'a self, _: &'a Cluster, name: &'a str) -> LocalBoxFuture<'a, Value> {
        let mut main = self.example().0;
        main["metadata"]["name"] = json!(name);
        Box::pin(async { main })
    }

    fn is_done(&self, step: Step, state: &State) -> bool {
        let objects = self.kinds.iter().flat_map(|kind| state.all(kind));
        let mut owners = objects.flat_map(|object| items(&object["metadata"]["ownerReferences"]));
        if step == Step::Delete {
            return state.all(self.kind.0).is_empty() && owners.next().is_none();
        }
        // The state holds an alias in place of the UID of an owner that exists.
        owners.all(|owner| e2e::text(&owner["uid"]).starts_with('<'))
            && state.all_have(self.kind.0, self.ready)
            && state.all("Deployment").iter().all(|deployment| deployment["status"]["rolledOut"] == true)
    }
}
