//! ResourceClaims, in whichever version of `resource.k8s.io` the cluster serves.

use e2e::{Match, Value, items, json, name_of, text, uid_of};

use super::fixture::*;

const FINALIZER: &str = "resource.kubernetes.io/delete-protection";

fn allocation(request: &str, device: &str) -> Value {
    json!({"devices": {"results": [{"request": request, "driver": "gpu.example.com", "pool": NODE, "device": device}]}})
}

async fn claim_spec(kai: &Kai) -> Value {
    let wanted = json!({"deviceClassName": "gpu.example.com"});
    let is_flat = kai.api_version("ResourceClaim").await.ends_with("v1beta1");
    let request = merged(if is_flat { wanted } else { json!({"exactly": wanted}) }, json!({"name": "gpu"}));
    json!({"devices": {"requests": [request]}})
}

async fn create_claim(kai: &Kai, name: &str) {
    let (version, metadata) = (kai.api_version("ResourceClaim").await, json!({"namespace": TEAM, "name": name}));
    kai.create(
        &json!({"apiVersion": version, "kind": "ResourceClaim", "metadata": metadata, "spec": claim_spec(kai).await}),
    )
    .await;
}

fn user(name: &str, claim: &str) -> Value {
    merged(pod(name), json!({"spec": {"resourceClaims": [{"name": "gpu", "resourceClaimName": claim}]}}))
}

fn gives(device: &str) -> Value {
    json!({"resourceClaimAllocations": [{"name": "gpu", "allocation": allocation("gpu", device)}]})
}

/// Its device, the pods that it is reserved for, and whether it has the finalizer.
async fn state(kai: &Kai, name: &str) -> (String, Vec<String>, bool) {
    let claim = kai.get("ResourceClaim", TEAM, name).await;
    let device = text(&claim["status"]["allocation"]["devices"]["results"][0]["device"]).to_owned();
    let pods = items(&claim["status"]["reservedFor"]).iter().map(|pod| text(&pod["name"]).to_owned()).collect();
    (device, pods, items(&claim["metadata"]["finalizers"]).contains(&json!(FINALIZER)))
}

fn in_use(device: &str, pods: &[&str]) -> (String, Vec<String>, bool) {
    (device.into(), pods.iter().map(|pod| pod.to_string()).collect(), true)
}

#[tokio::test]
async fn a_claim_gets_the_finalizer_so_that_kubernetes_frees_it_after_its_last_pod() {
    let kai = Kai::new().await;
    create_claim(&kai, "shared").await;
    let _binder = kai.binder().start().await;
    let first = kai.schedule_with(&user("first", "shared"), &[], gives("gpu-0")).await;
    kai.bound("first").await;
    let consumers = kai.get("ResourceClaim", TEAM, "shared").await["status"]["reservedFor"].take();
    assert_eq!(consumers, json!([{"resource": "pods", "name": "first", "uid": uid_of(&first)}]));

    kai.schedule_with(&user("second", "shared"), &[], gives("gpu-1")).await;
    kai.bound("second").await;
    assert_eq!(state(&kai, "shared").await, in_use("gpu-0", &["first", "second"]));

    kai.delete_now("Pod", TEAM, "first").await;
    kai.delete_now("Pod", TEAM, "second").await;
    kai.wait_for("ResourceClaim", TEAM, "shared", "freed", |claim| claim["status"]["allocation"].is_null()).await;
}

#[tokio::test]
async fn a_claim_from_a_template_is_found_through_the_pods_status() {
    let kai = Kai::new().await;
    let (version, spec) = (kai.api_version("ResourceClaim").await, json!({"spec": claim_spec(&kai).await}));
    let metadata = json!({"namespace": TEAM, "name": "template"});
    kai.create(&json!({"apiVersion": version, "kind": "ResourceClaimTemplate", "metadata": metadata, "spec": spec}))
        .await;
    let _binder = kai.binder().start().await;
    kai.create(&merged(
        pod("job"),
        json!({"spec": {"resourceClaims": [{"name": "gpu", "resourceClaimTemplateName": "template"}]}}),
    ))
    .await;
    let pod =
        kai.wait_for("Pod", TEAM, "job", "a claim", |pod| pod["status"]["resourceClaimStatuses"].is_array()).await;

    kai.create(&merged(request(&pod, &[]), json!({"spec": gives("gpu-0")}))).await;
    kai.bound("job").await;
    let name = text(&pod["status"]["resourceClaimStatuses"][0]["resourceClaimName"]);
    assert_eq!(state(&kai, name).await, in_use("gpu-0", &["job"]));
}

