//! KAI, installed from its own chart on the test node. Its operator runs the other programs as pods, under their own
//! roles and inside the node's network namespace.

use std::ops::Deref;

use e2e::{Value, items, json, name_of, parse_yaml, repo_path, text};

use crate::node::machine::{Node, patiently};
use crate::peers::images::{self, OUR_TAG};
use crate::peers::{kwok, peer};

pub const NAMESPACE: &str = "kai-scheduler";
pub const RESERVATIONS: &str = "kai-resource-reservation";
/// Keeps jobs, whose images do not exist, off the real node.
pub const REAL_NODE_TAINT: &str = "example.com/real";
const PROGRAMS: [&str; 7] =
    ["operator", "admission", "podgrouper", "podgroupcontroller", "queuecontroller", "scheduler", "binder"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Binder {
    Ours,
    Kais,
}

/// Has no node for jobs until [`kwok::add_node`] adds one. Other programs reach it through [`Node::try_run`].
pub struct Kai {
    node: Node,
    pub release: &'static str,
}

impl Deref for Kai {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.node
    }
}

impl Kai {
    /// Starts a node of this name, and installs a release such as `v0.17.0` on it.
    pub fn install(name: &str, release: &'static str, binder: Binder) -> Self {
        Self::install_on(Node::start_as(name), release, binder)
    }

    pub fn install_on(node: Node, release: &'static str, binder: Binder) -> Self {
        let programs = PROGRAMS.map(|program| (program, peer(&format!("kai-{release}/{program}"))));
        let kai = Self { node, release };
        kwok::start(&kai);
        kai.run(&format!("kubectl taint node node-1 {REAL_NODE_TAINT}:NoSchedule"));
        for (program, path) in programs {
            images::import_program(&kai, &path, &format!("localhost/kai/{program}:{release}"));
        }
        images::import_ours(&kai, &["binder", "gpu-reservation-agent"]);
        // Both binders use our agent.
        let agent = format!("localhost/gpu-reservation-agent:{OUR_TAG} localhost/kai/resourcereservation:{release}");
        kai.run(&format!("ctr --namespace k8s.io images tag {agent}"));

        kai.upgrade("");
        kai.use_binder(binder);
        kai.wait_until_up();
        kai
    }

    pub fn wait_until_up(&self) {
        for app in ["admission", "pod-grouper", "podgroup-controller", "queue-controller", "kai-scheduler-default"] {
            self.ready_pods(NAMESPACE, &format!("app={app}"), 1);
        }
        self.wait_for_webhooks();
    }

    /// Installs or upgrades KAI's chart, with more options for Helm. That also puts KAI's own binder image back.
    pub fn upgrade(&self, options: &str) {
        let (chart, values) = (peer(&format!("kai-{}/chart", self.release)), repo_path("e2e/node/kai-values.yaml"));
        let rest = format!("--namespace {NAMESPACE} --create-namespace --no-hooks --set global.tag={}", self.release);
        let mut words = vec!["helm", "upgrade", "--install", "kai", chart.to_str().unwrap()];
        words.extend(["--values", values.to_str().unwrap()]);
        words.extend(rest.split_whitespace().chain(options.split_whitespace()));
        self.run_with(&words, "");

        // The chart applies its Config from a hook, whose image is not among the peers.
        let hooks = parse_yaml(&self.run(&format!("helm get hooks kai --namespace {NAMESPACE}")));
        let manifest = hooks.iter().find(|hook| name_of(hook) == "kai-config-manifest").expect("the Config's hook");
        let apply = ["kubectl", "apply", "--server-side", "--force-conflicts", "--filename", "-"];
        self.run_with(&apply, text(&manifest["data"]["kai-config.yaml"]));
    }

    /// Changes the image in KAI's Config, as docs/binder.md says to, and returns the binder's pod once only that runs.
    pub fn use_binder(&self, binder: Binder) -> Value {
        let (repository, tag) = match binder {
            Binder::Ours => ("localhost", OUR_TAG),
            Binder::Kais => ("localhost/kai", self.release),
        };
        let image = json!({"repository": repository, "name": "binder", "tag": tag});
        self.configure(&json!({"binder": {"service": {"image": image}}}));
        let image = format!("{repository}/binder:{tag}");
        let is_it = |pod: &Value| {
            pod["spec"]["containers"][0]["image"] == image && e2e::condition(pod, "Ready")["status"] == "True"
        };
        let is_alone = |list: &Value| matches!(items(&list["items"]), [pod] if is_it(pod));
        self.wait_for(&format!("pods -n {NAMESPACE} -l app=binder"), &image, is_alone)["items"][0].take()
    }

    /// Merges this into the spec of KAI's Config.
    pub fn configure(&self, spec: &Value) {
        let patch = json!({"spec": spec}).to_string();
        self.run_with(&["kubectl", "patch", "configs.kai.scheduler", "kai-config", "--type=merge", "-p", &patch], "");
    }

    /// A webhook's pod is ready some time before its Service leads to it.
    fn wait_for_webhooks(&self) {
        let objects = r#"
apiVersion: v1
kind: Pod
metadata: {name: probe, annotations: {gpu-fraction: "0.5"}}
spec: {schedulerName: kai-scheduler, containers: [{name: main, image: job}]}
---
{apiVersion: scheduling.run.ai/v2alpha2, kind: PodGroup, metadata: {name: probe}, spec: {minMember: 1}}
---
{apiVersion: scheduling.run.ai/v2, kind: Queue, metadata: {name: probe}, spec: {resources: {}}}"#;
        patiently("KAI's webhooks", || {
            let admitted = self.try_run(&["kubectl", "create", "--dry-run=server", "-o=json", "-f", "-"], objects)?;
            if admitted.contains("runai/shared-gpu-configmap") { Ok(()) } else { Err(admitted) }
        });
    }
}

impl Drop for Kai {
    fn drop(&mut self) {
        if std::thread::panicking() {
            for app in ["kai-operator", "kai-scheduler-default", "binder"] {
                let words = ["kubectl", "logs", "--namespace", NAMESPACE, "--tail=40", "-l", &format!("app={app}")];
                let (Ok(log) | Err(log)) = self.try_run(&words, "");
                eprintln!("--- log of {app} ---\n{log}");
            }
        }
    }
}
