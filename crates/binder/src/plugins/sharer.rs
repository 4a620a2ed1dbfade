//! What the plugins for shared GPUs all need to know: which container gets the share, how large it is, and of what.

use std::collections::BTreeSet;

use anyhow::{Context as _, Result, ensure};
use controller_core::Key;

use crate::attempt::Attempt;
use crate::names;
use crate::view::{Container, Needs, Node, Open};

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
    let prefix = if cdi { names::CDI_PREFIX } else { "" };
    let ids = attempt.assignments.iter().map(|assignment| &assignment.device);
    let devices: Vec<_> = ids.map(|id| format!("{prefix}{id}")).collect();
    ensure!(devices.len() == attempt.request.groups.len(), "the device of one of the pod's GPU groups is not known");
    Ok(devices.join(","))
}

/// A portion of a GPU, from the `text` of `field`.
pub(super) fn share(field: &str, text: &str) -> Result<f64> {
    let share = text.parse().ok().filter(|share: &f64| share.is_finite() && *share > 0.0);
    share.with_context(|| format!("{field} is {text:?}, not a positive number"))
}

/// That share of the memory of one of the node's GPUs, in MiB.
pub(super) async fn memory_mib(attempt: &Attempt, share: f64) -> Result<i64> {
    let (ctx, key) = (&attempt.ctx, Key::cluster(&attempt.request.node));
    let of = |node: Option<&Node>| share_of(node.and_then(|node| node.gpu_memory.as_deref()), share);
    if let Ok(mib) = of(ctx.nodes.get(&key).as_deref()) {
        return Ok(mib);
    }
    // GPU feature discovery may just have labelled the node.
    let live = ctx.read(&ctx.nodes, &key).await?;
    of(live.as_deref()).with_context(|| format!("the pod's GPU memory cannot be limited on node {key}"))
}

fn share_of(label: Option<&str>, share: f64) -> Result<i64> {
    let label = label.with_context(|| format!("it has no label {}", names::GPU_MEMORY_LABEL))?;
    let whole = label.parse::<i64>().ok().filter(|mib| *mib > 0);
    let whole =
        whole.with_context(|| format!("its label {} is {label:?}, not a number of MiB", names::GPU_MEMORY_LABEL))?;
    let mib = (whole as f64 * share) as i64;
    ensure!(mib > 0, "{share} of a GPU of {whole} MiB is less than 1 MiB");
    Ok(mib)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_memory_is_truncated_and_must_be_positive() {
        let mib = |label, portion| share("portion", portion).and_then(|share| share_of(Some(label), share)).ok();
        assert_eq!([mib("16383", "0.5"), mib("100", "0.29")], [Some(8191), Some(28)]);
        for (label, portion) in
            [("100", "0.001"), ("0", "1"), ("-100", "-1"), ("80Gi", "1"), ("100", "NaN"), ("100", "inf")]
        {
            assert_eq!(mib(label, portion), None, "{label} x {portion}");
        }
    }
}
