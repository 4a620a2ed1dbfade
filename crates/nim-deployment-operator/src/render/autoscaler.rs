//! The HorizontalPodAutoscaler.

use controller_core::Failure;
use k8s_openapi::api::autoscaling::v2::{
    CrossVersionObjectReference, HorizontalPodAutoscaler, HorizontalPodAutoscalerSpec, MetricSpec, MetricTarget,
    ResourceMetricSource,
};

use super::{Server, list, metadata};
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

pub fn autoscaler(server: &Server) -> Option<HorizontalPodAutoscaler> {
    if server.fixed_replicas().is_some() {
        return None;
    }
    let given = server.spec.autoscaling.as_deref();
    Some(HorizontalPodAutoscaler {
        metadata: metadata::annotated(server, server.name),
        spec: Some(HorizontalPodAutoscalerSpec {
            scale_target_ref: CrossVersionObjectReference {
                api_version: Some("apps/v1".into()),
                kind: "Deployment".into(),
                name: server.name.into(),
            },
            min_replicas: Some(server.replica_range.min),
            max_replicas: server.replica_range.max,
            metrics: given.and_then(|it| list(it.metrics.clone())).or_else(|| Some(vec![cpu_utilization(80)])),
            behavior: given.and_then(|it| it.behavior.clone()),
        }),
        status: None,
    })
}

fn cpu_utilization(percent: i32) -> MetricSpec {
    let target = MetricTarget { type_: "Utilization".into(), average_utilization: Some(percent), ..Default::default() };
    MetricSpec {
        type_: "Resource".into(),
        resource: Some(ResourceMetricSource { name: "cpu".into(), target }),
        ..Default::default()
    }
}
