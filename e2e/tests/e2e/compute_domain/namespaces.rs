//! Namespaces that lack the daemons' ServiceAccount, and what a wrong driver namespace has left behind.

use e2e::{Cluster, Launch, Match, Value, json, namespace_of};

use super::fixture::*;

fn reading_accounts(launch: Launch) -> Launch {
    launch.allow("", "serviceaccounts", &["list", "watch"])
}

fn blind_to_accounts(launch: Launch) -> Launch {
    launch.deny("*", "serviceaccounts")
}

/// A second DaemonSet and daemon template, which cannot start pods.
async fn add_strays(cluster: &Cluster, domain: &Domain) {
    add_daemon_template(cluster, &domain.uid, WRONG, &domain.daemons).await;
    let mut stray = domain.daemon_set().await;
    stray["metadata"] =
        json!({"namespace": WRONG, "name": domain.daemons, "labels": {KEY: domain.uid}, "finalizers": [KEY]});
    stray["status"] = Value::Null;
    cluster.create(&stray).await;
}

async fn wait_no_strays(cluster: &Cluster) {
    for kind in ["DaemonSet", TEMPLATE] {
        cluster.wait_for_list(kind, WRONG, "no stray is left", <[Value]>::is_empty).await;
    }
}

#[tokio::test]
async fn nothing_is_created_until_the_daemons_account_exists() {
    let cluster = Cluster::lease().await;
    let mut controller = reading_accounts(cluster.controller(NAME)).start().await;
    let domain = Domain::create(&cluster, "job", 0).await;
    let waiting = domain.wait_ready("ServiceAccountMissing").await;
    assert!(message(&waiting, "Ready").contains(&format!("{DRIVER}/compute-domain-daemon-service-account")));
    assert_eq!(cluster.wait_for_event(&waiting, "ServiceAccountMissing").await["type"], "Warning");
    controller.assert_at_rest().await;
    assert!(domain.labelled(TEMPLATE).await.is_empty() && domain.labelled("DaemonSet").await.is_empty());

    add_daemon_account(&cluster, DRIVER).await;
    domain.wait_ready("DaemonsReady").await;
    cluster.delete("ServiceAccount", DRIVER, "compute-domain-daemon-service-account").await;
    domain.wait_current("DaemonsCannotStart").await;
    domain.daemon_set().await;
}

#[tokio::test]
async fn under_the_stock_role_a_daemon_set_that_starts_no_pod_is_reported_and_can_be_deleted() {
    let cluster = Cluster::lease().await;
    add_daemon_account(&cluster, DRIVER).await;
    let mut wrong = blind_to_accounts(misplaced(&cluster)).start().await;
    let domain = Domain::set_up(&cluster, 1).await;
    label_node(&cluster, "node-1", Some(&domain.uid)).await;
    let stuck = domain.wait_current("DaemonsCannotStart").await;
    assert!(message(&stuck, "DaemonSetCurrent").contains(&format!("{WRONG}/compute-domain-daemon-service-account")));
    assert_eq!(wrong.proxy().matching(&Match::new("*", "serviceaccounts")).len(), 1);
    wrong.assert_at_rest().await;
    wrong.terminate().await;

    let launch = also_in(cluster.controller(NAME).env("ADDITIONAL_NAMESPACES", WRONG), WRONG);
    let _right = blind_to_accounts(launch).start().await;
    cluster.delete("DaemonSet", WRONG, &domain.daemons).await;
    wait_no_strays(&cluster).await;
    assert_eq!(namespace_of(&domain.join("node-1", Some("")).await), DRIVER);
    domain.wait_ready("DaemonsReady").await;
    domain.wait_current("Current").await;
}

#[tokio::test]
async fn strays_go_once_their_namespace_is_given_and_no_daemon_is_disturbed() {
    let (cluster, controller) = start().await;
    let busy = Domain::set_up(&cluster, 1).await;
    let pod = busy.join("node-1", Some("")).await;
    controller.terminate().await;
    add_strays(&cluster, &busy).await;
    // This one was made during the mistake, so its only DaemonSet is a stray.
    let late = Domain::create(&cluster, "late", 0).await;
    add_daemon_template(&cluster, &late.uid, WRONG, "late").await;
    add_old_daemon_set(&cluster, &late.uid, WRONG, "late", "late").await;

    let launch = also_in(cluster.controller(NAME).env("ADDITIONAL_NAMESPACES", WRONG), WRONG);
    let mut controller = reading_accounts(launch).start().await;
    wait_no_strays(&cluster).await;
    for domain in [&busy, &late] {
        domain.wait_ready("DaemonsReady").await;
        domain.wait_current("Current").await;
        domain.daemon_set().await;
    }
    controller.assert_at_rest().await;
    busy.assert_undisturbed(&pod).await;
}

#[tokio::test]
async fn a_job_is_served_beside_strays_that_are_reported_and_a_stray_template_can_be_deleted() {
    let (cluster, mut controller) = start().await;
    let domain = Domain::set_up(&cluster, 2).await;
    domain.join("node-1", Some("")).await;
    add_strays(&cluster, &domain).await;
    let reported = domain.wait_current("UnmanagedNamespace").await;
    let said = message(&reported, "DaemonSetCurrent");
    assert!(said.contains(WRONG) && said.contains("--additional-namespaces"), "{said}");
    domain.join("node-2", Some("")).await;
    domain.wait_ready("DaemonsReady").await;
    controller.assert_at_rest().await;

    cluster.delete(TEMPLATE, WRONG, &domain.daemons).await;
    cluster.wait_gone(TEMPLATE, WRONG, &domain.daemons).await;
    domain.wait_current("Current").await;
}

#[tokio::test]
async fn a_daemon_set_made_again_under_a_job_goes_to_the_namespace_of_its_pods() {
    let (cluster, controller) = start().await;
    let domain = Domain::set_up(&cluster, 1).await;
    let pod = domain.join("node-1", Some("")).await;
    controller.terminate().await;
    set_finalizers(&cluster, &domain.daemon_set().await, &[]).await;
    cluster.delete_with("DaemonSet", DRIVER, &domain.daemons, &json!({"propagationPolicy": "Orphan"})).await;
    cluster.wait_gone("DaemonSet", DRIVER, &domain.daemons).await;

    add_daemon_account(&cluster, "later").await;
    let launch = cluster.controller(NAME).env("NAMESPACE", "later").env("ADDITIONAL_NAMESPACES", DRIVER);
    let _moved = also_in(launch, "later").start().await;
    cluster
        .wait_for("DaemonSet", DRIVER, &domain.daemons, "has the pod", |set| set["status"]["numberReady"] == 1)
        .await;
    assert_eq!(domain.labelled("DaemonSet").await.len(), 1);
    domain.assert_undisturbed(&pod).await;
}