#[tokio::test]
async fn a_failed_bind_takes_back_its_own_part_of_each_claim() {
    let kai = Kai::new().await;
    for name in ["own", "shared", "given"] {
        create_claim(&kai, name).await;
    }
    kai.patch_status("ResourceClaim", TEAM, "given", &json!({"allocation": allocation("gpu", "gpu-7")})).await;
    let binder = kai.binder().start().await;
    kai.schedule_with(&user("stays", "shared"), &[], gives("gpu-0")).await;
    kai.bound("stays").await;

    let _refused = binder.proxy().fail(bindings(), 403);
    for name in ["own", "shared", "given"] {
        kai.schedule_with(&user(name, name), &[], gives("gpu-1")).await;
        kai.failed(name, "the Binding was refused").await;
    }
    assert_eq!(state(&kai, "own").await, Default::default());
    assert_eq!(state(&kai, "shared").await, in_use("gpu-0", &["stays"]));
    assert_eq!(state(&kai, "given").await, ("gpu-7".into(), Vec::new(), false));
}

#[tokio::test]
async fn an_allocation_from_before_a_crash_is_undone_too() {
    let kai = Kai::new().await;
    create_claim(&kai, "own").await;
    let mut binder = kai.binder().deny("create", "pods/binding").start().await;
    let _crash = binder.kill_after(Match::new("patch", "resourceclaims/status").times(1));
    kai.schedule_with(&user("job", "own"), &[], gives("gpu-0")).await;
    binder.wait_exit().await;
    assert_eq!(state(&kai, "own").await, in_use("gpu-0", &["job"]));

    binder.start().await;
    kai.failed("job", "the Binding was refused").await;
    assert_eq!(state(&kai, "own").await, Default::default());
}

#[tokio::test]
async fn a_write_that_loses_a_race_is_made_again() {
    let kai = Kai::new().await;
    create_claim(&kai, "shared").await;
    let binder = kai.binder().start().await;
    let slow = binder.proxy().hold(Match::new("patch", "resourceclaims/status").times(1));
    kai.schedule_with(&user("slow", "shared"), &[], gives("gpu-0")).await;
    slow.wait_for_hits(1).await;
    kai.schedule_with(&user("fast", "shared"), &[], gives("gpu-1")).await;
    kai.bound("fast").await;

    slow.lift();
    kai.bound("slow").await;
    assert_eq!(state(&kai, "shared").await, in_use("gpu-1", &["fast", "slow"]));
}

