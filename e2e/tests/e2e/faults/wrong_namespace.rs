//! compute-domain-controller is installed with a driver namespace that is not the driver's.

use e2e::{Value, condition, items, json};

use crate::compute_domain::fixture::*;

#[tokio::test]
async fn the_wrong_driver_namespace_harms_no_domain_and_is_named() {
    let (cluster, mut right) = start().await;
    let busy = Domain::set_up(&cluster, 1).await;
    let pod = busy.join("node-1", Some("a")).await;
    busy.register(DRIVER, "a", &[entry(&pod, "a", 0, "Ready")]).await;
    let before = busy.wait_ready("DaemonsReady").await;
    let (idle, leaving) = (Domain::create(&cluster, "idle", 0).await, Domain::create(&cluster, "leaving", 0).await);
    for domain in [&idle, &leaving] {
        domain.wait_ready("DaemonsReady").await;
    }
    right.terminate().await;
    leaving.delete().await;
    // Without its template, only the running pod shows where this domain's daemons are.
    set_finalizers(&cluster, &cluster.get(TEMPLATE, DRIVER, &busy.daemons).await, &[]).await;
    cluster.delete(TEMPLATE, DRIVER, &busy.daemons).await;

    let planner = misplaced(&cluster).args(&["plan", "-o", "json"]).spawn().await;
    planner.wait_exit().await;
    let plan: Value = serde_json::from_str(&planner.log()).unwrap();
    for step in items(&plan["steps"]).iter().filter(|step| step["action"] != "nothing") {
        assert_eq!((&step["action"], &step["kind"]), (&json!("update"), &json!("ComputeDomain")), "{step}");
    }

    let mut wrong = misplaced(&cluster).start().await;
    for (domain, event) in [(&busy, "UnmanagedNamespace"), (&idle, "UnmanagedNamespace"), (&leaving, "TeardownBlocked")]
    {
        let object = domain.wait_current("UnmanagedNamespace").await;
        let said = message(&object, "DaemonSetCurrent");
        assert!(said.contains(&format!("namespace {DRIVER},")) && said.contains("--namespace"), "{said}");
        assert_eq!(cluster.wait_for_event(&object, event).await["type"], "Warning");
    }
    wrong.settle().await;
    let writes = summaries(&wrong);
    assert!(
        writes.iter().all(|write| write == "update computedomains/status" || write == "create events"),
        "{writes:?}"
    );
    wrong.assert_at_rest().await;
    let after = busy.get().await;
    assert_eq!((&after["status"]["nodes"], &after["status"]["status"]), (&before["status"]["nodes"], &json!("Ready")));
    assert_eq!(condition(&after, "Ready")["status"], "Unknown");
    leaving.wait_ready("TeardownBlocked").await;

    wrong.terminate().await;
    right.start().await;
    leaving.wait_gone().await;
    for domain in [&busy, &idle] {
        domain.wait_ready("DaemonsReady").await;
        domain.wait_current("Current").await;
        cluster.get(TEMPLATE, DRIVER, &domain.daemons).await;
    }
    busy.assert_undisturbed(&pod).await;
}
