use k8s_openapi::jiff::Timestamp;

use super::*;

fn env(case: &Case) -> Vec<String> {
    let deployment = case.child("Deployment");
    let entries = deployment["spec"]["template"]["spec"]["containers"][0]["env"].as_array().unwrap().iter();
    entries
        .map(|entry| format!("{}={}", entry["name"].as_str().unwrap(), entry["value"].as_str().unwrap_or("")))
        .collect()
}

#[test]
fn our_labels_and_annotations_win_except_on_the_monitor() {
    let case = Case::new(json!({
        "labels": {"app": "theirs", "app.kubernetes.io/name": "theirs", "tier": "spec"},
        "annotations": {"openshift.io/required-scc": "theirs", "note": "spec"},
        "expose": {"service": {"labels": {"tier": "service"}, "annotations": {"note": "service"}}},
        "metrics": {"enabled": true, "serviceMonitor": {"additionalLabels": {"tier": "monitor"}}},
    }));
    let service = case.child("Service")["metadata"].take();
    assert_eq!(service["labels"]["app.kubernetes.io/name"], "customizer");
    assert_eq!([&service["labels"]["tier"], &service["labels"]["app"]], ["spec", "theirs"]);
    assert_eq!(service["annotations"], json!({"openshift.io/required-scc": "nonroot", "note": "spec"}));
    assert_eq!(case.child("Deployment")["spec"]["template"]["metadata"]["labels"]["app"], "customizer");
    let monitor = case.child("ServiceMonitor");
    assert_eq!(
        [&monitor["metadata"]["labels"]["tier"], &monitor["spec"]["selector"]["matchLabels"]["tier"]],
        ["monitor", "spec"]
    );
}

#[test]
fn annotations_of_deployment_tools_are_not_copied() {
    let mut case = Case::new(json!({}));
    case.resource["metadata"]["annotations"] = json!({
        "kubectl.kubernetes.io/last-applied-configuration": "{}",
        "argocd.argoproj.io/tracking-id": "app",
        "meta.helm.sh/release-name": "nemo",
        "ticket": "7",
    });
    for kind in ["ConfigMap", "Secret"] {
        assert_eq!(case.child(kind)["metadata"]["annotations"], json!({"ticket": "7"}));
    }
}

#[test]
fn zero_is_a_user_and_a_group() {
    let pod = Case::new(json!({"userID": 0, "groupID": 0})).child("Deployment")["spec"]["template"]["spec"].take();
    assert_eq!(pod["securityContext"], json!({"runAsUser": 0, "runAsGroup": 0, "fsGroup": 0}));
}

#[test]
fn the_deprecated_pod_affinity_yields_to_the_new_one() {
    let near = |key: &str| json!({"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": key}]});
    for (affinity, expected) in [
        (Value::Null, json!({"podAffinity": near("old")})),
        (json!({"podAntiAffinity": near("new")}), json!({"podAffinity": near("old"), "podAntiAffinity": near("new")})),
        (json!({"podAffinity": near("new")}), json!({"podAffinity": near("new")})),
    ] {
        let fields = json!({"podAffinity": near("old"), "affinity": affinity});
        assert_eq!(Case::new(fields.clone()).child("Deployment")["spec"]["template"]["spec"]["affinity"], expected);
        assert_eq!(Case::new(json!({"trainingConfig": fields})).config()["training"]["affinity"], expected);
    }
}

#[test]
fn telemetry_has_defaults_where_the_api_server_applies_none() {
    assert_eq!(
        env(&Case::new(json!({"otel": {"enabled": true, "disableLogging": true, "excludedUrls": []}})))[11..],
        [
            "OTEL_EXPORTER_OTLP_ENDPOINT=",
            "OTEL_TRACES_EXPORTER=otlp",
            "OTEL_METRICS_EXPORTER=otlp",
            "OTEL_LOGS_EXPORTER=otlp",
            "OTEL_LOG_LEVEL=INFO",
            "OTEL_PYTHON_LOGGING_AUTO_INSTRUMENTATION_ENABLED=false",
        ]
    );
    assert_eq!(env(&Case::new(json!({"otel": {"logLevel": "DEBUG"}})))[11..], ["OTEL_SDK_DISABLED=true"]);
}

#[test]
fn the_deprecated_ingress_has_its_own_host_and_paths() {
    let ingress =
        |spec: Value| Case::new(json!({"expose": {"ingress": {"enabled": true, "spec": spec}}})).child("Ingress");
    let path = |path: &str, type_: &str| json!({"path": path, "pathType": type_, "backend": {"service": {"name": "customizer", "port": {"name": "api"}}}});
    assert_eq!(
        ingress(json!({"ingressClassName": "edge"}))["spec"],
        json!({"ingressClassName": "edge", "rules": [{"http": {"paths": [path("/", "Prefix")]}}]})
    );
    let paths = json!([{"path": "/a"}, {"path": "/b", "pathType": "Exact"}]);
    assert_eq!(
        ingress(json!({"ingressClassName": "edge", "host": "tune.test", "paths": paths}))["spec"]["rules"],
        json!([{"host": "tune.test", "http": {"paths": [path("/a", "Prefix"), path("/b", "Exact")]}}])
    );
}

