//! The program inside a reservation pod: it reports which GPU the pod was given, and then keeps the pod alive.

use anyhow::{Context, Result, ensure};
use controller_core::{Api, Key, Patch, Rate};
use nvml_wrapper::Nvml;
use serde_json::json;
use tokio::signal::unix::{SignalKind, signal};

use crate::context::POD;
use crate::names;

/// Runs until SIGTERM or SIGINT.
pub async fn run() -> Result<()> {
    // As a container's first process it would ignore both, so the handlers come before anything slow.
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let hold = async {
        report().await?;
        std::future::pending().await
    };
    tokio::select! {
        result = hold => result,
        _ = terminate.recv() => Ok(()),
        _ = interrupt.recv() => Ok(()),
    }
}

async fn report() -> Result<()> {
    let key = Key::new(&variable("POD_NAMESPACE")?, &variable("POD_NAME")?);
    let user_agent = concat!("gpu-reservation-agent/", env!("CARGO_PKG_VERSION"));
    let api = Api::connect(None, user_agent, Rate { qps: 0.0, burst: 0 }).await?;
    let pod = api.get(POD, &key).await.with_context(|| format!("cannot read pod {key}"))?;
    let pod = pod.with_context(|| format!("pod {key} not found"))?;

    let metadata = pod.field("metadata");
    let device = match metadata["annotations"][names::DEVICE_ANNOTATION].as_str().filter(|device| !device.is_empty()) {
        Some(reported) => reported.to_owned(),
        None => {
            let device = sole_gpu()?;
            let patch = json!({"metadata": {"uid": pod.meta.uid, "annotations": {names::DEVICE_ANNOTATION: device}}});
            api.patch(POD, &key, "", Patch::Merge, &patch)
                .await
                .with_context(|| format!("cannot annotate pod {key}"))?;
            device
        }
    };
    println!("holding {device}");
    Ok(())
}

fn variable(name: &str) -> Result<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty()).with_context(|| format!("{name} is not set"))
}

fn sole_gpu() -> Result<String> {
    let nvml = Nvml::init().context("cannot start NVML: does the pod run with NVIDIA's container runtime?")?;
    let count = nvml.device_count().context("cannot count the GPUs")?;
    ensure!(count == 1, "the pod sees {count} GPUs, but must see exactly one");
    let uuid = nvml.device_by_index(0).and_then(|device| device.uuid()).context("cannot read the GPU's UUID")?;
    nvml.shutdown().context("cannot shut NVML down")?;
    Ok(uuid)
}
