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
mod reason;
mod reconcile;
mod render;
mod status;

use std::{process::ExitCode, sync::Arc};

use anyhow::Result;
use controller_core::{
    Process, Settings,
    cli::{self, Program, Subcommand},
    manifests,
    operator::Driver,
};

use crate::{config::Flags, reconcile::CustomizerOperator};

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
    type Context = Arc<Driver<CustomizerOperator>>;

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
        let version = self.operator_version.clone();
        Ok(Driver::start(process, &self.operator.shard, |_| CustomizerOperator { version }))
    }

    async fn run(&self, process: &Process, driver: Self::Context) -> Result<ExitCode> {
        self.warn_of_ignored();
        status::gauge::export(process, &driver.resources().cache)?;
        process.run(driver.run()).await
    }

    async fn plan(driver: Self::Context) -> Result<()> {
        driver.run_once().await;
        Ok(())
    }
}
