//! Reasons of the `Failed` condition: one for each kind of child. Those that only the list of children uses stand there.

pub const INGRESS: &str = "IngressFailed";
pub const HTTP_ROUTE: &str = "HTTPRouteFailed";
pub const AUTOSCALER: &str = "HPAFailed";
pub const CONFIG_MAP: &str = "ConfigMapFailed";
pub const SECRET: &str = "SecretFailed";
pub const CLAIM: &str = "PVCFailed";
pub const DEPLOYMENT: &str = "DeploymentFailed";

/// The reason for a fault of one of the user's Secrets or ConfigMaps.
pub fn of_input(kind: controller_core::Kind) -> &'static str {
    if kind.name == "Secret" { SECRET } else { CONFIG_MAP }
}
