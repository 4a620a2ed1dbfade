use super::*;

#[track_caller]
fn assert_refused(case: Case, reason: &str, words: &[&str]) {
    let failure = case.failure();
    assert_eq!(failure.reason, reason, "{failure}");
    for word in words {
        assert!(failure.message.contains(word), "{word} is not in: {failure}");
    }
}

#[test]
fn a_bad_value_is_named_with_its_field() {
    let port = |value| json!({"envs": [{"name": "PORT", "value": value}]});
    let proxy_cpu = "yatai.ai/proxy-sidecar-resources-requests-cpu";
    let ingress = |field: &str, value: Value| json!({"ingress": {"enabled": true, field: value}});
    let cases = [
        (port("0"), "spec.envs[PORT]", "\"0\""),
        (port("65536"), "spec.envs[PORT]", "65536"),
        (port("$(OTHER)"), "spec.envs[PORT]", "$(OTHER)"),
        (json!({"envs": [{"name": "PORT", "valueFrom": {}}]}), "spec.envs[PORT]", "valueFrom"),
        (
            json!({"extraPodSpec": {"mainContainer": {"ports": [{"name": "http", "containerPort": -1}]}}}),
            "ports[http]",
            "-1",
        ),
        (json!({"resources": {"limits": {"cpu": "two"}}}), "spec.resources.limits.cpu", "two"),
        (json!({"resources": {"requests": {"memory": "-1Gi"}}}), "spec.resources.requests.memory", "-1Gi"),
        (
            json!({"resources": {"requests": {"gpu": "all"}, "limits": {"gpu": "1"}}}),
            "spec.resources.requests.gpu",
            "all",
        ),
        (json!({"resources": {"limits": {"custom": {"rdma/hca": ""}}}}), "limits.custom[rdma/hca]", "\"\""),
        (json!({"resources": {"requests": {"cpu": "2"}, "limits": {"cpu": "1500m"}}}), "requests.cpu", "1500m"),
        (json!({"resources": {"requests": {"gpu": "2"}, "limits": {"gpu": "1"}}}), "requests.gpu", "limits.gpu"),
        (json!({"resources": {"claims": [{"name": "channel"}]}}), "spec.resources.claims", "channel"),
        (json!({"annotations": {proxy_cpu: "lots"}}), proxy_cpu, "lots"),
        (json!({"sharedMemory": {"size": "big"}}), "spec.sharedMemory.size", "big"),
        (json!({"externalServices": {"A": {"deploymentSelectorKey": "label"}}}), "[A].deploymentSelectorKey", "label"),
        (json!({"serviceName": "a\0b"}), "spec.serviceName", "NUL"),
        (json!({"autoscaling": {"minReplicas": -1}}), "minReplicas", "-1"),
        (json!({"autoscaling": {"maxReplicas": 1_i64 << 40}}), "maxReplicas", "1099511627776"),
        (json!({"autoscaling": {"minReplicas": 3, "maxReplicas": 2}}), "maxReplicas", "\"2\""),
        (json!({"pvc": {"create": true}}), "spec.pvc.size", "create"),
        (json!({"pvc": {"create": true, "size": "0"}}), "spec.pvc.size", "\"0\""),
        (json!({"pvc": {"name": "../other"}}), "spec.pvc.name", "../other"),
        (ingress("host", json!("My Host")), "spec.ingress.host", "My Host"),
        (ingress("hostPrefix", json!("A_")), "spec.ingress.hostPrefix", "A_"),
        (ingress("hostSuffix", json!(".com")), "spec.ingress.hostSuffix", ".com"),
        (ingress("tls", json!({"secretName": "A"})), "tls.secretName", "\"A\""),
        (ingress("gateway", json!({"name": ""})), "gateway.name", "\"\""),
        (
            json!({"ingress": {"enabled": true, "useVirtualService": true, "gateway": {"name": "g"}}}),
            "useVirtualService",
            "gateway",
        ),
    ];
    for (spec, field, value) in cases {
        assert_refused(Case::new(spec), "InvalidSpec", &[field, value]);
    }
}

#[test]
fn a_name_must_fit_every_child_that_is_derived_from_it() {
    let named = |name: &str, spec| Case::new(spec).with(|case| case.name = name.into());
    for name in ["7b-model", "chat.v2", &"a".repeat(64)] {
        assert_refused(named(name, json!({})), "InvalidSpec", &["metadata.name", name]);
    }
    let long = "a".repeat(62);
    assert!(named(&long, json!({})).try_workload().is_ok());
    assert_refused(named(&long, json!({})).on(Switch::Stealing), "InvalidSpec", &[&long, "61"]);
    assert_refused(named(&long, json!({"ingress": {"enabled": true}})), "InvalidSpec", &[&long, "spec.ingress.host"]);
}

