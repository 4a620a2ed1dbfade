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
use std::sync::Arc;

use anyhow::Result;
use controller_core::cli::{self, Program, Subcommand};
use controller_core::operator::Driver;
use controller_core::{Process, Settings, manifests};

use crate::config::Flags;
use crate::reconcile::NimOperator;

pub fn main() -> ExitCode {
    cli::main::<Flags>()
}

impl Program for Flags {
    const SUBCOMMANDS: &[(Subcommand, &str)] = &[
        (Subcommand::Render, "Print the children of the servers in some files, without a cluster"),
        (Subcommand::Plan, "Show what the operator would change in the cluster, and which pods would restart"),
        (Subcommand::Crds, "Print the CustomResourceDefinitions"),
    ];
    type RenderArgs = manifests::Args;
    type Context = Arc<Driver<NimOperator>>;

    fn customize(command: clap::Command) -> clap::Command {
        config::DEFAULTS.apply(command)
    }

    fn crds() -> Vec<serde_json::Value> {
        api::crds()
    }

    fn render(&self, args: &manifests::Args) -> Result<()> {
        preview::render(args, &self.config()?)
    }

    fn process_settings(&self, _: bool) -> Result<Settings> {
        self.config().map(|_| self.settings())
    }

    async fn start(&self, process: &Process) -> Result<Self::Context> {
        let config = self.config()?;
        Ok(Driver::start(process, &config.scope.clone(), |servers| NimOperator::start(process, config, servers)))
    }

    async fn run(&self, process: &Process, context: Self::Context) -> Result<ExitCode> {
        self.operator.warn_of_ignored();
        process.run(reconcile::run(context)).await
    }

    async fn plan(context: Self::Context) -> Result<()> {
        reconcile::once(context).await
    }
}
