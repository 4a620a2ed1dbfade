//! etcd is restored from a snapshot under running controllers, so the cluster's revision goes back.

use e2e::{Cluster, Match, Value, items, json, name_of};

use crate::binder::fixture::{DEVICE, HELD, Kai, bindings, pod, request};
use crate::scenarios::{self, NAMESPACE, Step};

/// Puts every watch so far ahead of the snapshot that the restored cluster does not catch up during a test.
async fn move_on(cluster: &Cluster) {
    let metadata = json!({"namespace": "default", "name": "counter"});
    cluster.create(&json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata})).await;
    for count in 0..400 {
        cluster.patch("ConfigMap", "default", "counter", &json!({"data": {"count": count.to_string()}})).await;
    }
}

/// All four share one cluster, because a restore takes seconds.
#[tokio::test]
async fn every_controller_notices_a_restore_and_serves_new_objects() {
    let cluster = Cluster::fresh().await;
    let _stand_ins = scenarios::stand_ins(&cluster);
    let mut controllers = Vec::new();
    for scenario in scenarios::ALL {
        controllers.push(cluster.controller(scenario.controller()).start().await);
        scenario.act(&cluster, Step::Create).await;
    }
    let serve = async |stem: &str| {
        for scenario in scenarios::ALL {
            let resource =
                cluster.create(&scenario.another(&cluster, &format!("{stem}-{}", scenario.kind().1)).await).await;
            let is_served =
                |it: &Value| it["status"]["phase"] == "Succeeded" || !items(&it["status"]["conditions"]).is_empty();
            cluster.wait_for(scenario.kind().0, NAMESPACE, name_of(&resource), "served", is_served).await;
        }
        for controller in &controllers {
            controller.settle().await;
        }
    };
    serve("kept").await;
    cluster.snapshot_etcd();
    let workloads = async || {
        let all = [cluster.list("Deployment", "").await, cluster.list("DaemonSet", "").await].concat();
        let identity = |it: &Value| (it["metadata"]["uid"].clone(), it["spec"]["template"].clone());
        all.iter().map(identity).collect::<Vec<_>>()
    };
    let kept = workloads().await;
    move_on(&cluster).await;
    serve("lost").await;

    cluster.restore_etcd().await;
    for controller in &controllers {
        controller.wait_for_log("as after a restore of etcd").await;
        controller.settle().await;
    }
    assert_eq!(workloads().await, kept, "the caches from before the restore had an effect");
    serve("new").await;
}

#[tokio::test]
async fn no_pod_is_bound_to_a_reservation_that_the_restore_took_away() {
    let kai = Kai::on(Cluster::fresh().await).await;
    let _stand_ins = (kai.run_kubelet(), kai.run_reservation_agent());
    let binder = kai.binder().start().await;
    // A replica that cannot take the Lease stays a standby, and outlives the outage.
    let mut standby = kai.binder().leader_elect().prepare().await;
    let election = standby.proxy().fail(Match::new("*", "leases"), 500);
    standby.start().await;
    kai.schedule(&pod("early"), &[]).await;
    kai.bound("early").await;
    let waiting = kai.create(&pod("waiting")).await;
    kai.snapshot_etcd();
    move_on(&kai).await;
    kai.schedule(&pod("lost"), &["a"]).await;
    kai.bound("lost").await;
    // This Binding is on its way when the cluster goes down. Its request and its ConfigMaps are not in the snapshot.
    let unanswered = binder.proxy().fail(bindings().name("waiting"), 504);
    kai.create(&request(&waiting, &["a"])).await;
    unanswered.wait_for_hits(1).await;

    kai.restore_etcd().await;
    binder.wait_for_log("as after a restore of etcd").await;
    unanswered.lift();
    kai.schedule(&pod("first"), &["a"]).await;
    kai.bound("first").await;
    binder.settle().await;
    assert_eq!(kai.pod("waiting").await["spec"]["nodeName"], Value::Null);
    binder.kill();
    election.lift();
    kai.schedule(&pod("second"), &["a"]).await;
    kai.bound("second").await;

    let [reservation] = &kai.list("Pod", HELD).await[..] else { panic!("there is not one reservation") };
    for name in ["first", "second"] {
        assert_eq!(kai.devices(name).await, reservation["metadata"]["annotations"][DEVICE]);
        assert!(kai.is_alive(name).await);
    }
}
