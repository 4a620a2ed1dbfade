//! `plan` on a new, a settled and a drifted cluster.

use e2e::{Cluster, Value, items, json, name_of, text, uid_of};

use super::plan::{self, Plan};
use super::{CUSTOMIZER, DOMAINS, NIM, Subject, run_pods, wait_for_rollouts};

/// Plans, lets the controller do it, and stops the controller again. Nothing may be left to plan.
pub async fn plan_then_run(subject: &Subject, cluster: &Cluster) -> Plan {
    let plan = Plan::make(cluster, subject.launch(cluster)).await;
    let controller = subject.run(cluster).await;
    plan.assert_came_true(cluster, &controller).await;
    controller.terminate().await;
    Plan::make(cluster, subject.launch(cluster)).await.assert_empty();
    plan
}

async fn set_image(cluster: &Cluster, kind: &str, namespace: &str, name: &str) -> Value {
    let image = "/spec/template/spec/containers/0/image";
    let right = cluster.get(kind, namespace, name).await.pointer(image).unwrap().clone();
    cluster.edit(kind, namespace, name, |object| *object.pointer_mut(image).unwrap() = json!("by-hand")).await;
    json!({"path": "spec.template.spec.containers[0].image", "before": "by-hand", "after": right})
}

#[tokio::test]
async fn customizer_operator_does_what_it_planned() {
    let cluster = Cluster::lease().await;
    let _pods = run_pods(&cluster);
    CUSTOMIZER.apply_examples(&cluster).await;
    plan_then_run(&CUSTOMIZER, &cluster).await.step("create", "Deployment", "customizer");

    cluster.delete("Role", "nemo", "customizer").await;
    cluster.patch("Service", "nemo", "customizer", &json!({"spec": {"selector": {"by": "hand"}}})).await;
    cluster.patch("Secret", "nemo", "customizer-database", &json!({"stringData": {"password": "rotated"}})).await;
    cluster.patch("ConfigMap", "nemo", "customizer-training", &json!({"data": {"training": "queue: night\n"}})).await;
    let pod = cluster.list("Pod", "nemo").await.remove(0);

    let (code, words) = plan::run(CUSTOMIZER.launch(&cluster).allow("", "pods", &["list"]), &[]).await;
    assert_eq!(code, Some(1));
    for part in ["create  Role nemo/customizer", "queue: night", "would restart", "training-config-hash", name_of(&pod)]
    {
        assert!(words.contains(part), "no {part:?} in:\n{words}");
    }
    assert!(words.trim_end().ends_with("1 pod would restart or be deleted."), "{words}");
    assert!(!words.contains('\x1b'), "colour, with no terminal");

    let plan = plan_then_run(&CUSTOMIZER, &cluster).await;
    assert_eq!(plan.pods(), [name_of(&pod)].into());
    plan.step("update", "Service", "customizer");
    plan.step("update", "Secret", "customizer");
    let dsn = cluster.get("Secret", "nemo", "customizer").await["data"]["dsn"].take();
    let shown = words + &json!(plan.steps).to_string();
    assert!(!shown.contains("rotated") && !shown.contains(text(&dsn)), "{shown}");
}

#[tokio::test]
async fn nim_deployment_operator_does_what_it_planned() {
    let cluster = Cluster::lease().await;
    let _pods = run_pods(&cluster);
    NIM.apply_examples(&cluster).await;
    plan_then_run(&NIM, &cluster).await.step("create", "Ingress", "translator");

    let repair = set_image(&cluster, "Deployment", "default", "vllm").await;
    cluster.delete("Service", "default", "vllm").await;
    cluster.patch(NIM.kind, "default", "translator", &json!({"spec": {"ingress": {"enabled": false}}})).await;
    wait_for_rollouts(&cluster).await;

    let plan = plan_then_run(&NIM, &cluster).await;
    assert!(items(&plan.step("update", "Deployment", "vllm")["changes"]).contains(&repair));
    plan.step("create", "Service", "vllm");
    plan.step("delete", "Ingress", "translator");
    assert_eq!(plan.pods().len(), 1);
}

#[tokio::test]
async fn compute_domain_controller_does_what_it_planned_and_spares_a_running_job() {
    let cluster = Cluster::lease().await;
    let _pods = run_pods(&cluster);
    let driver = "nvidia-dra-driver-gpu";
    let domains = DOMAINS.apply_examples(&cluster).await;
    plan_then_run(&DOMAINS, &cluster).await.step("create", "ResourceClaimTemplate", "training-channel");

    let [idle, busy] = [0, 1].map(|index| format!("computedomain-daemon-{}", uid_of(&domains[index])));
    let repair = set_image(&cluster, "DaemonSet", driver, &idle).await;
    set_image(&cluster, "DaemonSet", driver, &busy).await;
    cluster.add_node("job-node").await;
    let label = json!({"metadata": {"labels": {"resource.nvidia.com/computeDomain": uid_of(&domains[1])}}});
    cluster.patch("Node", "", "job-node", &label).await;
    let runs = |pods: &[Value]| pods.len() == 1 && pods[0]["status"]["phase"] == "Running";
    cluster.wait_for_list("Pod", driver, "the daemon", runs).await;

    let plan = plan_then_run(&DOMAINS, &cluster).await;
    assert!(items(&plan.step("update", "DaemonSet", &idle)["changes"]).contains(&repair));
    assert!(plan.steps.iter().all(|step| step["name"] != busy) && plan.pods().is_empty());

    cluster.delete(DOMAINS.kind, "default", name_of(&domains[1])).await;
    let plan = Plan::make(&cluster, DOMAINS.launch(&cluster)).await;
    let controller = DOMAINS.launch(&cluster).start().await;
    cluster.wait_gone(DOMAINS.kind, "default", name_of(&domains[1])).await;
    cluster.wait_for_list("Pod", driver, "the daemon to go", <[Value]>::is_empty).await;
    controller.settle().await;
    plan.assert_came_true(&cluster, &controller).await;
    assert_eq!(plan.step("delete", "DaemonSet", &busy)["disruption"]["effect"], "delete");
}

#[tokio::test]
async fn a_plan_that_cannot_read_everything_is_an_error() {
    let cluster = Cluster::lease().await;
    CUSTOMIZER.apply_examples(&cluster).await;
    let (code, words) = plan::run(CUSTOMIZER.launch(&cluster).deny("get", "secrets"), &[]).await;
    assert!(code > Some(1) && words.contains("secrets") && !words.contains("Plan:"), "{code:?}: {words}");
}
