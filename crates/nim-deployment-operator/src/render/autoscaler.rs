//! The HorizontalPodAutoscaler.

use controller_core::Kind;
use k8s_openapi::api::autoscaling::v2::{
    CrossVersionObjectReference, HorizontalPodAutoscaler, HorizontalPodAutoscalerSpec, MetricSpec, MetricTarget,
    ResourceMetricSource,
};

use super::{Server, list, metadata};

pub const KIND: Kind = Kind::of::<HorizontalPodAutoscaler>();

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
