//! `gpusharing`: writes the two ConfigMaps from which a sharer learns its GPUs and its portion of them.

use std::collections::BTreeMap;

use anyhow::{Context as _, Result, ensure};
use controller_core::{Api, ApiError, Delete, Key, Kind};
use futures::future::{BoxFuture, join};
use k8s_openapi::api::core::v1::ConfigMap;
use serde_json::{Value, json};

use super::Plugin;
use super::sharer::{devices, gpu_container, portion};
use crate::api::BindRequestSpec;
use crate::attempt::Attempt;
use crate::names;
use crate::view::{Id, Needs, Open};

const CONFIG_MAP: Kind = Kind::of::<ConfigMap>();
/// An older spelling, kept up to date only where it is found.
const OLD_VISIBLE_DEVICES: &str = "RUNAI-VISIBLE-DEVICES";
const CONFLICTS: usize = 3;

type Data = BTreeMap<&'static str, String>;

pub(super) struct GpuSharing {
    pub cdi: bool,
    /// The cluster injects GPUs through NRI, which does not read the variable that this plugin sets.
    pub nri: bool,
}

/// Where KAI's admission webhook has told the pod to look.
struct Layout {
    main: String,
    extra: String,
    devices_in_main: bool,
}

impl Layout {
    fn of(request: &BindRequestSpec, pod: &Needs) -> Result<Self> {
        let prefix = pod.config_map_prefix.as_deref().filter(|prefix| !prefix.is_empty());
        let prefix = prefix.with_context(|| format!("the pod has no annotation {}", names::CONFIG_MAP_ANNOTATION))?;
        // The request's form tells the release of KAI, and so the rule by which its webhook chose the container.
        let (place, container) = gpu_container(pod, !request.selected_fractional_gpu_groups.is_empty())?;
        let main = format!("{prefix}-{place}");
        Ok(Self { extra: format!("{main}-evar"), main, devices_in_main: container.reads_devices_by_key })
    }
}

impl Plugin for GpuSharing {
    fn name(&self) -> &'static str {
        "gpusharing"
    }

    fn check(&self, request: &Open, pod: &Needs) -> Result<()> {
        if request.spec.is_fraction() {
            ensure!(!self.nri, "plugin gpusharing: nriPluginEnabled is not supported, and the pod would see no GPU");
            Layout::of(&request.spec, pod)?;
            portion(request)?;
        }
        Ok(())
    }

    fn prepare<'a>(&'a self, attempt: &'a mut Attempt) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            if !attempt.open.spec.is_fraction() {
                return Ok(());
            }
            let (layout, portion) = (Layout::of(&attempt.open.spec, &attempt.needs)?, portion(&attempt.open)?);

            let mut main = Data::from([("GPU_PORTION", portion.clone()), ("RUNAI_NUM_OF_GPUS", portion.clone())]);
            main.extend(attempt.environment.iter().cloned());
            let mut extra = Data::new();
            let with_devices = if layout.devices_in_main { &mut main } else { &mut extra };
            with_devices.insert(names::VISIBLE_DEVICES, devices(attempt, self.cdi)?);

            let (api, pod) = (&attempt.ctx.api, &attempt.pod.id);
            let (main, extra) =
                join(write(api, pod, &layout.main, &main), write(api, pod, &layout.extra, &extra)).await;
            main.and(extra)
        })
    }

    fn undo<'a>(&'a self, attempt: &'a Attempt) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            let spec = &attempt.open.spec;
            let Some(layout) = Layout::of(spec, &attempt.needs).ok().filter(|_| spec.is_fraction()) else {
                return Ok(());
            };
            let (api, pod) = (&attempt.ctx.api, &attempt.pod.id);
            let (main, extra) = join(remove(api, pod, &layout.main), remove(api, pod, &layout.extra)).await;
            main.and(extra).context("cannot delete the pod's ConfigMaps")
        })
    }
}

fn owners(pod: &Id) -> Value {
    json!([{"apiVersion": "v1", "kind": "Pod", "name": pod.name, "uid": pod.uid}])
}

fn is_owned_by(config_map: &Value, pod: &Id) -> bool {
    let owners = config_map["metadata"]["ownerReferences"].as_array();
    matches!(owners.map(Vec::as_slice), Some([owner]) if owner["uid"] == *pod.uid)
}

