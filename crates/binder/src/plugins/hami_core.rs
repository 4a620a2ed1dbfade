//! `hamicore`: tells HAMi-core how much of each GPU's memory a sharer may use.

use anyhow::Result;
use futures::future::BoxFuture;

use super::Plugin;
use super::sharer::{memory_mib, portion, share};
use crate::attempt::Attempt;

pub(super) struct HamiCore;

impl Plugin for HamiCore {
    fn name(&self) -> &'static str {
        "hamicore"
    }

    /// Without its limit, the pod could take the memory of the GPU's other sharers. So a missing input fails the bind.
    fn inspect<'a>(&'a self, attempt: &'a mut Attempt) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            if attempt.open.spec.is_fraction() {
                let mib = memory_mib(attempt, share("spec.receivedGPU.portion", portion(&attempt.open)?)?).await?;
                attempt.environment.push(("CUDA_DEVICE_MEMORY_LIMIT", format!("{mib}m")));
            }
            Ok(())
        })
    }
}
