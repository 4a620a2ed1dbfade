//! The parts of a spec that shape a pod.

use std::borrow::Cow;

use k8s_openapi::api::core::v1::{
    Affinity, Container, ContainerPort, EnvVar, Lifecycle, LocalObjectReference, PodResourceClaim, PodSecurityContext,
    Probe, SecurityContext, Toleration, TopologySpreadConstraint, Volume, VolumeMount,
};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

use super::{StringMap, unset};

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PodMetadata {
    /// Annotations to add.
    #[serde(default, skip_serializing_if = "unset")]
    pub annotations: StringMap,
    /// Labels to add. The operator's own labels win.
    #[serde(default, skip_serializing_if = "unset")]
    pub labels: StringMap,
}

// The fields that NVIDIA's kinds and the Yatai store know.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BasePodSpec {
    /// The scheduler that places the pods.
    #[serde(default, skip_serializing_if = "unset")]
    pub scheduler_name: String,
    /// The pods' ServiceAccount.
    #[serde(default, skip_serializing_if = "unset")]
    pub service_account_name: String,
    /// The pods' PriorityClass.
    #[serde(default, skip_serializing_if = "unset")]
    pub priority_class_name: String,
    /// Labels that a node must have.
    #[serde(default, skip_serializing_if = "unset")]
    pub node_selector: StringMap,
    /// Where the pods must or should run.
    #[serde(default, skip_serializing_if = "unset")]
    pub affinity: Option<Box<Affinity>>,
    /// Taints that the pods tolerate.
    #[serde(default, skip_serializing_if = "unset")]
    pub tolerations: Vec<Toleration>,
    /// How the pods spread over zones or nodes.
    #[serde(default, skip_serializing_if = "unset")]
    pub topology_spread_constraints: Vec<TopologySpreadConstraint>,
    /// Containers to run after the operator's own.
    #[serde(default, skip_serializing_if = "unset")]
    pub containers: Vec<Container>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ServerPodSpec {
    #[serde(flatten)]
    pub base: BasePodSpec,
    /// Overrides for the server's container.
    #[serde(default, skip_serializing_if = "unset")]
    pub main_container: Option<Box<MainContainer>>,
    /// The pods' RuntimeClass.
    #[serde(default, skip_serializing_if = "unset")]
    pub runtime_class_name: String,
    /// ResourceClaims of the pod, such as a ComputeDomain's channel. Name them in resources.claims too.
    #[serde(default, skip_serializing_if = "unset")]
    pub resource_claims: Vec<PodResourceClaim>,
    /// Containers to run before the server starts.
    #[serde(default, skip_serializing_if = "unset")]
    pub init_containers: Vec<Container>,
    /// The pod's security context.
    #[serde(default, skip_serializing_if = "unset")]
    pub security_context: Option<Box<PodSecurityContext>>,
    /// How long a pod gets to finish its requests.
    #[serde(default, skip_serializing_if = "unset")]
    pub termination_grace_period_seconds: Option<i64>,
    /// Volumes to add after the operator's own.
    #[serde(default, skip_serializing_if = "unset")]
    pub volumes: Vec<Volume>,
    /// Pull secrets to add after the CompoundAINim's.
    #[serde(default, skip_serializing_if = "unset")]
    pub image_pull_secrets: Vec<LocalObjectReference>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MainContainer {
    /// Ignored: the container is always called main.
    #[serde(default, skip_serializing_if = "unset")]
    pub name: String,
    /// Replaces the CompoundAINim's image.
    #[serde(default, skip_serializing_if = "unset")]
    pub image: String,
    /// The entry point. With command or args set, neither is generated.
    #[serde(default, skip_serializing_if = "unset")]
    pub command: Option<Vec<String>>,
    /// The arguments. With command or args set, neither is generated.
    #[serde(default, skip_serializing_if = "unset")]
    pub args: Option<Vec<String>>,
    /// Holds the other probes back while a model loads.
    #[serde(default, skip_serializing_if = "unset")]
    pub startup_probe: Option<Box<Probe>>,
    /// Hooks to run after the start and before the stop.
    #[serde(default, skip_serializing_if = "unset")]
    pub lifecycle: Option<Box<Lifecycle>>,
    /// The working directory.
    #[serde(default, skip_serializing_if = "unset")]
    pub working_dir: String,
    /// Always, IfNotPresent or Never.
    #[serde(default, skip_serializing_if = "unset")]
    pub image_pull_policy: String,
    /// Laid over the computed security context, field by field.
    #[serde(default, skip_serializing_if = "unset")]
    pub security_context: Option<Box<SecurityContext>>,
    /// Ports to add. One named http sets the server's port instead.
    #[serde(default, skip_serializing_if = "unset")]
    pub ports: Vec<ContainerPort>,
    /// Mounts to add.
    #[serde(default, skip_serializing_if = "unset")]
    pub volume_mounts: Vec<VolumeMount>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MonitorExporter {
    /// Runs the sidecar and points the server's monitoring at it.
    #[serde(default, skip_serializing_if = "unset")]
    pub enabled: bool,
    /// The Fluent Bit output plugin.
    #[serde(default, skip_serializing_if = "unset")]
    pub output: String,
    /// Options of that plugin.
    #[serde(default, skip_serializing_if = "unset")]
    pub options: StringMap,
    /// Options that may come from a Secret or ConfigMap. They win over options.
    #[serde(default, skip_serializing_if = "unset")]
    pub structure_options: Vec<EnvVar>,
    /// Volumes for the sidecar: each is a path and a volume source.
    #[serde(default, skip_serializing_if = "unset")]
    pub mounts: Vec<ExporterMount>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExporterMount {
    /// Where the sidecar sees the volume.
    #[serde(default, skip_serializing_if = "unset")]
    pub path: String,
    /// Mounts it read-only.
    #[serde(default, skip_serializing_if = "unset")]
    pub read_only: bool,
    #[serde(flatten)]
    pub source: VolumeSource,
}

/// A [`Volume`] without its name, for which k8s-openapi has no type.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(transparent)]
pub struct VolumeSource(Volume);

impl VolumeSource {
    pub fn named(&self, name: String) -> Volume {
        Volume { name, ..self.0.clone() }
    }
}

impl Serialize for VolumeSource {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut volume = serde_json::to_value(&self.0).map_err(serde::ser::Error::custom)?;
        if let Value::Object(fields) = &mut volume {
            fields.remove("name");
        }
        volume.serialize(serializer)
    }
}

impl JsonSchema for VolumeSource {
    fn schema_name() -> Cow<'static, str> {
        "VolumeSource".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut schema = Volume::json_schema(generator);
        schema.remove("required");
        schema.remove("description");
        if let Some(Value::Object(properties)) = schema.get_mut("properties") {
            properties.remove("name");
        }
        schema
    }
}
