//! The work queue: one pass per key at a time, a bounded number at once, and a back-off for each key.
//!
//! There is no debounce, which could starve a busy object. Triggers during a pass become one more pass.

use std::{
    collections::{BTreeMap, HashMap, VecDeque},
    fmt::Display,
    hash::Hash,
    panic::AssertUnwindSafe,
    sync::Arc,
    time::Duration,
};

use futures::FutureExt;
use parking_lot::Mutex;
use tokio::{
    sync::{Notify, OwnedSemaphorePermit, RwLock, Semaphore},
    time::{Instant, timeout_at},
};
use tracing::Instrument;

use crate::{Backoff, Key, Object, Process, metrics::QueueMetrics};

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
}

type Timer = (Instant, u64);

struct State<K> {
    ready: VecDeque<K>,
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

/// A pass's share of the concurrency limit.
pub struct Worker {
    /// Shared with the queue, so that a pass which drops its `Worker` still counts.
    permit: Arc<Mutex<Option<OwnedSemaphorePermit>>>,
    pool: Arc<Semaphore>,
}

impl Worker {
    /// Lets another pass work while this one waits for something slow.
    pub async fn aside<T>(&mut self, wait: impl Future<Output = T>) -> T {
        *self.permit.lock() = None;
        let result = wait.await;
        let permit = self.pool.clone().acquire_owned().await.ok();
        *self.permit.lock() = permit;
        result
    }

    /// For a pass that runs outside a queue, as under `plan`.
    pub fn alone() -> Self {
        Self { permit: Arc::default(), pool: Arc::new(Semaphore::new(1)) }
    }
}

impl<K: QueueKey> Queue<K> {
    /// `name` is the `controller` label of its metrics.
    pub fn new(process: &Process, name: &str, backoff: Backoff) -> Self {
        Self::with(process.metrics().queue(name), process.passes(), backoff)
    }

