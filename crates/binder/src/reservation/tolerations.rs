//! Repairs reservation pods that a taint could evict before their sharers: KAI's binder, and earlier releases of this
//! one, gave them the tolerations of their first sharer.

use anyhow::{Context as _, Result};
use controller_core::Patch;
use serde_json::{Value, json};

use super::cached_group;
use crate::context::{Context, POD};
use crate::groups::GroupKey;

pub(crate) async fn repair(ctx: &Context, key: &GroupKey) -> Result<()> {
    for pod in ctx.rules.reservations(&cached_group(ctx, key), &key.group) {
        if pod.is_finished() || pod.terminating || pod.sharing.as_ref().is_some_and(|it| it.tolerates_every_taint) {
            continue;
        }
        let name = pod.id.key();
        let about = || format!("cannot make reservation pod {name} tolerate every taint");
        let live = ctx.api.get(POD, &name).await.with_context(about)?;
        let Some(live) = live.filter(|live| live.meta.uid == pod.id.uid) else { continue };
        let patch = json!({
            "metadata": {"resourceVersion": live.meta.version.to_string()},
            "spec": {"tolerations": lasting(live.field("spec")["tolerations"].take())},
        });
        ctx.api.explain(POD, &name, || "a taint could evict it before its sharers".into());
        ctx.record_pod(&ctx.api.patch(POD, &name, "", Patch::Merge, &patch).await.with_context(about)?)?;
    }
    Ok(())
}

/// A pod's tolerations cannot be removed, and the first that matches a taint decides. So each loses its time limit.
fn lasting(tolerations: Value) -> Vec<Value> {
    let mut tolerations: Vec<Value> = serde_json::from_value(tolerations).unwrap_or_default();
    for toleration in tolerations.iter_mut().filter_map(Value::as_object_mut) {
        toleration.remove("tolerationSeconds");
    }
    let everything = json!({"operator": "Exists"});
    if !tolerations.contains(&everything) {
        tolerations.push(everything);
    }
    tolerations
}
