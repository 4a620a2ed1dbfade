//! Jobs from admission to release, with KAI's webhook, pod grouper, controllers and scheduler around our binder.

use e2e::{Value, condition, items, json, name_of, parse_yaml, read_yaml, text, uid_of};

use super::team::{Team, fraction, groups, job, on_the_real_node, pod, two_fractions, whole, with_spec};
use crate::node::binding::GPU;
use crate::peers::kwok::GPU_MEMORY_MIB;

fn wait_until_unschedulable(team: &Team, count: usize) {
    team.wait_for(&format!("pods -n {}", team.namespace), "unschedulable", |list| {
        let pods = items(&list["items"]).iter();
        pods.filter(|pod| condition(pod, "PodScheduled")["reason"] == "Unschedulable").count() == count
    });
}

#[test]
fn pods_get_whole_gpus_fractions_and_memory() {
    let team = Team::new("shares");
    team.add_node("kwok-1", 4);
    let whole = team.start(whole("whole"));
    assert_eq!(whole["metadata"]["annotations"]["received-resource-type"], "Regular");
    team.assert_reserved_for(&[]);

    let half = team.start(fraction("half", "0.5"));
    let memory = team.start(pod("memory", json!({"gpu-memory": (GPU_MEMORY_MIB / 4).to_string()})));
    let pair = team.start(two_fractions("pair", "0.75"));
    team.assert_reserved_for(&[&half, &memory, &pair]);
    assert_eq!(team.devices(&half), team.devices(&memory));
    assert_eq!(team.devices(&pair).difference(&team.devices(&half)).count(), 2);
    assert_eq!([&half, &memory, &pair].map(|pod| team.variables(pod)["GPU_PORTION"].clone()), ["0.50", "0.25", "0.75"]);

    // KAI's controllers add up what the binder wrote on the pods. They count several fractions as one.
    let allocated = |queue: &Value| queue["status"]["allocated"]["nvidia.com/gpu"] == "2500m";
    team.wait_for("queue default-queue", "2.5 GPUs allocated", allocated);

    team.delete("pods", "pair half");
    team.assert_reserved_for(&[&memory]);
    team.finish();
}

#[test]
fn a_gang_starts_when_all_of_it_fits() {
    let team = Team::new("gang");
    team.add_node("kwok-1", 1);
    team.submit(&[job(fraction("gang", "0.5"), 4)]);
    wait_until_unschedulable(&team, 4);
    team.assert_reserved_for(&[]);

    team.add_node("kwok-2", 1);
    let pods = team.ready_pods(team.namespace, "job-name=gang", 4);
    team.assert_reserved_for(&pods.iter().collect::<Vec<_>>());
    assert_eq!(team.reservations().len(), 2);
    team.finish();
}

#[test]
fn pre_emption_moves_a_gpu_between_sharers_and_a_whole_pod() {
    let team = Team::new("pre-emption");
    team.add_node("kwok-1", 1);
    team.run("kubectl create priorityclass urgent --value 90");
    let halves = ["a", "b"].map(|name| team.start(fraction(name, "0.5")));
    team.assert_reserved_for(&halves.each_ref());

    team.start(with_spec(whole("whole"), json!({"priorityClassName": "build-preemptible"})));
    assert_eq!(team.reservations(), Vec::<Value>::new(), "a kubelet would have refused the pod");
    assert_eq!(team.list("pods").iter().map(name_of).collect::<Vec<_>>(), ["whole"]);

    let urgent = team.start(with_spec(fraction("urgent", "0.5"), json!({"priorityClassName": "urgent"})));
    team.assert_reserved_for(&[&urgent]);
    assert_eq!(team.list("pods").iter().map(name_of).collect::<Vec<_>>(), ["urgent"]);
    team.finish();
}

