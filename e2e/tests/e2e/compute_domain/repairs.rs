//! Drift is repaired, but never at the cost of a running daemon.

use e2e::{Cluster, Match, Value, json, name_of, uid_of};

use super::fixture::*;

const NEW_IMAGE: &str = "example.com/dra-driver:new";

async fn wait_replaced(cluster: &Cluster, old: &Value) -> Value {
    let (kind, namespace) = (e2e::text(&old["kind"]), e2e::namespace_of(old));
    cluster.wait_for(kind, namespace, name_of(old), "replaced", |new| uid_of(new) != uid_of(old)).await
}

#[tokio::test]
async fn a_new_image_waits_until_no_job_uses_the_domain() {
    let (cluster, mut controller) = start().await;
    let (busy, idle) = (Domain::set_up(&cluster, 0).await, Domain::create(&cluster, "idle", 0).await);
    idle.wait_current("Current").await;
    let pod = busy.join("node-1", Some("a")).await;
    let before = busy.daemon_set().await;

    controller.set_env("IMAGE_NAME", NEW_IMAGE);
    controller.restart().await;
    cluster.wait_for("DaemonSet", DRIVER, &idle.daemons, "updated", |set| image(set) == NEW_IMAGE).await;
    let pending = busy.wait_current("UpdatePending").await;
    assert!(message(&pending, "DaemonSetCurrent").contains(&format!("{} differs in image", busy.daemons)));
    assert_eq!(pending["status"]["status"], "Ready");
    assert_eq!(cluster.wait_for_event(&pending, "UpdatePending").await["type"], "Normal");
    controller.assert_at_rest().await;
    assert_eq!(busy.daemon_set().await["spec"], before["spec"]);
    busy.assert_undisturbed(&pod).await;

    busy.leave(&pod).await;
    busy.wait_current("Current").await;
    let after = busy.daemon_set().await;
    assert_eq!((image(&after), uid_of(&after)), (NEW_IMAGE, uid_of(&before)));
}

#[tokio::test]
async fn a_hand_edit_is_undone_and_the_additions_of_others_stay() {
    let (cluster, mut controller) = start().await;
    let domain = Domain::set_up(&cluster, 0).await;
    let mut wanted = domain.daemon_set().await["spec"].take();
    wanted["template"]["spec"]["priorityClassName"] = json!("system-node-critical");
    let edit = |set: &mut Value| {
        set["metadata"]["labels"]["team"] = json!("a");
        set["metadata"]["annotations"]["note"] = json!("kept");
        set["metadata"]["finalizers"] = json!(["example.com/backup"]);
        set["spec"] = wanted.clone();
        set["spec"]["template"]["spec"]["tolerations"] = json!([]);
        set["spec"]["template"]["spec"]["containers"][0]["env"][0]["value"] = json!("9");
        set["spec"]["template"]["spec"]["containers"][0]["args"] = json!(["--more"]);
    };
    cluster.edit("DaemonSet", DRIVER, &domain.daemons, edit).await;
    let mended = cluster.wait_for("DaemonSet", DRIVER, &domain.daemons, "mended", |set| set["spec"] == wanted).await;
    let metadata = &mended["metadata"];
    assert_eq!((&metadata["labels"]["team"], &metadata["annotations"]["note"]), (&json!("a"), &json!("kept")));
    assert_eq!(metadata["finalizers"], json!(["example.com/backup", KEY]));
    controller.assert_at_rest().await;
}

#[tokio::test]
async fn a_job_that_the_watch_has_not_shown_yet_still_holds_back_repairs() {
    let (cluster, controller) = start().await;
    let domain = Domain::set_up(&cluster, 0).await;
    controller.proxy().hold_watches("nodes");
    label_node(&cluster, "node-1", Some(&domain.uid)).await;
    controller.clear_requests();

    cluster
        .patch("DaemonSet", DRIVER, &domain.daemons, &json!({"spec": {"template": {"spec": {"tolerations": []}}}}))
        .await;
    domain.wait_current("UpdatePending").await;
    cluster.delete("DaemonSet", DRIVER, &domain.daemons).await;
    domain.wait_current("DaemonSetTerminating").await;
    assert!(controller.writes().iter().all(|write| write.resource != "daemonsets"));
}

