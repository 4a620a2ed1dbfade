//! The Deployment. Its pod template equals that of NVIDIA's operator, so that taking it over restarts no pod.

use controller_core::{
    Failure, Kind, Object,
    operator::{Live, Wanted},
    sync::Child,
    text,
};
use k8s_openapi::{
    api::{
        apps::v1::{Deployment, DeploymentSpec, DeploymentStrategy, RollingUpdateDeployment},
        core::v1::{
            ConfigMapVolumeSource, Container, ContainerPort, HTTPGetAction, KeyToPath, LocalObjectReference,
            PodSecurityContext, PodSpec, PodTemplateSpec, Probe, Volume, VolumeMount,
        },
    },
    apimachinery::pkg::{
        apis::meta::v1::{LabelSelector, ObjectMeta},
        util::intstr::IntOrString,
    },
};
use serde_json::Value;

use super::{
    Customizer, Sources, config_map,
    customizer::{over, strings},
    embedded, env, given, secret,
    service::{API_PORT_NAME, INTERNAL_PORT, INTERNAL_PORT_NAME},
};
use crate::api::{API_PORT, Strings};

pub const KIND: Kind = Kind::of::<Deployment>();

const CONFIG_VOLUME: &str = "config";
const CONFIG_HASH: &str = "apps.nvidia.com/training-config-hash";
/// Who decides the replica count: `spec`, `autoscaler` or `others`.
const REPLICAS_FROM: &str = "apps.nvidia.com/replicas-from";

/// The pod annotations that roll the pods when what they read at start-up changes.
pub struct Triggers(Strings);

impl Triggers {
    /// From our ConfigMap and Secret as they stand.
    pub fn of(config_map: &Value, secret: &Value) -> Self {
        let mut annotations = strings([(CONFIG_HASH, &text::sha256(config_map::text(config_map).unwrap_or_default()))]);
        annotations.extend(secret::changed_at(secret).map(|time| (secret::CHANGED_AT.to_owned(), time.to_owned())));
        Self(annotations)
    }
}

pub fn wanted(Sources { customizer, .. }: &Sources, live: &Live) -> Result<Wanted, Failure> {
    let sibling = |kind| live.sibling(kind, customizer.name()).map(|it| it.value()).unwrap_or_default();
    let triggers = Triggers::of(&sibling(config_map::KIND), &sibling(secret::KIND));
    Ok(render(customizer, &triggers, live.own().map(Object::value).as_ref()).into())
}

pub fn render(customizer: &Customizer, triggers: &Triggers, live: Option<&Value>) -> Child {
    let selector = strings([("app", customizer.name())]);
    let (replicas_from, replicas) = replicas(customizer, live);
    let mut annotations = customizer.annotations.clone();
    annotations.insert(REPLICAS_FROM.into(), replicas_from.into());
    Child::new(&Deployment {
        metadata: customizer.metadata(annotations),
        spec: Some(DeploymentSpec {
            replicas,
            strategy: Some(DeploymentStrategy {
                type_: Some("RollingUpdate".into()),
                rolling_update: Some(RollingUpdateDeployment {
                    max_unavailable: Some(IntOrString::String("25%".into())),
                    max_surge: Some(IntOrString::Int(0)),
                }),
            }),
            template: PodTemplateSpec {
                metadata: Some(ObjectMeta {
                    labels: Some(over(&selector, &Some(customizer.labels.clone()))),
                    annotations: Some(over(&triggers.0, &Some(customizer.annotations.clone()))),
                    ..Default::default()
                }),
                spec: Some(pod(customizer)),
            },
            selector: LabelSelector { match_labels: Some(selector), match_expressions: None },
            ..Default::default()
        }),
        status: None,
    })
}

/// Who decides the count, and the count if it is ours to set now.
fn replicas(customizer: &Customizer, live: Option<&Value>) -> (&'static str, Option<i32>) {
    let at_creation = live.is_none().then_some(1);
    match (customizer.scaling(), customizer.spec.replicas) {
        (Some(_), _) => ("autoscaler", at_creation),
        (None, Some(count)) => ("spec", Some(count)),
        // A Deployment without the annotation is being taken over, and keeps its count.
        (None, None) => match live.and_then(|live| live["metadata"]["annotations"][REPLICAS_FROM].as_str()) {
            Some("spec" | "autoscaler") => ("others", Some(1)),
            _ => ("others", at_creation),
        },
    }
}

fn pod(customizer: &Customizer) -> PodSpec {
    let spec = &customizer.spec;
    let group = Some(spec.group_id.unwrap_or(2000));
    let pull_secrets = |names: &Vec<String>| names.iter().cloned().map(|name| LocalObjectReference { name }).collect();
    PodSpec {
        service_account_name: Some(customizer.name().into()),
        runtime_class_name: given(&spec.runtime_class),
        node_selector: spec.node_selector.clone(),
        tolerations: spec.tolerations.clone(),
        affinity: embedded::affinity(&spec.affinity, &spec.pod_affinity),
        image_pull_secrets: spec.image.pull_secrets.as_ref().map(pull_secrets),
        security_context: Some(PodSecurityContext {
            run_as_user: Some(spec.user_id.unwrap_or(1000)),
            run_as_group: group,
            fs_group: group,
            ..Default::default()
        }),
        volumes: Some(vec![Volume {
            name: CONFIG_VOLUME.into(),
            config_map: Some(ConfigMapVolumeSource {
                name: customizer.name().into(),
                items: Some(vec![KeyToPath {
                    key: config_map::FILE.into(),
                    path: config_map::FILE.into(),
                    mode: None,
                }]),
                ..Default::default()
            }),
            ..Default::default()
        }]),
        containers: vec![container(customizer)],
        ..Default::default()
    }
}

fn container(customizer: &Customizer) -> Container {
    let spec = &customizer.spec;
    Container {
        name: format!("{}-ctr", customizer.name()),
        image: Some(spec.image.reference()),
        image_pull_policy: given(&spec.image.pull_policy),
        command: spec.command.clone(),
        args: spec.args.clone(),
        resources: spec.resources.clone(),
        env: Some(env::render(customizer)),
        ports: Some(vec![port(API_PORT_NAME, API_PORT), port(INTERNAL_PORT_NAME, INTERNAL_PORT)]),
        volume_mounts: Some(vec![VolumeMount {
            name: CONFIG_VOLUME.into(),
            mount_path: config_map::FOLDER.into(),
            read_only: Some(true),
            ..Default::default()
        }]),
        startup_probe: Some(Probe { initial_delay_seconds: Some(30), ..probe("/v1/health/ready", 30) }),
        readiness_probe: Some(probe("/v1/health/ready", 3)),
        liveness_probe: Some(Probe { timeout_seconds: Some(10), ..probe("/v1/health/live", 5) }),
        ..Default::default()
    }
}

fn port(name: &str, number: i32) -> ContainerPort {
    ContainerPort {
        name: Some(name.into()),
        container_port: number,
        protocol: Some("TCP".into()),
        ..Default::default()
    }
}

fn probe(path: &str, failures: i32) -> Probe {
    Probe {
        http_get: Some(HTTPGetAction {
            path: Some(path.into()),
            port: IntOrString::String(API_PORT_NAME.into()),
            ..Default::default()
        }),
        initial_delay_seconds: Some(10),
        period_seconds: Some(10),
        timeout_seconds: Some(1),
        failure_threshold: Some(failures),
        ..Default::default()
    }
}
