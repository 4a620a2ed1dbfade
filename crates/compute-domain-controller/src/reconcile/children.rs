//! Carries out what [`repair::decide`] says, and turns whatever goes wrong into a condition's reason.

use std::sync::Arc;
use std::time::Duration;

use controller_core::{ApiError, Cache, Key, Object};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::repair::{self, Sent, Step, View};
use super::{Pass, RECHECK, SOON, drift, edit, unmanaged};
use crate::observed::{DaemonSet, Domain, Head, OfDomain, trim};
use crate::render::{self, Rollout};
use crate::status::{Reason, Verdict, verdict};

/// How long Kubernetes may take to create a job's first daemon pod before that is reported.
const FIRST_POD: Duration = Duration::from_secs(10);

/// How a domain's children stand after the repairs.
#[derive(Default)]
pub struct Outcome {
    pub daemon_set: Option<Arc<DaemonSet>>,
    /// `Ready`, if it does not depend on the members: a child is missing, or the hosts run IMEX.
    pub ready: Option<Verdict>,
    /// `DaemonSetCurrent`, if there is a DaemonSet.
    pub current: Option<Verdict>,
}

enum Creation {
    Made(Object),
    /// It is ours, and the cache was behind.
    Found(Object),
    /// Its name is held by an object without the domain's label.
    Taken,
}

#[derive(Clone, Debug, thiserror::Error)]
enum StepError {
    #[error(transparent)]
    Api(#[from] ApiError),
    #[error("an object of that name exists, but does not carry this domain's label")]
    Taken,
    #[error("it changed after the decision was made")]
    Changed,
    #[error("its claim template must exist first")]
    Skipped,
}

impl Pass<'_> {
    /// Makes the three children what they should be, as far as a running job allows. `None` if something changed
    /// under the decision, and another pass is due.
    pub(super) async fn repair_children(&mut self, domain: &Domain, view: &View, is_new: bool) -> Option<Outcome> {
        let cx = self.cx;
        let decide = |view: &View| repair::decide(&cx.config, domain, view, self.memory.sent.as_ref());
        let mut repairs = decide(view);

        let mut unconfirmed = None;
        let untouched = is_new && !view.busy && view.daemon_sets.is_empty() && view.templates.is_empty();
        // A new domain is often applied together with the account, whose watch may be behind.
        if (!repairs.steps.is_empty() && !untouched) || (is_new && repairs.withheld) {
            match cx.live_view(&domain.head.uid).await {
                Ok(view) if unmanaged::find(&cx.config, domain, &view).is_some_and(|found| !found.only_strays) => {
                    self.recheck();
                    return None;
                }
                Ok(view) => repairs = decide(&view),
                Err(error) => unconfirmed = Some(StepError::Api(error)),
            }
            // A repair that only the live view holds back may never be announced by a watch.
            self.recheck();
        }

        let without_account = repairs.without_account.as_deref().map(verdict::without_account);
        let without_pods = self.is_long_without_pods(domain, view);
        let current = repairs.kept.as_ref().map(|kept| {
            let path = kept.head.key.to_string();
            let usual = verdict::of_daemon_set(&path, repairs.held.as_ref());
            let obstacle =
                without_account.clone().or_else(|| without_pods.then(|| verdict::without_pods(&kept.head.key)));
            let cannot_start = obstacle.map(|message| Reason::DaemonsCannotStart.because(message));
            cannot_start.filter(|verdict| verdict.reason < usual.reason).unwrap_or(usual)
        });
        let mut outcome = Outcome { daemon_set: repairs.kept, ready: None, current };
        let mut steps = repairs.steps.iter();
        for step in steps.by_ref() {
            let result = match &unconfirmed {
                Some(error) => Err(error.clone()),
                None => self.take_step(domain, step, &mut outcome).await,
            };
            let error = match result {
                Ok(()) => continue,
                Err(error) => error,
            };
            if matches!(&error, StepError::Changed) || matches!(&error, StepError::Api(error) if error.is_conflict()) {
                self.again_in(SOON);
                return None;
            }
            self.step_failed(step, &error, &mut outcome);
            // Later children depend on this one: above all, no job may start before the DaemonSet exists.
            if outcome.ready.is_some() {
                break;
            }
        }
        for skipped in steps.filter(|step| matches!(step, Step::UpdateDaemonSet { .. })) {
            self.step_failed(skipped, &StepError::Skipped, &mut outcome);
        }
        if let Some(message) = without_account.filter(|_| repairs.withheld) {
            outcome.ready = Some(Reason::ServiceAccountMissing.because(message));
        }

        match render::valid_channel(&cx.config, domain.spec.as_ref()) {
            Err(problem) => outcome.ready = Some(Reason::ChannelTemplateInvalid.because(problem)),
            Ok(channel) if repairs.needs_channel && !repairs.withheld => {
                let body =
                    render::channel_template(cx.claim_api, &domain.head.uid, domain.head.key.namespace(), &channel);
                let key = domain.head.key.sibling(&channel.resource_claim_template.name);
                let problem = self.ensure_channel(&key, &json!(body), is_new, outcome.ready.is_none()).await;
                outcome.ready = problem.or(outcome.ready);
            }
            Ok(_) => {}
        }
        if repairs.host_managed {
            outcome.ready.get_or_insert_with(|| verdict::of_host_managed(domain.spec.as_ref()));
        }
        Some(outcome)
    }

