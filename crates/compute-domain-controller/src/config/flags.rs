//! The command line. A flag beats its variable.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{Args, Parser, ValueEnum};
use controller_core::flags::Switch;
use controller_core::{Lease, Log, MetricsEndpoint, Rate, Settings, manifests, text};
use tracing::Level;

use super::{Config, FeatureGates, ImexMode, Release, duration};
use crate::NAME;
use crate::render::ClaimApi;

/// What NVIDIA's chart gives the daemons, for a `render` that is not told.
const STOCK_DAEMON_VERBOSITY: u32 = 4;

/// From this `-v` on, the log has debug lines. NVIDIA's chart sets 4.
const DEBUG_VERBOSITY: i32 = 5;

/// Sets up multi-node NVLink domains for NVIDIA's DRA driver, in place of that driver's own controller.
///
/// With no command it runs the controller.
#[derive(Debug, Parser)]
#[command(name = NAME, version, args_override_self = true)]
pub struct Cli {
    #[command(flatten)]
    daemons: DaemonFlags,
    #[command(flatten)]
    process: ProcessFlags,
    #[command(flatten)]
    election: ElectionFlags,
    #[command(flatten)]
    _ignored: IgnoredFlags,
}

#[derive(Debug, Args)]
pub struct RenderArgs {
    #[command(flatten)]
    pub manifests: manifests::Args,
    /// The version of resource.k8s.io to write the templates in
    #[arg(long, value_name = "VERSION", default_value = "v1")]
    pub resource_api_version: ClaimApi,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Daemons")]
struct DaemonFlags {
    /// NVIDIA's driver image, which the daemons run; not this controller's image (required)
    #[arg(long, env, value_name = "IMAGE")]
    image_name: Option<String>,
    /// The release of that image, such as v25.12.0, which decides the daemons' feature gates [default: its tag]
    #[arg(long, env, value_name = "VERSION")]
    driver_version: Option<Release>,
    /// The daemons' log verbosity (required, except by render)
    #[arg(long, env, value_name = "LEVEL")]
    log_verbosity_cd_daemon: Option<u32>,
    /// The driver's namespace, where new DaemonSets go
    #[arg(long, env, default_value = "default")]
    namespace: String,
    /// Namespaces that hold DaemonSets of an earlier install (commas; repeatable)
    #[arg(long, env, value_name = "NAMESPACES")]
    additional_namespaces: Vec<String>,
    /// The most nodes that one IMEX domain can have
    #[arg(long, env, value_name = "COUNT", default_value = "18")]
    max_nodes_per_imex_domain: NonZeroU32,
    /// Pull secrets for the daemons' image (commas or blanks)
    #[arg(long, env, value_name = "NAMES")]
    cd_daemon_image_pull_secret_names: Option<String>,
    /// The driver's feature gates, which the daemons are given too
    #[arg(long, env, value_name = "NAME=BOOL,...")]
    feature_gates: Vec<String>,
    /// Who runs nvidia-imex; it must agree with the kubelet plugin
    #[arg(long, env, value_name = "MODE", default_value = "driverManaged")]
    imex_mode: ImexMode,
    /// What jobs share; domain is the only choice that NVIDIA's driver has
    #[arg(long, env, value_name = "LEVEL", default_value = "domain", value_parser = ["domain"])]
    imex_isolation: String,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Process")]
struct ProcessFlags {
    /// This pod's name, which starts the lease holder's identity (required to run)
    #[arg(long, env, value_name = "NAME")]
    pod_name: Option<String>,
    /// Kubeconfig file [default: $KUBECONFIG, the pod's service account, ~/.kube/config]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// Requests a second for each resource; 0 lifts the limit
    #[arg(long, env, value_name = "RATE", default_value_t = 50.0)]
    kube_api_qps: f64,
    /// Requests for each resource that may exceed that rate
    #[arg(long, env, value_name = "COUNT", default_value_t = 100)]
    kube_api_burst: u32,
    /// Address of /healthz, /readyz and the metrics, as host:port or :port [default: off]
    #[arg(long, env, value_name = "ADDRESS")]
    http_endpoint: Option<String>,
    /// Path of the metrics; empty turns them off
    #[arg(long, env, value_name = "PATH", default_value = "/metrics")]
    metrics_path: String,
    /// Log verbosity; 5 and above adds debug lines
    #[arg(short, long, env, value_name = "LEVEL", default_value_t = 0)]
    v: i32,
    /// Log format
    #[arg(long, env, value_name = "FORMAT", default_value = "text")]
    logging_format: LogFormat,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Leader election")]
struct ElectionFlags {
    /// Work only while holding the Lease
    #[arg(long, env, switch = false)]
    leader_election_enabled: bool,
    /// Name of the Lease
    #[arg(long, env, value_name = "NAME", default_value = "nvidia-compute-domain-controller")]
    leader_election_lease_lock_name: String,
    /// Namespace of the Lease
    #[arg(long, env, value_name = "NAMESPACE", default_value = "default")]
    leader_election_lease_lock_namespace: String,
    /// How long other replicas wait for a silent leader
    #[arg(long, env, value_name = "DURATION", default_value = "15s", value_parser = duration::parse)]
    leader_election_lease_duration: Duration,
    /// How long the leader tries to renew before it exits
    #[arg(long, env, value_name = "DURATION", default_value = "10s", value_parser = duration::parse)]
    leader_election_renew_deadline: Duration,
    /// The pause between tries
    #[arg(long, env, value_name = "DURATION", default_value = "2s", value_parser = duration::parse)]
    leader_election_retry_period: Duration,
}

/// Their variables are not read, which ignores them just as well.
#[derive(Debug, Args)]
#[command(next_help_heading = "Accepted, without effect")]
struct IgnoredFlags {
    #[arg(long, value_name = "PATH")]
    pprof_path: Option<String>,
    #[arg(long, value_name = "PATTERNS")]
    vmodule: Option<String>,
    #[arg(long, value_name = "DURATION")]
    log_flush_frequency: Option<String>,
    #[arg(long, switch = false)]
    log_json_split_stream: bool,
    #[arg(long, switch = false)]
    log_text_split_stream: bool,
    #[arg(long, value_name = "SIZE")]
    log_json_info_buffer_size: Option<String>,
    #[arg(long, value_name = "SIZE")]
    log_text_info_buffer_size: Option<String>,
}

impl Cli {
    pub fn config(&self) -> Result<Config> {
        self.config_with(None)
    }

