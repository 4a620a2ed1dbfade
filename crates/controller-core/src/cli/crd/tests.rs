use std::collections::BTreeMap;
use std::sync::LazyLock;

use k8s_openapi::api::core::v1::{Container, EnvVar, PodSpec, VolumeMount};
use k8s_openapi::api::resource::v1::AllocationResult;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::{CustomResource, CustomResourceExt};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::*;

/// A sample
/// of everything.
#[derive(CustomResource, Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "Sample", namespaced)]
struct SampleSpec {
    /// Our own words.
    sidecar: Option<Container>,
    env: Option<Vec<EnvVar>>,
    first: Option<PodSpec>,
    second: Option<PodSpec>,
    allocation: Option<AllocationResult>,
    conditions: Option<Vec<Condition>>,
    amounts: Option<BTreeMap<String, Quantity>>,
    /// How much.
    #[schemars(extend("pattern" = QUANTITY))]
    size: Option<Quantity>,
    #[serde(default)]
    mode: Option<Mode>,
    count: Option<u32>,
    #[serde(flatten)]
    mount: VolumeMount,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
enum Mode {
    Fast,
    Slow,
}

static FINISHED: LazyLock<Value> = LazyLock::new(|| finish(Sample::crd()));

/// The schema at a dotted path below `spec`, where `*` steps into a list or a map.
fn at(path: &str) -> Value {
    let crd = &*FINISHED;
    let spec = &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"];
    let found = path.split('.').fold(spec, |schema, step| match step {
        "*" => schema.get("items").unwrap_or(&schema["additionalProperties"]),
        _ => &schema["properties"][step],
    });
    assert!(found.is_object(), "no schema at {path}");
    found.clone()
}

#[test]
fn nothing_is_nullable() {
    assert!(json!(Sample::crd()).to_string().contains("nullable"));
    assert!(!FINISHED.to_string().contains("null"));
    assert_eq!(at("mode"), json!({"type": "string", "enum": ["Fast", "Slow"]}));
}

#[test]
fn embedded_lists_and_objects_merge_as_in_kubernetes() {
    assert_eq!(at("sidecar.ports")["x-kubernetes-list-map-keys"], json!(["containerPort", "protocol"]));
    assert_eq!(at("sidecar.args")["x-kubernetes-list-type"], "atomic");
    assert_eq!(at("env.*.valueFrom.secretKeyRef")["x-kubernetes-map-type"], "atomic");
    assert_eq!(at("env").get("x-kubernetes-list-type"), None, "a list of our own is left as declared");
}

#[test]
fn embedded_fields_have_their_defaults_and_limits() {
    assert_eq!(at("sidecar.ports.*.protocol")["default"], "TCP");
    assert_eq!(at("env.*.valueFrom.configMapKeyRef.name")["default"], "");
    assert_eq!(at("env.*.valueFrom.configMapKeyRef")["required"], json!(["key"]));
    assert_eq!(at("env.*.name").get("default"), None);
    assert_eq!(at("conditions.*.message")["maxLength"], 32768);
    assert_eq!(at("allocation.devices.config.*.opaque.parameters")["x-kubernetes-preserve-unknown-fields"], true);
}

#[test]
fn quantities_have_a_pattern_and_ports_do_not() {
    for path in ["size", "amounts.*", "sidecar.resources.limits.*", "env.*.valueFrom.resourceFieldRef.divisor"] {
        assert_eq!(at(path)["pattern"], QUANTITY, "{path}");
    }
    assert_eq!(at("sidecar.livenessProbe.httpGet.port").get("pattern"), None);
}

#[test]
fn integers_have_formats_that_kubernetes_knows() {
    assert_eq!(at("count"), json!({"type": "integer", "format": "int64", "minimum": 0}));
}

#[test]
fn only_our_own_descriptions_remain() {
    let text = FINISHED.to_string();
    let mut descriptions: Vec<_> =
        text.split(r#""description":""#).skip(1).filter_map(|s| s.split('"').next()).collect();
    descriptions.sort_unstable();
    assert_eq!(descriptions, ["A sample of everything.", "A sample of everything.", "How much.", "Our own words."]);
}

#[test]
fn a_crd_with_two_pod_specs_fits_a_plain_apply() {
    assert!(json!(Sample::crd()).to_string().len() > APPLY_LIMIT);
    assert!(FINISHED.to_string().len() < APPLY_LIMIT);
}

#[test]
fn spec_may_be_absent_and_empty_lists_are_left_out() {
    let crd = &*FINISHED;
    assert_eq!(crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"].get("required"), None);
    assert_eq!(
        crd["spec"]["names"],
        json!({"kind": "Sample", "listKind": "SampleList", "plural": "samples", "singular": "sample"})
    );
}
