//! The daemons get the feature gates of their own release.

use std::collections::BTreeSet;

use e2e::Value;

use super::fixture::*;
use super::stand_in::{given_gates, known_gates};

fn gates(daemon_set: &Value) -> BTreeSet<&str> {
    given_gates(&daemon_set["spec"]["template"]["spec"])
}

#[tokio::test]
async fn the_flag_or_else_the_tag_decides_the_gates() {
    let (cluster, mut controller) = start().await;
    let domain = Domain::set_up(&cluster, 0).await;
    for (tag, args, release, passed_on) in [
        ("v25.8.1", &[][..], ":v25.8.1", None),
        ("v25.12.0", &[], ":v25.12.0", None),
        ("v0.4.1", &[], ":v0.4.1", None),
        ("v0.5.0-dev", &["--feature-gates=ConsumableShares=true"], ":v0.4.1", Some("ConsumableShares")),
        ("patched", &[], ":v0.4.1", None),
        ("v0.4.0", &["--driver-version=v25.12.0"], ":v25.12.0", None),
    ] {
        let name = format!("example.com/dra-driver:{tag}");
        controller.set_env("IMAGE_NAME", &name);
        controller.set_args(args);
        controller.restart().await;
        let updated = cluster.wait_for("DaemonSet", DRIVER, &domain.daemons, tag, |set| image(set) == name).await;
        assert_eq!(gates(&updated), known_gates(release).into_iter().chain(passed_on).collect(), "{tag}");
    }
}

/// As after an upgrade from a controller that gave every release the gates of v0.4. The image is that of v0.4 under an
/// older tag, or its daemons would not be running.
#[tokio::test]
async fn other_gates_for_the_same_image_restart_no_daemon() {
    let image = "example.com/dra-driver:v25.12";
    let (cluster, mut controller) =
        start_with(|launch| launch.env("IMAGE_NAME", image).env("DRIVER_VERSION", "v0.4.1")).await;
    let domain = Domain::set_up(&cluster, 0).await;
    let pod = domain.join("node-1", Some("")).await;
    controller.set_env("DRIVER_VERSION", "");
    controller.restart().await;
    domain.wait_current("UpdatePending").await;
    domain.assert_undisturbed(&pod).await;
    assert!(gates(&domain.daemon_set().await).contains("DeviceMetadata"));

    domain.leave(&pod).await;
    domain.wait_current("Current").await;
    assert!(!gates(&domain.daemon_set().await).contains("DeviceMetadata"));
}
