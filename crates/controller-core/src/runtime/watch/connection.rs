//! Whether the caches have been filled since the connection to the API server was last lost.
//!
//! While it was lost, etcd may have been restored from a snapshot. A watch that resumes would never show that.

use std::sync::Arc;

use tokio::sync::watch;

/// Shared by all the watches of a process.
#[derive(Clone, Default)]
pub(crate) struct Connection(Arc<Shared>);

#[derive(Default)]
struct Shared {
    state: watch::Sender<State>,
    relist: watch::Sender<()>,
}

#[derive(Default)]
struct State {
    losses: u64,
    stale_watches: usize,
}

/// Marks one watch's cache as stale until it is dropped.
pub(super) struct Stale(Connection);

impl Connection {
    /// A number that changes with each lost connection; `None` while a cache has not been filled since.
    pub(crate) fn epoch(&self) -> Option<u64> {
        let state = self.0.state.borrow();
        (state.stale_watches == 0).then_some(state.losses)
    }

    pub(crate) async fn relisted(&self) {
        // The sender lives as long as `self`, so this cannot fail.
        let _ = self.0.state.subscribe().wait_for(|state| state.stale_watches == 0).await;
    }

    pub(super) fn lost(&self) -> Stale {
        self.0.state.send_modify(|state| {
            state.losses += 1;
            state.stale_watches += 1;
        });
        Stale(self.clone())
    }

    /// For a fault that every watch is likely to share, and that each would notice only at its own deadline.
    pub(super) fn relist_all(&self) {
        self.0.relist.send_replace(());
    }

    pub(super) fn relist_orders(&self) -> watch::Receiver<()> {
        self.0.relist.subscribe()
    }
}

impl Drop for Stale {
    fn drop(&mut self) {
        self.0.0.state.send_modify(|state| state.stale_watches -= 1);
    }
}
