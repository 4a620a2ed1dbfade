//! `spec.expose`: the Service and the routes to it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Strings, picker::EndpointPicker, rules};

pub const API_PORT: i32 = 8000;
pub const ROOT_PATH: &str = "/";
pub const PREFIX: &str = "Prefix";

const DOMAIN: &str = r"^(([a-z0-9][a-z0-9\-]*[a-z0-9])|[a-z0-9]+\.)*([a-z]+|xn\-\-[a-z0-9]+)\.?$";
const SUBDOMAIN: &str = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*";

/// How clients reach the API server.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [rules::NO_GRPC_PORT, rules::NO_METRICS_PORT]))]
pub struct Expose {
    pub service: Option<ServiceSettings>,
    pub router: Option<Router>,
    pub ingress: Option<DeprecatedIngress>,
}

/// The Service's settings.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ServiceSettings {
    /// The type of Service; ClusterIP if absent.
    #[serde(rename = "type")]
    pub type_: Option<String>,
    /// The Service's port for the API.
    #[schemars(range(min = 1, max = 65535), extend("default" = API_PORT))]
    port: Option<i32>,
    /// Labels for the Service.
    pub labels: Option<Strings>,
    /// Annotations for the Service.
    pub annotations: Option<Strings>,
    /// Has no effect: the Service has the resource's name.
    name: Option<String>,
    /// Not supported.
    #[schemars(range(min = 1, max = 65535))]
    grpc_port: Option<i32>,
    /// Not supported.
    #[schemars(range(min = 1, max = 65535))]
    metrics_port: Option<i32>,
}

impl ServiceSettings {
    pub fn port(&self) -> i32 {
        self.port.unwrap_or(API_PORT)
    }
}

/// A route from outside the cluster, by Ingress or by Gateway API.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [rules::NO_GRPC_ROUTES, rules::INGRESS_OR_GATEWAY]))]
pub struct Router {
    /// The route's host is NAME.NAMESPACE followed by this domain.
    #[schemars(length(min = 1, max = 63), extend("pattern" = DOMAIN))]
    pub host_domain_name: Option<String>,
    /// Annotations for the Ingress or the HTTPRoute.
    pub annotations: Option<Strings>,
    pub ingress: Option<RouterIngress>,
    pub gateway: Option<Gateway>,
    epp_config: Option<EndpointPicker>,
}

/// Makes an Ingress.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RouterIngress {
    /// The IngressClass.
    #[schemars(length(min = 1))]
    pub ingress_class: String,
    /// The Secret with the host's certificate.
    pub tls_secret_name: Option<String>,
}

/// The Gateway that an HTTPRoute attaches to.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Gateway {
    /// The Gateway's namespace.
    #[schemars(length(min = 1))]
    pub namespace: String,
    /// The Gateway's name.
    #[schemars(length(min = 1))]
    pub name: String,
    /// Makes the HTTPRoute.
    #[schemars(extend("default" = true))]
    http_routes_enabled: Option<bool>,
    /// Not supported.
    #[schemars(extend("default" = false))]
    grpc_routes_enabled: Option<bool>,
    pub backend_ref: Option<BackendRef>,
}

impl Gateway {
    pub fn http_routes_enabled(&self) -> bool {
        self.http_routes_enabled.unwrap_or(true)
    }
}

/// Where the HTTPRoute sends requests, in place of this resource's Service.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [rules::SERVICE_HAS_PORT]))]
pub struct BackendRef {
    /// The backend's API group; empty for a Service.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 253), extend("default" = "", "pattern" = format!("^$|^{SUBDOMAIN}$")))]
    group: Option<String>,
    /// The backend's kind.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 63), regex(pattern = "^[a-zA-Z]([-a-zA-Z0-9]*[a-zA-Z0-9])?$"))]
    #[schemars(extend("default" = "Service"))]
    kind: Option<String>,
    /// The backend's name.
    #[schemars(length(min = 1, max = 253))]
    name: String,
    /// The backend's namespace; the resource's if absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 63), regex(pattern = "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"))]
    namespace: Option<String>,
    /// The backend's port, required for a Service.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = 65535))]
    port: Option<i32>,
    /// The backend's share of the requests; 0 sends it none.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = 1_000_000), extend("default" = 1))]
    weight: Option<i32>,
}

/// Deprecated: use router.ingress.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [rules::ENABLED_HAS_SPEC]))]
pub struct DeprecatedIngress {
    /// Makes an Ingress.
    pub enabled: Option<bool>,
    /// Annotations for the Ingress.
    pub annotations: Option<Strings>,
    pub spec: Option<DeprecatedIngressSpec>,
}

/// The Ingress's one rule.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeprecatedIngressSpec {
    /// The IngressClass.
    #[schemars(extend("pattern" = SUBDOMAIN))]
    pub ingress_class_name: String,
    /// The host; any if absent.
    pub host: Option<String>,
    /// The paths that lead to the API server; all if there are none.
    pub paths: Option<Vec<IngressPath>>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct IngressPath {
    /// The path to match.
    #[schemars(extend("default" = ROOT_PATH))]
    pub path: Option<String>,
    /// Prefix, Exact or ImplementationSpecific.
    #[schemars(extend("default" = PREFIX))]
    pub path_type: Option<String>,
}
