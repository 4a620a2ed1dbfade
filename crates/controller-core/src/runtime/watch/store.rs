//! What one watch has shown, overlaid with the replies to our own writes until the watch has caught up with them.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use super::Cached;
use crate::{Key, Meta};

struct Entry<T> {
    value: Arc<T>,
    uid: Box<str>,
    version: u64,
    /// The list during or after which it was stored.
    round: u32,
}

/// A change that the watch has shown.
pub(super) struct Change<T> {
    pub key: Key,
    pub old: Option<Arc<T>>,
    pub new: Option<Arc<T>>,
}

pub(super) struct Store<T> {
    watched: BTreeMap<Key, Entry<T>>,
    index: HashMap<String, BTreeSet<Key>>,
    written: BTreeMap<Key, Entry<T>>,
    /// UIDs that we deleted and the watch still shows, or may yet, each with the round of the delete.
    deleted: HashMap<Box<str>, u32>,
    /// The watch has shown everything up to this version.
    seen: u64,
    round: u32,
}

impl<T: Cached> Store<T> {
    pub(super) fn new() -> Self {
        let (watched, written) = (BTreeMap::new(), BTreeMap::new());
        Self { watched, index: HashMap::new(), written, deleted: HashMap::new(), seen: 0, round: 0 }
    }

    pub(super) fn get(&self, key: &Key) -> Option<&Arc<T>> {
        let entry = self.written.get(key).or_else(|| self.watched.get(key))?;
        (!self.deleted.contains_key(&entry.uid)).then_some(&entry.value)
    }

    /// The keys of one namespace, or of all.
    pub(super) fn keys(&self, namespace: Option<&str>) -> BTreeSet<&Key> {
        let first = namespace.map(|namespace| Key::new(namespace, ""));
        let bounds = (first.map_or(std::ops::Bound::Unbounded, std::ops::Bound::Included), std::ops::Bound::Unbounded);
        [&self.watched, &self.written]
            .into_iter()
            .flat_map(|map| {
                let keys = map.range(bounds.clone()).map(|(key, _)| key);
                keys.take_while(|key| namespace.is_none_or(|namespace| key.namespace() == namespace))
            })
            .collect()
    }

    pub(super) fn indexed(&self, term: &str) -> BTreeSet<&Key> {
        let watched = self.index.get(term).into_iter().flatten().filter(|key| !self.written.contains_key(key));
        let written = self.written.iter().filter(|(_, entry)| entry.value.index_terms().iter().any(|t| t == term));
        watched.chain(written.map(|(key, _)| key)).collect()
    }

    /// Whether this version is newer than all that the watch and our writes have shown.
    pub(super) fn lacks(&self, meta: &Meta) -> bool {
        let known = [&self.watched, &self.written].into_iter().filter_map(|map| map.get(&meta.key));
        meta.version > known.map(|entry| entry.version).fold(self.seen, u64::max)
    }

    pub(super) fn record(&mut self, meta: &Meta, value: Arc<T>) {
        if self.lacks(meta) {
            let entry = Entry { value, uid: meta.uid.clone(), version: meta.version, round: self.round };
            self.written.insert(meta.key.clone(), entry);
        }
    }

    /// Our copy of this very version, which need not be decoded again.
    pub(super) fn recorded(&self, meta: &Meta) -> Option<Arc<T>> {
        self.written.get(&meta.key).filter(|entry| entry.version == meta.version).map(|entry| entry.value.clone())
    }

    pub(super) fn record_deleted(&mut self, key: &Key, uid: &str) {
        if self.holds(key, uid) {
            self.deleted.insert(uid.into(), self.round);
        }
    }

    pub(super) fn list_started(&mut self) {
        self.round = self.round.wrapping_add(1);
    }

