//! The BindRequest kind, through which the scheduler hands a placed pod to the binder.

use std::collections::BTreeMap;

use controller_core::crd;
use k8s_openapi::api::core::v1::ContainerExtendedResourceRequest;
use k8s_openapi::api::resource::v1::{AllocationResult, DeviceRequest};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use kube::{CustomResource, CustomResourceExt};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The CRDs of this controller.
pub fn crds() -> Vec<Value> {
    vec![crd::finish(BindRequest::crd())]
}

/// Where the scheduler has placed a pod, and what it has given to it.
#[derive(CustomResource, Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[kube(
    group = "scheduling.run.ai",
    version = "v1alpha2",
    kind = "BindRequest",
    namespaced,
    status = "BindRequestStatus",
    doc = "Asks the binder to prepare a pod's GPUs, volumes and device claims, and to bind it to a node."
)]
#[serde(rename_all = "camelCase")]
pub struct BindRequestSpec {
    /// The pod to bind, in the request's namespace.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub pod_name: String,
    /// The node to bind it to.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub selected_node: String,
    /// Fraction for a pod that shares GPUs. Regular and MigInstance are only copied to the pod.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub received_resource_type: String,
    /// How much GPU the pod gets.
    #[serde(rename = "receivedGPU", skip_serializing_if = "Option::is_none")]
    pub received_gpu: Option<ReceivedGpu>,
    /// One id for each shared GPU, in the order in which the pod sees the devices. KAI writes it up to v0.17.
    #[serde(rename = "selectedGPUGroups", default, skip_serializing_if = "Vec::is_empty")]
    pub selected_gpu_groups: Vec<String>,
    /// The shared GPUs in the same order, each with its compute mode. If there are any, selectedGPUGroups is not read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub selected_fractional_gpu_groups: Vec<FractionalGpuGroup>,
    /// The devices chosen for the pod's resource claims.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resource_claim_allocations: Vec<ClaimAllocation>,
    /// The devices chosen for extended resources that a DRA driver provides.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extended_resource_claim_allocation: Option<ExtendedAllocation>,
    /// The NUMA zones that the pod is expected to use. Only copied to the pod.
    #[serde(rename = "predictedNUMAZones", default, skip_serializing_if = "Vec::is_empty")]
    pub predicted_numa_zones: Vec<NumaZone>,
    /// The groups of NUMA nodes that the pod's memory is expected to come from. Only copied to the pod.
    #[serde(rename = "predictedNUMAMemoryGroups", default, skip_serializing_if = "Vec::is_empty")]
    pub predicted_numa_memory_groups: Vec<NumaMemoryGroup>,
    /// How many attempts may fail before the request has failed for good. One, if absent.
    // Older API servers do not hold a number to its format, so counters are read as 64 bits.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<i32>")]
    pub backoff_limit: Option<i64>,
}

impl BindRequestSpec {
    pub(crate) fn is_fraction(&self) -> bool {
        self.received_resource_type == "Fraction"
    }

    /// `None` unless the request names the group's compute mode.
    pub(crate) fn compute_mode(&self, group: &str) -> Option<&str> {
        let found = self.selected_fractional_gpu_groups.iter().find(|selected| selected.id == group)?;
        Some(found.compute_sharing_mode.as_str()).filter(|mode| !mode.is_empty())
    }
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FractionalGpuGroup {
    /// The group, which stands for one GPU of the node.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub id: String,
    /// How its pods share the GPU's processors: time-slicing, which is the default, or sm-sharing.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub compute_sharing_mode: String,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub struct ReceivedGpu {
    /// The number of devices. The binder goes by the selected groups instead.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<i64>,
    /// The share of each device, such as "0.25". Passed to the pod as written.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub portion: String,
}

// Device types have their Kubernetes schema but stay JSON, so that fields newer than this build pass through.

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub struct ClaimAllocation {
    /// An entry of the pod's spec.resourceClaims.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// What to write to the claim's status.allocation, unless it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<AllocationResult>")]
    pub allocation: Option<Value>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExtendedAllocation {
    /// What to write to the status.allocation of the claim that the binder makes.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<AllocationResult>")]
    pub allocation: Option<Value>,
    /// The spec.devices.requests of that claim.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<DeviceRequest>")]
    pub device_requests: Vec<Value>,
    /// Which request serves which container's extended resource.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<ContainerExtendedResourceRequest>")]
    pub container_mappings: Vec<Value>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub struct NumaZone {
    /// The zone's name.
    pub zone: String,
    /// The resources taken from it.
    #[schemars(with = "BTreeMap<String, Quantity>")]
    #[schemars(extend("additionalProperties" = {"x-kubernetes-int-or-string": true, "pattern": crd::QUANTITY}))]
    pub amount: BTreeMap<String, Value>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NumaMemoryGroup {
    /// The NUMA nodes of the group.
    #[serde(default)]
    pub memory_nodes: Vec<String>,
    /// The memory taken from them.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Quantity>")]
    #[schemars(extend("additionalProperties" = {"x-kubernetes-int-or-string": true, "pattern": crd::QUANTITY}))]
    pub amount: BTreeMap<String, Value>,
}

/// The outcome of the latest attempt.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BindRequestStatus {
    /// Succeeded or Failed. Absent or Pending until an attempt has ended.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub phase: String,
    /// Why the latest attempt failed.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reason: String,
    /// How many attempts have failed. Counted only if the request has a backoffLimit.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<i32>")]
    pub failed_attempts: Option<i64>,
}

impl BindRequestStatus {
    /// Whether a request with this status may still be attempted.
    pub(crate) fn is_open(&self, backoff_limit: Option<i64>) -> bool {
        match self.phase.as_str() {
            "Succeeded" => false,
            "Failed" => backoff_limit.is_some_and(|limit| self.failed_attempts.unwrap_or(0) < limit),
            _ => true,
        }
    }

    pub(crate) fn after_success(&self) -> Self {
        Self { phase: "Succeeded".into(), reason: String::new(), failed_attempts: self.failed_attempts }
    }

    pub(crate) fn after_failure(&self, reason: &str, backoff_limit: Option<i64>) -> Self {
        let before = self.failed_attempts.unwrap_or(0);
        let counted = backoff_limit.is_some_and(|limit| before < limit);
        let failed_attempts = if counted { Some(before + 1) } else { self.failed_attempts };
        Self { phase: "Failed".into(), reason: reason.into(), failed_attempts }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_a_limit_one_failure_is_final_and_uncounted() {
        let failed = BindRequestStatus::default().after_failure("no node", None);
        assert_eq!(failed.failed_attempts, None);
        assert!(!failed.is_open(None));
    }

    #[test]
    fn each_failure_counts_until_the_limit() {
        let mut status = BindRequestStatus::default();
        for attempt in 1..=3 {
            assert!(status.is_open(Some(3)));
            status = status.after_failure("no node", Some(3));
            assert_eq!(status.failed_attempts, Some(attempt));
        }
        assert!(!status.is_open(Some(3)));
    }

    #[test]
    fn a_limit_of_zero_still_allows_the_first_attempt() {
        let fresh = BindRequestStatus { phase: "Pending".into(), ..Default::default() };
        assert!(fresh.is_open(Some(0)));
        assert!(!fresh.after_failure("no node", Some(0)).is_open(Some(0)));
    }

    #[test]
    fn success_clears_the_reason_and_closes() {
        let status = BindRequestStatus::default().after_failure("no node", Some(5)).after_success();
        assert_eq!((status.reason.as_str(), status.failed_attempts), ("", Some(1)));
        assert!(!status.is_open(Some(5)));
    }
}
