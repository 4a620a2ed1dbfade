//! Runs an inference server for each `CompoundAINimDeployment`.
//!
//! ```text
//! CompoundAINim, CompoundAINimRequest ──┐                           ┌─> Deployment, Service, autoscaler
//! labelled ServiceAccounts, the claim ──┼─> CompoundAINimDeployment ┼─> Envoy ConfigMap, claim, debug twin
//! ConfigMap network, the probe Ingress ─┘                           └─> Ingress, VirtualService or HTTPRoute
//! ```
//!
//! It watches all of these. Besides the children it writes the server's status and Events, the probe Ingress and the
//! `domain-suffix` found through it, and a record in the Yatai store if there is one. It also deletes the runner
//! Services that older Yatai releases left behind.

pub mod api;
mod config;
mod fault;
mod preview;
mod reconcile;
mod render;
mod status;
mod yatai;

use std::process::ExitCode;

use controller_core::{Process, crd, plan};

use crate::config::{Command, Config, Flags};
use crate::reconcile::Context;

pub fn main() -> ExitCode {
    let flags = Flags::read();
    let failure = if matches!(flags.command, Some(Command::Plan(_))) { plan::FAILED } else { 1 };
    Process::main(failure, async {
        let config = Config::new(&flags, |name| std::env::var(name).ok())?;
        match &flags.command {
            None => {
                let process = Process::start(flags.settings()).await?;
                flags.operator.warn_of_ignored();
                process.run(reconcile::run(Context::start(&process, config))).await
            }
            Some(Command::Plan(args)) => {
                let process = Process::rehearse(flags.settings()).await?;
                process.plan(args, reconcile::once(Context::start(&process, config))).await
            }
            Some(Command::Render(args)) => preview::render(args, &config).map(|()| ExitCode::SUCCESS),
            Some(Command::Crds) => crd::print(&api::crds()).map(|()| ExitCode::SUCCESS),
        }
    })
}