    /// Stored at once, so that a pass which it triggers does not read the old copy.
    pub(super) fn listed(&mut self, meta: Meta, value: Option<Arc<T>>) -> Vec<Change<T>> {
        let superseded = |entry: &Entry<T>| entry.round != self.round || entry.version <= meta.version;
        let overlay = self.written.get(&meta.key).is_some_and(superseded).then(|| self.written.remove(&meta.key));
        // A state that only our own write has shown has ended too, and passes may have acted on it.
        let mut changes: Vec<_> = (overlay.into_iter().flatten())
            .map(|entry| Change { key: meta.key.clone(), old: Some(entry.value), new: value.clone() })
            .collect();
        // A restore of etcd can bring back what we have deleted, and uses versions a second time.
        let is_back = self.deleted.get(&meta.uid).is_some_and(|round| *round != self.round);
        if is_back {
            self.deleted.remove(&meta.uid);
        }
        let is_known = |entry: &&mut Entry<T>| !is_back && entry.version == meta.version && entry.uid == meta.uid;
        match self.watched.get_mut(&meta.key).filter(is_known) {
            Some(entry) => entry.round = self.round,
            None => changes.push(self.put(meta, value)),
        }
        changes
    }

    /// Reports what was deleted while no watch was open.
    pub(super) fn list_ended(&mut self, version: u64) -> Vec<Change<T>> {
        let round = self.round;
        self.seen = version;
        let unlisted: Vec<Key> =
            self.watched.iter().filter(|(_, e)| e.round != round).map(|(k, _)| k.clone()).collect();
        let mut changes: Vec<_> =
            unlisted.into_iter().map(|key| Change { old: self.take(&key), key, new: None }).collect();
        for (key, entry) in self.written.extract_if(.., |_, entry| entry.round != round || entry.version <= version) {
            let new = self.watched.get(&key).map(|entry| entry.value.clone());
            changes.push(Change { key, old: Some(entry.value), new });
        }
        if !self.deleted.is_empty() {
            let held: HashSet<&str> = self.watched.values().chain(self.written.values()).map(|e| &*e.uid).collect();
            self.deleted.retain(|uid, _| held.contains(&**uid));
        }
        changes
    }

    /// `value` is `None` for an object that is gone, or that the cache does not keep.
    pub(super) fn changed(&mut self, meta: Meta, value: Option<Arc<T>>) -> Change<T> {
        self.caught_up(meta.version);
        if value.is_none() {
            self.deleted.remove(&meta.uid);
        }
        self.put(meta, value)
    }

    pub(super) fn caught_up(&mut self, version: u64) {
        self.seen = version;
        self.written.retain(|_, entry| entry.version > version);
    }

    fn holds(&self, key: &Key, uid: &str) -> bool {
        [&self.watched, &self.written].into_iter().filter_map(|map| map.get(key)).any(|entry| &*entry.uid == uid)
    }

    fn put(&mut self, meta: Meta, new: Option<Arc<T>>) -> Change<T> {
        let Meta { key, uid, version, .. } = meta;
        let old = self.take(&key);
        if let Some(value) = new.clone() {
            for term in value.index_terms() {
                self.index.entry(term).or_default().insert(key.clone());
            }
            self.watched.insert(key.clone(), Entry { value, uid, version, round: self.round });
        }
        Change { key, old, new }
    }

    fn take(&mut self, key: &Key) -> Option<Arc<T>> {
        let old = self.watched.remove(key)?.value;
        for term in old.index_terms() {
            if self.index.get_mut(&term).is_some_and(|keys| keys.remove(key) && keys.is_empty()) {
                self.index.remove(&term);
            }
        }
        Some(old)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Indexed under its own text.
    impl Cached for &'static str {
        fn decode(_: &Meta, _: &str) -> serde_json::Result<Option<Self>> {
            Ok(None)
        }

        fn index_terms(&self) -> Vec<String> {
            vec![(*self).to_owned()]
        }
    }

    fn meta(name: &str, uid: &str, version: u64) -> Meta {
        let text = format!(
            r#"{{"metadata":{{"namespace":"n","name":"{name}","uid":"{uid}","resourceVersion":"{version}"}}}}"#
        );
        Meta::parse(&text).unwrap()
    }

