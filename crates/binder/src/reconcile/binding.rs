//! The Binding: the one step that cannot be undone.

use std::collections::BTreeMap;

use anyhow::{Context as _, Result, bail};
use serde::Serialize;
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::api::NumaZone;
use crate::attempt::{Attempt, Retries};
use crate::context::POD;
use crate::{names, reservation, status};

/// Sends the Binding until the server accepts or refuses it. Between the tries, the worker serves other pods.
pub(super) async fn send(attempt: &mut Attempt) -> Result<()> {
    let (ctx, pod, binding) = (attempt.ctx.clone(), attempt.pod.clone(), binding(attempt)?);
    let (key, mut retries) = (pod.id.key(), Retries::default());
    loop {
        attempt.check_connected()?;
        // While an earlier try may yet land, only another try can tell what becomes of it.
        if attempt.unanswered_binding.is_none() || retries.count == 0 {
            attempt.confirm_wanted().await?;
            reservation::check_still_held(&ctx, &attempt.assignments)?;
            attempt.check_connected()?;
        }
        let error = match ctx.api.submit(POD, "binding", &binding).await {
            Ok(()) => break,
            // Being throttled says nothing about an earlier try.
            Err(error) if error.is_uncertain() || (retries.count > 0 && error.code == Some(429)) => error,
            Err(error) => {
                attempt.unanswered_binding = None;
                return Err(error).context("the Binding was refused");
            }
        };
        tracing::warn!("the Binding got no definite answer, and will be sent again: {error}");
        // Admission comes before the write, so a webhook that failed has stopped this try for good.
        if !error.message.contains("failed calling webhook") {
            attempt.unanswered_binding = Some(Instant::now());
        }
        match ctx.read_pod(&key).await {
            Ok(Some(now)) if now.id.uid == pod.id.uid && !now.is_bound() && !now.terminating => {
                status::report_delay(attempt, &now, &format!("the Binding is being sent again: {error}")).await;
            }
            Ok(_) => {
                attempt.unanswered_binding = None;
                bail!("the pod can no longer be bound");
            }
            Err(error) => retries.explain(&ctx, &pod.identity(), format!("{error:#}")).await,
        }
        attempt.waited = true;
        retries.pause(&ctx, &key, &mut attempt.worker).await;
    }
    for unheld in attempt.assignments.iter().filter(|assignment| assignment.reservation.is_none()) {
        let message = unheld.key.unheld_message(Some(&unheld.device));
        ctx.events.warning(&pod.identity(), names::UNHELD_REASON, &message).await;
    }
    Ok(())
}

fn binding(attempt: &Attempt) -> Result<Value> {
    let (id, spec) = (&attempt.pod.id, &attempt.open.spec);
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
    for unheld in attempt.assignments.iter().filter(|assignment| assignment.reservation.is_none()) {
        annotations[names::sharer_device_annotation(&unheld.key.group)] = json!(unheld.device);
    }
    Ok(json!({
        "apiVersion": "v1",
        "kind": "Binding",
        "metadata": {"namespace": id.namespace, "name": id.name, "uid": id.uid, "annotations": annotations},
        "target": {"kind": "Node", "name": attempt.request.node},
    }))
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
