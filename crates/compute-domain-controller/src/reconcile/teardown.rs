//! Removes what a deleted domain leaves behind. Any child may be missing or doubled.
//!
//! Daemon pods are not waited for, since a dead node would block for ever. Kubernetes collects them, and through them
//! the cliques.

use std::sync::Arc;

use controller_core::{ApiError, Cache, Cached, Key, Kind, Object, finalizers};
use futures::{StreamExt, stream};
use serde_json::Value;

use super::{Pass, edit};
use crate::api::{DOMAIN, DOMAIN_LABEL, FINALIZER};
use crate::observed::{DaemonSet, Domain, Head, Template, of_domain, trim};
use crate::render::Target;
use crate::status::{Reason, verdict};

/// Enough to reach the rate limit, and few enough not to queue far ahead of other domains' requests.
const NODES_AT_ONCE: usize = 8;

/// Kubernetes' own, which go by themselves.
const COLLECTOR_FINALIZERS: [&str; 2] = ["foregroundDeletion", "orphan"];

struct Children {
    daemon_sets: Vec<Arc<DaemonSet>>,
    templates: Vec<Arc<Template>>,
}

impl Children {
    /// Someone else's template may carry the domain's label; ours also have the target label or our finalizer.
    fn new(daemon_sets: Vec<Arc<DaemonSet>>, mut templates: Vec<Arc<Template>>, orphaned: bool) -> Self {
        templates.retain(|template| template.has_target || (template.head.held && !orphaned));
        // The channel first: once it is gone, no new pod can claim one.
        templates.sort_by_key(|template| template.target == Some(Target::Daemon));
        Self { daemon_sets, templates }
    }

    fn heads(&self) -> impl Iterator<Item = (&'static str, &Head)> {
        let templates = self.templates.iter().map(|template| ("ResourceClaimTemplate", &template.head));
        templates.chain(self.daemon_sets.iter().map(|daemon_set| ("DaemonSet", &daemon_set.head)))
    }

    fn need_work(&self) -> bool {
        self.heads().any(|(_, head)| needs_work(head))
    }
}

fn needs_work(child: &Head) -> bool {
    child.held || !child.deleting
}

