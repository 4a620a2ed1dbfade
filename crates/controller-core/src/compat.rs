//! Forwarders that keep the names of earlier releases compiling. Nothing in this workspace should call them.

use std::{any::Any, process::ExitCode, sync::Arc};

use anyhow::Context;

use crate::{Api, Process, Settings, cli::plan};

impl Api {
    pub fn is_rehearsal(&self) -> bool {
        self.is_dry_run()
    }
}

impl Process {
    #[deprecated(note = "implement `cli::Program`, and call `cli::main`")]
    pub async fn rehearse(settings: Settings) -> anyhow::Result<Self> {
        Self::start_dry_run(settings, Arc::<plan::DryRun>::default()).await
    }

    #[deprecated(note = "implement `cli::Program`, and call `cli::main`")]
    pub async fn plan(
        &self,
        args: &plan::Args,
        passes: impl Future<Output = anyhow::Result<()>>,
    ) -> anyhow::Result<ExitCode> {
        let dry_run = self.api().dry_run.as_deref().and_then(|hook| (hook as &dyn Any).downcast_ref::<plan::DryRun>());
        dry_run.context("a plan needs a process that was started for a dry run")?.run(self, args, passes).await
    }
}
