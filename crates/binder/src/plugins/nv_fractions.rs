//! `nvfractions`: tells NVIDIA's GPU fractioning, through the pod's annotations, a sharer's devices and memory.

use anyhow::Result;
use futures::future::BoxFuture;

use super::Plugin;
use super::sharer::{devices, gpu_container, memory_mib, portion, share};
use crate::attempt::Attempt;
use crate::names::{KAI_CONTAINER, NVIDIA_CONTAINER};
use crate::view::{Needs, Open};

pub(super) struct NvFractions {
    pub cdi: bool,
}

/// The annotations for the container's memory that the pod lacks, each with the portion of a GPU that it stands for.
fn missing_amounts(request: &Open, pod: &Needs, container: &str) -> Result<Vec<(String, f64)>> {
    let lacking = |setting| {
        let key = format!("{NVIDIA_CONTAINER}{container}.gpu-memory.{setting}");
        (!pod.container_annotations.contains_key(&key)).then_some(key)
    };
    let mut missing = Vec::new();
    if let Some(key) = lacking("request") {
        missing.push((key, share("spec.receivedGPU.portion", portion(request)?)?));
    }
    let is_limit = |key: &str| key.starts_with(KAI_CONTAINER) && key.ends_with(".gpu-memory.portion.limit");
    if let Some((source, text)) = pod.container_annotations.iter().find(|(key, _)| is_limit(key))
        && let Some(key) = lacking("limit")
    {
        missing.push((key, share(&format!("the pod's annotation {source}"), text)?));
    }
    Ok(missing)
}

impl Plugin for NvFractions {
    fn name(&self) -> &'static str {
        "nvfractions"
    }

    fn check(&self, request: &Open, pod: &Needs) -> Result<()> {
        if request.spec.is_fraction() {
            missing_amounts(request, pod, &gpu_container(pod, true)?.1.name)?;
        }
        Ok(())
    }

    fn prepare<'a>(&'a self, attempt: &'a mut Attempt) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            if !attempt.open.spec.is_fraction() {
                return Ok(());
            }
            let container = &gpu_container(&attempt.needs, true)?.1.name;
            let mut annotations =
                vec![(format!("{NVIDIA_CONTAINER}{container}.gpus.devices"), devices(attempt, self.cdi)?)];
            for (key, share) in missing_amounts(&attempt.open, &attempt.needs, container)? {
                let mib = memory_mib(attempt, share).await?;
                annotations.push((key, if mib % 1024 == 0 { format!("{}Gi", mib / 1024) } else { format!("{mib}Mi") }));
            }
            attempt.annotations.extend(annotations);
            Ok(())
        })
    }
}
