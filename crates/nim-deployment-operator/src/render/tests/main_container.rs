use super::*;

fn env(case: &Case) -> Vec<String> {
    let entry = |it: &Value| format!("{}={}", it["name"].as_str().unwrap(), it["value"].as_str().unwrap_or("?"));
    case.main()["env"].as_array().unwrap().iter().map(entry).collect()
}

#[test]
fn harmless_names_are_written_as_upstream_writes_them_and_others_are_quoted() {
    let services = json!({
        "B": {"deploymentSelectorKey": "nova", "deploymentSelectorValue": "gen/chat"},
        "A": {"deploymentSelectorKey": "name", "deploymentSelectorValue": "search"},
    });
    let plain = Case::new(json!({"serviceName": "Front", "externalServices": services}));
    let expected = r#"uv run compoundai start --service-name Front --depends "A=http://search.ml.svc.cluster.local:3000" --depends "B=nova://gen/chat""#;
    assert_eq!(plain.main()["args"], json!([expected]));
    let odd = Case::new(json!({"serviceName": "it's $(HOME)"}));
    assert_eq!(odd.main()["args"], json!([r"uv run compoundai start --service-name 'it'\''s $$(HOME)'"]));
}

#[test]
fn the_users_variables_come_first_and_win() {
    let envs =
        json!([{"name": "A", "value": "1"}, {"name": "NATS_SERVER", "value": "mine"}, {"name": "A", "value": "2"}]);
    let case = Case::new(json!({"envs": envs, "envFromSecret": "keys"})).with(|case| {
        (case.options.nats_address, case.options.etcd_address) = (Some("nats:4222".into()), Some("etcd:2379".into()));
        case.store = StoreIdentity { version: Some("1-abc".into()), cluster_uid: Some("c1".into()) };
    });
    let expected = [
        "A=1",
        "NATS_SERVER=mine",
        "PORT=3000",
        "YATAI_T_DEPLOYMENT_UID=uid-1",
        "YATAI_BENTO_DEPLOYMENT_NAME=chat",
        "YATAI_BENTO_DEPLOYMENT_NAMESPACE=ml",
        "ETCD_ENDPOINTS=etcd:2379",
        "YATAI_T_VERSION=1-abc",
        "YATAI_T_CLUSTER_UID=c1",
    ];
    assert_eq!(env(&case), expected);
    assert_eq!(case.main()["envFrom"], json!([{"secretRef": {"name": "keys"}}]));
}

#[test]
fn the_stores_identity_is_read_back_but_a_users_lookalike_is_not() {
    let recorded =
        |case: Case| StoreIdentity::recorded_in(&serde_json::from_value::<Vec<_>>(case.main()["env"].take()).unwrap());
    let identity = StoreIdentity { version: Some("1-abc".into()), cluster_uid: Some(String::new()) };
    assert_eq!(recorded(Case::new(json!({})).with(|case| case.store = identity.clone())), identity);
    let lookalike = Case::new(json!({"envs": [{"name": "YATAI_T_VERSION", "value": "mine"}]}));
    assert_eq!(recorded(lookalike), StoreIdentity::default());
}

