//! The jobs that the API server starts.

use controller_core::crd::QUANTITY;
use k8s_openapi::{
    api::core::v1::{Affinity, EnvVar, PodAffinity, PodSecurityContext, ResourceRequirements, Toleration},
    apimachinery::pkg::api::resource::Quantity,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Image, Strings};

const WORKSPACE: &str = "/pvc/workspace";

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ConfigMapName {
    /// The name of a ConfigMap in the resource's namespace.
    #[schemars(length(min = 1))]
    pub name: String,
}

/// The tools that move files to and from NeMo Data Store.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DatastoreTools {
    /// Their image, with its tag.
    #[schemars(length(min = 1))]
    pub image: String,
}

/// The jobs that download base models.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DownloadJobs {
    /// Their image, with its tag.
    #[schemars(length(min = 1))]
    pub image: String,
    /// Has no effect: the jobs use spec.image.pullPolicy.
    #[schemars(extend("default" = "IfNotPresent", "enum" = ["Always", "IfNotPresent", "Never"]))]
    image_pull_policy: Option<String>,
    /// How long a finished job is kept.
    #[schemars(range(min = 60))]
    pub ttl_seconds_after_finished: i64,
    /// How often the API server looks at a running job.
    #[schemars(range(min = 15))]
    pub poll_interval_seconds: i64,
    /// Security context of the jobs' pods.
    pub security_context: Option<PodSecurityContext>,
    #[serde(rename = "ngcAPISecret")]
    pub ngc_api_secret: Option<NgcSecret>,
    pub hf_secret: Option<HuggingFaceSecret>,
}

/// Where the NGC API key is.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NgcSecret {
    /// The Secret's name.
    #[schemars(length(min = 1))]
    pub name: String,
    /// The key in that Secret.
    #[schemars(extend("default" = "NGC_API_KEY"))]
    pub key: String,
}

/// Where the Hugging Face token is.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HuggingFaceSecret {
    /// The Secret's name.
    #[schemars(length(min = 1))]
    pub name: String,
    /// The key in that Secret.
    #[schemars(extend("default" = "HF_TOKEN"))]
    pub key: String,
}

/// The training jobs.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Training {
    /// Their image. Its pullPolicy and pullSecrets have no effect: the jobs use those of spec.image.
    pub image: Image,
    /// The ConfigMap whose key training holds further settings. The fields here replace its top-level keys.
    pub config_map: Option<ConfigMapName>,
    /// Environment of the jobs.
    pub env: Option<Vec<EnvVar>>,
    /// Environment that sets up the network between the nodes of a job, such as NCCL's.
    pub network_config: Option<Vec<EnvVar>>,
    /// How long a finished job is kept.
    pub ttl_seconds_after_finished: Option<i64>,
    /// How many seconds a job may run.
    pub timeout: Option<i64>,
    /// Node labels that the jobs need.
    pub node_selector: Option<Strings>,
    /// Tolerations of the jobs' pods.
    pub tolerations: Option<Vec<Toleration>>,
    /// Affinity of the jobs' pods.
    pub affinity: Option<Affinity>,
    /// Deprecated: use affinity.podAffinity, which wins if both are set.
    pub pod_affinity: Option<PodAffinity>,
    /// Requests and limits of the jobs.
    pub resources: Option<ResourceRequirements>,
    /// The size of /dev/shm in the jobs' pods.
    #[schemars(extend("pattern" = QUANTITY))]
    pub shared_memory_size_limit: Option<Quantity>,
    #[serde(rename = "modelPVC")]
    pub model_pvc: ModelClaim,
    #[serde(rename = "workspacePVC")]
    pub workspace_pvc: WorkspaceClaim,
    /// Has no effect.
    #[schemars(extend("default" = "default"))]
    runai_queue: Option<String>,
}

/// The claim that holds the base models.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ModelClaim {
    /// Makes the claim if it is missing; it is then deleted with this resource. Turn this off later to keep it.
    pub create: Option<bool>,
    /// The claim's name; NAME-pvc if absent.
    pub name: Option<String>,
    /// The size of a new claim, such as 50Gi.
    pub size: Option<String>,
    /// The StorageClass of a new claim; the cluster's default if absent.
    pub storage_class: Option<String>,
    /// The access mode of a new claim, such as ReadWriteMany.
    pub volume_access_mode: Option<String>,
    /// Annotations for a new claim.
    pub annotations: Option<Strings>,
    /// Has no effect.
    sub_path: Option<String>,
}

/// The claim that the API server makes for each job.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorkspaceClaim {
    /// Its size, such as 10Gi.
    pub size: Option<String>,
    /// Its StorageClass.
    pub storage_class: Option<String>,
    /// Its access mode.
    pub volume_access_mode: Option<String>,
    /// Where a job finds it.
    #[schemars(extend("default" = WORKSPACE))]
    mount_path: Option<String>,
}

impl WorkspaceClaim {
    pub fn mount_path(&self) -> &str {
        self.mount_path.as_deref().unwrap_or(WORKSPACE)
    }
}

/// The scheduler of the training jobs.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Scheduler {
    /// It decides which kinds of job the API server makes, and has the rights for.
    #[serde(rename = "type")]
    #[schemars(extend("default" = "volcano", "enum" = ["volcano", "runai"]))]
    pub type_: Option<String>,
}
