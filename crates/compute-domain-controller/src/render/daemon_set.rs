//! The DaemonSet. It selects no node until the kubelet plugin labels one for the domain.

use k8s_openapi::api::apps::v1::{DaemonSet, DaemonSetSpec, DaemonSetUpdateStrategy};
use k8s_openapi::api::core::v1::{
    Container, EnvVar, EnvVarSource, ExecAction, LocalObjectReference, ObjectFieldSelector, PodResourceClaim, PodSpec,
    PodTemplateSpec, Probe, ResourceClaim, ResourceRequirements, Toleration,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, ObjectMeta};

use super::{child_metadata, daemon_name, domain_label};
use crate::config::Config;

/// The name of the daemon's program, its container and its claim.
pub const DAEMON: &str = "compute-domain-daemon";

/// The daemons' ServiceAccount, which NVIDIA's chart creates.
pub const DAEMON_ACCOUNT: &str = "compute-domain-daemon-service-account";

/// The variable that hands the feature gates to the daemon.
pub const GATES_VARIABLE: &str = "FEATURE_GATES";

/// What Kubernetes does with daemon pods that were made from another pod template.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rollout {
    /// Replaces them. This is the server's default.
    Rolling,
    /// Leaves them running.
    OnDelete,
}

pub fn daemon_set(config: &Config, uid: &str, claim_template: &str, rollout: Rollout) -> DaemonSet {
    let on_delete = || DaemonSetUpdateStrategy { type_: Some("OnDelete".into()), rolling_update: None };
    DaemonSet {
        metadata: child_metadata(uid, &config.driver_namespace, &daemon_name(uid)),
        spec: Some(DaemonSetSpec {
            selector: LabelSelector { match_labels: Some(domain_label(uid)), ..Default::default() },
            template: PodTemplateSpec {
                metadata: Some(ObjectMeta { labels: Some(domain_label(uid)), ..Default::default() }),
                spec: Some(pod(config, uid, claim_template)),
            },
            update_strategy: (rollout == Rollout::OnDelete).then(on_delete),
            ..Default::default()
        }),
        status: None,
    }
}

fn pod(config: &Config, uid: &str, claim_template: &str) -> PodSpec {
    let secrets: Vec<_> =
        config.image_pull_secrets.iter().map(|name| LocalObjectReference { name: name.clone() }).collect();
    let tolerate = |effect: &str| Toleration {
        operator: Some("Exists".into()),
        effect: Some(effect.into()),
        ..Default::default()
    };
    PodSpec {
        service_account_name: Some(DAEMON_ACCOUNT.into()),
        image_pull_secrets: (!secrets.is_empty()).then_some(secrets),
        node_selector: Some(domain_label(uid)),
        tolerations: Some(["NoSchedule", "NoExecute", "PreferNoSchedule"].map(tolerate).into()),
        resource_claims: Some(vec![PodResourceClaim {
            name: DAEMON.into(),
            resource_claim_template_name: Some(claim_template.into()),
            ..Default::default()
        }]),
        containers: vec![container(config)],
        ..Default::default()
    }
}

fn container(config: &Config) -> Container {
    Container {
        name: DAEMON.into(),
        image: Some(config.daemon_image.clone()),
        command: Some(command("run")),
        env: Some(vec![
            variable("LOG_VERBOSITY", config.daemon_verbosity.to_string()),
            variable("MAX_NODES_PER_IMEX_DOMAIN", config.max_nodes_per_imex_domain.to_string()),
            pod_field("NODE_NAME", "spec.nodeName"),
            pod_field("POD_IP", "status.podIP"),
            pod_field("POD_UID", "metadata.uid"),
            pod_field("POD_NAME", "metadata.name"),
            pod_field("POD_NAMESPACE", "metadata.namespace"),
            variable("NVIDIA_VISIBLE_DEVICES", "void".into()),
            variable(GATES_VARIABLE, config.gates.to_string()),
        ]),
        resources: Some(ResourceRequirements {
            claims: Some(vec![ResourceClaim { name: DAEMON.into(), request: None }]),
            ..Default::default()
        }),
        startup_probe: Some(probe(1, 1200)),
        liveness_probe: Some(probe(60, 20)),
        readiness_probe: Some(probe(10, 1)),
        ..Default::default()
    }
}

fn command(action: &str) -> Vec<String> {
    [DAEMON, "-v", "$(LOG_VERBOSITY)", action].map(String::from).into()
}

fn variable(name: &str, value: String) -> EnvVar {
    EnvVar { name: name.into(), value: Some(value), value_from: None }
}

/// `apiVersion` is the server's default, spelt out so that `env` can be compared exactly.
fn pod_field(name: &str, path: &str) -> EnvVar {
    let field = ObjectFieldSelector { api_version: Some("v1".into()), field_path: path.into() };
    let source = EnvVarSource { field_ref: Some(field), ..Default::default() };
    EnvVar { name: name.into(), value: None, value_from: Some(source) }
}

fn probe(period_seconds: i32, failure_threshold: i32) -> Probe {
    Probe {
        exec: Some(ExecAction { command: Some(command("check")) }),
        timeout_seconds: Some(10),
        success_threshold: Some(1),
        period_seconds: Some(period_seconds),
        failure_threshold: Some(failure_threshold),
        ..Default::default()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn with_default_flags() {
        insta::assert_json_snapshot!(daemon_set(&Config::example(), "UID", "daemons", Rollout::Rolling));
    }

    #[test]
    fn pull_secrets_keep_their_order_and_on_delete_is_spelt_out() {
        let config = Config { image_pull_secrets: vec!["second".into(), "first".into()], ..Config::example() };
        let spec = json!(daemon_set(&config, "UID", "daemons", Rollout::OnDelete).spec);
        assert_eq!(spec["template"]["spec"]["imagePullSecrets"], json!([{"name": "second"}, {"name": "first"}]));
        assert_eq!(spec["updateStrategy"], json!({"type": "OnDelete"}));
    }
}
