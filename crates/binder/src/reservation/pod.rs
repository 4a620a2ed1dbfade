//! The reservation pod: it asks the device plugin for one whole GPU, so that nobody else gets it.

use std::collections::BTreeMap;

use controller_core::text;
use k8s_openapi::api::core::v1::{Container, EnvVar, EnvVarSource, ObjectFieldSelector, Pod, PodSpec, Toleration};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use crate::config::ReservationConfig;
use crate::groups::GroupKey;
use crate::names;

/// The name follows from node and group, so the API server itself refuses a second pod for a group. A `number` above 0
/// is for a replacement, or for a group whose first pod went to another.
pub(super) fn name(key: &GroupKey, number: u32) -> String {
    let first = format!("{}{:.16}", names::RESERVATION_NAME_PREFIX, text::sha256(key.to_string()));
    if number == 0 { first } else { format!("{first}-{number}") }
}

pub(super) fn render(
    config: &ReservationConfig,
    key: &GroupKey,
    name: &str,
    wanted_device: Option<&str>,
    compute_mode: Option<&str>,
) -> Pod {
    let annotations = [
        ("karpenter.sh/do-not-disrupt", Some("true")),
        (names::WANTED_DEVICE_ANNOTATION, wanted_device),
        (names::COMPUTE_MODE_ANNOTATION, compute_mode),
    ];
    let mut resources = config.pod_resources.0.clone().unwrap_or_default();
    for amounts in [&mut resources.requests, &mut resources.limits] {
        amounts.get_or_insert_default().insert("nvidia.com/gpu".into(), Quantity("1".into()));
    }
    let container = Container {
        name: "resource-reservation".into(),
        image: Some(if config.fake_gpu_nodes { "ubuntu".into() } else { config.image.clone() }),
        args: config.fake_gpu_nodes.then(|| vec!["sleep".into(), "infinity".into()]),
        image_pull_policy: Some("IfNotPresent".into()),
        env: Some(vec![from_field("POD_NAME", "metadata.name"), from_field("POD_NAMESPACE", "metadata.namespace")]),
        resources: Some(resources),
        security_context: config.container_security_context.0.clone(),
        ..Container::default()
    };
    Pod {
        metadata: ObjectMeta {
            name: Some(name.into()),
            namespace: Some(config.namespace.clone()),
            labels: Some(BTreeMap::from([
                ("app".into(), config.app_label.clone()),
                (names::GROUP_LABEL.into(), key.group.clone()),
            ])),
            annotations: Some(
                annotations.into_iter().filter_map(|(name, value)| Some((name.into(), value?.into()))).collect(),
            ),
            ..ObjectMeta::default()
        },
        spec: Some(PodSpec {
            node_name: Some(key.node.clone()),
            service_account_name: Some(config.service_account.clone()),
            runtime_class_name: Some(config.runtime_class_name.clone()).filter(|name| !name.is_empty()),
            security_context: config.pod_security_context.0.clone(),
            // It must outlast every sharer, also those that are still to come.
            tolerations: Some(vec![Toleration { operator: Some("Exists".into()), ..Toleration::default() }]),
            containers: vec![container],
            ..PodSpec::default()
        }),
        status: None,
    }
}

fn from_field(name: &str, path: &str) -> EnvVar {
    let field_ref = Some(ObjectFieldSelector { field_path: path.into(), api_version: None });
    EnvVar { name: name.into(), value: None, value_from: Some(EnvVarSource { field_ref, ..EnvVarSource::default() }) }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::config::Flags;

    fn spec(flags: &[&str]) -> Value {
        let pod = render(&Flags::of(flags).reservation, &GroupKey::new("n1", "g1"), "name", None, None);
        json!(pod.spec)
    }

    #[test]
    fn the_name_is_a_digest_of_node_and_group() {
        // printf n1/g1 | sha256sum
        assert_eq!(name(&GroupKey::new("n1", "g1"), 0), "gpu-reservation-bb8a26907a9bbf15");
    }

    #[test]
    fn unset_flags_leave_their_fields_out() {
        let spec = spec(&["--runtime-class-name=", "--resource-reservation-pod-security-context="]);
        assert_eq!((spec.get("runtimeClassName"), spec.get("securityContext")), (None, None));
        let container = &spec["containers"][0];
        assert_eq!((container.get("securityContext"), container.get("args")), (None, None));
    }

    #[test]
    fn one_gpu_is_forced_beside_the_given_resources() {
        let flag = r#"--resource-reservation-pod-resources={"limits":{"nvidia.com/gpu":"4","memory":"1Gi"}}"#;
        assert_eq!(
            spec(&[flag])["containers"][0]["resources"],
            json!({"limits": {"nvidia.com/gpu": "1", "memory": "1Gi"}, "requests": {"nvidia.com/gpu": "1"}})
        );
    }

    #[test]
    fn fake_nodes_get_a_sleeping_container() {
        let container = &spec(&["--fake-gpu-nodes"])["containers"][0];
        assert_eq!((&container["image"], &container["args"]), (&json!("ubuntu"), &json!(["sleep", "infinity"])));
    }
}
