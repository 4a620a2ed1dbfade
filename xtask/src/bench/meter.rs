//! Readings: of processes from `/proc`, and of requests from the API server's own counters.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use e2e::{Cluster, Value, text};

/// Linux counts CPU time in hundredths of a second, whatever the kernel's own tick.
const TICKS_A_SECOND: f64 = 100.0;
const QUIET: Duration = Duration::from_secs(2);

/// A controller with the administrator's rights and no proxy in its way. It is killed when dropped.
pub struct Running {
    child: Child,
    log: PathBuf,
}

impl Running {
    pub fn start(cluster: &Cluster, command: &mut Command) -> Result<Self> {
        let log = cluster.path("bench.log");
        let output = File::options().create(true).append(true).open(&log)?;
        command.env("KUBECONFIG", cluster.kubeconfig()).stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output);
        Ok(Self { child: command.spawn().with_context(|| format!("cannot start {command:?}"))?, log })
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn cpu(&self) -> Result<f64> {
        cpu(self.child.id())
    }

    pub fn peak_mib(&self) -> Result<f64> {
        self.memory("VmHWM:")
    }

    pub fn resident_mib(&self) -> Result<f64> {
        self.memory("VmRSS:")
    }

    /// Waits until it has stopped computing.
    pub async fn settle(&self) -> Result<()> {
        loop {
            let before = self.cpu()?;
            tokio::time::sleep(QUIET).await;
            if self.cpu()? - before < 0.025 {
                return self.resident_mib().map(drop);
            }
        }
    }

    pub fn last_words(&self) -> String {
        let log = fs::read_to_string(&self.log).unwrap_or_default();
        let lines: Vec<&str> = log.lines().collect();
        format!("the controller's log ends with:\n{}", lines[lines.len().saturating_sub(10)..].join("\n"))
    }

    fn memory(&self, field: &str) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id()))?;
        match status.lines().find_map(|line| line.strip_prefix(field)?.trim().strip_suffix(" kB")?.parse::<f64>().ok())
        {
            Some(kib) => Ok(kib / 1024.0),
            None => bail!("the controller has ended; {}", self.last_words()),
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// User and system seconds.
fn cpu(pid: u32) -> Result<f64> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat"))?;
    let (_, fields) = stat.rsplit_once(") ").context("/proc is not in the form expected")?;
    Ok(fields.split(' ').skip(11).take(2).map(str::parse::<f64>).sum::<Result<f64, _>>()? / TICKS_A_SECOND)
}

/// What a stretch of work cost the control plane, in seconds.
#[derive(Clone, Copy)]
pub struct Cost {
    pub start: Instant,
    pub wall: f64,
    pub api_server: f64,
    pub etcd: f64,
}

impl Cost {
    pub async fn of<T>(cluster: &Cluster, work: impl Future<Output = Result<T>>) -> Result<(Self, T)> {
        let read = || anyhow::Ok((cpu_of(cluster, "kube-apiserver")?, cpu_of(cluster, "etcd")?));
        let (before, start) = (read()?, Instant::now());
        let result = work.await?;
        let (wall, after) = (start.elapsed().as_secs_f64(), read()?);
        Ok((Self { start, wall, api_server: after.0 - before.0, etcd: after.1 - before.1 }, result))
    }

    pub fn servers(self) -> f64 {
        self.api_server + self.etcd
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "wall {:.1} s, API server {:.1} s, etcd {:.1} s", self.wall, self.api_server, self.etcd)
    }
}

fn cpu_of(cluster: &Cluster, program: &str) -> Result<f64> {
    let is_it = |pid: &u32| fs::read_to_string(format!("/proc/{pid}/comm")).is_ok_and(|name| name.trim() == program);
    cpu(cluster.process_ids().into_iter().find(is_it).with_context(|| format!("{program} is not running"))?)
}

/// Requests by verb.
#[derive(Clone, Default)]
pub struct Requests(pub BTreeMap<String, f64>);

impl Requests {
    /// Leaves out what the API server does for itself, such as allocating a Service's address.
    pub async fn read(cluster: &Cluster) -> Result<Self> {
        let reply = cluster.request("GET", "/metrics", &Value::Null).await?;
        let mut counts = BTreeMap::new();
        for line in text(&reply["message"]).lines().filter(|line| line.starts_with("apiserver_request_total{")) {
            let label = |name: &str| line.split(&format!(",{name}=\"")).nth(1).and_then(|rest| rest.split('"').next());
            let own = ["", "leases", "ipaddresses", "endpoints", "endpointslices", "resourcequotas", "limitranges"];
            let verb = label("verb").unwrap_or_default();
            if !own.contains(&label("resource").unwrap_or_default()) && verb != "WATCH" {
                *counts.entry(verb.to_owned()).or_default() +=
                    line.rsplit(' ').next().unwrap_or_default().parse::<f64>()?;
            }
        }
        Ok(Self(counts))
    }

    pub async fn since(&self, cluster: &Cluster) -> Result<Self> {
        let mut now = Self::read(cluster).await?;
        now.0.iter_mut().for_each(|(verb, count)| *count -= self.0.get(verb).unwrap_or(&0.0));
        now.0.retain(|_, count| *count > 0.0);
        Ok(now)
    }

    pub fn writes(&self) -> f64 {
        let writes = self.0.iter().filter(|(verb, _)| !matches!(verb.as_str(), "GET" | "LIST"));
        writes.fold(0.0, |sum, (_, count)| sum + count)
    }
}
