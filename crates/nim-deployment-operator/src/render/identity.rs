//! The variables that a server keeps from the creation of its Deployment, because a new value would restart its pods.

use k8s_openapi::api::core::v1::EnvVar;

pub const UID: &str = "YATAI_T_DEPLOYMENT_UID";
pub const NAMESPACE: &str = "YATAI_BENTO_DEPLOYMENT_NAMESPACE";
pub const STORE_VERSION: &str = "YATAI_T_VERSION";
pub const STORE_CLUSTER_UID: &str = "YATAI_T_CLUSTER_UID";

/// What the Yatai store said of itself when the Deployment was created. It is never refreshed, as
/// that would restart every pod whenever the store is upgraded.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StoreIdentity {
    pub version: Option<String>,
    pub cluster_uid: Option<String>,
}

impl StoreIdentity {
    /// Reads it back from the environment of a live server.
    pub fn recorded_in(env: &[EnvVar]) -> Self {
        // Entries before this one are the user's, and must go when the user removes them.
        let generated = env.iter().skip_while(|variable| variable.name != NAMESPACE);
        let find = |name| generated.clone().find(|it| it.name == name).map(|it| it.value.clone().unwrap_or_default());
        Self { version: find(STORE_VERSION), cluster_uid: find(STORE_CLUSTER_UID) }
    }
}