    /// Whether a job has waited for its first daemon pod for too long. Under a role that may not read ServiceAccounts,
    /// this is the only sign that the daemons' is missing.
    fn is_long_without_pods(&mut self, domain: &Domain, view: &View) -> bool {
        if !view.busy || !view.pods.is_empty() || view.daemon_sets.is_empty() {
            self.memory.without_pods_since = None;
            return false;
        }
        let waited = self.memory.without_pods_since.get_or_insert_with(Instant::now).elapsed();
        match FIRST_POD.checked_sub(waited) {
            // A restart does not take back what was said before it.
            Some(wait) if !domain.reports(Reason::DaemonsCannotStart.name()) => {
                self.again_in(wait);
                false
            }
            _ => true,
        }
    }

    async fn take_step(&mut self, domain: &Domain, step: &Step, outcome: &mut Outcome) -> Result<(), StepError> {
        let (cx, uid) = (self.cx, &domain.head.uid);
        match step {
            Step::CreateDaemonTemplate { namespace, name } => {
                let body = json!(render::daemon_template(cx.claim_api, uid, namespace, name));
                if let Creation::Taken = self.create(&cx.templates, &Key::new(namespace, name), &body).await? {
                    return Err(StepError::Taken);
                }
            }
            Step::CreateDaemonSet { namespace, claim_template, rollout } => {
                let mut daemon_set = render::daemon_set(&cx.config, uid, claim_template, *rollout);
                daemon_set.metadata.namespace = Some(namespace.clone());
                match self.create(&cx.daemon_sets, &self.new_daemon_set_key(namespace), &json!(daemon_set)).await? {
                    Creation::Made(reply) => self.sent_daemon_set(&reply, *rollout, outcome),
                    Creation::Found(existing) => outcome.daemon_set = trim(&existing),
                    Creation::Taken => return Err(StepError::Taken),
                }
            }
            Step::UpdateDaemonSet { daemon_set, claim_template } => {
                let reply = self.update_daemon_set(domain, daemon_set, claim_template).await?;
                self.sent_daemon_set(&reply, Rollout::Rolling, outcome);
            }
            Step::RemoveDaemonSet(daemon_set) => self.remove(&cx.daemon_sets, &daemon_set.head).await?,
            Step::RemoveTemplate(template) => self.remove(&cx.templates, &template.head).await?,
            Step::HoldDaemonSet(daemon_set) => edit::hold(&cx.api, &cx.daemon_sets, &daemon_set.head, None).await?,
            Step::HoldTemplate(template, target) => {
                edit::hold(&cx.api, &cx.templates, &template.head, Some(*target)).await?;
            }
        }
        Ok(())
    }

    fn step_failed(&mut self, step: &Step, error: &StepError, outcome: &mut Outcome) {
        const TEMPLATE: &str = "ResourceClaimTemplate";
        let (action, kind, key, reason) = match step {
            Step::CreateDaemonTemplate { namespace, name } => {
                ("create", TEMPLATE, Key::new(namespace, name), Some(Reason::CreateFailed))
            }
            Step::CreateDaemonSet { namespace, .. } => {
                ("create", "DaemonSet", self.new_daemon_set_key(namespace), Some(Reason::CreateFailed))
            }
            Step::UpdateDaemonSet { daemon_set, .. } | Step::HoldDaemonSet(daemon_set) => {
                ("update", "DaemonSet", daemon_set.head.key.clone(), Some(Reason::UpdatePending))
            }
            Step::RemoveDaemonSet(daemon_set) => {
                let deleting = daemon_set.head.deleting;
                let reason = if deleting { Reason::DaemonSetTerminating } else { Reason::DuplicateDaemonSet };
                ("remove", "DaemonSet", daemon_set.head.key.clone(), Some(reason))
            }
            Step::RemoveTemplate(template) => ("remove", TEMPLATE, template.head.key.clone(), None),
            Step::HoldTemplate(template, _) => ("update", TEMPLATE, template.head.key.clone(), None),
        };
        let message = format!("Cannot {action} {kind} {key}: {error}");
        self.failed(&message);
        match reason {
            Some(Reason::CreateFailed) => outcome.ready = Some(Reason::CreateFailed.because(message)),
            Some(reason) if outcome.current.as_ref().is_none_or(|current| reason < current.reason) => {
                outcome.current = Some(reason.because(message));
            }
            _ => {}
        }
    }

