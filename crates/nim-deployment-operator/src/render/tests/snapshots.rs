//! A change to a snapshot of a pod template restarts every server in a cluster at the next upgrade.

use insta::{assert_json_snapshot, assert_snapshot};

use super::*;

#[test]
fn default_children() {
    let case = Case::new(json!({"ingress": {"enabled": true}}));
    let workload = case.workload();
    assert_json_snapshot!(json!([workload.deployments, workload.autoscaler, workload.services, case.route()]));
}

#[test]
fn envoy_sets_no_time_limit_on_an_answer() {
    let file = Case::new(json!({})).workload().config_maps.remove(0).data.unwrap().remove("envoy.yaml").unwrap();
    let file = controller_core::yaml::read(&file).unwrap();
    let manager = &file["static_resources"]["listeners"][0]["filter_chains"][0]["filters"][0]["typed_config"];
    let routes = manager["route_config"]["virtual_hosts"][0]["routes"].as_array().unwrap();
    assert_eq!(routes.iter().map(|route| &route["route"]["timeout"]).collect::<Vec<_>>(), ["0s", "0s"]);
}

#[test]
fn envoy_file() {
    assert_snapshot!(Case::new(json!({})).workload().config_maps[0].data.as_ref().unwrap()["envoy.yaml"]);
}

#[test]
fn monitor_exporter() {
    let exporter = json!({
        "enabled": true,
        "output": "s3",
        "options": {"region": "north", "Role": "ignored", "bucket": "logs"},
        "structureOptions": [{"name": "role", "valueFrom": {"secretKeyRef": {"name": "audit", "key": "role"}}}],
        "mounts": [{"path": "/buffer", "emptyDir": {}}, {"path": "/ca", "readOnly": true, "configMap": {"name": "ca"}}],
    });
    let case = Case::new(json!({"monitorExporter": exporter}));
    assert_json_snapshot!(json!([case.container("monitor-exporter"), case.main()["env"][4], case.pod()["volumes"]]));
}

#[test]
fn debugger() {
    let case = Case::new(json!({})).on(Switch::Debug).restricted();
    assert_eq!(case.pod()["shareProcessNamespace"], true);
    assert_json_snapshot!(case.container("debugger"));
}

#[test]
fn stealing_and_sharing() {
    let summary = |case: Case| {
        let workload = case.workload();
        let services = workload.services.iter().map(|service| {
            let spec = json!(service.spec);
            let (track, target) =
                (&spec["selector"]["yatai.ai/bento-deployment-target-type"], &spec["ports"][0]["targetPort"]);
            (service.metadata.name.clone().unwrap(), format!("{track} pods, port {target}").replace('"', ""))
        });
        let clusters = workload.config_maps.iter().map(|config_map| {
            let file: Value = serde_yaml::from_str(&config_map.data.as_ref().unwrap()["envoy.yaml"]).unwrap();
            let backends = file["static_resources"]["clusters"].as_array().unwrap().iter().map(|cluster| {
                let to = cluster
                    .pointer("/load_assignment/endpoints/0/lb_endpoints/0/endpoint/address/socket_address")
                    .unwrap();
                format!("{} -> {}:{}", cluster["name"], to["address"], to["port_value"]).replace('"', "")
            });
            (config_map.metadata.name.clone().unwrap(), backends.collect::<Value>())
        });
        let twin = json!(workload.deployments[1]);
        json!({
            "services": services.collect::<Value>(),
            "envoy": clusters.collect::<Value>(),
            "twin": {
                "replicas": twin["spec"]["replicas"],
                "selector": twin["spec"]["selector"],
                "pod": twin["spec"]["template"]["metadata"],
                "containers": names(&twin["spec"]["template"]["spec"]["containers"]),
                "envoy": twin["spec"]["template"]["spec"]["volumes"][1],
            },
        })
    };
    assert_json_snapshot!("stealing", summary(Case::new(json!({})).on(Switch::Stealing)));
    assert_json_snapshot!("sharing", summary(Case::new(json!({})).on(Switch::Stealing).on(Switch::Sharing)));
}

#[test]
fn security_switches() {
    let switches =
        [Switch::Privileged, Switch::Root, Switch::Ptrace, Switch::HostIpc, Switch::HostNetwork, Switch::HostPid];
    let plain = Case::new(json!({})).pod();
    let effect = |switch: Switch| {
        let mut pod = Case::new(json!({})).privileges_allowed().on(switch).pod();
        let fields = pod.as_object_mut().unwrap();
        fields.retain(|name, value| plain[name] != *value);
        if let Some(containers) = fields.remove("containers") {
            fields.insert("main".into(), containers[0]["securityContext"].clone());
        }
        (switch.key(), pod)
    };
    assert_json_snapshot!(switches.into_iter().map(effect).collect::<Value>());
}

#[test]
fn restricted_mode() {
    let case = Case::new(json!({"monitorExporter": {"enabled": true}})).restricted();
    let context = |name| case.container(name)["securityContext"].take();
    assert_eq!([context("metrics-transformer"), context("monitor-exporter")], [context("proxy"), context("proxy")]);
    assert_json_snapshot!(json!({"main": context("main"), "sidecars": context("proxy")}));
}

#[test]
fn generic_runtime() {
    let case = Case::generic(json!({"replicas": 2}));
    let workload = case.workload();
    assert!(workload.config_maps.is_empty() && workload.autoscaler.is_none());
    assert_json_snapshot!(case.deployment());
}

#[test]
fn virtual_service_and_http_route() {
    let istio = Case::new(json!({"ingress": {"enabled": true, "useVirtualService": true}}));
    let gateway =
        Case::new(json!({"ingress": {"enabled": true, "gateway": {"name": "public", "sectionName": "https"}}}));
    assert_json_snapshot!(json!([istio.route()["spec"], gateway.route()["spec"]]));
}
