//! Brings the children of one resource to what its operator's list says, stage by stage.

use std::{collections::BTreeMap, sync::Arc};

use futures::future::join_all;
use parking_lot::Mutex;
use serde::Deserialize;
use tokio::sync::OnceCell;

use super::{
    children::{ChildSpec, Rendering, Wanted, same},
    context::Resource,
    contract::{Event, Operator, VolumeClaim, child_name, failure},
    failure::{Failure, Recovery},
    sync::{Applied, Cause, Child, Outcome, Pods, Rules, SyncError, VOLUME_CLAIM},
};
use crate::{Kind, Object, Worker};

/// What one reconcile has to report, beside the state of the children.
#[derive(Default)]
pub(super) struct Findings {
    /// The most important comes first.
    pub failures: Vec<Failure>,
    /// One for each write to a child.
    pub events: Vec<Event>,
}

impl Findings {
    pub(super) fn wrote(&mut self, reason: &str, message: String) {
        self.events.push(Event { is_warning: false, reason: reason.to_owned(), message });
    }
}

/// The claim that the resource names, and the object of that name, whoever owns it.
pub(super) type NamedClaim = (VolumeClaim, Result<Option<Arc<Object>>, SyncError>);

enum State {
    /// Not reached yet, or held back by another child.
    Waiting,
    Applied(Applied),
    /// Nothing was to be written.
    Passed,
    Failed(Failure),
}

struct Entry<I: 'static> {
    spec: &'static ChildSpec<I>,
    name: String,
    stage: usize,
    state: State,
    is_unwanted: bool,
    /// Kept for its stage, if it had to be rendered earlier.
    rendering: Option<Rendering>,
}

impl<I> Entry<I> {
    fn is_done(&self) -> bool {
        matches!(self.state, State::Applied(_) | State::Passed)
    }
}

pub(super) struct Stages<'a, O: Operator> {
    operator: &'a O,
    resource: &'a Resource<'a>,
    inputs: &'a mut O::Inputs,
    claim: Option<NamedClaim>,
    entries: Vec<Entry<O::Inputs>>,
    /// A new resource has no child that the garbage collector could have taken.
    is_new: bool,
    owner_exists: OnceCell<Result<(), Cause>>,
}

impl<'a, O: Operator> Stages<'a, O> {
    pub(super) fn new(
        operator: &'a O,
        resource: &'a Resource<'a>,
        inputs: &'a mut O::Inputs,
        claim: Option<NamedClaim>,
        is_new: bool,
    ) -> Self {
        let mut entries: Vec<Entry<_>> = Vec::new();
        for spec in O::CHILDREN {
            let Some(name) = child_name(spec, &resource.identity.key, claim.as_ref().map(|it| &it.0)) else { continue };
            let earlier =
                entries.iter().filter(|it| spec.after.contains(&it.spec.kind) || spec.target == Some(it.spec.kind));
            let stage = earlier.map(|it| it.stage + 1).max().unwrap_or(0);
            entries.push(Entry { spec, name, stage, state: State::Waiting, is_unwanted: false, rendering: None });
        }
        Self { operator, resource, inputs, claim, entries, is_new, owner_exists: OnceCell::new() }
    }

