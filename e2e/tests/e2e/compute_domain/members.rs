//! `status.nodes`, stale entries and readiness.

use e2e::{Match, Value, items, json, name_of};

use super::fixture::*;

#[tokio::test]
async fn a_domain_turns_ready_as_its_daemons_join_and_back_as_they_leave() {
    let (cluster, mut controller) = start().await;
    let domain = Domain::set_up(&cluster, 2).await;
    let (second, first) = (domain.join("node-2", Some("a")).await, domain.join("node-1", Some("a")).await);
    let entries = [entry(&second, "a", 0, "Ready"), entry(&first, "a", 1, "Ready")];
    domain.register(DRIVER, "a", &entries).await;
    domain.wait_nodes(&[entries[1].clone(), entries[0].clone()]).await;
    domain.wait_ready("DaemonsReady").await;

    // Another order alone is no reason to write.
    cluster.patch_status("ComputeDomain", TEAM, "job", &json!({"nodes": entries.each_ref().map(as_node)})).await;
    controller.assert_at_rest().await;

    domain.leave(&second).await;
    domain.wait_ready("WaitingForNodes").await;
    domain.wait_nodes(&entries[1..]).await;
    assert_eq!(cluster.get(CLIQUE, DRIVER, &domain.clique_name("a")).await["daemons"], json!(entries[1..]));
}

#[tokio::test]
async fn ready_pods_alone_never_make_a_domain_ready() {
    let (cluster, controller) = start().await;
    let domain = Domain::set_up(&cluster, 1).await;
    let changes = cluster.watch("ComputeDomain", TEAM).await;
    let pod = domain.join("node-1", Some("a")).await;
    cluster.wait_for("DaemonSet", DRIVER, &domain.daemons, "one ready", |set| set["status"]["numberReady"] == 1).await;
    domain.register(DRIVER, "a", &[entry(&pod, "a", 0, "NotReady")]).await;
    domain.wait_ready("DaemonsNotReady").await;
    controller.settle().await;
    let seen: Vec<_> = changes.changes().into_iter().map(|(_, domain)| domain["status"]["status"].clone()).collect();
    assert_eq!(seen, ["NotReady"]);
}

#[tokio::test]
async fn a_lost_node_makes_the_domain_not_ready_whatever_its_entry_says() {
    let (cluster, _controller) = start().await;
    let domain = Domain::set_up(&cluster, 0).await;
    let pod = domain.join("node-1", Some("a")).await;
    let entries = [entry(&pod, "a", 0, "Ready")];
    domain.register(DRIVER, "a", &entries).await;
    domain.wait_nodes(&entries).await;

    cluster.set_pod_ready(DRIVER, name_of(&pod), false).await;
    let lost = domain.wait_ready("DaemonsNotReady").await;
    assert!(message(&lost, "Ready").ends_with("1 of 1 nodes: node-1"));
    assert_eq!(lost["status"]["nodes"][0]["status"], "Ready");
    assert_eq!(cluster.wait_for_event(&lost, "DaemonsNotReady").await["type"], "Warning");

    cluster.set_pod_ready(DRIVER, name_of(&pod), true).await;
    domain.wait_ready("DaemonsReady").await;
}

#[tokio::test]
async fn a_node_without_fabric_is_listed_by_its_pod() {
    let (cluster, _controller) = start().await;
    let domain = Domain::set_up(&cluster, 1).await;
    let pod = domain.join("node-1", Some("")).await;
    let mut wanted = entry(&pod, "", 0, "Ready");
    wanted["index"] = json!(-1);
    domain.wait_nodes(&[wanted.clone()]).await;
    domain.wait_ready("DaemonsReady").await;

    cluster.set_pod_ready(DRIVER, name_of(&pod), false).await;
    wanted["status"] = json!("NotReady");
    domain.wait_nodes(&[wanted]).await;
}

#[tokio::test]
async fn daemons_without_cliques_keep_their_entries_under_a_controller_with_cliques() {
    let (cluster, mut controller) = start_with(|launch| launch.arg("--feature-gates=ComputeDomainCliques=false")).await;
    let domain = Domain::set_up(&cluster, 2).await;
    let pods = [domain.join("node-1", None).await, domain.join("node-2", None).await];
    controller.set_args(&[]);
    controller.restart().await;
    let pending = domain.wait_current("UpdatePending").await;
    cluster.wait_for_event(&pending, "UpdatePending").await;

    // Such a daemon replaces the status, and knows no conditions.
    let entries = [entry(&pods[0], "a", 0, "Ready"), entry(&pods[1], "a", 1, "Ready")];
    let status = json!({"nodes": entries.each_ref().map(as_node), "conditions": null});
    cluster.patch_status("ComputeDomain", TEAM, "job", &status).await;
    assert_eq!(domain.wait_ready("DaemonsReady").await["status"]["nodes"], status["nodes"]);

    domain.leave(&pods[0]).await;
    domain.wait_nodes(&entries[1..]).await;
    let events = cluster.events(&pending).await;
    assert_eq!(events.iter().filter(|event| event["reason"] == "UpdatePending").count(), 1);
}

