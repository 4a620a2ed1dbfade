//! Applies one controller's examples, and shows what becomes of each.

use std::collections::{BTreeMap, BTreeSet};

use e2e::{Cluster, Controller, Match, Value, condition, items, name_of, namespace_of, text, uid_of};

use super::screen::{branches, done};

pub async fn show(cluster: &Cluster, name: &str, controller: &Controller) {
    let objects = cluster.apply_path(format!("deploy/examples/{name}")).await;
    for object in &objects {
        // A child is known by naming one of these.
        let (state, marks) = match text(&object["kind"]) {
            "BindRequest" => bound(cluster, object).await,
            "ComputeDomain" => {
                let ready = wait_for_condition(cluster, object, "Ready").await;
                (format!("Ready, {} nodes", items(&ready["status"]["nodes"]).len()), vec![uid_of(object).to_owned()])
            }
            "NemoCustomizer" => {
                wait_for_condition(cluster, object, "Ready").await;
                ("Ready".to_owned(), vec![uid_of(object).to_owned()])
            }
            "CompoundAINimDeployment" => {
                let available = wait_for_condition(cluster, object, "Available").await;
                let address = available["status"]["url"].as_str().map(|url| format!(" at {url}"));
                (format!("Available{}", address.unwrap_or_default()), vec![uid_of(object).to_owned()])
            }
            _ => continue,
        };
        done(&title(object), &state);
        branches(&children(cluster, controller, &marks).await);
    }
}

pub fn title(object: &Value) -> String {
    format!("{} {}/{}", text(&object["kind"]), namespace_of(object), name_of(object))
}

pub async fn wait_for_condition(cluster: &Cluster, object: &Value, type_: &str) -> Value {
    cluster.wait_for_condition(text(&object["kind"]), namespace_of(object), name_of(object), type_, "True", "").await
}

async fn bound(cluster: &Cluster, request: &Value) -> (String, Vec<String>) {
    let (namespace, spec) = (namespace_of(request), &request["spec"]);
    let succeeded = |request: &Value| request["status"]["phase"] == "Succeeded";
    cluster.wait_for("BindRequest", namespace, name_of(request), "succeeds", succeeded).await;
    let is_running =
        |pod: &Value| pod["status"]["phase"] == "Running" && condition(pod, "PodBound")["status"] == "True";
    let pod = cluster.wait_for("Pod", namespace, text(&spec["podName"]), "runs", is_running).await;

    let mut state = format!("Succeeded, pod on {}", text(&pod["spec"]["nodeName"]));
    if spec["receivedResourceType"] == "Fraction" {
        state += &format!(" with {} of a GPU", text(&spec["receivedGPU"]["portion"]));
    }
    let groups = items(&spec["selectedGPUGroups"]).iter().map(text);
    (state, groups.chain([uid_of(&pod)]).map(str::to_owned).collect())
}

/// One line for each kind of object that the controller has created with one of `marks` in its metadata.
async fn children(cluster: &Cluster, controller: &Controller, marks: &[String]) -> Vec<String> {
    let creates = Match::new("create", "*").when(|request| request.status == 201 && request.subresource.is_empty());
    let mut names = BTreeMap::<String, BTreeSet<String>>::new();
    for request in controller.proxy().matching(&creates) {
        let metadata = request.body["metadata"].to_string();
        if marks.iter().any(|mark| metadata.contains(&format!("\"{mark}\""))) {
            let child = cluster.get(&request.resource, &request.namespace, &request.name).await;
            names.entry(text(&child["kind"]).to_owned()).or_default().insert(request.name);
        }
    }
    names.into_iter().map(|(kind, names)| format!("{kind:<24} {}", Vec::from_iter(names).join(", "))).collect()
}
