//! Tells the echo of a write from news. The watch may show a write before its reply has come, or after.

use std::collections::HashMap;

use super::store::Change;
use crate::Key;

enum Write<T> {
    /// What the watch has shown meanwhile, by version.
    Unanswered(Vec<(u64, Change<T>)>),
    Answered(u64),
}

pub(super) struct Echoes<T>(HashMap<Key, Write<T>>);

impl<T> Echoes<T> {
    pub(super) fn new() -> Self {
        Self(HashMap::new())
    }

    pub(super) fn sent(&mut self, key: &Key) {
        if !matches!(self.0.get(key), Some(Write::Unanswered(_))) {
            self.0.insert(key.clone(), Write::Unanswered(Vec::new()));
        }
    }

    /// `version` is that of the reply, if the write changed anything. Gives the news that was held back.
    pub(super) fn ended(&mut self, key: &Key, version: Option<u64>) -> Vec<Change<T>> {
        let Some(Write::Unanswered(held)) = self.0.remove(key) else { return Vec::new() };
        if let Some(version) = version.filter(|version| held.iter().all(|(shown, _)| shown < version)) {
            self.0.insert(key.clone(), Write::Answered(version));
        }
        held.into_iter().filter(|(shown, _)| Some(*shown) != version).map(|(_, change)| change).collect()
    }

    /// Gives the change back if it is known to be news.
    pub(super) fn shown(&mut self, version: u64, change: Change<T>) -> Option<Change<T>> {
        match self.0.get_mut(&change.key) {
            Some(Write::Unanswered(held)) => {
                held.push((version, change));
                None
            }
            Some(&mut Write::Answered(ours)) if ours <= version => {
                self.0.remove(&change.key);
                (ours < version).then_some(change)
            }
            _ => Some(change),
        }
    }

    /// A list may pass over an echo.
    pub(super) fn forget_answered(&mut self) {
        self.0.retain(|_, write| matches!(write, Write::Unanswered(_)));
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    #[test]
    fn every_change_but_the_echo_comes_through_whenever_the_reply_does() {
        let key = Key::new("n", "a");
        for (reply, news) in [(Some(5), vec![4, 6]), (None, vec![4, 5, 6])] {
            for shown_first in 0..=3 {
                let mut echoes = Echoes::new();
                let show = |echoes: &mut Echoes<u64>, versions: &[u64]| {
                    let change = |version| Change { key: key.clone(), old: None, new: Some(Arc::new(version)) };
                    versions.iter().filter_map(|&version| echoes.shown(version, change(version))).collect::<Vec<_>>()
                };
                let (before, after) = [4, 5, 6].split_at(shown_first);
                echoes.sent(&key);
                let mut changes = show(&mut echoes, before);
                changes.extend(echoes.ended(&key, reply));
                changes.extend(show(&mut echoes, after));
                assert_eq!(changes.into_iter().map(|change| *change.new.unwrap()).collect::<Vec<_>>(), news);
                assert!(echoes.0.is_empty());
            }
        }
    }
}
