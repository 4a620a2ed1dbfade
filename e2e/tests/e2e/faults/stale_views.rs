//! Moments at which what a controller knows is out of date, and acting on it would harm an object that is not its own.

use e2e::{Background, Cluster, Controller, Match, Value, json, name_of, uid_of};

use crate::scenarios::{self, BINDER, COMPUTE_DOMAIN, CUSTOMIZER, NAMESPACE, NIM, Scenario, Step};

async fn after_the_first_step(scenario: &dyn Scenario) -> (Cluster, Controller, [Background; 3]) {
    let cluster = Cluster::lease().await;
    let stand_ins = scenarios::stand_ins(&cluster);
    let controller = cluster.controller(scenario.controller()).start().await;
    scenario.act(&cluster, Step::Create).await;
    scenarios::finish(scenario, Step::Create, &cluster, &controller).await;
    controller.clear_requests();
    (cluster, controller, stand_ins)
}

/// customizer-operator deletes nothing in its story, and does it with the same code as the other operator.
#[tokio::test]
async fn a_late_delete_spares_a_strangers_object_of_the_same_name() {
    for (scenario, step, resource) in
        [(BINDER, Step::Delete, "pods"), (COMPUTE_DOMAIN, Step::Delete, "daemonsets"), (NIM, Step::Update, "ingresses")]
    {
        let (cluster, controller, _stand_ins) = after_the_first_step(scenario).await;
        let deletes = || Match::new("delete", resource);
        let held = controller.proxy().hold(deletes());
        scenario.act(&cluster, step).await;
        held.wait_for_hits(1).await;
        let delete = controller.proxy().matching(&deletes()).remove(0);
        let (namespace, name) = (&delete.namespace, &delete.name);
        let mut stranger = cluster.patch(resource, namespace, name, &json!({"metadata": {"finalizers": null}})).await;
        cluster.delete_now(resource, namespace, name).await;
        (stranger["metadata"], stranger["status"]) = (json!({"namespace": namespace, "name": name}), json!({}));
        let stranger = cluster.create(&stranger).await;

        held.lift();
        controller.proxy().wait_for(deletes(), 1).await;
        controller.settle().await;
        let now = cluster.get(resource, namespace, name).await;
        assert!(uid_of(&now) == uid_of(&stranger) && now["metadata"]["deletionTimestamp"].is_null(), "{now}");
    }
}

#[tokio::test]
async fn a_recreated_resource_leaves_its_predecessors_workload_alone() {
    for scenario in [CUSTOMIZER, NIM] {
        let (cluster, controller, _stand_ins) = after_the_first_step(scenario).await;
        let old = cluster.list("Deployment", NAMESPACE).await.remove(0);
        // The garbage collector leaves an object alone while it cannot look up one of its owners.
        let unknown = json!({"apiVersion": "example.com/v1", "kind": "Unknown", "name": "x", "uid": "x"});
        let keep = |it: &mut Value| it["metadata"]["ownerReferences"].as_array_mut().unwrap().push(unknown.clone());
        cluster.edit("Deployment", NAMESPACE, name_of(&old), keep).await;
        scenario.act(&cluster, Step::Recreate).await;
        scenario.act(&cluster, Step::Update).await;

        let is_blocked =
            |it: &Value| it["status"].to_string().contains(&format!("Deployment {}: the name is taken", name_of(&old)));
        cluster.wait_for(scenario.kind().0, NAMESPACE, name_of(&old), "the conflict", is_blocked).await;
        controller.settle().await;
        assert_eq!(cluster.get("Deployment", NAMESPACE, name_of(&old)).await["spec"], old["spec"]);
    }
}

#[tokio::test]
async fn a_gpu_stays_reserved_for_a_sharer_that_no_watch_shows() {
    let (cluster, controller, _stand_ins) = after_the_first_step(BINDER).await;
    let mut unseen = cluster.get("Pod", NAMESPACE, "first").await;
    unseen["metadata"] = json!({"namespace": NAMESPACE, "name": "unseen", "labels": unseen["metadata"]["labels"]});
    unseen["spec"]["schedulerName"] = json!("another-scheduler");
    cluster.create(&unseen).await;
    for name in ["first", "second"] {
        cluster.delete_now("Pod", NAMESPACE, name).await;
    }
    controller.proxy().wait_for(Match::new("*", "pods").when(|request| request.verb != "watch"), 1).await;
    controller.settle().await;
    assert_eq!(cluster.list("Pod", "kai-resource-reservation").await.len(), 1);
}
