//! Runs the unit and end-to-end tests from one build of the workspace.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::cargo;

#[derive(clap::Args)]
pub struct Args {
    /// The Kubernetes version of the test cluster, such as 1.33.4
    #[arg(long, value_name = "VERSION")]
    kubernetes: Option<String>,
    /// Run the controllers under their charts' roles, in place of those in e2e/roles
    #[arg(long, value_parser = ["chart"])]
    role: Option<String>,
    /// Also run the tests that need this Envoy binary
    #[arg(long, value_name = "PATH")]
    envoy: Option<PathBuf>,
    /// Try every fault point, in place of a sample
    #[arg(long)]
    faults: bool,
    /// Also run the tests on a real kubelet and containerd (needs root)
    #[arg(long)]
    node: bool,
    /// Also run the tests beside the upstream programs in this folder (needs root); see docs/compatibility.md
    #[arg(long, value_name = "DIR")]
    peers: Option<PathBuf>,
    /// Leave out the tests whose name contains this
    #[arg(long, value_name = "FILTER")]
    skip: Vec<String>,
    /// Only tests whose name contains one of these
    filter: Vec<String>,
}

pub fn run(args: Args) -> Result<()> {
    let binaries = cargo::build()?;
    let mut test = cargo::command();
    test.args(["test", "--workspace", "--no-fail-fast", "--"]).args(&args.filter);
    test.args(args.skip.iter().flat_map(|filter| ["--skip", filter]));
    if let Some(version) = &args.kubernetes {
        test.env("E2E_KUBERNETES", version);
    }
    if let Some(role) = &args.role {
        test.env("E2E_ROLE", role);
    }
    if let Some(envoy) = &args.envoy {
        // Tests run in their own crate's folder.
        test.env("E2E_ENVOY", envoy.canonicalize().with_context(|| format!("--envoy {}", envoy.display()))?);
    }
    if let Some(peers) = &args.peers {
        test.env("E2E_PEERS", peers.canonicalize().with_context(|| format!("--peers {}", peers.display()))?);
    }
    if args.faults {
        test.env("E2E_FAULTS", "all");
    }
    cargo::run(cargo::command().args(["test", "--workspace", "--no-run"]))?;
    if !args.filter.is_empty() || !args.skip.is_empty() {
        let listing = list(&["--tests"])?;
        for filter in args.filter.iter().chain(&args.skip) {
            ensure!(names(&listing).any(|name| name.contains(filter)), "no test has {filter:?} in its name");
        }
    }
    // A bare `--skip node::` would also hide every other test with such a word in its path.
    let listing = list(&["--test", "e2e"])?;
    for (flag, given, suite) in [
        ("--envoy PATH", args.envoy.is_some(), Suite::Envoy),
        ("--node", args.node, Suite::Node),
        ("--peers DIR", args.peers.is_some(), Suite::Peers),
    ] {
        let names = suite.tests(&listing);
        ensure!(!given || !names.is_empty(), "there is no test for {flag}");
        if !given && !names.is_empty() {
            println!("Leaving out {} tests that need {flag}", names.len());
            test.args(names.iter().flat_map(|name| ["--skip", name]));
        }
    }
    cargo::run(test.env("E2E_BIN_DIR", binaries))
}

fn list(targets: &[&str]) -> Result<String> {
    cargo::output(cargo::command().args(["test", "--workspace"]).args(targets).args(["--", "--list"]))
}

fn names(listing: &str) -> impl Iterator<Item = &str> {
    listing.lines().filter_map(|line| line.strip_suffix(": test"))
}

/// End-to-end tests that run only on request, and fail without what they need.
#[derive(Clone, Copy)]
enum Suite {
    /// Those in any module `envoy`.
    Envoy,
    /// Those in the top module `node`.
    Node,
    /// Those in the top module `peers`.
    Peers,
}

impl Suite {
    fn tests(self, listing: &str) -> Vec<&str> {
        names(listing)
            .filter(|name| match self {
                Suite::Envoy => name.starts_with("envoy::") || name.contains("::envoy::"),
                Suite::Node => name.starts_with("node::"),
                Suite::Peers => name.starts_with("peers::"),
            })
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_opt_in_suites_are_left_out() {
        let listing =
            "node::starts: test\nbinder::node::gone: test\nnim::envoy::routes: test\nnim::no_envoy::a: test\n";
        assert_eq!(Suite::Node.tests(listing), ["node::starts"]);
        assert_eq!(Suite::Envoy.tests(listing), ["nim::envoy::routes"]);
        assert_eq!(Suite::Peers.tests("peers::kai::binds: test\nbinder::peers::a: test\n"), ["peers::kai::binds"]);
    }
}
