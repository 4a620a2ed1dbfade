//! Four real daemons from the DaemonSet that we render, under the CRDs and roles of NVIDIA's own chart.

use std::collections::BTreeSet;
use std::process::Command;

use e2e::{Cluster, Controller, Value, items, json, name_of, read_yaml, text};

use super::daemon::Daemon;
use super::{MAIN, Release, V0_4, V25_12, output};
use crate::compute_domain::fixture::*;
use crate::compute_domain::stand_in::known_gates;

const WITHOUT_CLIQUES: &str = "ComputeDomainCliques=false";

#[tokio::test]
async fn daemons_of_v25_12() {
    live_and_end(V25_12, &["", WITHOUT_CLIQUES]).await;
}

#[tokio::test]
async fn daemons_of_v0_4() {
    live_and_end(V0_4, &["", WITHOUT_CLIQUES]).await;
}

#[tokio::test]
async fn daemons_of_the_newest_source() {
    live_and_end(MAIN, &["ConsumableShares=true"]).await;
}

#[test]
fn the_stand_in_knows_the_same_gates_as_each_daemon() {
    for release in [V25_12, V0_4, MAIN] {
        let daemon = || Command::new(release.file("compute-domain-daemon"));
        let help = output(daemon().env_clear().arg("--help"));
        let listed = help.split_whitespace().filter_map(|word| word.strip_suffix("=true|false"));
        assert_eq!(listed.collect::<BTreeSet<_>>(), known_gates(&release.image()), "{}", release.tag);

        let refusal = daemon().env_clear().env("FEATURE_GATES", "Unheard=false").arg("check").output().unwrap();
        let said = String::from_utf8_lossy(&refusal.stderr);
        assert!(!refusal.status.success() && said.contains("unrecognized feature gate"), "{said}");
    }
}

async fn live_and_end(release: Release, gates: &[&str]) {
    let cluster = Cluster::fresh_without(&["ComputeDomain", CLIQUE]).await;
    for crd in read_yaml(release.file("chart/crds")) {
        cluster.create(&crd).await;
    }
    for gates in gates {
        let mut controller = in_place_of_nvidias(&cluster, release, gates).await;
        one_job(&cluster, &mut controller, release, *gates != WITHOUT_CLIQUES).await;
    }
}

async fn in_place_of_nvidias(cluster: &Cluster, release: Release, gates: &str) -> Controller {
    let mut rights = release.chart(&[]);
    rights.retain(|object| object["kind"] == "ServiceAccount" || text(&object["kind"]).contains("Role"));
    let subjects = rights.iter_mut().filter_map(|object| object.get_mut("subjects")?.as_array_mut()).flatten();
    for subject in subjects.filter(|subject| text(&subject["name"]).ends_with("-controller")) {
        subject["name"] = json!(NAME);
    }
    let launch = cluster.controller(NAME).env("IMAGE_NAME", release.image()).env("FEATURE_GATES", gates);
    let launch = launch.edit_role(|ours| {
        ours.retain(|object| object["kind"] == "ServiceAccount");
        ours.extend(rights);
    });
    launch.start().await
}

async fn one_job(cluster: &Cluster, controller: &mut Controller, release: Release, with_cliques: bool) {
    let domain = Domain::create(cluster, "job", 4).await;
    let start = async |node, clique| Daemon::start(cluster, release, &domain, node, clique).await;
    let (mut first, mut second) = (start("node-1", "a.0").await, start("node-2", "a.0").await);
    let (mut apart, mut without_fabric) = (start("node-3", "a.1").await, start("node-4", "").await);
    let ready = wait_status(&domain, "Ready", &[&first, &second, &apart, &without_fabric]).await;
    let place = |node: &Value| json!([node["cliqueID"], node["index"].as_i64().unwrap_or(0)]);
    let places: Value = sorted_nodes(&ready).iter().map(place).collect();
    assert_eq!(places, json!([["a.0", 0], ["a.0", 1], ["a.1", 0], ["", -1]]));
    assert_eq!(domain.labelled(CLIQUE).await.len(), if with_cliques { 2 } else { 0 });
    first.wait_for_peers(&[&first, &second]).await;
    apart.wait_for_peers(&[&apart]).await;
    let imex = first.imex();
    controller.assert_at_rest().await;

    // A lost node cannot take back its entry. Kubernetes marks its pod, and deletes it much later.
    second.kill();
    cluster.set_pod_ready(DRIVER, name_of(&second.pod), false).await;
    wait_status(&domain, "NotReady", &[&first, &second, &apart, &without_fabric]).await;
    cluster.delete_now("Pod", DRIVER, name_of(&second.pod)).await;
    wait_status(&domain, "NotReady", &[&first, &apart, &without_fabric]).await;
    first.wait_for_peers(&[&first]).await;

    let mut second = start("node-2", "a.0").await;
    wait_status(&domain, "Ready", &[&first, &second, &apart, &without_fabric]).await;
    first.wait_for_peers(&[&first, &second]).await;

    // The job leaves one node, whose daemon takes back its own entry.
    label_node(cluster, "node-3", None).await;
    assert!(apart.stop(cluster).await.success());
    wait_status(&domain, "NotReady", &[&first, &second, &without_fabric]).await;
    assert_eq!(first.imex(), imex, "nvidia-imex was restarted");
    domain.assert_undisturbed(&first.pod).await;

    domain.delete().await;
    for daemon in [&mut first, &mut second, &mut without_fabric] {
        assert!(daemon.stop(cluster).await.success());
    }
    domain.wait_gone().await;
    cluster.wait_for_list(CLIQUE, DRIVER, "the cliques are collected", <[Value]>::is_empty).await;
}

/// NVIDIA's CRD has no conditions, so this is all that a user sees.
async fn wait_status(domain: &Domain, status: &str, members: &[&Daemon]) -> Value {
    let wanted: Vec<_> = members.iter().map(|daemon| daemon.address()).collect();
    let check = |object: &Value| {
        let nodes = sorted_nodes(object);
        object["status"]["status"] == status
            && nodes.iter().map(|node| text(&node["ipAddress"])).eq(wanted.iter().copied())
    };
    domain.wait_for(&format!("{status} with {wanted:?}"), check).await
}

/// Daemons without cliques add their entries at the end.
fn sorted_nodes(domain: &Value) -> Vec<Value> {
    let mut nodes = items(&domain["status"]["nodes"]).to_vec();
    nodes.sort_by_key(|node| text(&node["name"]).to_owned());
    nodes
}
