//! `spec.expose.router.eppConfig`. It has no effect, and is declared so that manifests which carry it still apply.

use k8s_openapi::api::core::v1::{ConfigMapKeySelector, ContainerPort, EnvVar, Probe};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Image, rules};

/// An inference endpoint picker. It is accepted and has no effect.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [rules::ONE_PICKER_CONFIG]))]
pub struct EndpointPicker {
    container_spec: Container,
    config: Option<Config>,
    config_map_ref: Option<ConfigMapKeySelector>,
    ports: Option<Vec<ContainerPort>>,
    liveness_probe: Option<Probe>,
    readiness_probe: Option<Probe>,
    startup_probe: Option<Probe>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Container {
    name: String,
    image: Image,
    command: Option<Vec<String>>,
    args: Option<Vec<String>>,
    env: Option<Vec<EnvVar>>,
    working_dir: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-preserve-unknown-fields" = true))]
struct Config {
    api_version: Option<String>,
    kind: Option<String>,
    feature_gates: Option<Vec<String>>,
    plugins: Vec<Plugin>,
    scheduling_profiles: Vec<Profile>,
    saturation_detector: Option<SaturationDetector>,
    data: Option<Data>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Plugin {
    name: Option<String>,
    #[serde(rename = "type")]
    type_: String,
    #[schemars(extend("format" = "byte"))]
    parameters: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Profile {
    name: String,
    plugins: Vec<WeightedPlugin>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct WeightedPlugin {
    plugin_ref: String,
    weight: Option<i64>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SaturationDetector {
    kv_cache_util_threshold: Option<f64>,
    metrics_staleness_threshold: Option<String>,
    queue_depth_threshold: Option<i64>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Data {
    sources: Vec<Source>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Source {
    plugin_ref: String,
    extractors: Vec<Extractor>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Extractor {
    plugin_ref: String,
}