#[tokio::test]
async fn deleted_templates_come_back_even_under_a_job() {
    let (cluster, _controller) = start().await;
    let domain = Domain::set_up(&cluster, 0).await;
    let pod = domain.join("node-1", Some("a")).await;
    for (namespace, name) in [(DRIVER, &*domain.daemons), (TEAM, "job")] {
        let old = cluster.get(TEMPLATE, namespace, name).await;
        cluster.delete(TEMPLATE, namespace, name).await;
        assert_eq!(wait_replaced(&cluster, &old).await["spec"], old["spec"]);
    }
    domain.assert_undisturbed(&pod).await;
}

#[tokio::test]
async fn a_deleted_daemon_set_keeps_its_pods_until_the_job_ends_and_then_comes_back() {
    let (cluster, mut controller) = start().await;
    let domain = Domain::set_up(&cluster, 0).await;
    let pod = domain.join("node-1", Some("a")).await;
    let old = domain.daemon_set().await;
    cluster.delete("DaemonSet", DRIVER, &domain.daemons).await;
    let held = domain.wait_current("DaemonSetTerminating").await;
    assert_eq!(cluster.wait_for_event(&held, "DaemonSetTerminating").await["type"], "Warning");
    controller.assert_at_rest().await;
    domain.assert_undisturbed(&pod).await;

    label_node(&cluster, "node-1", None).await;
    assert_eq!(wait_replaced(&cluster, &old).await["spec"], old["spec"]);
    domain.wait_current("Current").await;
}

#[tokio::test]
async fn a_daemon_set_made_again_under_a_job_adopts_the_pods_without_rolling_them() {
    let (cluster, mut controller) = start().await;
    let domain = Domain::set_up(&cluster, 0).await;
    let pod = domain.join("node-1", Some("a")).await;
    controller.terminate().await;
    let old = set_finalizers(&cluster, &domain.daemon_set().await, &[]).await;
    cluster.delete_with("DaemonSet", DRIVER, &domain.daemons, &json!({"propagationPolicy": "Orphan"})).await;
    cluster.wait_gone("DaemonSet", DRIVER, &domain.daemons).await;

    controller.set_env("IMAGE_NAME", NEW_IMAGE);
    controller.start().await;
    let adopted = |set: &Value| set["status"]["numberReady"] == 1;
    let new = cluster.wait_for("DaemonSet", DRIVER, &domain.daemons, "has the pod", adopted).await;
    assert_eq!((image(&new), &new["spec"]["updateStrategy"]["type"]), (NEW_IMAGE, &json!("OnDelete")));
    controller.assert_at_rest().await;
    domain.assert_undisturbed(&pod).await;

    domain.leave(&pod).await;
    let rolling = |set: &Value| set["spec"]["updateStrategy"] == old["spec"]["updateStrategy"];
    cluster.wait_for("DaemonSet", DRIVER, &domain.daemons, "rolls again", rolling).await;
}

#[tokio::test]
async fn a_second_daemon_set_goes_at_once_unless_it_has_pods_under_a_job() {
    let (cluster, mut controller) = start().await;
    let domain = Domain::set_up(&cluster, 0).await;
    controller.terminate().await;
    add_daemon_template(&cluster, &domain.uid, DRIVER, "second").await;
    add_daemon_template(&cluster, &domain.uid, DRIVER, "spare").await;
    // Of two that were made in the same second, the first by name counts as the older.
    add_old_daemon_set(&cluster, &domain.uid, DRIVER, "second", "second").await;
    add_old_daemon_set(&cluster, &domain.uid, DRIVER, "without-pods", "spare").await;
    let nowhere = json!({"spec": {"template": {"spec": {"nodeSelector": {"zone": "none"}}}}});
    cluster.patch("DaemonSet", DRIVER, "without-pods", &nowhere).await;
    let seen = |set: &Value| set["status"]["observedGeneration"] == 2;
    cluster.wait_for("DaemonSet", DRIVER, "without-pods", "seen by its controller", seen).await;
    label_node(&cluster, "node-1", Some(&domain.uid)).await;
    let pods = cluster.wait_for_list("Pod", DRIVER, "one pod of each", |pods| pods.len() == 2).await;

    controller.start().await;
    let doubled = domain.wait_current("DuplicateDaemonSet").await;
    assert!(message(&doubled, "DaemonSetCurrent").contains(&format!("{DRIVER}/second")));
    assert_eq!(cluster.wait_for_event(&doubled, "DuplicateDaemonSet").await["type"], "Warning");
    assert_eq!(cluster.find("DaemonSet", DRIVER, "without-pods").await, None);
    assert_eq!(cluster.find(TEMPLATE, DRIVER, "spare").await, None);
    cluster.get(TEMPLATE, DRIVER, "second").await;
    for pod in &pods {
        domain.assert_undisturbed(pod).await;
    }

    label_node(&cluster, "node-1", None).await;
    domain.wait_current("Current").await;
    assert_eq!(cluster.list("DaemonSet", DRIVER).await.iter().map(name_of).collect::<Vec<_>>(), [&domain.daemons]);
    assert_eq!(cluster.list(TEMPLATE, DRIVER).await.iter().map(name_of).collect::<Vec<_>>(), [&domain.daemons]);
}

