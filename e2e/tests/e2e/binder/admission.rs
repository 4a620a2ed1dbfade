//! Pods with all that KAI's webhook adds to them, judged as a kubelet would. `peers::kai::stand_ins` holds this stand-in
//! to the real webhook.

use std::collections::BTreeMap;

use e2e::{Value, items, json, name_of, text, uid_of};

use super::fixture::*;

const VARIABLES: [&str; 3] = ["NVIDIA_VISIBLE_DEVICES", "RUNAI_NUM_OF_GPUS", "GPU_PORTION"];

/// What the webhook makes of a pod of one container that asks for a share. It picks `prefix` at random.
pub fn admit(mut pod: Value, prefix: &str) -> Value {
    let map = format!("{prefix}-0");
    let variable = |name| json!({"name": name, "valueFrom": {"configMapKeyRef": {"name": map, "key": name}}});
    pod["metadata"]["annotations"]["runai/shared-gpu-configmap"] = json!(prefix);
    let spec = &mut pod["spec"];
    spec["runtimeClassName"] = json!("nvidia");
    spec["volumes"] = json!([{"name": format!("{map}-vol"), "configMap": {"name": map, "defaultMode": 420}}]);
    spec["containers"][0]["env"] = json!(VARIABLES.map(variable));
    spec["containers"][0]["envFrom"] = json!([{"configMapRef": {"name": format!("{map}-evar"), "optional": false}}]);
    pod
}

/// The variables that a kubelet would take from these ConfigMaps for the first container. Panics where it would not start.
pub fn variables(pod: &Value, config_maps: &[Value]) -> BTreeMap<String, String> {
    let data = |reference: &Value| {
        let found = config_maps.iter().find(|map| reference["name"] == name_of(map));
        &found.unwrap_or_else(|| panic!("{} cannot start without the ConfigMap {reference}", name_of(pod)))["data"]
    };
    let container = &pod["spec"]["containers"][0];
    let mut variables = BTreeMap::new();
    for source in items(&container["envFrom"]) {
        let entries = data(&source["configMapRef"]).as_object().into_iter().flatten();
        variables.extend(entries.map(|(key, value)| (key.clone(), text(value).to_owned())));
    }
    for variable in items(&container["env"]) {
        let reference = &variable["valueFrom"]["configMapKeyRef"];
        match data(reference)[text(&reference["key"])].as_str() {
            Some(value) => drop(variables.insert(text(&variable["name"]).to_owned(), value.to_owned())),
            None => assert_eq!(reference["optional"], true, "{} cannot start without {reference}", name_of(pod)),
        }
    }
    variables
}

async fn cluster() -> Kai {
    let (kai, metadata) = (Kai::new().await, json!({"name": "nvidia"}));
    let class =
        json!({"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "metadata": metadata, "handler": "nvidia"});
    kai.create(&class).await;
    kai
}

async fn assert_starts_with(kai: &Kai, name: &str, devices: &str) {
    let seen = variables(&kai.bound(name).await, &kai.list("ConfigMap", TEAM).await);
    assert_eq!(VARIABLES.map(|name| seen[name].as_str()), [devices, "0.50", "0.50"], "{name}");
}

#[tokio::test]
async fn admitted_pods_have_all_that_they_need_to_start() {
    let kai = cluster().await;
    let _binder = kai.binder().start().await;
    for (name, asks, groups, devices) in [
        ("half", json!({"gpu-fraction": "0.5"}), &["a"][..], "GPU-a"),
        ("memory", json!({"gpu-memory": "20000"}), &["b"], "GPU-b"),
        ("pair", json!({"gpu-fraction": "0.5", "gpu-fraction-num-devices": "2"}), &["c", "d"], "GPU-c,GPU-d"),
    ] {
        kai.schedule(&admit(annotated(name, asks), &format!("{name}-sv6dbk5-shared-gpu")), groups).await;
        for group in groups {
            kai.answer(group).await;
        }
        assert_starts_with(&kai, name, devices).await;
    }
}

/// KAI's operator stops the old binder before it starts the new one. KAI's creates ConfigMaps empty and fills them later.
#[tokio::test]
async fn finishes_a_bind_that_kais_binder_was_stopped_in() {
    let kai = cluster().await;
    let labelled =
        merged(annotated("job", json!({"gpu-fraction": "0.5"})), json!({"metadata": {"labels": {GROUP_LABEL: "a"}}}));
    let reservation = kai.create(&old_reservation("a")).await;
    let pod = kai.schedule(&admit(labelled, "job-gpu"), &["a"]).await;
    for name in ["job-gpu-0", "job-gpu-0-evar"] {
        let owner = json!({"apiVersion": "v1", "kind": "Pod", "name": "job", "uid": uid_of(&pod)});
        let metadata = json!({"namespace": TEAM, "name": name, "ownerReferences": [owner]});
        kai.create(&json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata})).await;
    }

    let _binder = kai.binder().start().await;
    assert_starts_with(&kai, "job", "GPU-old-a").await;
    assert_eq!(kai.reservations("a").await.iter().map(uid_of).collect::<Vec<_>>(), [uid_of(&reservation)]);
}
