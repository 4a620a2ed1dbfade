//! The work queue: one pass per key at a time, a bounded number at once, and a back-off for each key.
//!
//! There is no debounce, which could starve a busy object. Triggers during a pass become one more pass.

mod workers;

use std::{
    collections::{BTreeMap, HashMap, VecDeque},
    fmt::Display,
    hash::Hash,
    panic::AssertUnwindSafe,
    sync::{Arc, OnceLock},
    time::Duration,
};

use futures::{FutureExt, StreamExt, stream::FuturesUnordered};
use parking_lot::Mutex;
use tokio::{
    sync::{Notify, RwLock},
    time::{Instant, timeout_at},
};
use tracing::Instrument;

use self::workers::Pool;
pub use self::workers::Worker;
use super::watch::Connection;
use crate::{Backoff, Key, Object, Process, runtime::metrics::QueueMetrics};

/// The longest timer, so that no wait computed from cluster data can overflow the clock.
const LONGEST_WAIT: Duration = Duration::from_secs(365 * 24 * 3600);

/// What a pass asks for. A watch may always bring the next pass sooner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    Done,
    After(Duration),
    /// It failed. The delay doubles with each timed retry, not with passes that a watch triggers.
    Retry,
    /// It failed, and another try would not help.
    GiveUp,
}

pub trait QueueKey: Clone + Eq + Hash + Display + Send + Sync + 'static {}
impl<K: Clone + Eq + Hash + Display + Send + Sync + 'static> QueueKey for K {}

#[derive(Clone)]
pub struct Queue<K>(Arc<Shared<K>>);

struct Shared<K> {
    state: Mutex<State<K>>,
    changed: Notify,
    backoff: Backoff,
    metrics: QueueMetrics,
    /// Each pass holds a read guard, so that shutdown can wait for them.
    passes: Arc<RwLock<()>>,
    connection: Connection,
    namespace_of: OnceLock<Box<NamespaceOf<K>>>,
}

type NamespaceOf<K> = dyn Fn(&K) -> String + Send + Sync;

type Timer = (Instant, u64);

struct State<K> {
    ready: VecDeque<K>,
    /// How many keys have left `ready` to wait for a worker.
    lined_up: usize,
    timers: BTreeMap<Timer, K>,
    /// Only keys that are waiting, running or timed: an idle key costs nothing.
    keys: HashMap<K, Entry>,
    timers_set: u64,
}

#[derive(Default)]
struct Entry {
    wanted: bool,
    wanted_on_success: bool,
    running: bool,
    timer: Option<Timer>,
    /// The timer is a back-off, which a later success cancels.
    backing_off: bool,
    retries: u32,
}

impl<K: QueueKey> Queue<K> {
    /// `name` is the `controller` label of its metrics.
    pub fn new(process: &Process, name: &str, backoff: Backoff) -> Self {
        Self::with(process.metrics().queue(name), process.passes(), process.connection().clone(), backoff)
    }

    fn with(metrics: QueueMetrics, passes: Arc<RwLock<()>>, connection: Connection, backoff: Backoff) -> Self {
        let (timers, keys) = (BTreeMap::new(), HashMap::new());
        let state = Mutex::new(State { ready: VecDeque::new(), lined_up: 0, timers, keys, timers_set: 0 });
        let (changed, namespace_of) = (Notify::new(), OnceLock::new());
        Self(Arc::new(Shared { state, changed, backoff, metrics, passes, connection, namespace_of }))
    }

    /// Workers are shared fairly among namespaces. Keys that do not print as `namespace/name` need this to tell theirs.
    pub fn find_namespaces_with(&self, namespace_of: impl Fn(&K) -> String + Send + Sync + 'static) {
        self.0.namespace_of.get_or_init(|| Box::new(namespace_of));
    }

    pub fn push(&self, key: K) {
        self.change(|state| state.want(key));
    }

    /// For a change that a failing pass may have made itself, such as a new message in its status. Trying again at once
    /// would then defeat the back-off, so a key that is failing waits for its timer.
    pub fn push_unless_failing(&self, key: K) {
        self.change(|state| match state.keys.get_mut(&key) {
            Some(entry) if entry.running => entry.wanted_on_success = true,
            Some(entry) if entry.backing_off => {}
            _ => state.want(key),
        });
    }

    /// Of several timers for one key the earliest counts.
    pub fn push_after(&self, key: K, wait: Duration) {
        self.change(|state| state.set_timer(key, wait, false));
    }