#[test]
fn value_from_behavior_priority_class_and_requested_gpus_are_honoured() {
    let secret = json!({"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "s", "key": "k"}}});
    let behavior = json!({"scaleDown": {"stabilizationWindowSeconds": 600}});
    let case = Case::new(json!({
        "envs": [secret],
        "autoscaling": {"behavior": behavior},
        "extraPodSpec": {"priorityClassName": "high"},
        "resources": {"requests": {"gpu": "2"}},
    }));
    assert_eq!(case.main()["env"][0], secret);
    assert_eq!(json!(case.workload().autoscaler)["spec"]["behavior"], behavior);
    assert_eq!(case.pod()["priorityClassName"], "high");
    assert_eq!(case.main()["resources"]["limits"]["nvidia.com/gpu"], "2");
    assert_eq!(case.main()["resources"]["requests"], json!({"cpu": "300m", "memory": "500Mi"}));
}

#[test]
fn exporter_options_are_sorted_and_named_once() {
    let options = json!({"zone": "z", "Host": "late", "bucket": "b", "BUCKET": "a"});
    let exporter = json!({"enabled": true, "options": options, "structureOptions": [{"name": "host", "value": "h"}]});
    let env = Case::new(json!({"monitorExporter": exporter})).container("monitor-exporter")["env"].take();
    let option = |name, value| json!({"name": format!("FLUENTBIT_OUTPUT_OPTION_{name}"), "value": value});
    assert_eq!(env.as_array().unwrap()[3..], [option("HOST", "h"), option("BUCKET", "a"), option("ZONE", "z")]);
}

#[test]
fn a_users_bentoml_options_are_extended_unless_they_set_up_monitoring() {
    let with = |variable: Value| Case::new(json!({"monitorExporter": {"enabled": true}, "envs": [variable]}));
    let name = "BENTOML_CONFIG_OPTIONS";
    let extended = env(&with(json!({"name": name, "value": " workers=2\n"})));
    assert_eq!(extended[0], "PORT=3000");
    assert!(extended[4].starts_with("BENTOML_CONFIG_OPTIONS=workers=2\nmonitoring.enabled=true\n"), "{extended:?}");
    for kept in [
        json!({"name": name, "value": " monitoring.enabled=false"}),
        json!({"name": name, "valueFrom": {"configMapKeyRef": {"name": "c", "key": "k"}}}),
    ] {
        let case = with(kept.clone());
        assert_eq!((&case.main()["env"][0], env(&case).len()), (&kept, 5));
    }
}

#[test]
fn a_default_resource_gives_way_to_a_given_one() {
    let given =
        json!({"requests": {"cpu": "2", "custom": {"ephemeral-storage": "1Gi"}}, "limits": {"memory": "256Mi"}});
    let annotations = json!({
        "yatai.ai/proxy-sidecar-resources-requests-memory": "2Gi",
        "yatai.ai/proxy-sidecar-resources-limits-cpu": "50m",
    });
    let case = Case::new(json!({"resources": given, "annotations": annotations}));
    let expected = json!({
        "requests": {"cpu": "2", "memory": "256Mi", "ephemeral-storage": "1Gi"},
        "limits": {"cpu": "2", "memory": "256Mi"},
    });
    assert_eq!(case.main()["resources"], expected);
    let proxy = json!({"cpu": "50m", "memory": "2Gi"});
    assert_eq!(case.container("proxy")["resources"], json!({"requests": proxy, "limits": proxy}));
}

#[test]
fn shared_memory_follows_the_memory_limit_unless_it_is_given() {
    let size = |case: Case| case.pod()["volumes"][0]["emptyDir"]["sizeLimit"].take();
    let limit = |memory| json!({"resources": {"limits": {"memory": memory}}});
    assert_eq!(size(Case::new(limit("3Gi"))), "1536Mi");
    assert_eq!(size(Case::new(limit("0"))), "64Mi");
    assert_eq!(size(Case::generic(limit("64Gi"))), "32Gi");
    assert_eq!(size(Case::generic(json!({}))), "8Gi");
    assert_eq!(size(Case::new(json!({"sharedMemory": {"size": "5Gi"}}))), "5Gi");
    let without = Case::generic(json!({"sharedMemory": {"disabled": true, "size": "5Gi"}}));
    assert_eq!([&without.pod()["volumes"], &without.main()["volumeMounts"]], [&Value::Null; 2]);
}

#[test]
fn a_sidecar_moves_out_of_the_servers_way() {
    for port in ["3002", "3003", "3004", "3005", "9901"] {
        let render = |port: &str| {
            let case =
                Case::new(json!({"monitorExporter": {"enabled": true}, "envs": [{"name": "PORT", "value": port}]}));
            json!([case.pod(), case.workload().config_maps]).to_string()
        };
        assert_eq!(render(port), render("7777").replace(port, "3006").replace("7777", port));
    }
}

#[test]
fn ptrace_keeps_the_dropped_capabilities() {
    let context = Case::new(json!({})).restricted().on(Switch::Ptrace).main()["securityContext"].take();
    assert_eq!(context["capabilities"], json!({"add": ["SYS_PTRACE"], "drop": ["ALL"]}));
}

#[test]
fn main_container_overrides_are_copied_appended_or_overlaid() {
    let copied = json!({
        "image": "example.com/other:2",
        "args": ["--fast"],
        "startupProbe": {"tcpSocket": {"port": "http"}},
        "lifecycle": {"preStop": {"sleep": {"seconds": 5}}},
        "workingDir": "/srv",
        "imagePullPolicy": "Never",
    });
    let mut given = copied.clone();
    given["name"] = json!("ignored");
    given["ports"] = json!([{"name": "grpc", "containerPort": 8001}, {"name": "http", "containerPort": 8000}]);
    given["volumeMounts"] = json!([{"name": "cache", "mountPath": "/cache"}]);
    given["securityContext"] = json!({"runAsUser": 7, "readOnlyRootFilesystem": true});
    let probe = json!({"exec": {"command": ["true"]}});
    let spec = json!({"extraPodSpec": {"mainContainer": given}, "livenessProbe": probe, "readinessProbe": probe});
    let main = Case::new(spec).restricted().main();

    for (field, value) in copied.as_object().unwrap() {
        assert_eq!(main[field], *value, "{field}");
    }
    assert_eq!([&main["command"], &main["livenessProbe"], &main["readinessProbe"]], [&Value::Null, &probe, &probe]);
    assert_eq!((names(&main["ports"]), &main["ports"][0]["containerPort"]), (vec!["http", "grpc"], &json!(8000)));
    assert_eq!(main["env"][0], json!({"name": "PORT", "value": "8000"}));
    assert_eq!(names(&main["volumeMounts"]), ["shared-memory", "cache"]);
    let context = &main["securityContext"];
    assert_eq!(
        json!([context["runAsUser"], context["runAsGroup"], context["readOnlyRootFilesystem"]]),
        json!([7, 1000, true])
    );
}
