//! The floor: how long the API server takes over the writes alone.
//!
//! The controller's writes for one unit are recorded, and a plain client sends them again for every other unit. It
//! watches nothing, reads nothing and waits for no reservation.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::Result;
use e2e::{Cluster, Request, Value, text, uid_of};
use futures::{StreamExt, TryStreamExt, stream};

use super::Run;
use super::meter::{Cost, Running};
use super::stage::{CONCURRENCY, Stage, handled};
use super::turns::Side;
use super::workload::{NAMESPACE, Workload, unit_name};

pub struct Floor {
    stage: Stage,
    run: Run,
    /// The unit whose writes were recorded.
    sample: Vec<Value>,
    writes: Vec<Request>,
    backlog: Vec<Vec<Value>>,
}

impl Floor {
    pub async fn prepare(stage: Stage, run: Run, binaries: &Path) -> Result<Self> {
        let (sample, writes) = record(&stage, run.workload, run.units(), binaries).await?;
        let backlog = stage.add_units(run.workload, 0..run.units()).await?;
        Ok(Self { stage, run, sample, writes, backlog })
    }

    pub fn side(&self) -> Side {
        Side::new(self.stage.cluster.process_ids().into())
    }

    pub async fn drain(&self) -> Result<Cost> {
        let (cluster, workload, units) = (&self.stage.cluster, self.run.workload, self.run.units());
        // Timing a controller takes this watch, so the floor pays for it too.
        let watch = cluster.watch(workload.kind(), NAMESPACE).await;
        let replays = self.backlog.iter().enumerate().map(|(unit, objects)| {
            let mut names = vec![
                (unit_name(units), unit_name(unit)),
                (workload.node(units), workload.node(unit)),
                ("gpu-reservation-".to_owned(), format!("gpu-reservation-{unit}-")),
            ];
            let uids = self.sample.iter().zip(objects).map(|(old, new)| (uid_of(old).into(), uid_of(new).into()));
            names.extend(uids);
            replay(cluster, &self.writes, names, objects)
        });
        let work = async {
            stream::iter(replays).buffer_unordered(CONCURRENCY).try_collect::<()>().await?;
            handled(workload, &watch, units * workload.unit_size(), &mut HashSet::new()).await
        };
        Ok(Cost::of(cluster, work).await?.0)
    }
}

async fn record(stage: &Stage, workload: Workload, unit: usize, binaries: &Path) -> Result<(Vec<Value>, Vec<Request>)> {
    let cluster = &stage.cluster;
    let watch = cluster.watch(workload.kind(), NAMESPACE).await;
    let sample = stage.add(workload.unit(unit), &[]).await?;
    let proxy = cluster.proxy();
    let mut command = super::ours(workload, binaries);
    command.arg("--kubeconfig").arg(cluster.kubeconfig_for(&proxy.url(), NAMESPACE));
    let controller = Running::start(cluster, &mut command)?;
    handled(workload, &watch, workload.unit_size(), &mut HashSet::new()).await?;
    controller.settle().await?;
    Ok((sample, proxy.requests().into_iter().filter(|request| request.is_write() && request.status < 300).collect()))
}

async fn replay(cluster: &Cluster, writes: &[Request], names: Vec<(String, String)>, objects: &[Value]) -> Result<()> {
    let rename = |text: String| names.iter().fold(text, |text, (old, new)| text.replace(old, new));
    let version = |object: &Value| (uid_of(object).to_owned(), object["metadata"]["resourceVersion"].clone());
    let mut versions: HashMap<String, Value> = objects.iter().map(version).collect();
    for write in writes {
        let mut body: Value = serde_json::from_str(&rename(write.body.to_string()))?;
        if !text(&body["metadata"]["resourceVersion"]).is_empty() {
            body["metadata"]["resourceVersion"] = versions.get(uid_of(&body)).cloned().unwrap_or_default();
        }
        let method = match write.verb.as_str() {
            "create" => "POST",
            "update" => "PUT",
            _ => "PATCH",
        };
        let media_type = write.headers.get("content-type").map(|value| value.to_str()).transpose()?;
        let reply = cluster.send(method, &rename(write.path.clone()), media_type.unwrap_or_default(), &body).await?;
        versions.extend((reply["kind"] != "Status").then(|| version(&reply)));
    }
    Ok(())
}
