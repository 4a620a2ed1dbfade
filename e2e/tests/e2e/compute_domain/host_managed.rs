//! The mode in which the nodes run IMEX themselves.

use e2e::{Cluster, Launch, items, json};

use super::fixture::*;

const HOST_MANAGED: [(&str, &str); 3] =
    [("IMEX_MODE", "hostManaged"), ("IMEX_ISOLATION", "domain"), ("FEATURE_GATES", "HostManagedIMEXDaemon=true,")];

fn host_managed(launch: Launch) -> Launch {
    HOST_MANAGED.iter().fold(launch, |launch, (name, value)| launch.env(name, *value))
}

/// NVIDIA's chart creates no account for daemons in this mode.
#[tokio::test]
async fn a_domain_gets_only_a_single_channel_and_is_ready_at_once() {
    let cluster = Cluster::lease().await;
    let mut controller = host_managed(cluster.controller(NAME)).start().await;
    let mut manifest = manifest("job", "job", 4);
    manifest["spec"]["channel"]["allocationMode"] = json!("All");
    let domain = Domain::from(&cluster, &manifest).await;
    let ready = domain.wait_ready("HostManaged").await;
    assert!(message(&ready, "Ready").contains("allocationMode All has no effect"));
    assert_eq!(items(&ready["status"]["conditions"]).len(), 1);
    let writes = ["update computedomains", "create resourceclaimtemplates", "update computedomains/status"];
    assert_eq!(summaries(&controller), writes);
    let channel = cluster.get(TEMPLATE, TEAM, "job").await;
    assert_eq!(channel["spec"]["spec"]["devices"]["config"][0]["opaque"]["parameters"]["allocationMode"], "Single");
    controller.assert_at_rest().await;

    Domain::from(&cluster, &super::fixture::manifest("rival", "job", 0))
        .await
        .wait_ready("ChannelTemplateConflict")
        .await;
    domain.delete().await;
    domain.wait_gone().await;
}

#[tokio::test]
async fn a_change_of_mode_leaves_daemons_running_and_deletes_nothing() {
    let (cluster, mut controller) = start().await;
    let domain = Domain::set_up(&cluster, 2).await;
    let first = domain.join("node-1", Some("")).await;
    let before = domain.daemon_set().await;
    for (name, value) in HOST_MANAGED {
        controller.set_env(name, value);
    }
    controller.restart().await;
    controller.clear_requests();
    let second = domain.join("node-2", Some("")).await;
    assert_eq!(items(&domain.wait_ready("DaemonsReady").await["status"]["nodes"]).len(), 2);
    domain.assert_undisturbed(&first).await;

    for pod in [&first, &second] {
        domain.leave(pod).await;
    }
    domain.wait_ready("HostManaged").await;
    domain.wait_nodes(&[]).await;
    assert_eq!(domain.daemon_set().await["spec"], before["spec"]);
    assert!(controller.writes().iter().all(|write| write.verb != "delete"));
    domain.delete().await;
    domain.wait_gone().await;
}
