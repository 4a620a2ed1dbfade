//! Making, joining and adopting reservations.

use e2e::{Match, Value, json, name_of, uid_of};

use super::fixture::*;

#[tokio::test]
async fn sharers_of_a_group_wait_for_one_reservation_and_get_its_device() {
    let kai = Kai::new().await;
    let binder = kai.binder().start().await;
    for name in ["one", "two", "three"] {
        kai.schedule(&pod(name), &["a"]).await;
    }
    binder.settle().await;
    kai.answer("a").await;

    for name in ["one", "two", "three"] {
        assert_eq!(kai.bound(name).await["metadata"]["labels"], json!({GROUP_LABEL: "a"}));
        assert_eq!(kai.devices(name).await, "GPU-a");
    }
    assert_eq!(binder.proxy().matching(&Match::new("create", "pods")).len(), 1);
    assert_eq!(binder.metric("binder_reservations_held").await, Some(1.0));
}

#[tokio::test]
async fn waiting_for_a_reservation_delays_no_other_bind_or_release() {
    let kai = Kai::new().await;
    kai.create(&old_reservation("old")).await;
    kai.create(&sharer("leaving", "old")).await;
    let flags = ["--max-concurrent-reconciles=1", "--resource-reservation-allocation-timeout=3600"];
    let _binder = kai.binder().args(&flags).start().await;
    for (name, group) in [("one", "a"), ("two", "a"), ("three", "b")] {
        kai.schedule(&pod(name), &[group]).await;
    }
    kai.reservation("b").await;

    kai.schedule(&pod("whole"), &[]).await;
    kai.bound("whole").await;
    kai.finish_pod(TEAM, "leaving", "Succeeded").await;
    kai.released("old").await;
    kai.answer("b").await;
    kai.bound("three").await;
}

#[tokio::test]
async fn an_unanswered_reservation_is_adopted_after_a_restart() {
    let kai = Kai::new().await;
    let mut binder = kai.binder().start().await;
    kai.schedule(&pod("job"), &["a"]).await;
    let first = kai.reservation("a").await;
    binder.kill();
    binder.start().await;
    binder.settle().await;
    binder.proxy().expire_watches("pods").await;

    assert_eq!(uid_of(&kai.answer("a").await), uid_of(&first));
    kai.bound("job").await;
}

#[tokio::test]
async fn a_reservation_that_ends_unanswered_fails_its_request_at_once() {
    let kai = Kai::new().await;
    let _binder = kai.binder().arg("--resource-reservation-allocation-timeout=3600").start().await;
    kai.schedule(&pod("rejected"), &["a"]).await;
    kai.schedule(&pod("vanished"), &["b"]).await;

    let verdict = json!({"phase": "Failed", "reason": "UnexpectedAdmissionError", "message": "no free GPU"});
    kai.patch_status("Pod", HELD, name_of(&kai.reservation("a").await), &verdict).await;
    kai.failed("rejected", "UnexpectedAdmissionError no free GPU").await;
    assert_eq!(kai.reservations("a").await, Vec::<Value>::new());
    kai.delete_now("Pod", HELD, name_of(&kai.reservation("b").await)).await;
    kai.failed("vanished", "vanished").await;
}

#[tokio::test]
async fn a_silent_reservation_times_out_but_a_silent_watch_does_not() {
    let kai = Kai::new().await;
    let binder = kai.binder().arg("--resource-reservation-allocation-timeout=1").start().await;
    let _held = binder.proxy().hold_watches("pods");
    let last_look = binder.proxy().hold(node_lists().nth(2));
    kai.schedule(&pod("answered"), &["b"]).await;
    kai.answer("b").await;
    last_look.lift();
    kai.schedule(&pod("silent"), &["a"]).await;

    kai.failed("silent", "timed out").await;
    assert_eq!(kai.reservations("a").await, Vec::<Value>::new());
    kai.bound("answered").await;
}

#[tokio::test]
async fn a_spent_reservation_is_replaced_unless_it_has_sharers() {
    let kai = Kai::new().await;
    let _agent = kai.run_reservation_agent();
    for group in ["finished", "shared"] {
        kai.create(&merged(old_reservation(group), json!({"status": {"phase": "Failed"}}))).await;
    }
    let terminating = kai.create(&old_reservation("terminating")).await;
    kai.delete("Pod", HELD, name_of(&terminating)).await;
    kai.create(&sharer("first", "shared")).await;
    for group in ["finished", "terminating", "shared"] {
        kai.schedule(&pod(group), &[group]).await;
    }
    let _binder = kai.binder().start().await;

    for group in ["finished", "terminating"] {
        kai.bound(group).await;
        let reservations = kai.reservations(group).await;
        assert_eq!(reservations.len(), 1);
        assert_eq!(kai.devices(group).await, format!("GPU-{}", uid_of(&reservations[0])));
    }
    kai.bound("shared").await;
    assert_eq!(kai.devices("shared").await, "GPU-old-shared");
    assert!(kai.is_alive("first").await);
}

