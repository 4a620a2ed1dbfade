//! What Kubernetes declares about its types beyond their shape: how lists and objects merge, defaults and limits.

use serde_json::{Value, json};

use super::{QUANTITY, Schema};

/// Objects that server-side apply replaces whole.
const ATOMIC: &[&str] = &[
    "FileKeySelector",
    "LabelSelector",
    "LocalObjectReference",
    "NodeSelector",
    "NodeSelectorTerm",
    "ObjectFieldSelector",
    "ResourceFieldSelector",
    "ServiceBackendPort",
    "TypedLocalObjectReference",
];

pub(super) fn mark_type(name: &str, schema: &mut Schema) {
    if name == "LocalObjectReference" {
        make_name_optional(schema);
    }
    match name {
        "Quantity" => add(schema, json!({"pattern": QUANTITY})),
        "RawExtension" => add(schema, json!({"x-kubernetes-preserve-unknown-fields": true})),
        "ObjectMeta" => {
            // The rest is the server's, and means nothing in a template.
            if let Some(Value::Object(fields)) = schema.get_mut("properties") {
                fields.retain(|field, _| {
                    ["annotations", "finalizers", "labels", "name", "namespace"].contains(&&**field)
                });
            }
        }
        _ if ATOMIC.contains(&name) => add(schema, json!({"x-kubernetes-map-type": "atomic"})),
        _ => {}
    }
}

/// k8s-openapi requires the name of a reference, also where a type such as `SecretKeySelector` embeds one. Go does not.
fn make_name_optional(schema: &mut Schema) {
    if let Some(Value::Array(required)) = schema.get_mut("required") {
        required.retain(|field| field != "name");
        if required.is_empty() {
            schema.remove("required");
        }
    }
}

pub(super) fn mark_field(owner: &str, field: &str, schema: &mut Schema) {
    if schema.get("type").is_some_and(|kind| kind == "array") {
        match list_keys(owner, field) {
            [] => add(schema, json!({"x-kubernetes-list-type": "atomic"})),
            keys => add(schema, json!({"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": keys})),
        }
    }
    if let Some(default) = default(owner, field) {
        add(schema, json!({"default": default}));
    }
    if owner == "Condition" {
        add(schema, condition_limits(field));
    }
}

fn add(schema: &mut Schema, keywords: Value) {
    if let Value::Object(keywords) = keywords {
        schema.extend(keywords);
    }
}

fn list_keys(owner: &str, field: &str) -> &'static [&'static str] {
    match (owner, field) {
        ("Container" | "EphemeralContainer", "env") | ("ResourceRequirements", "claims") => &["name"],
        ("Container" | "EphemeralContainer", "ports") => &["containerPort", "protocol"],
        ("Container" | "EphemeralContainer", "volumeDevices") => &["devicePath"],
        ("Container" | "EphemeralContainer", "volumeMounts") => &["mountPath"],
        ("PodSpec", "containers" | "ephemeralContainers" | "initContainers" | "volumes") => &["name"],
        ("PodSpec", "imagePullSecrets" | "resourceClaims" | "schedulingGates") => &["name"],
        ("PodSpec", "hostAliases") => &["ip"],
        ("PodSpec", "topologySpreadConstraints") => &["topologyKey", "whenUnsatisfiable"],
        _ => &[],
    }
}

fn default(owner: &str, field: &str) -> Option<Value> {
    Some(match (owner, field) {
        ("LocalObjectReference", "name") | ("GRPCAction", "service") => json!(""),
        ("ContainerPort", "protocol") => json!("TCP"),
        ("DeviceToleration", "operator") => json!("Equal"),
        ("FileKeySelector", "optional") | ("AzureDiskVolumeSource", "readOnly") => json!(false),
        ("AzureDiskVolumeSource", "fsType") => json!("ext4"),
        ("ISCSIVolumeSource", "iscsiInterface") => json!("default"),
        ("RBDVolumeSource", "keyring") => json!("/etc/ceph/keyring"),
        ("RBDVolumeSource", "pool") => json!("rbd"),
        ("RBDVolumeSource", "user") => json!("admin"),
        ("ScaleIOVolumeSource", "fsType") => json!("xfs"),
        ("ScaleIOVolumeSource", "storageMode") => json!("ThinProvisioned"),
        _ => return None,
    })
}

fn condition_limits(field: &str) -> Value {
    match field {
        "message" => json!({"maxLength": 32768}),
        "observedGeneration" => json!({"minimum": 0}),
        "reason" => json!({"minLength": 1, "maxLength": 1024, "pattern": "^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$"}),
        "status" => json!({"enum": ["True", "False", "Unknown"]}),
        "type" => json!({"maxLength": 316}),
        _ => json!({}),
    }
}
