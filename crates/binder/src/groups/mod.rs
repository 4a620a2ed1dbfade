//! GPU groups. A *group* stands for one physical GPU of one node, which a reservation pod holds for its sharers.
//!
//! This is what the process knows about them beyond the cluster's objects. Nothing here makes a request.

mod assignments;
mod rules;
mod survey;
mod unheld;

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::sync::{Arc, Weak};

use controller_core::Worker;
use parking_lot::Mutex;
use tokio::sync::OwnedMutexGuard;

pub(crate) use self::assignments::Assignment;
use self::assignments::Assignments;
pub(crate) use self::rules::Rules;
use self::survey::Surveys;
pub(crate) use self::unheld::Search;
use self::unheld::Unheld;
use crate::view::{Pod, term};

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct GroupKey {
    pub node: String,
    pub group: String,
}

impl GroupKey {
    pub fn new(node: &str, group: &str) -> Self {
        Self { node: node.into(), group: group.into() }
    }

    pub fn unheld_message(&self, device: Option<&str>) -> String {
        let device = device.map_or_else(|| "A GPU".into(), |device| format!("GPU {device}"));
        format!("{device} of node {} is in use by group {}, but no reservation pod holds it", self.node, self.group)
    }
}

impl fmt::Display for GroupKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.node, self.group)
    }
}

#[derive(Default)]
pub(crate) struct Groups {
    locks: Mutex<HashMap<String, Weak<tokio::sync::Mutex<()>>>>,
    attempts: Mutex<HashMap<String, usize>>,
    /// UIDs of reservation pods whose deletion got no answer, and may yet land.
    doubted: Mutex<HashSet<Box<str>>>,
    pub surveys: Surveys,
    pub assignments: Assignments,
    pub unheld: Unheld,
}

impl Groups {
    /// Serialises create, join and release. It is held across requests, never across a wait for the cluster.
    pub async fn lock(&self, group: &str, worker: &mut Worker) -> OwnedMutexGuard<()> {
        let lock = self.named_lock(term::group(group));
        if lock.try_lock().is_err() {
            // Keeping the lock while this pass waits for a worker again would hold up the passes of other namespaces.
            worker.release_during(async { drop(lock.lock().await) }).await;
        }
        lock.lock_owned().await
    }

    /// Held for one list of the node's pods, by an attempt that has a group's lock already.
    pub async fn lock_survey(&self, node: &str) -> OwnedMutexGuard<()> {
        self.named_lock(term::node(node)).lock_owned().await
    }

    fn named_lock(&self, name: String) -> Arc<tokio::sync::Mutex<()>> {
        let mut locks = self.locks.lock();
        // Idle locks are dropped whenever the map would otherwise grow.
        if locks.len() == locks.capacity() {
            locks.retain(|_, lock| lock.strong_count() > 0);
        }
        let known = locks.entry(name).or_default();
        let lock = known.upgrade().unwrap_or_default();
        *known = Arc::downgrade(&lock);
        lock
    }

    pub fn attempt_started(&self, group: &str) {
        *self.attempts.lock().entry(group.into()).or_default() += 1;
    }

    /// Whether it was the group's last.
    pub fn attempt_ended(&self, group: &str) -> bool {
        let mut attempts = self.attempts.lock();
        match attempts.get_mut(group) {
            Some(count) if *count > 1 => *count -= 1,
            _ => return attempts.remove(group).is_some(),
        }
        false
    }

    pub fn has_attempt(&self, group: &str) -> bool {
        self.attempts.lock().contains_key(group)
    }

    pub fn doubt(&self, reservation: &Pod) {
        self.doubted.lock().insert(reservation.id.uid.clone());
    }

    pub fn is_doubted(&self, reservation: &Pod) -> bool {
        self.doubted.lock().contains(&reservation.id.uid)
    }

    /// The pod is known to be gone.
    pub fn resolve(&self, reservation: &Pod) {
        self.doubted.lock().remove(&reservation.id.uid);
    }
}
