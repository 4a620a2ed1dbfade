//! Reservation pods that end under running sharers: a reboot, a taint, a deletion.

use e2e::{Controller, Match, Value, json, name_of, text, uid_of};

use crate::binder::fixture::*;
use crate::binder::plan::plan;

const GPUS: &[&str] = &["GPU-0", "GPU-1", "GPU-2", "GPU-3"];

/// Binds a running pod to each group, named after it. The groups get the GPUs in order.
async fn start(groups: &[&str]) -> (Kai, Controller) {
    let kai = Kai::new().await;
    let (binder, _plugin) = (kai.binder().start().await, kai.run_device_plugin(GPUS));
    for group in groups {
        run(&kai, &pod(group), &[group]).await;
    }
    (kai, binder)
}

async fn run(kai: &Kai, pod: &Value, groups: &[&str]) -> Value {
    kai.schedule(pod, groups).await;
    kai.bound(name_of(pod)).await;
    kai.run_pod(TEAM, name_of(pod)).await
}

async fn wait_for_unheld(binder: &Controller, count: f64) {
    let is_so = async || (binder.metric("binder_gpus_not_held").await? == count).then_some(());
    e2e::eventually(&format!("{count} GPUs that are not held"), is_so).await;
}

async fn set_gpus(kai: &Kai, count: &str) {
    kai.patch_status("Node", "", NODE, &json!({"allocatable": {"nvidia.com/gpu": count}})).await;
}

fn assert_nobody_evicted(binder: &Controller) {
    let evictions = binder.proxy().matching(&Match::new("delete", "pods").namespace(TEAM));
    assert!(evictions.is_empty(), "{evictions:?}");
}

fn tolerating(pod: Value, seconds: Option<u32>) -> Value {
    let toleration = json!({"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": seconds});
    merged(pod, json!({"spec": {"tolerations": [toleration]}}))
}

#[tokio::test]
async fn new_and_inherited_reservations_outlast_an_outage_that_their_first_sharer_does_not() {
    let kai = Kai::new().await;
    let inherited = kai.create(&tolerating(old_reservation("old"), Some(1))).await;
    kai.create(&tolerating(sharer("veteran", "old"), None)).await;
    let (mut binder, _plugin) = (kai.binder().start().await, kai.run_device_plugin(GPUS));
    run(&kai, &tolerating(pod("brief"), Some(3)), &["new"]).await;
    run(&kai, &tolerating(pod("lasting"), None), &["new"]).await;
    let made = kai.reservation("new").await;
    binder.settle().await;

    let taint = json!({"key": "node.kubernetes.io/unreachable", "effect": "NoExecute"});
    kai.patch("Node", "", NODE, &json!({"spec": {"taints": [taint]}})).await;
    kai.wait_for("Pod", TEAM, "brief", "evicted", |pod| pod["metadata"]["deletionTimestamp"].is_string()).await;
    kai.delete_now("Pod", TEAM, "brief").await;
    binder.assert_at_rest().await;
    for before in [made, inherited] {
        let now = kai.get("Pod", HELD, name_of(&before)).await;
        assert!(uid_of(&now) == uid_of(&before) && now["metadata"]["deletionTimestamp"].is_null(), "{now}");
    }
    assert!(kai.is_alive("lasting").await && kai.is_alive("veteran").await);
}

#[tokio::test]
async fn after_a_reboot_each_group_gets_its_own_gpu_back() {
    let (kai, mut binder) = start(&["ended", "a", "b"]).await;
    kai.finish_pod(TEAM, "ended", "Succeeded").await;
    kai.released("ended").await;
    kai.reboot(NODE).await;
    let _plugin = kai.run_device_plugin(GPUS);

    kai.held(&[("a", "GPU-1"), ("b", "GPU-2")]).await;
    wait_for_unheld(&binder, 0.0).await;
    for name in ["a", "b"] {
        kai.wait_for_event(&kai.pod(name).await, "GpuHeldAgain").await;
    }
    assert_nobody_evicted(&binder);
    binder.assert_at_rest().await;
}

#[tokio::test]
async fn a_gpu_that_is_not_held_yet_is_shown_is_joined_and_goes_to_no_other_group() {
    let (kai, binder) = start(&["a"]).await;
    set_gpus(&kai, "0").await;
    binder.settle().await;
    kai.reboot(NODE).await;

    wait_for_unheld(&binder, 1.0).await;
    let (code, steps) = plan(&kai).await;
    binder.restore_rights().await;
    let expected =
        "attempt Node node-1: GPU GPU-0 of node node-1 is in use by group a, but no reservation pod holds it";
    assert!(code == Some(1) && steps.len() == 1 && steps[0].starts_with(expected), "{steps:?}");
    let joined = run(&kai, &pod("joins"), &["a"]).await;
    assert_eq!(kai.devices("joins").await, "GPU-0");
    for pod in [joined, kai.pod("a").await] {
        let warning = kai.wait_for_event(&pod, "GpuNotHeld").await;
        assert!(warning["type"] == "Warning" && text(&warning["message"]).contains("GPU-0"), "{warning}");
    }

    let _plugin = kai.run_device_plugin(GPUS);
    run(&kai, &pod("newcomer"), &["b"]).await;
    assert_eq!(kai.devices("newcomer").await, "GPU-1");
    kai.held(&[("a", "GPU-0"), ("b", "GPU-1")]).await;
    wait_for_unheld(&binder, 0.0).await;
    assert_nobody_evicted(&binder);
}

