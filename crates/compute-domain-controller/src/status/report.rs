//! Writes a domain's status if it differs, at most once a second, and an Event for each new False reason.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use controller_core::conditions::{Condition, Conditions};
use controller_core::{ApiError, Identity};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::members::{self, Hosts, Mode};
use super::stale::Membership;
use super::verdict::{self, DAEMON_SET_CURRENT, Reason, Verdict};
use crate::api::{ComputeDomainStatus, DOMAIN, DomainNode};
use crate::observed::{DaemonSet, Domain};
use crate::reconcile::{Pass, Unmanaged};

/// A status can hold thousands of nodes, and every kubelet plugin and daemon watches it.
const WRITE_INTERVAL: Duration = Duration::from_secs(1);

/// What was last said about a domain.
#[derive(Clone, Default)]
pub struct Reported {
    /// The last write, accepted or not.
    written: Option<Instant>,
    /// The status cannot be trusted to hold them: NVIDIA's CRD prunes them, and its daemons drop them when they write.
    conditions: Vec<Condition>,
    /// The number of nodes for which the server found the status too large.
    too_many: Option<usize>,
    /// Stale entries could not be removed.
    members_outdated: bool,
}

impl Pass<'_> {
    /// `obstacle` is a reason for `Ready` to be False that outranks the state of the members.
    pub(crate) async fn report(
        &mut self,
        domain: &Domain,
        daemon_set: Option<Arc<DaemonSet>>,
        obstacle: Option<Verdict>,
        current: Option<Verdict>,
    ) {
        let Some(stored) = self.status_to_replace(domain) else { return };
        let uses_cliques = daemon_set.map_or(self.cx.config.gates.cliques(), |daemon_set| daemon_set.uses_cliques);
        // A DaemonSet that was made again under a job can have other gates than the pods that it adopted.
        let uses_cliques = uses_cliques || self.cx.cached_pods(&self.uid).iter().any(|pod| !pod.without_cliques);
        let mode = if uses_cliques { Mode::Cliques } else { Mode::Status };
        let Membership { nodes, pods, failure } = self.membership(mode, &stored.nodes).await;
        if !std::mem::replace(&mut self.memory.reported.members_outdated, failure.is_some())
            && let Some(failure) = failure
        {
            self.cx.events.warning(&Identity::new(DOMAIN, &domain.object.meta), "MembersOutdated", &failure).await;
        }
        let count = nodes.len();
        let changed_nodes = (!members::same(&stored.nodes, &nodes)).then_some(&nodes);

        if changed_nodes.is_none() || self.memory.reported.too_many.is_none_or(|too_many| count < too_many) {
            let wanted = domain.spec.as_ref().map_or(0, |spec| spec.num_nodes);
            let ready = obstacle.clone().unwrap_or_else(|| verdict::of_members(&nodes, wanted, &Hosts::new(&pods)));
            if self.publish(domain, &stored, changed_nodes, ready, current.clone()).await.is_ok() {
                return;
            }
            self.memory.reported.too_many = Some(count);
        }
        let ready = obstacle.unwrap_or_else(|| {
            Reason::StatusTooLarge.because(format!(
                "The entries of {count} nodes do not fit in one object, so status.nodes is out of date; use fewer nodes"
            ))
        });
        if let Err(TooLarge(error)) = self.publish(domain, &stored, None, ready, current).await {
            self.cx.events.write_failed(&Identity::new(DOMAIN, &domain.object.meta), &error).await;
            self.failed("The domain is too large for its status to be written");
        }
    }

    /// Says why a domain is left alone. Its members cannot be seen from here, so they stay as they are.
    pub(crate) async fn report_untouched(&mut self, domain: &Domain, unmanaged: &Unmanaged) {
        let Some(stored) = self.status_to_replace(domain) else { return };
        let current = verdict::of_unmanaged(unmanaged);
        let reason = if domain.head.deleting { Reason::TeardownBlocked } else { Reason::Unobserved };
        if let Err(TooLarge(error)) =
            self.publish(domain, &stored, None, reason.because(&current.message), Some(current)).await
        {
            self.cx.events.write_failed(&Identity::new(DOMAIN, &domain.object.meta), &error).await;
        }
    }

    /// The stored status, or `None` if a later pass must report.
    fn status_to_replace(&mut self, domain: &Domain) -> Option<ComputeDomainStatus> {
        let elapsed = self.memory.reported.written.map(|written| written.elapsed());
        if let Some(wait) = elapsed.and_then(|elapsed| WRITE_INTERVAL.checked_sub(elapsed)) {
            self.again_in(wait);
            return None;
        }
        stored_status(domain).map_err(|error| self.failed(&format!("Cannot read the domain's status: {error}"))).ok()
    }

    /// With `nodes` as `None`, the stored ones stay.
    async fn publish(
        &mut self,
        domain: &Domain,
        stored: &ComputeDomainStatus,
        nodes: Option<&Vec<DomainNode>>,
        ready: Verdict,
        current: Option<Verdict>,
    ) -> Result<(), TooLarge> {
        let (cx, remembered) = (self.cx, &self.memory.reported.conditions);
        let verdicts: Vec<_> = [Some(&ready), current.as_ref()].into_iter().flatten().collect();
        let base = if stored.conditions.is_empty() { remembered } else { &stored.conditions };
        let conditions = conditions(base, domain.object.meta.generation, &verdicts);
        let said = if remembered.is_empty() { &stored.conditions } else { remembered };
        let is_news = |verdict: &&Verdict| !said.iter().any(|condition| condition.reason == verdict.reason.name());
        let mut news: Vec<_> = verdicts.into_iter().filter(is_news).collect();
        news.dedup_by_key(|verdict| &verdict.message);

        let readiness = if ready.reason == Reason::Unobserved { stored.status } else { ready.reason.is_well().into() };
        let pruned = stored.conditions.is_empty() && cx.conditions_pruned.load(Ordering::Relaxed);
        if nodes.is_some() || domain.readiness != Some(readiness) || (!pruned && stored.conditions != conditions) {
            let mut nodes = nodes.unwrap_or(&stored.nodes).clone();
            nodes.sort_by(|a, b| a.name.cmp(&b.name));
            let (conditions, unknown) = (conditions.clone(), stored.unknown.clone());
            let status = json!(ComputeDomainStatus { status: readiness, nodes, conditions, unknown });
            let written = cx.api.update_status(DOMAIN, &domain.object, &status).await;
            if !matches!(written, Ok(None)) {
                self.memory.reported.written = Some(Instant::now());
            }
            match written {
                Ok(None) => {}
                Ok(Some(reply)) => {
                    cx.conditions_pruned.store(reply.field("status").get("conditions").is_none(), Ordering::Relaxed);
                    cx.domains.record(&reply);
                }
                Err(error) if error.is_conflict() || error.is_not_found() => {
                    self.outdated(domain).await;
                    return Ok(());
                }
                Err(error) if error.is_too_large() => return Err(TooLarge(error)),
                // The Events are then all that the user sees.
                Err(error) => {
                    cx.events.write_failed(&Identity::new(DOMAIN, &domain.object.meta), &error).await;
                    self.failed(&format!("Cannot write the domain's status: {error}"));
                }
            }
        }

        self.memory.reported.conditions = conditions;
        let subject = Identity::new(DOMAIN, &domain.object.meta);
        for Verdict { reason, message } in news {
            tracing::info!("{}: {message}", reason.name());
            match (reason.is_well(), reason.is_routine()) {
                (true, _) => {}
                (false, true) => cx.events.normal(&subject, reason.name(), message).await,
                (false, false) => cx.events.warning(&subject, reason.name(), message).await,
            }
        }
        Ok(())
    }
}

struct TooLarge(ApiError);

fn conditions(base: &[Condition], generation: i64, verdicts: &[&Verdict]) -> Vec<Condition> {
    let mut conditions = Conditions::new(base.to_vec(), generation);
    if !verdicts.iter().any(|verdict| verdict.reason.condition() == DAEMON_SET_CURRENT) {
        // There is no DaemonSet to say anything about.
        conditions.remove(DAEMON_SET_CURRENT);
    }
    for Verdict { reason, message } in verdicts {
        match reason {
            Reason::Unobserved => conditions.set_unknown(reason.condition(), reason.name(), message),
            _ => conditions.set(reason.condition(), reason.is_well(), reason.name(), message),
        };
    }
    conditions.into_vec()
}

fn stored_status(domain: &Domain) -> serde_json::Result<ComputeDomainStatus> {
    let Value::Object(mut status) = domain.object.field("status") else { return Ok(ComputeDomainStatus::default()) };
    // Read apart, so that a condition which someone else has mangled does not block every write.
    let conditions = Conditions::read(&json!({"conditions": status.remove("conditions")}), 0).into_vec();
    Ok(ComputeDomainStatus { conditions, ..serde_json::from_value(Value::Object(status))? })
}
