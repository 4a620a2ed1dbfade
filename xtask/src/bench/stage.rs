//! A cluster that is set up for one workload.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::{Context, Result};
use e2e::{Background, Cluster, Value, Watch, json, name_of, namespace_of, text};
use futures::{StreamExt, TryStreamExt, stream};

use super::workload::{NAMESPACE, RESERVATIONS, Workload, noise};

/// Requests at once, in set-up and in the floor. More do not make this API server faster.
pub const CONCURRENCY: usize = 16;
const NOISE: usize = 10_000;
/// How long a controller may go without handling anything.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Stage {
    pub cluster: Cluster,
    _agent: Background,
}

impl Stage {
    pub async fn new(cluster: Cluster) -> Result<Self> {
        for (namespace, account) in
            [(NAMESPACE, "default"), (RESERVATIONS, RESERVATIONS), ("yatai-deployment", "default")]
        {
            post(&cluster, &json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}})).await?;
            let metadata = json!({"namespace": namespace, "name": account});
            ensure(&cluster, &json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata})).await?;
        }
        let daemons = json!({"namespace": NAMESPACE, "name": "compute-domain-daemon-service-account"});
        ensure(&cluster, &json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": daemons})).await?;
        let agent = Background::spawn(answer_reservations(cluster.clone(), cluster.watch("Pod", RESERVATIONS).await));
        Ok(Self { cluster, _agent: agent })
    }

    pub async fn add_noise(&self) -> Result<()> {
        let posts = (0..NOISE).flat_map(noise).map(async |object| post(&self.cluster, &object).await.map(drop));
        Ok(stream::iter(posts).buffer_unordered(CONCURRENCY).try_collect().await?)
    }

    pub async fn add_shared(&self, workload: Workload, units: usize) -> Result<()> {
        for object in workload.shared(units) {
            ensure(&self.cluster, &object).await?;
        }
        Ok(())
    }

    /// Gives the objects of each unit as they were stored.
    pub async fn add_units(&self, workload: Workload, units: std::ops::Range<usize>) -> Result<Vec<Vec<Value>>> {
        let units = units.map(async |unit| self.add(workload.unit(unit), &[]).await);
        stream::iter(units).buffered(CONCURRENCY).try_collect().await
    }

    /// `earlier` are objects of the same unit that exist already.
    pub async fn add(&self, objects: Vec<Value>, earlier: &[Value]) -> Result<Vec<Value>> {
        let mut stored = earlier.to_vec();
        for mut object in objects {
            if let Some(pod) = stored.last().filter(|_| object["kind"] == "BindRequest") {
                let owner =
                    json!({"apiVersion": "v1", "kind": "Pod", "name": name_of(pod), "uid": pod["metadata"]["uid"]});
                object["metadata"]["ownerReferences"] = json!([owner]);
            }
            stored.push(post(&self.cluster, &object).await?);
        }
        Ok(stored)
    }
}

/// Waits until the watch has shown this many more resources handled.
pub async fn handled(workload: Workload, watch: &Watch, count: usize, seen: &mut HashSet<String>) -> Result<()> {
    let goal = seen.len() + count;
    while seen.len() < goal {
        let changes = tokio::time::timeout(PATIENCE, watch.drain()).await;
        let changes =
            changes.with_context(|| format!("{} {} objects were never handled", goal - seen.len(), workload.kind()))?;
        let done = changes.iter().filter(|(_, resource)| workload.is_handled(resource));
        seen.extend(done.map(|(_, resource)| name_of(resource).to_owned()));
    }
    Ok(())
}

async fn post(cluster: &Cluster, object: &Value) -> Result<Value, e2e::ApiError> {
    cluster.request("POST", &cluster.url(text(&object["kind"]), namespace_of(object), "").await, object).await
}

async fn ensure(cluster: &Cluster, object: &Value) -> Result<()> {
    match post(cluster, object).await {
        Err(error) if error.status != 409 => Err(error.into()),
        _ => Ok(()),
    }
}

/// One patch for each reservation pod and no list, so that what it adds to the server's counts is known.
async fn answer_reservations(cluster: Cluster, watch: Watch) {
    loop {
        for (_, pod) in watch.drain().await.into_iter().filter(|(change, _)| change == "ADDED") {
            let answer = json!({"metadata": {"annotations": {"run.ai/reserve_for_gpu_index": format!("GPU-{}", name_of(&pod))}}});
            // It may have been released already.
            let _ = cluster.try_patch("Pod", RESERVATIONS, name_of(&pod), &answer).await;
        }
    }
}
