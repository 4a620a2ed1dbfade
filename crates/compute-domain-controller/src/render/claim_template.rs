//! The two ResourceClaimTemplates, in each version of `resource.k8s.io`.

use controller_core::Kind;
use k8s_openapi::api::resource::{v1, v1beta1, v1beta2};
use k8s_openapi::apimachinery::pkg::runtime::RawExtension;
use serde::Serialize;
use serde_json::{Value, json};

use crate::api::{API_VERSION, Channel, TARGET_LABEL};

const DRIVER: &str = "compute-domain.nvidia.com";

/// A version of `resource.k8s.io`.
#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum ClaimApi {
    /// Kubernetes 1.34 and later
    #[default]
    V1,
    /// Kubernetes 1.33
    #[value(name = "v1beta2")]
    V1beta2,
    /// Kubernetes 1.32
    #[value(name = "v1beta1")]
    V1beta1,
}

impl ClaimApi {
    pub const BY_PREFERENCE: [Self; 3] = [Self::V1, Self::V1beta2, Self::V1beta1];

    pub fn template_kind(self) -> Kind {
        match self {
            Self::V1 => Kind::of::<v1::ResourceClaimTemplate>(),
            Self::V1beta2 => Kind::of::<v1beta2::ResourceClaimTemplate>(),
            Self::V1beta1 => Kind::of::<v1beta1::ResourceClaimTemplate>(),
        }
    }
}

/// Who claims a template: the domain's daemons or the job's pods.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    Daemon,
    Workload,
}

impl Target {
    pub fn label(self) -> &'static str {
        match self {
            Self::Daemon => "Daemon",
            Self::Workload => "Workload",
        }
    }
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum ClaimTemplate {
    V1(v1::ResourceClaimTemplate),
    V1beta2(v1beta2::ResourceClaimTemplate),
    V1beta1(v1beta1::ResourceClaimTemplate),
}

/// The template that gives each daemon pod its node's IMEX device.
pub fn daemon_template(api: ClaimApi, uid: &str, namespace: &str, name: &str) -> ClaimTemplate {
    let parameters = json!({"apiVersion": API_VERSION, "domainID": uid, "kind": "ComputeDomainDaemonConfig"});
    template(api, Target::Daemon, super::child_metadata(uid, namespace, name), parameters)
}

/// The template that gives the job's pods their IMEX channel.
pub fn channel_template(api: ClaimApi, uid: &str, namespace: &str, channel: &Channel) -> ClaimTemplate {
    let parameters = json!({
        "allocationMode": channel.allocation_mode,
        "apiVersion": API_VERSION,
        "domainID": uid,
        "kind": "ComputeDomainChannelConfig",
    });
    let metadata = super::child_metadata(uid, namespace, &channel.resource_claim_template.name);
    template(api, Target::Workload, metadata, parameters)
}

/// The plugin rejects parameters that it does not know. The API server compares them as bytes on
/// every later update, so their keys must be sorted, which is how all other clients send them back.
fn template(api: ClaimApi, target: Target, mut metadata: super::ObjectMeta, parameters: Value) -> ClaimTemplate {
    metadata.labels.get_or_insert_default().insert(TARGET_LABEL.to_owned(), target.label().to_owned());
    let (request, class) = match target {
        Target::Daemon => ("daemon", "compute-domain-daemon.nvidia.com"),
        Target::Workload => ("channel", "compute-domain-default-channel.nvidia.com"),
    };
    let device_class_name = class.to_owned();

    // The three versions are separate types that differ only in where a request names its class.
    macro_rules! in_version {
        ($version:ident, $($class_field:tt)+) => {{
            let devices = $version::DeviceClaim {
                requests: Some(vec![$version::DeviceRequest { name: request.into(), $($class_field)+, ..Default::default() }]),
                config: Some(vec![$version::DeviceClaimConfiguration {
                    requests: Some(vec![request.into()]),
                    opaque: Some($version::OpaqueDeviceConfiguration {
                        driver: DRIVER.into(),
                        parameters: RawExtension(parameters),
                    }),
                }]),
                ..Default::default()
            };
            let spec = $version::ResourceClaimSpec { devices: Some(devices) };
            $version::ResourceClaimTemplate { metadata, spec: $version::ResourceClaimTemplateSpec { metadata: None, spec } }
        }};
    }
    match api {
        ClaimApi::V1 => ClaimTemplate::V1(
            in_version!(v1, exactly: Some(v1::ExactDeviceRequest { device_class_name, ..Default::default() })),
        ),
        ClaimApi::V1beta2 => ClaimTemplate::V1beta2(
            in_version!(v1beta2, exactly: Some(v1beta2::ExactDeviceRequest { device_class_name, ..Default::default() })),
        ),
        ClaimApi::V1beta1 => ClaimTemplate::V1beta1(in_version!(v1beta1, device_class_name: Some(device_class_name))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::{AllocationMode, TemplateName};

    fn channel() -> Channel {
        Channel { resource_claim_template: TemplateName { name: "123".into() }, allocation_mode: AllocationMode::All }
    }

    #[test]
    fn both_templates() {
        let daemon = daemon_template(ClaimApi::V1, "UID", "driver", "daemons");
        insta::assert_json_snapshot!([daemon, channel_template(ClaimApi::V1, "UID", "team", &channel())]);
    }

    #[test]
    fn versions_differ_only_in_where_the_class_is_named() {
        let [mut wanted, v1beta2, v1beta1] =
            ClaimApi::BY_PREFERENCE.map(|api| json!(channel_template(api, "UID", "team", &channel())));
        wanted["apiVersion"] = json!("resource.k8s.io/v1beta2");
        assert_eq!(v1beta2, wanted);
        wanted["apiVersion"] = json!("resource.k8s.io/v1beta1");
        wanted["spec"]["spec"]["devices"]["requests"] =
            json!([{"name": "channel", "deviceClassName": "compute-domain-default-channel.nvidia.com"}]);
        assert_eq!(v1beta1, wanted);
    }

    #[test]
    fn parameters_are_compact_with_sorted_keys() {
        let sent = serde_json::to_string(&channel_template(ClaimApi::V1, "UID", "team", &channel())).unwrap();
        let parameters = r#"{"allocationMode":"All","apiVersion":"resource.nvidia.com/v1beta1","domainID":"UID","kind":"ComputeDomainChannelConfig"}"#;
        assert!(sent.contains(parameters), "{sent}");
    }
}
