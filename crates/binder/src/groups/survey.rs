//! Lets one live list of a node's pods clear several new groups. A burst of requests would otherwise cost a list for
//! each group, and on older versions of etcd such a list reads every pod of the cluster.
//!
//! Only the leader makes reservations and sharers. So a group that a list showed vacant stays so until we reserve it.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::GroupKey;

/// Bounds how long a pod that someone binds by hand can go unnoticed.
const SHELF_LIFE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(crate) struct Surveys(Mutex<HashMap<String, Survey>>);

struct Survey {
    started: Instant,
    complete: bool,
    occupied: HashSet<String>,
}

impl Surveys {
    /// Call it before the list is sent, and for one list of a node at a time.
    pub fn start(&self, node: &str) {
        let mut surveys = self.0.lock();
        if surveys.len() == surveys.capacity() {
            surveys.retain(|_, survey| survey.started.elapsed() < SHELF_LIFE);
        }
        surveys.insert(node.into(), Survey { started: Instant::now(), complete: false, occupied: HashSet::new() });
    }

    pub fn complete<'a>(&self, node: &str, occupied: impl Iterator<Item = &'a str>) {
        if let Some(survey) = self.0.lock().get_mut(node) {
            survey.occupied.extend(occupied.map(Into::into));
            survey.complete = true;
        }
    }

    /// Call it once the server has answered, or failed to answer, the creation of a reservation pod.
    pub fn occupy(&self, key: &GroupKey) {
        if let Some(survey) = self.0.lock().get_mut(&key.node) {
            survey.occupied.insert(key.group.clone());
        }
    }

    /// Whether a list that is newer than the request showed no pod of the group, and we have made none since.
    pub fn is_vacant(&self, key: &GroupKey, requested: Instant) -> bool {
        self.0.lock().get(&key.node).is_some_and(|survey| {
            let fresh = survey.started > requested && survey.started.elapsed() < SHELF_LIFE;
            fresh && survey.complete && !survey.occupied.contains(&key.group)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_list_that_is_newer_than_the_request_clears_a_group() {
        let (surveys, requested) = (Surveys::default(), Instant::now() - Duration::from_millis(1));
        let is_vacant = |node, group| surveys.is_vacant(&GroupKey::new(node, group), requested);
        surveys.start("n1");
        assert!(!is_vacant("n1", "free"));
        surveys.occupy(&GroupKey::new("n1", "made-meanwhile"));
        surveys.complete("n1", ["listed"].into_iter());

        assert!(is_vacant("n1", "free"));
        assert!(!is_vacant("n1", "listed") && !is_vacant("n1", "made-meanwhile") && !is_vacant("n2", "free"));
        assert!(!surveys.is_vacant(&GroupKey::new("n1", "free"), Instant::now()));
    }
}
