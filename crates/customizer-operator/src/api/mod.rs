//! The `NemoCustomizer` kind.
//!
//! The API server applies a default only where the field's parent exists. So a field with a default is an `Option`
//! here, and the method of the same name gives the value in force.

mod expose;
mod picker;
mod rules;
mod services;
mod training;

use std::collections::BTreeMap;

use controller_core::{Kind, conditions::Condition, crd};
use k8s_openapi::api::{
    autoscaling::v2::{HorizontalPodAutoscalerBehavior, MetricSpec},
    core::v1::{Affinity, EnvVar, PodAffinity, ResourceRequirements, Toleration},
};
use kube::{CustomResource, CustomResourceExt};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::{expose::*, rules::RULES, services::*, training::*};

pub const KIND: Kind = Kind::new("apps.nvidia.com/v1alpha1", "NemoCustomizer", "nemocustomizers");

const PROMETHEUS_DURATION: &str =
    "^(0|(([0-9]+)y)?(([0-9]+)w)?(([0-9]+)d)?(([0-9]+)h)?(([0-9]+)m)?(([0-9]+)s)?(([0-9]+)ms)?)$";

pub type Strings = BTreeMap<String, String>;

pub fn crds() -> Vec<Value> {
    vec![crd::finish(NemoCustomizer::crd())]
}

/// A NeMo Customizer API server, and the settings of the fine-tuning jobs that it starts.
#[derive(Clone, Debug, CustomResource, Deserialize, Serialize, JsonSchema)]
#[kube(
    group = "apps.nvidia.com",
    version = "v1alpha1",
    kind = "NemoCustomizer",
    namespaced,
    status = "Status",
    printcolumn = r#"{"name": "Status", "type": "string", "jsonPath": ".status.state"}"#,
    printcolumn = r#"{"name": "Age", "type": "date", "format": "date-time", "jsonPath": ".metadata.creationTimestamp"}"#
)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [rules::ONE_INGRESS, rules::REPLICAS_OR_SCALE]))]
pub struct Spec {
    /// The API server's image. Its pull policy and pull secrets also serve the download and training jobs.
    pub image: Image,
    /// Replaces the image's entry point.
    pub command: Option<Vec<String>>,
    /// Replaces the image's arguments.
    pub args: Option<Vec<String>>,
    /// Environment of the API server. An entry replaces the operator's own of the same name.
    pub env: Option<Vec<EnvVar>>,
    /// Requests and limits of the API server.
    pub resources: Option<ResourceRequirements>,
    /// Node labels that the API server's pods need.
    pub node_selector: Option<Strings>,
    /// Tolerations of the API server's pods.
    pub tolerations: Option<Vec<Toleration>>,
    /// Affinity of the API server's pods.
    pub affinity: Option<Affinity>,
    /// Deprecated: use affinity.podAffinity, which wins if both are set.
    pub pod_affinity: Option<PodAffinity>,
    /// Labels for every child and for the pods.
    pub labels: Option<Strings>,
    /// Annotations for the pods, the Deployment, the Service, the routes, the autoscaler and the ServiceMonitor.
    pub annotations: Option<Strings>,
    /// A fixed number of pods. Without it and without scale.enabled, the count starts at 1 and is left to others.
    #[schemars(range(min = 1))]
    pub replicas: Option<i32>,
    /// The user that the API server runs as; 1000 if absent.
    #[serde(rename = "userID")]
    pub user_id: Option<i64>,
    /// The group that the API server runs as and that owns its volumes; 2000 if absent.
    #[serde(rename = "groupID")]
    pub group_id: Option<i64>,
    /// RuntimeClass of the API server's pods.
    pub runtime_class: Option<String>,
    pub expose: Option<Expose>,
    pub scale: Option<Scale>,
    pub metrics: Option<Metrics>,
    /// Where NeMo Data Store is.
    pub datastore: Endpoint,
    /// Where NeMo Entity Store is.
    pub entitystore: Endpoint,
    /// Where the MLflow tracking server is.
    pub mlflow: Endpoint,
    pub nemo_datastore_tools: DatastoreTools,
    pub model_download_jobs: DownloadJobs,
    /// The ConfigMap with the keys customizationTargets and customizationConfigTemplates, or the older models.
    pub model_config: ConfigMapName,
    pub training_config: Training,
    pub scheduler: Option<Scheduler>,
    pub otel: Option<Otel>,
    pub database_config: Database,
    pub wandb: Wandb,
}

/// A container image.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Image {
    /// The image's name, without a tag.
    pub repository: String,
    /// The image's tag.
    pub tag: String,
    /// Always, IfNotPresent or Never.
    pub pull_policy: Option<String>,
    /// Names of Secrets that hold registry logins.
    pub pull_secrets: Option<Vec<String>>,
}

impl Image {
    pub fn reference(&self) -> String {
        format!("{}:{}", self.repository, self.tag)
    }
}

/// Autoscaling of the API server.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Scale {
    /// Makes a HorizontalPodAutoscaler, which then owns the replica count.
    pub enabled: Option<bool>,
    /// Annotations for the autoscaler.
    pub annotations: Option<Strings>,
    pub hpa: Option<Hpa>,
}

/// The autoscaler's settings.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Hpa {
    /// The fewest pods.
    #[schemars(range(min = 1), extend("default" = 1))]
    pub min_replicas: Option<i32>,
    /// The most pods.
    pub max_replicas: i32,
    /// What to scale on.
    pub metrics: Option<Vec<MetricSpec>>,
    /// How fast to scale up and down.
    pub behavior: Option<HorizontalPodAutoscalerBehavior>,
}

/// Scraping by Prometheus.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Metrics {
    /// Makes a ServiceMonitor, which needs the Prometheus Operator's CRD.
    pub enabled: Option<bool>,
    pub service_monitor: Option<Monitor>,
}

/// The ServiceMonitor's settings.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Monitor {
    /// Labels for the ServiceMonitor, such as those that a Prometheus selects by.
    pub additional_labels: Option<Strings>,
    /// Annotations for the ServiceMonitor.
    pub annotations: Option<Strings>,
    /// Time between scrapes, such as 30s.
    #[schemars(extend("pattern" = PROMETHEUS_DURATION))]
    pub interval: Option<String>,
    /// How long a scrape may take.
    #[schemars(extend("pattern" = PROMETHEUS_DURATION))]
    pub scrape_timeout: Option<String>,
}

/// What the operator last saw.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    /// Ready, NotReady or Failed.
    pub state: Option<String>,
    /// How many of the Deployment's pods are available.
    pub available_replicas: Option<i32>,
    /// The conditions Ready and Failed.
    pub conditions: Option<Vec<Condition>>,
}
