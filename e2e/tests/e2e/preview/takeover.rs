//! `plan` on children that another controller left: right in content, and without our bookkeeping.

use e2e::{Cluster, Value, json, text};

use super::drift::plan_then_run;
use super::plan::Plan;
use super::{CUSTOMIZER, DOMAINS, NIM, Subject, run_pods, wait_for_rollouts};

async fn take_over(subject: Subject, alter: impl Fn(&mut Value)) -> Plan {
    let cluster = Cluster::lease().await;
    let _pods = run_pods(&cluster);
    for mut child in subject.children(&subject.apply_examples(&cluster).await) {
        if let Some(annotations) = child["metadata"].get_mut("annotations").and_then(Value::as_object_mut) {
            annotations.retain(|key, _| !key.starts_with("apps.nvidia.com/"));
        }
        alter(&mut child);
        cluster.create_as("manager", &child).await;
    }
    wait_for_rollouts(&cluster).await;
    plan_then_run(&subject, &cluster).await
}

#[tokio::test]
async fn customizer_operator_plans_no_restart_and_causes_none() {
    let plan = take_over(CUSTOMIZER, |_| {}).await;
    plan.step("adopt", "Deployment", "customizer");
    assert!(plan.pods().is_empty() && plan.steps.iter().all(|step| step["action"] != "create"));
}

#[tokio::test]
async fn nim_deployment_operator_names_only_the_pods_whose_template_differs() {
    let plan = take_over(NIM, |child| {
        if child["kind"] == "Deployment" && child["metadata"]["name"] == "vllm" {
            child["spec"]["template"]["spec"]["containers"][0]["args"] = json!(["--older"]);
        }
    })
    .await;
    assert!(plan.step("adopt", "Deployment", "translator")["disruption"].is_null());
    assert!(text(&plan.step("adopt", "Deployment", "vllm")["disruption"]["why"]).contains("args"));
    assert_eq!(plan.pods().len(), 1);
}

#[tokio::test]
async fn compute_domain_controller_plans_no_write_to_a_child() {
    let plan = take_over(DOMAINS, |_| {}).await;
    assert!(!plan.steps.is_empty() && plan.steps.iter().all(|step| step["kind"] == DOMAINS.kind));
}
