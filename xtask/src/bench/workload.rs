//! What is measured: the objects of each workload, and when one counts as handled.

use e2e::{Value, condition, json};

pub const NAMESPACE: &str = "bench";
pub const RESERVATIONS: &str = "kai-resource-reservation";
const PODS_A_NODE: usize = 32;
const PODS_A_GROUP: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Workload {
    WholeGpu,
    Fraction,
    Customizer,
    ComputeDomain,
    Nim,
}

/// Every name in a unit holds this, so that one unit's requests can be turned into another's.
pub fn unit_name(unit: usize) -> String {
    format!("u{unit:06}")
}

impl Workload {
    pub fn controller(self) -> &'static str {
        match self {
            Self::WholeGpu | Self::Fraction => "binder",
            Self::Customizer => "customizer-operator",
            Self::ComputeDomain => "compute-domain-controller",
            Self::Nim => "nim-deployment-operator",
        }
    }

    pub fn kind(self) -> &'static str {
        match self {
            Self::WholeGpu | Self::Fraction => "BindRequest",
            Self::Customizer => "NemoCustomizer",
            Self::ComputeDomain => "ComputeDomain",
            Self::Nim => "CompoundAINimDeployment",
        }
    }

    pub fn full_size(self) -> usize {
        if self == Self::ComputeDomain { 200 } else { 1000 }
    }

    /// Resources in a unit: the pods of a group share their reservation.
    pub fn unit_size(self) -> usize {
        if self == Self::Fraction { PODS_A_GROUP } else { 1 }
    }

    /// Flags that lift the client's rate limits, and those without which the controller does not start.
    pub fn flags(self) -> Vec<&'static str> {
        match self {
            Self::WholeGpu | Self::Fraction => vec!["--qps=100000", "--burst=100000"],
            Self::Customizer | Self::Nim => vec!["--kube-api-qps=100000", "--kube-api-burst=100000"],
            Self::ComputeDomain => vec![
                "--kube-api-qps=100000",
                "--kube-api-burst=100000",
                "--pod-name=bench",
                "--namespace=bench",
                "--image-name=example.com/dra-driver:1",
                "--log-verbosity-cd-daemon=4",
            ],
        }
    }

    pub fn is_handled(self, resource: &Value) -> bool {
        let status = &resource["status"];
        match self {
            Self::WholeGpu | Self::Fraction => status["phase"] == "Succeeded",
            Self::Customizer => status["state"] == "NotReady",
            Self::ComputeDomain => status["status"] == "Ready",
            Self::Nim => condition(resource, "Available")["reason"] == "DeploymentNotReady",
        }
    }

    pub fn node(self, unit: usize) -> String {
        format!("node-{:06}", unit * self.unit_size() / PODS_A_NODE)
    }

    /// What the first `units` units need beside their own objects.
    pub fn shared(self, units: usize) -> Vec<Value> {
        let named = |kind: &str, name: &str, field: &str, data: Value| object("v1", kind, name, json!({field: data}));
        match self {
            Self::WholeGpu | Self::Fraction => (0..units)
                .step_by(PODS_A_NODE / self.unit_size())
                .map(|unit| json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": self.node(unit)}}))
                .collect(),
            Self::Customizer => {
                let targets = "targets:\n  example/tiny@1:\n    enabled: true\n    model_path: tiny\n    num_parameters: 135000000\n";
                vec![
                    named("Secret", "database", "stringData", json!({"password": "not-a-secret"})),
                    named("Secret", "wandb", "stringData", json!({"apiKey": "none", "encryptionKey": "none"})),
                    named("ConfigMap", "training", "data", json!({"training": "container_defaults:\n  tty: false\n"})),
                    named("ConfigMap", "models", "data", json!({"customizationTargets": targets})),
                ]
            }
            Self::ComputeDomain => Vec::new(),
            Self::Nim => {
                let mut network = named("ConfigMap", "network", "data", json!({"domain-suffix": "example.com"}));
                network["metadata"]["namespace"] = "yatai-deployment".into();
                let nim = json!({"spec": {"tag": "graph:1", "image": "example.com/graph:1"}});
                vec![network, object("nvidia.com/v1alpha1", "CompoundAINim", "graph", nim)]
            }
        }
    }

    /// In order of creation. A BindRequest follows the pod that owns it.
    pub fn unit(self, unit: usize) -> Vec<Value> {
        let name = unit_name(unit);
        let resource = |api_version, spec| vec![object(api_version, self.kind(), &name, json!({"spec": spec}))];
        match self {
            Self::WholeGpu | Self::Fraction => {
                (0..self.unit_size()).flat_map(|index| self.bind(&format!("{name}-{index}"), unit)).collect()
            }
            Self::Customizer => resource("apps.nvidia.com/v1alpha1", customizer()),
            Self::ComputeDomain => {
                resource("resource.nvidia.com/v1beta1", json!({"channel": {"resourceClaimTemplate": {"name": name}}}))
            }
            Self::Nim => {
                resource("nvidia.com/v1alpha1", json!({"compoundAINim": "graph", "ingress": {"enabled": true}}))
            }
        }
    }

    fn bind(self, name: &str, unit: usize) -> [Value; 2] {
        let container = json!({"name": "job", "image": "example.com/job:1"});
        let mut pod = object("v1", "Pod", name, json!({"spec": {"schedulerName": "kai-scheduler"}}));
        pod["spec"]["containers"] = json!([container]);
        let mut spec = json!({"podName": name, "selectedNode": self.node(unit)});
        if self == Self::Fraction {
            let map = format!("{name}-gpu-0");
            let from_map = |key| json!({"name": key, "valueFrom": {"configMapKeyRef": {"name": map, "key": key}}});
            let container = &mut pod["spec"]["containers"][0];
            container["env"] = ["NVIDIA_VISIBLE_DEVICES", "RUNAI_NUM_OF_GPUS", "GPU_PORTION"].map(from_map).into();
            container["envFrom"] = json!([{"configMapRef": {"name": format!("{map}-evar")}}]);
            pod["spec"]["volumes"] = json!([{"name": "gpu", "configMap": {"name": map}}]);
            pod["metadata"]["annotations"] =
                json!({"gpu-fraction": "0.25", "runai/shared-gpu-configmap": format!("{name}-gpu")});
            spec["receivedResourceType"] = "Fraction".into();
            spec["receivedGPU"] = json!({"count": 1, "portion": "0.25"});
            spec["selectedGPUGroups"] = json!([format!("group-{}", unit_name(unit))]);
        } else {
            pod["spec"]["containers"][0]["resources"] = json!({"limits": {"nvidia.com/gpu": "1"}});
            spec["receivedResourceType"] = "Regular".into();
            spec["receivedGPU"] = json!({"count": 1, "portion": "1.00"});
        }
        [pod, object("scheduling.run.ai/v1alpha2", "BindRequest", name, json!({"spec": spec}))]
    }
}