#[tokio::test]
async fn daemons_with_cliques_are_followed_under_a_controller_without() {
    let (cluster, mut controller) = start().await;
    let domain = Domain::set_up(&cluster, 1).await;
    let pod = domain.join("node-1", Some("a")).await;
    controller.set_args(&["--feature-gates=ComputeDomainCliques=false"]);
    controller.restart().await;
    domain.register(DRIVER, "a", &[entry(&pod, "a", 0, "Ready")]).await;
    domain.wait_ready("DaemonsReady").await;
}

#[tokio::test]
async fn an_entry_is_stale_without_a_pod_of_its_own_domain_and_clique() {
    let (cluster, _controller) = start().await;
    let (domain, other) = (Domain::set_up(&cluster, 0).await, Domain::create(&cluster, "other", 0).await);
    let stranger = other.join("node-0", Some("a")).await;
    let (moved, stays) = (domain.join("node-1", Some("b")).await, domain.join("node-2", Some("a")).await);
    let unknown = domain.join("node-3", None).await;

    let current = [entry(&moved, "b", 0, "Ready"), entry(&stays, "a", 7, "Ready"), entry(&unknown, "a", 3, "Ready")];
    domain.register(DRIVER, "b", &current[..1]).await;
    let (first, last) = (entry(&stranger, "a", 0, "Ready"), entry(&moved, "a", 1, "Ready"));
    domain.register(DRIVER, "a", &[first, current[2].clone(), last, current[1].clone()]).await;

    domain.wait_nodes(&current).await;
    let in_order = json!([current[2], current[1]]);
    cluster.wait_for(CLIQUE, DRIVER, &domain.clique_name("a"), "pruned", |clique| clique["daemons"] == in_order).await;
}

#[tokio::test]
async fn a_node_in_two_cliques_is_listed_once() {
    let (cluster, controller) = start().await;
    let domain = Domain::set_up(&cluster, 1).await;
    let pod = domain.join("node-1", None).await;
    let mut earlier = entry(&pod, "b", 0, "NotReady");
    earlier["ipAddress"] = json!("10.9.9.9");
    domain.register(DRIVER, "b", &[earlier]).await;
    let current = [entry(&pod, "a", 0, "Ready")];
    domain.register(DRIVER, "a", &current).await;
    domain.wait_nodes(&current).await;
    assert!(controller.writes().iter().all(|write| write.status != 422));
}

#[tokio::test]
async fn an_entry_whose_pod_the_watch_has_not_shown_yet_stays() {
    for gates in ["ComputeDomainCliques=true", "ComputeDomainCliques=false"] {
        let (cluster, controller) = start_with(|launch| launch.env("FEATURE_GATES", gates)).await;
        let domain = Domain::set_up(&cluster, 1).await;
        controller.proxy().hold_watches("pods");
        let entries = [entry(&domain.join("node-1", Some("a")).await, "a", 0, "Ready")];
        if gates.ends_with("true") {
            domain.register(DRIVER, "a", &entries).await;
        } else {
            cluster.patch_status("ComputeDomain", TEAM, "job", &json!({"nodes": [as_node(&entries[0])]})).await;
        }
        domain.wait_ready("DaemonsReady").await;
        domain.wait_nodes(&entries).await;
        assert!(controller.proxy().matching(&Match::new("update", "computedomaincliques")).is_empty());
    }
}

#[tokio::test]
async fn no_entry_is_removed_while_pods_cannot_be_listed() {
    let (cluster, controller) = start().await;
    let domain = Domain::set_up(&cluster, 0).await;
    let refusal = controller.proxy().fail(Match::new("list", "pods"), 500);
    let stale = json!({"nodeName": "gone", "ipAddress": "10.9.9.9", "cliqueID": "a", "index": 0, "status": "Ready"});
    let clique = domain.register(DRIVER, "a", &[stale]).await;
    refusal.wait_for_hits(2).await;
    assert_eq!(cluster.get(CLIQUE, DRIVER, name_of(&clique)).await, clique);
    assert_eq!(cluster.wait_for_event(&domain.object, "MembersOutdated").await["type"], "Warning");

    refusal.lift();
    let is_empty = |clique: &Value| items(&clique["daemons"]).is_empty();
    cluster.wait_for(CLIQUE, DRIVER, name_of(&clique), "empty, and not deleted", is_empty).await;
}

