//! `volumebinding`: gets each of the pod's claims a volume that the selected node can reach, and waits for it.

mod choose;
mod migration;
mod objects;
mod source;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context as _, Result, bail, ensure};
use controller_core::{ApiError, Key, Patch, Process};
use futures::future::BoxFuture;
use parking_lot::Mutex;
use serde_json::json;
use tokio::time::Instant;

use self::choose::{Choice, Hold, Storage, Target};
use self::migration::InTree;
use self::objects::{SELECTED_NODE, Volume};
use self::source::{CLAIM, Caches, Source, VOLUME};
use super::Plugin;
use super::selector::node_labels;
use crate::attempt::Attempt;
use crate::signals::Topic;
use crate::view::VolumeClaim;

/// How often a plan is made from live objects before others' writes count as a failure.
const LIVE_PLANS: usize = 3;

pub(super) struct VolumeBinding {
    process: Process,
    timeout: Duration,
    /// Started by the first pod that has a claim. A cluster whose pods have none pays nothing.
    caches: OnceLock<Caches>,
    held: Mutex<Vec<Hold>>,
}

/// An attempt's choices. Their volumes are kept from other attempts until it is dropped.
struct Plan<'a> {
    choices: Vec<Choice>,
    held: &'a Mutex<Vec<Hold>>,
}

impl Drop for Plan<'_> {
    fn drop(&mut self) {
        let mut held = self.held.lock();
        for hold in self.choices.iter().filter_map(Choice::hold) {
            // Pods that share a claim each have an entry.
            if let Some(index) = held.iter().position(|other| *other == hold) {
                held.swap_remove(index);
            }
        }
    }
}

impl Plugin for VolumeBinding {
    fn name(&self) -> &'static str {
        "volumebinding"
    }

    fn prepare<'a>(&'a self, attempt: &'a mut Attempt) -> BoxFuture<'a, Result<()>> {
        if attempt.needs.volume_claims.is_empty() { Box::pin(async { Ok(()) }) } else { Box::pin(self.bind(attempt)) }
    }
}

impl VolumeBinding {
    pub fn new(process: &Process, timeout: Duration) -> Self {
        Self { process: process.clone(), timeout, caches: OnceLock::new(), held: Mutex::default() }
    }

    async fn bind(&self, attempt: &mut Attempt) -> Result<()> {
        let (ctx, request, pod, needs) =
            (attempt.ctx.clone(), attempt.request.clone(), attempt.pod.clone(), attempt.needs.clone());
        let caches = self.caches.get_or_init(|| Caches::start(&self.process, &ctx.triggers.signals));
        let labels = node_labels(&ctx.api, &request.node).await?;
        let keys: Vec<_> = needs.volume_claims.iter().map(|claim| Key::new(&pod.id.namespace, &claim.name)).collect();

        // The caches get the first try. What they would fail, live objects decide.
        let cached = caches.are_synced().then_some(false);
        for live in cached.into_iter().chain([true; LIVE_PLANS]) {
            let source = Source { ctx: &ctx, caches, live };
            let storage = source.for_planning(&keys).await?;
            let migrated = match storage.involves_in_tree_plugin() {
                true => InTree::migrated_on(&ctx.api, &request.node).await?,
                false => Vec::new(),
            };
            let target = Target { pod_uid: &pod.id.uid, node: &request.node, labels: &labels, migrated: &migrated };
            let plan = match self.plan(&storage, &needs.volume_claims, &target) {
                Err(_) if !live => continue,
                plan => plan?,
            };
            drop(storage);
            if write(&source, &plan.choices, target.node).await? {
                return self.wait(attempt, caches, &plan.choices, &target).await;
            }
        }
        bail!("the pod's PersistentVolumeClaims or their volumes keep changing")
    }

