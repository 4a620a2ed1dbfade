//! One of our binaries, running against a test's cluster.

mod binaries;
mod launch;
mod rights;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

pub use self::binaries::binary;
pub use self::launch::Launch;
use crate::sandbox::{Port, Process, read_log, tail};
use crate::wait::Patience;
use crate::{Match, Proxy, Request, Rule};

/// How long a controller must have been silent to count as settled.
const QUIET: Duration = Duration::from_millis(300);

/// The process is killed when this is dropped. If the test has failed, its log is printed.
pub struct Controller {
    process: Arc<Mutex<Option<Arc<Process>>>>,
    proxy: Proxy,
    pod_name: String,
    kubeconfig: PathBuf,
    log: PathBuf,
    health: Port,
    /// `None` if metrics are served beside the probes.
    metrics: Option<Port>,
    launch: Launch,
}

impl Controller {
    /// Starts the process without waiting for it. The proxy, its record and the log carry on from an earlier run.
    pub fn spawn(&mut self) {
        self.kill();
        let process = self.launch.cluster.plane().sandbox.spawn(&mut self.launch.command(self), &self.log);
        *self.process.lock() = Some(Arc::new(process));
    }

    /// Starts the process and waits until it is ready.
    pub async fn start(&mut self) {
        self.spawn();
        self.wait_ready().await;
    }

    /// Stops the process with SIGTERM if it runs, and starts it again.
    pub async fn restart(&mut self) {
        self.terminate().await;
        self.start().await;
    }

    /// Sets a variable for the next start.
    pub fn set_env(&mut self, name: &str, value: &str) {
        self.launch.env.insert(name.to_owned(), Some(value.to_owned()));
    }

    /// Replaces the test's arguments for the next start.
    pub fn set_args(&mut self, args: &[&str]) {
        self.launch.args = args.iter().map(|arg| (*arg).to_owned()).collect();
    }

    pub async fn wait_ready(&self) {
        let mut patience = Patience::new();
        while self.probe("/readyz").await != Some(200) {
            self.assert_running();
            assert!(patience.pause().await, "{} did not become ready", self.pod_name);
        }
    }

    /// Sends SIGTERM and waits for the exit.
    pub async fn terminate(&self) -> ExitStatus {
        self.signal("TERM");
        self.wait_exit().await
    }

    /// Sends SIGKILL and waits for the exit.
    pub fn kill(&self) {
        kill(&self.process);
    }

    /// Sends SIGKILL when the server has answered a matching request, before the controller hears of it.
    pub fn kill_after(&self, pattern: Match) -> Rule {
        let process = self.process.clone();
        self.proxy.after(pattern, move |_| kill(&process))
    }

    /// Sends a signal by its name, such as `INT` or `STOP`.
    pub fn signal(&self, name: &str) {
        self.process().signal(name);
    }

    /// `None` while the process runs.
    pub fn exit_status(&self) -> Option<ExitStatus> {
        self.process().exit_status()
    }

    pub async fn wait_exit(&self) -> ExitStatus {
        crate::eventually(&format!("{} to exit", self.pod_name), async || self.exit_status()).await
    }

    pub fn assert_running(&self) {
        if let Some(status) = self.exit_status() {
            panic!("{} has exited ({status})", self.pod_name);
        }
    }

    pub fn pid(&self) -> u32 {
        self.process().id()
    }

    /// The value of `POD_NAME`.
    pub fn pod_name(&self) -> &str {
        &self.pod_name
    }

    /// The namespace of the controller's account.
    pub fn namespace(&self) -> &str {
        &self.launch.rights.namespace
    }

    /// The kubeconfig file that leads through the proxy.
    pub fn kubeconfig(&self) -> &std::path::Path {
        &self.kubeconfig
    }

    /// Standard output and error of every run so far.
    pub fn log(&self) -> String {
        read_log(&self.log)
    }

    /// Waits for a log line that contains `text`, and returns it.
    pub async fn wait_for_log(&self, text: &str) -> String {
        let line = async || self.log().lines().find(|line| line.contains(text)).map(str::to_owned);
        crate::eventually(&format!("{text:?} in the log of {}", self.pod_name), line).await
    }

    pub fn health_address(&self) -> SocketAddr {
        self.health.address()
    }

    pub fn metrics_address(&self) -> SocketAddr {
        self.metrics.as_ref().unwrap_or(&self.health).address()
    }