    /// Runs passes until it is dropped. A pass that panics is logged and retried, and stops no other.
    ///
    /// Keys that are failing get as many workers again, so that slow failures hold up no healthy key. No pass starts
    /// on caches from before a lost connection.
    pub async fn run<F>(&self, workers: usize, pass: impl Fn(K, Worker) -> F)
    where
        F: Future<Output = Next> + Send + 'static,
    {
        let (healthy, retries) = (Pool::new(workers), Pool::new(workers));
        let mut lined_up = FuturesUnordered::new();
        loop {
            let (key, worker) = tokio::select! {
                Some(admitted) = lined_up.next() => admitted,
                () = self.until_ready() => {
                    while let Some((key, failing)) = self.change(State::line_up) {
                        let (pool, retries) = (if failing { &retries } else { &healthy }.clone(), retries.clone());
                        let namespace = self.namespace_of(&key);
                        lined_up.push(pool.acquire(namespace.clone()).map(move |slot| {
                            (key, Worker { slot: Arc::new(Mutex::new(slot)), namespace, pool, retries })
                        }));
                    }
                    continue;
                }
                () = healthy.end_stall() => continue,
                () = retries.end_stall() => continue,
            };
            self.0.connection.relisted().await;
            let guards = (self.0.passes.clone().read_owned().await, worker.slot.clone());
            self.change(|state| state.start(&key));
            let span = tracing::info_span!("pass", object = %key);
            let (queue, work) = (self.clone(), AssertUnwindSafe(Box::pin(pass(key.clone(), worker))));
            let task = async move {
                let timer = queue.0.metrics.start();
                let next = work.catch_unwind().await.unwrap_or_else(|_| {
                    tracing::error!("the pass panicked, which is a bug; it will be tried again");
                    Next::Retry
                });
                queue.0.metrics.finish(timer, next);
                queue.change(|state| state.finish(key, next, queue.0.backoff));
                drop(guards);
            };
            tokio::spawn(task.instrument(span));
        }
    }

    fn namespace_of(&self, key: &K) -> Arc<str> {
        match self.0.namespace_of.get() {
            Some(namespace_of) => namespace_of(key).into(),
            None => key.to_string().split_once('/').map_or("", |(namespace, _)| namespace).into(),
        }
    }

    async fn until_ready(&self) {
        loop {
            let next_timer = {
                let mut state = self.0.state.lock();
                state.fire_timers();
                if !state.ready.is_empty() {
                    return;
                }
                state.timers.first_key_value().map(|((at, _), _)| *at)
            };
            match next_timer {
                Some(at) => drop(timeout_at(at, self.0.changed.notified()).await),
                None => self.0.changed.notified().await,
            }
        }
    }

    fn change<T>(&self, edit: impl FnOnce(&mut State<K>) -> T) -> T {
        let mut state = self.0.state.lock();
        let result = edit(&mut state);
        self.0.metrics.set_depth(state.ready.len() + state.lined_up);
        self.0.changed.notify_one();
        result
    }
}

impl Queue<Key> {
    /// Queues a resource for a change that its own watch has shown.
    pub fn push_resource(&self, key: &Key, old: Option<&Object>, new: Option<&Object>) {
        match old.zip(new) {
            Some((old, new)) if new.is_same_but_for_status(old) => self.push_unless_failing(key.clone()),
            _ => self.push(key.clone()),
        }
    }
}

impl<K: QueueKey> State<K> {
    fn want(&mut self, key: K) {
        let entry = self.keys.entry(key.clone()).or_default();
        if !std::mem::replace(&mut entry.wanted, true) && !entry.running {
            self.ready.push_back(key);
        }
    }

    fn set_timer(&mut self, key: K, wait: Duration, backing_off: bool) {
        let at = Instant::now() + wait.min(LONGEST_WAIT);
        let entry = self.keys.entry(key.clone()).or_default();
        if entry.timer.is_some_and(|(earlier, _)| earlier <= at) {
            entry.backing_off &= backing_off;
            return;
        }
        self.timers_set += 1;
        let replaced = entry.timer.replace((at, self.timers_set)).and_then(|later| self.timers.remove(&later));
        entry.backing_off = backing_off && (replaced.is_none() || entry.backing_off);
        self.timers.insert((at, self.timers_set), key);
    }

    fn fire_timers(&mut self) {
        let now = Instant::now();
        while let Some(key) = self.timers.first_entry().filter(|timer| timer.key().0 <= now).map(|timer| timer.remove())
        {
            let entry = self.keys.entry(key.clone()).or_default();
            entry.timer = None;
            entry.retries = entry.retries.saturating_add(std::mem::take(&mut entry.backing_off).into());
            self.want(key);
        }
    }

    /// The next key, and whether its last pass failed.
    fn line_up(&mut self) -> Option<(K, bool)> {
        let key = self.ready.pop_front()?;
        self.lined_up += 1;
        let failing = self.keys.get(&key).is_some_and(|entry| entry.backing_off || entry.retries > 0);
        Some((key, failing))
    }

    fn start(&mut self, key: &K) {
        self.lined_up -= 1;
        let entry = self.keys.entry(key.clone()).or_default();
        (entry.wanted, entry.running) = (false, true);
    }

    fn finish(&mut self, key: K, next: Next, backoff: Backoff) {
        let entry = self.keys.entry(key.clone()).or_default();
        entry.running = false;
        entry.wanted |= std::mem::take(&mut entry.wanted_on_success) && next != Next::Retry;
        if next != Next::Retry {
            entry.retries = 0;
            if let Some(timer) = entry.timer.take_if(|_| std::mem::take(&mut entry.backing_off)) {
                self.timers.remove(&timer);
            }
        }
        let (idle, retries) = (!entry.wanted && entry.timer.is_none(), entry.retries);
        if entry.wanted {
            self.ready.push_back(key.clone());
        }
        match next {
            Next::Done | Next::GiveUp if idle => drop(self.keys.remove(&key)),
            Next::Done | Next::GiveUp => {}
            Next::After(wait) => self.set_timer(key, wait, false),
            Next::Retry => self.set_timer(key, backoff.jittered(retries), true),
        }
    }
}

#[cfg(test)]
mod tests;
