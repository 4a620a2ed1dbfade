//! A cluster that refuses or alters what a controller writes: quotas, namespaces on their way out, webhooks.

use e2e::{Cluster, Controller, Match, Value, json};

use crate::scenarios::{self, NAMESPACE, Scenario, State, Step};

/// A controller that loops sends hundreds of writes in the time that these tests take.
const MANY: usize = 80;

fn assert_bounded(controller: &Controller) {
    let writes = controller.writes().len();
    assert!(writes < MANY, "{} sent {writes} writes", controller.pod_name());
}

/// Plays the controller's partners until `count` of its creates were refused.
async fn wait_for_refusals(scenario: &dyn Scenario, cluster: &Cluster, controller: &Controller, count: usize) {
    let refused = Match::new("create", "*").when(|request| request.status == 403 && request.resource != "events");
    e2e::eventually("refused creates", async || {
        scenario.tend(cluster).await;
        (controller.proxy().matching(&refused).len() >= count).then_some(())
    })
    .await;
}

#[tokio::test]
async fn an_exhausted_quota_is_explained_and_outlasted() {
    for scenario in scenarios::ALL {
        let cluster = Cluster::lease().await;
        let _stand_ins = scenarios::stand_ins(&cluster);
        let mut controller = cluster.controller(scenario.controller()).prepare().await;
        scenario.act(&cluster, Step::Create).await;
        let hard = json!({"configmaps": "0", "count/resourceclaimtemplates.resource.k8s.io": "0"});
        let metadata = json!({"name": "none", "namespace": NAMESPACE});
        cluster
            .apply(&json!({"apiVersion": "v1", "kind": "ResourceQuota", "metadata": metadata, "spec": {"hard": hard}}))
            .await;
        cluster
            .wait_for("ResourceQuota", NAMESPACE, "none", "counted", |quota| quota["status"]["used"].is_object())
            .await;

        controller.start().await;
        wait_for_refusals(scenario, &cluster, &controller, 2).await;
        let explains = |event: &Value| event["type"] == "Warning" && e2e::text(&event["message"]).contains("quota");
        cluster.wait_for_list("Event", NAMESPACE, "one names the quota", |events| events.iter().any(explains)).await;

        cluster.delete("ResourceQuota", NAMESPACE, "none").await;
        scenarios::finish(scenario, Step::Create, &cluster, &controller).await;
        assert_bounded(&controller);
    }
}

/// All four share one cluster, because Kubernetes waits five seconds before it empties a namespace.
#[tokio::test]
async fn no_controller_holds_up_the_deletion_of_a_namespace() {
    let cluster = Cluster::lease().await;
    let _stand_ins = scenarios::stand_ins(&cluster);
    let mut controllers = Vec::new();
    for scenario in scenarios::ALL {
        controllers.push(cluster.controller(scenario.controller()).start().await);
        scenario.act(&cluster, Step::Create).await;
    }
    cluster.wait_for_list("Deployment", NAMESPACE, "both operators' exist", |all| all.len() >= 2).await;
    for controller in &controllers {
        controller.settle().await;
        controller.clear_requests();
    }

    cluster.delete("Namespace", "", NAMESPACE).await;
    cluster.wait_gone("Namespace", "", NAMESPACE).await;
    for kind in ["Pod", "DaemonSet", "ResourceClaimTemplate"] {
        cluster.wait_for_list(kind, "", "none is left in other namespaces", <[_]>::is_empty).await;
    }
    for controller in &controllers {
        controller.settle().await;
        assert_bounded(controller);
    }
}

#[tokio::test]
async fn a_webhook_that_rewrites_workloads_causes_no_loop() {
    let rewrite = |object: &mut Value| {
        let pod = if object["kind"] == "Pod" { &mut object["spec"] } else { &mut object["spec"]["template"]["spec"] };
        let containers = pod["containers"].as_array_mut().unwrap();
        containers[0]["image"] = json!("mirror.example.com/rewritten");
        if !containers.iter().any(|container| container["name"] == "injected") {
            containers.push(json!({"name": "injected", "image": "sidecar"}));
        }
    };
    for (scenario, resource) in scenarios::ALL.into_iter().zip(["pods", "daemonsets", "deployments", "deployments"]) {
        let cluster = Cluster::lease().await;
        let _stand_ins = (scenarios::stand_ins(&cluster), cluster.run_webhook(resource, rewrite).await);
        let mut controller = cluster.controller(scenario.controller()).start().await;
        scenario.act(&cluster, Step::Create).await;
        let state = scenarios::finish(scenario, Step::Create, &cluster, &controller).await;
        let rewritten = cluster.list(resource, "").await;
        assert!(!rewritten.is_empty() && rewritten.iter().all(|object| object.to_string().contains("rewritten")));
        assert_bounded(&controller);

        // A new process may try once to put its own values back. The webhook makes that change nothing.
        controller.clear_requests();
        controller.restart().await;
        controller.settle().await;
        let writes: Vec<_> = controller.writes().iter().map(e2e::Request::summary).collect();
        assert!(writes.is_empty() || writes == [format!("update {resource}")], "{writes:?}");
        assert_eq!(State::read(&cluster, scenario.kinds()).await.differences(&state), "");
    }
}
