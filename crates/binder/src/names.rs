//! Labels and annotations that the binder shares with the rest of KAI Scheduler.

/// On a reservation pod, and on a pod that shares one GPU: the group.
pub(crate) const GROUP_LABEL: &str = "runai-gpu-group";
/// Followed by the group, on a pod that shares several GPUs.
pub(crate) const GROUP_LABEL_PREFIX: &str = "runai-gpu-group/";
/// On a reservation pod: the device that it was given. Despite the name, a UUID.
pub(crate) const DEVICE_ANNOTATION: &str = "run.ai/reserve_for_gpu_index";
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
pub(crate) const BOUND_CONDITION: &str = "PodBound";
/// Our name as the source of Events and as a field manager.
pub(crate) const COMPONENT: &str = "binder";
