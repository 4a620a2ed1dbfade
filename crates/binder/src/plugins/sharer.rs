//! What the plugins for shared GPUs all need to know: which container gets the share, how large it is, and of what.

use std::collections::BTreeSet;

use anyhow::{Context as _, Result, ensure};

use crate::attempt::Attempt;
use crate::names;
use crate::view::{Container, Needs, Open};

const CDI_PREFIX: &str = "k8s.device-plugin.nvidia.com/gpu=";

/// The container that gets the GPU, and its place: its index, after an `i` if it is an init container.
///
/// With `by_own_annotations`, as from KAI v0.18, an `nvidia.com/container.<name>.` annotation also chooses it.
pub(super) fn gpu_container(pod: &Needs, by_own_annotations: bool) -> Result<(String, &Container)> {
    let keys = pod.container_annotations.keys().filter(|_| by_own_annotations);
    let annotated = keys.filter_map(|key| Some(key.strip_prefix(names::NVIDIA_CONTAINER)?.split_once('.')?.0));
    let named: BTreeSet<&str> = annotated.chain(pod.gpu_container.as_deref()).collect();
    ensure!(named.len() < 2, "the pod's annotations ask for a share of a GPU for several containers: {named:?}");
    let Some(name) = named.first() else {
        return Ok(("0".into(), pod.containers.first().context("the pod has no container")?));
    };
    let init = pod.init_containers.iter().enumerate().map(|(index, container)| (format!("i{index}"), container));
    let main = pod.containers.iter().enumerate().map(|(index, container)| (index.to_string(), container));
    init.chain(main).find(|(_, container)| container.name == *name).with_context(|| match pod.gpu_container {
        Some(_) => {
            format!("the pod's annotation {} is {name:?}, but it has no such container", names::CONTAINER_ANNOTATION)
        }
        None => format!("the pod has annotations {}{name}.*, but no such container", names::NVIDIA_CONTAINER),
    })
}

/// The share of each GPU, as the scheduler wrote it.
pub(super) fn portion(request: &Open) -> Result<&String> {
    let portion = &request.spec.received_gpu.as_ref().context("the request has no spec.receivedGPU")?.portion;
    ensure!(!portion.is_empty(), "the request has no spec.receivedGPU.portion");
    Ok(portion)
}

/// The reserved devices in the order of their groups, as the container runtime wants them.
pub(super) fn devices(attempt: &Attempt, cdi: bool) -> Result<String> {
    let prefix = if cdi { CDI_PREFIX } else { "" };
    let ids = attempt.reservations.iter().filter_map(|pod| pod.device());
    let devices: Vec<_> = ids.map(|id| format!("{prefix}{id}")).collect();
    ensure!(devices.len() == attempt.request.groups.len(), "the device of one of the pod's GPU groups is not known");
    Ok(devices.join(","))
}