    pub fn render_config(&self) -> Result<Config> {
        self.config_with(Some(STOCK_DAEMON_VERBOSITY))
    }

    fn config_with(&self, default_verbosity: Option<u32>) -> Result<Config> {
        let flags = &self.daemons;
        let additional = flags.additional_namespaces.iter().flat_map(|list| words(list));
        let mut managed_namespaces = vec![flags.namespace.clone()];
        for namespace in additional {
            if !managed_namespaces.contains(&namespace) {
                managed_namespaces.push(namespace);
            }
        }
        for namespace in &managed_namespaces {
            ensure!(
                text::is_dns_label(namespace),
                "--namespace or --additional-namespaces: {namespace:?} is no namespace name"
            );
        }
        let verbosity = flags.log_verbosity_cd_daemon.or(default_verbosity);
        let daemon_image = given(&flags.image_name).with_context(|| missing("image-name"))?;
        ensure!(!daemon_image.contains(char::is_whitespace), "--image-name: {daemon_image:?} has a blank in it");
        let release = flags.driver_version.or_else(|| Release::of_image(&daemon_image));
        // Host-managed IMEX came after v0.4, and starts no daemon that a gate could stop.
        let is_host_managed = flags.imex_mode == ImexMode::HostManaged;
        let gates_of = if is_host_managed { Release::Newer } else { release.unwrap_or(Release::V0_4) };
        let gates = FeatureGates::parse(&flags.feature_gates.join(","), gates_of).context("--feature-gates")?;
        if is_host_managed {
            gates.require_host_managed().context("--imex-mode")?;
        }
        Ok(Config {
            driver_namespace: flags.namespace.clone(),
            managed_namespaces,
            daemon_image,
            daemon_verbosity: verbosity.with_context(|| missing("log-verbosity-cd-daemon"))?,
            max_nodes_per_imex_domain: flags.max_nodes_per_imex_domain.get(),
            image_pull_secrets: flags.cd_daemon_image_pull_secret_names.iter().flat_map(|list| words(list)).collect(),
            gates,
            release,
            imex_mode: flags.imex_mode,
        })
    }

