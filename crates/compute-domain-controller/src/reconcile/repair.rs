//! Decides what to do about a domain's children. Nothing here reads or writes the cluster.
//!
//! Restarting a running daemon breaks the job, so while the domain is busy no step changes the
//! `spec` of a DaemonSet or lets go of one that has pods.

use std::sync::Arc;

use serde_json::{Value, json};

use super::drift;
use super::unmanaged::{self, Unmanaged};
use crate::config::Config;
use crate::observed::{DaemonPod, DaemonSet, Domain, Template};
use crate::render::{self, Rollout, Target};

/// A domain's children and their surroundings, from the caches or read afresh.
#[derive(Clone, Default)]
pub struct View {
    pub daemon_sets: Vec<Arc<DaemonSet>>,
    pub templates: Vec<Arc<Template>>,
    /// Of all namespaces, like the templates.
    pub pods: Vec<Arc<DaemonPod>>,
    /// Some Node carries the domain's label: a job runs there, or is about to.
    pub busy: bool,
    /// The managed namespaces that are known to lack the daemons' ServiceAccount.
    pub without_account: Vec<String>,
}

impl View {
    pub fn daemons(&self) -> impl Iterator<Item = &Arc<DaemonPod>> {
        self.pods.iter().filter(|pod| pod.is_daemon)
    }

    fn lacks_account(&self, namespace: &str) -> bool {
        self.without_account.iter().any(|without| without == namespace)
    }
}

/// What the server made of the last DaemonSet `spec` that we sent. Whatever still differs in that
/// generation is a webhook's doing, and sending the same again would only loop.
#[derive(Clone, Debug, PartialEq)]
pub struct Sent {
    pub uid: Box<str>,
    pub generation: i64,
    pub rollout: Rollout,
}

#[derive(Clone, Debug)]
pub enum Step {
    CreateDaemonTemplate {
        namespace: String,
        name: String,
    },
    CreateDaemonSet {
        namespace: String,
        claim_template: String,
        rollout: Rollout,
    },
    /// Put back our fields of the pod template, and the default update strategy.
    UpdateDaemonSet {
        daemon_set: Arc<DaemonSet>,
        claim_template: String,
    },
    /// Delete a DaemonSet, unless that has begun, and release our finalizer.
    RemoveDaemonSet(Arc<DaemonSet>),
    RemoveTemplate(Arc<Template>),
    /// Put back our finalizer.
    HoldDaemonSet(Arc<DaemonSet>),
    /// Put back our finalizer and the target label.
    HoldTemplate(Arc<Template>, Target),
}

/// Why the DaemonSet is not what the flags ask for, and has to stay so for now.
#[derive(Clone, Debug, PartialEq)]
pub enum Held {
    /// By our finalizer while the domain is busy, and by the finalizers listed.
    Terminating {
        name: String,
        foreign: Vec<String>,
    },
    Duplicates(Vec<String>),
    Strays(Unmanaged),
    Update {
        name: String,
        fields: Vec<&'static str>,
    },
}

#[derive(Debug, Default)]
pub struct Repairs {
    pub steps: Vec<Step>,
    /// The channel template is to be created after the steps.
    pub needs_channel: bool,
    /// The DaemonSet that stays, if there is one already.
    pub kept: Option<Arc<DaemonSet>>,
    pub held: Option<Held>,
    /// The DaemonSet's namespace, if it lacks the daemons' ServiceAccount.
    pub without_account: Option<String>,
    /// For that reason a child stays missing.
    pub withheld: bool,
    /// The hosts run IMEX for this domain, so it needs only its channel.
    pub host_managed: bool,
}