    /// The status of `/healthz` or `/readyz`, or `None` if nothing answers.
    pub async fn probe(&self, path: &str) -> Option<u16> {
        Some(self.fetch(self.health_address(), path, "").await?.0)
    }

    /// The text of `/metrics`, asked for with the administrator's token.
    pub async fn metrics(&self) -> String {
        let token = &self.launch.cluster.plane().credentials.admin_token;
        match self.fetch(self.metrics_address(), "/metrics", token).await {
            Some((200, text)) => text,
            other => panic!("/metrics answered {other:?}"),
        }
    }

    /// The value of one series, written as `/metrics` writes it: `name{label="value"}`.
    pub async fn metric(&self, series: &str) -> Option<f64> {
        self.metrics().await.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' ')?.parse().ok())
    }

    /// Status and body of a plain HTTP request to one of the controller's addresses. The token may be "".
    pub async fn fetch(&self, address: SocketAddr, path: &str, token: &str) -> Option<(u16, String)> {
        let transport = self.launch.cluster.plane().transport(&format!("http://{address}"), token);
        let (status, body) = transport.call("GET", path, "*/*", Vec::new()).await.ok()?;
        Some((status, String::from_utf8_lossy(&body).into_owned()))
    }

    /// Takes a verb (`*` for all) on a resource away until [`Self::restore_rights`].
    pub async fn revoke(&self, verb: &str, resource: &str) {
        let mut rights = self.launch.rights.clone();
        rights.deny(verb, resource);
        rights.apply(&self.launch.cluster).await;
    }

    /// Puts the whole role in force, including what [`Launch::deny`] took out.
    pub async fn restore_rights(&self) {
        rights::Rights::of(&self.launch.name).apply(&self.launch.cluster).await;
    }

    pub fn proxy(&self) -> &Proxy {
        &self.proxy
    }

    /// The recorded requests.
    pub fn requests(&self) -> Vec<Request> {
        self.proxy.requests()
    }

    /// The recorded requests that change something other than a Lease.
    pub fn writes(&self) -> Vec<Request> {
        self.proxy.matching(&Match::writes())
    }

    /// Forgets the recorded requests.
    pub fn clear_requests(&self) {
        self.proxy.clear();
    }

    /// Waits until the controller has nothing to do right now: no request, no event and no running thread for a while.
    /// A retry that is due later still comes.
    pub async fn settle(&self) {
        self.settle_or_exit().await;
        self.assert_running();
    }

    /// The same for a controller that may be killed meanwhile.
    pub async fn settle_or_exit(&self) {
        let deadline = Instant::now() + crate::timeout();
        let mut idle_since = Instant::now();
        while self.exit_status().is_none() {
            match self.proxy.quiet_since() {
                Some(since) if !self.process().is_busy() => idle_since = idle_since.max(since),
                _ => idle_since = Instant::now(),
            }
            if idle_since.elapsed() >= QUIET {
                return;
            }
            assert!(Instant::now() < deadline, "{} does not come to rest", self.pod_name);
            tokio::time::sleep(Duration::from_millis(25)).await;
        }
    }

    /// Asserts that the settled controller writes nothing, neither left alone nor after a restart.
    /// Forgets the requests so far.
    pub async fn assert_at_rest(&mut self) {
        self.settle().await;
        self.clear_requests();
        self.settle().await;
        self.assert_no_writes("at rest");
        self.restart().await;
        self.settle().await;
        self.assert_no_writes("after a restart");
    }

    /// Asserts that no write is on record. `when` goes into the message.
    pub fn assert_no_writes(&self, when: &str) {
        let writes: String = self.writes().iter().map(|write| format!("  {write}\n    {}\n", write.body)).collect();
        assert!(writes.is_empty(), "{} wrote {when}:\n{writes}", self.pod_name);
    }

    /// Prints the last requests and the end of the log, as a failing test does.
    pub fn print_last_words(&self) {
        eprintln!("--- last requests of {} ---\n{}", self.pod_name, self.proxy.tail());
        eprintln!("--- log of {} ---\n{}", self.pod_name, tail(&self.log, 100));
    }

    fn process(&self) -> Arc<Process> {
        self.process.lock().clone().expect("the controller was started")
    }
}

fn kill(process: &Mutex<Option<Arc<Process>>>) {
    if let Some(process) = process.lock().as_ref() {
        process.kill();
    }
}

impl Drop for Controller {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            self.print_last_words();
        }
    }
}
