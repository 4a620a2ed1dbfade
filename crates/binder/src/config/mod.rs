//! The command line. Flags are spelt as KAI's operator passes them.

mod plugins;

use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use clap::{Args, Parser};
use controller_core::flags::{LogFlags, Switch};
use controller_core::{Backoff, Lease, MetricsEndpoint, Rate, Settings, text};
use k8s_openapi::api::core::v1::{PodSecurityContext, ResourceRequirements, SecurityContext};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub(crate) use self::plugins::PluginConfig;
use self::plugins::PluginConfigs;
use crate::names;
use crate::view::unknown_fields;

const LEASE: &str = "2ad35f9c.kai.scheduler";

/// Binds the pods that KAI Scheduler has placed, and holds the GPUs that they share.
///
/// With no command, it runs the controller.
#[derive(Parser)]
#[command(name = "binder", version, args_override_self = true)]
pub(crate) struct Cli {
    #[command(flatten)]
    pub flags: Flags,
}

#[derive(Args)]
pub(crate) struct Flags {
    /// The scheduler whose pods are cached, and may be evicted
    #[arg(long, global = true, value_name = "NAME", default_value = "kai-scheduler", value_parser = name)]
    pub scheduler_name: String,
    /// {"NAME": {"enabled": BOOL, "priority": INT, "arguments": {..}}} for volumebinding, dynamicresources,
    /// gpusharing, nvfractions and hamicore
    #[arg(long, global = true, value_name = "JSON", default_value = "", hide_default_value = true)]
    plugins: PluginConfigs,
    /// The cdiEnabled of plugins to which --plugins gives no arguments
    #[arg(long, global = true, switch = false)]
    cdi_enabled: bool,
    /// The bindTimeoutSeconds of plugins to which --plugins gives no arguments
    #[arg(long, global = true, value_name = "SECONDS", default_value_t = 120)]
    volume_binding_timeout_seconds: u32,
    /// Attempts that may work at once; those that wait do not count
    #[arg(long, global = true, value_name = "COUNT", default_value_t = 10)]
    pub max_concurrent_reconciles: usize,
    /// First delay before a failed request to the API server is repeated; it doubles
    #[arg(long, global = true, value_name = "SECONDS", default_value_t = 1)]
    rate_limiter_base_delay: u32,
    /// Longest such delay
    #[arg(long, global = true, value_name = "SECONDS", default_value_t = 60)]
    rate_limiter_max_delay: u32,
    /// Requests a second for each resource and subresource; 0 lifts the limit
    #[arg(long, global = true, value_name = "RATE", default_value_t = 50.0, allow_negative_numbers = true)]
    qps: f64,
    /// Requests for each of those that may exceed that rate
    #[arg(long, global = true, value_name = "COUNT", default_value_t = 300)]
    burst: u32,
    /// Work only while holding the Lease 2ad35f9c.kai.scheduler in the binder's own namespace
    #[arg(long, global = true, switch = false)]
    pub leader_elect: bool,
    /// Address of /metrics; 0 turns it off
    #[arg(long, global = true, value_name = "ADDRESS", default_value = ":8080")]
    metrics_bind_address: String,
    /// Address of /healthz and /readyz; 0 turns them off
    #[arg(long, global = true, value_name = "ADDRESS", default_value = ":8081")]
    health_probe_bind_address: String,
    /// Kubeconfig file [default: $KUBECONFIG, the pod's service account, ~/.kube/config]
    #[arg(long, global = true, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// Accepted, without effect
    #[arg(long, global = true, value_name = "GATES")]
    feature_gates: Vec<String>,
    #[command(flatten)]
    pub reservation: ReservationConfig,
    #[command(flatten)]
    log: LogFlags,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Reservation pods")]
pub(crate) struct ReservationConfig {
    /// Their namespace
    #[arg(long = "resource-reservation-namespace", global = true, value_name = "NAME")]
    #[arg(default_value = "kai-resource-reservation", value_parser = name)]
    pub namespace: String,
    /// Their service account
    #[arg(long = "resource-reservation-service-account", global = true, value_name = "NAME")]
    #[arg(default_value = "kai-resource-reservation")]
    pub service_account: String,
    /// Their "app" label, by which the scheduler knows them
    #[arg(long = "resource-reservation-app-label", global = true, value_name = "VALUE")]
    #[arg(default_value = "kai-resource-reservation")]
    pub app_label: String,
    /// Their image, whose entry point reports the GPU
    #[arg(long = "resource-reservation-pod-image", global = true)]
    #[arg(default_value = "registry/local/kai-scheduler/resource-reservation")]
    pub image: String,
    /// How long one may take to report its GPU
    #[arg(long = "resource-reservation-allocation-timeout", global = true, value_name = "SECONDS")]
    #[arg(default_value_t = 40)]
    allocation_timeout: u32,
    /// Their requests and limits, besides the one GPU
    #[arg(long = "resource-reservation-pod-resources", global = true, value_name = "JSON")]
    #[arg(default_value = "", hide_default_value = true)]
    pub pod_resources: Json<ResourceRequirements>,
    /// The pod's securityContext
    #[arg(long = "resource-reservation-pod-security-context", global = true, value_name = "JSON")]
    #[arg(default_value = "", hide_default_value = true)]
    pub pod_security_context: Json<PodSecurityContext>,
    /// The container's securityContext
    #[arg(long = "resource-reservation-container-security-context", global = true, value_name = "JSON")]
    #[arg(default_value = "", hide_default_value = true)]
    pub container_security_context: Json<SecurityContext>,
    /// Their runtime class
    #[arg(long, global = true, value_name = "NAME", default_value = "", hide_default_value = true)]
    pub runtime_class_name: String,
    /// Make them sleep, for a GPU simulator to answer in their place
    #[arg(long, global = true, switch = false)]
    pub fake_gpu_nodes: bool,
    /// None is made while a pod in this namespace waits to be scheduled
    #[arg(long, global = true, value_name = "NAME", default_value = "kai-scale-adjust", value_parser = name)]
    pub scale_adjust_namespace: String,
}

impl ReservationConfig {
    pub fn allocation_timeout(&self) -> Duration {
        Duration::from_secs(self.allocation_timeout.into())
    }
}

impl Flags {
    pub fn settings(&self) -> Settings {
        Settings {
            name: names::COMPONENT,
            version: env!("CARGO_PKG_VERSION"),
            kubeconfig: self.kubeconfig.clone(),
            rate: Rate { qps: self.qps, burst: self.burst },
            log: self.log.log(),
            health_address: self.health_probe_bind_address.clone(),
            metrics: MetricsEndpoint::plain(&self.metrics_bind_address),
            lease: self.leader_elect.then(|| Lease::named(LEASE)),
        }
    }

