//! One controller on one backlog: draining it, resting, restarting, and then handling new objects one by one.

use std::collections::HashSet;
use std::fmt;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use e2e::Watch;

use super::Run;
use super::meter::{Cost, Requests, Running};
use super::stage::{Stage, handled};
use super::turns::Side;
use super::workload::{NAMESPACE, Workload};

const REST: Duration = Duration::from_secs(10);
/// New objects whose latency is measured.
pub const SAMPLES: usize = 100;

pub struct Backlog {
    stage: Stage,
    command: Command,
    watch: Watch,
    seen: HashSet<String>,
    run: Run,
    controller: Option<Running>,
    side: Side,
}

pub struct Drained {
    pub cost: Cost,
    pub cpu: f64,
    pub peak_mib: f64,
    /// For each resource.
    requests: Requests,
}

pub struct Aftermath {
    rest_cpu: f64,
    rest_writes: f64,
    restart_writes: f64,
    /// Of the restarted controller.
    pub peak_mib: f64,
    /// Sorted.
    latencies: Vec<Duration>,
}

impl Backlog {
    pub async fn prepare(stage: Stage, run: Run, mut command: Command) -> Result<Self> {
        // A new API server makes the first reader of each custom kind wait a second. A live one, and the floor's, does not.
        Running::start(&stage.cluster, &mut command)?.settle().await?;
        stage.add_units(run.workload, 0..run.units()).await?;
        let watch = stage.cluster.watch(run.workload.kind(), NAMESPACE).await;
        let side = Side::new(stage.cluster.process_ids().into());
        Ok(Self { stage, command, watch, seen: HashSet::new(), run, controller: None, side })
    }

    pub fn side(&self) -> Side {
        self.side.clone()
    }

    pub async fn drain(&mut self) -> Result<Drained> {
        let (cluster, workload, units) = (&self.stage.cluster, self.run.workload, self.run.units());
        let count = units * workload.unit_size();
        let before = Requests::read(cluster).await?;
        let (cost, controller) = Cost::of(cluster, async {
            let controller = self.controller.insert(Running::start(cluster, &mut self.command)?);
            self.side.lock().push(controller.id());
            handled(workload, &self.watch, count, &mut self.seen).await.with_context(|| controller.last_words())?;
            Ok(controller)
        })
        .await?;
        controller.settle().await?;
        let mut requests = before.since(cluster).await?;
        if workload == Workload::Fraction {
            // The stand-in agent's answers.
            *requests.0.entry("PATCH".into()).or_default() -= units as f64;
        }
        requests.0.values_mut().for_each(|total| *total /= count as f64);
        Ok(Drained { cost, cpu: controller.cpu()?, peak_mib: controller.peak_mib()?, requests })
    }

    pub async fn aftermath(mut self) -> Result<Aftermath> {
        let cluster = self.stage.cluster.clone();
        let controller = self.controller.take().context("the backlog has not been drained")?;
        let (before, cpu) = (Requests::read(&cluster).await?, controller.cpu()?);
        tokio::time::sleep(REST).await;
        let (rest_cpu, rest_writes) =
            ((controller.cpu()? - cpu) / REST.as_secs_f64(), before.since(&cluster).await?.writes());

        drop(controller);
        let before = Requests::read(&cluster).await?;
        let controller = Running::start(&cluster, &mut self.command)?;
        controller.settle().await?;
        let restart_writes = before.since(&cluster).await?.writes();

        let latencies = self.latencies().await?;
        Ok(Aftermath { rest_cpu, rest_writes, restart_writes, peak_mib: controller.peak_mib()?, latencies })
    }

    /// From sending the create to seeing the status.
    async fn latencies(&mut self) -> Result<Vec<Duration>> {
        let (workload, first) = (self.run.workload, self.run.units());
        let mut latencies = Vec::new();
        for unit in first..first + SAMPLES / workload.unit_size() {
            let mut stored = Vec::new();
            for object in workload.unit(unit) {
                let (start, is_resource) = (Instant::now(), object["kind"] == workload.kind());
                stored = self.stage.add(vec![object], &stored).await?;
                if is_resource {
                    handled(workload, &self.watch, 1, &mut self.seen).await?;
                    latencies.push(start.elapsed());
                    // Events follow the status, and the next sample is for an idle controller too.
                    tokio::time::sleep(Duration::from_millis(30)).await;
                }
            }
        }
        latencies.sort();
        Ok(latencies)
    }
}

impl fmt::Display for Drained {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { cost, cpu, peak_mib, requests } = self;
        let verbs: Vec<String> = requests.0.iter().map(|(verb, each)| format!("{verb} {each:.2}")).collect();
        writeln!(f, "{cost}; its own CPU {cpu:.2} s, peak {peak_mib:.1} MiB")?;
        write!(f, "         writes each {:.2}; requests each: {}", requests.writes(), verbs.join(", "))
    }
}

impl fmt::Display for Aftermath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { rest_writes, restart_writes, peak_mib, latencies, .. } = self;
        let percentile = |percent: usize| latencies[(latencies.len() * percent).div_ceil(100) - 1].as_millis();
        writeln!(f, "at rest {rest_writes} writes and {:.1}% of a core", self.rest_cpu * 100.0)?;
        writeln!(f, "         after a restart {restart_writes} writes, peak {peak_mib:.1} MiB")?;
        write!(f, "         one new object p50 {} ms, p99 {} ms", percentile(50), percentile(99))
    }
}
