//! An attempt as `plan` tells it. Its writes depend on answers that only a real attempt gets, so only its checks run.

use anyhow::{Result, bail};

use super::{Outcome, already_bound, check, find_node, find_pod};
use crate::context::{Context, REQUEST};
use crate::view::{Open, Request, term};

pub(crate) async fn preview(ctx: &Context, request: &Request) {
    if let Some(open) = &request.open {
        let what = describe(ctx, request, open).await.unwrap_or_else(|error| format!("it would fail: {error:#}"));
        ctx.api.note_attempt(REQUEST, &request.id.key(), what);
    }
}

async fn describe(ctx: &Context, request: &Request, open: &Open) -> Result<String> {
    let (pod, name, node) = (find_pod(ctx, request, open).await?, &open.spec.pod_name, &request.node);
    let Some(needs) = &pod.needs else {
        if let Outcome::Failed { error, .. } = already_bound(request, pod.clone()) {
            bail!(error);
        }
        return Ok(format!("report that pod {name} is bound to node {node}"));
    };
    find_node(ctx, request).await?;
    check(ctx, request, open, &pod, needs)?;
    let groups = request.groups.iter().map(|group| {
        let verb = if ctx.reservations.indexed(&term::group(group)).is_empty() { "reserving" } else { "joining" };
        format!(", {verb} GPU group {group}")
    });
    Ok(format!("bind pod {name} to node {node}{}", groups.collect::<String>()))
}
