//! Settings, signals, the lease and the gauge.

use e2e::{Cluster, Controller, eventually, json, text};

use super::fixture::*;

async fn gauge(controller: &Controller) -> [Option<f64>; 2] {
    let series = |status| format!("nvidia_dra_compute_domain_info{{status=\"{status}\"}}");
    [controller.metric(&series("Ready")).await, controller.metric(&series("NotReady")).await]
}

async fn wait_gauge(controller: &Controller, ready: f64, not_ready: f64) {
    let counted = async || (gauge(controller).await == [Some(ready), Some(not_ready)]).then_some(());
    eventually(&format!("{ready} Ready and {not_ready} NotReady"), counted).await;
}

#[tokio::test]
async fn the_gauge_counts_domains_whose_status_this_process_never_wrote() {
    let (cluster, mut controller) = start().await;
    wait_gauge(&controller, 0.0, 0.0).await;
    let ready = Domain::set_up(&cluster, 0).await;
    Domain::create(&cluster, "waiting", 1).await.wait_ready("WaitingForNodes").await;
    controller.assert_at_rest().await;
    wait_gauge(&controller, 1.0, 1.0).await;

    controller.proxy().hold(e2e::Match::writes().name("no-status"));
    Domain::create(&cluster, "no-status", 0).await;
    ready.delete().await;
    wait_gauge(&controller, 0.0, 2.0).await;
}

#[tokio::test]
async fn the_lease_follows_the_flags_and_only_its_holder_exports_the_gauge() {
    let (cluster, leader) =
        start_with(|launch| launch.leader_elect().env("LEADER_ELECTION_LEASE_DURATION", "0.5m")).await;
    let lease = cluster.wait_exists("Lease", DRIVER, "nvidia-compute-domain-controller").await;
    let suffix = text(&lease["spec"]["holderIdentity"]).strip_prefix(&format!("{}-", leader.pod_name())).unwrap();
    assert_eq!(suffix.split('-').map(str::len).collect::<Vec<_>>(), [8, 4, 4, 4, 12]);
    assert_eq!(lease["spec"]["leaseDurationSeconds"], 30);
    wait_gauge(&leader, 0.0, 0.0).await;

    let standby = cluster.controller(NAME).leader_elect().start().await;
    assert_eq!(gauge(&standby).await, [None, None]);
    standby.terminate().await;
    leader.signal("INT");
    assert!(leader.wait_exit().await.success());
    assert_eq!(
        text(&cluster.get("Lease", DRIVER, "nvidia-compute-domain-controller").await["spec"]["holderIdentity"]),
        ""
    );
}

#[tokio::test]
async fn the_stock_deployments_arguments_and_empty_variables_work_and_a_flag_beats_its_variable() {
    let empty = ["ADDITIONAL_NAMESPACES", "PPROF_PATH", "LEADER_ELECTION_ENABLED", "KUBE_API_QPS", "METRICS_PATH"];
    let (cluster, controller) = start_with(|launch| {
        let launch = empty.iter().fold(launch, |launch, name| launch.env(name, ""));
        let launch = launch.env("CD_DAEMON_IMAGE_PULL_SECRET_NAMES", "first, second third,");
        let launch = launch.env("MAX_NODES_PER_IMEX_DOMAIN", "72").env("LOGGING_FORMAT", "json");
        launch.args(&["-v", "6", "--image-name", "example.com/by-flag", "--vmodule=a=1", "--log-json-split-stream"])
    })
    .await;
    let daemon_set = Domain::set_up(&cluster, 0).await.daemon_set().await;
    let pod = &daemon_set["spec"]["template"]["spec"];
    assert_eq!(image(&daemon_set), "example.com/by-flag");
    assert_eq!(pod["imagePullSecrets"], json!([{"name": "first"}, {"name": "second"}, {"name": "third"}]));
    assert_eq!(pod["containers"][0]["env"][1], json!({"name": "MAX_NODES_PER_IMEX_DOMAIN", "value": "72"}));
    assert_eq!(controller.probe("/metrics").await, Some(404));
    assert!(controller.wait_for_log("created DaemonSet").await.starts_with('{'));
    assert!(controller.terminate().await.success());
}

#[tokio::test]
async fn bad_or_missing_settings_end_the_process_before_any_request() {
    let cluster = Cluster::lease().await;
    let launch = || cluster.controller(NAME);
    for (launch, named) in [
        (launch().without_env("POD_NAME"), "POD_NAME"),
        (launch().env("IMAGE_NAME", ""), "IMAGE_NAME"),
        (launch().without_env("LOG_VERBOSITY_CD_DAEMON"), "LOG_VERBOSITY_CD_DAEMON"),
        (launch().env("FEATURE_GATES", "Cliques=true,"), "unknown feature gate \"Cliques\""),
        (launch().env("LEADER_ELECTION_RETRY_PERIOD", "2"), "expected a duration"),
        (launch().env("DRIVER_VERSION", "v25.3.2"), "expected v25.8"),
        (launch().env("IMEX_MODE", "host"), "hostManaged"),
        (launch().env("IMEX_MODE", "hostManaged"), "HostManagedIMEXDaemon=true"),
        (launch().env("IMEX_ISOLATION", "channel"), "imex-isolation"),
        (launch().arg("stray"), "stray"),
    ] {
        let controller = launch.spawn().await;
        assert!(!controller.wait_exit().await.success());
        assert!(controller.log().contains(named), "{}", controller.log());
        assert!(controller.requests().is_empty());
    }
}
