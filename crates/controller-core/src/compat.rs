//! Forwarders that keep the names of earlier releases compiling. Nothing in this workspace should call them.

use std::{any::Any, process::ExitCode, sync::Arc};

use anyhow::Context;
use serde_json::Value;

use crate::{
    Api, Identity, Kind, Object, Process, Settings, Worker,
    cli::plan,
    operator::sync::{Applied, Child, Children, SyncError, VolumeClaims},
};

impl Api {
    #[deprecated(note = "renamed to `is_dry_run`")]
    pub fn is_rehearsal(&self) -> bool {
        self.is_dry_run()
    }
}

impl Worker {
    #[deprecated(note = "renamed to `release_during`")]
    pub async fn aside<T>(&mut self, wait: impl Future<Output = T>) -> T {
        self.release_during(wait).await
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

pub type Claims = VolumeClaims;

impl VolumeClaims {
    #[deprecated = "use release"]
    pub async fn let_go(&self, owner: &Identity, still_wanted: Option<&str>) -> Result<Vec<String>, SyncError> {
        self.release(owner, still_wanted).await
    }
}

impl Children {
    #[deprecated = "implement operator::Operator, whose driver does this"]
    pub async fn apply(&self, owner: &Identity, child: &Child) -> Result<Applied, SyncError> {
        self.sync(owner, true, child.kind, child.name(), &|_| Some(child.clone())).await
    }

    #[deprecated = "implement operator::Operator, whose driver does this"]
    pub async fn apply_with(
        &self,
        owner: &Identity,
        kind: Kind,
        name: &str,
        render: &(dyn Fn(Option<&Value>) -> Child + Sync),
    ) -> Result<Applied, SyncError> {
        let render = |live: Option<&Arc<Object>>| Some(render(live.map(|live| live.value()).as_ref()));
        self.sync(owner, true, kind, name, &render).await
    }

    #[deprecated = "implement operator::Operator, whose driver does this"]
    pub async fn confirm_owner(&self, owner: &Identity, kind: Kind, name: &str) -> Result<(), SyncError> {
        self.confirm(owner).await.map_err(|cause| SyncError { kind, key: owner.key.sibling(name), cause })
    }
}