    /// Chooses and holds in one step, so that concurrent attempts get different volumes.
    fn plan(&self, storage: &Storage, claims: &[VolumeClaim], target: &Target) -> Result<Plan<'_>> {
        let mut held = self.held.lock();
        let choices = storage.choose(claims, target, &held)?;
        held.extend(choices.iter().filter_map(Choice::hold));
        Ok(Plan { choices, held: &self.held })
    }

    async fn wait(
        &self,
        attempt: &mut Attempt,
        caches: &Caches,
        choices: &[Choice],
        target: &Target<'_>,
    ) -> Result<()> {
        let (ctx, node, deadline) = (attempt.ctx.clone(), Key::cluster(target.node), Instant::now() + self.timeout);
        let keys: Vec<_> = choices.iter().map(|choice| choice.claim.id.key()).collect();
        let mut topics = vec![Topic::Volumes, Topic::Node(node.clone())];
        topics.extend(keys.iter().cloned().map(Topic::VolumeClaim));
        let cached = || {
            let ready = caches.progress(choices).is_ready(choices, target).ok();
            ready.filter(|_| ctx.nodes.get(&node).is_some())
        };
        let mut doubted = false;
        loop {
            // Caches that have not synced, or that a live read has refuted, cannot tell when to look again.
            let blind = doubted || !caches.are_synced();
            let until = if blind { deadline.min(Instant::now() + Duration::from_secs(1)) } else { deadline };
            attempt.wait(topics.clone(), until, || cached().unwrap_or(!doubted)).await?;
            if cached() == Some(true) {
                return Ok(());
            }
            node_labels(&ctx.api, target.node).await?;
            let source = Source { ctx: &ctx, caches, live: true };
            if source.claims_and_volumes(&keys, choices).await?.is_ready(choices, target)? {
                return Ok(());
            }
            let names = || keys.iter().map(Key::name).collect::<Vec<_>>().join(", ");
            ensure!(
                Instant::now() < deadline,
                "timed out after {:?} waiting for PersistentVolumeClaim {}",
                self.timeout,
                names()
            );
            doubted = cached().is_none();
        }
    }
}

/// `false` means that an object has changed since the plan was made.
async fn write(source: &Source<'_>, choices: &[Choice], node: &str) -> Result<bool> {
    for choice in choices {
        let written = match &choice.volume {
            Some(volume) => claim_volume(source, choice, volume).await,
            None => select_node(source, choice, node).await,
        };
        match written {
            Ok(true) => {}
            Ok(false) => return Ok(false),
            Err(error) if error.is_conflict() || error.is_not_found() => return Ok(false),
            Err(error) => return Err(error).with_context(|| format!("PersistentVolumeClaim {}", choice.claim.id.name)),
        }
    }
    Ok(true)
}

/// An update, not a patch: that is the verb which the add-on role grants.
async fn claim_volume(source: &Source<'_>, choice: &Choice, volume: &Volume) -> Result<bool, ApiError> {
    let (api, claim) = (&source.ctx.api, &choice.claim.id);
    let current = api.get(VOLUME, &volume.id.key()).await?;
    let Some(mut current) = current.filter(|current| current.meta.version == volume.id.version) else {
        return Ok(false);
    };
    if volume.claim_ref.as_ref().is_none_or(|named| named.uid != claim.uid) {
        let mut body = current.value();
        body["spec"]["claimRef"] = json!({
            "apiVersion": CLAIM.api_version, "kind": CLAIM.name,
            "namespace": claim.namespace, "name": claim.name,
            "uid": claim.uid, "resourceVersion": claim.version.to_string(),
        });
        if !volume.names(&choice.claim) {
            body["metadata"]["annotations"]["pv.kubernetes.io/bound-by-controller"] = json!("yes");
        }
        current = api.update(VOLUME, &body).await?;
    }
    source.caches.volumes.record(&current);
    Ok(true)
}

async fn select_node(source: &Source<'_>, choice: &Choice, node: &str) -> Result<bool, ApiError> {
    let claim = &choice.claim.id;
    // Sent even if the annotation is there already: the precondition proves that it still is.
    let patch =
        json!({"metadata": {"resourceVersion": claim.version.to_string(), "annotations": {SELECTED_NODE: node}}});
    source.caches.claims.record(&source.ctx.api.patch(CLAIM, &claim.key(), "", Patch::Merge, &patch).await?);
    Ok(true)
}
