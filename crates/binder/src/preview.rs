//! The `plan` subcommand: the sweep of a start-up, and a look at each open request.

use std::process::ExitCode;

use anyhow::Result;
use controller_core::{Process, Worker, plan};

use crate::config::Flags;
use crate::context::Context;
use crate::{attempt, reservation};

pub(crate) async fn plan(flags: Flags, args: plan::Args) -> Result<ExitCode> {
    let process = Process::rehearse(flags.settings()).await?;
    let ctx = Context::start(&process, &flags)?;
    let passes = async {
        for key in reservation::known_groups(&ctx) {
            reservation::settle(&ctx, &key, true, &mut Worker::alone()).await?;
        }
        for (_, request) in ctx.requests.all() {
            attempt::preview(&ctx, &request).await;
        }
        Ok(())
    };
    process.plan(&args, passes).await
}
