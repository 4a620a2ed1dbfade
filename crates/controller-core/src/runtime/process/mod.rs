//! A controller's life: connect, fill the caches, wait for the lease, work, and stop cleanly.

mod access;
mod election;
pub mod flags;
mod logs;
mod server;
mod settings;

use std::{
    process::ExitCode,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use anyhow::{anyhow, bail};
use futures::future::join_all;
use parking_lot::Mutex;
use prometheus::IntGauge;
use tokio::{
    runtime::{Builder, LocalOptions},
    signal::unix::{SignalKind, signal},
    sync::{RwLock, watch},
    time::{sleep, timeout},
};
use tracing::Level;

use self::election::Election;
pub use self::settings::{Lease, Log, MetricsEndpoint, Settings};
use crate::{
    Api, ApiError, Metrics,
    runtime::{
        client::DryRunHook,
        watch::{Connection, Progress},
    },
};

/// glibc's allocator takes a fifth of a busy operator's time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// How long passes may take to finish at shutdown. Each is safe to cut short, and the next leader is waiting.
const DRAIN: Duration = Duration::from_millis(1500);
const CONNECT_DEADLINE: Duration = Duration::from_secs(10);

/// A signal came during start-up, which is no failure.
#[derive(Debug, thiserror::Error)]
#[error("stopped")]
struct Stopped;

#[derive(Clone)]
pub struct Process(Arc<Shared>);

struct Shared {
    api: Api,
    metrics: Metrics,
    lease: Option<Lease>,
    /// The watches to wait for; `None` once start-up is over.
    starting: Mutex<Option<Vec<Progress>>>,
    ready: Arc<AtomicBool>,
    /// 1 while this replica is the leader, or runs without leader election.
    leading: IntGauge,
    passes: Arc<RwLock<()>>,
    connection: Connection,
    stop: watch::Receiver<bool>,
}

impl Process {
    /// The whole of a binary's `main`. An error is one line on standard error and exit code `failure`.
    ///
    /// One thread is plenty for work that waits on the API server, and each further one costs memory and wake-ups.
    pub fn main(failure: u8, main: impl Future<Output = anyhow::Result<ExitCode>>) -> ExitCode {
        // `build` would link the scheduler for many threads too, and libm for it: a MiB of each image.
        let runtime = Builder::new_current_thread().enable_all().build_local(LocalOptions::default());
        let result = runtime.map_err(Into::into).and_then(|runtime| {
            let result = runtime.block_on(main);
            runtime.shutdown_background();
            result
        });
        result.unwrap_or_else(|error| {
            if error.is::<Stopped>() {
                return ExitCode::SUCCESS;
            }
            if tracing::enabled!(Level::ERROR) {
                tracing::error!("{error:#}");
            } else {
                eprintln!("error: {error:#}");
            }
            failure.into()
        })
    }

    /// Sets up logs, the client and the HTTP endpoints. Start caches next, then call [`Self::run`].
    pub async fn start(settings: Settings) -> anyhow::Result<Self> {
        logs::init(settings.log);
        tracing::info!("{} {} is starting", settings.name, settings.version);
        let process = Self::connect(&settings, None).await?;
        server::start(&settings, process.api(), process.metrics(), &process.0.ready).await?;
        Ok(process)
    }

    /// Like [`Self::start`], but writes go to `hook` instead of the API server, and no port is opened.
    pub(crate) async fn start_dry_run(settings: Settings, hook: Arc<dyn DryRunHook>) -> anyhow::Result<Self> {
        let level = if settings.log.level == Level::INFO { Level::WARN } else { settings.log.level };
        logs::init(Log { level, ..settings.log });
        Self::connect(&settings, Some(hook)).await
    }

    pub fn api(&self) -> &Api {
        &self.0.api
    }

    pub fn metrics(&self) -> &Metrics {
        &self.0.metrics
    }

    /// Whether this replica is the leader, or runs without leader election.
    pub fn is_leading(&self) -> bool {
        self.0.leading.get() == 1
    }

    /// A number that changes whenever a watch loses its connection, or `None` until all such watches have listed again.
    /// If it has changed during a pass, etcd may have been restored, and the pass's earlier reads and writes be void.
    pub fn cache_epoch(&self) -> Option<u64> {
        self.0.connection.epoch()
    }

    /// Waits until no cache is from before a lost connection.
    pub async fn relisted(&self) {
        self.0.connection.relisted().await;
    }

    /// Runs a slow step of start-up. A signal cancels it, and the process then exits with code 0.
    pub async fn unless_stopped<T>(&self, step: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
        unless_stopped(&self.0.stop, step).await
    }

    /// Runs `work` once the caches have synced and the lease is ours, until SIGTERM or SIGINT. Losing the lease is an
    /// error: the process must end before another replica leads.
    pub async fn run(&self, work: impl Future<Output = ()>) -> anyhow::Result<ExitCode> {
        let mut election = self.0.lease.clone().map(|lease| Election::new(self.api(), lease)).transpose()?;
        let life = async {
            self.synced().await?;
            if let Some(election) = &mut election {
                election.acquire().await?;
            }
            self.0.leading.set(1);
            let hold = async {
                match &mut election {
                    Some(election) => election.hold().await,
                    None => std::future::pending().await,
                }
            };
            tokio::select! {
                lost = hold => Err(lost),
                () = work => Err::<(), _>(anyhow!("the controller's work ended unexpectedly")),
            }
        };
        tokio::select! {
            result = life => result?,
            () = self.stopped() => tracing::info!("stopping"),
        }
        let _ = timeout(DRAIN, self.0.passes.write()).await;
        if let Some(election) = &mut election {
            election.release().await;
        }
        Ok(ExitCode::SUCCESS)
    }

    pub(crate) fn passes(&self) -> Arc<RwLock<()>> {
        self.0.passes.clone()
    }

    pub(crate) fn connection(&self) -> &Connection {
        &self.0.connection
    }

    pub(crate) fn wait_for(&self, watches: &[Progress]) {
        if let Some(starting) = &mut *self.0.starting.lock() {
            starting.extend_from_slice(watches);
        }
    }

    async fn connect(settings: &Settings, dry_run: Option<Arc<dyn DryRunHook>>) -> anyhow::Result<Self> {
        let stop = on_signal()?;
        let user_agent = format!("{}/{}", settings.name, settings.version);
        let mut api = Api::connect(settings.kubeconfig.as_deref(), &user_agent, settings.rate).await?;
        api.dry_run = dry_run;
        // A dry run that is interrupted must not end with code 0, which says that nothing would change.
        if api.is_dry_run() {
            reach(&api).await?
        } else {
            unless_stopped(&stop, reach(&api)).await?
        }
        let metrics = Metrics::new()?;
        metrics.register(api.request_counter())?;
        let leading = IntGauge::new("leader_election_master_status", "1 on the replica that works, else 0.")?;
        metrics.register(leading.clone())?;
        Ok(Self(Arc::new(Shared {
            api,
            metrics,
            lease: settings.lease.clone(),
            starting: Mutex::new(Some(Vec::new())),
            ready: Arc::default(),
            leading,
            passes: Arc::default(),
            connection: Connection::default(),
            stop,
        })))
    }

    /// Waits for the caches. Its error names every watch that could not start.
    pub(crate) async fn synced(&self) -> anyhow::Result<()> {
        let watches = self.0.starting.lock().take().unwrap_or_default();
        let results = join_all(watches.into_iter().map(Progress::started)).await;
        let mut problems: Vec<String> = results.into_iter().filter_map(Result::err).collect();
        problems.sort();
        problems.dedup();
        if !problems.is_empty() {
            bail!("cannot start: {}", problems.join("; "));
        }
        self.0.ready.store(true, Ordering::Relaxed);
        tracing::info!("the caches have synced");
        Ok(())
    }

    pub(crate) async fn stopped(&self) {
        let _ = self.0.stop.clone().wait_for(|stop| *stop).await;
    }
}

/// Listens from the very start, so that an early signal too ends the process with code 0.
fn on_signal() -> std::io::Result<watch::Receiver<bool>> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let (sender, stop) = watch::channel(false);
    tokio::spawn(async move {
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
        sender.send_replace(true);
    });
    Ok(stop)
}

