//! Deleting a domain.

use e2e::{Match, Value, json, name_of};

use super::fixture::*;

#[tokio::test]
async fn teardown_deletes_then_frees_the_nodes_then_releases_and_waits_for_no_pod() {
    let (cluster, controller) = start().await;
    let domain = Domain::set_up(&cluster, 1).await;
    let before = cluster.add_node("node-1").await;
    let pod = domain.join("node-1", Some("a")).await;
    domain.register(DRIVER, "a", &[entry(&pod, "a", 0, "Ready")]).await;
    domain.wait_ready("DaemonsReady").await;
    controller.settle().await;
    controller.clear_requests();

    domain.delete().await;
    domain.wait_gone().await;
    // The DaemonSet controller may write the DaemonSet's status in between.
    let writes: Vec<_> = controller.writes().into_iter().filter(|write| write.status != 409).collect();
    assert_eq!(
        writes.iter().map(|write| write.summary()).collect::<Vec<_>>(),
        [
            "delete resourceclaimtemplates",
            "delete resourceclaimtemplates",
            "delete daemonsets",
            "update nodes",
            "update resourceclaimtemplates",
            "update resourceclaimtemplates",
            "update daemonsets",
            "update computedomains",
        ]
    );
    for write in &writes {
        let guard = if write.verb == "delete" { "/preconditions/uid" } else { "/metadata/resourceVersion" };
        assert!(write.body.pointer(guard).is_some_and(Value::is_string), "{write}");
    }
    let after = cluster.get("Node", "", "node-1").await;
    for field in ["/metadata/labels", "/spec", "/status"] {
        assert_eq!(after.pointer(field), before.pointer(field));
    }
    // No kubelet finishes the pod's deletion here, as on a dead node.
    let collected = |pod: &Value| pod["metadata"]["deletionTimestamp"].is_string();
    cluster.wait_for("Pod", DRIVER, name_of(&pod), "collected", collected).await;
}

#[tokio::test]
async fn doubled_or_half_made_children_never_block_deletion() {
    let (cluster, mut controller) = start().await;
    let doubled = Domain::set_up(&cluster, 0).await;
    let crash = controller.kill_after(Match::new("create", "resourceclaimtemplates"));
    let half_made = Domain::create(&cluster, "half-made", 0).await;
    controller.wait_exit().await;
    crash.lift();
    assert_eq!((half_made.labelled(TEMPLATE).await.len(), half_made.labelled("DaemonSet").await.len()), (1, 0));
    add_daemon_template(&cluster, &doubled.uid, DRIVER, "second").await;
    add_old_daemon_set(&cluster, &doubled.uid, DRIVER, "second", "second").await;

    doubled.delete().await;
    half_made.delete().await;
    controller.start().await;
    doubled.wait_gone().await;
    half_made.wait_gone().await;
}

#[tokio::test]
async fn a_foreign_finalizer_on_one_child_holds_the_domain_but_no_other_child() {
    let (cluster, mut controller) = start().await;
    let domain = Domain::set_up(&cluster, 0).await;
    label_node(&cluster, "node-1", Some(&domain.uid)).await;
    let channel =
        set_finalizers(&cluster, &cluster.get(TEMPLATE, TEAM, "job").await, &[KEY, "example.com/backup"]).await;

    domain.delete().await;
    let blocked = domain.wait_ready("TeardownBlocked").await;
    assert_eq!(message(&blocked, "Ready"), "ResourceClaimTemplate team/job is held by example.com/backup");
    assert_eq!(cluster.wait_for_event(&blocked, "TeardownBlocked").await["type"], "Warning");
    assert!(domain.labelled("DaemonSet").await.is_empty() && domain.labelled("Node").await.is_empty());
    assert_eq!(cluster.get(TEMPLATE, TEAM, "job").await["metadata"]["finalizers"], json!(["example.com/backup"]));
    controller.assert_at_rest().await;

    set_finalizers(&cluster, &channel, &[]).await;
    domain.wait_gone().await;
}

