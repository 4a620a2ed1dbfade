//! `cargo xtask bench`: release binaries on a real control plane. `docs/performance.md` has the method and the figures.

mod backlog;
mod floor;
mod memory;
mod meter;
mod stage;
mod workload;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use clap::ValueEnum;
use e2e::{Cluster, Value};

use self::floor::Floor;
use self::stage::Stage;
use self::workload::Workload;
use crate::cargo;

#[derive(clap::Args)]
pub struct Args {
    /// WORKLOAD[+noise][:COUNT], where WORKLOAD is whole-gpu, fraction, customizer, compute-domain or nim
    /// [default: each at its full size and at a tenth, and whole-gpu+noise]
    #[arg(value_name = "RUN", value_parser = parse_run)]
    runs: Vec<Run>,
    /// Also run another controller on a workload. COMMAND goes to sh, with KUBECONFIG set
    #[arg(long = "peer", value_name = "WORKLOAD=COMMAND", value_parser = parse_peer)]
    peers: Vec<(Workload, String)>,
    /// CRDs (a file or folder) to install for peers, in place of ours of the same name
    #[arg(long, value_name = "PATH")]
    peer_crds: Vec<PathBuf>,
    /// Instead, measure what other people's objects add to each controller's memory
    #[arg(long, conflicts_with_all = ["runs", "peers", "churn"])]
    noise: bool,
    /// Instead, follow each controller's memory over this many minutes of creating and deleting
    #[arg(long, value_name = "MINUTES", conflicts_with_all = ["runs", "peers"])]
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
        compare(run, binaries, &args.peers, &peer_crds).await?;
    }
    Ok(())
}

/// The floor's client shares the cores with the API server, so an unoptimised one would flatter the controllers.
fn in_release_mode() -> Result<()> {
    let programs = crate::CONTROLLERS.into_iter().chain(["xtask"]).flat_map(|name| ["--bin", name]);
    cargo::run(cargo::command().args(["build", "--release", "--workspace"]).args(programs))?;
    let xtask = std::env::current_exe()?;
    let release = xtask.ancestors().nth(2).context("xtask is in no target folder")?.join("release");
    cargo::run(Command::new(release.join("xtask")).args(std::env::args_os().skip(1)).arg("--binaries").arg(&release))
}

/// Each contestant gets a new cluster.
async fn compare(run: Run, binaries: &Path, peers: &[(Workload, String)], peer_crds: &[Value]) -> Result<()> {
    let Run { workload, noise, count } = run;
    let units = count.div_ceil(workload.unit_size());
    let stage = async |crds| {
        let stage = Stage::new(Cluster::bare(crds).await).await?;
        stage.add_shared(workload, units + backlog::SAMPLES).await?;
        if noise {
            stage.add_noise().await?;
        }
        anyhow::Ok(stage)
    };
    println!("{count} x {workload:?}{}", if noise { ", with noise" } else { "" });
    let ours = backlog::measure(&stage(&[]).await?, workload, units, &mut ours(workload, binaries)).await?;
    println!("  ours   {ours}");
    let Floor { wall, server_cpu } = floor::measure(&stage(&[]).await?, workload, units, binaries).await?;
    println!(
        "  floor  wall {wall:.1} s, servers' CPU {server_cpu:.1} s; ours takes {:.2} of its wall time",
        ours.wall / wall
    );
    for (_, line) in peers.iter().filter(|(peer, _)| *peer == workload) {
        let mut command = Command::new("sh");
        let peer =
            backlog::measure(&stage(peer_crds).await?, workload, units, command.args(["-c", &format!("exec {line}")]))
                .await?;
        println!("  peer   {peer}");
        let (wall, cpu, peak) = (ours.wall / peer.wall, ours.cpu / peer.cpu, ours.peak_mib / peer.peak_mib);
        println!("         ours takes {wall:.2} of its wall time, {cpu:.2} of its CPU and {peak:.2} of its memory");
    }
    Ok(())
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
    let count = count.map(str::parse::<std::num::NonZeroUsize>).transpose().map_err(|error| error.to_string())?;
    Ok(Run { workload, noise: name.ends_with("+noise"), count: count.map_or(workload.full_size(), usize::from) })
}

fn parse_peer(text: &str) -> Result<(Workload, String), String> {
    let (name, command) = text.split_once('=').ok_or("expected WORKLOAD=COMMAND")?;
    Ok((Workload::from_str(name, false)?, command.to_owned()))
}
