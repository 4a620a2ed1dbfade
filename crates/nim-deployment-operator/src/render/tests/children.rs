use super::*;

#[test]
fn each_strategy_has_its_surge_and_an_unknown_one_is_the_default() {
    let rolling = |surge: Value, unavailable: Value| json!({"type": "RollingUpdate", "rollingUpdate": {"maxSurge": surge, "maxUnavailable": unavailable}});
    for (name, expected) in [
        ("RollingUpdate", rolling(json!("25%"), json!("25%"))),
        ("BlueGreen", rolling(json!("25%"), json!("25%"))),
        ("Recreate", json!({"type": "Recreate"})),
        ("RampedSlowRollout", rolling(json!(1), json!(0))),
        ("BestEffortControlledRollout", rolling(json!(0), json!("20%"))),
    ] {
        let case = Case::new(json!({"annotations": {"yatai.ai/deployment-strategy": name}}));
        assert_eq!(case.deployment()["spec"]["strategy"], expected, "{name}");
    }
}

#[test]
fn a_new_version_keeps_every_service_selector() {
    let selectors = |tag: &str| {
        let case = Case::new(json!({})).on(Switch::Stealing).with(|case| case.nim.as_mut().unwrap().tag = tag.into());
        case.workload().services.into_iter().map(|service| service.spec.unwrap().selector).collect::<Vec<_>>()
    };
    assert_eq!(selectors("chat-bot:v1"), selectors("other:v2"));
}

#[test]
fn stealing_and_sharing_leave_the_production_pod_alone_and_sharing_restarts_the_twin() {
    let plain = Case::new(json!({})).workload();
    let stealing = Case::new(json!({})).on(Switch::Stealing).workload();
    let sharing = Case::new(json!({})).on(Switch::Stealing).on(Switch::Sharing).workload();
    for other in [&stealing, &sharing] {
        assert_eq!((&other.deployments[0], &other.config_maps[0]), (&plain.deployments[0], &plain.config_maps[0]));
    }
    assert_ne!(json!(stealing.deployments[1])["spec"]["template"], json!(sharing.deployments[1])["spec"]["template"]);
    assert_eq!(Case::new(json!({})).on(Switch::Sharing).workload().services, plain.services);
}

#[test]
fn a_switch_is_on_only_when_exactly_true_and_inert_fields_change_nothing() {
    let spec = json!({
        "annotations": {Switch::Debug.key(): "True", Switch::Stealing.key(): "1", "note": "x"},
        "labels": {"a": "b"},
        "runMode": {"standalone": true},
    });
    assert_eq!(format!("{:?}", Case::new(spec).workload()), format!("{:?}", Case::new(json!({})).workload()));
}

#[test]
fn odd_tags_and_pod_labels_cannot_break_a_deployment() {
    let labels = json!({"yatai.ai/selector": "other", "yatai.ai/creator": "me", "team": "search"});
    let case = Case::new(
        json!({"extraPodMetadata": {"labels": labels, "annotations": {"yatai.ai/bento-repository": "mine"}}}),
    )
    .with(|case| case.nim.as_mut().unwrap().tag = "chat:1.0+gpu:x".into());
    let pod = case.deployment()["spec"]["template"]["metadata"].take();
    assert_eq!(pod["annotations"], json!({"yatai.ai/bento-repository": "mine", "yatai.ai/bento-version": "1.0+gpu:x"}));
    let keys = ["yatai.ai/selector", "yatai.ai/creator", "team", "yatai.ai/bento-repository", "yatai.ai/bento-version"];
    assert_eq!(json!(keys.map(|key| &pod["labels"][key])), json!(["chat", "yatai-deployment", "search", "chat", null]));

    let unversioned = Case::new(json!({})).with(|case| case.nim.as_mut().unwrap().tag = "chat".into());
    assert_eq!(unversioned.deployment()["metadata"]["labels"]["yatai.ai/bento-version"], "");
}

