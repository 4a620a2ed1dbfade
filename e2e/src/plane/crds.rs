//! The CRDs that a cluster starts with.

use serde_json::{Value, json};

use crate::json::{entries, read_yaml};

/// Other projects' kinds that the controllers write if they exist, and `Widget` for tests of controller-core.
/// They accept any content.
const STAND_INS: [(&str, &str, &[&str]); 4] = [
    ("monitoring.coreos.com", "ServiceMonitor", &["v1"]),
    ("gateway.networking.k8s.io", "HTTPRoute", &["v1"]),
    ("networking.istio.io", "VirtualService", &["v1beta1", "v1", "v1alpha3"]),
    ("test.example.com", "Widget", &["v1"]),
];

pub(crate) fn all() -> Vec<Value> {
    let ours = entries(&crate::repo_path("crds")).into_iter().filter(|path| path.is_dir()).flat_map(read_yaml);
    ours.chain(STAND_INS.map(|(group, kind, versions)| schemaless(group, kind, versions))).collect()
}

fn schemaless(group: &str, kind: &str, versions: &[&str]) -> Value {
    let plural = format!("{}s", kind.to_lowercase());
    let versions = versions.iter().enumerate().map(|(index, version)| {
        json!({
            "name": version,
            "served": true,
            "storage": index == 0,
            "subresources": {"status": {}},
            "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}},
        })
    });
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {
            "name": format!("{plural}.{group}"),
            // Groups under k8s.io are refused without it.
            "annotations": {"api-approved.kubernetes.io": "unapproved, a stand-in for tests"},
        },
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": versions.collect::<Vec<_>>(),
        },
    })
}
