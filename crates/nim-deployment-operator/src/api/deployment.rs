//! `CompoundAINimDeployment`: one inference server.

use std::collections::BTreeMap;

use k8s_openapi::api::autoscaling::v2::{HorizontalPodAutoscalerBehavior, MetricSpec};
use k8s_openapi::api::core::v1::{EnvVar, Probe, ResourceClaim};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{MonitorExporter, PodMetadata, ServerPodSpec, StringMap, unset};

/// The server to run and how to reach it.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[kube(
    group = "nvidia.com",
    version = "v1alpha1",
    kind = "CompoundAINimDeployment",
    plural = "compoundainimdeployments",
    namespaced,
    status = "ServerStatus",
    doc = "An inference server, with its Deployment, Service, autoscaler and route.",
    printcolumn = r#"{"name":"Nim","type":"string","jsonPath":".spec.compoundAINim"}"#,
    printcolumn = r#"{"name":"Available","type":"string","jsonPath":".status.conditions[?(@.type=='Available')].status"}"#,
    printcolumn = r#"{"name":"Ready","type":"integer","jsonPath":".status.service.readyReplicas"}"#,
    printcolumn = r#"{"name":"URL","type":"string","jsonPath":".status.url"}"#,
    printcolumn = r#"{"name":"Age","type":"date","jsonPath":".metadata.creationTimestamp"}"#
)]
#[serde(rename_all = "camelCase")]
pub struct ServerSpec {
    /// The CompoundAINim in this namespace that gives the image. Optional with extraPodSpec.mainContainer.image.
    #[serde(default, skip_serializing_if = "unset", rename = "compoundAINim")]
    pub nim: String,
    /// CompoundAI (the default) starts a packaged graph beside its sidecars. Generic runs any server image as it is.
    #[serde(default, skip_serializing_if = "unset")]
    pub runtime: Option<Runtime>,
    /// The service of the packaged graph to start.
    #[serde(default, skip_serializing_if = "unset")]
    pub service_name: String,
    /// Switches and settings, such as yatai.ai/enable-debug-mode. A switch is on when exactly "true". Copied to no child.
    #[serde(default, skip_serializing_if = "unset")]
    pub annotations: StringMap,
    /// Stored without effect. To label pods, use extraPodMetadata.
    #[serde(default, skip_serializing_if = "unset")]
    pub labels: StringMap,
    /// Stored without effect.
    #[serde(default, skip_serializing_if = "unset")]
    pub run_mode: Option<RunMode>,
    /// CPU, memory, GPUs and claims of the server's container.
    #[serde(default, skip_serializing_if = "unset")]
    pub resources: Option<Box<Resources>>,
    /// A fixed number of pods in place of an autoscaler. Ignored while autoscaling.enabled is true.
    #[schemars(range(min = 0))]
    #[serde(default, skip_serializing_if = "unset")]
    pub replicas: Option<i32>,
    /// The HorizontalPodAutoscaler, which exists unless replicas is in force.
    #[serde(default, skip_serializing_if = "unset")]
    pub autoscaling: Option<Box<Autoscaling>>,
    /// The server's environment. The first entry of each name wins, and PORT sets the server's port (default 3000).
    #[serde(default, skip_serializing_if = "unset")]
    pub envs: Vec<EnvVar>,
    /// A Secret whose keys become environment variables of the server.
    #[serde(default, skip_serializing_if = "unset")]
    pub env_from_secret: String,
    /// A PersistentVolumeClaim to mount, and optionally to create.
    #[serde(default, skip_serializing_if = "unset")]
    pub pvc: Option<Box<Claim>>,
    /// The memory-backed volume at /dev/shm.
    #[serde(default, skip_serializing_if = "unset")]
    pub shared_memory: Option<SharedMemory>,
    /// Other services of the graph that this one calls, by their name in the graph.
    #[serde(default, skip_serializing_if = "unset")]
    pub external_services: BTreeMap<String, ExternalService>,
    /// How the server is published outside the cluster.
    #[serde(default, skip_serializing_if = "unset")]
    pub ingress: Box<Publishing>,
    /// A sidecar that ships prediction logs.
    #[serde(default, skip_serializing_if = "unset")]
    pub monitor_exporter: Option<Box<MonitorExporter>>,
    /// Labels for the pods, and annotations for the pods and most other children.
    #[serde(default, skip_serializing_if = "unset")]
    pub extra_pod_metadata: Option<PodMetadata>,
    /// Scheduling, further containers and volumes, and overrides for the server's container.
    #[serde(default, skip_serializing_if = "unset")]
    pub extra_pod_spec: Option<Box<ServerPodSpec>>,
    /// Replaces the server's default liveness probe.
    #[serde(default, skip_serializing_if = "unset")]
    pub liveness_probe: Option<Box<Probe>>,
    /// Replaces the server's default readiness probe.
    #[serde(default, skip_serializing_if = "unset")]
    pub readiness_probe: Option<Box<Probe>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
pub enum Runtime {
    CompoundAI,
    Generic,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunMode {
    /// Stored without effect.
    #[serde(default, skip_serializing_if = "unset")]
    pub standalone: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Resources {
    /// What the container is guaranteed. With runtime CompoundAI the defaults are 300m and 500Mi.
    #[serde(default, skip_serializing_if = "unset")]
    pub requests: Option<ResourceAmounts>,
    /// What the container may use. With runtime CompoundAI the defaults are 500m and 1Gi.
    #[serde(default, skip_serializing_if = "unset")]
    pub limits: Option<ResourceAmounts>,
    /// Entries of extraPodSpec.resourceClaims that the container uses.
    #[serde(default, skip_serializing_if = "unset")]
    pub claims: Vec<ResourceClaim>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ResourceAmounts {
    /// Cores, such as "2" or "500m".
    #[serde(default, skip_serializing_if = "unset")]
    pub cpu: String,
    /// Bytes, such as "16Gi".
    #[serde(default, skip_serializing_if = "unset")]
    pub memory: String,
    /// Whole GPUs. Becomes the limit nvidia.com/gpu.
    #[serde(default, skip_serializing_if = "unset")]
    pub gpu: String,
    /// Further resources, by their Kubernetes names.
    #[serde(default, skip_serializing_if = "unset")]
    pub custom: StringMap,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Autoscaling {
    /// Makes the autoscaler outrank spec.replicas. Without spec.replicas it exists either way.
    #[serde(default, skip_serializing_if = "unset")]
    pub enabled: bool,
    /// The fewest pods. Absent or 0 means 1.
    #[serde(default, skip_serializing_if = "unset")]
    pub min_replicas: i64,
    /// The most pods. Absent or 0 means minReplicas.
    #[serde(default, skip_serializing_if = "unset")]
    pub max_replicas: i64,
    /// How fast to scale up and down.
    #[serde(default, skip_serializing_if = "unset")]
    pub behavior: Option<HorizontalPodAutoscalerBehavior>,
    /// What to scale on. The default is 80% CPU utilisation.
    #[serde(default, skip_serializing_if = "unset")]
    pub metrics: Vec<MetricSpec>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Claim {
    /// Creates the claim if it is missing. It then goes with this object, unless create is unset first.
    #[serde(default, skip_serializing_if = "unset")]
    pub create: bool,
    /// The claim's name. The default is this object's name.
    #[serde(default, skip_serializing_if = "unset")]
    pub name: String,
    /// The storage class of a created claim. The default is the cluster's.
    #[serde(default, skip_serializing_if = "unset")]
    pub storage_class: String,
    /// The size of a created claim.
    #[serde(default, skip_serializing_if = "unset")]
    #[schemars(extend("pattern" = controller_core::crd::QUANTITY))]
    pub size: Option<Quantity>,
    /// The access mode of a created claim. The default is ReadWriteOnce.
    #[serde(default, skip_serializing_if = "unset")]
    pub volume_access_mode: String,
    /// Where the server sees the volume. The default is /pvc.
    #[serde(default, skip_serializing_if = "unset")]
    pub mount_point: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SharedMemory {
    /// Leaves the volume out.
    #[serde(default, skip_serializing_if = "unset")]
    pub disabled: bool,
    /// The default is half the memory limit, or 8Gi for a Generic server without one.
    #[serde(default, skip_serializing_if = "unset")]
    #[schemars(extend("pattern" = controller_core::crd::QUANTITY))]
    pub size: Option<Quantity>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExternalService {
    /// "name" for another CompoundAINimDeployment in this namespace, or "nova" for a nova:// address.
    #[serde(default, skip_serializing_if = "unset")]
    pub deployment_selector_key: String,
    /// That name or address.
    #[serde(default, skip_serializing_if = "unset")]
    pub deployment_selector_value: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Publishing {
    /// Creates a route: an Ingress, unless useVirtualService or gateway is set.
    #[serde(default, skip_serializing_if = "unset")]
    pub enabled: bool,
    /// Publishes through an Istio VirtualService.
    #[serde(default, skip_serializing_if = "unset")]
    pub use_virtual_service: bool,
    /// Publishes through a Gateway API HTTPRoute with this parent.
    #[serde(default, skip_serializing_if = "unset")]
    pub gateway: Option<GatewayReference>,
    /// Text put in front of the host name.
    #[serde(default, skip_serializing_if = "unset")]
    pub host_prefix: String,
    /// The host name before the suffix. The default is NAME-NAMESPACE, or NAME for a VirtualService.
    #[serde(default, skip_serializing_if = "unset")]
    pub host: String,
    /// The host name's domain. The default is domain-suffix of the network ConfigMap.
    #[serde(default, skip_serializing_if = "unset")]
    pub host_suffix: String,
    /// Overrides ingress-class of the network ConfigMap.
    #[serde(default, skip_serializing_if = "unset")]
    pub ingress_controller_class_name: String,
    /// Overrides istio-gateway of the network ConfigMap.
    #[serde(default, skip_serializing_if = "unset")]
    pub virtual_service_gateway: String,
    /// Annotations of the route.
    #[serde(default, skip_serializing_if = "unset")]
    pub annotations: StringMap,
    /// Labels of the route.
    #[serde(default, skip_serializing_if = "unset")]
    pub labels: StringMap,
    /// TLS for an Ingress, whatever the network ConfigMap says.
    #[serde(default, skip_serializing_if = "unset")]
    pub tls: Option<Tls>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GatewayReference {
    /// The Gateway's name.
    pub name: String,
    /// The Gateway's namespace. The default is this object's.
    #[serde(default, skip_serializing_if = "unset")]
    pub namespace: String,
    /// One listener of the Gateway.
    #[serde(default, skip_serializing_if = "unset")]
    pub section_name: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Tls {
    /// The Secret that holds the certificate.
    #[serde(default, skip_serializing_if = "unset")]
    pub secret_name: String,
}

/// What the operator last saw.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ServerStatus {
    /// Available says whether the server answers, and if not, why.
    pub conditions: Vec<Condition>,
    /// The labels that select the server's pods.
    #[serde(default, skip_serializing_if = "unset")]
    pub pod_selector: StringMap,
    /// The generation that this status describes.
    #[serde(default, skip_serializing_if = "unset")]
    pub observed_generation: Option<i64>,
    /// The Deployment's pod counts.
    #[serde(default, skip_serializing_if = "unset")]
    pub service: Option<PodCounts>,
    /// Where the server is reached: its route, or else its Service.
    #[serde(default, skip_serializing_if = "unset")]
    pub url: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct PodCounts {
    /// Pods of any version.
    pub replicas: i32,
    /// Pods of the current version.
    pub updated_replicas: i32,
    /// Pods that pass their readiness probes.
    pub ready_replicas: i32,
    /// Pods that count as available.
    pub available_replicas: i32,
}