#[tokio::test]
async fn a_foreign_finalizer_on_the_domain_stays_and_is_named() {
    let (cluster, mut controller) = start().await;
    let mut manifest = manifest("job", "job", 0);
    manifest["metadata"]["finalizers"] = json!(["example.com/backup"]);
    let domain = Domain::from(&cluster, &manifest).await;
    domain.wait_ready("DaemonsReady").await;
    domain.delete().await;
    let held = domain.wait_ready("TeardownBlocked").await;
    assert_eq!(held["metadata"]["finalizers"], json!(["example.com/backup"]));
    assert!(message(&held, "Ready").ends_with("example.com/backup"));
    assert!(domain.labelled(TEMPLATE).await.is_empty());
    cluster.wait_for_event(&held, "TeardownBlocked").await;
    controller.assert_at_rest().await;
}

#[tokio::test]
async fn children_and_nodes_that_the_watches_have_not_shown_are_removed_too() {
    let (cluster, controller) = start().await;
    let domain = Domain::set_up(&cluster, 0).await;
    for resource in ["daemonsets", "resourceclaimtemplates", "nodes"] {
        controller.proxy().hold_watches(resource);
    }
    add_daemon_template(&cluster, &domain.uid, DRIVER, "second").await;
    add_old_daemon_set(&cluster, &domain.uid, DRIVER, "second", "second").await;
    label_node(&cluster, "node-1", Some(&domain.uid)).await;
    domain.delete().await;
    domain.wait_gone().await;
}

#[tokio::test]
async fn a_node_that_passes_to_another_domain_during_teardown_keeps_its_new_label() {
    let (cluster, controller) = start().await;
    let (leaving, next) = (Domain::set_up(&cluster, 0).await, Domain::create(&cluster, "next", 0).await);
    label_node(&cluster, "node-1", Some(&leaving.uid)).await;
    let pause = controller.proxy().hold(Match::new("update", "nodes"));
    leaving.delete().await;
    pause.wait_for_hits(1).await;
    label_node(&cluster, "node-1", Some(&next.uid)).await;
    pause.lift();
    leaving.wait_gone().await;
    assert_eq!(next.labelled("Node").await.len(), 1);
}

#[tokio::test]
async fn a_node_that_cannot_be_freed_holds_the_domain_and_is_named() {
    let (cluster, controller) = start().await;
    let domain = Domain::set_up(&cluster, 0).await;
    label_node(&cluster, "node-1", Some(&domain.uid)).await;
    let refusal = controller.proxy().fail(Match::new("update", "nodes"), 403);
    domain.delete().await;
    assert!(message(&domain.wait_ready("TeardownBlocked").await, "Ready").contains("Node node-1"));
    refusal.lift();
    domain.wait_gone().await;
}

#[tokio::test]
async fn nodes_that_time_out_are_reported_early_and_keep_no_other_node_labelled() {
    let (cluster, mut controller) = start().await;
    let domain = Domain::set_up(&cluster, 0).await;
    controller.terminate().await;
    // Without the account, the DaemonSet controller makes no pods for all these nodes.
    cluster.delete("ServiceAccount", DRIVER, "compute-domain-daemon-service-account").await;
    for node in (0..20).map(|number| format!("node-{number:02}")).chain(["well".to_owned()]) {
        label_node(&cluster, &node, Some(&domain.uid)).await;
    }
    let time_outs = controller.proxy().fail(Match::new("update", "nodes").when(|write| write.name != "well"), 504);
    controller.clear_requests();
    domain.delete().await;
    controller.start().await;
    cluster.wait_for_event(&domain.object, "TeardownBlocked").await;
    let writes = controller.writes();
    let before_the_report = writes.iter().take_while(|write| write.body["reason"] != "TeardownBlocked");
    assert!(before_the_report.filter(|write| write.resource == "nodes").count() < 20);
    cluster.wait_for("Node", "", "well", "freed", |node| node["metadata"]["labels"][KEY].is_null()).await;

    time_outs.lift();
    domain.wait_gone().await;
}
