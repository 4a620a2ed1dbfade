//! Labels and annotations that the binder shares with the rest of KAI Scheduler.

/// On a reservation pod, and on a pod that shares one GPU: the group.
pub(crate) const GROUP_LABEL: &str = "runai-gpu-group";
/// Followed by the group, on a pod that shares several GPUs.
pub(crate) const GROUP_LABEL_PREFIX: &str = "runai-gpu-group/";
/// On a reservation pod: the device that it was given. Despite the name, a UUID.
pub(crate) const DEVICE_ANNOTATION: &str = "run.ai/reserve_for_gpu_index";
/// On a reservation pod that replaces a lost one: the device that its group uses. With any other it holds nothing.
pub(crate) const WANTED_DEVICE_ANNOTATION: &str = "binder.gpu-controllers/wanted-device";
/// Followed by the group, on a sharer that has outlived its reservation pod: the device that it uses.
pub(crate) const SHARER_DEVICE_PREFIX: &str = "device.binder.gpu-controllers/";
pub(crate) const RESERVATION_NAME_PREFIX: &str = "gpu-reservation-";
pub(crate) const DEVICE_COUNT_ANNOTATION: &str = "gpu-fraction-num-devices";
pub(crate) const CONTAINER_ANNOTATION: &str = "gpu-fraction-container-name";
pub(crate) const CONFIG_MAP_ANNOTATION: &str = "runai/shared-gpu-configmap";
pub(crate) const RESOURCE_TYPE_ANNOTATION: &str = "received-resource-type";
pub(crate) const NUMA_ANNOTATION: &str = "kai.scheduler/numa-placement-predicted";
pub(crate) const NUMA_MEMORY_ANNOTATION: &str = "kai.scheduler/numa-memory-groups-predicted";
/// Prefixes of a pod's annotations, followed by `<container>.<setting>`.
pub(crate) const NVIDIA_CONTAINER: &str = "nvidia.com/container.";
pub(crate) const KAI_CONTAINER: &str = "kai.scheduler/container.";
/// On a reservation pod: its group's compute mode. The scheduler takes a group without it for time-sliced.
pub(crate) const COMPUTE_MODE_ANNOTATION: &str = "nvidia.com/container.resource-reservation.gpu-compute.mode";
/// On a Node: the memory of each of its GPUs, in MiB.
pub(crate) const GPU_MEMORY_LABEL: &str = "nvidia.com/gpu.memory";
pub(crate) const VISIBLE_DEVICES: &str = "NVIDIA_VISIBLE_DEVICES";
pub(crate) const CDI_PREFIX: &str = "k8s.device-plugin.nvidia.com/gpu=";
/// The reason of the Warning on pods whose GPU no reservation pod holds.
pub(crate) const UNHELD_REASON: &str = "GpuNotHeld";
/// The reason of the Warning, and of the condition, while a failed request is being repeated.
pub(crate) const DELAY_REASON: &str = "BindingDelayed";
pub(crate) const BOUND_CONDITION: &str = "PodBound";
/// Our name as the source of Events and as a field manager.
pub(crate) const COMPONENT: &str = "binder";

pub(crate) fn sharer_device_annotation(group: &str) -> String {
    format!("{SHARER_DEVICE_PREFIX}{group}")
}