    pub(super) async fn run(mut self, worker: &mut Worker, findings: &mut Findings) {
        let all = 0..self.entries.len();
        // What is valid can depend on whether the claim exists, and a failed read does not tell.
        let knows_claim = self.claim.as_ref().is_none_or(|(_, found)| found.is_ok());
        for index in all.clone().filter(|_| O::INVALID_SPEC_STOPS_ALL && knows_claim) {
            if let Err(fault @ Failure { recovery: Recovery::Edit, .. }) = self.wanted(index) {
                return findings.failures.push(fault.clone());
            }
        }
        for stage in 0..=self.entries.iter().map(|entry| entry.stage).max().unwrap_or(0) {
            let is_due = |entry: &Entry<_>| entry.stage == stage && matches!(entry.state, State::Waiting);
            let due: Vec<usize> = all.clone().filter(|&index| is_due(&self.entries[index])).collect();
            for &index in &due {
                if Rules::of(self.entries[index].spec.kind.name).pods != Pods::None && self.may_write(index) {
                    self.delete_first(findings).await;
                }
                if self.own(index).is_none()
                    && self.may_write(index)
                    && matches!(self.wanted(index), Ok(Wanted::Present(_)))
                    && self
                        .operator
                        .before_create(self.entries[index].spec.kind, self.resource, self.inputs, worker)
                        .await
                {
                    self.entries.iter_mut().for_each(|entry| entry.rendering = None);
                }
            }
            let renderings: Vec<_> = due.iter().map(|&index| (index, self.take_rendering(index))).collect();
            let results = join_all(renderings.into_iter().map(|(index, it)| self.sync(index, it))).await;
            for (index, (state, is_unwanted)) in due.into_iter().zip(results) {
                let entry = &mut self.entries[index];
                if let State::Applied(Applied { outcome: outcome @ (Outcome::Created | Outcome::Updated), .. }) = &state
                {
                    let reason = if *outcome == Outcome::Created { "Created" } else { "Updated" };
                    findings.wrote(reason, format!("{reason} {} {}", entry.spec.kind, entry.name));
                }
                (entry.state, entry.is_unwanted) = (state, is_unwanted);
            }
        }
        for index in all.rev() {
            let Entry { spec, is_unwanted, .. } = self.entries[index];
            if is_unwanted && self.entries.iter().all(|it| it.is_done() || !spec.kept_until.contains(&it.spec.kind)) {
                self.delete(index, findings).await;
            }
        }
        for entry in self.entries {
            if let State::Failed(failure) = entry.state {
                findings.failures.push(failure);
            }
        }
    }

    /// Deletes the unwanted children that would undo a write to a workload.
    async fn delete_first(&mut self, findings: &mut Findings) {
        for index in 0..self.entries.len() {
            let Entry { spec, state, .. } = &self.entries[index];
            let is_due = Rules::of(spec.kind.name).is_deleted_first && matches!(state, State::Waiting);
            if is_due && matches!(self.wanted(index), Ok(Wanted::Absent)) {
                self.delete(index, findings).await;
            }
        }
    }

    /// The child's new state, and whether it is to be deleted.
    async fn sync(&self, index: usize, Rendering { wanted, own, .. }: Rendering) -> (State, bool) {
        let spec = self.entries[index].spec;
        if let (VOLUME_CLAIM, Some((_, Err(error)))) = (spec.kind, &self.claim) {
            return (State::Failed(failure::<O>(spec, error.clone())), false);
        }
        match wanted {
            Err(failure) => (State::Failed(failure), false),
            Ok(Wanted::Absent) => (if self.may_write(index) { State::Passed } else { State::Waiting }, true),
            _ if !self.may_write(index) => (State::Waiting, false),
            Ok(Wanted::Unchanged) => (own.map_or(State::Waiting, |_| State::Passed), false),
            // Boxed, because a stage would otherwise reserve this future's size for every child in it.
            Ok(Wanted::Present(child)) => match Box::pin(self.apply(index, child, own)).await {
                Ok(applied) => (State::Applied(applied), false),
                Err(error) => (State::Failed(failure::<O>(spec, error)), false),
            },
        }
    }

