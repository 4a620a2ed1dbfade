//! The groups whose sharers use a GPU that no reservation pod holds, and how far the search for each has come.

use std::collections::BTreeMap;

use parking_lot::Mutex;
use tokio::time::Instant;

use super::GroupKey;

#[derive(Default)]
pub(crate) struct Unheld(Mutex<BTreeMap<GroupKey, Search>>);

#[derive(Clone, Default)]
pub(crate) struct Search {
    /// How many reservation pods it has made.
    pub tries: u32,
    /// It is taking the node's free GPUs now.
    pub active: bool,
    /// It knows which device to look for, and has tries left.
    pub goes_on: bool,
    /// While it is active, when the newest pod must have answered. Otherwise, when it may go on.
    pub until: Option<Instant>,
}

impl Unheld {
    pub fn get(&self, key: &GroupKey) -> Option<Search> {
        self.0.lock().get(key).cloned()
    }

    pub fn set(&self, key: &GroupKey, search: Search) {
        self.0.lock().insert(key.clone(), search);
    }

    pub fn remove(&self, key: &GroupKey) -> Option<Search> {
        self.0.lock().remove(key)
    }

    pub fn on_node(&self, node: &str) -> Vec<GroupKey> {
        let groups = self.0.lock();
        groups
            .range(GroupKey::new(node, "")..)
            .map(|(key, _)| key)
            .take_while(|key| key.node == node)
            .cloned()
            .collect()
    }

    pub fn count(&self) -> usize {
        self.0.lock().len()
    }
}
