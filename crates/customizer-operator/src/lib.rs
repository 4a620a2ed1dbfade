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
mod reconcile;
mod render;
mod status;

use std::{process::ExitCode, sync::Arc};

use controller_core::{Backoff, Identity, Object, Process, Queue, crd, manifests, plan};
use serde_json::Value;

use crate::{
    config::{Command, Flags, NAME},
    reconcile::{Context, reconcile},
    render::Customizer,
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
            Some(Command::Plan(args)) => plan(&flags, args).await,
            Some(Command::Render(args)) => render(&flags, args).map(|()| ExitCode::SUCCESS),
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

async fn plan(flags: &Flags, args: &plan::Args) -> anyhow::Result<ExitCode> {
    let process = Process::rehearse(flags.settings()).await?;
    let context = Arc::new(Context::start(&process, flags, &Queue::new(&process, NAME, BACKOFF)));
    let passes = async {
        for key in context.resources.keys() {
            reconcile(context.clone(), key).await;
        }
        Ok(())
    };
    process.plan(args, passes).await
}

fn render(flags: &Flags, args: &manifests::Args) -> anyhow::Result<()> {
    let children = |object: &Value, input: &manifests::Input| {
        let object = Object::parse(&object.to_string())?;
        let customizer = Customizer::read(&object, &flags.operator_version)?;
        let children = render::all(&customizer, &|kind, name| input.get(kind.name, customizer.namespace(), name))?;
        let owner = Identity::new(api::KIND, &object.meta);
        Ok(children.into_iter().map(|child| child.owned_by(&owner)).collect())
    };
    let crds = api::crds();
    manifests::render(
        args,
        &manifests::Controller { crds: &crds, kind: api::KIND.name, rules: api::RULES, children: &children },
    )
}