    async fn apply(&self, index: usize, child: Child, own: Option<Arc<Object>>) -> Result<Applied, SyncError> {
        let (Entry { spec, name, .. }, owner) = (&self.entries[index], &self.resource.identity);
        let (kind, context) = (spec.kind, self.resource.context);
        // The garbage collector may have taken the child, after a deletion that our cache does not show yet.
        if own.is_none() && !self.is_new {
            let exists = self.owner_exists.get_or_init(|| context.children.confirm(owner)).await.clone();
            exists.map_err(|cause| SyncError { kind, key: owner.key.sibling(name), cause })?;
        }
        match (context.claims.as_ref().filter(|_| kind == VOLUME_CLAIM), own) {
            (Some(claims), None) => claims.create(owner, &child).await,
            (Some(claims), Some(claim)) => {
                let labels = BTreeMap::deserialize(&child.body["metadata"]["labels"]).unwrap_or_default();
                claims.label(owner, claim, labels).await
            }
            (None, own) => {
                let first = Mutex::new(Some(child));
                let render = |live: Option<&Arc<Object>>| {
                    let live = live.cloned();
                    first.lock().take().filter(|_| same(&own, &live)).or_else(|| {
                        match self.render(index, live).wanted {
                            Ok(Wanted::Present(child)) => Some(child),
                            _ => None,
                        }
                    })
                };
                context.children.sync(owner, self.is_new, kind, name, &render).await
            }
        }
    }

    async fn delete(&mut self, index: usize, findings: &mut Findings) {
        let (Entry { spec, name, state, .. }, owner) = (&mut self.entries[index], &self.resource.identity);
        let children = &self.resource.context.children;
        let result = match self.operator.has_unlabelled_child(owner, spec.kind, name) {
            true => children.remove_uncached(owner, spec.kind, name).await,
            false => children.remove(owner, spec.kind, name).await,
        };
        match result {
            Ok(true) => findings.wrote("Deleted", format!("Deleted {} {name}", spec.kind)),
            Ok(false) => {}
            Err(error) => *state = State::Failed(failure::<O>(spec, error)),
        }
    }

    fn may_write(&self, index: usize) -> bool {
        let (spec, owner) = (self.entries[index].spec, &self.resource.identity);
        let is_in_the_way = |it: &Entry<_>| {
            let goes_first = Rules::of(it.spec.kind.name).is_deleted_first && it.spec.kept_until.contains(&spec.kind);
            goes_first && matches!(it.state, State::Failed(_))
        };
        !self.entries.iter().any(is_in_the_way)
            && self.entries[..index].iter().all(|earlier| {
                let exists = || self.resource.context.children.get(owner, earlier.spec.kind, &earlier.name).is_some();
                (earlier.is_done() || !spec.after.contains(&earlier.spec.kind))
                    && (spec.target != Some(earlier.spec.kind) || exists())
            })
    }

    fn wanted(&mut self, index: usize) -> &Result<Wanted, Failure> {
        let rendering = self.take_rendering(index);
        &self.entries[index].rendering.insert(rendering).wanted
    }

    fn take_rendering(&mut self, index: usize) -> Rendering {
        let (earlier, own) = (self.entries[index].rendering.take(), self.own(index));
        let current = earlier.filter(|earlier| earlier.is_current(&own, &|kind, name| self.find(kind, name)));
        current.unwrap_or_else(|| self.render(index, own))
    }

    fn render(&self, index: usize, own: Option<Arc<Object>>) -> Rendering {
        let Entry { spec, name, .. } = &self.entries[index];
        Rendering::new(spec, name, self.inputs, own, &|kind, name| self.find(kind, name))
    }

    fn own(&self, index: usize) -> Option<Arc<Object>> {
        self.find(self.entries[index].spec.kind, &self.entries[index].name)
    }

    /// What this reconcile applied outranks the cache, which may already show someone's edit of it.
    fn find(&self, kind: Kind, name: &str) -> Option<Arc<Object>> {
        let entry = self.entries.iter().find(|entry| entry.spec.kind == kind && entry.name == name);
        match (entry.map(|entry| &entry.state), &self.claim) {
            (Some(State::Applied(applied)), _) => Some(applied.object.clone()),
            (Some(_), Some((_, found))) if kind == VOLUME_CLAIM => found.clone().ok()?,
            _ => self.resource.child(kind, name),
        }
    }
}
