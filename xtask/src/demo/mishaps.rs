//! Breaks things, as people do, and shows what the controllers make of it.

use anyhow::{Context, Result};
use e2e::{Cluster, Value, condition, json, text};

use super::examples::{title, wait_for_condition};
use super::screen::{branches, broken, command, done, heading};

pub async fn edit_a_child(cluster: &Cluster) -> Result<()> {
    const IMAGE: &str = "/spec/template/spec/containers/0/image";
    const WRONG: &str = "busybox";

    heading("Someone edits a child by hand");
    let deployment = cluster.get("Deployment", "default", "vllm").await;
    let image = deployment.pointer(IMAGE).context("the Deployment has no image")?;
    command(&format!("kubectl set image deployment/vllm main={WRONG}"));
    let edit = |live: &mut Value| live["spec"]["template"]["spec"]["containers"][0]["image"] = json!(WRONG);
    broken(&title(&cluster.edit("Deployment", "default", "vllm", edit).await), &format!("runs {WRONG}"));

    cluster.wait_for("Deployment", "default", "vllm", "repaired", |live| live.pointer(IMAGE) == Some(image)).await;
    done(&title(&deployment), &format!("runs {} again", text(image)));
    let owner = cluster.get("CompoundAINimDeployment", "default", "vllm").await;
    branches(&[event_line(&cluster.wait_for_event(&owner, "Updated").await)]);
    Ok(())
}

pub async fn remove_an_input(cluster: &Cluster) {
    heading("Someone deletes a ConfigMap that a NemoCustomizer needs");
    command("kubectl -n nemo delete configmap customizer-models");
    cluster.delete("ConfigMap", "nemo", "customizer-models").await;
    let failed = cluster.wait_for_condition("NemoCustomizer", "nemo", "customizer", "Failed", "True", "").await;
    let why = condition(&failed, "Failed");
    broken(&title(&failed), "Failed, and kubectl describe says why");
    branches(&[
        format!("Condition {}: {}", text(&why["reason"]), text(&why["message"])),
        event_line(&cluster.wait_for_event(&failed, "Failed").await),
    ]);

    command("kubectl apply -f deploy/examples/customizer-operator");
    cluster.apply_path("deploy/examples/customizer-operator").await;
    done(&title(&wait_for_condition(cluster, &failed, "Ready").await), "Ready again");
}

fn event_line(event: &Value) -> String {
    format!("Event {}: {}", text(&event["reason"]), text(&event["message"]))
}
