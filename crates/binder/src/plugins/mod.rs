//! The steps between reserving a pod's GPUs and binding it, which `--plugins` turns on and orders.

mod claims;
mod gpu_sharing;
mod hami_core;
mod nv_fractions;
mod selector;
mod sharer;
mod volumes;

use std::sync::Arc;

use anyhow::Result;
use controller_core::Process;
use futures::future::BoxFuture;

use crate::attempt::Attempt;
use crate::config::PluginConfig;
use crate::view::{Needs, Open};

pub(crate) trait Plugin: Send + Sync {
    fn name(&self) -> &'static str;

    /// Finds what is wrong with request or pod, without I/O and before anything is reserved.
    fn check(&self, _request: &Open, _pod: &Needs) -> Result<()> {
        Ok(())
    }

    /// Reads what the plugin needs of the cluster, before anything is reserved. Variables for the GPU container are
    /// added here, so that each ConfigMap is written once.
    fn inspect<'a>(&'a self, _attempt: &'a mut Attempt) -> BoxFuture<'a, Result<()>> {
        Box::pin(async { Ok(()) })
    }

    fn prepare<'a>(&'a self, _attempt: &'a mut Attempt) -> BoxFuture<'a, Result<()>> {
        Box::pin(async { Ok(()) })
    }

    /// Takes back what belongs to the attempt's pod, also if an earlier attempt or process made it.
    fn undo<'a>(&'a self, _attempt: &'a Attempt) -> BoxFuture<'a, Result<()>> {
        Box::pin(async { Ok(()) })
    }
}

/// The enabled plugins, in their order.
pub(crate) type Plugins = Arc<[Box<dyn Plugin>]>;

pub(crate) fn build(configs: &[PluginConfig], process: &Process) -> Plugins {
    let build = |config: &PluginConfig| -> Box<dyn Plugin> {
        match *config {
            PluginConfig::VolumeBinding { timeout } => Box::new(volumes::VolumeBinding::new(process, timeout)),
            PluginConfig::DynamicResources { timeout } => Box::new(claims::DynamicResources::new(process, timeout)),
            PluginConfig::GpuSharing { cdi, nri } => Box::new(gpu_sharing::GpuSharing { cdi, nri }),
            PluginConfig::NvFractions { cdi } => Box::new(nv_fractions::NvFractions { cdi }),
            PluginConfig::HamiCore => Box::new(hami_core::HamiCore),
        }
    };
    configs.iter().map(build).collect()
}
