//! One test's namespace and nodes, and its jobs as a user writes them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;

use e2e::{Value, condition, items, json, name_of, text};
use parking_lot::{Mutex, MutexGuard};

use super::RELEASE;
use super::cluster::{Binder, Kai, REAL_NODE_TAINT, RESERVATIONS};
use crate::binder::admission::variables;
use crate::binder::fixture::{DEVICE, GROUP_LABEL, merged};
use crate::node::machine::patiently;
use crate::peers::kwok;

/// KAI takes long to install, so tests take turns on one cluster. It ends with this process.
static SHARED: Mutex<Option<Kai>> = Mutex::new(None);

pub struct Team {
    kai: MutexGuard<'static, Option<Kai>>,
    pub namespace: &'static str,
}

impl Deref for Team {
    type Target = Kai;

    fn deref(&self) -> &Kai {
        self.kai.as_ref().unwrap()
    }
}

impl Team {
    /// Beside our binder, on a cluster without jobs.
    pub fn new(namespace: &'static str) -> Self {
        Self::beside(RELEASE, namespace)
    }

    pub fn beside(release: &'static str, namespace: &'static str) -> Self {
        let mut kai = SHARED.lock();
        kai.take_if(|kai| kai.release != release);
        kai.get_or_insert_with(|| Kai::install("kai", release, Binder::Ours));
        let team = Self { kai, namespace };
        team.run(&format!("kubectl create namespace {namespace}"));
        team.wait_for(&format!("serviceaccount default -n {namespace}"), "exists", |_| true);
        team
    }

    pub fn add_node(&self, name: &str, gpus: u32) {
        kwok::add_node(self, name, gpus);
    }

    pub fn submit(&self, objects: &[Value]) {
        self.apply(self.namespace, &json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string());
    }

    /// Submits the pod, and returns it once it runs.
    pub fn start(&self, pod: Value) -> Value {
        self.submit(std::slice::from_ref(&pod));
        self.running(name_of(&pod))
    }

    pub fn running(&self, name: &str) -> Value {
        let is_ready = |pod: &Value| condition(pod, "Ready")["status"] == "True";
        self.wait_for(&format!("pod {name} -n {}", self.namespace), "running", is_ready)
    }

    pub fn list(&self, kind: &str) -> Vec<Value> {
        items(&self.get(&format!("{kind} -n {}", self.namespace))["items"]).to_vec()
    }

    pub fn find(&self, kind: &str, name: &str) -> Value {
        self.get(&format!("{kind} {name} -n {}", self.namespace))
    }

    pub fn delete(&self, kind: &str, names: &str) {
        self.run(&format!("kubectl delete {kind} {names} -n {}", self.namespace));
    }

    /// KWOK starts a pod without looking at its ConfigMaps.
    pub fn variables(&self, pod: &Value) -> BTreeMap<String, String> {
        variables(pod, &self.list("configmaps"))
    }

    pub fn devices(&self, pod: &Value) -> BTreeSet<String> {
        self.variables(pod)["NVIDIA_VISIBLE_DEVICES"].split(',').map(str::to_owned).collect()
    }

    pub fn reservations(&self) -> Vec<Value> {
        items(&self.get(&format!("pods -n {RESERVATIONS}"))["items"]).to_vec()
    }

    /// Waits until there is one reservation for each group of these pods and no other, and checks that it holds the
    /// device that they were given.
    pub fn assert_reserved_for(&self, pods: &[&Value]) {
        let wanted: BTreeSet<_> = pods.iter().flat_map(|pod| groups(pod)).collect();
        let reservations = patiently(&format!("reservations for exactly {wanted:?}"), || {
            let reservations = self.reservations();
            let mut held: Vec<_> = reservations.iter().flat_map(groups).collect();
            held.sort();
            if held.iter().eq(&wanted) { Ok(reservations.clone()) } else { Err(format!("{held:?}")) }
        });
        for pod in pods {
            let own = reservations.iter().filter(|held| groups(held).is_subset(&groups(pod)));
            assert!(own.clone().all(|held| held["spec"]["nodeName"] == pod["spec"]["nodeName"]));
            let held = own.map(|held| text(&held["metadata"]["annotations"][DEVICE]).to_owned()).collect();
            assert_eq!(self.devices(pod), held, "{}", name_of(pod));
        }
    }

    /// Deletes the jobs and nodes, and checks that no GPU stays reserved.
    pub fn finish(&self) {
        self.delete("jobs,pods", "--all");
        self.assert_reserved_for(&[]);
        self.run("kubectl delete nodes --selector type=kwok");
    }
}

impl Drop for Team {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.kai.take();
        }
    }
}

/// The shared GPUs that a pod is labelled with.
pub fn groups(pod: &Value) -> BTreeSet<&str> {
    let labels = pod["metadata"]["labels"].as_object().into_iter().flatten();
    labels.filter(|(key, _)| key.starts_with(GROUP_LABEL)).map(|(_, group)| text(group)).collect()
}

/// A pod in KAI's default queue. Annotations such as `gpu-fraction` ask for a share of a GPU.
pub fn pod(name: &str, annotations: Value) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": name, "labels": {"kai.scheduler/queue": "default-queue"}, "annotations": annotations},
        "spec": {"schedulerName": "kai-scheduler", "containers": [{"name": "main", "image": "localhost/server:1"}]},
    })
}

pub fn fraction(name: &str, portion: &str) -> Value {
    pod(name, json!({"gpu-fraction": portion}))
}

pub fn two_fractions(name: &str, portion: &str) -> Value {
    pod(name, json!({"gpu-fraction": portion, "gpu-fraction-num-devices": "2"}))
}

pub fn whole(name: &str) -> Value {
    let mut pod = pod(name, json!({}));
    pod["spec"]["containers"][0]["resources"] = json!({"limits": {"nvidia.com/gpu": 1}});
    pod
}

pub fn with_spec(pod: Value, spec: Value) -> Value {
    merged(pod, json!({"spec": spec}))
}

pub fn on_the_real_node(pod: Value) -> Value {
    let toleration = json!({"key": REAL_NODE_TAINT, "operator": "Exists"});
    with_spec(pod, json!({"nodeSelector": {"kubernetes.io/hostname": "node-1"}, "tolerations": [toleration]}))
}

/// A Job of such pods, which start together. It fails if one of them is lost.
pub fn job(pod: Value, size: usize) -> Value {
    let mut template = with_spec(pod, json!({"restartPolicy": "Never"}));
    let name = template["metadata"]["name"].take();
    json!({
        "apiVersion": "batch/v1",
        "kind": "Job",
        "metadata": {"name": name, "annotations": {"kai.scheduler/batch-min-member": size.to_string()}},
        "spec": {
            "parallelism": size,
            "completions": size,
            "backoffLimit": 0,
            "template": {"metadata": template["metadata"], "spec": template["spec"]},
        },
    })
}
