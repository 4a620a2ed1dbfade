//! The `render` and `plan` subcommands, which show what the operator would do through the code that does it.

use std::{process::ExitCode, sync::Arc};

use controller_core::{Identity, Object, Process, Queue, manifests, plan};
use serde_json::Value;

use crate::{
    BACKOFF, api,
    config::{Flags, NAME},
    reconcile::{Context, reconcile},
    render::{self, Customizer},
};

pub async fn plan(flags: &Flags, args: &plan::Args) -> anyhow::Result<ExitCode> {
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

pub fn render(flags: &Flags, args: &manifests::Args) -> anyhow::Result<()> {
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