#[tokio::test]
async fn a_refused_update_is_explained_and_retried() {
    let (cluster, controller) = start().await;
    let domain = Domain::set_up(&cluster, 0).await;
    let refusal = controller.proxy().fail(Match::new("update", "daemonsets"), 403);
    cluster
        .patch("DaemonSet", DRIVER, &domain.daemons, &json!({"spec": {"template": {"spec": {"tolerations": []}}}}))
        .await;
    assert!(message(&domain.wait_current("UpdatePending").await, "DaemonSetCurrent").starts_with("Cannot update"));
    refusal.lift();
    domain.wait_current("Current").await;
}

#[tokio::test]
async fn a_mutating_webhook_causes_no_write_loop() {
    const MIRROR: &str = "mirror.example.com/dra-driver";
    let (cluster, controller) = start().await;
    let to_mirror = |set: &mut Value| set["spec"]["template"]["spec"]["containers"][0]["image"] = json!(MIRROR);
    let _webhook = cluster.run_webhook("daemonsets", to_mirror).await;
    let domain = Domain::set_up(&cluster, 0).await;
    assert_eq!(image(&domain.daemon_set().await), MIRROR);

    cluster
        .patch("DaemonSet", DRIVER, &domain.daemons, &json!({"spec": {"template": {"spec": {"tolerations": []}}}}))
        .await;
    let mended = |set: &Value| set["spec"]["template"]["spec"]["tolerations"].is_array();
    cluster.wait_for("DaemonSet", DRIVER, &domain.daemons, "mended", mended).await;
    cluster.patch("ComputeDomain", TEAM, "job", &json!({"metadata": {"labels": {"another": "pass"}}})).await;
    controller.settle().await;
    let accepted = Match::new("update", "daemonsets").when(|write| write.status != 409);
    assert_eq!(controller.proxy().matching(&accepted).len(), 1);
    domain.wait_current("Current").await;
}

#[tokio::test]
async fn an_update_that_waits_for_a_missing_template_is_not_called_done() {
    let (cluster, mut controller) = start().await;
    let domain = Domain::set_up(&cluster, 0).await;
    controller.terminate().await;
    set_finalizers(&cluster, &cluster.get(TEMPLATE, DRIVER, &domain.daemons).await, &[]).await;
    cluster.delete(TEMPLATE, DRIVER, &domain.daemons).await;
    let refusal = controller.proxy().fail(e2e::Match::new("create", "resourceclaimtemplates"), 403);
    controller.set_env("IMAGE_NAME", "example.com/dra-driver:new");
    controller.start().await;
    domain.wait_current("UpdatePending").await;
    refusal.lift();
    domain.wait_current("Current").await;
    assert_eq!(image(&domain.daemon_set().await), "example.com/dra-driver:new");
}

#[tokio::test]
async fn a_job_that_starts_while_an_update_is_prepared_holds_it_back() {
    let (cluster, mut controller) = start().await;
    let domain = Domain::set_up(&cluster, 0).await;
    let slow = controller.proxy().hold(Match::new("get", "daemonsets"));
    controller.set_env("IMAGE_NAME", NEW_IMAGE);
    controller.restart().await;
    slow.wait_for_hits(1).await;
    let pod = domain.join("node-1", Some("")).await;
    cluster
        .wait_for("DaemonSet", DRIVER, &domain.daemons, "has the pod", |set| set["status"]["numberReady"] == 1)
        .await;
    slow.lift();
    domain.wait_current("UpdatePending").await;
    domain.assert_undisturbed(&pod).await;
}
