//! One controller on one backlog: draining it, resting, restarting, and then handling new objects one by one.

use std::collections::HashSet;
use std::fmt;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use e2e::Watch;

use super::meter::{Requests, Running, server_cpu};
use super::stage::{Stage, handled};
use super::workload::{NAMESPACE, Workload};

const REST: Duration = Duration::from_secs(10);
/// New objects whose latency is measured.
pub const SAMPLES: usize = 100;

pub struct Figures {
    pub wall: f64,
    pub cpu: f64,
    pub peak_mib: f64,
    server_cpu: f64,
    /// For each resource.
    requests: Requests,
    rest_cpu: f64,
    rest_writes: f64,
    restart_writes: f64,
    /// Sorted.
    latencies: Vec<Duration>,
}

pub async fn measure(stage: &Stage, workload: Workload, units: usize, command: &mut Command) -> Result<Figures> {
    let cluster = &stage.cluster;
    // A new API server makes the first reader of each custom kind wait a second. A live one, and the floor's, does not.
    Running::start(cluster, command)?.settle().await?;
    stage.add_units(workload, 0..units).await?;
    let (count, mut seen) = (units * workload.unit_size(), HashSet::new());
    let watch = cluster.watch(workload.kind(), NAMESPACE).await;

    let before = Requests::read(cluster).await?;
    let (start, server_before) = (Instant::now(), server_cpu(cluster)?);
    let controller = Running::start(cluster, command)?;
    handled(workload, &watch, count, &mut seen).await.with_context(|| controller.last_words())?;
    let (wall, server_cpu) = (start.elapsed().as_secs_f64(), server_cpu(cluster)? - server_before);
    controller.settle().await?;
    let (cpu, peak_mib) = (controller.cpu()?, controller.peak_mib()?);
    let mut requests = before.since(cluster).await?;
    if workload == Workload::Fraction {
        // The stand-in agent's answers.
        *requests.0.entry("PATCH".into()).or_default() -= units as f64;
    }
    requests.0.values_mut().for_each(|total| *total /= count as f64);

    let before = Requests::read(cluster).await?;
    tokio::time::sleep(REST).await;
    let (rest_cpu, rest_writes) =
        ((controller.cpu()? - cpu) / REST.as_secs_f64(), before.since(cluster).await?.writes());

    drop(controller);
    let before = Requests::read(cluster).await?;
    let controller = Running::start(cluster, command)?;
    controller.settle().await?;
    let restart_writes = before.since(cluster).await?.writes();

    let latencies = latencies(stage, workload, units, &watch, &mut seen).await?;
    let peak_mib = peak_mib.max(controller.peak_mib()?);
    Ok(Figures { wall, cpu, peak_mib, server_cpu, requests, rest_cpu, rest_writes, restart_writes, latencies })
}

/// From sending the create to seeing the status.
async fn latencies(
    stage: &Stage,
    workload: Workload,
    first: usize,
    watch: &Watch,
    seen: &mut HashSet<String>,
) -> Result<Vec<Duration>> {
    let mut latencies = Vec::new();
    for unit in first..first + SAMPLES / workload.unit_size() {
        let mut stored = Vec::new();
        for object in workload.unit(unit) {
            let (start, is_resource) = (Instant::now(), object["kind"] == workload.kind());
            stored = stage.add(vec![object], &stored).await?;
            if is_resource {
                handled(workload, watch, 1, seen).await?;
                latencies.push(start.elapsed());
                // Events follow the status, and the next sample is for an idle controller too.
                tokio::time::sleep(Duration::from_millis(30)).await;
            }
        }
    }
    latencies.sort();
    Ok(latencies)
}

impl fmt::Display for Figures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { wall, cpu, peak_mib, server_cpu, .. } = self;
        let percentile =
            |percent: usize| self.latencies[(self.latencies.len() * percent).div_ceil(100) - 1].as_millis();
        let verbs: Vec<String> = self.requests.0.iter().map(|(verb, each)| format!("{verb} {each:.2}")).collect();
        writeln!(
            f,
            "wall {wall:.1} s, peak {peak_mib:.1} MiB, CPU {cpu:.2} s ({:.3} of the servers' {server_cpu:.1} s)",
            cpu / server_cpu
        )?;
        writeln!(f, "         writes each {:.2}; requests each: {}", self.requests.writes(), verbs.join(", "))?;
        write!(
            f,
            "         at rest {} writes and {:.1}% of a core; after a restart {} writes; one new object p50 {} ms, p99 {} ms",
            self.rest_writes,
            self.rest_cpu * 100.0,
            self.restart_writes,
            percentile(50),
            percentile(99)
        )
    }
}