#[tokio::test]
async fn a_group_with_sharers_but_no_reservation_gets_no_new_one() {
    let kai = Kai::new().await;
    let binder = kai.binder().start().await;
    kai.create(&merged(sharer("first", "a"), json!({"spec": {"schedulerName": "another"}}))).await;
    kai.schedule(&pod("job"), &["a"]).await;

    kai.failed("job", "could get another GPU").await;
    assert_eq!(binder.proxy().matching(&Match::new("create", "pods")).len(), 0);
}

#[tokio::test]
async fn a_reservation_lost_before_the_binding_fails_the_attempt() {
    let kai = Kai::new().await;
    let binder = kai.binder().start().await;
    let slow = binder.proxy().hold(Match::new("create", "configmaps"));
    kai.schedule(&pod("job"), &["a"]).await;
    let reservation = kai.answer("a").await;
    slow.wait_for_hits(1).await;

    kai.delete_now("Pod", HELD, name_of(&reservation)).await;
    e2e::eventually("the loss to be seen", async || {
        (binder.metric("binder_reservations_held").await? == 0.0).then_some(())
    })
    .await;
    slow.lift();
    kai.failed("job", "ended before the pod could be bound").await;
}

#[tokio::test]
async fn a_scale_up_blocks_new_reservations_until_its_pod_is_terminating() {
    let kai = Kai::new().await;
    let _agent = kai.run_reservation_agent();
    let waiting = json!({
        "metadata": {"namespace": "kai-scale-adjust", "finalizers": ["example.com/slow"]},
        "spec": {"schedulerName": "default-scheduler"},
        "status": {"conditions": [{"type": "PodScheduled", "status": "False"}]},
    });
    kai.create(&merged(pod("scaler"), waiting)).await;
    kai.create(&old_reservation("old")).await;
    kai.create(&sharer("first", "old")).await;
    let _binder = kai.binder().start().await;

    kai.schedule(&pod("blocked"), &["a"]).await;
    kai.schedule(&pod("joining"), &["old"]).await;
    kai.failed("blocked", "a scale-up is under way").await;
    kai.bound("joining").await;

    kai.delete("Pod", "kai-scale-adjust", "scaler").await;
    kai.schedule(&pod("free"), &["a"]).await;
    kai.bound("free").await;
}

#[tokio::test]
async fn an_unanswered_reservation_with_sharers_outlives_a_time_out() {
    let kai = Kai::new().await;
    kai.create(&merged(old_reservation("a"), json!({"metadata": {"annotations": null}}))).await;
    kai.create(&sharer("first", "a")).await;
    let binder = kai.binder().arg("--resource-reservation-allocation-timeout=0").start().await;
    kai.schedule(&pod("job"), &["a"]).await;

    kai.failed("job", "timed out").await;
    binder.settle().await;
    assert_eq!(binder.proxy().matching(&Match::new("delete", "pods")).len(), 0);
}

#[tokio::test]
async fn the_rejection_of_one_reservation_ends_the_wait_for_the_others() {
    let kai = Kai::new().await;
    let _binder = kai.binder().arg("--resource-reservation-allocation-timeout=3600").start().await;
    kai.schedule(&annotated("job", json!({"gpu-fraction-num-devices": "2"})), &["slow", "rejected"]).await;
    kai.patch_status("Pod", HELD, name_of(&kai.reservation("rejected").await), &json!({"phase": "Failed"})).await;
    kai.failed("job", "GPU group rejected").await;
    kai.released("slow").await;
}

#[tokio::test]
async fn two_requests_share_the_successor_of_a_reservation_that_lingers() {
    let kai = Kai::new().await;
    let held = json!({"metadata": {"finalizers": ["example.com/hold"]}, "status": {"phase": "Failed"}});
    kai.create(&merged(old_reservation("a"), held)).await;
    for name in ["first", "second"] {
        kai.schedule(&pod(name), &["a"]).await;
    }
    let binder = kai.binder().start().await;
    let created = binder.proxy().wait_for(Match::new("create", "pods"), 1).await;
    binder.settle().await;
    kai.answer_reservation(HELD, &created[0].name, "GPU-new").await;
    for name in ["first", "second"] {
        kai.bound(name).await;
        assert_eq!(kai.devices(name).await, "GPU-new");
    }
}