#[test]
fn the_route_leads_to_the_service_or_to_the_given_backend() {
    let route = |extra: Value| {
        let mut gateway = json!({"namespace": "edge", "name": "main"});
        merge(&mut gateway, extra);
        Case::new(json!({"expose": {"router": {"hostDomainName": "test.", "gateway": gateway}}})).child("HTTPRoute")
    };
    assert_eq!(
        route(json!({}))["spec"],
        json!({
            "parentRefs": [{"namespace": "edge", "name": "main"}],
            "hostnames": ["customizer.nemo.test"],
            "rules": [{
                "matches": [{"path": {"type": "PathPrefix", "value": "/"}}],
                "backendRefs": [{"name": "customizer", "port": 8000}],
            }],
        })
    );
    let backend = json!({"group": "", "kind": "Service", "name": "proxy", "port": 80, "weight": 0});
    assert_eq!(route(json!({"backendRef": backend}))["spec"]["rules"][0]["backendRefs"], json!([backend]));
    assert_eq!(route(json!({"httpRoutesEnabled": false})), Value::Null);
}

#[test]
fn the_replica_count_is_set_only_while_it_is_ours() {
    let scale = json!({"enabled": true, "hpa": {"maxReplicas": 3}});
    let rendered = |spec: &Value, live: Option<&Value>| {
        let triggers = deployment::Triggers::of(&Value::Null, &Value::Null);
        deployment::render(&Case::new(spec.clone()).read().unwrap(), &triggers, live).body
    };
    let (neither, fixed, scaled) = (json!({}), json!({"replicas": 3}), json!({"scale": scale}));
    let after = |spec| Some(rendered(spec, None));
    let taken_over = || Some(json!({"spec": {"replicas": 5}}));
    for (spec, live, count) in [
        (&neither, None, Some(1)),
        (&neither, after(&neither), None),
        (&neither, after(&fixed), Some(1)),
        (&neither, after(&scaled), Some(1)),
        (&neither, taken_over(), None),
        (&fixed, after(&scaled), Some(3)),
        (&fixed, taken_over(), Some(3)),
        (&scaled, None, Some(1)),
        (&scaled, after(&fixed), None),
        (&json!({"scale": scale, "replicas": 1}), taken_over(), None),
    ] {
        assert_eq!(rendered(spec, live.as_ref())["spec"]["replicas"].as_i64(), count, "{spec}");
    }
}

#[test]
fn the_dsn_escapes_user_and_password_and_brackets_an_ipv6_host() {
    let dsn = |host: &str, password: &[u8]| {
        let case = Case::new(json!({"databaseConfig": {"host": host, "credentials": {"user": "a@b:c"}}}));
        secret::dsn(&case.read().unwrap().spec.database_config, password)
    };
    assert_eq!(dsn("db", b"-._~!$&'()*+,;="), "postgresql://a%40b%3Ac:-._~!$&'()*+,;=@db:5432/customizer");
    assert_eq!(
        dsn("fd00::1", b"/?#% \n\xff"),
        "postgresql://a%40b%3Ac:%2F%3F%23%25%20%0A%FF@[fd00::1]:5432/customizer"
    );
    assert_eq!(dsn("[fd00::1]", b""), "postgresql://a%40b%3Ac:@[fd00::1]:5432/customizer");
}

#[test]
fn the_secret_is_stamped_only_when_its_dsn_changes() {
    let customizer = Case::new(json!({})).read().unwrap();
    let render = |dsn: &str, live: Option<&Value>, second: i64, deployment: &Value| {
        let history = secret::History { now: Timestamp::from_second(second).unwrap(), deployment };
        secret::render(&customizer, dsn, live, &history).body
    };
    let first = render("one", None, 1, &Value::Null);
    assert_eq!(secret::changed_at(&first), None);
    assert_eq!(render("one", Some(&first), 2, &Value::Null), first);
    let second = render("two", Some(&first), 3, &Value::Null);
    assert_eq!(secret::changed_at(&second), Some("1970-01-01T00:00:03Z"));
    assert_eq!(render("two", Some(&second), 4, &Value::Null), second);

    let deployment = deployment::render(&customizer, &deployment::Triggers::of(&Value::Null, &second), None).body;
    assert_eq!(render("two", None, 5, &deployment), second, "a Secret that is made again must not roll the pods");
}

#[test]
fn an_existing_claim_needs_no_size_and_is_not_rendered() {
    let mut case = Case::new(json!({"trainingConfig": {"modelPVC": {"size": null}}}));
    case.objects.push(json!({"kind": "PersistentVolumeClaim", "metadata": {"name": "customizer-pvc"}}));
    assert_eq!(case.child("PersistentVolumeClaim"), Value::Null);
}
