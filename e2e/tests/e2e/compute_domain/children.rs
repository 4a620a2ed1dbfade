//! What a new domain gets, and what that costs.

use std::time::Duration;

use e2e::{Match, Value, condition, items, json, name_of, namespace_of};

use super::fixture::*;

const FIVE_WRITES: [&str; 5] = [
    "update computedomains",
    "create resourceclaimtemplates",
    "create daemonsets",
    "create resourceclaimtemplates",
    "update computedomains/status",
];

#[tokio::test]
async fn a_new_domain_takes_five_writes_and_no_read() {
    let (cluster, mut controller) = start().await;
    controller.clear_requests();
    let domain = Domain::set_up(&cluster, 0).await;
    controller.settle().await;
    let requests: Vec<_> = controller.requests().iter().map(|request| request.summary()).collect();
    assert_eq!(requests, FIVE_WRITES);
    assert_eq!(controller.writes()[1].name, domain.daemons);

    let object = domain.get().await;
    assert_eq!(object["metadata"]["finalizers"], json!([KEY]));
    assert_eq!(condition(&object, "DaemonSetCurrent")["reason"], "Current");
    assert!(object["status"].get("nodes").is_none());
    controller.assert_at_rest().await;
}

#[tokio::test]
async fn a_condition_that_turns_false_adds_one_event() {
    let (cluster, mut controller) = start().await;
    let domain = Domain::set_up(&cluster, 2).await;
    let event = cluster.wait_for_event(&domain.object, "WaitingForNodes").await;
    assert_eq!(event["type"], "Normal");
    assert_eq!(event["message"], message(&domain.get().await, "Ready"));
    assert!(message(&domain.get().await, "Ready").starts_with("0 of 2 nodes"));
    assert_eq!(summaries(&controller), [&FIVE_WRITES[..], &["create events"]].concat());
    controller.assert_at_rest().await;
}

#[tokio::test]
async fn the_examples_get_templates_in_the_newest_version_that_the_server_has() {
    let (cluster, controller) = start().await;
    let version = match cluster.minor_version() {
        32 => "v1beta1",
        33 => "v1beta2",
        _ => "v1",
    };
    for example in cluster.apply_path("deploy/examples/compute-domain-controller").await {
        let (namespace, uid) = (namespace_of(&example), e2e::uid_of(&example));
        cluster.wait_for_condition("ComputeDomain", namespace, name_of(&example), "DaemonSetCurrent", "True", "").await;
        let channel = &example["spec"]["channel"];
        let common = json!({"apiVersion": "resource.nvidia.com/v1beta1", "domainID": uid});
        let (mut for_daemon, mut for_job) = (common.clone(), common);
        for_daemon["kind"] = json!("ComputeDomainDaemonConfig");
        for_job["kind"] = json!("ComputeDomainChannelConfig");
        for_job["allocationMode"] = channel["allocationMode"].clone();

        let daemons = format!("computedomain-daemon-{uid}");
        let channel = e2e::text(&channel["resourceClaimTemplate"]["name"]);
        for (namespace, name, target, request, class, parameters) in [
            (DRIVER, &*daemons, "Daemon", "daemon", "compute-domain-daemon.nvidia.com", for_daemon),
            (namespace, channel, "Workload", "channel", "compute-domain-default-channel.nvidia.com", for_job),
        ] {
            let template = cluster.get(TEMPLATE, namespace, name).await;
            let (metadata, devices) = (&template["metadata"], &template["spec"]["spec"]["devices"]);
            assert_eq!(
                (&metadata["labels"], &metadata["finalizers"]),
                (&json!({KEY: uid, TARGET: target}), &json!([KEY]))
            );
            assert!(metadata["ownerReferences"].is_null() && metadata["annotations"].is_null());
            let [only] = items(&devices["requests"]) else { panic!("{devices}") };
            assert_eq!(only["name"], request);
            assert_eq!(only.get("exactly").unwrap_or(only)["deviceClassName"], class);
            let opaque = json!({"driver": "compute-domain.nvidia.com", "parameters": parameters});
            assert_eq!(devices["config"], json!([{"requests": [request], "opaque": opaque}]));
        }
    }
    let creates = controller.proxy().matching(&Match::new("create", "resourceclaimtemplates"));
    assert!(creates.iter().all(|create| create.path.starts_with(&format!("/apis/resource.k8s.io/{version}/"))));
}

