//! The floor: how long the API server takes over the writes alone.
//!
//! The controller's writes for one unit are recorded, and a plain client sends them again for every other unit. It
//! watches nothing, reads nothing and waits for no reservation.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use e2e::{Cluster, Request, Value, text, uid_of};
use futures::{StreamExt, TryStreamExt, stream};

use super::meter::{Running, server_cpu};
use super::stage::{CONCURRENCY, Stage, handled};
use super::workload::{NAMESPACE, Workload, unit_name};

/// In seconds.
pub struct Floor {
    pub wall: f64,
    pub server_cpu: f64,
}

pub async fn measure(stage: &Stage, workload: Workload, units: usize, binaries: &Path) -> Result<Floor> {
    let (sample, writes) = record(stage, workload, units, binaries).await?;
    let backlog = stage.add_units(workload, 0..units).await?;
    // Timing a controller takes this watch, so the floor pays for it too.
    let watch = stage.cluster.watch(workload.kind(), NAMESPACE).await;
    let (start, server_before) = (Instant::now(), server_cpu(&stage.cluster)?);
    let replays = backlog.iter().enumerate().map(|(unit, objects)| {
        let mut names = vec![
            (unit_name(units), unit_name(unit)),
            (workload.node(units), workload.node(unit)),
            ("gpu-reservation-".to_owned(), format!("gpu-reservation-{unit}-")),
        ];
        names.extend(sample.iter().zip(objects).map(|(old, new)| (uid_of(old).to_owned(), uid_of(new).to_owned())));
        replay(&stage.cluster, &writes, names, objects)
    });
    stream::iter(replays).buffer_unordered(CONCURRENCY).try_collect::<()>().await?;
    handled(workload, &watch, units * workload.unit_size(), &mut HashSet::new()).await?;
    Ok(Floor { wall: start.elapsed().as_secs_f64(), server_cpu: server_cpu(&stage.cluster)? - server_before })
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