    fn with(metrics: QueueMetrics, passes: Arc<RwLock<()>>, backoff: Backoff) -> Self {
        let state = State { ready: VecDeque::new(), timers: BTreeMap::new(), keys: HashMap::new(), timers_set: 0 };
        Self(Arc::new(Shared { state: Mutex::new(state), changed: Notify::new(), backoff, metrics, passes }))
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
    /// Keys that are failing get as many workers again, so that slow failures hold up no healthy key.
    pub async fn run<F>(&self, workers: usize, pass: impl Fn(K, Worker) -> F)
    where
        F: Future<Output = Next> + Send + 'static,
    {
        let [pool, for_failing] = [(); 2].map(|()| Arc::new(Semaphore::new(workers.clamp(1, Semaphore::MAX_PERMITS))));
        loop {
            // Work first, then a worker: an idle queue must not hold the permit that a returning pass needs.
            self.until_ready().await;
            let permit = Arc::new(Mutex::new(pool.clone().acquire_owned().await.ok()));
            let guard = self.0.passes.clone().read_owned().await;
            let Some((key, failing)) = self.change(State::start) else { continue };
            let pool = if failing { for_failing.clone() } else { pool.clone() };
            let worker = Worker { permit: permit.clone(), pool: pool.clone() };
            let span = tracing::info_span!("pass", object = %key);
            let (queue, work) = (self.clone(), AssertUnwindSafe(Box::pin(pass(key.clone(), worker))));
            let task = async move {
                if failing {
                    Worker { permit: permit.clone(), pool }.aside(async {}).await;
                }
                let timer = queue.0.metrics.start();
                let next = work.catch_unwind().await.unwrap_or_else(|_| {
                    tracing::error!("the pass panicked, which is a bug; it will be tried again");
                    Next::Retry
                });
                queue.0.metrics.finish(timer, next);
                queue.change(|state| state.finish(key, next, queue.0.backoff));
                drop((guard, permit));
            };
            tokio::spawn(task.instrument(span));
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
        self.0.metrics.set_depth(state.ready.len());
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
    fn start(&mut self) -> Option<(K, bool)> {
        let key = self.ready.pop_front()?;
        let entry = self.keys.get_mut(&key)?;
        (entry.wanted, entry.running) = (false, true);
        Some((key, entry.backing_off || entry.retries > 0))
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
            Next::Retry => self.set_timer(key, backoff.delay(retries), true),
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::sleep;

    use super::*;
    use crate::Metrics;

    const SECOND: Duration = Duration::from_secs(1);

    /// Pushes each key at its second, for a minute; gives the second at which each pass began, and the keys left.
    async fn run<F>(
        workers: usize,
        pushes: &[(u64, &'static str)],
        pass: fn(&'static str, Worker) -> F,
    ) -> (Vec<(u64, &'static str)>, usize)
    where
        F: Future<Output = Next> + Send + 'static,
    {
        let queue = Queue::with(Metrics::new().unwrap().queue("test"), Arc::default(), Backoff::seconds(1, 20));
        let (start, log) = (Instant::now(), Mutex::new(Vec::new()));
        let driver = async {
            for &(second, key) in pushes {
                tokio::time::sleep_until(start + Duration::from_secs(second)).await;
                queue.push(key);
            }
            tokio::time::sleep_until(start + 60 * SECOND).await;
        };
        let logged = |key, worker| {
            log.lock().push((start.elapsed().as_secs(), key));
            pass(key, worker)
        };
        tokio::select! { () = queue.run(workers, logged) => {}, () = driver => {} }
        (log.into_inner(), queue.0.state.lock().keys.len())
    }

    #[tokio::test(start_paused = true)]
    async fn triggers_during_a_pass_become_one_more_and_idle_keys_are_forgotten() {
        let slow = |_, _| sleep(10 * SECOND).map(|()| Next::Done);
        assert_eq!(
            run(4, &[(0, "a"), (1, "a"), (2, "a"), (3, "b")], slow).await,
            (vec![(0, "a"), (3, "b"), (10, "a")], 0)
        );
    }

    #[tokio::test(start_paused = true)]
    async fn back_off_doubles_with_timed_retries_only() {
        let (log, _) = run(1, &[(0, "a"), (4, "a"), (5, "a")], |_, _| async { Next::Retry }).await;
        assert_eq!(log.iter().map(|(second, _)| *second).collect::<Vec<_>>(), [0, 1, 3, 4, 5, 7, 15, 31, 51]);
    }

    #[tokio::test(start_paused = true)]
    async fn the_echo_of_a_failure_does_not_defeat_the_back_off() {
        let backoff = Backoff::seconds(1, 20);
        for (next, passes_due) in [(Next::Retry, 0), (Next::Done, 1)] {
            let queue = Queue::with(Metrics::new().unwrap().queue("test"), Arc::default(), backoff);
            queue.push("a");
            queue.change(State::start);
            queue.push_unless_failing("a");
            queue.change(|state| state.finish("a", next, backoff));
            assert_eq!(queue.0.state.lock().ready.len(), passes_due);
            queue.push_unless_failing("a");
            assert_eq!(queue.0.state.lock().ready.len(), passes_due);
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_panic_stops_no_other_key_and_is_retried() {
        let pass = |key, _| async move { if key == "bad" { panic!("on purpose") } else { Next::Done } };
        let (log, _) = run(1, &[(0, "bad"), (2, "good")], pass).await;
        assert_eq!(log[..4], [(0, "bad"), (1, "bad"), (2, "good"), (3, "bad")]);
    }

    #[tokio::test(start_paused = true)]
    async fn working_is_bounded_but_waiting_aside_is_not() {
        let pass = |key, mut worker: Worker| async move {
            if key == "waits" {
                worker.aside(sleep(30 * SECOND)).await
            } else {
                sleep(10 * SECOND).await
            }
            Next::Done
        };
        let expected = vec![(0, "waits"), (0, "a"), (10, "b")];
        assert_eq!(run(1, &[(0, "waits"), (0, "a"), (0, "b")], pass).await, (expected, 0));
    }

    #[tokio::test(start_paused = true)]
    async fn slow_retries_hold_up_no_healthy_key() {
        let pass = |key, _| async move {
            if key == "good" { Next::Done } else { sleep(10 * SECOND).map(|()| Next::Retry).await }
        };
        let (log, _) = run(1, &[(0, "bad"), (0, "worse"), (25, "good")], pass).await;
        assert!(log.contains(&(25, "good")), "{log:?}");
    }
}
