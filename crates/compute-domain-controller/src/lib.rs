//! Sets up multi-node NVLink domains for NVIDIA's DRA driver, in place of that driver's own controller.
//!
//! ```text
//! ComputeDomain ──> channel template <── claimed by the job's pods; the kubelet plugin labels their Nodes
//!       │      ├──> daemon template                                                         │
//!       │      └──> DaemonSet ──> daemon pods, one on each labelled Node <──────────────────┘
//!       └── status.nodes <── ComputeDomainCliques <── in which the daemons register
//! ```
//!
//! It watches domains and, by the label that holds a domain's UID, claim templates, Nodes, and the DaemonSets, pods and
//! cliques of the managed namespaces. It writes a domain's finalizer, status, Events and three children. From cliques
//! it only removes stale entries, from Nodes only that label, and it never writes a pod.
//!
//! Restarting a running daemon breaks the job. Outside teardown, nothing here causes that.

pub mod api;
mod config;
mod observed;
mod preview;
mod reconcile;
mod render;
mod status;

use std::process::ExitCode;
use std::sync::Arc;

use controller_core::{Process, crd, plan};

use config::{Cli, Command};
use reconcile::{Context, reconcile};

const NAME: &str = "compute-domain-controller";

/// How many domains are worked on at once.
const WORKERS: usize = 16;

pub fn main() -> ExitCode {
    let cli = Cli::read();
    let failure = if matches!(cli.command, Some(Command::Plan(_))) { plan::FAILED } else { 1 };
    Process::main(failure, async {
        match &cli.command {
            None => return run(&cli).await,
            Some(Command::Plan(args)) => return preview::plan(&cli, args).await,
            Some(Command::Crds) => crd::print(&api::crds())?,
            Some(Command::Render { args, resource_api_version }) => {
                preview::render(&cli.config()?, *resource_api_version, args)?;
            }
        }
        Ok(ExitCode::SUCCESS)
    })
}

async fn run(cli: &Cli) -> anyhow::Result<ExitCode> {
    let config = cli.config()?;
    let process = Process::start(cli.settings()?).await?;
    let cx = Arc::new(process.unless_stopped(Context::start(&process, config)).await?);
    status::export_gauge(&process, cx.domains.clone())?;
    process.run(cx.queue.run(WORKERS, |uid, worker| reconcile(cx.clone(), uid, worker))).await
}
