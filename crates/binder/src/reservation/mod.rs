//! GPU reservations. A *group* stands for one physical GPU of one node, which a reservation pod holds for its sharers.

mod acquire;
mod groups;
mod pod;
mod release;
mod rules;
mod survey;

use std::fmt;
use std::sync::Arc;

use anyhow::{Context as _, Result};
use controller_core::{Delete, Selection};

pub(crate) use self::acquire::{acquire, check_still_held};
pub(crate) use self::groups::{Groups, InFlight};
pub(crate) use self::release::{known_groups, review, settle, settle_node};
pub(crate) use self::rules::Rules;
use crate::context::{Context, POD};
use crate::signals::Topic;
use crate::view::Pod;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct GroupKey {
    node: String,
    group: String,
}

impl GroupKey {
    pub fn new(node: &str, group: &str) -> Self {
        Self { node: node.into(), group: group.into() }
    }
}

impl fmt::Display for GroupKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.node, self.group)
    }
}

/// The pods on a node that have a group, whichever scheduler they have, from one consistent list.
async fn live_pods(ctx: &Context, node: &str) -> Result<Vec<Arc<Pod>>> {
    let selection = Selection::all().fields(format!("spec.nodeName={node}"));
    let objects =
        ctx.api.list(POD, &selection).await.with_context(|| format!("cannot list the pods of node {node}"))?;
    let mut pods = objects.iter().map(|object| ctx.record_pod(object)).collect::<Result<Vec<_>>>()?;
    pods.retain(|pod| pod.sharing.is_some());
    Ok(pods)
}

/// Deletes a reservation pod. The caller holds its group's lock.
async fn delete(ctx: &Context, pod: &Pod, reason: &str, why: &str) -> Result<()> {
    let key = pod.id.key();
    ctx.api.explain(POD, &key, || why.into());
    let result = ctx.api.delete(POD, &key, Delete::uid(&pod.id.uid).grace_seconds(0)).await;
    match result {
        Ok(Some(lingering)) => ctx.reservations.record(&lingering),
        Err(error) if !error.is_conflict() => {
            if error.is_uncertain() {
                ctx.groups.doubt(pod);
            }
            return Err(error).with_context(|| format!("cannot delete reservation pod {key}"));
        }
        // A conflict means that another pod has the name now, so this one is gone too.
        _ => ctx.reservations.record_deleted(&key, &pod.id.uid),
    }
    ctx.groups.resolve(pod);
    ctx.triggers.signals.raise(&Topic::Group(pod.sole_group().unwrap_or_default().into()));
    ctx.metrics.deletions.with_label_values(&[reason]).inc();
    tracing::info!("deleted reservation pod {key}: {why}");
    Ok(())
}
