//! Flags and variables, under the names that NVIDIA's Deployment already uses.

mod duration;
mod flags;
mod gates;

pub use flags::{Cli, RenderArgs, without_empty_variable};
pub use gates::FeatureGates;

/// What shapes a domain's children, and where they are looked for.
#[derive(Clone, Debug)]
pub struct Config {
    /// Where new DaemonSets go.
    pub driver_namespace: String,
    /// The driver namespace and the additional ones, without repeats.
    pub managed_namespaces: Vec<String>,
    pub daemon_image: String,
    pub daemon_verbosity: u32,
    pub max_nodes_per_imex_domain: u32,
    pub image_pull_secrets: Vec<String>,
    pub gates: FeatureGates,
}

impl Config {
    pub fn manages(&self, namespace: &str) -> bool {
        self.managed_namespaces.iter().any(|managed| managed == namespace)
    }
}

#[cfg(test)]
impl Config {
    pub(crate) fn example() -> Self {
        Self {
            driver_namespace: "driver".into(),
            managed_namespaces: vec!["driver".into(), "earlier".into()],
            daemon_image: "registry.example/dra-driver:v1".into(),
            daemon_verbosity: 4,
            max_nodes_per_imex_domain: 18,
            image_pull_secrets: Vec::new(),
            gates: "".parse().unwrap(),
        }
    }
}
