//! Runs a NeMo Customizer API server for each `NemoCustomizer`.
//!
//! ```text
//! NemoCustomizer N                        writes, each named N:
//!   refers to  training ConfigMap  --+-->   ConfigMap (config.yaml) --+
//!              model ConfigMap     --+                                +-->  Deployment  <--  autoscaler
//!              database Secret     ----->   Secret (dsn)            --+
//!              model claim                  ServiceAccount, Role, RoleBinding
//!              (made if asked for)          Service  <--  Ingress, HTTPRoute, ServiceMonitor
//! ```
//!
//! It watches the resources, their children by label, and the metadata of ConfigMaps, Secrets and claims. On a
//! resource it writes only the finalizer and the status. Training jobs are the API server's own doing.

pub mod api;
mod config;
mod preview;
mod reconcile;
mod render;
mod status;

use std::{process::ExitCode, sync::Arc};

use controller_core::{Backoff, Process, Queue, crd, plan};

use crate::{
    config::{Command, Flags},
    reconcile::{Context, reconcile},
};

const WORKERS: usize = 16;
/// No watch shows a CRD being installed or a name becoming free, so failures are retried often.
const BACKOFF: Backoff = Backoff::seconds(1, 8);

pub fn main() -> ExitCode {
    let flags = Flags::from_command_line();
    let failure = if matches!(flags.command, Some(Command::Plan(_))) { plan::FAILED } else { 1 };
    Process::main(failure, async {
        match &flags.command {
            None => run(&flags).await,
            Some(Command::Plan(args)) => preview::plan(&flags, args).await,
            Some(Command::Render(args)) => preview::render(&flags, args).map(|()| ExitCode::SUCCESS),
            Some(Command::Crds) => crd::print(&api::crds()).map(|()| ExitCode::SUCCESS),
        }
    })
}

async fn run(flags: &Flags) -> anyhow::Result<ExitCode> {
    let process = Process::start(flags.settings()).await?;
    flags.warn_of_ignored();
    let queue = Queue::new(&process, "nemocustomizer", BACKOFF);
    let context = Arc::new(Context::start(&process, flags, &queue));
    status::gauge::export(&process, &context.resources)?;
    process.run(queue.run(WORKERS, |key, _| reconcile(context.clone(), key))).await
}