#[test]
fn a_server_needs_an_image_from_somewhere() {
    assert_refused(
        Case::new(json!({})).with(|case| case.nim = None),
        "InvalidSpec",
        &["compoundAINim", "mainContainer.image"],
    );
}

#[test]
fn a_generic_server_refuses_what_needs_a_packaged_graph() {
    for (spec, field) in [
        (json!({"annotations": {Switch::Stealing.key(): "true"}}), Switch::Stealing.key()),
        (json!({"monitorExporter": {"enabled": true}}), "monitorExporter"),
        (json!({"serviceName": "Front"}), "serviceName"),
        (json!({"externalServices": {"A": {}}}), "externalServices"),
    ] {
        assert_refused(Case::generic(spec), "InvalidSpec", &[field, "Generic"]);
    }
}

#[test]
fn restricted_mode_refuses_root_and_privileged() {
    for switch in [Switch::Root, Switch::Privileged] {
        let case = Case::new(json!({})).restricted().privileges_allowed().on(switch);
        assert_refused(case, "InvalidSpec", &[switch.key(), "ENABLE_RESTRICTED_SECURITY_CONTEXT"]);
    }
}

#[test]
fn host_level_pods_need_the_operators_consent_whichever_field_asks() {
    let switch = |switch: Switch| json!({"annotations": {switch.key(): "true"}});
    let privileged = json!({"name": "mine", "securityContext": {"privileged": true}});
    let host_path = json!({"name": "root", "hostPath": {"path": "/data"}});
    for (spec, asked) in [
        (switch(Switch::HostIpc), "hostIPC"),
        (switch(Switch::HostNetwork), "hostNetwork"),
        (switch(Switch::HostPid), "hostPID"),
        (switch(Switch::Privileged), "privileged container \"main\""),
        (json!({"extraPodSpec": {"mainContainer": privileged}}), "privileged container \"main\""),
        (json!({"extraPodSpec": {"containers": [privileged]}}), "privileged container \"mine\""),
        (json!({"extraPodSpec": {"initContainers": [privileged]}}), "privileged container \"mine\""),
        (json!({"extraPodSpec": {"volumes": [host_path]}}), "hostPath volume \"root\""),
        (
            json!({"monitorExporter": {"enabled": true, "mounts": [host_path]}}),
            "hostPath volume \"monitor-exporter-0\"",
        ),
    ] {
        assert_refused(Case::new(spec.clone()), "PrivilegeNotAllowed", &[asked, "ALLOW_PRIVILEGED_WORKLOADS"]);
        assert!(Case::new(spec).privileges_allowed().try_workload().is_ok());
    }
    assert!(Case::new(json!({"monitorExporter": {"mounts": [host_path]}})).try_workload().is_ok());
}

#[test]
fn a_bad_network_setting_is_named_and_troubles_only_those_who_use_it() {
    let istio = json!({"useVirtualService": true});
    let gateway = json!({"gateway": {"name": "g"}});
    for (key, value, user, other) in [
        ("ingress-tls-mode", "always", json!({}), json!({"tls": {"secretName": "mine"}})),
        ("ingress-class", "Not A Class", json!({}), json!({"ingressControllerClassName": "mine"})),
        ("ingress-annotations", r#"{"a": 1}"#, json!({}), istio.clone()),
        ("ingress-annotations", r#"{"a b": "c"}"#, json!({}), gateway.clone()),
        ("ingress-path", "api", json!({}), gateway.clone()),
        ("ingress-path-type", "Regex", json!({}), gateway.clone()),
        ("domain-suffix", "*.example.com", json!({}), json!({"hostSuffix": "example.org"})),
        ("domain-suffix", " ", gateway, json!({"hostSuffix": "example.org"})),
        ("istio-gateway", "a/b/c", istio, json!({})),
    ] {
        let case = |ingress| {
            Case::new(json!({"ingress": ingress})).with(|it| it.spec.ingress.enabled = true).network(key, value)
        };
        assert_refused(case(user), "NetworkConfigInvalid", &["system/network", key]);
        assert!(case(other).try_route().is_ok(), "{key}");
    }
    let nameless = Case::new(json!({"ingress": {"enabled": true}})).network("ingress-tls-mode", "static");
    assert_refused(nameless, "NetworkConfigInvalid", &["ingress-static-tls-secret-name"]);
}
