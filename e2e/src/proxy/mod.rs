//! The proxy between one controller and the API server. It records every request and injects faults, so that the
//! binaries need no test hooks.

mod request;
mod serve;

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, LazyLock, Weak};
use std::time::Instant;

use parking_lot::Mutex;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::watch;
use tokio::task::JoinHandle;

pub use self::request::{Match, Request};
use crate::transport::Transport;
use crate::wait::Patience;

/// Proxies have their own threads, so that a test that blocks does not stall its controller.
static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_multi_thread().worker_threads(2).enable_all().build().unwrap());

/// Takes plain HTTP on loopback, and forwards it over TLS with one account's token.
pub struct Proxy {
    address: SocketAddr,
    shared: Arc<Shared>,
    server: JoinHandle<()>,
}

struct Shared {
    upstream: Transport,
    state: Mutex<State>,
    /// Wakes held requests and open watches when a rule or an order has changed.
    changed: watch::Sender<()>,
}

struct State {
    requests: Vec<Arc<Mutex<Request>>>,
    rules: Vec<ActiveRule>,
    watches: Vec<Weak<OpenWatch>>,
    /// Requests that the server has yet to answer, and the last sign of work. Leases count for neither.
    in_flight: usize,
    last_activity: Instant,
}

struct ActiveRule {
    pattern: Match,
    fault: Fault,
    seen: usize,
    hits: usize,
    lifted: bool,
}

#[derive(Clone)]
enum Fault {
    Fail { status: u16, retry_after: Option<u32> },
    Disconnect,
    Hold,
    HoldEvents,
    LoseReply,
    After(Arc<dyn Fn(&Request) + Send + Sync>),
}

struct OpenWatch {
    request: Request,
    order: Mutex<Option<Order>>,
}

#[derive(Clone, Copy)]
enum Order {
    Expire,
    EndAt(u64),
    Break,
    Hang,
}

/// A fault in force. It stays so until [`Rule::lift`], also if this handle is dropped.
pub struct Rule {
    shared: Arc<Shared>,
    index: usize,
}

