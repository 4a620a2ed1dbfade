//! The values, their schemas, and the settings that they lead to.

use e2e::{Value, json, read_yaml, repo_path};

use super::{CHARTS, assert_has, container, one, render, settings, try_render};

fn schema(chart: &str) -> Value {
    serde_json::from_slice(&std::fs::read(repo_path(format!("deploy/charts/{chart}/values.schema.json"))).unwrap())
        .unwrap()
}

#[test]
fn typos_and_bad_values_are_refused_by_name() {
    let shared = [("replicas=2", "replicas"), ("image.tga=1", "tga"), ("securityContext.runAsUsr=1", "runAsUsr")];
    let own = [
        ("plugins.gpusharin.enabled=true", "gpusharin"),
        ("watch.labelSelector=shard=a", "watch"),
        ("watch.namespaces={Team_A}", "Team_A"),
        ("replicaCount=-1", "replicaCount"),
    ];
    for (chart, own) in CHARTS.into_iter().zip(own) {
        let cases = [&shared[..], &[own]].concat();
        let error = try_render(chart, &cases.iter().map(|case| case.0).collect::<Vec<_>>().join(",")).unwrap_err();
        for (_, name) in cases {
            assert!(error.contains(name), "{chart} does not name {name}: {error}");
        }
    }
}

/// Helm cannot share values or a schema between charts, so this keeps the four copies alike.
#[test]
fn the_shared_values_are_the_same_in_every_chart() {
    let shared = |chart: &str| {
        let text = std::fs::read_to_string(repo_path(format!("deploy/charts/{chart}/values.yaml"))).unwrap();
        let mut values = e2e::parse_yaml(&text[text.find("# From here on").unwrap()..]).remove(0);
        let mut schema = schema(chart);
        schema["properties"].as_object_mut().unwrap().retain(|name, _| values.get(name).is_some());
        assert_eq!(values["image"]["repository"].take(), format!("localhost/{chart}"));
        assert_eq!(values["metrics"]["enabled"].take(), chart != "customizer-operator");
        // The binder's Lease has a fixed name.
        values["leaderElection"]["leaseName"] = Value::Null;
        schema["properties"]["leaderElection"]["properties"]["leaseName"] = Value::Null;
        (values, schema)
    };
    for chart in CHARTS {
        assert_eq!(shared(chart), shared("binder"), "{chart}");
    }
}

#[test]
fn each_chart_has_the_version_of_the_binaries() {
    for chart in CHARTS {
        let about = read_yaml(format!("deploy/charts/{chart}/Chart.yaml")).remove(0);
        assert_eq!([&about["version"], &about["appVersion"]], [env!("CARGO_PKG_VERSION"); 2], "{chart}");
    }
}

#[test]
fn two_pods_never_run_without_a_lease() {
    for chart in CHARTS {
        for (replicas, elects, strategy) in [(1, false, "Recreate"), (2, true, "RollingUpdate")] {
            let objects = render(chart, &format!("leaderElection.enabled=false,replicaCount={replicas}"));
            let switches = ["--leader-elect", "LEADER_ELECTION_ENABLED=true"];
            assert_eq!(settings(&objects).iter().any(|have| switches.contains(&have.as_str())), elects, "{chart}");
            assert_eq!(one(&objects, "Deployment")["spec"]["strategy"]["type"], strategy, "{chart}");
        }
    }
}

#[test]
fn the_agents_image_follows_the_binders() {
    let flag = "--resource-reservation-pod-image";
    let objects = render("binder", "image.repository=example.com:5000/gpu/binder,image.tag=v2");
    assert_eq!(container(&objects)["image"], "example.com:5000/gpu/binder:v2");
    assert_has(&objects, &[&format!("{flag}=example.com:5000/gpu/gpu-reservation-agent:v2")]);

    let digest = format!("sha256:{}", "a".repeat(64));
    let own = format!("reservation.image.repository=a/b,reservation.image.tag=v3,reservation.image.digest={digest}");
    assert_has(&render("binder", &own), &[&format!("{flag}=a/b:v3@{digest}")]);
}

#[test]
fn each_controllers_own_values_reach_it() {
    let binder = render("binder", "plugins.hamicore.enabled=true,reservation.timeoutSeconds=1000000");
    assert_has(
        &binder,
        &[r#"--plugins={"hamicore":{"enabled":true}}"#, "--resource-reservation-allocation-timeout=1000000"],
    );

    let values = "driverNamespace=dra,additionalNamespaces={a,b},featureGates.X=false,daemon.logVerbosity=0";
    let wanted = [
        "NAMESPACE=dra",
        "LEADER_ELECTION_LEASE_LOCK_NAMESPACE=dra",
        "ADDITIONAL_NAMESPACES=a,b",
        "FEATURE_GATES=X=false",
        "LOG_VERBOSITY_CD_DAEMON=0",
        "IMAGE_NAME=registry.k8s.io/dra-driver-nvidia/dra-driver-nvidia-gpu:v0.4.1",
    ];
    assert_has(&render("compute-domain-controller", values), &wanted);
    let wanted = ["DRIVER_VERSION=v0.5.0", "IMEX_MODE=hostManaged", "FEATURE_GATES=HostManagedIMEXDaemon=true"];
    assert_has(&render("compute-domain-controller", "driverVersion=v0.5.0,imex.mode=hostManaged"), &wanted);

    let nim = render("nim-deployment-operator", "yatai.caConfigMap=ours,workloads.restricted=true,natsAddress=n:4222");
    assert_has(&nim, &["SSL_CERT_DIR=/etc/ssl/extra", "ENABLE_RESTRICTED_SECURITY_CONTEXT=true", "--natsAddr=n:4222"]);
    assert_eq!(container(&nim)["volumeMounts"][0]["mountPath"], "/etc/ssl/extra");
}

#[test]
fn the_users_flag_or_variable_replaces_the_charts() {
    let values = "extraArgs={--zap-log-level=error},extraEnv[0].name=SYSTEM_NAMESPACE,extraEnv[0].value=other";
    let mut settings = settings(&render("nim-deployment-operator", values));
    settings.retain(|have| have.contains("zap-log-level") || have.contains("SYSTEM_NAMESPACE"));
    assert_eq!(settings, ["--zap-log-level=error", "SYSTEM_NAMESPACE=other"]);
}

#[test]
fn placement_reaches_the_pod_and_labels_cannot_break_the_selector() {
    let values = r"nodeSelector.pool=system,tolerations[0].key=a,priorityClassName=high,imagePullSecrets[0].name=login,podLabels.team=ml,podLabels.app\.kubernetes\.io/name=other";
    let objects = render("binder", values);
    let pod = &one(&objects, "Deployment")["spec"]["template"];
    let placement = ["nodeSelector", "tolerations", "priorityClassName", "imagePullSecrets"].map(|f| &pod["spec"][f]);
    assert_eq!(json!(placement), json!([{"pool": "system"}, [{"key": "a"}], "high", [{"name": "login"}]]));
    let labels = &pod["metadata"]["labels"];
    assert_eq!([&labels["team"], &labels["app.kubernetes.io/name"]], ["ml", "binder"]);
}
