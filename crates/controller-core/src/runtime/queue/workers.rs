//! Decides which pass works next, so that objects which are stuck cannot take all workers from those which are not.
//!
//! - A free worker goes to the namespace with the fewest running passes.
//! - Once a backlog is old, every second worker goes to its newest entry, which would otherwise wait for all the rest.
//! - If no worker has come free for a while, the passes that hold them stop counting towards the limit.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
    time::Duration,
};

use parking_lot::Mutex;
use tokio::{
    sync::{Notify, oneshot},
    time::{Instant, sleep_until},
};

/// How long all workers may be busy, or a backlog stand, before the rules above apply.
const PATIENCE: Duration = Duration::from_secs(5);
/// Past this many running passes for each worker, a stall frees only one worker: the API server may be overloaded.
const OVERCOMMIT: usize = 8;

/// A pass's share of the concurrency limit.
pub struct Worker {
    /// Shared with the queue, so that a pass which drops its `Worker` still counts.
    pub(super) slot: Arc<Mutex<Option<Slot>>>,
    pub(super) namespace: Arc<str>,
    pub(super) pool: Arc<Pool>,
    pub(super) retries: Arc<Pool>,
}

impl Worker {
    /// Lets another pass work while this one waits for something slow.
    pub async fn release_during<T>(&mut self, wait: impl Future<Output = T>) -> T {
        self.slot.lock().take();
        let result = wait.await;
        let slot = self.pool.acquire(self.namespace.clone()).await;
        *self.slot.lock() = slot;
        result
    }

    /// Like [`Self::release_during`], for the pause before a failed request is repeated. The rest of the pass runs on
    /// the workers of failing objects.
    pub async fn back_off<T>(&mut self, pause: impl Future<Output = T>) -> T {
        self.pool = self.retries.clone();
        self.release_during(pause).await
    }

    /// For a pass that runs outside a queue, as under `plan`.
    pub fn alone() -> Self {
        let pool = Pool::new(1);
        Self { slot: Arc::default(), namespace: Arc::default(), retries: pool.clone(), pool }
    }
}

pub(super) struct Pool {
    limit: usize,
    state: Mutex<State>,
    queued: Notify,
}

struct State {
    /// Only namespaces with a pass that runs or waits.
    namespaces: HashMap<Arc<str>, Namespace>,
    running: usize,
    /// The running passes that were admitted since the last stall.
    counted: usize,
    stalls: u64,
    last_admission: Instant,
    arrivals: u64,
    took_newest: bool,
}

#[derive(Default)]
struct Namespace {
    running: usize,
    waiting: VecDeque<Waiter>,
}

struct Waiter {
    number: u64,
    since: Instant,
    admit: oneshot::Sender<Slot>,
}

/// One busy worker, which is freed when this is dropped.
pub(super) struct Slot {
    pool: Arc<Pool>,
    namespace: Arc<str>,
    stalls: u64,
}

impl Pool {
    pub(super) fn new(limit: usize) -> Arc<Self> {
        let state = State {
            namespaces: HashMap::new(),
            running: 0,
            counted: 0,
            stalls: 0,
            last_admission: Instant::now(),
            arrivals: 0,
            took_newest: false,
        };
        Arc::new(Self { limit: limit.max(1), state: Mutex::new(state), queued: Notify::new() })
    }

    /// Joins the line at once, not when the future is first polled.
    pub(super) fn acquire(self: &Arc<Self>, namespace: Arc<str>) -> impl Future<Output = Option<Slot>> + use<> {
        let (admit, admitted) = oneshot::channel();
        self.change(|state| {
            state.arrivals += 1;
            let waiter = Waiter { number: state.arrivals, since: Instant::now(), admit };
            state.namespaces.entry(namespace).or_default().waiting.push_back(waiter);
        });
        self.queued.notify_one();
        async { admitted.await.ok() }
    }

    /// Waits for a stall, and ends it.
    pub(super) async fn end_stall(self: &Arc<Self>) {
        loop {
            let due = {
                let state = self.state.lock();
                state.waiting().next().map(|_| state.last_admission + PATIENCE)
            };
            match due {
                Some(due) if due <= Instant::now() => break,
                Some(due) => sleep_until(due).await,
                None => self.queued.notified().await,
            }
        }
        self.change(|state| (state.stalls, state.counted) = (state.stalls + 1, 0));
    }

    /// Makes a change, and then hands out the workers that are free.
    fn change(self: &Arc<Self>, edit: impl FnOnce(&mut State)) {
        let mut state = self.state.lock();
        edit(&mut state);
        let mut unclaimed = Vec::new();
        while state.has_room(self.limit)
            && let Some((namespace, waiter)) = state.admit()
        {
            unclaimed.extend(waiter.admit.send(Slot { pool: self.clone(), namespace, stalls: state.stalls }).err());
        }
        // Dropping a slot takes the lock.
        drop(state);
    }
}

impl State {
    fn has_room(&self, limit: usize) -> bool {
        self.counted == 0 || (self.counted < limit && self.running < limit.saturating_mul(OVERCOMMIT))
    }

    /// Each namespace that has waiters, with its oldest and its newest.
    fn waiting(&self) -> impl Iterator<Item = (&Arc<str>, usize, &Waiter, &Waiter)> {
        self.namespaces
            .iter()
            .filter_map(|(name, it)| Some((name, it.running, it.waiting.front()?, it.waiting.back()?)))
    }

    fn admit(&mut self) -> Option<(Arc<str>, Waiter)> {
        let newest = !self.took_newest && self.waiting().any(|(_, _, oldest, _)| oldest.since.elapsed() >= PATIENCE);
        let rank = |first: &Waiter, last: &Waiter| if newest { u64::MAX - last.number } else { first.number };
        let name = self.waiting().min_by_key(|(_, running, first, last)| (*running, rank(first, last)))?.0.clone();
        let namespace = self.namespaces.get_mut(&name)?;
        let waiter = if newest { namespace.waiting.pop_back() } else { namespace.waiting.pop_front() }?;
        namespace.running += 1;
        (self.running, self.counted) = (self.running + 1, self.counted + 1);
        (self.took_newest, self.last_admission) = (newest, Instant::now());
        Some((name, waiter))
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.pool.change(|state| {
            state.running -= 1;
            state.counted -= usize::from(self.stalls == state.stalls);
            if let Some(namespace) = state.namespaces.get_mut(&self.namespace) {
                namespace.running -= 1;
                if namespace.running == 0 && namespace.waiting.is_empty() {
                    state.namespaces.remove(&self.namespace);
                }
            }
        });
    }
}