pub fn decide(config: &Config, domain: &Domain, view: &View, sent: Option<&Sent>) -> Repairs {
    let mut repairs = Repairs::default();
    let remaining = thin_out_daemon_sets(config, view, &mut repairs);
    let kept = remaining.first().copied();

    let managed = view.templates.iter().filter(|template| !unmanaged::is_unmanaged(config, domain, template));
    let (leaving, staying): (Vec<_>, Vec<_>) = managed.partition(|template| template.head.deleting);
    let lingering = leaving.iter().filter(|template| !template.head.foreign.is_empty());
    let templates: Vec<_> = staying.iter().chain(lingering).copied().collect();
    let held_by_us = leaving.into_iter().filter(|template| template.head.held);
    repairs.steps.extend(held_by_us.cloned().map(Step::RemoveTemplate));

    let (channel, others): (Vec<_>, Vec<_>) = templates.into_iter().partition(|template| domain.is_channel(template));
    let namespace = kept.map_or_else(|| new_namespace(config, view), |daemon_set| daemon_set.head.key.namespace());
    let claim_template = match kept.and_then(|daemon_set| daemon_set.claim_template.as_deref()) {
        Some(name) => name.to_owned(),
        None => (others.iter())
            .filter(|template| template.target == Some(Target::Daemon) && template.head.key.namespace() == namespace)
            .min_by_key(|template| (template.head.deleting, template.head.created, template.head.key.name()))
            .map_or_else(|| render::daemon_name(&domain.head.uid), |template| template.head.key.name().to_owned()),
    };
    let in_use = others.iter().find(|template| template.is_at(namespace, &claim_template));
    match in_use {
        Some(template) => hold_template(template, Target::Daemon, &mut repairs),
        None => {
            repairs.steps.push(Step::CreateDaemonTemplate { namespace: namespace.into(), name: claim_template.clone() })
        }
    }

    match kept {
        Some(daemon_set) => {
            repairs.held = mend_daemon_set(config, domain, view, daemon_set, &claim_template, sent, &mut repairs.steps);
            if let Some(DaemonSet { head, .. }) = remaining.iter().find(|one| one.head.deleting).map(|one| &***one) {
                repairs.held = Some(Held::Terminating { name: head.key.to_string(), foreign: head.foreign.clone() });
            } else if remaining.len() > 1 {
                repairs.held = Some(Held::Duplicates(remaining.iter().map(|one| one.head.key.to_string()).collect()));
            }
        }
        None => {
            // Pods that outlived their DaemonSet are adopted by the new one, which must not roll them.
            let rollout = if view.busy { Rollout::OnDelete } else { Rollout::Rolling };
            let (namespace, claim_template) = (namespace.into(), claim_template.clone());
            repairs.steps.push(Step::CreateDaemonSet { namespace, claim_template, rollout });
        }
    }
    if let Some(strays) = unmanaged::find(config, domain, view) {
        repairs.held = repairs.held.filter(|held| !matches!(held, Held::Update { .. })).or(Some(Held::Strays(strays)));
    }

    let referred_to = |template: &Template| {
        template.is_at(namespace, &claim_template)
            || remaining.iter().any(|one| {
                one.claim_template.as_ref().is_some_and(|name| template.is_at(one.head.key.namespace(), name))
            })
    };
    let spare = others.iter().filter(|template| template.target == Some(Target::Daemon) && !template.head.deleting);
    repairs.steps.extend(
        spare.filter(|template| !referred_to(template)).map(|&template| Step::RemoveTemplate(template.clone())),
    );

    match channel.first() {
        Some(template) => hold_template(template, Target::Workload, &mut repairs),
        None => repairs.needs_channel = true,
    }
    if view.lacks_account(namespace) {
        repairs.without_account = Some(namespace.into());
        repairs.withheld = kept.is_none() || in_use.is_none();
        repairs.steps.retain(|step| !matches!(step, Step::CreateDaemonTemplate { .. } | Step::CreateDaemonSet { .. }));
    }
    repairs.kept = kept.cloned();
    if config.is_host_managed() {
        leave_daemons_to_hosts(view, &mut repairs);
    }
    repairs
}

/// A DaemonSet from before the change of mode stays, and a job that uses it is served to its end: the flag may be a
/// mistake, or be ahead of the kubelet plugins.
fn leave_daemons_to_hosts(view: &View, repairs: &mut Repairs) {
    repairs.held.take_if(|held| matches!(held, Held::Update { .. }));
    if !view.busy || repairs.kept.is_none() {
        repairs.steps.retain(|step| {
            !matches!(
                step,
                Step::CreateDaemonTemplate { .. } | Step::CreateDaemonSet { .. } | Step::UpdateDaemonSet { .. }
            )
        });
        (repairs.kept, repairs.host_managed) = (None, true);
    }
}

