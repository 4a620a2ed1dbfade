//! `hamicore`: tells HAMi-core how much of each GPU's memory a sharer may use.

use super::Plugin;
use crate::view::{Node, Open};

pub(super) struct HamiCore;

impl Plugin for HamiCore {
    fn name(&self) -> &'static str {
        "hamicore"
    }

    fn environment(&self, request: &Open, node: &Node) -> Option<(&'static str, String)> {
        let limit = memory_limit(node.gpu_memory_mib?, &request.spec.received_gpu.as_ref()?.portion)?;
        Some(("CUDA_DEVICE_MEMORY_LIMIT", limit))
    }
}

fn memory_limit(gpu_mib: i64, portion: &str) -> Option<String> {
    let mib = gpu_mib as f64 * portion.parse::<f64>().ok()?;
    (gpu_mib > 0 && mib.is_finite() && mib >= 1.0).then(|| format!("{}m", mib as i64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_is_truncated_and_left_out_unless_positive() {
        assert_eq!(memory_limit(16383, "0.5").unwrap(), "8191m");
        assert_eq!(memory_limit(100, "0.29").unwrap(), "28m");
        for (mib, portion) in [(100, "0.001"), (0, "1"), (-100, "-1"), (100, ""), (100, "NaN"), (100, "inf")] {
            assert_eq!(memory_limit(mib, portion), None, "{mib} x {portion}");
        }
    }
}