/// An existing ConfigMap with our data in it. Its other keys stay only if it is this pod's already.
fn merged(mut config_map: Value, pod: &Id, data: &Data) -> Value {
    if !is_owned_by(&config_map, pod) {
        config_map["metadata"]["ownerReferences"] = owners(pod);
        config_map["data"] = Value::Null;
        config_map["binaryData"] = Value::Null;
    }
    for (key, value) in data {
        config_map["data"][key] = json!(value);
        if *key == names::VISIBLE_DEVICES && config_map["data"].get(OLD_VISIBLE_DEVICES).is_some() {
            config_map["data"][OLD_VISIBLE_DEVICES] = json!(value);
        }
    }
    config_map
}

async fn write(api: &Api, pod: &Id, name: &str, data: &Data) -> Result<()> {
    let key = Key::new(&pod.namespace, name);
    let metadata = json!({"namespace": pod.namespace, "name": name, "ownerReferences": owners(pod)});
    let fresh = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data});
    let mut result = api.create(CONFIG_MAP, &fresh).await;
    // The garbage collector may be removing an earlier pod's ConfigMap of this name just now.
    for _ in 0..CONFLICTS {
        if !result.as_ref().is_err_and(|error| error.code == Some(409) || error.is_not_found()) {
            break;
        }
        result = match api.get(CONFIG_MAP, &key).await {
            Ok(Some(existing)) => api.update(CONFIG_MAP, &merged(existing.value(), pod, data)).await,
            Ok(None) => api.create(CONFIG_MAP, &fresh).await,
            Err(error) => Err(error),
        };
    }
    result.map(drop).with_context(|| format!("cannot write ConfigMap {key}"))
}

async fn remove(api: &Api, pod: &Id, name: &str) -> Result<(), ApiError> {
    let key = Key::new(&pod.namespace, name);
    if let Some(found) = api.get(CONFIG_MAP, &key).await?.filter(|found| is_owned_by(&found.value(), pod)) {
        api.delete(CONFIG_MAP, &key, Delete::uid(&found.meta.uid).at_version(found.meta.version)).await?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::view::{Pod, decode};

    fn layout(container: Option<&str>) -> Result<(String, bool)> {
        let mut annotations = json!({"runai/shared-gpu-configmap": "p"});
        if let Some(name) = container {
            annotations["gpu-fraction-container-name"] = json!(name);
        }
        let by_key = json!([{"name": "NVIDIA_VISIBLE_DEVICES", "valueFrom": {"configMapKeyRef": {}}}]);
        let by_value = json!([{"name": "NVIDIA_VISIBLE_DEVICES", "value": "all"}]);
        let pod: Pod = decode(json!({"metadata": {"annotations": annotations}, "spec": {
            "initContainers": [{"name": "fetch"}, {"name": "warm", "env": by_key}],
            "containers": [{"name": "main", "env": by_value}, {"name": "side", "env": by_key}],
        }}));
        Layout::of(&BindRequestSpec::default(), &pod.needs.unwrap()).map(|layout| (layout.main, layout.devices_in_main))
    }

    #[test]
    fn names_follow_the_place_of_the_gpu_container() {
        assert_eq!(layout(None).unwrap(), ("p-0".into(), false));
        assert_eq!(layout(Some("side")).unwrap(), ("p-1".into(), true));
        assert_eq!(layout(Some("warm")).unwrap(), ("p-i1".into(), true));
        assert!(layout(Some("typo")).unwrap_err().to_string().contains("\"typo\""));
    }

    #[test]
    fn other_keys_survive_only_in_the_pods_own_config_map() {
        let pod: Id = decode(json!({"name": "job", "uid": "u1"}));
        let data = Data::from([(names::VISIBLE_DEVICES, "GPU-1".into())]);
        let after = |owners| {
            let before =
                json!({"metadata": {"ownerReferences": owners}, "data": {"x": "1", OLD_VISIBLE_DEVICES: "old"}});
            merged(before, &pod, &data)["data"].clone()
        };
        assert_eq!(
            after(owners(&pod)),
            json!({"x": "1", OLD_VISIBLE_DEVICES: "GPU-1", "NVIDIA_VISIBLE_DEVICES": "GPU-1"})
        );
        assert_eq!(after(json!([{"uid": "u0"}])), json!({"NVIDIA_VISIBLE_DEVICES": "GPU-1"}));
    }
}