#[tokio::test]
async fn a_reported_gpu_goes_to_its_sharers_even_before_the_kubelet_admits_to_the_reboot() {
    let (kai, _binder) = start(&["a"]).await;
    let stale = kai.reservation("a").await;
    kai.schedule(&pod("newcomer"), &["b"]).await;
    let first = kai.answer_reservation(HELD, name_of(&kai.reservation("b").await), "GPU-0").await;
    kai.wait_for("Pod", HELD, name_of(&first), "handed over", |pod| pod["metadata"]["labels"][GROUP_LABEL] == "a")
        .await;
    kai.answer("b").await;
    kai.bound("newcomer").await;
    assert_eq!(kai.devices("newcomer").await, "GPU-b");

    kai.finish_pod(HELD, name_of(&stale), "Failed").await;
    kai.held(&[("a", "GPU-0"), ("b", "GPU-b")]).await;
}

#[tokio::test]
async fn the_search_waits_for_the_node_is_bounded_and_evicts_nobody_when_it_fails() {
    let (kai, mut binder) = start(&["a"]).await;
    set_gpus(&kai, "0").await;
    binder.settle().await;
    binder.clear_requests();
    kai.reboot(NODE).await;
    kai.wait_for_event(&kai.pod("a").await, "GpuNotHeld").await;
    let creates = |binder: &Controller| binder.proxy().matching(&Match::new("create", "pods")).len();
    binder.settle().await;
    assert_eq!(creates(&binder), 0);

    // Another pod has been given GPU-0.
    let _plugin = kai.run_device_plugin(&GPUS[1..]);
    set_gpus(&kai, "4").await;
    binder.wait_for_log("none of 16 new reservation pods got it").await;
    binder.settle().await;
    assert_eq!((creates(&binder), kai.list("Pod", HELD).await.len()), (16, 1));
    wait_for_unheld(&binder, 1.0).await;

    // Someone cleans the failed pod away, and then come a start-up and a bind, which are occasions to evict.
    kai.delete_now("Pod", HELD, name_of(&kai.reservation("a").await)).await;
    binder.restart().await;
    run(&kai, &pod("whole"), &[]).await;
    let gave_up_again = async || (binder.log().matches("none of 16").count() == 2).then_some(());
    e2e::eventually("the second search to end", gave_up_again).await;
    binder.settle().await;
    assert_nobody_evicted(&binder);
}

#[tokio::test]
async fn a_deleted_reservation_is_replaced_and_costs_its_sharers_only_if_their_gpu_is_taken() {
    let (kai, mut binder) = start(&["doomed"]).await;
    let plugin = kai.run_device_plugin(GPUS);
    run(&kai, &pod("first"), &["a"]).await;
    run(&kai, &annotated("both", json!({"gpu-fraction-num-devices": "2"})), &["b", "a"]).await;
    kai.delete_now("Pod", TEAM, "first").await;
    drop(plugin);
    binder.terminate().await;
    for reservation in kai.list("Pod", HELD).await {
        kai.delete_now("Pod", HELD, name_of(&reservation)).await;
    }

    let (_, steps) = plan(&kai).await;
    assert!(steps.iter().any(|step| step.starts_with("delete Pod doomed: only if")), "{steps:?}");
    binder.restore_rights().await;

    let _plugin = kai.run_device_plugin(&GPUS[1..]);
    binder.start().await;
    kai.wait_for("Pod", TEAM, "doomed", "evicted", |pod| pod["metadata"]["deletionTimestamp"].is_string()).await;
    kai.held(&[("a", "GPU-1"), ("b", "GPU-2")]).await;
    assert!(kai.is_alive("both").await);
}

#[tokio::test]
async fn a_whole_gpu_pod_waits_until_the_search_has_given_the_free_gpus_back() {
    let (kai, binder) = start(&["a"]).await;
    kai.reboot(NODE).await;
    binder.proxy().wait_for(Match::new("create", "pods"), 2).await;
    kai.schedule(&pod("whole"), &[]).await;
    binder.settle().await;
    assert_eq!(kai.pod("whole").await["spec"]["nodeName"], Value::Null);

    let _plugin = kai.run_device_plugin(GPUS);
    kai.bound("whole").await;
    kai.held(&[("a", "GPU-0")]).await;
}