    /// Creates the channel template if it may, and returns what stands in the way of it.
    async fn ensure_channel(&mut self, key: &Key, body: &Value, is_new: bool, may_create: bool) -> Option<Verdict> {
        let templates = &self.cx.templates;
        // Reading first keeps a lasting conflict free of writes.
        let existing = if is_new && may_create { Ok(None) } else { self.find(templates, key).await };
        let creation = match existing {
            Ok(None) if may_create => self.create(templates, key, body).await,
            Ok(None) => return None,
            Ok(Some(existing)) => Ok(existing),
            Err(error) => Err(error),
        };
        match creation {
            Ok(Creation::Made(_) | Creation::Found(_)) => None,
            Ok(Creation::Taken) => {
                // The watch does not show a template without our label.
                self.again_in(RECHECK);
                Some(Reason::ChannelTemplateConflict.because(format!(
                    "ResourceClaimTemplate {key} exists and does not belong to this domain; \
                     delete it, or create the domain again with another channel name"
                )))
            }
            Err(error) => {
                let message = format!("Cannot create ResourceClaimTemplate {key}: {error}");
                self.failed(&message);
                Some(Reason::CreateFailed.because(message))
            }
        }
    }

    async fn create<T: OfDomain>(&self, cache: &Cache<T>, key: &Key, body: &Value) -> Result<Creation, ApiError> {
        match self.cx.api.create(cache.kind(), body).await {
            Ok(reply) => {
                tracing::info!("created {} {key}", cache.kind());
                cache.record(&reply);
                Ok(Creation::Made(reply))
            }
            Err(error) if error.is_already_exists() => self.find(cache, key).await?.ok_or(error),
            Err(error) => Err(error),
        }
    }

    async fn find<T: OfDomain>(&self, cache: &Cache<T>, key: &Key) -> Result<Option<Creation>, ApiError> {
        Ok(self.cx.api.get(cache.kind(), key).await?.map(|existing| {
            if trim::<T>(&existing).is_some_and(|child| child.domain() == &*self.uid) {
                cache.record(&existing);
                Creation::Found(existing)
            } else {
                Creation::Taken
            }
        }))
    }

    async fn remove<T: OfDomain>(&self, cache: &Cache<T>, child: &Head) -> Result<(), ApiError> {
        let why = if child.deleting {
            "it is being deleted, and can be replaced"
        } else {
            "the domain's daemons use another"
        };
        self.cx.api.explain(cache.kind(), &child.key, || why.into());
        edit::remove(&self.cx.api, cache, child).await?;
        tracing::info!("removed {} {}: {why}", cache.kind(), child.key);
        Ok(())
    }

    async fn update_daemon_set(
        &self,
        domain: &Domain,
        judged: &DaemonSet,
        claim_template: &str,
    ) -> Result<Object, StepError> {
        let (api, cache) = (&self.cx.api, &self.cx.daemon_sets);
        let object = edit::read(api, cache.kind(), &judged.head).await?;
        let object = object.filter(|object| object.meta.generation == judged.generation).ok_or(StepError::Changed)?;
        // A job that starts after this check changes the DaemonSet's status, which makes the update a conflict.
        if self.cx.is_busy(&self.uid).await? {
            return Err(StepError::Changed);
        }
        let Value::Object(mut spec) = object.field("spec") else { return Err(StepError::Changed) };

        let wanted = repair::wanted_pod_template(&self.cx.config, domain, claim_template);
        let mut fields = drift::restore(spec.entry("template").or_insert(Value::Null), &wanted);
        if judged.rollout == Rollout::OnDelete {
            spec.insert("updateStrategy".into(), json!({"type": "RollingUpdate"}));
            fields.push("updateStrategy");
        }
        let why = format!("it differs in {}, and no job uses the domain", fields.join(", "));
        api.explain(cache.kind(), &judged.head.key, || why.clone());
        let reply = api.update_field(cache.kind(), &object, "spec", &Value::Object(spec)).await?;
        tracing::info!("updated DaemonSet {}: {why}", judged.head.key);
        cache.record(&reply);
        Ok(reply)
    }

    fn sent_daemon_set(&mut self, reply: &Object, rollout: Rollout, outcome: &mut Outcome) {
        self.memory.sent = Some(Sent { uid: reply.meta.uid.clone(), generation: reply.meta.generation, rollout });
        outcome.daemon_set = trim(reply);
        outcome.current.get_or_insert_with(|| verdict::of_daemon_set(&reply.meta.key.to_string(), None));
    }

    fn new_daemon_set_key(&self, namespace: &str) -> Key {
        Key::new(namespace, &render::daemon_name(&self.uid))
    }
}
