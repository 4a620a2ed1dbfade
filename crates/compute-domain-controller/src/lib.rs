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

use anyhow::Result;
use controller_core::cli::{self, Program, Subcommand};
use controller_core::{Process, Settings};

use config::{Cli, RenderArgs};
use reconcile::{Context, reconcile};

const NAME: &str = "compute-domain-controller";

/// How many domains are worked on at once.
const WORKERS: usize = 16;

pub fn main() -> ExitCode {
    cli::main::<Cli>()
}

impl Program for Cli {
    const SUBCOMMANDS: &[(Subcommand, &str)] = &[
        (Subcommand::Crds, "Print the CustomResourceDefinitions"),
        (Subcommand::Render, "Print the children of the ComputeDomains in manifests, with no cluster"),
        (Subcommand::Plan, "Print what the controller would do to the cluster, and write nothing"),
    ];
    type RenderArgs = RenderArgs;
    type Context = Arc<Context>;

    fn customize(command: clap::Command) -> clap::Command {
        command.mut_args(|arg| config::without_empty_variable(arg).global(true))
    }

    fn crds() -> Vec<serde_json::Value> {
        api::crds()
    }

    fn render(&self, args: &RenderArgs) -> Result<()> {
        preview::render(&self.render_config()?, args.resource_api_version, &args.manifests)
    }

    fn process_settings(&self, dry_run: bool) -> Result<Settings> {
        self.config().and_then(|_| self.settings(dry_run))
    }

    async fn start(&self, process: &Process) -> Result<Arc<Context>> {
        Ok(Arc::new(Context::start(process, self.config()?).await?))
    }

    async fn run(&self, process: &Process, cx: Arc<Context>) -> Result<ExitCode> {
        status::export_gauge(process, cx.domains.clone())?;
        process.run(cx.queue.run(WORKERS, |uid, worker| reconcile(cx.clone(), uid, worker))).await
    }

    async fn plan(cx: Arc<Context>) -> Result<()> {
        preview::plan(cx).await;
        Ok(())
    }
}
