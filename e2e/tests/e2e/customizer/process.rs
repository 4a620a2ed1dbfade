//! Metrics, the version label and shards.

use e2e::{Match, eventually};

use super::*;

fn named(name: &str, labels: Value, patch: Value) -> Value {
    let mut resource = resource(patch);
    merge(&mut resource["metadata"], &json!({"name": name, "labels": labels}));
    resource
}

#[tokio::test]
async fn the_gauge_counts_resources_by_state() {
    let site = Site::with(json!({})).await;
    site.roll_out().await;
    site.operator.proxy().fail(Match::new("update", "nemocustomizers").name("new"), 403);
    let broken = json!({"modelConfig": {"name": "missing"}});
    for (name, patch) in [("new", json!({})), ("waiting", json!({})), ("bad-1", broken.clone()), ("bad-2", broken)] {
        site.cluster.create(&named(name, json!({}), patch)).await;
    }
    let wait_for = async |expected: [u8; 5]| {
        let states = ["Ready", "NotReady", "Failed", "Unknown", "all"].into_iter().zip(expected);
        let lines: Vec<_> = states
            .map(|(state, count)| format!("nemo_customizer_status_total{{status=\"{state}\"}} {count}\n"))
            .collect();
        let counted = |metrics: &String| lines.iter().all(|line| metrics.contains(line));
        eventually(&lines.concat(), async || Some(site.operator.metrics().await).filter(counted)).await;
    };
    wait_for([1, 1, 2, 1, 5]).await;
    site.cluster.delete(KIND, NS, "waiting").await;
    wait_for([1, 0, 2, 1, 4]).await;
}

#[tokio::test]
async fn metrics_want_a_token_that_may_read_them() {
    let Site { cluster, operator } = Site::empty().await;
    let status = async |token: &str| operator.fetch(operator.metrics_address(), "/metrics", token).await.unwrap().0;
    assert_eq!([status("").await, status("made-up").await], [401, 401]);
    assert_eq!(status(&cluster.token(NS, "default").await).await, 403);

    cluster
        .apply_yaml(
            "{apiVersion: v1, kind: ServiceAccount, metadata: {name: prometheus, namespace: nemo}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: metrics-reader}
rules: [{nonResourceURLs: [/metrics], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: metrics-reader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: metrics-reader}
subjects: [{kind: ServiceAccount, name: prometheus, namespace: nemo}]",
        )
        .await;
    let admitted = async || (status(&cluster.token(NS, "prometheus").await).await == 200).then_some(());
    eventually("the reader to be let in", admitted).await;
}

#[tokio::test]
async fn the_version_label_is_empty_unless_the_variable_is_set() {
    const LABEL: &str = "app.kubernetes.io/operator-version";
    let mut site = Site::with(json!({})).await;
    assert_eq!(site.template().await["metadata"]["labels"][LABEL], "");
    site.operator.set_env("OPERATOR_VERSION", "v2");
    site.operator.restart().await;
    for kind in ALWAYS {
        site.wait_for(kind, "the new version", |child| child["metadata"]["labels"][LABEL] == "v2").await;
    }
}

#[tokio::test]
async fn two_shards_split_the_resources_and_a_move_restarts_no_pod() {
    let cluster = Cluster::lease().await;
    cluster.apply_all(&inputs_in(NS)).await;
    let start = async |name| {
        operator(&cluster).leader_elect().arg(format!("--watch-label-selector=shard={name}")).start().await
    };
    let shards = [("a", start("a").await), ("b", start("b").await)];
    for name in ["a1", "b1", "a2", "b2"] {
        cluster.create(&named(name, json!({"shard": name[..1]}), json!({}))).await;
        cluster.wait_for_condition(KIND, NS, name, "Failed", "False", "Ready").await;
    }
    for (name, shard) in &shards {
        shard.settle().await;
        assert!(shard.writes().iter().all(|write| write.name.starts_with(name)), "{name}: {:?}", summaries(shard));
    }
    let [(_, a), (_, b)] = &shards;
    assert_eq!(cluster.list("Lease", a.namespace()).await.len(), 2);

    let before = cluster.get("Deployment", NS, "a1").await["spec"].take();
    cluster.patch(KIND, NS, "a1", &json!({"metadata": {"labels": {"shard": "b"}}})).await;
    a.settle().await;
    a.clear_requests();
    cluster.delete("Service", NS, "a1").await;
    cluster.wait_exists("Service", NS, "a1").await;
    b.settle().await;
    assert_eq!(b.proxy().matching(&Match::new("create", "services").name("a1")).len(), 1);
    assert!(a.writes().iter().all(|write| write.name != "a1"));
    assert_eq!(cluster.get("Deployment", NS, "a1").await["spec"], before);
}

#[tokio::test]
async fn a_shard_of_one_namespace_needs_no_cluster_wide_right() {
    let cluster = Cluster::lease().await;
    for namespace in ["other", NS] {
        let mut resource = resource(all_options());
        resource["metadata"]["namespace"] = namespace.into();
        cluster.apply_all(&inputs_in(namespace)).await;
        cluster.create(&resource).await;
    }
    let confine = |objects: &mut Vec<Value>| {
        for binding in objects.iter_mut().filter(|object| object["kind"] == "ClusterRoleBinding") {
            merge(binding, &json!({"kind": "RoleBinding", "metadata": {"namespace": NS}}));
        }
    };
    let operator = operator(&cluster).arg("--watch-namespace=nemo").edit_role(confine).start().await;
    let site = Site { cluster, operator };
    site.synced().await;
    site.operator.settle().await;
    assert!(site.operator.requests().iter().all(|request| request.status != 403 && request.namespace != "other"));
    assert_eq!(site.cluster.get(KIND, "other", NAME).await.get("status"), None);
}
