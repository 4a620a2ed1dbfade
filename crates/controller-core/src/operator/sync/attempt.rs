//! The sync of one child: nothing, a create, or a read and an update.

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::time::Instant;

use super::{
    Children, Policy, Render, TAKING_OVER, TRIES,
    child::{Applied, Cause, Child, Outcome},
    compare,
    memory::Note,
    merge,
    record::{POD_SPEC, Record, at_mut},
    rules::Rules,
};
use crate::{Cache, Identity, Key, Kind, Object};

pub(super) struct Attempt<'a> {
    pub children: &'a Children,
    pub owner: &'a Identity,
    /// Creating a child of any other owner counts as a repair.
    pub owner_is_new: bool,
    pub kind: Kind,
    pub rules: &'static Rules,
    pub key: Key,
    pub render: Render<'a>,
    pub note: Note,
}

impl Attempt<'_> {
    pub(super) async fn run(&mut self) -> Result<Applied, Cause> {
        let Self { children, kind, .. } = *self;
        let cached = children.cached(kind, &self.key);
        if let Some(object) = cached.clone().filter(|cached| cached.meta.controlled_by(&self.owner.uid)) {
            let wanted = self.render(Some(&object))?;
            if !object.meta.deleting && self.is_as_wanted(&wanted.body, &self.comparable(&object, &wanted.body)) {
                return Ok(Applied { outcome: Outcome::Unchanged, object });
            }
        }
        let mut look = cached.is_some() || self.note.taken;
        let mut tries = 1..TRIES;
        loop {
            let live = if look { children.api.get(kind, &self.key).await? } else { None };
            let result = match live {
                Some(live) => self.update(Arc::new(live)).await,
                None => self.create().await,
            };
            match result {
                Err(Cause::Api(error)) if error.code == Some(409) && tries.next().is_some() => look = true,
                result => {
                    self.note.taken = matches!(result, Err(Cause::Conflict(_) | Cause::Terminating));
                    return result;
                }
            }
        }
    }

    async fn create(&mut self) -> Result<Applied, Cause> {
        let Children { api, policy, caches, .. } = self.children;
        // While the kind is missing, each retry costs a read and not a refused write.
        let unserved = caches.get(&self.kind).and_then(Cache::refusal).is_some_and(|error| error.is_not_found());
        if unserved && !api.serves(self.kind).await? {
            return Err(Cause::KindMissing);
        }
        let wanted = self.render(None)?;
        self.rules.check(&wanted.body).map_err(Cause::invalid)?;
        let mut brake = self.note.brake.clone();
        if !self.owner_is_new {
            brake.repair().map_err(Cause::Contested)?;
        }
        let (record, mut body) = (self.rules.record(&wanted.body), wanted.owned_by(self.owner));
        record.write(&mut body, policy.annotation);
        let reply = match caches.get(&self.kind) {
            Some(cache) => cache.write(&self.key, api.create(self.kind, &body)).await?,
            None => api.create(self.kind, &body).await?,
        };
        tracing::info!("created {} {}", self.kind, self.key);
        self.note.brake = brake;
        if holds(&body, &reply.value()) {
            self.note.mutated = None;
            return Ok(Applied { outcome: Outcome::Created, object: Arc::new(reply) });
        }
        Ok(self.written(Outcome::Created, &self.render(None)?.body, reply).await)
    }

    async fn update(&mut self, object: Arc<Object>) -> Result<Applied, Cause> {
        let Self { children, owner, kind, rules, .. } = *self;
        if !children.may_update(owner, kind, &object) {
            return Err(Cause::Conflict(match &object.meta.controller {
                Some(other) if *other.name == *owner.key.name() && *other.kind == *owner.kind.name => {
                    format!("belongs to an earlier {} of this name", other.kind)
                }
                Some(other) => format!("belongs to {} {}", other.kind, other.name),
                None => format!("this {} does not own", owner.kind),
            }));
        }
        if object.meta.deleting {
            return Err(Cause::Terminating);
        }
        let (child, adopting) = (self.render(Some(&object))?, object.meta.controller.is_none());
        let (wanted, mut live) = (&child.body, object.value());
        let additions = rules.take_additions(&mut live, wanted);
        if !adopting && self.is_as_wanted(wanted, &live) {
            children.record(kind, &object);
            return Ok(Applied { outcome: Outcome::Unchanged, object });
        }
        rules.check(wanted).map_err(Cause::invalid)?;
        let Policy { annotation, keep, .. } = children.policy;
        let (old, mut new) = (Record::read(&live, annotation), rules.record(wanted));
        let drifted = old.digest == new.digest;
        let mut note = self.note.clone();
        let overwritten =
            note.updated.replace((new.digest.clone(), Instant::now())).is_some_and(|it| it.0 != old.digest);
        // Putting back a Secret's data may stamp it with the time, and so change its digest.
        if drifted || overwritten || rules.secret.iter().any(|field| wanted[field] != live[field]) {
            note.aim_at(wanted);
            note.brake.repair().map_err(Cause::Contested)?;
        }
        let mut body = merge::merge(rules, &live, wanted, &old, keep);
        new.accept_pod(wanted, &body);
        new.write(&mut body, annotation);
        rules.restore_additions(&mut body, additions);
        if adopting {
            children.confirm(owner).await?;
            let others = live["metadata"]["ownerReferences"].as_array().into_iter().flatten();
            let owners = others.filter(|other| other["uid"] != *owner.uid).cloned().chain([owner.owner_reference()]);
            *at_mut(&mut body, &["metadata", "ownerReferences"]) = owners.collect();
        }
        let why = match (old.digest.is_empty() || adopting, drifted) {
            (true, _) => TAKING_OVER,
            (false, true) => "it differs from what was rendered",
            (false, false) => "its inputs have changed",
        };
        children.api.explain(kind, &self.key, || why.to_owned());
        let reply = children.api.update(kind, &body).await?;
        tracing::info!("updated {kind} {}: {why}", self.key);
        self.note = note;
        // An update that a webhook undid whole is nothing to report.
        let changed = content(reply.value()) != content(object.value()) || children.api.is_dry_run();
        Ok(self.written(if changed { Outcome::Updated } else { Outcome::Unchanged }, wanted, reply).await)
    }

    /// The child may no longer be wanted, now that its live state is known. The next reconcile then decides.
    fn render(&self, live: Option<&Arc<Object>>) -> Result<Child, Cause> {
        (self.render)(live).ok_or(Cause::StaleOwner)
    }

    /// The object without what others may add to it.
    fn comparable(&self, object: &Object, wanted: &Value) -> Value {
        let mut live = object.value();
        self.rules.take_additions(&mut live, wanted);
        live
    }

    fn is_as_wanted(&self, wanted: &Value, live: &Value) -> bool {
        let (old, new) = (Record::read(live, self.children.policy.annotation), self.rules.record(wanted));
        let holds_but_for_a_webhook = || {
            let mut accepted = wanted.clone();
            *at_mut(&mut accepted, POD_SPEC) = Value::Null;
            old.keeps_pod(&new, wanted, live) && holds(&accepted, live)
        };
        (old.digest == new.digest && (holds(wanted, live) || holds_but_for_a_webhook()))
            || self.note.mutated.as_ref().is_some_and(|mutated| *mutated == self.mutation(wanted, live))
    }

    fn mutation(&self, wanted: &Value, live: &Value) -> (String, String) {
        (wanted.to_string(), merge::owned_parts(self.rules, live, wanted).to_string())
    }

    async fn written(&mut self, outcome: Outcome, wanted: &Value, mut reply: Object) -> Applied {
        let mut live = self.comparable(&reply, wanted);
        if let Some(noted) = self.note_stored_pod(wanted, &reply, &live).await {
            (live, reply) = (self.comparable(&noted, wanted), noted);
        }
        self.note.mutated = None;
        if !self.is_as_wanted(wanted, &live) {
            tracing::info!("the API server changed our {} {}; keeping its version", self.kind, self.key);
            self.note.mutated = Some(self.mutation(wanted, &live));
        }
        self.children.record(self.kind, &reply);
        Applied { outcome, object: Arc::new(reply) }
    }

    /// Records on the child what a webhook made of its pod spec, for the next process to know. If that fails, only this
    /// process knows.
    async fn note_stored_pod(&self, wanted: &Value, reply: &Object, stored: &Value) -> Option<Object> {
        let Children { api, policy, .. } = self.children;
        let mut record = Record::read(stored, policy.annotation);
        if record.digest.is_empty() || !record.accept_pod(wanted, stored) {
            return None;
        }
        let mut current = reply.clone();
        for _ in 0..TRIES {
            let mut body = json!({"metadata": current.field("metadata")});
            record.write(&mut body, policy.annotation);
            match api.update_field(self.kind, &current, "metadata", &body["metadata"]).await {
                // Its own controller writes its status at once.
                Err(error) if error.is_conflict() => current = api.get(self.kind, &self.key).await.ok()??,
                result => return result.ok(),
            }
            if current.meta.uid != reply.meta.uid || current.field("spec") != reply.field("spec") {
                break;
            }
        }
        None
    }
}

/// Without what the server may change although it stores the same object again.
fn content(mut object: Value) -> Value {
    for field in ["managedFields", "resourceVersion"] {
        *at_mut(&mut object, &["metadata", field]) = Value::Null;
    }
    object
}

/// Items of a list come without `apiVersion` and `kind`, and `status` is not ours.
fn holds(wanted: &Value, live: &Value) -> bool {
    let fields = wanted.as_object().into_iter().flatten();
    fields
        .filter(|(name, _)| !matches!(name.as_str(), "apiVersion" | "kind" | "status"))
        .all(|(name, value)| compare::contains_field("", name, value, &live[name]))
}
