//! `cargo xtask bench`: release binaries on a real control plane. `docs/performance.md` has the method and the figures.

mod backlog;
mod contest;
mod floor;
mod memory;
mod meter;
mod stage;
mod turns;
mod workload;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use clap::ValueEnum;
use e2e::Value;

use self::contest::Contest;
use self::workload::Workload;
use crate::cargo;

#[derive(clap::Args)]
pub struct Args {
    /// WORKLOAD[+noise][:COUNT], where WORKLOAD is whole-gpu, fraction, customizer, compute-domain or nim
    /// [default: each at its full size and at a tenth, and whole-gpu+noise]
    #[arg(value_name = "RUN", value_parser = parse_run)]
    runs: Vec<Run>,
    /// Drain each backlog this often, in turn with the floor, and give the medians
    #[arg(long, value_name = "N", default_value = "1")]
    rounds: NonZeroUsize,
    /// Also run another controller on a workload. COMMAND goes to sh, with KUBECONFIG set
    #[arg(long = "peer", value_name = "WORKLOAD=COMMAND", value_parser = parse_peer)]
    peers: Vec<(Workload, String)>,
    /// CRDs (a file or folder) to install for peers, in place of ours of the same name
    #[arg(long, value_name = "PATH")]
    peer_crds: Vec<PathBuf>,
    /// Instead, run ours and the floor in turns of 250 ms, and compare their wall times and the CPU that they cost the servers
    #[arg(long, conflicts_with_all = ["peers", "noise", "churn"])]
    side_by_side: bool,
    /// Instead, measure what other people's objects add to each controller's memory
    #[arg(long, conflicts_with_all = ["runs", "rounds", "peers", "churn"])]
    noise: bool,
    /// Instead, follow each controller's memory over this many minutes of creating and deleting
    #[arg(long, value_name = "MINUTES", conflicts_with_all = ["runs", "rounds", "peers"])]
    churn: Option<u64>,
    /// Measure the binaries in this folder and build nothing
    #[arg(long, value_name = "FOLDER")]
    binaries: Option<PathBuf>,
}

#[derive(Clone, Copy)]
struct Run {
    workload: Workload,
    noise: bool,
    count: usize,
}

impl Run {
    fn units(self) -> usize {
        self.count.div_ceil(self.workload.unit_size())
    }
}

pub async fn run(args: Args) -> Result<()> {
    let Some(binaries) = &args.binaries else { return in_release_mode() };
    if args.noise {
        return memory::noise(binaries).await;
    }
    if let Some(minutes) = args.churn {
        return memory::churn(binaries, minutes).await;
    }
    let peer_crds = args.peer_crds.iter().map(std::path::absolute).collect::<Result<Vec<_>, _>>()?;
    let peer_crds: Vec<Value> = peer_crds.into_iter().flat_map(e2e::read_yaml).collect();
    for run in if args.runs.is_empty() { default_runs() } else { args.runs.clone() } {
        println!("{} x {:?}{}", run.count, run.workload, if run.noise { ", with noise" } else { "" });
        let contest = Contest { run, binaries };
        if args.side_by_side {
            contest.beside_floor(args.rounds).await?;
            continue;
        }
        let ours = contest.against_floor(args.rounds).await?;
        for (_, line) in args.peers.iter().filter(|(workload, _)| *workload == run.workload) {
            contest.against_peer(&ours, line, &peer_crds).await?;
        }
    }
    Ok(())
}

/// The floor's client shares the cores with the API server, so an unoptimised one would flatter the controllers.
fn in_release_mode() -> Result<()> {
    let programs = crate::controllers::names().into_iter().chain(["xtask"]).flat_map(|name| ["--bin", name]);
    cargo::run(cargo::command().args(["build", "--release", "--workspace"]).args(programs))?;
    let xtask = std::env::current_exe()?;
    let release = xtask.ancestors().nth(2).context("xtask is in no target folder")?.join("release");
    cargo::run(Command::new(release.join("xtask")).args(std::env::args_os().skip(1)).arg("--binaries").arg(&release))
}

fn ours(workload: Workload, binaries: &Path) -> Command {
    let mut command = Command::new(binaries.join(workload.controller()));
    command.args(workload.flags());
    if workload != Workload::ComputeDomain {
        command.args(["--health-probe-bind-address=0", "--metrics-bind-address=0"]);
    }
    command
}

fn default_runs() -> Vec<Run> {
    let plain = Workload::value_variants().iter().map(|&workload| (workload, false));
    let sizes = |(workload, noise): (Workload, bool)| {
        [10, 1].map(|part| Run { workload, noise, count: workload.full_size() / part })
    };
    plain.chain([(Workload::WholeGpu, true)]).flat_map(sizes).collect()
}

fn parse_run(text: &str) -> Result<Run, String> {
    let (name, count) = text.split_once(':').map_or((text, None), |(name, count)| (name, Some(count)));
    let workload = Workload::from_str(name.trim_end_matches("+noise"), false)?;
    let count = count.map(str::parse::<NonZeroUsize>).transpose().map_err(|error| error.to_string())?;
    Ok(Run { workload, noise: name.ends_with("+noise"), count: count.map_or(workload.full_size(), usize::from) })
}

fn parse_peer(text: &str) -> Result<(Workload, String), String> {
    let (name, command) = text.split_once('=').ok_or("expected WORKLOAD=COMMAND")?;
    Ok((Workload::from_str(name, false)?, command.to_owned()))
}