#[tokio::test]
async fn a_refused_create_is_explained_holds_back_the_channel_and_is_retried() {
    let (cluster, controller) = start().await;
    let refusal = controller.proxy().fail(Match::new("create", "daemonsets"), 403);
    let domain = Domain::create(&cluster, "job", 0).await;
    let failed = domain.wait_ready("CreateFailed").await;
    assert!(message(&failed, "Ready").starts_with(&format!("Cannot create DaemonSet {DRIVER}/{}: ", domain.daemons)));
    assert_eq!(cluster.wait_for_event(&failed, "CreateFailed").await["type"], "Warning");
    assert_eq!(cluster.find(TEMPLATE, TEAM, "job").await, None);
    let backs_off = async || {
        let tries = controller.proxy().matching(&Match::new("create", "daemonsets"));
        tries.windows(2).any(|pair| pair[1].at - pair[0].at >= Duration::from_secs(1)).then_some(())
    };
    e2e::eventually("the pauses between tries to grow", backs_off).await;

    refusal.lift();
    domain.wait_ready("DaemonsReady").await;
    assert_eq!(domain.labelled(TEMPLATE).await.len(), 2);
    assert_eq!(cluster.events(&failed).await.len(), 1);
}

#[tokio::test]
async fn everything_works_without_the_right_to_write_events() {
    let (cluster, mut controller) = start_with(|launch| launch.deny("*", "events")).await;
    let domain = Domain::set_up(&cluster, 1).await;
    controller.wait_for_log("cannot record an Event").await;
    let pod = domain.join("node-1", Some("a")).await;
    domain.register(DRIVER, "a", &[entry(&pod, "a", 0, "Ready")]).await;
    domain.wait_ready("DaemonsReady").await;
    controller.assert_at_rest().await;
    assert_eq!(cluster.events(&domain.object).await, [] as [Value; 0]);
    domain.delete().await;
    domain.wait_gone().await;
}

#[tokio::test]
async fn a_domain_with_the_longest_name_gets_its_events() {
    let (cluster, _controller) = start().await;
    let domain = Domain::create(&cluster, &"a".repeat(253), 1).await;
    cluster.wait_for_event(&domain.object, "WaitingForNodes").await;
}

#[tokio::test]
async fn a_stuck_domain_delays_no_other_and_many_are_set_up_and_deleted_side_by_side() {
    let (cluster, controller) = start().await;
    let hang = controller.proxy().hold(Match::new("create", "resourceclaimtemplates").name("stuck"));
    let stuck = Domain::create(&cluster, "stuck", 0).await;
    hang.wait_for_hits(1).await;

    let mut domains = Vec::new();
    for number in 0..30 {
        domains.push(Domain::create(&cluster, &format!("job-{number}"), 0).await);
    }
    for domain in &domains {
        domain.wait_ready("DaemonsReady").await;
    }
    assert_eq!(controller.writes().len(), 30 * 5 + 4);
    for domain in &domains {
        domain.delete().await;
    }
    cluster.wait_for_list("ComputeDomain", TEAM, "only one left", |left| left.len() == 1).await;
    assert_eq!(cluster.list("DaemonSet", DRIVER).await.len(), 1);

    hang.lift();
    stuck.wait_ready("DaemonsReady").await;
}

#[tokio::test]
async fn the_spec_cannot_be_changed() {
    let cluster = e2e::Cluster::lease().await;
    Domain::create(&cluster, "job", 1).await;
    let refusal = cluster.try_patch("ComputeDomain", TEAM, "job", &json!({"spec": {"numNodes": 2}})).await.unwrap_err();
    assert!(refusal.message.contains("immutable"), "{refusal}");
}
