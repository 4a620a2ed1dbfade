//! Reasons of the `Failed` condition: one for each kind of child.

use controller_core::Kind;

pub const INGRESS: &str = "IngressFailed";
pub const HTTP_ROUTE: &str = "HTTPRouteFailed";
pub const AUTOSCALER: &str = "HPAFailed";
pub const CONFIG_MAP: &str = "ConfigMapFailed";
pub const CLAIM: &str = "PVCFailed";
pub const DEPLOYMENT: &str = "DeploymentFailed";

/// The reason for a child, or an input, of this kind.
pub fn of(kind: Kind) -> &'static str {
    match kind.name {
        "ServiceAccount" => "ServiceAccountFailed",
        "Role" => "RoleFailed",
        "RoleBinding" => "RoleBindingFailed",
        "Service" => "ServiceFailed",
        "Ingress" => INGRESS,
        "HTTPRoute" => HTTP_ROUTE,
        "HorizontalPodAutoscaler" => AUTOSCALER,
        "ServiceMonitor" => "ServiceMonitorFailed",
        "ConfigMap" => CONFIG_MAP,
        "Secret" => "SecretFailed",
        "PersistentVolumeClaim" => CLAIM,
        _ => DEPLOYMENT,
    }
}