#[test]
fn claims_and_autoscalers_get_defaults_that_the_api_server_accepts() {
    let case = Case::new(
        json!({"pvc": {"create": true, "size": "1Gi", "storageClass": ""}, "autoscaling": {"minReplicas": 3}}),
    );
    let workload = case.workload();
    let expected = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    assert_eq!(json!(case.try_claim().unwrap())["spec"], expected);
    assert_eq!(case.main()["volumeMounts"][1], json!({"name": "chat", "mountPath": "/pvc"}));
    let autoscaler = json!(workload.autoscaler)["spec"].take();
    assert_eq!([&autoscaler["minReplicas"], &autoscaler["maxReplicas"]], [3, 3]);
}

#[test]
fn a_claim_whose_name_cannot_name_a_volume_is_mounted_as_pvc() {
    for claim in ["models.v2", "shared-memory"] {
        let case = Case::new(json!({"pvc": {"name": claim}}));
        assert_eq!(case.pod()["volumes"][1], json!({"name": "pvc", "persistentVolumeClaim": {"claimName": claim}}));
        assert_eq!(case.try_claim(), Ok(None));
    }
}

#[test]
fn replicas_replace_the_autoscaler_unless_it_is_enabled() {
    let outcome = |spec| {
        let workload = Case::new(spec).workload();
        (workload.deployments[0].spec.as_ref().unwrap().replicas, workload.autoscaler.is_some())
    };
    assert_eq!(outcome(json!({"autoscaling": {"enabled": false}})), (None, true));
    assert_eq!(outcome(json!({"replicas": 0, "autoscaling": {"maxReplicas": 3}})), (Some(0), false));
    assert_eq!(outcome(json!({"replicas": 2, "autoscaling": {"enabled": true}})), (None, true));
}

#[test]
fn the_service_account_is_the_given_one_then_the_labelled_one() {
    let account =
        |spec| Case::new(spec).with(|case| case.service_account = Some("labelled")).pod()["serviceAccountName"].take();
    assert_eq!(account(json!({})), "labelled");
    assert_eq!(account(json!({"extraPodSpec": {"serviceAccountName": "given"}})), "given");
}

#[test]
fn extra_pod_fields_are_copied_and_lists_are_appended_in_order() {
    let copied = json!({
        "schedulerName": "kai-scheduler",
        "nodeSelector": {"gpu": "h100"},
        "affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": "zone"}]}},
        "tolerations": [{"operator": "Exists"}],
        "topologySpreadConstraints": [{"maxSkew": 1, "topologyKey": "zone", "whenUnsatisfiable": "ScheduleAnyway"}],
        "runtimeClassName": "nvidia",
        "resourceClaims": [{"name": "channel", "resourceClaimTemplateName": "t"}],
        "initContainers": [{"name": "fetch"}],
        "securityContext": {"fsGroup": 5},
        "terminationGracePeriodSeconds": 0,
    });
    let mut extra = copied.clone();
    extra["containers"] = json!([{"name": "mine"}]);
    extra["volumes"] = json!([{"name": "cache", "emptyDir": {}}]);
    extra["imagePullSecrets"] = json!([{"name": "more"}]);
    let claims = json!([{"name": "channel", "request": "one"}]);
    let exporter = json!({"enabled": true, "mounts": [{"path": "/x", "emptyDir": {}}]});
    let spec = json!({"extraPodSpec": extra, "pvc": {}, "monitorExporter": exporter, "resources": {"claims": claims}});
    let pod = Case::new(spec).on(Switch::Debug).pod();

    for (field, value) in copied.as_object().unwrap() {
        assert_eq!(pod[field], *value, "{field}");
    }
    assert_eq!(
        names(&pod["containers"]),
        ["main", "metrics-transformer", "proxy", "monitor-exporter", "debugger", "mine"]
    );
    assert_eq!(names(&pod["volumes"]), ["shared-memory", "chat", "envoy-config", "monitor-exporter-0", "cache"]);
    assert_eq!(names(&pod["imagePullSecrets"]), ["pull", "more"]);
    assert_eq!(pod["containers"][0]["resources"]["claims"], claims);
}

#[test]
fn a_debugger_in_the_nodes_process_namespace_does_not_ask_for_the_pods() {
    let pod = Case::new(json!({})).privileges_allowed().on(Switch::Debug).on(Switch::HostPid).pod();
    assert_eq!(json!([pod["hostPID"], pod["shareProcessNamespace"]]), json!([true, null]));
}
