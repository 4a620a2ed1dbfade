//! Installing and uninstalling.

use std::collections::BTreeSet;

use e2e::{Value, items, name_of, repo_path, text, uid_of};

use super::examples;
use super::machine::Node;
use crate::charts::CHARTS;

/// Enforces the `restricted` Pod Security level.
pub const NAMESPACE: &str = "controllers";

/// Installs or upgrades a release from the checkout, and waits for it.
pub fn install(node: &Node, release: &str, chart: &str, options: &str) {
    install_from(node, release, repo_path(format!("deploy/charts/{chart}")).to_str().unwrap(), options);
}

fn install_from(node: &Node, release: &str, chart: &str, options: &str) {
    let mut words = vec!["helm", "upgrade", "--install", release, chart, "--namespace", NAMESPACE, "--wait"];
    words.extend(options.split_whitespace());
    node.run_with(&words, "");
}

pub fn uninstall(node: &Node, releases: &[&str]) {
    node.run(&format!("helm uninstall --namespace {NAMESPACE} {}", releases.join(" ")));
    // Helm's own --wait can return while pods are left.
    for release in releases {
        pods_of(node, release, 0);
    }
}

pub fn pods_of(node: &Node, release: &str, count: usize) -> Vec<Value> {
    node.ready_pods(NAMESPACE, &format!("app.kubernetes.io/instance={release}"), count)
}

/// The binder's reservation pods need the runtime that brings the stand-in for NVML.
fn options(chart: &str) -> &'static str {
    if chart == "binder" { "--set reservation.runtimeClassName=nvidia" } else { "" }
}

/// From an archive outside the checkout. The examples stay behind.
pub fn install_each_alone(node: &Node) {
    examples::stand_in_for_images(node);
    // The DRA driver's chart would bring it.
    node.run(&format!("kubectl create serviceaccount compute-domain-daemon-service-account --namespace {NAMESPACE}"));
    for chart in CHARTS {
        node.run_with(&["helm", "package", repo_path(format!("deploy/charts/{chart}")).to_str().unwrap()], "");
        let archive = format!("{chart}-{}.tgz", env!("CARGO_PKG_VERSION"));
        install_from(node, chart, &archive, options(chart));
        examples::apply(node, chart);
        examples::wait_until_reconciled(node, chart);
        uninstall(node, &[chart]);
    }
}

/// From the checkout, over the CRDs that the first releases left.
pub fn install_together(node: &Node) {
    std::thread::scope(|scope| {
        for chart in CHARTS {
            scope.spawn(move || {
                let extras = "--set replicaCount=2,metrics.enabled=true,dashboard.enabled=true \
                              --set podDisruptionBudget.enabled=true,networkPolicy.enabled=true";
                install(node, chart, chart, &format!("{extras} {}", options(chart)));
                examples::wait_until_ready(node, chart);
            });
        }
    });
    examples::give_each_work(node, "together");

    node.run("kubectl create rolebinding viewer --clusterrole view --user viewer");
    node.run("kubectl create rolebinding editor --clusterrole edit --user editor");
    let can = |user, verb, kind| node.try_run(&["kubectl", "auth", "can-i", verb, kind, "--as", user], "").is_ok();
    for kind in ["computedomains", "nemocustomizers", "compoundainimdeployments", "bindrequests"] {
        let rights = [can("viewer", "list", kind), can("viewer", "create", kind), can("editor", "create", kind)];
        assert_eq!(rights, [true, false, kind != "bindrequests"], "{kind}");
    }
}

pub fn uninstalling_leaves_workloads(node: &Node) {
    let before = workloads(node);
    assert!(before.iter().any(|line| line.starts_with("Pod gpu-reservation-")), "{before:#?}");
    uninstall(node, &CHARTS);
    assert_eq!(node.run(&format!("kubectl get pods,deployments --namespace {NAMESPACE} --output name")), "");
    assert_eq!(workloads(node), before);
    assert!(super::serving::ask(node).contains("VERSION=2\n"));
}

/// Users' objects and what runs for them, each with all that a deletion or a restart would change.
fn workloads(node: &Node) -> BTreeSet<String> {
    let kinds = "pods,daemonsets,bindrequests,computedomains,nemocustomizers,compoundainimdeployments";
    let list = node.get(&format!("{kinds} --all-namespaces --field-selector metadata.namespace!={NAMESPACE}"));
    let staying = items(&list["items"]).iter().filter(|object| object["metadata"]["deletionTimestamp"].is_null());
    staying.map(|object| format!("{} {} {}", text(&object["kind"]), name_of(object), identity(object))).collect()
}

/// Changes when a pod is replaced or one of its containers restarts.
pub fn identity(pod: &Value) -> String {
    let containers = items(&pod["status"]["containerStatuses"]).iter().map(|status| text(&status["containerID"]));
    format!("{} {:?}", uid_of(pod), containers.collect::<Vec<_>>())
}
