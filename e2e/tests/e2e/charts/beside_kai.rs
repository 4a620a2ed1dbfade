//! What the binder's chart makes of the objects that KAI and NVIDIA's GPU operator have in the cluster.

use std::process::Command;

use e2e::{Cluster, Value, condition, install, items, json, repo_path, text};

use super::{all, assert_has, render};

const HELD: &str = "kai-resource-reservation";

/// Installs or upgrades the release `gpu-binder`, and returns the value of one of the binder's flags.
async fn upgrade(cluster: &Cluster, settings: &str, flag: &str) -> Option<String> {
    let mut helm = Command::new(install::helm().unwrap());
    helm.args(["upgrade", "--install", "gpu-binder"]).arg(repo_path("deploy/charts/binder"));
    helm.args(["--namespace", "default", "--set", &format!("crds.enabled=false,replicaCount=0,{settings}")]);
    let output =
        helm.env("KUBECONFIG", cluster.kubeconfig()).env("KUBECACHEDIR", cluster.path("helm")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let deployment = cluster.get("Deployment", "default", "gpu-binder").await;
    let arguments = items(&deployment["spec"]["template"]["spec"]["containers"][0]["args"]);
    arguments.iter().find_map(|argument| Some(text(argument).strip_prefix(flag)?.strip_prefix('=')?.to_owned()))
}

/// Upgrades, and returns the account of reservation pods, having checked that it may report their GPUs.
async fn account(cluster: &Cluster) -> Value {
    let name = upgrade(cluster, "", "--resource-reservation-service-account").await.unwrap();
    cluster.wait_for_rbac().await;
    let attributes = json!({"namespace": HELD, "resource": "pods", "verb": "patch"});
    let spec = json!({"user": format!("system:serviceaccount:{HELD}:{name}"), "resourceAttributes": attributes});
    let path = "/apis/authorization.k8s.io/v1/subjectaccessreviews";
    let review = cluster.request("POST", path, &json!({"spec": spec})).await.unwrap();
    assert_eq!(review["status"]["allowed"], true, "{name}");
    cluster.get("ServiceAccount", HELD, &name).await
}

/// The RoleBinding of KAI's release.
async fn add_kais_binding(cluster: &Cluster) -> Value {
    let release = json!({"meta.helm.sh/release-name": "kai", "meta.helm.sh/release-namespace": "kai-scheduler"});
    let binding = json!({
        "apiVersion": "rbac.authorization.k8s.io/v1",
        "kind": "RoleBinding",
        "metadata": {"namespace": HELD, "name": HELD, "annotations": release},
        "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": HELD},
        "subjects": [{"kind": "ServiceAccount", "namespace": HELD, "name": HELD}],
    });
    cluster.create(&binding).await
}

#[tokio::test]
async fn installs_after_kais_operator_has_deleted_the_reservation_account() {
    let cluster = Cluster::lease().await;
    let binding = add_kais_binding(&cluster).await;
    assert_eq!(account(&cluster).await["metadata"]["name"], "gpu-binder-reservation");
    assert_eq!(cluster.get("RoleBinding", HELD, HELD).await, binding);
}

#[tokio::test]
async fn the_reservation_account_outlasts_kais_and_keeps_its_pull_secrets() {
    let cluster = Cluster::lease().await;
    add_kais_binding(&cluster).await;
    let (metadata, secrets) = (json!({"namespace": HELD, "name": HELD}), json!([{"name": "login"}]));
    let kais = json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata, "imagePullSecrets": secrets});
    cluster.create(&kais).await;
    let ours = account(&cluster).await;
    assert_eq!(ours["imagePullSecrets"], secrets);

    cluster.delete("ServiceAccount", HELD, HELD).await;
    assert_eq!(account(&cluster).await, ours);
}

#[tokio::test]
async fn a_release_without_kai_keeps_the_usual_account() {
    let cluster = Cluster::lease().await;
    let first = account(&cluster).await;
    assert_eq!(first["metadata"]["name"], HELD);
    assert_eq!(account(&cluster).await, first);
}

#[test]
fn helm_template_can_stay_clear_of_kais_objects() {
    let objects = render("binder", "reservation.createNamespace=false,reservation.serviceAccount=gpu-reservation");
    assert!(objects.iter().all(|object| object["metadata"]["name"] != HELD), "{objects:#?}");
    assert!(all(&objects, "ServiceAccount").iter().any(|account| account["metadata"]["name"] == "gpu-reservation"));
    assert_has(&objects, &["--resource-reservation-service-account=gpu-reservation"]);
}

#[tokio::test]
async fn cdi_follows_the_cluster_policy_unless_it_is_set() {
    let cluster = Cluster::fresh().await;
    let crd = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: clusterpolicies.nvidia.com}
spec:
  group: nvidia.com
  scope: Cluster
  names: {kind: ClusterPolicy, plural: clusterpolicies}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}";
    cluster.apply_yaml(crd).await;
    let is_established = |crd: &Value| condition(crd, "Established")["status"] == "True";
    cluster.wait_for("CustomResourceDefinition", "", "clusterpolicies.nvidia.com", "established", is_established).await;
    assert_eq!(upgrade(&cluster, "", "--plugins").await, None, "without a ClusterPolicy");

    let on = r#"{"gpusharing":{"arguments":{"cdiEnabled":"true"}}}"#;
    let among_others = on.replace("}}}", r#"},"enabled":false}}"#);
    for (version, cdi, settings, plugins) in [
        ("v25.3.4", json!({"enabled": true}), "", None),
        ("v25.3.4", json!({"enabled": true, "default": true}), "", Some(on)),
        ("v25.10.0", json!({"enabled": false, "default": true}), "", None),
        ("devel", json!({"enabled": true}), "", None),
        ("v25.10.0", json!({"enabled": true}), "plugins.gpusharing.enabled=false", Some(&among_others)),
    ] {
        let metadata = json!({"name": "policy", "labels": {"app.kubernetes.io/version": version}});
        let policy =
            json!({"apiVersion": "nvidia.com/v1", "kind": "ClusterPolicy", "metadata": metadata, "spec": {"cdi": cdi}});
        cluster.apply(&policy).await;
        assert_eq!(upgrade(&cluster, settings, "--plugins").await.as_deref(), plugins, "{version} {cdi}");
    }
    let set = upgrade(&cluster, "plugins.gpusharing.arguments.cdiEnabled=F", "--plugins").await;
    assert_eq!(set, Some(on.replace("true", "F")));
}
