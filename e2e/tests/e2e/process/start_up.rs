//! Starting, and saying why not.

use std::process::Command;

use e2e::{Cluster, Controller, Port};

use crate::scenarios::ALL;

/// Waits for the process to fail, and returns the one line of its log that is an error.
async fn complaint(controller: &Controller) -> String {
    assert_eq!(controller.wait_exit().await.code(), Some(1), "{}", controller.pod_name());
    let log = controller.log();
    let errors: Vec<_> = log.lines().filter(|line| line.to_lowercase().contains("error")).collect();
    assert_eq!(errors.len(), 1, "{log}");
    errors[0].to_owned()
}

#[test]
fn help_and_version_need_no_cluster() {
    for name in ALL.map(|scenario| scenario.controller()) {
        let run = |flag| Command::new(e2e::binary(name)).arg(flag).env_clear().output().unwrap();
        let (help, version, typo) = (run("--help"), run("--version"), run("--no-such-flag"));
        assert!(help.status.success() && version.status.success() && !typo.status.success(), "{name}");
        assert_eq!(String::from_utf8(version.stdout).unwrap().trim(), format!("{name} {}", env!("CARGO_PKG_VERSION")));
        let help = String::from_utf8(help.stdout).unwrap();
        for word in ["--kubeconfig", "--leader-elect", "crds"] {
            assert!(help.contains(word), "{name} --help does not mention {word}:\n{help}");
        }
        assert!(String::from_utf8(typo.stderr).unwrap().contains("--no-such-flag"), "{name}");
    }
}

#[tokio::test]
async fn an_unreachable_cluster_is_named() {
    let cluster = Cluster::lease().await;
    let nobody = Port::reserve();
    let kubeconfig = cluster.kubeconfig_for(&format!("http://{}", nobody.address()), "default");
    let check = async |name| {
        let controller = cluster.controller(name).env("KUBECONFIG", kubeconfig.to_str().unwrap()).spawn().await;
        let complaint = complaint(&controller).await;
        assert!(complaint.contains(&nobody.address().to_string()) && complaint.contains("kubeconfig"), "{complaint}");
    };
    futures::future::join_all(ALL.map(|scenario| check(scenario.controller()))).await;
}

#[tokio::test]
async fn without_any_configuration_the_ways_to_give_one_are_named() {
    let cluster = Cluster::lease().await;
    for scenario in ALL {
        let launch = cluster.controller(scenario.controller()).without_env("KUBECONFIG");
        let controller = launch.env("HOME", cluster.path("empty-home").to_str().unwrap()).spawn().await;
        let complaint = complaint(&controller).await;
        assert!(complaint.contains("--kubeconfig") && complaint.contains("KUBECONFIG"), "{complaint}");
    }
}

#[tokio::test]
async fn a_missing_crd_is_named() {
    let cluster = Cluster::fresh_without(&ALL.map(|scenario| scenario.kind().0)).await;
    for scenario in ALL {
        let complaint = complaint(&cluster.controller(scenario.controller()).spawn().await).await;
        assert!(complaint.contains(scenario.kind().1) && complaint.contains("install its CRD"), "{complaint}");
    }
}

#[tokio::test]
async fn a_missing_right_is_named() {
    let cluster = Cluster::lease().await;
    for scenario in ALL {
        let plural = scenario.kind().1;
        for verb in ["list", "watch"] {
            let complaint =
                complaint(&cluster.controller(scenario.controller()).deny(verb, plural).spawn().await).await;
            assert!(complaint.contains(plural) && complaint.contains("add that right"), "{complaint}");
        }
    }
}

#[tokio::test]
async fn a_controller_is_live_at_once_and_ready_when_its_caches_are() {
    let cluster = Cluster::lease().await;
    for scenario in ALL {
        let mut controller = cluster.controller(scenario.controller()).prepare().await;
        let list = controller.proxy().hold(e2e::Match::new("list", scenario.kind().1));
        controller.spawn();
        list.wait_for_hits(1).await;
        assert_eq!((controller.probe("/healthz").await, controller.probe("/readyz").await), (Some(200), Some(503)));
        list.lift();
        controller.wait_ready().await;

        assert!(controller.metrics().await.contains("process_resident_memory_bytes"));
        let agent = format!("{}/{}", scenario.controller(), env!("CARGO_PKG_VERSION"));
        assert!(controller.requests().iter().all(|r| r.headers["user-agent"].to_str().unwrap().starts_with(&agent)));
        controller.signal("INT");
        assert!(controller.wait_exit().await.success());
    }
}

#[tokio::test]
async fn a_signal_ends_a_start_up_that_hangs() {
    let cluster = Cluster::lease().await;
    // The first request of each, and the first of those that find out what the cluster serves.
    let stages = ALL.map(|scenario| (scenario.controller(), 1)).into_iter().chain([("compute-domain-controller", 2)]);
    for (name, nth) in stages {
        let mut controller = cluster.controller(name).prepare().await;
        let held = controller.proxy().hold(e2e::Match::any().nth(nth));
        controller.spawn();
        held.wait_for_hits(1).await;
        assert!(controller.terminate().await.success(), "{name}");
        assert_eq!(controller.requests().len(), nth, "{name} went on");
    }
}
