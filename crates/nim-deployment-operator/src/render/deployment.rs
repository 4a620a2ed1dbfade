//! The Deployment of either track.

use controller_core::operator::{Live, Wanted};
use controller_core::sync::Child;
use controller_core::{Failure, Kind, Object};
use k8s_openapi::api::apps::v1::{Deployment, DeploymentSpec, DeploymentStrategy, RollingUpdateDeployment};
use k8s_openapi::api::core::v1::EnvVar;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde::Deserialize;

use super::identity::{self, StoreIdentity};
use super::{Server, Sources, Track, autoscaler, metadata, pod, security};

pub const KIND: Kind = Kind::of::<Deployment>();
/// The UID that the server had before it was restored from a backup. Its pods keep that one, and so need no restart.
const FIRST_UID: &str = "nim-deployment-operator.nvidia.com/first-uid";

/// Three things come from the live production Deployment: the store's identity, the first UID, and the need to leave 0.
pub fn wanted(sources: &Sources, track: Track, live: &Live) -> Result<Wanted, Failure> {
    let server = sources.server()?;
    let sibling = match track {
        Track::Production => None,
        Track::Debug if server.tracks().contains(&track) => live.sibling(KIND, server.name),
        Track::Debug => return Ok(Wanted::Absent),
    };
    let production = if track == Track::Production { live.own() } else { sibling.as_deref() };
    let kept = production.map(|production| Kept::read(production, &server));
    let store = kept.as_ref().map_or(&sources.store, |kept| &kept.store);
    let first_uid = kept.as_ref().and_then(|kept| kept.uid.as_deref()).filter(|uid| *uid != server.uid);

    let mut deployment = deployment(&server.with_store(store).with_uid(first_uid.unwrap_or(server.uid)), track)?;
    if let Some(uid) = first_uid {
        deployment.metadata.annotations.get_or_insert_default().insert(FIRST_UID.into(), uid.into());
    }
    // An autoscaler takes 0 to mean that it is switched off, so one that is about to take over needs its minimum.
    if let Some(spec) = deployment.spec.as_mut().filter(|spec| spec.replicas.is_none())
        && kept.as_ref().is_some_and(|kept| kept.is_at_zero)
        && live.sibling(autoscaler::KIND, server.name).is_none()
    {
        spec.replicas = Some(server.replica_range.min);
    }
    Ok(Child::new(&deployment).into())
}

struct Kept {
    store: StoreIdentity,
    uid: Option<String>,
    is_at_zero: bool,
}

impl Kept {
    fn read(deployment: &Object, server: &Server) -> Self {
        let live = deployment.value();
        let containers = live["spec"]["template"]["spec"]["containers"].as_array();
        let main = containers.and_then(|containers| containers.iter().find(|container| container["name"] == "main"));
        let env = main.and_then(|main| Vec::<EnvVar>::deserialize(&main["env"]).ok()).unwrap_or_default();
        let is_uid = |variable: &&EnvVar| variable.name == identity::UID;
        let uid = match deployment.meta.controller {
            None if !server.spec.envs.iter().any(|it| is_uid(&it)) => {
                env.iter().find(is_uid).and_then(|it| it.value.clone())
            }
            _ => live["metadata"]["annotations"][FIRST_UID].as_str().map(Into::into),
        };
        Self { store: StoreIdentity::recorded_in(&env), uid, is_at_zero: live["spec"]["replicas"] == 0 }
    }
}

pub fn deployment(server: &Server, track: Track) -> Result<Deployment, Failure> {
    let (name, template) = (track.deployment_name(server.name), pod::template(server, track)?);
    if !server.options.allow_privileged {
        template.spec.iter().try_for_each(security::refuse_privileges)?;
    }
    Ok(Deployment {
        spec: Some(DeploymentSpec {
            // Left out, the count stays with the autoscaler.
            replicas: if track == Track::Debug { Some(1) } else { server.fixed_replicas() },
            selector: LabelSelector { match_labels: Some(metadata::pod_selector(&name)), match_expressions: None },
            strategy: Some(strategy(server)),
            template,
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
