//! What the API server adds to, and leaves out of, the objects that we send.

use serde_json::{Map, Value};

/// Whether the server drops this field, or takes it for unset. Most zeros are values: `runAsUser: 0` is root.
pub(super) fn is_unset(field: &str, value: &Value) -> bool {
    const PLAIN: [&str; 14] = [
        "failureThreshold",
        "hostIPC",
        "hostNetwork",
        "hostPID",
        "hostPort",
        "initialDelaySeconds",
        "nodePort",
        "periodSeconds",
        "readOnly",
        "stdin",
        "stdinOnce",
        "successThreshold",
        "timeoutSeconds",
        "tty",
    ];
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        // These two say something by being there.
        Value::Object(_) if field == "emptyDir" || field.ends_with("Selector") && field != "nodeSelector" => false,
        Value::Object(fields) => fields.iter().all(|(name, value)| !is_free_form(field) && is_unset(name, value)),
        Value::Bool(_) | Value::Number(_) => (*value == false || *value == 0) && PLAIN.contains(&field),
    }
}

/// Whether sending this field is the same as leaving it out. Stricter than [`is_unset`]: `affinity: {}` asks for nothing,
/// but the server keeps it, and so it makes a different pod template.
pub(super) fn is_dropped(parent: &Map<String, Value>, field: &str, value: &Value) -> bool {
    let always_there = matches!(field, "metadata" | "status" | "resources" | "limits" | "requests")
        || (field == "securityContext" && parent.contains_key("containers"));
    is_unset(field, value) && (!value.is_object() || always_there || is_free_form(field))
}

/// Maps whose keys are the user's, where an empty string is a value and nothing is defaulted.
pub(super) fn is_free_form(field: &str) -> bool {
    matches!(field, "labels" | "annotations" | "data" | "binaryData" | "matchLabels" | "nodeSelector" | "selector")
}

/// Whether the server would fill in this value, were the field left out of `parent`.
pub(super) fn is_default(parent: &Map<String, Value>, field: &str, value: &Value) -> bool {
    let sibling = |name: &str| parent.get(name).unwrap_or(&Value::Null);
    match field {
        "apiGroup" => value == "rbac.authorization.k8s.io",
        "apiVersion" => value == "v1" && parent.contains_key("fieldPath"),
        "defaultMode" => value == 0o644,
        "divisor" => value == "0",
        "dnsPolicy" => value == "ClusterFirst",
        "expirationSeconds" => value == 3600,
        "failureThreshold" => value == 3,
        "group" => value == "gateway.networking.k8s.io",
        "imagePullPolicy" => value == pull_policy(sibling("image").as_str().unwrap_or_default()),
        "kind" => value == "Gateway" || value == "Service",
        "minReplicas" | "successThreshold" | "timeoutSeconds" | "weight" => value == 1,
        "path" => value == "/" && parent.contains_key("port"),
        "periodSeconds" => value == 10,
        "protocol" => value == "TCP",
        "restartPolicy" => value == "Always" && parent.contains_key("containers"),
        "schedulerName" => value == "default-scheduler",
        "scheme" => value == "HTTP",
        "serviceAccount" => value == sibling("serviceAccountName"),
        "terminationGracePeriodSeconds" => value == 30,
        "terminationMessagePath" => value == "/dev/termination-log",
        "terminationMessagePolicy" => value == "File",
        "volumeMode" => value == "Filesystem",
        _ => false,
    }
}

fn pull_policy(image: &str) -> &'static str {
    let last = image.rsplit('/').next().unwrap_or(image);
    let (name, digest) = last.split_once('@').map_or((last, false), |(name, _)| (name, true));
    match name.split_once(':') {
        Some((_, "latest")) => "Always",
        None if !digest => "Always",
        _ => "IfNotPresent",
    }
}

/// Whether the server stores this field as a quantity, in a spelling of its own.
pub(super) fn is_quantity(parent: &str, field: &str) -> bool {
    matches!(parent, "limits" | "requests" | "overhead")
        || matches!(field, "sizeLimit" | "averageValue" | "divisor" | "tolerance")
        || (parent, field) == ("target", "value")
}
