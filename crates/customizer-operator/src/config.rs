//! The command line.

use clap::Parser;
use controller_core::{
    Settings,
    flags::{OperatorDefaults, OperatorFlags},
};

pub const NAME: &str = env!("CARGO_PKG_NAME");

pub const DEFAULTS: OperatorDefaults = OperatorDefaults {
    name: NAME,
    version: env!("CARGO_PKG_VERSION"),
    metrics_address: "0",
    authenticate_metrics: true,
    // That of NVIDIA's operator, so that the two never lead at once.
    lease_name: "a0715c6e.nvidia.com",
};

/// Runs a NeMo Customizer API server for each NemoCustomizer. Without a subcommand it runs the operator.
#[derive(Debug, Parser)]
#[command(name = NAME, version)]
pub struct Flags {
    /// Value of the label app.kubernetes.io/operator-version on children and pods; changing it restarts the pods
    #[arg(long, global = true, env = "OPERATOR_VERSION", value_name = "VERSION", default_value = "")]
    #[arg(hide_default_value = true, value_parser = label_value)]
    pub operator_version: String,
    /// Accepted, without effect
    #[arg(long, global = true, value_name = "NAME")]
    platform: Option<String>,
    #[command(flatten)]
    pub operator: OperatorFlags,
}

impl Flags {
    pub fn settings(&self) -> Settings {
        self.operator.settings(&DEFAULTS)
    }

    pub fn warn_of_ignored(&self) {
        self.operator.warn_of_ignored();
        if self.platform.is_some() {
            tracing::warn!("--platform is accepted but has no effect");
        }
    }
}

/// A version such as `1.0+build` would have the API server refuse every child.
fn label_value(text: &str) -> Result<String, &'static str> {
    const MARKS: [char; 3] = ['-', '_', '.'];
    let valid = text.len() <= 63
        && text.chars().all(|c| c.is_ascii_alphanumeric() || MARKS.contains(&c))
        && text.trim_matches(MARKS) == text;
    valid.then(|| text.to_owned()).ok_or("a label's value has at most 63 letters and digits, with - _ . between them")
}

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, FromArgMatches};

    use super::*;

    fn parse(args: &str) -> Result<Flags, clap::Error> {
        let args = std::iter::once(NAME).chain(args.split_whitespace());
        Flags::from_arg_matches(&DEFAULTS.apply(Flags::command()).try_get_matches_from(args)?)
    }

    #[test]
    fn by_default_metrics_and_leader_election_are_off() {
        let settings = parse("").unwrap().settings();
        assert_eq!((&*settings.health_address, &*settings.metrics.address), (":8081", "0"));
        assert!(settings.metrics.authenticate && settings.lease.is_none());
    }

    #[test]
    fn takes_the_flags_and_the_lease_of_nvidias_operator() {
        let args = "--leader-elect --metrics-bind-address=:8080 --metrics-secure=false --enable-http2 \
                    --platform=standalone --zap-log-level=debug --zap-time-encoding=epoch";
        assert_eq!(parse(args).unwrap().settings().lease.unwrap().name, "a0715c6e.nvidia.com");
        assert_eq!(parse("--leader-elect --leader-election-id own").unwrap().settings().lease.unwrap().name, "own");
    }

    #[test]
    fn the_version_must_fit_a_label() {
        assert_eq!(parse("--operator-version v1.2_3").unwrap().operator_version, "v1.2_3");
        assert!(parse("--operator-version 1.0+build").is_err());
        assert!(parse("--operator-version 1.").is_err());
    }
}
