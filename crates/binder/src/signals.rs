//! Wakes waiting attempts when a watch shows something that concerns them.

use std::collections::HashMap;
use std::sync::Arc;

use controller_core::Key;
use parking_lot::Mutex;
use tokio::sync::Notify;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Topic {
    /// A pod, or a request for it.
    Pod(Key),
    /// A group's reservation pod.
    Group(String),
    Node(Key),
    VolumeClaim(Key),
    Volumes,
}

#[derive(Clone, Default)]
pub(crate) struct Signals(Arc<Mutex<HashMap<Topic, Vec<Arc<Notify>>>>>);

/// Remembers a signal that comes between two waits, so listen first and look second.
pub(crate) struct Listener {
    signals: Signals,
    topics: Vec<Topic>,
    bell: Arc<Notify>,
}

impl Signals {
    pub fn raise(&self, topic: &Topic) {
        self.0.lock().get(topic).into_iter().flatten().for_each(|bell| bell.notify_one());
    }

    pub fn listen(&self, topics: Vec<Topic>) -> Listener {
        let (bell, mut bells) = (Arc::new(Notify::new()), self.0.lock());
        for topic in &topics {
            bells.entry(topic.clone()).or_default().push(bell.clone());
        }
        Listener { signals: self.clone(), topics, bell }
    }
}

impl Listener {
    pub async fn changed(&self) {
        self.bell.notified().await;
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let mut bells = self.signals.0.lock();
        for topic in &self.topics {
            let Some(listeners) = bells.get_mut(topic) else { continue };
            listeners.retain(|bell| !Arc::ptr_eq(bell, &self.bell));
            if listeners.is_empty() {
                bells.remove(topic);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[test]
    fn an_early_signal_is_kept_and_a_listener_leaves_nothing_behind() {
        let signals = Signals::default();
        let listener = signals.listen(vec![Topic::Group("a".into())]);
        signals.raise(&Topic::Group("b".into()));
        assert!(listener.changed().now_or_never().is_none());
        signals.raise(&Topic::Group("a".into()));
        assert!(listener.changed().now_or_never().is_some());
        drop(listener);
        assert!(signals.0.lock().is_empty());
    }
}
