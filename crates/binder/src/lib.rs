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
//! There are two queues: binds by pod (`attempt`), and releases by group (`reservation`).

pub mod agent;
pub mod api;
mod attempt;
mod config;
mod context;
mod metrics;
mod names;
mod plugins;
mod preview;
mod reservation;
mod signals;
mod status;
mod triggers;
mod view;

use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;
use clap::Parser;
use controller_core::{Process, crd, plan};

use self::config::{Cli, Command, Flags};
use self::context::Context;

pub fn main() -> ExitCode {
    let Cli { command, flags } = Cli::parse();
    match command {
        None => Process::main(1, run(flags)),
        Some(Command::Plan(args)) => Process::main(plan::FAILED, preview::plan(flags, args)),
        Some(Command::Crds) => Process::main(1, async {
            crd::print(&api::crds())?;
            Ok(ExitCode::SUCCESS)
        }),
    }
}

async fn run(flags: Flags) -> Result<ExitCode> {
    let process = Process::start(flags.settings()).await?;
    let ctx = Context::start(&process, &flags)?;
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
            triggers.binds.run(workers, |pod, worker| attempt::reconcile(ctx.clone(), pod, worker)),
            triggers.releases.run(workers, |group, worker| reservation::review(ctx.clone(), group, worker)),
        );
    };
    process.run(work).await
}
