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

use anyhow::Result;
use controller_core::{
    Backoff, Key, Process, Queue, Settings,
    cli::{self, Program, Subcommand},
    manifests,
};

use crate::{
    config::Flags,
    reconcile::{Context, reconcile},
};

const WORKERS: usize = 16;
/// No watch shows a CRD being installed or a name becoming free, so failures are retried often.
const BACKOFF: Backoff = Backoff::seconds(1, 8);

pub fn main() -> ExitCode {
    cli::main::<Flags>()
}

impl Program for Flags {
    const SUBCOMMANDS: &[(Subcommand, &str)] = &[
        (Subcommand::Crds, "Print the CRD"),
        (Subcommand::Render, "Check NemoCustomizers in files and print their children, without a cluster"),
        (Subcommand::Plan, "Show what the operator would change in the cluster, without changing it"),
    ];
    type RenderArgs = manifests::Args;
    type Context = (Arc<Context>, Queue<Key>);

    fn customize(command: clap::Command) -> clap::Command {
        config::DEFAULTS.apply(command)
    }

    fn crds() -> Vec<serde_json::Value> {
        api::crds()
    }

    fn render(&self, args: &manifests::Args) -> Result<()> {
        preview::render(self, args)
    }

    fn process_settings(&self, _: bool) -> Result<Settings> {
        Ok(self.settings())
    }

    async fn start(&self, process: &Process) -> Result<Self::Context> {
        let queue = Queue::new(process, "nemocustomizer", BACKOFF);
        Ok((Arc::new(Context::start(process, self, &queue)), queue))
    }

    async fn run(&self, process: &Process, (context, queue): Self::Context) -> Result<ExitCode> {
        self.warn_of_ignored();
        status::gauge::export(process, &context.resources)?;
        process.run(queue.run(WORKERS, |key, _| reconcile(context.clone(), key))).await
    }

    async fn plan((context, _): Self::Context) -> Result<()> {
        for key in context.resources.keys() {
            reconcile(context.clone(), key).await;
        }
        Ok(())
    }
}