/// A pod of another scheduler and a ConfigMap, 4 kB each.
pub fn noise(index: usize) -> [Value; 2] {
    let (name, filler) = (format!("noise-{index}"), "x".repeat(4000));
    let container =
        json!({"name": "other", "image": "example.com/other:1", "env": [{"name": "FILLER", "value": filler}]});
    [
        object("v1", "Pod", &name, json!({"spec": {"containers": [container]}})),
        object("v1", "ConfigMap", &name, json!({"data": {"filler": filler}})),
    ]
}

/// The required fields, and little else.
fn customizer() -> Value {
    let image = |name| json!({"repository": format!("example.com/{name}"), "tag": "1"});
    let endpoint = |name| json!({"endpoint": format!("http://{name}")});
    json!({
        "image": image("api"),
        "expose": {"service": {}},
        "datastore": endpoint("data"),
        "entitystore": endpoint("entities"),
        "mlflow": endpoint("mlflow"),
        "nemoDatastoreTools": {"image": "example.com/tools:1"},
        "modelDownloadJobs": {"image": "example.com/api:1", "ttlSecondsAfterFinished": 60, "pollIntervalSeconds": 30},
        "modelConfig": {"name": "models"},
        "trainingConfig": {
            "configMap": {"name": "training"},
            "image": image("trainer"),
            "modelPVC": {"create": true, "size": "10Gi", "volumeAccessMode": "ReadWriteOnce"},
            "workspacePVC": {},
        },
        "databaseConfig": {"host": "db", "databaseName": "jobs", "credentials": {"user": "api", "secretName": "database"}},
        "wandb": {"secretName": "wandb"},
    })
}

fn object(api_version: &str, kind: &str, name: &str, mut fields: Value) -> Value {
    fields["apiVersion"] = api_version.into();
    fields["kind"] = kind.into();
    fields["metadata"] = json!({"namespace": NAMESPACE, "name": name});
    fields
}
