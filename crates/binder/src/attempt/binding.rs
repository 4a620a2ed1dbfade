//! The Binding: the one step that cannot be undone.

use std::collections::BTreeMap;

use anyhow::{Context as _, Result, bail};
use serde::Serialize;
use serde_json::{Value, json};

use super::{Attempt, Retries};
use crate::api::NumaZone;
use crate::context::POD;
use crate::names;

/// Returns only when the Binding has landed or never can, because nothing may be undone before that is known.
pub(super) async fn send(attempt: &mut Attempt) -> Result<()> {
    let (ctx, id, spec) = (&attempt.ctx, &attempt.pod.id, &attempt.open.spec);
    // A Binding's annotations land on the pod, which saves a write.
    let mut annotations = json!({names::RESOURCE_TYPE_ANNOTATION: spec.received_resource_type});
    if !spec.predicted_numa_zones.is_empty() {
        annotations[names::NUMA_ANNOTATION] = numa_placement(&spec.predicted_numa_zones)?.into();
    }
    if !spec.predicted_numa_memory_groups.is_empty() {
        annotations[names::NUMA_MEMORY_ANNOTATION] = json!(spec.predicted_numa_memory_groups).to_string().into();
    }
    for (key, value) in &attempt.annotations {
        annotations[key] = json!(value);
    }
    let binding = json!({
        "apiVersion": "v1",
        "kind": "Binding",
        "metadata": {"namespace": id.namespace, "name": id.name, "uid": id.uid, "annotations": annotations},
        "target": {"kind": "Node", "name": attempt.request.node},
    });

    let (key, mut retries) = (id.key(), Retries::default());
    loop {
        match ctx.api.submit(POD, "binding", &binding).await {
            // Being throttled says nothing about an earlier try.
            Err(error) if error.is_uncertain() || (retries.count > 0 && error.code == Some(429)) => {
                tracing::warn!("the Binding got no definite answer, and will be sent again: {error}");
            }
            result => return result.context("the Binding was refused"),
        }
        match ctx.read_pod(&key).await {
            Ok(Some(now)) if now.id.uid == id.uid && !now.is_bound() && !now.terminating => {}
            Ok(_) => bail!("the pod can no longer be bound"),
            Err(error) => tracing::warn!("{error:#}"),
        }
        attempt.waited = true;
        retries.pause(ctx, &key, &mut attempt.worker).await;
    }
}

/// Compact JSON, with every amount a string as in any quantity that Kubernetes prints.
fn numa_placement(zones: &[NumaZone]) -> serde_json::Result<String> {
    #[derive(Serialize)]
    struct Zone<'a> {
        zone: &'a str,
        amount: BTreeMap<&'a String, String>,
    }
    let text = |amount: &Value| amount.as_str().map_or_else(|| amount.to_string(), Into::into);
    let zones = zones.iter().map(|NumaZone { zone, amount }| Zone {
        zone,
        amount: amount.iter().map(|(resource, amount)| (resource, text(amount))).collect(),
    });
    serde_json::to_string(&zones.collect::<Vec<_>>())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::view::decode;

    #[test]
    fn the_placement_is_compact_with_the_zone_first() {
        let zones: Vec<NumaZone> = decode(json!([{"amount": {"memory": "1Gi", "cpu": 4}, "zone": "z1"}]));
        assert_eq!(numa_placement(&zones).unwrap(), r#"[{"zone":"z1","amount":{"cpu":"4","memory":"1Gi"}}]"#);
    }
}
