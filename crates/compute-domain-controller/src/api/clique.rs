//! ComputeDomainClique. It has no `spec`, so kube cannot derive its CRD.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinition, CustomResourceDefinitionNames, CustomResourceDefinitionSpec,
    CustomResourceDefinitionVersion, CustomResourceValidation,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::{Deserialize, Serialize};

use super::{DomainNode, Readiness};

/// One NVLink partition of one ComputeDomain. The domain's daemons write it.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, Serialize)]
pub struct ComputeDomainClique {
    #[schemars(skip)]
    pub metadata: ObjectMeta,
    /// The daemons that have registered, one for each node.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["nodeName"]))]
    pub daemons: Vec<CliqueDaemon>,
}

/// One daemon of the clique.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CliqueDaemon {
    /// The Node that the daemon runs on.
    pub node_name: String,
    /// The address of the daemon's pod.
    pub ip_address: String,
    /// The node's NVLink partition.
    #[serde(rename = "cliqueID")]
    pub clique_id: String,
    /// The daemon's place in the clique, which fixes its DNS name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub index: Option<i64>,
    /// Whether the daemon is ready.
    #[serde(default)]
    pub status: Readiness,
}

impl From<&CliqueDaemon> for DomainNode {
    fn from(daemon: &CliqueDaemon) -> Self {
        Self {
            name: daemon.node_name.clone(),
            ip_address: daemon.ip_address.clone(),
            clique_id: daemon.clique_id.clone(),
            index: daemon.index,
            status: daemon.status,
            ..Self::default()
        }
    }
}

pub(super) fn crd() -> CustomResourceDefinition {
    let settings = SchemaSettings::openapi3().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let schema = settings.into_generator().into_root_schema_for::<ComputeDomainClique>();
    CustomResourceDefinition {
        metadata: ObjectMeta { name: Some("computedomaincliques.resource.nvidia.com".into()), ..Default::default() },
        spec: CustomResourceDefinitionSpec {
            group: "resource.nvidia.com".into(),
            names: CustomResourceDefinitionNames {
                kind: "ComputeDomainClique".into(),
                plural: "computedomaincliques".into(),
                singular: Some("computedomainclique".into()),
                ..Default::default()
            },
            scope: "Namespaced".into(),
            versions: vec![CustomResourceDefinitionVersion {
                name: "v1beta1".into(),
                served: true,
                storage: true,
                schema: Some(CustomResourceValidation {
                    open_api_v3_schema: serde_json::from_value(schema.to_value()).ok(),
                }),
                ..Default::default()
            }],
            ..Default::default()
        },
        status: None,
    }
}
