//! Turns what the watches show into queued work and wake-up calls.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use controller_core::{Backoff, Key, Process, Queue};
use parking_lot::Mutex;
use tokio::time::Instant;

use crate::groups::{GroupKey, Rules};
use crate::signals::{Signals, Topic};
use crate::view::{Pod, Request};

pub(crate) struct Triggers {
    /// Keyed by pod, so that a rollback has ended before the next request for that pod starts.
    pub binds: Queue<Key>,
    pub releases: Queue<GroupKey>,
    pub signals: Signals,
    /// Groups queued by an event that permits evicting their sharers.
    evictions: Mutex<HashSet<GroupKey>>,
    /// By request UID: when its next attempt is due.
    postponed: Mutex<HashMap<Box<str>, Instant>>,
    /// A standby queues nothing: it sweeps when its turn comes.
    process: Process,
    rules: Rules,
}

impl Triggers {
    pub fn new(process: &Process, backoff: Backoff, rules: Rules) -> Self {
        Self {
            binds: Queue::new(process, "bindrequest", backoff),
            releases: Queue::new(process, "pod", backoff),
            signals: Signals::default(),
            evictions: Mutex::default(),
            postponed: Mutex::default(),
            process: process.clone(),
            rules,
        }
    }

    pub fn request_changed(&self, old: Option<&Request>, new: Option<&Request>) {
        if !self.process.is_leading() {
            return;
        }
        if let Some(old) = old {
            let same = new.filter(|new| new.id.uid == old.id.uid);
            if let Some(open) = &old.open {
                self.signals.raise(&Topic::Pod(open.pod_key(old)));
            }
            let ended = same.is_none_or(|new| old.open.is_some() && new.open.is_none());
            if ended {
                self.postponed.lock().remove(&old.id.uid);
            }
            if ended || same.is_some_and(|new| new.groups != old.groups) {
                old.groups.iter().for_each(|group| self.review_with_eviction(GroupKey::new(&old.node, group)));
            }
        }
        if let Some(new) = new
            && let Some(open) = &new.open
        {
            self.binds.push(open.pod_key(new));
        }
    }

    pub fn pod_changed(&self, key: &Key, old: Option<&Pod>, new: Option<&Pod>) {
        self.signals.raise(&Topic::Pod(key.clone()));
        let Some(old) = old.filter(|old| self.process.is_leading() && self.rules.is_sharer(old)) else { return };
        let still = new.filter(|new| new.id.uid == old.id.uid && self.rules.is_sharer(new));
        for group in old.groups().filter(|group| !still.is_some_and(|new| new.groups().any(|own| own == *group))) {
            self.review_with_eviction(GroupKey::new(&old.node, group));
        }
    }

    /// The loss of a reservation is no occasion to evict: in a drain, that would bypass disruption budgets.
    pub fn reservation_changed(&self, old: Option<&Pod>, new: Option<&Pod>) {
        for group in [old, new].into_iter().flatten().filter_map(Pod::sole_group) {
            self.signals.raise(&Topic::Group(group.into()));
        }
        // A first answer is news only to the attempts that wait for it.
        let state = |pod: &Pod| {
            let answer = pod.wanted_device().and(pod.device()).map(str::to_owned);
            let key = GroupKey::new(&pod.node, pod.sole_group()?);
            Some((key, pod.id.uid.clone(), pod.is_finished() || pod.terminating, answer))
        };
        let (old, new) = (old.and_then(state), new.and_then(state));
        if old != new && self.process.is_leading() {
            old.into_iter().chain(new).for_each(|(key, ..)| self.releases.push(key));
        }
    }

    pub fn review_with_eviction(&self, key: GroupKey) {
        self.allow_eviction(key.clone());
        self.releases.push(key);
    }

    pub fn allow_eviction(&self, key: GroupKey) {
        self.evictions.lock().insert(key);
    }

    pub fn take_eviction(&self, key: &GroupKey) -> bool {
        self.evictions.lock().remove(key)
    }

    pub fn postpone(&self, request: &Request, wait: Duration) {
        let (now, mut postponed) = (Instant::now(), self.postponed.lock());
        postponed.retain(|_, due| *due > now);
        postponed.insert(request.id.uid.clone(), now + wait);
    }

    /// How long until the request may be attempted.
    pub fn due_in(&self, request: &Request) -> Duration {
        let due = self.postponed.lock().get(&request.id.uid).copied();
        due.map_or(Duration::ZERO, |due| due.saturating_duration_since(Instant::now()))
    }
}
