//! What this process knows about a group beyond the cluster's objects: its lock, and who is using it.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Weak};

use controller_core::Worker;
use parking_lot::Mutex;
use tokio::sync::OwnedMutexGuard;

use super::GroupKey;
use super::survey::Surveys;
use crate::context::Context;
use crate::view::{Pod, Request, term};

#[derive(Default)]
pub(crate) struct Groups {
    locks: Mutex<HashMap<String, Weak<tokio::sync::Mutex<()>>>>,
    attempts: Mutex<HashMap<String, usize>>,
    /// UIDs of reservation pods whose deletion got no answer, and may yet land.
    doubted: Mutex<HashSet<Box<str>>>,
    pub(super) surveys: Surveys,
}

impl Groups {
    /// Serialises create, join and release. It is held across requests, never across a wait for the cluster.
    pub(super) async fn lock(&self, group: &str, worker: &mut Worker) -> OwnedMutexGuard<()> {
        self.lock_named(term::group(group), worker).await
    }

    /// Held for one list of the node's pods, by an attempt that has a group's lock already.
    pub(super) async fn lock_survey(&self, node: &str, worker: &mut Worker) -> OwnedMutexGuard<()> {
        self.lock_named(term::node(node), worker).await
    }

    async fn lock_named(&self, name: String, worker: &mut Worker) -> OwnedMutexGuard<()> {
        let lock = {
            let mut locks = self.locks.lock();
            // Idle locks are dropped whenever the map would otherwise grow.
            if locks.len() == locks.capacity() {
                locks.retain(|_, lock| lock.strong_count() > 0);
            }
            let known = locks.entry(name).or_default();
            let lock = known.upgrade().unwrap_or_default();
            *known = Arc::downgrade(&lock);
            lock
        };
        match lock.clone().try_lock_owned() {
            Ok(guard) => guard,
            Err(_) => worker.aside(lock.lock_owned()).await,
        }
    }

    pub(super) fn has_attempt(&self, group: &str) -> bool {
        self.attempts.lock().contains_key(group)
    }

    pub(super) fn doubt(&self, reservation: &Pod) {
        self.doubted.lock().insert(reservation.id.uid.clone());
    }

    pub(super) fn is_doubted(&self, reservation: &Pod) -> bool {
        self.doubted.lock().contains(&reservation.id.uid)
    }

    /// The pod is known to be gone.
    pub fn resolve(&self, reservation: &Pod) {
        self.doubted.lock().remove(&reservation.id.uid);
    }
}

/// Keeps a request's groups from being released while its attempt runs, even if the request is deleted.
pub(crate) struct InFlight {
    ctx: Arc<Context>,
    request: Arc<Request>,
}

impl InFlight {
    pub fn new(ctx: &Arc<Context>, request: &Arc<Request>) -> Self {
        for group in &request.groups {
            *ctx.groups.attempts.lock().entry(group.clone()).or_default() += 1;
        }
        Self { ctx: ctx.clone(), request: request.clone() }
    }
}

impl Drop for InFlight {
    fn drop(&mut self) {
        for group in &self.request.groups {
            let mut attempts = self.ctx.groups.attempts.lock();
            match attempts.get_mut(group) {
                Some(count) if *count > 1 => *count -= 1,
                _ => {
                    attempts.remove(group);
                    self.ctx.triggers.releases.push(GroupKey::new(&self.request.node, group));
                }
            }
        }
    }
}