/// Where a missing DaemonSet goes. Anywhere but beside the daemons of a running job, it would start them a second time.
fn new_namespace<'a>(config: &'a Config, view: &'a View) -> &'a str {
    let running = view.daemons().map(|pod| &*pod.namespace).filter(|namespace| view.busy && config.manages(namespace));
    running.min().unwrap_or(&config.driver_namespace)
}

/// Removes the DaemonSets that can go, and returns the others, starting with the one to keep.
fn thin_out_daemon_sets<'a>(config: &Config, view: &'a View, repairs: &mut Repairs) -> Vec<&'a Arc<DaemonSet>> {
    let serves_job =
        |one: &DaemonSet| view.busy && view.pods.iter().any(|pod| pod.owner.as_deref() == Some(&one.head.uid));
    let cannot_start = |one: &DaemonSet| view.lacks_account(one.head.key.namespace());
    // What a wrong driver namespace left behind must not keep a job from getting a DaemonSet that works.
    let is_stray = |one: &DaemonSet| {
        one.head.key.namespace() != config.driver_namespace
            && (one.head.deleting || (cannot_start(one) && !view.lacks_account(&config.driver_namespace)))
    };
    let mut ranked: Vec<_> = view.daemon_sets.iter().collect();
    ranked.sort_by_cached_key(|one| {
        (!serves_job(one), is_stray(one), one.head.deleting, cannot_start(one), one.head.created, one.head.key.clone())
    });

    let mut remaining = Vec::new();
    for (place, one) in ranked.into_iter().enumerate() {
        let stays = serves_job(one) || (place == 0 && !is_stray(one) && (view.busy || !one.head.deleting));
        if !stays && (one.head.held || !one.head.deleting) {
            repairs.steps.push(Step::RemoveDaemonSet(one.clone()));
        }
        if stays || !one.head.foreign.is_empty() {
            remaining.push(one);
        }
    }
    remaining
}

fn mend_daemon_set(
    config: &Config,
    domain: &Domain,
    view: &View,
    daemon_set: &Arc<DaemonSet>,
    claim_template: &str,
    sent: Option<&Sent>,
    steps: &mut Vec<Step>,
) -> Option<Held> {
    if daemon_set.head.deleting {
        return None;
    }
    if !daemon_set.head.held {
        steps.push(Step::HoldDaemonSet(daemon_set.clone()));
    }
    let sent = sent.filter(|sent| sent.uid == daemon_set.head.uid && sent.generation == daemon_set.generation);
    let fields = match sent {
        Some(_) => Vec::new(),
        None => drift::restore(&mut daemon_set.pod_template(), &wanted_pod_template(config, domain, claim_template)),
    };
    if view.busy {
        return (!fields.is_empty()).then(|| Held::Update { name: daemon_set.head.key.to_string(), fields });
    }
    let frozen = daemon_set.rollout == Rollout::OnDelete && sent.is_none_or(|sent| sent.rollout == Rollout::OnDelete);
    if frozen || !fields.is_empty() {
        steps.push(Step::UpdateDaemonSet { daemon_set: daemon_set.clone(), claim_template: claim_template.into() });
    }
    None
}

fn hold_template(template: &Arc<Template>, target: Target, repairs: &mut Repairs) {
    if !template.head.deleting && (!template.head.held || template.target != Some(target)) {
        repairs.steps.push(Step::HoldTemplate(template.clone(), target));
    }
}

pub fn wanted_pod_template(config: &Config, domain: &Domain, claim_template: &str) -> Value {
    let daemon_set = render::daemon_set(config, &domain.head.uid, claim_template, Rollout::Rolling);
    json!(daemon_set.spec.map(|spec| spec.template))
}

#[cfg(test)]
mod tests;
