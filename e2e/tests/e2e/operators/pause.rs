//! Pausing one resource by annotation.

use super::*;

#[tokio::test]
async fn a_paused_resource_keeps_hand_edits_says_so_and_catches_up_afterwards() {
    const IMAGE: &str = "/spec/template/spec/containers/0/image";
    for subject in [&CUSTOMIZER, &NIM] {
        let mut site = subject.start().await;
        let pause = async |site: &Site, value: Value| {
            site.patch(subject.kind, json!({"metadata": {"annotations": {subject.pause: value}}})).await
        };
        let rendered = site.get("Deployment").await.pointer(IMAGE).cloned();
        pause(&site, json!("true")).await;
        let resource = site.wait_for(subject.kind, "the pause", |it| condition(it, "Paused")["status"] == "True").await;
        assert!(text(&site.cluster.wait_for_event(&resource, "Paused").await["message"]).contains(subject.pause));

        site.operator.clear_requests();
        site.edit("Deployment", |it| *it.pointer_mut(IMAGE).unwrap() = json!("hotfix")).await;
        site.cluster.delete("Service", subject.namespace, subject.name).await;
        // Keeping a model volume is the one thing that does not wait.
        site.stop_creating_the_claim().await;
        site.wait_released().await;
        let paused =
            site.wait_for(subject.kind, "the edit", |it| condition(it, "Paused")["observedGeneration"] == 2).await;
        assert_eq!(condition(&paused, subject.healthy.0)["observedGeneration"], 1);
        site.operator.settle().await;
        assert_eq!(child_writes(&site.operator), [format!("update persistentvolumeclaims {}", subject.claim)]);
        site.operator.assert_at_rest().await;

        pause(&site, Value::Null).await;
        assert_eq!(*condition(&site.wait_healthy().await, "Paused"), Value::Null);
        assert_eq!(site.get("Deployment").await.pointer(IMAGE).cloned(), rendered);
        site.get("Service").await;
        site.cluster.wait_for_event(&resource, "Resumed").await;

        pause(&site, json!("yes")).await;
        site.wait_for(subject.kind, "the pause", |it| condition(it, "Paused")["status"] == "True").await;
        site.cluster.delete(subject.kind, subject.namespace, subject.name).await;
        site.cluster.wait_gone(subject.kind, subject.namespace, subject.name).await;
    }
}