#[test]
fn device_claims_are_allocated_shared_and_freed() {
    let team = Team::new("claims");
    team.add_node("kwok-dra", 0);
    team.submit(&parse_yaml(
        "
{apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: gpu.nvidia.com}, spec: {}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: kwok-dra}
spec:
  driver: gpu.nvidia.com
  nodeName: kwok-dra
  pool: {name: kwok-dra, generation: 1, resourceSliceCount: 1}
  # The scheduler counts a GPU for each pod of a shared claim.
  devices: [{name: gpu-0}, {name: gpu-1}, {name: gpu-2}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: own}
spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.nvidia.com}}]}}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: shared, labels: {kai.scheduler/queue: default-queue}}
spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.nvidia.com}}]}}",
    ));
    let claiming = |name, field: &str, source| {
        with_spec(pod(name, json!({})), json!({"resourceClaims": [{"name": "gpu", field: source}]}))
    };
    let claim_of =
        |pod: &Value| team.find("resourceclaim", text(&pod["status"]["resourceClaimStatuses"][0]["resourceClaimName"]));
    let device = |claim: &Value| text(&claim["status"]["allocation"]["devices"]["results"][0]["device"]).to_owned();
    let users = |claim: &Value| {
        items(&claim["status"]["reservedFor"]).iter().map(|user| user["uid"].clone()).collect::<Vec<_>>()
    };

    let first = team.start(claiming("first", "resourceClaimTemplateName", "own"));
    let sharers = ["a", "b"].map(|name| team.start(claiming(name, "resourceClaimName", "shared")));
    let (own, shared) = (claim_of(&first), team.find("resourceclaim", "shared"));
    assert_eq!(users(&own), [uid_of(&first)]);
    assert_eq!(users(&shared), sharers.each_ref().map(uid_of));
    let devices = [device(&own), device(&shared)];
    assert!(devices[0] != devices[1] && devices.iter().all(|device| device.starts_with("gpu-")), "{devices:?}");

    // Kubernetes frees a named claim after its last pod only if it has the finalizer.
    team.delete("pods", "a b");
    team.wait_for("resourceclaim shared -n claims", "free", |claim| claim["status"]["allocation"].is_null());
    team.finish();
    team.run("kubectl delete resourceslice/kwok-dra deviceclass/gpu.nvidia.com --ignore-not-found");
}

#[test]
fn volumes_are_provisioned_or_picked_on_the_selected_node() {
    let team = Team::new("volumes");
    team.add_node("kwok-1", 1);
    team.add_node("kwok-2", 1);
    team.submit(&read_yaml("deploy/examples/binder/add-ons/static-volumes-role.yaml"));
    let class = |name, provisioner| {
        let metadata = json!({"name": name});
        json!({"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": metadata, "provisioner": provisioner, "volumeBindingMode": "WaitForFirstConsumer"})
    };
    let claim = |class| {
        let spec = json!({"storageClassName": class, "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
        json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": class}, "spec": spec})
    };
    let volume = |class, node: &str| {
        let term = json!({"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "In", "values": [node]}]});
        let spec = json!({
            "storageClassName": class,
            "accessModes": ["ReadWriteOnce"],
            "capacity": {"storage": "1Gi"},
            "local": {"path": "/disk"},
            "nodeAffinity": {"required": {"nodeSelectorTerms": [term]}},
        });
        json!({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": class}, "spec": spec})
    };
    let user = |claim| {
        with_spec(
            fraction(claim, "0.5"),
            json!({"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": claim}}]}),
        )
    };

    team.submit(&[class("local", "kubernetes.io/no-provisioner"), volume("local", "kwok-2"), claim("local")]);
    let local = team.start(user("local"));
    assert_eq!(local["spec"]["nodeName"], "kwok-2");
    assert_eq!(team.find("pvc", "local")["spec"]["volumeName"], "local");

    // The test plays the provisioner.
    team.submit(&[class("made", "disks.example.com"), claim("made"), user("made")]);
    let selected =
        |claim: &Value| text(&claim["metadata"]["annotations"]["volume.kubernetes.io/selected-node"]).to_owned();
    let asked = team.wait_for("pvc made -n volumes", "a selected node", |claim| !selected(claim).is_empty());
    assert_eq!(team.find("pod", "made")["spec"]["nodeName"], Value::Null);
    let reference = json!({"namespace": team.namespace, "name": "made", "uid": uid_of(&asked)});
    team.submit(&[with_spec(volume("made", &selected(&asked)), json!({"claimRef": reference}))]);
    let made = team.running("made");
    assert_eq!(made["spec"]["nodeName"], selected(&asked));
    team.assert_reserved_for(&[&local, &made]);
    team.finish();
}

#[test]
fn containers_on_a_real_kubelet_see_their_device() {
    let team = Team::new("real");
    let sharers = ["a", "b"].map(|name| team.start(on_the_real_node(fraction(name, "0.5"))));
    assert_eq!(groups(&sharers[0]), groups(&sharers[1]));
    for sharer in &sharers {
        let environment = team.environment_of(sharer);
        assert!(environment.contains(&format!("NVIDIA_VISIBLE_DEVICES={GPU}\n")), "{environment}");
        assert!(environment.contains("GPU_PORTION=0.50\n"), "{environment}");
    }
    team.assert_reserved_for(&sharers.each_ref());
    assert!(team.environment_of(&team.start(on_the_real_node(whole("whole")))).contains("HOSTNAME=whole\n"));
    team.finish();
}
