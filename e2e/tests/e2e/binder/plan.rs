//! `binder plan` foretells what the controller then does.

use e2e::{Value, items, json, text};

use super::fixture::*;

/// Runs it with read-only rights. Gives the exit code and the steps, each as `action Kind name: reason`.
pub async fn plan(kai: &Kai) -> (Option<i32>, Vec<String>) {
    let read_only = |objects: &mut Vec<Value>| {
        for rule in objects.iter_mut().filter_map(|object| object.get_mut("rules")?.as_array_mut()).flatten() {
            rule["verbs"] = json!(["get", "list", "watch"]);
        }
    };
    let run = kai.binder().args(&["plan", "-o", "json"]).edit_role(read_only).spawn().await;
    let code = run.wait_exit().await.code();
    run.assert_no_writes("in a plan");
    let report: Value = serde_json::from_str(&run.log()).unwrap();
    let line = |step: &Value| {
        format!("{} {} {}: {}", text(&step["action"]), text(&step["kind"]), text(&step["name"]), text(&step["reason"]))
    };
    (code, items(&report["steps"]).iter().map(line).collect())
}

#[tokio::test]
async fn it_names_the_attempts_releases_and_evictions_that_follow() {
    let kai = Kai::new().await;
    for object in [old_reservation("idle"), old_reservation("used"), sharer("safe", "used"), sharer("orphan", "lost")] {
        kai.create(&object).await;
    }
    kai.schedule(&pod("join"), &["used"]).await;
    kai.schedule_with(&pod("stray"), &[], json!({"selectedNode": "nowhere"})).await;

    let (code, steps) = plan(&kai).await;
    assert_eq!(
        steps,
        [
            "delete Pod gpu-reservation-idle-x7k2p: GPU group idle on node node-1 has no sharer and no open request",
            "attempt Node node-1: A GPU of node node-1 is in use by group lost, but no reservation pod holds it; \
             the binder cannot reserve it yet, as its sharers have no record of their device",
            "delete Pod orphan: it uses GPU group lost on node node-1, which no reservation pod holds",
            "attempt BindRequest join: bind pod join to node node-1, joining GPU group used",
            "attempt BindRequest stray: it would fail: node nowhere not found",
        ]
    );
    assert_eq!(code, Some(1));

    let binder = kai.binder().start().await;
    kai.bound("join").await;
    kai.failed("stray", "node nowhere not found").await;
    binder.settle().await;
    let mut deleted: Vec<_> = binder.writes().into_iter().filter(|r| r.verb == "delete").map(|r| r.name).collect();
    deleted.sort();
    assert_eq!(deleted, ["gpu-reservation-idle-x7k2p", "orphan"]);
    binder.terminate().await;
    assert_eq!(plan(&kai).await, (Some(0), Vec::new()));
}