    /// The enabled plugins, in the order in which they run.
    pub fn plugins(&self) -> Vec<PluginConfig> {
        self.plugins.with_defaults(self.cdi_enabled, Duration::from_secs(self.volume_binding_timeout_seconds.into()))
    }

    /// A misspelt field would otherwise turn a memory cap or a security setting off without a word.
    /// It is no error, because a newer operator may pass fields that need no action.
    pub fn warn_of_unknown_fields(&self) {
        let reservation = &self.reservation;
        for (flag, fields) in [
            ("--plugins", &self.plugins.unknown),
            ("--resource-reservation-pod-resources", &reservation.pod_resources.1),
            ("--resource-reservation-pod-security-context", &reservation.pod_security_context.1),
            ("--resource-reservation-container-security-context", &reservation.container_security_context.1),
        ] {
            for field in fields {
                tracing::warn!("{flag}: {field} is unknown and has no effect");
            }
        }
    }

    /// Never zero, or a lasting error would be retried without pause.
    pub fn backoff(&self) -> Backoff {
        let delay = |seconds: u32| Duration::from_secs(seconds.into()).max(Duration::from_millis(50));
        Backoff { base: delay(self.rate_limiter_base_delay), max: delay(self.rate_limiter_max_delay) }
    }

    #[cfg(test)]
    pub fn of(arguments: &[&str]) -> Self {
        Cli::try_parse_from(["binder"].iter().chain(arguments)).unwrap().flags
    }
}

/// A flag that holds JSON, and the fields in it that `T` does not have. An empty one is unset.
#[derive(Clone)]
pub(crate) struct Json<T>(pub Option<T>, Vec<String>);

impl<T: DeserializeOwned + Serialize> FromStr for Json<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = if text.trim().is_empty() { "null" } else { text };
        let unexpected = |error| format!("not the JSON expected: {error}");
        let given: Value = serde_json::from_str(text).map_err(unexpected)?;
        let value: Option<T> = serde_json::from_str(text).map_err(unexpected)?;
        let unknown = unknown_fields(&given, &json!(value));
        Ok(Self(value, unknown))
    }
}

/// An empty name would widen a watch to the whole cluster.
fn name(text: &str) -> Result<String, &'static str> {
    text::is_dns_subdomain(text).then(|| text.to_owned()).ok_or("expected a lower-case DNS name")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_flag_is_accepted_in_both_spellings() {
        let flags = Flags::of(&[
            "--scheduler-name",
            "mine",
            "--qps=20.5",
            "--burst",
            "100",
            "--leader-elect",
            "--fake-gpu-nodes=false",
            "--zap-devel=false",
            "--zap-stacktrace-level=panic",
            "--zap-time-encoding",
            "epoch",
            "--feature-gates=A=true,B=false",
            "--resource-reservation-pod-resources",
            r#"{"requests":{"cpu":1}}"#,
        ]);
        let settings = flags.settings();
        assert_eq!((&*flags.scheduler_name, settings.rate.qps, settings.rate.burst), ("mine", 20.5, 100));
        assert!(settings.log.json && !flags.reservation.fake_gpu_nodes);
        assert_eq!(settings.lease.unwrap().name, "2ad35f9c.kai.scheduler");
    }

    #[test]
    fn the_flags_of_older_operators_are_the_defaults_of_the_plugins_arguments() {
        use PluginConfig::*;
        let (old, timeout) = (["--cdi-enabled=true", "--volume-binding-timeout-seconds=7"], Duration::from_secs(7));
        let (volumes, claims) = (VolumeBinding { timeout }, DynamicResources { timeout });
        assert_eq!(Flags::of(&old).plugins(), [volumes, claims, GpuSharing { cdi: true, nri: false }]);
        let explicit = r#"--plugins={"gpusharing":{"arguments":{"cdiEnabled":"false"}}}"#;
        let plugins = Flags::of(&[old[0], old[1], explicit]).plugins();
        assert_eq!(plugins, [volumes, claims, GpuSharing { cdi: false, nri: false }]);
    }

    #[test]
    fn a_bad_value_is_refused_with_the_name_of_its_flag() {
        for (flag, value) in [
            ("--plugins", "{"),
            ("--resource-reservation-pod-resources", "[1]"),
            ("--resource-reservation-pod-security-context", r#"{"runAsUser":"root"}"#),
            ("--resource-reservation-container-security-context", "x"),
            ("--resource-reservation-namespace", ""),
        ] {
            let error = Cli::try_parse_from(["binder", flag, value]).err().unwrap().to_string();
            assert!(error.contains(flag), "{error}");
        }
    }
}
