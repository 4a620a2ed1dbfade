//! `plan` through a teardown and through the replacement of a child, where later steps depend on earlier ones.

use e2e::{Value, items, json, name_of, text};

use super::fixture::*;

#[tokio::test]
async fn plan_follows_teardowns_replacements_and_orphans_to_their_end() {
    let (cluster, mut controller) = start().await;
    let (leaving, staying) = (Domain::set_up(&cluster, 0).await, Domain::create(&cluster, "staying", 0).await);
    staying.wait_ready("DaemonsReady").await;
    let pod = leaving.join("node-1", Some("a")).await;
    controller.terminate().await;
    leaving.delete().await;
    cluster.delete("DaemonSet", DRIVER, &staying.daemons).await;
    add_daemon_template(&cluster, "gone", DRIVER, "orphan").await;

    let planner = cluster.controller(NAME).args(&["plan", "-o", "json"]).spawn().await;
    assert_eq!(planner.wait_exit().await.code(), Some(1), "{}", planner.log());
    planner.assert_no_writes("while planning");
    let plan: Value = serde_json::from_str(&planner.log()).unwrap();
    let changes = || items(&plan["steps"]).iter().filter(|step| step["action"] != "nothing");
    let mut planned: Vec<_> =
        changes().map(|step| ["action", "kind", "name"].map(|field| text(&step[field]))).collect();
    let mut wanted = [
        ["delete", TEMPLATE, "job"],
        ["delete", TEMPLATE, &leaving.daemons],
        ["delete", "DaemonSet", &leaving.daemons],
        ["update", "Node", "node-1"],
        ["delete", "ComputeDomain", "job"],
        ["delete", "DaemonSet", &staying.daemons],
        ["create", "DaemonSet", &staying.daemons],
        ["delete", TEMPLATE, "orphan"],
    ];
    planned.sort();
    wanted.sort();
    assert_eq!(planned, wanted);
    let stopped: Vec<_> = changes().flat_map(|step| items(&step["disruption"]["pods"])).collect();
    assert_eq!(stopped, [&json!(name_of(&pod))]);
    let deletions = "6 other objects would be deleted (ComputeDomain: 1, DaemonSet: 2, ResourceClaimTemplate: 3).";
    assert!(text(&plan["summary"]).ends_with(&format!("1 pod would restart or be deleted; {deletions}")), "{plan:#}");

    controller.start().await;
    leaving.wait_gone().await;
    cluster.wait_gone(TEMPLATE, DRIVER, "orphan").await;
    let is_new = |set: &Value| set["metadata"]["deletionTimestamp"].is_null();
    cluster.wait_for("DaemonSet", DRIVER, &staying.daemons, "replaced", is_new).await;
    let planner = cluster.controller(NAME).arg("plan").spawn().await;
    assert_eq!(planner.wait_exit().await.code(), Some(0), "{}", planner.log());
}

#[tokio::test]
async fn a_plan_that_deletes_no_pod_still_ends_with_what_it_deletes() {
    let cluster = e2e::Cluster::lease().await;
    add_daemon_template(&cluster, "gone", DRIVER, "orphan").await;
    let planner = cluster.controller(NAME).arg("plan").spawn().await;
    assert_eq!(planner.wait_exit().await.code(), Some(1), "{}", planner.log());
    let last = "Plan: 1 to delete. No pod would restart; 1 other object would be deleted (ResourceClaimTemplate: 1).";
    assert_eq!(planner.log().lines().last(), Some(last));
}
