//! A claim that the user has asked to keep is released, whatever else is wrong.

use super::*;

#[tokio::test]
async fn a_claim_is_released_while_the_nim_is_missing() {
    let site = NIM.start().await;
    site.cluster.delete("CompoundAINim", NIM.namespace, "bot").await;
    site.wait_failure("does not exist").await;
    site.stop_creating_the_claim().await;
    site.wait_released().await;
    site.cluster
        .wait_for_list("Event", NIM.namespace, "the release", |all| json!(all).to_string().contains("Released"))
        .await;
}

#[tokio::test]
async fn a_claim_is_released_while_another_part_of_the_spec_does_not_decode() {
    // The schemas allow a port, and a count, of any size.
    let probe = json!({"livenessProbe": {"tcpSocket": {"port": 1_i64 << 40}}});
    let scale = json!({"scale": {"hpa": {"maxReplicas": 1_i64 << 40}}});
    for (subject, broken) in [(&NIM, probe), (&CUSTOMIZER, scale)] {
        let site = subject.start().await;
        site.change_spec(broken).await;
        site.wait_failure("1099511627776").await;
        site.stop_creating_the_claim().await;
        site.wait_released().await;
    }
}

#[tokio::test]
async fn a_released_claim_loses_the_label_by_which_argo_cd_would_prune_it() {
    let site = CUSTOMIZER.start().await;
    let mut labels = site.cluster.get(CLAIM, CUSTOMIZER.namespace, CUSTOMIZER.claim).await["metadata"]["labels"].take();
    assert!(labels.as_object_mut().unwrap().remove("app.kubernetes.io/instance").is_some());
    site.stop_creating_the_claim().await;
    assert_eq!(site.wait_released().await["metadata"]["labels"], labels);
}

/// The test clusters, like OpenShift, ask for `delete` before an owner reference may change.
#[tokio::test]
async fn a_release_that_is_refused_is_reported_and_retried() {
    let site = NIM.start_with(|launch| launch.deny("delete", "persistentvolumeclaims")).await;
    site.stop_creating_the_claim().await;
    site.wait_failure("can't delete").await;
    site.operator.restore_rights().await;
    site.wait_released().await;
    site.wait_healthy().await;
}
