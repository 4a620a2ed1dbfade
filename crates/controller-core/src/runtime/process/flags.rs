//! Flags that several binaries share, spelt as controller-runtime spells them so that existing manifests start.

use std::path::PathBuf;

use clap::{Arg, ArgAction, Args, ValueEnum};
use tracing::Level;

use super::settings::{Lease, Log, MetricsEndpoint, Settings};
use crate::{Kind, Rate, Watch, text};

/// A boolean as Go reads one.
pub fn parse_bool(text: &str) -> Result<bool, String> {
    match text {
        "1" | "t" | "T" | "true" | "True" | "TRUE" => Ok(true),
        "0" | "f" | "F" | "false" | "False" | "FALSE" => Ok(false),
        _ => Err(format!("{text:?} is neither true nor false")),
    }
}

/// `#[arg(long, switch = false)]` makes a flag that stands alone or takes `=true` or `=false`, with this default.
pub trait Switch {
    fn switch(self, default: bool) -> Self;
}

impl Switch for Arg {
    fn switch(self, default: bool) -> Self {
        (self.action(ArgAction::Set).num_args(0..=1).require_equals(true).required(false).value_name("BOOL"))
            .value_parser(parse_bool)
            .default_missing_value("true")
            .default_value(if default { "true" } else { "false" })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Encoder {
    Console,
    Json,
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Logs", about = None, long_about = None)]
pub struct LogFlags {
    /// Text logs; false gives JSON
    #[arg(long, global = true, switch = true)]
    zap_devel: bool,
    /// Log format, whatever --zap-devel says
    #[arg(long, global = true, value_name = "FORMAT")]
    zap_encoder: Option<Encoder>,
    /// error, warn, info or debug; a number above 0 is debug
    #[arg(long, global = true, value_name = "LEVEL", default_value = "info", value_parser = parse_level)]
    zap_log_level: Level,
    /// Accepted, without effect
    #[arg(long, global = true, value_name = "LEVEL")]
    zap_stacktrace_level: Option<String>,
    /// Accepted, without effect
    #[arg(long, global = true, value_name = "FORMAT")]
    zap_time_encoding: Option<String>,
}

impl LogFlags {
    pub fn log(&self) -> Log {
        Log {
            level: self.zap_log_level,
            json: self.zap_encoder.map_or(!self.zap_devel, |format| format == Encoder::Json),
        }
    }
}

fn parse_level(text: &str) -> Result<Level, String> {
    match (text.to_ascii_lowercase().as_str(), text.parse::<u32>()) {
        ("error" | "panic", _) => Ok(Level::ERROR),
        ("warn", _) => Ok(Level::WARN),
        ("info", _) | (_, Ok(0)) => Ok(Level::INFO),
        ("debug", _) | (_, Ok(_)) => Ok(Level::DEBUG),
        _ => Err("expected error, warn, info, debug or a number".into()),
    }
}

/// The part of a cluster that one release of an operator serves.
#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Sharding", about = None, long_about = None)]
pub struct Shard {
    /// Serve only these namespaces (commas; repeatable), which needs no cluster-wide right
    #[arg(long = "watch-namespace", global = true, value_name = "NAMESPACE", value_delimiter = ',')]
    pub namespaces: Vec<String>,
    /// Serve only resources whose labels match, such as shard=a
    #[arg(
        long = "watch-label-selector",
        global = true,
        value_name = "SELECTOR",
        default_value = "",
        hide_default_value = true
    )]
    pub selector: String,
}

impl Shard {
    /// For the resources that the operator serves.
    pub fn resources(&self, kind: Kind) -> Watch {
        self.related(kind).labels(&self.selector)
    }

    /// For their children and inputs, which do not carry the shard's labels.
    pub fn related(&self, kind: Kind) -> Watch {
        Watch::new(kind).namespaces(&self.namespaces)
    }

