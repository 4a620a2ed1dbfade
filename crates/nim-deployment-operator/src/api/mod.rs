//! The three kinds of `nvidia.com/v1alpha1` that this operator ships.
//!
//! Text fields that NVIDIA's Go types leave out when empty are plain strings here, so that "empty"
//! and "absent" cannot come to mean different things. Large Kubernetes types are boxed, because a
//! cache pays for a field's size whether or not it is set.

mod deployment;
mod nim;
mod pod;

use controller_core::Kind;
use kube::CustomResourceExt;
use serde_json::Value;

pub use deployment::*;
pub use nim::*;
pub use pod::*;

pub const SERVER: Kind = Kind::new(API_VERSION, "CompoundAINimDeployment", "compoundainimdeployments");
pub const NIM: Kind = Kind::new(API_VERSION, "CompoundAINim", "compoundainims");
pub const REQUEST: Kind = Kind::new(API_VERSION, "CompoundAINimRequest", "compoundainimrequests");
const API_VERSION: &str = "nvidia.com/v1alpha1";

pub type StringMap = std::collections::BTreeMap<String, String>;

/// The `spec` of an object, which need not have one.
#[derive(serde::Deserialize)]
pub struct WithSpec<T: Default> {
    #[serde(default)]
    pub spec: T,
}

/// The CustomResourceDefinitions, ready to install.
pub fn crds() -> Vec<Value> {
    [CompoundAINimDeployment::crd(), CompoundAINim::crd(), CompoundAINimRequest::crd()]
        .into_iter()
        .map(controller_core::crd::finish)
        .collect()
}

/// Keeps a field out of what we write, and a `default` out of its schema.
fn unset<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn schema(kind: &str) -> Value {
        let crd = crds().into_iter().find(|crd| crd["spec"]["names"]["kind"] == kind).unwrap();
        crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"].clone()
    }

    #[test]
    fn only_what_upstream_requires_is_required() {
        let required = |kind, part: &str| schema(kind)["properties"][part]["required"].clone();
        assert_eq!(schema("CompoundAINimDeployment")["required"], Value::Null);
        assert_eq!(required("CompoundAINimDeployment", "spec"), Value::Null);
        assert_eq!(required("CompoundAINimDeployment", "status"), json!(["conditions"]));
        assert_eq!(required("CompoundAINim", "spec"), json!(["image", "tag"]));
        assert_eq!(required("CompoundAINim", "status"), json!(["ready"]));
        assert_eq!(required("CompoundAINimRequest", "spec"), json!(["bentoTag"]));
        assert_eq!(required("CompoundAINimRequest", "status"), json!(["conditions"]));
    }

    #[test]
    fn our_own_fields_get_no_defaults() {
        let spec = schema("CompoundAINimDeployment")["properties"]["spec"]["properties"].clone();
        for (name, field) in spec.as_object().unwrap() {
            assert_eq!(field["default"], Value::Null, "{name}");
            for (inner, field) in field["properties"].as_object().into_iter().flatten() {
                assert_eq!(field["default"], Value::Null, "{name}.{inner}");
            }
        }
    }

    #[test]
    fn an_exporter_mount_holds_a_volume_source_inline() {
        let pointer = "/properties/spec/properties/monitorExporter/properties/mounts/items";
        let mount = schema("CompoundAINimDeployment").pointer(pointer).unwrap().clone();
        assert_eq!(mount["required"], Value::Null);
        assert_eq!(mount["properties"]["name"], Value::Null);
        assert_eq!(mount["properties"]["hostPath"]["type"], "object");

        let written = json!({"path": "/buffer", "readOnly": true, "emptyDir": {"medium": "Memory"}});
        let read: ExporterMount = serde_json::from_value(written.clone()).unwrap();
        assert_eq!(serde_json::to_value(read).unwrap(), written);
    }

    #[test]
    fn each_definition_fits_the_annotation_of_a_client_side_apply() {
        for crd in crds() {
            assert!(crd.to_string().len() < 256 * 1024, "{}", crd["metadata"]["name"]);
        }
    }
}
