//! Removes the entries of daemons that are gone. Only an uncached pod list is proof of that: the watch that showed a
//! daemon's entry may be ahead of the one that shows its pod.

use std::sync::Arc;

use controller_core::ApiError;
use serde_json::Value;

use super::members::{self, Hosts, Mode};
use crate::api::{CLIQUE, DomainNode};
use crate::observed::{Clique, DaemonPod, of_domain};
use crate::reconcile::{Pass, SOON};

/// What `status.nodes` should hold, sorted by name, and the pods by which that was judged.
pub struct Membership {
    pub nodes: Vec<DomainNode>,
    pub pods: Vec<Arc<DaemonPod>>,
    /// Why entries of daemons that are gone may remain.
    pub failure: Option<String>,
}

impl Pass<'_> {
    pub(super) async fn membership(&mut self, mode: Mode, existing: &[DomainNode]) -> Membership {
        let cliques = of_domain(&self.cx.cliques, &self.uid);
        let cached = self.cx.cached_pods(&self.uid);
        if let Some(error) = self.cx.cliques.refusal().filter(|error| mode == Mode::Cliques && !error.is_not_found()) {
            return self.as_stored(existing, cached, &format!("the cliques: {error}"));
        }
        let hosts = Hosts::new(&cached);
        let nodes = members::nodes(mode, existing, &cliques, &hosts);
        let has_stale = |clique: &Clique, hosts: &Hosts| clique.daemons.iter().any(|entry| hosts.is_stale(entry));
        let daemons_write = mode == Mode::Status || cached.iter().any(|pod| pod.without_cliques);
        let needs_proof = cliques.iter().any(|clique| has_stale(clique, &hosts))
            || (daemons_write && members::drops_a_daemons_entry(existing, &nodes));
        if !needs_proof {
            return Membership { nodes, pods: cached, failure: None };
        }

        let pods = match self.cx.live_pods(&self.uid).await {
            Ok(pods) => pods,
            Err(error) => return self.as_stored(existing, cached, &format!("the daemon pods: {error}")),
        };
        // A pod that only this list has shown may be gone before the watch ever shows it.
        self.recheck();
        let hosts = Hosts::new(&pods);
        let mut failure = None;
        for clique in &cliques {
            if has_stale(clique, &hosts) {
                match self.prune(clique, &hosts).await {
                    Ok(()) => {}
                    Err(error) if error.is_conflict() || error.is_not_found() => self.again_in(SOON),
                    Err(error) => {
                        let message = format!("Cannot remove stale entries from {CLIQUE} {}: {error}", clique.key);
                        failure = Some(self.failed(&message));
                        // The status must not wait for a time-out on each of a hundred cliques.
                        if error.is_uncertain() {
                            break;
                        }
                    }
                }
            }
        }
        Membership { nodes: members::nodes(mode, existing, &cliques, &hosts), pods, failure }
    }

    /// A failed list removes nothing.
    fn as_stored(&mut self, existing: &[DomainNode], pods: Vec<Arc<DaemonPod>>, unlisted: &str) -> Membership {
        let failure = self.failed(&format!("No entry is removed, for want of a list of {unlisted}"));
        let mut nodes = existing.to_vec();
        nodes.sort_by(|a, b| a.name.cmp(&b.name));
        Membership { nodes, pods, failure: Some(failure) }
    }

    /// The other entries stay as they are, in their order: `index` fixes a peer's DNS name.
    async fn prune(&self, judged: &Clique, hosts: &Hosts<'_>) -> Result<(), ApiError> {
        let (api, cache) = (&self.cx.api, &self.cx.cliques);
        let Some(clique) = api.get(CLIQUE, &judged.key).await? else { return Ok(()) };
        if clique.meta.version != judged.version {
            // It may hold the entry of a pod that is newer than the pod list.
            cache.record(&clique);
            self.again_in(SOON);
            return Ok(());
        }
        let stale = judged.daemons.iter().filter(|entry| hosts.is_stale(entry));
        let stale: Vec<_> = stale.map(|entry| entry.node_name.as_str()).collect();
        let Value::Array(mut daemons) = clique.field("daemons") else { return Ok(()) };
        daemons.retain(|entry| !stale.iter().any(|node| entry["nodeName"] == *node));

        let why = format!("no daemon of this clique runs on {}", stale.join(", "));
        api.explain(CLIQUE, &judged.key, || why.clone());
        cache.record(&api.update_field(CLIQUE, &clique, "daemons", &Value::Array(daemons)).await?);
        tracing::info!("removed entries from {CLIQUE} {}: {why}", judged.key);
        Ok(())
    }
}
