use controller_core::{Failure, Kind, sync::Child};
use k8s_openapi::api::autoscaling::v2::{
    CrossVersionObjectReference, HorizontalPodAutoscaler, HorizontalPodAutoscalerSpec,
};

use super::{Customizer, deployment};
use crate::reason;

pub const KIND: Kind = Kind::of::<HorizontalPodAutoscaler>();

pub fn render(customizer: &Customizer) -> Result<Option<Child>, Failure> {
    let Some(scale) = customizer.scaling() else { return Ok(None) };
    let name = customizer.name();
    let invalid = |fault: &str| {
        Failure::invalid(reason::AUTOSCALER, format!("{KIND} {name}: spec.scale.hpa.maxReplicas {fault}"))
    };
    let hpa = scale.hpa.as_ref().ok_or_else(|| invalid("is not set"))?;
    let (min, max) = (hpa.min_replicas.unwrap_or(1), hpa.max_replicas);
    if max < min {
        return Err(invalid(&format!("is {max}, which is less than minReplicas, {min}")));
    }
    let mut metrics = hpa.metrics.clone().filter(|metrics| !metrics.is_empty());
    metrics.iter_mut().for_each(|metrics| metrics.sort_by(|a, b| a.type_.cmp(&b.type_)));
    Ok(Some(Child::new(&HorizontalPodAutoscaler {
        metadata: customizer.annotated_metadata(&scale.annotations),
        spec: Some(HorizontalPodAutoscalerSpec {
            scale_target_ref: CrossVersionObjectReference {
                api_version: Some(deployment::KIND.api_version.into()),
                kind: deployment::KIND.name.into(),
                name: name.into(),
            },
            min_replicas: Some(min),
            max_replicas: max,
            metrics,
            behavior: hpa.behavior.clone(),
        }),
        status: None,
    })))
}