impl Proxy {
    pub(crate) fn start(upstream: Transport) -> Self {
        let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let address = listener.local_addr().unwrap();
        let state =
            State { requests: vec![], rules: vec![], watches: vec![], in_flight: 0, last_activity: Instant::now() };
        let shared = Arc::new(Shared { upstream, state: Mutex::new(state), changed: watch::Sender::new(()) });
        Self { address, server: RUNTIME.spawn(serve::accept(listener, shared.clone())), shared }
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Every request since the start or since [`Self::clear`], in the order of arrival.
    pub fn requests(&self) -> Vec<Request> {
        self.matching(&Match::any())
    }

    pub fn matching(&self, pattern: &Match) -> Vec<Request> {
        let requests = self.shared.state.lock().requests.clone();
        let copy_if_matching = |request: &Request| pattern.matches(request).then(|| request.clone());
        requests.iter().filter_map(|request| copy_if_matching(&request.lock())).collect()
    }

    /// Forgets the recorded requests.
    pub fn clear(&self) {
        self.shared.state.lock().requests.clear();
    }

    /// Waits until `count` matching requests were answered, and returns all such.
    pub async fn wait_for(&self, pattern: Match, count: usize) -> Vec<Request> {
        let (pattern, mut patience) = (pattern.when(|request| request.status != 0), Patience::new());
        loop {
            let found = self.matching(&pattern);
            if found.len() >= count {
                return found;
            }
            assert!(
                patience.pause().await,
                "only {} of {count} requests came. The last:\n{}",
                found.len(),
                self.tail()
            );
        }
    }

    /// Answers with this status instead of forwarding.
    pub fn fail(&self, pattern: Match, status: u16) -> Rule {
        self.add(pattern, Fault::Fail { status, retry_after: None })
    }

    /// The same with a `Retry-After` header.
    pub fn fail_with_retry_after(&self, pattern: Match, status: u16, seconds: u32) -> Rule {
        self.add(pattern, Fault::Fail { status, retry_after: Some(seconds) })
    }

    /// Keeps requests from the server until the rule is lifted. One whose sender has given up by then is dropped.
    pub fn hold(&self, pattern: Match) -> Rule {
        self.add(pattern, Fault::Hold)
    }

    /// Forwards the request, then closes the connection instead of replying.
    pub fn lose_reply(&self, pattern: Match) -> Rule {
        self.add(pattern, Fault::LoseReply)
    }

    /// Calls `hook` when the server has answered and before the controller hears of it.
    pub fn after(&self, pattern: Match, hook: impl Fn(&Request) + Send + Sync + 'static) -> Rule {
        self.add(pattern, Fault::After(Arc::new(hook)))
    }

    /// Holds back the events of open and future watches on a resource (`*` for all) until the rule is lifted.
    pub fn hold_watches(&self, resource: &str) -> Rule {
        self.add(Match::new("watch", resource), Fault::HoldEvents)
    }

    /// Ends the open watches with 410 Gone, which forces a new list. Events held back are lost.
    pub async fn expire_watches(&self, resource: &str) {
        self.order_when_open(resource, Order::Expire).await;
    }

    /// Ends the open watches as their time-out does, with a bookmark at this version.
    pub async fn end_watches_at(&self, resource: &str, version: u64) {
        self.order_when_open(resource, Order::EndAt(version)).await;
    }

    /// Closes the connections of the open watches.
    pub async fn break_watches(&self, resource: &str) {
        self.order_when_open(resource, Order::Break).await;
    }

    /// Makes the open watches silent for good, with their connections left open.
    pub async fn hang_watches(&self, resource: &str) {
        self.order_when_open(resource, Order::Hang).await;
    }

    /// Closes every watch, and the connection of every request, until the rule is lifted.
    pub fn cut_off(&self) -> Rule {
        let rule = self.add(Match::any(), Fault::Disconnect);
        self.order("*", Order::Break);
        rule
    }

    /// The resources that are being watched now.
    pub fn watched(&self) -> Vec<String> {
        let state = self.shared.state.lock();
        let mut resources: Vec<_> =
            state.watches.iter().filter_map(Weak::upgrade).map(|w| w.request.target()).collect();
        resources.sort();
        resources.dedup();
        resources
    }

    /// When the controller last sent a request or got an event. `None` while a request is unanswered.
    pub(crate) fn quiet_since(&self) -> Option<Instant> {
        let state = self.shared.state.lock();
        (state.in_flight == 0).then_some(state.last_activity)
    }

    pub(crate) fn tail(&self) -> String {
        let requests = self.matching(&Match::any().when(|request| request.resource != "leases"));
        requests[requests.len().saturating_sub(30)..].iter().map(|request| format!("  {request}\n")).collect()
    }

    fn add(&self, pattern: Match, fault: Fault) -> Rule {
        let mut state = self.shared.state.lock();
        state.rules.push(ActiveRule { pattern, fault, seen: 0, hits: 0, lifted: false });
        Rule { shared: self.shared.clone(), index: state.rules.len() - 1 }
    }

    /// A controller is ready once it has listed, which can be just before it watches.
    async fn order_when_open(&self, resource: &str, order: Order) {
        let mut patience = Patience::new();
        while self.order(resource, order) == 0 {
            assert!(patience.pause().await, "there is no watch on {resource}, only on {:?}", self.watched());
        }
    }

    fn order(&self, resource: &str, order: Order) -> usize {
        let pattern = Match::new("watch", resource);
        let mut watches: Vec<_> = self.shared.state.lock().watches.iter().filter_map(Weak::upgrade).collect();
        watches.retain(|watch| pattern.matches(&watch.request));
        for watch in &watches {
            *watch.order.lock() = Some(order);
        }
        self.shared.changed.send_replace(());
        watches.len()
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.server.abort();
    }
}

impl Rule {
    /// How many requests the fault has struck.
    pub fn hits(&self) -> usize {
        self.shared.state.lock().rules[self.index].hits
    }

    pub async fn wait_for_hits(&self, count: usize) {
        let mut patience = Patience::new();
        while self.hits() < count {
            assert!(patience.pause().await, "the fault struck {} of {count} times", self.hits());
        }
    }

    /// Ends the fault, and releases what it held.
    pub fn lift(&self) {
        let mut state = self.shared.state.lock();
        state.rules[self.index].lifted = true;
        state.last_activity = Instant::now();
        self.shared.changed.send_replace(());
    }
}