async fn unless_stopped<T>(
    stop: &watch::Receiver<bool>,
    step: impl Future<Output = anyhow::Result<T>>,
) -> anyhow::Result<T> {
    let mut stop = stop.clone();
    tokio::select! {
        result = step => result,
        _ = stop.wait_for(|stop| *stop) => Err(Stopped.into()),
    }
}

/// A pod's network can take a moment, so a few tries come before giving up.
async fn reach(api: &Api) -> anyhow::Result<()> {
    let mut pauses = [200, 800, 2000].map(Duration::from_millis).into_iter();
    loop {
        let result = timeout(CONNECT_DEADLINE, api.ping()).await;
        let url = api.url();
        match result.unwrap_or_else(|_| Err(ApiError::unanswered(format!("no answer within {CONNECT_DEADLINE:?}")))) {
            Err(error) if error.code == Some(401) => {
                bail!("the cluster at {url} does not accept our credentials: log in again, or check the kubeconfig")
            }
            Err(error) if error.is_certificate() => bail!("cannot set up TLS to the cluster at {url}: {error}"),
            Err(error) if error.is_uncertain() => match pauses.next() {
                Some(pause) => sleep(pause).await,
                None => bail!(
                    "cannot reach the cluster at {url} ({error}): check that it is up, and that --kubeconfig or KUBECONFIG names it"
                ),
            },
            _ => return Ok(()),
        }
    }
}