#[tokio::test]
async fn a_status_too_large_to_store_is_explained_and_recovers() {
    let (cluster, controller) = start().await;
    let domain = Domain::set_up(&cluster, 0).await;
    // Two huge entries stand in for ten thousand.
    for (node, clique) in [("node-1", "a"), ("node-2", "b")] {
        let mut huge = entry(&domain.join(node, Some(clique)).await, clique, 0, "Ready");
        huge["ipAddress"] = json!("1".repeat(800_000));
        domain.register(DRIVER, clique, &[huge]).await;
    }
    let full = domain.wait_ready("StatusTooLarge").await;
    cluster.wait_for_event(&full, "StatusTooLarge").await;
    let refused = Match::new("update", "computedomains/status").when(|write| write.status >= 413);
    assert_eq!(controller.proxy().matching(&refused).len(), 1);

    domain.register(DRIVER, "b", &[]).await;
    assert_eq!(items(&domain.wait_ready("DaemonsReady").await["status"]["nodes"]).len(), 1);
}

#[tokio::test]
async fn daemons_without_cliques_keep_their_entries_when_a_daemon_set_with_cliques_adopts_them() {
    let (cluster, mut controller) = start_with(|launch| launch.arg("--feature-gates=ComputeDomainCliques=false")).await;
    let domain = Domain::set_up(&cluster, 1).await;
    let entries = [entry(&domain.join("node-1", None).await, "a", 0, "Ready")];
    controller.terminate().await;
    cluster.patch_status("ComputeDomain", TEAM, "job", &json!({"nodes": [as_node(&entries[0])]})).await;
    set_finalizers(&cluster, &domain.daemon_set().await, &[]).await;
    cluster.delete_with("DaemonSet", DRIVER, &domain.daemons, &json!({"propagationPolicy": "Orphan"})).await;
    cluster.wait_gone("DaemonSet", DRIVER, &domain.daemons).await;

    controller.set_args(&[]);
    controller.start().await;
    domain.wait_ready("DaemonsReady").await;
    domain.wait_nodes(&entries).await;
}

#[tokio::test]
async fn no_entry_is_removed_while_cliques_cannot_be_listed() {
    let (cluster, mut controller) = start().await;
    let domain = Domain::set_up(&cluster, 1).await;
    let pod = domain.join("node-1", Some("a")).await;
    domain.register(DRIVER, "a", &[entry(&pod, "a", 0, "Ready")]).await;
    domain.wait_ready("DaemonsReady").await;
    let _refused = controller.proxy().fail(Match::new("list", "computedomaincliques"), 500);
    controller.set_args(&["--feature-gates=ComputeDomainCliques=false"]);
    controller.restart().await;
    let pending = domain.wait_current("UpdatePending").await;
    assert_eq!(pending["status"]["nodes"], json!([as_node(&entry(&pod, "a", 0, "Ready"))]));
}

#[tokio::test]
async fn status_writes_that_lose_a_race_come_a_second_apart_too() {
    let (cluster, controller) = start().await;
    let status = || Match::new("update", "computedomains/status");
    let _conflicts = controller.proxy().fail(status().times(2), 409);
    Domain::set_up(&cluster, 0).await;
    let writes = controller.proxy().matching(&status());
    assert!(writes.len() == 3 && writes.windows(2).all(|pair| (pair[1].at - pair[0].at).as_secs() >= 1));
}

#[tokio::test]
async fn daemons_with_cliques_are_followed_when_a_daemon_set_without_adopts_them() {
    let (cluster, mut controller) = start().await;
    let domain = Domain::set_up(&cluster, 1).await;
    let entries = [entry(&domain.join("node-1", Some("a")).await, "a", 0, "Ready")];
    controller.terminate().await;
    domain.register(DRIVER, "a", &entries).await;
    set_finalizers(&cluster, &domain.daemon_set().await, &[]).await;
    cluster.delete_with("DaemonSet", DRIVER, &domain.daemons, &json!({"propagationPolicy": "Orphan"})).await;
    cluster.wait_gone("DaemonSet", DRIVER, &domain.daemons).await;

    controller.set_args(&["--feature-gates=ComputeDomainCliques=false"]);
    controller.start().await;
    domain.wait_nodes(&entries).await;
}

#[tokio::test]
async fn cliques_that_cannot_be_written_cost_one_try_a_pass_and_are_reported() {
    let (cluster, mut controller) = start().await;
    let domain = Domain::set_up(&cluster, 0).await;
    controller.terminate().await;
    for id in ["a", "b", "c"] {
        let stale = json!({"nodeName": id, "ipAddress": "10.9.9.9", "cliqueID": id, "index": 0, "status": "Ready"});
        domain.register(DRIVER, id, &[stale]).await;
    }
    let time_outs = controller.proxy().fail(Match::new("update", "computedomaincliques"), 504);
    controller.clear_requests();
    controller.start().await;
    cluster.wait_for_event(&domain.object, "MembersOutdated").await;
    assert_eq!(summaries(&controller)[..2], ["update computedomaincliques", "create events"]);

    time_outs.lift();
    let are_empty = |cliques: &[Value]| cliques.iter().all(|clique| items(&clique["daemons"]).is_empty());
    cluster.wait_for_list(CLIQUE, DRIVER, "all are pruned", are_empty).await;
}