#[tokio::test]
async fn anything_missing_fails_the_request_by_name() {
    let kai = Kai::new().await;
    let _binder = kai.binder().start().await;
    let unknown = json!({"resourceClaimAllocations": [{"name": "tpu", "allocation": allocation("gpu", "gpu-0")}]});
    for (name, spec, cause) in [
        ("claim", gives("gpu-0"), "ResourceClaim absent: not found"),
        ("entry", unknown, r#"no entry "tpu""#),
        ("allocation", json!({"resourceClaimAllocations": [{"name": "gpu"}]}), r#""gpu" has no allocation"#),
    ] {
        kai.schedule_with(&user(name, "absent"), &[], spec).await;
        kai.failed(name, cause).await;
    }
}

#[tokio::test]
async fn a_slow_server_ends_the_plugin_at_its_time_limit() {
    let kai = Kai::new().await;
    create_claim(&kai, "own").await;
    let binder =
        kai.binder().arg(r#"--plugins={"dynamicresources":{"arguments":{"bindTimeoutSeconds":"2"}}}"#).start().await;
    let _slow = binder.proxy().hold(Match::new("patch", "resourceclaims/status"));
    kai.schedule_with(&user("job", "own"), &[], gives("gpu-0")).await;
    kai.failed("job", "timed out").await;
}

fn extended_user() -> Value {
    let mut pod = pod("job");
    pod["spec"]["containers"][0]["resources"] = json!({"limits": {"example.com/gpu": "1"}});
    pod
}

fn extended() -> Value {
    json!({"extendedResourceClaimAllocation": {
        "allocation": allocation("container-0-request-0", "gpu-3"),
        "deviceRequests": [{"name": "container-0-request-0", "exactly": {"deviceClassName": "gpu.example.com", "count": 1}}],
        "containerMappings": [{"containerName": "main", "resourceName": "example.com/gpu", "requestName": "container-0-request-0"}],
    }})
}

#[tokio::test]
async fn extended_resources_get_one_claim_however_often_the_attempt_runs() {
    let kai = Kai::new().await;
    let mut binder = kai.binder().start().await;
    let _crash = binder.kill_after(Match::new("create", "resourceclaims").times(1));
    let created = kai.schedule_with(&extended_user(), &[], extended()).await;
    binder.wait_exit().await;
    binder.start().await;
    let pod = kai.bound("job").await;

    let claims = kai.list("ResourceClaim", TEAM).await;
    let [claim] = &claims[..] else { panic!("{claims:#?}") };
    assert!(name_of(claim).starts_with("job-extended-resources-"));
    assert_eq!(claim["metadata"]["annotations"], json!({"resource.kubernetes.io/extended-resource-claim": "true"}));
    let owner = &claim["metadata"]["ownerReferences"][0];
    assert!(owner["uid"] == uid_of(&created) && owner["controller"] == true && owner["blockOwnerDeletion"] == true);
    assert_eq!(state(&kai, name_of(claim)).await, in_use("gpu-3", &["job"]));

    let mappings = &extended()["extendedResourceClaimAllocation"]["containerMappings"];
    let expected = json!({"resourceClaimName": name_of(claim), "requestMappings": mappings});
    // Older servers drop the field, so there only the request shows it.
    let sent = &binder.proxy().matching(&Match::new("patch", "pods/status"))[0].body;
    assert_eq!(if kai.minor_version() < 34 { sent } else { &pod }["status"]["extendedResourceClaimStatus"], expected);
}

#[tokio::test]
async fn a_failed_bind_removes_its_extended_claim_for_good() {
    let kai = Kai::new().await;
    let _binder = kai.binder().deny("create", "pods/binding").start().await;
    kai.schedule_with(&extended_user(), &[], extended()).await;

    assert!(!kai.failed("job", "the Binding was refused").await.contains("rollback"));
    assert_eq!(kai.list("ResourceClaim", TEAM).await, Vec::<Value>::new());
    assert_eq!(kai.pod("job").await["status"]["extendedResourceClaimStatus"], Value::Null);
}

#[tokio::test]
async fn a_first_bind_with_extended_resources_lists_no_namespace() {
    let kai = Kai::new().await;
    let binder = kai.binder().start().await;
    kai.schedule_with(&extended_user(), &[], extended()).await;
    kai.bound("job").await;
    assert_eq!(binder.proxy().matching(&Match::new("list", "resourceclaims").namespace(TEAM)).len(), 0);
}

#[tokio::test]
async fn no_pod_is_bound_with_a_claim_that_its_node_cannot_use() {
    let kai = Kai::new().await;
    create_claim(&kai, "shared").await;
    let _binder = kai.binder().start().await;
    kai.schedule(&user("early", "shared"), &[]).await;
    kai.failed("early", "ResourceClaim shared: it is not allocated").await;

    let on = |node: &str| {
        let term = json!({"matchFields": [{"key": "metadata.name", "operator": "In", "values": [node]}]});
        let local = merged(allocation("gpu", "gpu-0"), json!({"nodeSelector": {"nodeSelectorTerms": [term]}}));
        json!({"selectedNode": node, "resourceClaimAllocations": [{"name": "gpu", "allocation": local}]})
    };
    kai.schedule_with(&user("first", "shared"), &[], on(NODE)).await;
    kai.bound("first").await;
    kai.schedule_with(&user("far", "shared"), &[], on(OTHER_NODE)).await;
    kai.failed("far", "devices that node node-2 cannot reach").await;
    kai.schedule(&user("unmentioned", "shared"), &[]).await;
    kai.bound("unmentioned").await;
    assert_eq!(state(&kai, "shared").await, in_use("gpu-0", &["first", "unmentioned"]));
}

#[tokio::test]
async fn a_claim_that_goes_during_the_rollback_needs_no_release() {
    let kai = Kai::new().await;
    create_claim(&kai, "own").await;
    let binder = kai.binder().start().await;
    let _refused = binder.proxy().fail(bindings(), 403);
    let releases = Match::new("patch", "resourceclaims/status").when(|it| it.body["status"]["reservedFor"].is_null());
    let slow = binder.proxy().hold(releases);
    kai.schedule_with(&user("job", "own"), &[], gives("gpu-0")).await;
    slow.wait_for_hits(1).await;
    kai.patch("ResourceClaim", TEAM, "own", &json!({"metadata": {"finalizers": null}})).await;
    kai.delete("ResourceClaim", TEAM, "own").await;

    slow.lift();
    let reason = kai.failed("job", "the Binding was refused").await;
    assert!(!reason.contains("in the rollback"), "{reason}");
}
