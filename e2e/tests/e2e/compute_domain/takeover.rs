//! Clusters that NVIDIA's controller has run in.

use e2e::{Cluster, Match, Value, json, name_of, namespace_of, uid_of};

use super::fixture::*;

const EARLIER: &str = "earlier-install";

/// A domain with the generated names and the daemons of an old release.
async fn old_domain(cluster: &Cluster, namespace: &str) -> Domain {
    let mut manifest = manifest("old", "old", 1);
    manifest["metadata"]["finalizers"] = json!([KEY]);
    let domain = Domain::from(cluster, &manifest).await;
    add_daemon_template(cluster, &domain.uid, namespace, "old-daemon-claim-template-x7k2p").await;
    add_old_daemon_set(cluster, &domain.uid, namespace, "old-b9q4z", "old-daemon-claim-template-x7k2p").await;
    let labels = json!({KEY: domain.uid, TARGET: "Workload"});
    let metadata = json!({"namespace": TEAM, "name": "old", "labels": labels, "finalizers": [KEY]});
    cluster.create(&template(cluster, metadata).await).await;
    domain
}

#[tokio::test]
async fn children_with_generated_names_are_adopted_and_updated_only_after_the_job() {
    let cluster = Cluster::lease().await;
    add_daemon_account(&cluster, DRIVER).await;
    let domain = old_domain(&cluster, DRIVER).await;
    let pod = domain.join("node-1", None).await;
    let entries = [entry(&pod, "a", 0, "Ready")];
    cluster
        .patch_status("ComputeDomain", TEAM, "old", &json!({"status": "Ready", "nodes": [as_node(&entries[0])]}))
        .await;

    let controller = cluster.controller(NAME).start().await;
    domain.wait_current("UpdatePending").await;
    domain.wait_ready("DaemonsReady").await;
    domain.wait_nodes(&entries).await;
    cluster.wait_for_event(&domain.object, "UpdatePending").await;
    assert_eq!(summaries(&controller), ["update computedomains/status", "create events"]);

    domain.leave(&pod).await;
    domain.wait_current("Current").await;
    let [updated] = &domain.labelled("DaemonSet").await[..] else { panic!("a second DaemonSet was made") };
    assert_eq!((name_of(updated), image(updated)), ("old-b9q4z", "example.com/dra-driver:test"));
    let claim = &updated["spec"]["template"]["spec"]["resourceClaims"][0];
    assert_eq!(claim["resourceClaimTemplateName"], "old-daemon-claim-template-x7k2p");
    assert_eq!(domain.labelled(TEMPLATE).await.len(), 2);
    domain.delete().await;
    domain.wait_gone().await;
}

#[tokio::test]
async fn domains_in_the_driver_namespace_and_an_additional_one_are_seen_in_one_view() {
    let cluster = Cluster::lease().await;
    add_daemon_account(&cluster, DRIVER).await;
    add_daemon_account(&cluster, EARLIER).await;
    let old = old_domain(&cluster, EARLIER).await;
    let before = cluster.get("DaemonSet", EARLIER, "old-b9q4z").await;
    let launch = cluster.controller(NAME).env("ADDITIONAL_NAMESPACES", format!("{EARLIER},{DRIVER},{EARLIER}"));
    let mut controller = also_in(launch, EARLIER).start().await;
    old.wait_current("Current").await;
    let updated = |set: &Value| uid_of(set) == uid_of(&before) && set["status"]["observedGeneration"] == 2;
    cluster.wait_for("DaemonSet", EARLIER, "old-b9q4z", "updated where it is", updated).await;
    let new = Domain::set_up(&cluster, 1).await;

    for (domain, node, namespace) in [(&old, "node-1", EARLIER), (&new, "node-2", DRIVER)] {
        let pod = domain.join(node, Some("a")).await;
        assert_eq!(namespace_of(&pod), namespace);
        domain.register(namespace, "a", &[entry(&pod, "a", 0, "Ready")]).await;
        domain.wait_ready("DaemonsReady").await;
    }
    controller.assert_at_rest().await;
    old.delete().await;
    old.wait_gone().await;
}

/// One test, because a cluster with other CRDs cannot be shared and takes seconds to start.
#[tokio::test]
async fn a_crd_without_conditions_causes_no_write_loop_and_cliques_are_optional_without_their_gate() {
    let cluster = Cluster::fresh_without(&["ComputeDomain", CLIQUE]).await;
    let mut crds = e2e::read_yaml("crds/compute-domain-controller").into_iter();
    let mut crd = crds.find(|crd| crd["spec"]["names"]["kind"] == "ComputeDomain").unwrap();
    let status = crd.pointer_mut("/spec/versions/0/schema/openAPIV3Schema/properties/status/properties").unwrap();
    status.as_object_mut().unwrap().remove("conditions").unwrap();
    status["note"] = json!({"type": "string"});
    cluster.create(&crd).await;
    add_daemon_account(&cluster, DRIVER).await;
    let domain = Domain::create(&cluster, "job", 1).await;
    cluster.patch_status("ComputeDomain", TEAM, "job", &json!({"note": "of a later release"})).await;

    let mut controller = cluster.controller(NAME).spawn().await;
    assert!(!controller.wait_exit().await.success());
    controller.wait_for_log("does not serve computedomaincliques").await;

    controller.set_env("FEATURE_GATES", "ComputeDomainCliques=false,");
    controller.start().await;
    cluster.wait_for_event(&domain.object, "WaitingForNodes").await;
    let pod = domain.join("node-1", Some("")).await;
    let ready = domain.wait_for("Ready", |domain| domain["status"]["status"] == "Ready").await;
    assert_eq!(
        (&ready["status"]["conditions"], &ready["status"]["note"]),
        (&Value::Null, &json!("of a later release"))
    );

    controller.assert_at_rest().await;

    // Without the published schema it takes one write to find out.
    controller.proxy().fail(Match::any().when(|request| request.path.starts_with("/openapi")), 403);
    controller.restart().await;
    controller.proxy().wait_for(Match::writes(), 1).await;
    controller.settle().await;
    assert_eq!(summaries(&controller), ["update computedomains/status"]);

    // A new reason alone changes nothing that this CRD stores, and still gives an Event.
    controller.clear_requests();
    cluster.delete("DaemonSet", DRIVER, &domain.daemons).await;
    cluster.wait_for_event(&domain.object, "DaemonSetTerminating").await;
    controller.settle().await;
    assert_eq!(summaries(&controller), ["create events"]);

    cluster.set_pod_ready(DRIVER, name_of(&pod), false).await;
    cluster.wait_for_event(&domain.object, "DaemonsNotReady").await;
    let events = cluster.events(&domain.object).await;
    assert_eq!(events.iter().filter(|event| event["reason"] == "DaemonSetTerminating").count(), 1);
}
