//! The `plan` subcommand: the sweep of a start-up, and a look at each open request.

use std::sync::Arc;

use anyhow::Result;
use controller_core::Worker;

use crate::context::Context;
use crate::{attempt, reservation};

pub(crate) async fn plan(ctx: &Arc<Context>) -> Result<()> {
    for key in reservation::known_groups(ctx) {
        reservation::settle(ctx, &key, true, &mut Worker::alone()).await?;
    }
    for (_, request) in ctx.requests.all() {
        attempt::preview(ctx, &request).await;
    }
    Ok(())
}
