//! The `plan` subcommand: the sweep of a start-up, and a look at each open request.

use std::sync::Arc;

use anyhow::Result;

use crate::context::Context;
use crate::plugins::Plugins;
use crate::{reconcile, reservation};

pub(crate) async fn plan(ctx: &Arc<Context>, plugins: &Plugins) -> Result<()> {
    for key in reservation::known_groups(ctx) {
        reservation::preview(ctx, &key).await?;
    }
    for (_, request) in ctx.requests.all() {
        reconcile::preview(ctx, plugins, &request).await;
    }
    Ok(())
}
