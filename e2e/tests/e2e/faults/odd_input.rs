//! Whatever the API server accepts from a tenant, each controller answers on that object, and goes on.

use e2e::{Cluster, Controller, Dice, Value, items, json, name_of, text};

use super::odd_specs::{self, OTHER_TENANT};
use crate::scenarios::{self, NAMESPACE, Scenario, Step};

/// Beside the tenant's: those of the controllers' own settings and children, and none.
const SYSTEM_NAMESPACES: [&str; 5] =
    ["kai-resource-reservation", "nvidia-dra-driver-gpu", "yatai-deployment", "yatai-system", ""];
/// Where each of [`scenarios::ALL`] takes a text of any length.
const ROOMY_FIELDS: [&str; 4] =
    ["/receivedGPU/portion", "/channel/resourceClaimTemplate/name", "/image/tag", "/compoundAINim"];

/// A cluster where no count of replicas leads to pods. It is not from the pool, because it ends up with a backlog.
async fn podless_cluster() -> (Cluster, e2e::Background) {
    let cluster = Cluster::fresh().await;
    let agent = cluster.run_reservation_agent();
    let (metadata, spec) =
        (json!({"name": "no-pods", "namespace": NAMESPACE}), json!({"hard": {"count/replicasets.apps": "0"}}));
    cluster.apply(&json!({"apiVersion": "v1", "kind": "ResourceQuota", "metadata": metadata, "spec": spec})).await;
    cluster.wait_for("ResourceQuota", NAMESPACE, "no-pods", "counted", |it| it["status"]["used"].is_object()).await;
    (cluster, agent)
}

/// After the first step of its story.
async fn start(scenario: &dyn Scenario, cluster: &Cluster) -> Controller {
    scenario.act(cluster, Step::Create).await;
    let launch = cluster.controller(scenario.controller());
    let launch = if scenario.controller() == "binder" { launch.arg("--qps=0") } else { launch.arg("--kube-api-qps=0") };
    launch.start().await
}

fn is_answered(resource: &Value) -> bool {
    resource["status"]["phase"].is_string() || !items(&resource["status"]["conditions"]).is_empty()
}

/// `E2E_FAULTS=all` tries ten times as many.
#[tokio::test]
async fn any_accepted_spec_is_answered_without_a_panic_or_a_look_at_another_tenant() {
    let count = if super::is_full_sweep() { 400 } else { 40 };
    let mut dice = Dice::seeded();
    let (cluster, _agent) = podless_cluster().await;
    cluster.create_namespace(OTHER_TENANT).await;
    for scenario in scenarios::ALL {
        let controller = start(scenario, &cluster).await;
        let (kind, crds) = (scenario.kind().0, e2e::read_yaml(format!("crds/{}", scenario.controller())));
        let crd = crds.iter().find(|crd| crd["spec"]["names"]["kind"] == kind).unwrap();
        let schema = &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"];
        for number in 0..count {
            let valid = scenario.another(&cluster, &format!("{}-{number}", scenario.kind().1)).await;
            loop {
                let mut odd = valid.clone();
                (0..=dice.below(3)).for_each(|_| odd_specs::edit(&mut dice, &mut odd["spec"], schema));
                match cluster.try_create(&odd).await {
                    Ok(_) => break,
                    Err(error) => assert!([400, 422].contains(&error.status), "{error}"),
                }
            }
        }

        for resource in cluster.list(kind, NAMESPACE).await {
            let answered = async || is_answered(&cluster.get(kind, NAMESPACE, name_of(&resource)).await);
            let what = format!("an answer to {kind} {}: {:.2000}", name_of(&resource), resource["spec"].to_string());
            e2e::eventually(&what, async || answered().await.then_some(())).await;
        }
        assert!(!controller.log().contains("panicked"));
        for request in controller.requests().iter().filter(|request| !["list", "watch"].contains(&&*request.verb)) {
            let is_allowed = request.namespace == NAMESPACE || SYSTEM_NAMESPACES.contains(&&*request.namespace);
            assert!(is_allowed && !request.path.split('/').any(|step| step == ".."), "{}", request.path);
        }
    }
}

#[tokio::test]
async fn a_resource_too_large_for_a_status_gets_an_event_and_stops_no_other() {
    let (cluster, _agent) = podless_cluster().await;
    for (scenario, field) in scenarios::ALL.into_iter().zip(ROOMY_FIELDS) {
        let mut controller = start(scenario, &cluster).await;
        controller.terminate().await;
        let name = |stem| format!("{stem}-{}", scenario.kind().1);
        let full = largest(&cluster, scenario.another(&cluster, &name("full")).await, field).await;
        controller.start().await;

        let event = cluster.wait_for_event(&full, "WriteRefused").await;
        assert!(event["type"] == "Warning" && text(&event["message"]).contains("too large"), "{event}");
        let later = cluster.create(&scenario.another(&cluster, &name("later")).await).await;
        cluster.wait_for(scenario.kind().0, NAMESPACE, name_of(&later), "answered", is_answered).await;
    }
}

/// Creates the resource with as long a text in `field` as the server will store.
async fn largest(cluster: &Cluster, mut resource: Value, field: &str) -> Value {
    let (mut fits, mut too_long) = (1_560_000, 1_580_000);
    loop {
        let length = if too_long - fits > 16 { (fits + too_long) / 2 } else { fits };
        *resource["spec"].pointer_mut(field).unwrap() = json!("a".repeat(length));
        match cluster.try_create(&resource).await {
            Ok(stored) if length == fits => return stored,
            Ok(stored) => {
                cluster.delete(text(&stored["kind"]), NAMESPACE, name_of(&stored)).await;
                fits = length;
            }
            Err(error) => {
                assert!(length > fits && error.message.contains("too large"), "{error}");
                too_long = length;
            }
        }
    }
}
