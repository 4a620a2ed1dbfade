//! The Deployment of either track.

use controller_core::Failure;
use k8s_openapi::api::apps::v1::{Deployment, DeploymentSpec, DeploymentStrategy, RollingUpdateDeployment};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::{Server, Track, metadata, pod};

pub fn deployment(server: &Server, track: Track) -> Result<Deployment, Failure> {
    let name = track.deployment_name(server.name);
    Ok(Deployment {
        spec: Some(DeploymentSpec {
            // Left out, the count stays with the autoscaler.
            replicas: if track == Track::Debug { Some(1) } else { server.fixed_replicas() },
            selector: LabelSelector { match_labels: Some(metadata::pod_selector(&name)), match_expressions: None },
            strategy: Some(strategy(server)),
            template: pod::template(server, track)?,
            ..Default::default()
        }),
        metadata: metadata::annotated(server, name),
        status: None,
    })
}

fn strategy(server: &Server) -> DeploymentStrategy {
    use IntOrString::Int;
    let percent = |share: u8| IntOrString::String(format!("{share}%"));
    let (surge, unavailable) = match server.spec.annotations.get("yatai.ai/deployment-strategy").map(String::as_str) {
        Some("Recreate") => return DeploymentStrategy { type_: Some("Recreate".into()), rolling_update: None },
        Some("RampedSlowRollout") => (Int(1), Int(0)),
        Some("BestEffortControlledRollout") => (Int(0), percent(20)),
        _ => (percent(25), percent(25)),
    };
    DeploymentStrategy {
        type_: Some("RollingUpdate".into()),
        rolling_update: Some(RollingUpdateDeployment { max_surge: Some(surge), max_unavailable: Some(unavailable) }),
    }
}
