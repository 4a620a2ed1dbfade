//! What memory must not follow: other people's objects, and time.

use std::collections::HashSet;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use e2e::{Cluster, name_of, text};
use futures::future::try_join_all;

use super::meter::Running;
use super::stage::{Stage, handled};
use super::workload::{NAMESPACE, Workload};

/// One for each controller.
const WORKLOADS: [Workload; 4] = [Workload::Fraction, Workload::ComputeDomain, Workload::Customizer, Workload::Nim];
const CHURN_PACE: Duration = Duration::from_secs(1);

/// The workloads share a namespace here, and both operators name a Deployment after its resource.
fn first_unit(workload: Workload) -> usize {
    if workload == Workload::Nim { 500_000 } else { 0 }
}

/// Each controller's peak from start-up on, with ten resources: before the noise is there, and after.
pub async fn noise(binaries: &Path) -> Result<()> {
    let stage = Stage::new(Cluster::bare(&[]).await).await?;
    let peaks = async |round: usize| {
        let mut peaks = Vec::new();
        for workload in WORKLOADS {
            stage.add_shared(workload, 20).await?;
            let watch = stage.cluster.watch(workload.kind(), NAMESPACE).await;
            let first = first_unit(workload) + round * 10;
            stage.add_units(workload, first..first + 10).await?;
            let controller = Running::start(&stage.cluster, &mut super::ours(workload, binaries))?;
            handled(workload, &watch, 10 * workload.unit_size(), &mut HashSet::new()).await?;
            controller.settle().await?;
            peaks.push(controller.peak_mib()?);
        }
        anyhow::Ok(peaks)
    };
    let quiet = peaks(0).await?;
    stage.add_noise().await?;
    for ((workload, quiet), noisy) in WORKLOADS.into_iter().zip(quiet).zip(peaks(1).await?) {
        println!("{:<26} peak {quiet:.1} MiB, with noise {noisy:.1} MiB", workload.controller());
    }
    Ok(())
}

/// All four controllers on a cluster with a garbage collector, each given a new unit a second, which is then deleted.
pub async fn churn(binaries: &Path, minutes: u64) -> Result<()> {
    let stage = Stage::new(Cluster::fresh().await).await?;
    let runs = WORKLOADS.map(async |workload| {
        let controller = Running::start(&stage.cluster, &mut super::ours(workload, binaries))?;
        let watch = stage.cluster.watch(workload.kind(), NAMESPACE).await;
        stage.add_shared(workload, minutes as usize * 60 + 1).await?;
        let (start, mut seen, mut readings) = (Instant::now(), HashSet::new(), Vec::new());
        let mut units = first_unit(workload);
        while (readings.len() as u64) < minutes {
            let pace = tokio::time::sleep(CHURN_PACE);
            let objects = stage.add(workload.unit(units), &[]).await?;
            handled(workload, &watch, workload.unit_size(), &mut seen).await?;
            for object in objects.iter().rev() {
                stage.cluster.delete_now(text(&object["kind"]), NAMESPACE, name_of(object)).await;
            }
            pace.await;
            units += 1;
            if start.elapsed().as_secs() / 60 > readings.len() as u64 {
                readings.push(format!("{:.1}", controller.resident_mib()?));
            }
        }
        println!("{:<26} {} resources; MiB by minute: {}", workload.controller(), seen.len(), readings.join(" "));
        anyhow::Ok(())
    });
    try_join_all(runs).await.map(drop)
}
