//! The bounds of the replica count.

use controller_core::Failure;

use crate::api::Autoscaling;
use crate::fault;

/// The autoscaler's bounds, defaults applied.
#[derive(Clone, Copy, Debug)]
pub struct ReplicaRange {
    pub min: i32,
    pub max: i32,
}

impl ReplicaRange {
    pub(super) fn of(autoscaling: Option<&Autoscaling>) -> Result<Self, Failure> {
        let (min, max) = autoscaling.map_or((0, 0), |it| (it.min_replicas, it.max_replicas));
        let min = bound("spec.autoscaling.minReplicas", min, 1)?;
        let max = bound("spec.autoscaling.maxReplicas", max, min)?;
        if max < min {
            return Err(fault::invalid(
                "spec.autoscaling.maxReplicas",
                max,
                format_args!("is below minReplicas, {min}"),
            ));
        }
        Ok(Self { min, max })
    }
}

fn bound(field: &str, value: i64, default: i32) -> Result<i32, Failure> {
    match i32::try_from(value) {
        Ok(0) => Ok(default),
        Ok(count @ 1..) => Ok(count),
        _ => Err(fault::invalid(field, value, format_args!("is not a count from 0 to {}", i32::MAX))),
    }
}
