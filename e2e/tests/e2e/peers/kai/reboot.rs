//! A node restarts. The kubelet fails the reservation pod, for lack of a device plugin, and runs the sharers again.

use std::collections::BTreeSet;

use e2e::{Value, json, name_of, text, uid_of};

use super::cluster::RESERVATIONS;
use super::team::{Team, fraction, groups, on_the_real_node};
use crate::binder::fixture::DEVICE;
use crate::node::binding::GPU;
use crate::node::machine::patiently;
use crate::node::releases::identity;

/// Nothing answers for the reservation pods on a node of this name.
const BY_HAND: &str = "kwok-by-hand";

/// Waits for a reservation pod that has no GPU yet, and gives it this one.
fn answer(team: &Team, device: &str) -> Value {
    let is_waiting =
        |pod: &Value| pod["status"]["phase"] == "Running" && pod["metadata"]["annotations"][DEVICE].is_null();
    let pod =
        patiently("a new reservation pod", || team.reservations().into_iter().find(is_waiting).ok_or(String::new()));
    team.run(&format!("kubectl annotate pod {} -n {RESERVATIONS} {DEVICE}={device}", name_of(&pod)));
    pod
}

#[test]
fn the_scheduler_goes_on_filling_a_gpu_and_no_other_group_gets_it() {
    let team = Team::new("reboot");
    team.add_node(BY_HAND, 2);
    team.submit(&[fraction("old", "0.5")]);
    let reservation = answer(&team, "GPU-0");
    let old = team.running("old");

    let failed = json!({"status": {"phase": "Failed", "reason": "UnexpectedAdmissionError"}});
    team.run(&format!(
        "kubectl patch pod {} -n {RESERVATIONS} --subresource status -p {failed}",
        name_of(&reservation)
    ));
    // The scheduler picks the fullest GPU, which nothing holds at this moment.
    team.submit(&[fraction("joins", "0.25")]);
    team.wait_for("bindrequest joins -n reboot", "exists", |_| true);
    answer(&team, "GPU-1");
    answer(&team, "GPU-0");
    let joins = team.running("joins");
    assert_eq!(groups(&joins), groups(&old));
    team.assert_reserved_for(&[&old, &joins]);

    team.submit(&[fraction("apart", "0.75")]);
    answer(&team, "GPU-1");
    let apart = team.running("apart");
    team.assert_reserved_for(&[&old, &joins, &apart]);
    assert_eq!(
        [&joins, &apart].map(|pod| team.devices(pod)),
        ["GPU-0", "GPU-1"].map(|id| BTreeSet::from([id.to_owned()]))
    );
    assert_eq!(identity(&team.running("old")), identity(&old));
    team.finish();
}

/// KAI's pods and the binder restart too, as they are on that node.
#[test]
fn a_real_kubelets_sharers_get_their_gpu_held_again() {
    let team = Team::new("real-reboot");
    let old = team.start(on_the_real_node(fraction("old", "0.5")));
    let lost = team.reservations().remove(0);

    let offer = |gpus: &str| {
        let status = json!({"status": {"capacity": {"nvidia.com/gpu": gpus}, "allocatable": {"nvidia.com/gpu": gpus}}});
        team.run(&format!("kubectl patch node node-1 --subresource status -p {status}"));
    };
    team.reboot(|| offer("0"));
    let has_failed = |pod: &Value| pod["status"]["phase"] == "Failed";
    let failed = team.wait_for(&format!("pod {} -n {RESERVATIONS}", name_of(&lost)), "failed", has_failed);
    println!("the kubelet said {}: {}", failed["status"]["reason"], text(&failed["status"]["message"]));
    let has_one = |list: &Value| list["items"][0].is_object();
    team.wait_for("events -n real-reboot --field-selector reason=GpuNotHeld", "a warning", has_one);

    offer("8");
    team.wait_for("events -n real-reboot --field-selector reason=GpuHeldAgain", "good news", has_one);
    team.wait_until_up();
    let joins = team.start(on_the_real_node(fraction("joins", "0.25")));
    let again = team.running("old");
    assert_eq!(uid_of(&again), uid_of(&old));
    team.assert_reserved_for(&[&again, &joins]);
    assert_eq!(team.reservations()[0]["status"]["phase"], "Running");
    for pod in [&again, &joins] {
        assert!(team.environment_of(pod).contains(&format!("NVIDIA_VISIBLE_DEVICES={GPU}\n")));
    }
    team.finish();
}
