//! `CompoundAINim` and `CompoundAINimRequest`: a built image and the request to build it. Another
//! controller writes them; this one only reads.

use k8s_openapi::api::core::v1::{EnvFromSource, EnvVar, LocalObjectReference, ResourceRequirements};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{BasePodSpec, PodMetadata, unset};

/// The image and what it was built from.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[kube(
    group = "nvidia.com",
    version = "v1alpha1",
    kind = "CompoundAINim",
    plural = "compoundainims",
    namespaced,
    status = "NimStatus",
    doc = "A packaged graph whose image is built, for CompoundAINimDeployments to run."
)]
#[serde(rename_all = "camelCase")]
pub struct NimSpec {
    /// REPOSITORY:VERSION of the packaged graph.
    pub tag: String,
    /// The container image.
    pub image: String,
    /// The graph's entry service.
    #[serde(default, skip_serializing_if = "unset")]
    pub service_name: String,
    /// Secrets needed to pull the image.
    #[serde(default, skip_serializing_if = "unset")]
    pub image_pull_secrets: Vec<LocalObjectReference>,
    /// What packaged the graph.
    #[serde(default, skip_serializing_if = "unset")]
    pub context: Option<BuildContext>,
    /// The models in the package.
    #[serde(default, skip_serializing_if = "unset")]
    pub models: Vec<Model>,
}

/// What the image builder reports.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NimStatus {
    /// Whether the image can be used.
    pub ready: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BuildContext {
    /// The version of BentoML.
    #[serde(default, skip_serializing_if = "unset")]
    pub bentoml_version: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Model {
    /// NAME:VERSION of the model.
    pub tag: String,
    /// Where its files are fetched from.
    #[serde(default, skip_serializing_if = "unset")]
    pub download_url: String,
    /// The size of its files.
    #[serde(default, skip_serializing_if = "unset")]
    #[schemars(extend("pattern" = controller_core::crd::QUANTITY))]
    pub size: Option<Quantity>,
}

/// What to build, and how.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[kube(
    group = "nvidia.com",
    version = "v1alpha1",
    kind = "CompoundAINimRequest",
    plural = "compoundainimrequests",
    namespaced,
    status = "RequestStatus",
    doc = "A request to an image builder, which answers with a CompoundAINim of the same name.",
    printcolumn = r#"{"name":"Bento-Tag","type":"string","jsonPath":".spec.bentoTag"}"#,
    printcolumn = r#"{"name":"Download-Url","type":"string","jsonPath":".spec.downloadUrl"}"#,
    printcolumn = r#"{"name":"Image","type":"string","jsonPath":".spec.image"}"#,
    printcolumn = r#"{"name":"Image-Exists","type":"string","jsonPath":".status.conditions[?(@.type=='ImageExists')].status"}"#,
    printcolumn = r#"{"name":"Bento-Available","type":"string","jsonPath":".status.conditions[?(@.type=='CompoundAINimAvailable')].status"}"#,
    printcolumn = r#"{"name":"Age","type":"date","jsonPath":".metadata.creationTimestamp"}"#
)]
#[serde(rename_all = "camelCase")]
pub struct RequestSpec {
    /// REPOSITORY:VERSION of the packaged graph.
    pub bento_tag: String,
    /// Where the package is fetched from.
    #[serde(default, skip_serializing_if = "unset")]
    pub download_url: String,
    /// The graph's entry service.
    #[serde(default, skip_serializing_if = "unset")]
    pub service_name: String,
    /// The name to give the image.
    #[serde(default, skip_serializing_if = "unset")]
    pub image: String,
    /// What packaged the graph.
    #[serde(default, skip_serializing_if = "unset")]
    pub context: Option<BuildContext>,
    /// The models in the package.
    #[serde(default, skip_serializing_if = "unset")]
    pub models: Vec<Model>,
    /// Arguments of the image build.
    #[serde(default, skip_serializing_if = "unset")]
    pub build_args: Vec<String>,
    /// Lets the builder push without TLS checks.
    #[serde(default, skip_serializing_if = "unset")]
    pub oci_registry_insecure: bool,
    #[serde(flatten)]
    pub builder: BuilderOverrides,
}

// The fields of a request that are mirrored to the Yatai store.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BuilderOverrides {
    /// How long the build may take, in nanoseconds.
    #[serde(default, skip_serializing_if = "unset")]
    pub image_build_timeout: Option<i64>,
    /// Labels and annotations of the builder's pod.
    #[serde(default, skip_serializing_if = "unset")]
    pub image_builder_extra_pod_metadata: Option<PodMetadata>,
    /// Scheduling and further containers of the builder's pod.
    #[serde(default, skip_serializing_if = "unset")]
    pub image_builder_extra_pod_spec: Option<Box<BasePodSpec>>,
    /// Further environment of the builder.
    #[serde(default, skip_serializing_if = "unset")]
    pub image_builder_extra_container_env: Vec<EnvVar>,
    /// Resources of the builder.
    #[serde(default, skip_serializing_if = "unset")]
    pub image_builder_container_resources: Option<ResourceRequirements>,
    /// The Secret with the registry's credentials.
    #[serde(default, skip_serializing_if = "unset")]
    pub docker_config_json_secret_name: String,
    /// Environment sources of the container that fetches the package.
    #[serde(default, skip_serializing_if = "unset")]
    pub downloader_container_env_from: Vec<EnvFromSource>,
}

/// What the image builder reports.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RequestStatus {
    /// The progress of the build.
    pub conditions: Vec<Condition>,
}
