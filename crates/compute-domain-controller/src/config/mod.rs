//! Flags and variables, under the names that NVIDIA's Deployment already uses.

mod duration;
mod flags;
mod gates;
mod release;

pub use flags::{Cli, RenderArgs, without_empty_variable};
pub use gates::FeatureGates;
pub use release::Release;

/// Who runs `nvidia-imex` on a node.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
#[value(rename_all = "camelCase")]
pub enum ImexMode {
    /// Each domain gets a DaemonSet
    DriverManaged,
    /// The node's administrator runs it, and a domain gets only its channel template
    HostManaged,
}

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
    /// `None` if neither the flag nor the image's tag names one.
    pub release: Option<Release>,
    pub imex_mode: ImexMode,
}

impl Config {
    pub fn is_host_managed(&self) -> bool {
        self.imex_mode == ImexMode::HostManaged
    }

    /// Logs settings that the driver's release cannot follow. They are no errors, because a tag can mislead.
    pub fn warn_of_doubts(&self) {
        let Some(release) = self.release else { return };
        for gate in &self.gates.left_out {
            tracing::warn!("the DRA driver {release} has no feature gate {gate}, so its daemons are not given it");
        }
        if self.is_host_managed() && release < Release::Newer {
            tracing::warn!(
                "the DRA driver {release} has no host-managed IMEX: its kubelet plugin would wait for daemons"
            );
        }
    }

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
            gates: FeatureGates::parse("", Release::V0_4).unwrap(),
            release: None,
            imex_mode: ImexMode::DriverManaged,
        }
    }
}
