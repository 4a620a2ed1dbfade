//! An attempt as `plan` tells it. Its writes depend on answers that only a real attempt gets, so only its checks run.

use std::sync::Arc;

use anyhow::{Result, bail};
use controller_core::Worker;

use super::{already_bound, check, find_node, find_pod};
use crate::attempt::{Attempt, Outcome};
use crate::context::{Context, REQUEST};
use crate::plugins::Plugins;
use crate::view::{Open, Request, term};

pub(crate) async fn preview(ctx: &Arc<Context>, plugins: &Plugins, request: &Arc<Request>) {
    if let Some(open) = &request.open {
        let what =
            describe(ctx, plugins, request, open).await.unwrap_or_else(|error| format!("it would fail: {error:#}"));
        ctx.api.note_attempt(REQUEST, &request.id.key(), what);
    }
}

async fn describe(ctx: &Arc<Context>, plugins: &Plugins, request: &Arc<Request>, open: &Arc<Open>) -> Result<String> {
    let (pod, name, node) = (find_pod(ctx, plugins, request, open).await?, &open.spec.pod_name, &request.node);
    let Some(needs) = &pod.needs else {
        if let Outcome::Failed { error, .. } = already_bound(request, pod.clone()) {
            bail!(error);
        }
        return Ok(format!("report that pod {name} is bound to node {node}"));
    };
    find_node(ctx, request).await?;
    check(plugins, request, open, &pod, needs)?;
    let mut attempt = Attempt::new(ctx, Worker::alone(), request, open, pod.clone(), needs.clone());
    for plugin in plugins.iter() {
        plugin.inspect(&mut attempt).await?;
    }
    let groups = request.groups.iter().map(|group| {
        let verb = if ctx.reservations.indexed(&term::group(group)).is_empty() { "reserving" } else { "joining" };
        format!(", {verb} GPU group {group}")
    });
    Ok(format!("bind pod {name} to node {node}{}", groups.collect::<String>()))
}
