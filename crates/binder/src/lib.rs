//! The binder of KAI Scheduler. The scheduler picks a node and writes a BindRequest; the binder prepares GPUs, volumes
//! and device claims, and binds the pod.
//!
//! ```text
//! BindRequest --names--> Pod --label--> group <--label-- reservation pod
//! ```
//!
//! It watches BindRequests, Nodes, and the pods of its scheduler and of the reservation and scaling namespaces. From the
//! first pod with a volume claim on, it also watches claims, volumes, storage classes, CSI drivers and their capacity.
//!
//! It writes Bindings, the pod's group labels, `PodBound` condition and Events, two ConfigMaps for each sharer,
//! reservation pods, ResourceClaims, the links between claims and volumes, and the request's status.
//!
//! There are two queues: binds by pod (`reconcile`), and the upkeep of reservations by group (`reservation`).

pub mod agent;
pub mod api;
mod attempt;
mod config;
mod context;
mod groups;
mod metrics;
mod names;
mod plugins;
mod preview;
mod reconcile;
mod repeats;
mod reservation;
mod signals;
mod status;
mod triggers;
mod view;

use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use controller_core::cli::{self, Program, Subcommand};
use controller_core::{Process, Settings};

use self::config::{Cli, Flags};
use self::context::Context;
use self::plugins::Plugins;

pub fn main() -> ExitCode {
    cli::main::<Cli>()
}

impl Program for Cli {
    const SUBCOMMANDS: &[(Subcommand, &str)] = &[
        (Subcommand::Crds, "Print the BindRequest CRD"),
        (Subcommand::Plan, "Show the requests it would attempt and the pods it would delete, without writing anything"),
    ];
    type RenderArgs = ();
    type Context = (Arc<Context>, Plugins);

    fn crds() -> Vec<serde_json::Value> {
        api::crds()
    }

    fn process_settings(&self, _: bool) -> Result<Settings> {
        Ok(self.flags.settings())
    }

    async fn start(&self, process: &Process) -> Result<Self::Context> {
        self.flags.warn_of_unknown_fields();
        Ok((Context::start(process, &self.flags)?, plugins::build(&self.flags.plugins(), process)))
    }

    async fn run(&self, process: &Process, (ctx, plugins): Self::Context) -> Result<ExitCode> {
        run(process, &self.flags, ctx, plugins).await
    }

    async fn plan((ctx, plugins): Self::Context) -> Result<()> {
        preview::plan(&ctx, &plugins).await
    }
}

async fn run(process: &Process, flags: &Flags, ctx: Arc<Context>, plugins: Plugins) -> Result<ExitCode> {
    let (triggers, workers) = (&ctx.triggers, flags.max_concurrent_reconciles);
    let work = async {
        if flags.leader_elect {
            ctx.elected.get_or_init(Instant::now);
        }
        // No step relies on having seen a change: whatever happened before our turn is found here.
        for key in reservation::known_groups(&ctx) {
            triggers.review_with_eviction(key);
        }
        for (_, request) in ctx.requests.all() {
            triggers.request_changed(None, Some(&request));
        }
        tokio::join!(
            triggers.binds.run(workers, |pod, worker| reconcile::reconcile(ctx.clone(), plugins.clone(), pod, worker)),
            triggers.releases.run(workers, |group, worker| reservation::review(ctx.clone(), group, worker)),
        );
    };
    process.run(work).await
}