    fn read(store: &Store<&'static str>, name: &str) -> Option<&'static str> {
        store.get(&Key::new("n", name)).map(|value| **value)
    }

    #[test]
    fn our_write_is_read_back_until_the_watch_passes_it() {
        let mut store = Store::new();
        store.record(&meta("a", "1", 5), Arc::new("ours"));
        store.changed(meta("a", "1", 4), Some(Arc::new("older")));
        assert_eq!(read(&store, "a"), Some("ours"));
        assert_eq!((store.indexed("ours").len(), store.indexed("older").len()), (1, 0));
        store.changed(meta("a", "1", 6), Some(Arc::new("newer")));
        assert_eq!(read(&store, "a"), Some("newer"));
        assert_eq!((store.indexed("ours").len(), store.indexed("newer").len(), store.index.len()), (0, 1, 1));
    }

    #[test]
    fn a_late_reply_does_not_bring_back_a_deleted_object() {
        let mut store = Store::new();
        store.changed(meta("a", "1", 6), None);
        store.record(&meta("a", "1", 5), Arc::new("ours"));
        assert_eq!(read(&store, "a"), None);
    }

    #[test]
    fn our_delete_hides_that_incarnation_only() {
        let mut store = Store::new();
        store.changed(meta("a", "1", 1), Some(Arc::new("first")));
        store.record_deleted(&Key::new("n", "a"), "1");
        store.changed(meta("a", "1", 2), Some(Arc::new("late echo")));
        assert_eq!(read(&store, "a"), None);
        store.changed(meta("a", "1", 3), None);
        store.changed(meta("a", "2", 4), Some(Arc::new("second")));
        assert_eq!(read(&store, "a"), Some("second"));
        assert!(store.deleted.is_empty());
    }

    #[test]
    fn a_relist_shows_changes_at_once_and_reports_what_went_in_the_gap() {
        let mut store = Store::new();
        for (name, version) in [("same", 1), ("edited", 2), ("deleted", 3)] {
            store.changed(meta(name, name, version), Some(Arc::new("old")));
        }
        store.record(&meta("made-and-deleted", "m", 4), Arc::new("ours"));
        store.list_started();
        assert!(store.listed(meta("same", "same", 1), Some(Arc::new("old"))).is_empty());
        assert_eq!(store.listed(meta("edited", "edited", 7), Some(Arc::new("new"))).len(), 1);
        assert_eq!(read(&store, "edited"), Some("new"));
        store.record(&meta("made-meanwhile", "w", 10), Arc::new("ours"));
        let gone: Vec<_> =
            store.list_ended(9).into_iter().map(|c| (c.key.name().to_owned(), c.new.is_none())).collect();
        assert_eq!(gone, [("deleted".to_owned(), true), ("made-and-deleted".to_owned(), true)]);
        let names: Vec<_> = store.keys(Some("n")).into_iter().map(Key::name).collect();
        assert_eq!(names, ["edited", "made-meanwhile", "same"]);
        assert!(store.keys(Some("m")).is_empty());
    }

    #[test]
    fn a_relist_after_a_restore_of_etcd_goes_back_in_time() {
        let mut store = Store::new();
        store.changed(meta("a", "1", 900), Some(Arc::new("lost")));
        store.record(&meta("a", "1", 901), Arc::new("lost too"));
        store.changed(meta("b", "2", 4), Some(Arc::new("deleted by us")));
        store.record_deleted(&Key::new("n", "b"), "2");
        store.list_started();
        store.listed(meta("a", "1", 5), Some(Arc::new("restored")));
        assert_eq!(store.listed(meta("b", "2", 4), Some(Arc::new("back"))).len(), 1);
        store.list_ended(6);
        assert_eq!((read(&store, "a"), read(&store, "b")), (Some("restored"), Some("back")));
    }

    #[test]
    fn a_relist_reports_the_end_of_a_state_that_only_our_write_has_shown() {
        let mut store = Store::new();
        store.changed(meta("a", "1", 1), Some(Arc::new("waiting")));
        store.record(&meta("a", "1", 2), Arc::new("bound"));
        store.list_started();
        let changes = store.listed(meta("a", "1", 3), Some(Arc::new("finished")));
        let changes: Vec<_> = changes.into_iter().map(|change| (*change.old.unwrap(), *change.new.unwrap())).collect();
        assert_eq!(changes, [("bound", "finished"), ("waiting", "finished")]);
    }
}