    pub fn settings(&self, dry_run: bool) -> Result<Settings> {
        let (flags, election) = (&self.process, &self.election);
        let pod_name = given(&flags.pod_name);
        ensure!(pod_name.is_some() || dry_run, missing("pod-name"));
        let path = &flags.metrics_path;
        let address = flags.http_endpoint.clone().unwrap_or_default();
        let level = if flags.v >= DEBUG_VERBOSITY { Level::DEBUG } else { Level::INFO };
        Ok(Settings {
            name: NAME,
            version: env!("CARGO_PKG_VERSION"),
            kubeconfig: flags.kubeconfig.clone(),
            rate: Rate { qps: flags.kube_api_qps, burst: flags.kube_api_burst },
            log: Log { level, json: flags.logging_format == LogFormat::Json },
            metrics: MetricsEndpoint {
                path: if path.is_empty() { String::new() } else { format!("/{}", path.trim_start_matches('/')) },
                ..MetricsEndpoint::plain(&address)
            },
            health_address: address,
            lease: election.leader_election_enabled.then(|| Lease {
                name: election.leader_election_lease_lock_name.clone(),
                namespace: Some(election.leader_election_lease_lock_namespace.clone()),
                holder: pod_name,
                separator: '-',
                duration: election.leader_election_lease_duration,
                renew_deadline: election.leader_election_renew_deadline,
                retry_period: election.leader_election_retry_period,
            }),
        })
    }
}

/// NVIDIA's Deployment sets unused variables to nothing. Only for the metrics path does that mean something.
pub fn without_empty_variable(arg: clap::Arg) -> clap::Arg {
    let is_empty = arg.get_env().and_then(std::env::var_os).is_some_and(|value| value.is_empty());
    if is_empty && arg.get_id() != "metrics_path" { arg.env(None) } else { arg }
}

fn given(value: &Option<String>) -> Option<String> {
    value.clone().filter(|value| !value.is_empty())
}

fn missing(flag: &str) -> String {
    format!("--{flag} or {} is required", flag.to_uppercase().replace('-', "_"))
}

fn words(list: &str) -> impl Iterator<Item = String> {
    list.split(|c: char| c == ',' || c.is_whitespace()).filter(|word| !word.is_empty()).map(String::from)
}

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, FromArgMatches};

    use super::*;

    const REQUIRED: &str = "--pod-name=p --image-name=i --log-verbosity-cd-daemon=2";

    /// Without the variables of whoever runs the tests.
    fn parse(line: &str) -> Cli {
        let command = controller_core::cli::command::<Cli>().mut_args(|arg| arg.env(None));
        Cli::from_arg_matches(&command.try_get_matches_from(format!("x {line}").split_whitespace()).unwrap()).unwrap()
    }

    #[test]
    fn each_variable_is_its_flag_in_capitals() {
        let command = Cli::command();
        let named = command.get_arguments().filter_map(|arg| Some((arg.get_long()?, arg.get_env()?.to_str()?)));
        assert_eq!(named.filter(|(flag, variable)| flag.to_uppercase().replace('-', "_") == *variable).count(), 23);
    }

    #[test]
    fn defaults() {
        let cli = parse(REQUIRED);
        let (config, settings) = (cli.config().unwrap(), cli.settings(false).unwrap());
        assert_eq!((config.managed_namespaces, config.max_nodes_per_imex_domain), (vec!["default".to_owned()], 18));
        assert_eq!((settings.rate.qps, settings.rate.burst), (50.0, 100));
        assert!(settings.lease.is_none() && settings.health_address.is_empty() && settings.metrics.address.is_empty());

        let lease = parse(&format!("{REQUIRED} --leader-election-enabled")).settings(false).unwrap().lease.unwrap();
        assert_eq!((&*lease.name, lease.namespace.as_deref()), ("nvidia-compute-domain-controller", Some("default")));
        assert_eq!([lease.duration, lease.renew_deadline, lease.retry_period], [15, 10, 2].map(Duration::from_secs));
    }

    #[test]
    fn namespaces_add_up_without_repeats_and_are_checked() {
        let line = format!("{REQUIRED} --namespace=b --additional-namespaces=a,b, --additional-namespaces c,a");
        assert_eq!(parse(&line).config().unwrap().managed_namespaces, ["b", "a", "c"]);
        for bad in ["--namespace=", "--additional-namespaces=a/b"] {
            assert!(parse(&format!("{REQUIRED} {bad}")).config().is_err(), "{bad}");
        }
    }

    #[test]
    fn render_needs_only_the_image_and_plan_no_pod_name() {
        assert_eq!(
            parse("render -f - --image-name=i").render_config().unwrap().daemon_verbosity,
            STOCK_DAEMON_VERBOSITY
        );
        let plan = parse("--image-name=i plan");
        assert!(plan.settings(true).is_ok() && plan.settings(false).is_err());
        assert_eq!(plan.config().unwrap_err().to_string(), missing("log-verbosity-cd-daemon"));
    }
}