impl Pass<'_> {
    pub(super) async fn tear_down(&mut self, domain: Arc<Domain>) {
        let (domain, obstacle) = match self.clear_away(&domain).await {
            Ok(None) => match finalizers::remove(&self.cx.api, DOMAIN, &domain.object, FINALIZER).await {
                Ok(reply) => {
                    let released = reply.inspect(|reply| self.cx.domains.record(reply));
                    released.as_ref().inspect(|_| tracing::info!("the domain is torn down"));
                    let domain = released.as_ref().and_then(trim).unwrap_or(domain);
                    let mut foreign = domain.head.foreign.clone();
                    foreign.retain(|name| !COLLECTOR_FINALIZERS.contains(&name.as_str()));
                    if foreign.is_empty() {
                        return;
                    }
                    (domain, format!("The children are gone; the domain is held by {}", verdict::listed(&foreign)))
                }
                Err(error) if error.is_conflict() || error.is_not_found() => return self.outdated(&domain).await,
                Err(error) => (domain, self.failed(&format!("Cannot release the domain's finalizer: {error}"))),
            },
            Ok(Some(obstacle)) => (domain, obstacle),
            Err(failure) => (domain, self.failed(&failure)),
        };
        let daemon_set = of_domain(&self.cx.daemon_sets, &self.uid).pop();
        self.report(&domain, daemon_set, Some(Reason::TeardownBlocked.because(obstacle)), None).await;
    }

    /// Cleans up after a UID that the cache of domains does not know.
    pub(super) async fn remove_orphans(&mut self) {
        let children = self.cached_children(true);
        if !children.need_work() && self.cx.nodes.indexed(&self.uid).is_empty() {
            return;
        }
        match self.cx.domain_exists(&self.uid).await {
            // The watch of domains is behind. Should it never show this one, these are orphans after all.
            Ok(true) => self.recheck(),
            Ok(false) => match self.dismantle(&children, "its domain no longer exists").await {
                Ok(()) => tracing::info!("removed what was left of a domain that no longer exists"),
                Err(failure) => drop(self.failed(&failure)),
            },
            Err(error) => {
                drop(self.failed(&format!("Cannot list domains, so nothing is removed as an orphan: {error}")))
            }
        }
    }

    /// Returns what someone else still holds, if anything.
    async fn clear_away(&mut self, domain: &Domain) -> Result<Option<String>, String> {
        const WHY: &str = "its domain is being deleted";
        let mut left = self.cached_children(false);
        if domain.head.held || left.need_work() || !self.cx.nodes.indexed(&self.uid).is_empty() {
            self.dismantle(&left, WHY).await?;
            left = self.live_children().await?;
            if left.need_work() {
                // The caches were behind.
                self.dismantle(&left, WHY).await?;
                left = self.live_children().await?;
            }
        }
        let describe = |(kind, head): (&str, &Head)| {
            let finalizers =
                if head.foreign.is_empty() { FINALIZER.to_owned() } else { verdict::listed(&head.foreign) };
            format!("{kind} {} is held by {finalizers}", head.key)
        };
        let obstacles: Vec<_> = left.heads().map(describe).collect();
        if left.need_work() {
            self.recheck();
        }
        Ok((!obstacles.is_empty()).then(|| verdict::listed(&obstacles)))
    }

    /// Deletes the children, frees the Nodes, and only then lets the children go. Trouble with one child does not hold
    /// up the others; the first failure is returned.
    async fn dismantle(&mut self, children: &Children, why: &str) -> Result<(), String> {
        let (cx, mut failures) = (self.cx, Vec::new());
        let templates = children.templates.iter().map(|template| &template.head).collect();
        let templates = self.delete_all(&cx.templates, templates, why, &mut failures).await;
        let daemon_sets = children.daemon_sets.iter().map(|daemon_set| &daemon_set.head).collect();
        let daemon_sets = self.delete_all(&cx.daemon_sets, daemon_sets, why, &mut failures).await;

        // Thousands of Nodes take minutes at the rate limit.
        self.worker.release_during(free_nodes(cx, &self.uid, why, &mut self.memory.stuck_nodes)).await?;

        self.release_all(&cx.templates, templates, &mut failures).await;
        self.release_all(&cx.daemon_sets, daemon_sets, &mut failures).await;
        failures.into_iter().next().map_or(Ok(()), Err)
    }

    /// Returns those that a finalizer still holds.
    async fn delete_all<T: Cached>(
        &self,
        cache: &Cache<T>,
        children: Vec<&Head>,
        why: &str,
        failures: &mut Vec<String>,
    ) -> Vec<Object> {
        let mut held = Vec::new();
        for child in children {
            if needs_work(child) {
                self.cx.api.explain(cache.kind(), &child.key, || why.into());
                match edit::delete(&self.cx.api, cache, child).await {
                    Ok(object) => held.extend(object),
                    Err(error) => failures.push(format!("Cannot delete {} {}: {error}", cache.kind(), child.key)),
                }
            }
        }
        held
    }

    async fn release_all<T: Cached>(&self, cache: &Cache<T>, children: Vec<Object>, failures: &mut Vec<String>) {
        for child in children {
            let key = child.meta.key.clone();
            if let Err(error) = edit::release(&self.cx.api, cache, child).await {
                failures.push(format!("Cannot release {} {key}: {error}", cache.kind()));
            }
        }
    }

    fn cached_children(&self, orphaned: bool) -> Children {
        Children::new(of_domain(&self.cx.daemon_sets, &self.uid), of_domain(&self.cx.templates, &self.uid), orphaned)
    }

    async fn live_children(&self) -> Result<Children, String> {
        let listed = self.cx.live_children(&self.uid).await;
        let (daemon_sets, templates) = listed.map_err(|error| format!("Cannot list the domain's children: {error}"))?;
        Ok(Children::new(daemon_sets, templates, false))
    }
}

/// Removes the domain's label from every Node: a leftover bars the Node from all other domains.
///
/// If the server leaves several updates unanswered, the rest wait for the next pass. Thousands of time-outs in a row would
/// take hours, with no word on the domain.
async fn free_nodes(cx: &super::Context, uid: &str, why: &str, stuck: &mut usize) -> Result<(), String> {
    let kind: Kind = cx.nodes.kind();
    let mut nodes = cx.live_nodes(uid).await.map_err(|error| format!("Cannot list the domain's Nodes: {error}"))?;
    let first = stuck.checked_rem(nodes.len()).unwrap_or(0);
    nodes.rotate_left(first);
    let free = |node: Object| async move {
        let key = node.meta.key.clone();
        cx.api.explain(kind, &key, || why.into());
        let freed = edit::edit_metadata(&cx.api, kind, node, |metadata| {
            if let Some(labels) = metadata.get_mut("labels").and_then(Value::as_object_mut) {
                // After a conflict the Node may have passed to another domain.
                labels.retain(|name, value| name != DOMAIN_LABEL || value != uid);
            }
        });
        freed.await.err().map(|error| (key, error))
    };
    let mut results = stream::iter(nodes).map(free).buffer_unordered(NODES_AT_ONCE);
    let (mut failures, mut unanswered) = (Vec::<(Key, ApiError)>::new(), 0);
    while unanswered < NODES_AT_ONCE
        && let Some(failure) = results.next().await
    {
        unanswered += usize::from(failure.as_ref().is_some_and(|(_, error)| error.is_uncertain()));
        failures.extend(failure);
    }
    *stuck = first + failures.len();
    match failures.into_iter().min_by(|(a, _), (b, _)| a.cmp(b)) {
        Some((key, error)) => Err(format!("Cannot remove the domain's label from Node {key}: {error}")),
        None => Ok(()),
    }
}
