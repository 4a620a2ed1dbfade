//! Which device a group's sharers use, also when no reservation pod holds it, and so whom a reported device belongs to.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use controller_core::{Key, Kind, Patch};
use k8s_openapi::api::core::v1 as core;
use serde_json::json;

use super::{cached, live_pods};
use crate::api::BindRequestSpec;
use crate::context::{Context, POD, REQUEST};
use crate::groups::GroupKey;
use crate::names;
use crate::view::{Pod, term};

/// The device that the group's sharers among the node's `pods`, or its attempts, have been given.
pub(super) async fn in_use(ctx: &Context, key: &GroupKey, pods: &[Arc<Pod>]) -> Result<Option<String>> {
    let sharers = ctx.rules.sharers(pods, &key.group);
    let assigned = ctx.groups.assignments.device_of(key);
    if assigned.is_some() || sharers.is_empty() {
        return Ok(assigned);
    }
    if let Some(recorded) = ctx.rules.recorded_device(pods, &key.group) {
        return Ok(Some(recorded));
    }
    for sharer in sharers {
        let devices = visible_devices(ctx, &sharer).await;
        let devices = devices.with_context(|| format!("cannot find out which GPU pod {} uses", sharer.id.key()))?;
        // With several GPUs, only the pod's request has the order of their groups.
        let place = match devices.len() {
            1 => Some(0),
            _ => ctx.requests.get(&sharer.id.key()).and_then(|it| it.groups.iter().position(|own| *own == key.group)),
        };
        if let Some(device) = place.and_then(|place| devices.into_iter().nth(place)) {
            return Ok(Some(device));
        }
    }
    Ok(None)
}

/// What a sharer was told when it was bound: by `nvfractions` in an annotation, or by `gpusharing` in a ConfigMap.
async fn visible_devices(ctx: &Context, sharer: &Pod) -> Result<Vec<String>> {
    let split = |list: &str| list.split(',').map(|id| id.trim_start_matches(names::CDI_PREFIX).to_owned()).collect();
    let Some(pod) = ctx.api.get(POD, &sharer.id.key()).await? else { return Ok(Vec::new()) };
    let core::Pod { metadata, spec, .. } = pod.decode()?;
    let (annotations, spec) = (metadata.annotations.unwrap_or_default(), spec.unwrap_or_default());
    let is_list = |name: &str| name.starts_with(names::NVIDIA_CONTAINER) && name.ends_with(".gpus.devices");
    if let Some((_, list)) = annotations.iter().find(|(name, _)| is_list(name)) {
        return Ok(split(list));
    }
    let Some(prefix) = annotations.get(names::CONFIG_MAP_ANNOTATION) else { return Ok(Vec::new()) };
    let init_containers = (0..spec.init_containers.map_or(0, |all| all.len())).map(|index| format!("i{index}"));
    let places = (0..spec.containers.len()).map(|index| index.to_string()).chain(init_containers);
    for name in places.flat_map(|place| [format!("{prefix}-{place}"), format!("{prefix}-{place}-evar")]) {
        let key = Key::new(&sharer.id.namespace, &name);
        let Some(found) = ctx.api.get(Kind::of::<core::ConfigMap>(), &key).await? else { continue };
        let core::ConfigMap { metadata, data, .. } = found.decode()?;
        let is_own = metadata.owner_references.iter().flatten().any(|owner| *owner.uid == *sharer.id.uid);
        if let Some(list) =
            data.unwrap_or_default().get(names::VISIBLE_DEVICES).filter(|list| is_own && !list.is_empty())
        {
            return Ok(split(list));
        }
    }
    Ok(Vec::new())
}

/// The other group of the node whose sharers use `device`. It makes no request unless the caches give grounds to.
pub(super) async fn other_user(ctx: &Context, key: &GroupKey, device: &str) -> Result<Option<GroupKey>> {
    if let Some(other) = ctx.groups.assignments.other_group_with(key, device) {
        return Ok(Some(other));
    }
    let others = |pods: &[Arc<Pod>]| -> BTreeSet<GroupKey> {
        let groups = pods.iter().flat_map(|pod| pod.groups()).filter(|group| *group != key.group);
        groups.map(|group| GroupKey::new(&key.node, group)).collect()
    };
    let pods = cached(ctx, &term::node(&key.node));
    let may_use_it = |other: &GroupKey| match ctx.rules.recorded_device(&pods, &other.group) {
        Some(recorded) => recorded == device,
        None => ctx.rules.has_sharer(&pods, &other.group),
    };
    if !others(&pods).iter().any(may_use_it) {
        return Ok(None);
    }
    let pods = live_pods(ctx, &key.node).await?;
    for other in others(&pods) {
        match in_use(ctx, &other, &pods).await? {
            Some(used) if used == device => return Ok(Some(other)),
            Some(_) => {}
            None => {
                for sharer in ctx.rules.sharers(&pods, &other.group) {
                    let is_free = !visible_devices(ctx, &sharer).await?.iter().any(|used| used == device);
                    ensure!(is_free, "the reservation pod got GPU {device}, which pod {} uses", sharer.id.key());
                }
            }
        }
    }
    Ok(None)
}

/// The scheduler reads a group's compute mode from its reservation pod, so a replacement must carry it on.
pub(super) async fn compute_mode(ctx: &Context, key: &GroupKey, pods: &[Arc<Pod>]) -> Result<Option<String>> {
    if let Some(reservation) = ctx.rules.reservations(pods, &key.group).first() {
        return Ok(reservation.compute_mode().map(Into::into));
    }
    let Some(sharer) = ctx.rules.sharers(pods, &key.group).pop() else { return Ok(None) };
    let request = ctx.api.get(REQUEST, &sharer.id.key()).await.context("cannot read a sharer's BindRequest")?;
    let spec = request.and_then(|request| serde_json::from_value::<BindRequestSpec>(request.field("spec")).ok());
    Ok(spec.and_then(|spec| spec.compute_mode(&key.group).map(Into::into)))
}

/// Makes a reservation pod that got the device of another group's sharers that group's.
pub(super) async fn hand_over(ctx: &Context, reservation: &Pod, to: &GroupKey) -> Result<()> {
    let (name, id) = (reservation.id.key(), &reservation.id);
    let mode = compute_mode(ctx, to, &cached(ctx, &term::group(&to.group))).await?;
    let patch = json!({"metadata": {
        "uid": id.uid,
        "labels": {names::GROUP_LABEL: to.group},
        "annotations": {names::WANTED_DEVICE_ANNOTATION: reservation.device(), names::COMPUTE_MODE_ANNOTATION: mode},
    }});
    let reply = ctx.api.patch(POD, &name, "", Patch::Merge, &patch).await;
    ctx.record_pod(&reply.with_context(|| format!("cannot give reservation pod {name} to GPU group {}", to.group))?)?;
    ctx.triggers.releases.push(to.clone());
    tracing::info!("reservation pod {name} got the GPU that group {} uses, and now holds it for that group", to.group);
    Ok(())
}