    /// Each shard has a leader of its own.
    fn lease_name(&self, name: &str) -> String {
        if self.namespaces.is_empty() && self.selector.is_empty() {
            return name.to_owned();
        }
        let mut namespaces = self.namespaces.clone();
        namespaces.sort();
        namespaces.dedup();
        format!("{name}-{}", &text::sha256(format!("{}/{}", namespaces.join(","), self.selector))[..8])
    }
}

/// What differs between the operators' shared flags.
pub struct OperatorDefaults {
    pub name: &'static str,
    pub version: &'static str,
    pub metrics_address: &'static str,
    pub authenticate_metrics: bool,
    pub lease_name: &'static str,
}

impl OperatorDefaults {
    /// Puts these defaults into a command that holds [`OperatorFlags`], so that `--help` shows them.
    pub fn apply(&self, command: clap::Command) -> clap::Command {
        (command.mut_arg("metrics_bind_address", |arg| arg.default_value(self.metrics_address)))
            .mut_arg("leader_election_id", |arg| arg.default_value(self.lease_name))
    }
}

#[derive(Clone, Debug, Args)]
#[command(about = None, long_about = None)]
pub struct OperatorFlags {
    /// Kubeconfig file [default: $KUBECONFIG, the pod's service account, ~/.kube/config]
    #[arg(long, global = true, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// Requests a second for each resource; 0 lifts the limit
    #[arg(long, global = true, value_name = "RATE", default_value_t = 100.0)]
    kube_api_qps: f64,
    /// Requests for each resource that may exceed that rate
    #[arg(long, global = true, value_name = "COUNT", default_value_t = 200)]
    kube_api_burst: u32,
    /// Address of /healthz and /readyz; 0 turns them off
    #[arg(long, global = true, value_name = "ADDRESS", default_value = ":8081")]
    health_probe_bind_address: String,
    /// Address of /metrics; 0 turns it off
    #[arg(long, global = true, value_name = "ADDRESS")]
    metrics_bind_address: Option<String>,
    /// Serve /metrics over TLS, with a self-signed certificate
    #[arg(long, global = true, switch = false)]
    metrics_secure: bool,
    /// Accepted, without effect
    #[arg(long, global = true, switch = false)]
    enable_http2: bool,
    /// Work only while holding a Lease in the operator's own namespace
    #[arg(long, global = true, switch = false)]
    leader_elect: bool,
    /// Name of that Lease; a shard adds a digest of its scope
    #[arg(long, global = true, value_name = "NAME")]
    leader_election_id: Option<String>,
    #[command(flatten)]
    pub shard: Shard,
    #[command(flatten)]
    log: LogFlags,
}

impl OperatorFlags {
    pub fn settings(&self, defaults: &OperatorDefaults) -> Settings {
        let metrics = MetricsEndpoint::plain(self.metrics_bind_address.as_deref().unwrap_or(defaults.metrics_address));
        let lease_name = self.leader_election_id.as_deref().filter(|id| !id.is_empty()).unwrap_or(defaults.lease_name);
        Settings {
            name: defaults.name,
            version: defaults.version,
            kubeconfig: self.kubeconfig.clone(),
            rate: Rate { qps: self.kube_api_qps, burst: self.kube_api_burst },
            log: self.log.log(),
            health_address: self.health_probe_bind_address.clone(),
            metrics: MetricsEndpoint {
                tls: self.metrics_secure,
                authenticate: defaults.authenticate_metrics,
                ..metrics
            },
            lease: self.leader_elect.then(|| Lease::named(self.shard.lease_name(lease_name))),
        }
    }

    /// Call it once the process has started.
    pub fn warn_of_ignored(&self) {
        let given = [
            ("--enable-http2", self.enable_http2),
            ("--zap-stacktrace-level", self.log.zap_stacktrace_level.is_some()),
            ("--zap-time-encoding", self.log.zap_time_encoding.is_some()),
        ];
        for (flag, _) in given.into_iter().filter(|(_, given)| *given) {
            tracing::warn!("{flag} is accepted but has no effect");
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[derive(Parser)]
    struct Cli {
        #[command(flatten)]
        flags: OperatorFlags,
    }

    fn settings(line: &str) -> Settings {
        let defaults = OperatorDefaults {
            name: "x",
            version: "1",
            metrics_address: "0",
            authenticate_metrics: false,
            lease_name: "l",
        };
        Cli::try_parse_from(format!("x {line}").split_whitespace()).unwrap().flags.settings(&defaults)
    }

    #[test]
    fn switches_are_read_as_go_reads_them() {
        let leads = ["", "--leader-elect", "--leader-elect=T", "--leader-elect=false"]
            .map(|line| settings(line).lease.is_some());
        assert_eq!(leads, [false, true, true, false]);
        let json =
            ["", "--zap-devel=false", "--zap-devel=false --zap-encoder console"].map(|line| settings(line).log.json);
        assert_eq!(json, [false, true, false]);
    }

    #[test]
    fn each_shard_has_its_own_lease_however_it_is_spelt() {
        let name = |line| settings(&format!("--leader-elect {line}")).lease.unwrap().name;
        assert_eq!(name(""), "l");
        assert_eq!(name("--watch-namespace=a,b"), name("--watch-namespace=b --watch-namespace=a"));
        assert_ne!(name("--watch-label-selector=shard=a"), name("--watch-label-selector=shard=b"));
    }
}
