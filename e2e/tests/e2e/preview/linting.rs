//! `render` refuses what the API server refuses, and accepts what it accepts.

use e2e::{Cluster, Value, json, name_of, read_yaml, text};

use super::{CUSTOMIZER, DOMAINS, NIM, Subject};

/// Puts fields into the spec of the first example, and has both judge it. `None` means that it is valid; otherwise
/// `render` must say those words.
async fn assert_same_verdicts(subject: Subject, cases: &[(Value, Option<&str>)]) {
    let cluster = Cluster::lease().await;
    for (fields, complaint) in cases {
        let mut objects = read_yaml(subject.folder());
        let object = objects.iter_mut().find(|object| object["kind"] == subject.kind).unwrap();
        object["spec"].as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        let name = name_of(object).to_owned();

        let namespace = object["metadata"]["namespace"].as_str().unwrap_or("default");
        cluster.create_namespace(namespace).await;
        let path = cluster.url(text(&object["kind"]), namespace, "").await + "?dryRun=All&fieldValidation=Strict";
        let server = cluster.request("POST", &path, object).await;
        assert_eq!(server.is_ok(), complaint.is_none(), "{fields}: the server says {server:?}");

        let output = subject.render(&["-f", "-"], json!(objects).to_string().as_bytes());
        let said = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.success(), complaint.is_none(), "{fields}: render says {said}");
        if let Some(complaint) = complaint {
            assert!([complaint, "stdin:1", name.as_str()].iter().all(|part| said.contains(part)), "{fields}: {said}");
            assert!(output.stdout.is_empty(), "a pipeline must not get half of the children");
        }
    }
}

#[tokio::test]
async fn customizer_rules_are_judged_as_on_a_server() {
    let scale = |enabled| json!({"enabled": enabled, "hpa": {"maxReplicas": 3}});
    let old = json!({"enabled": true, "spec": {"ingressClassName": "nginx", "host": "a.example.com"}});
    let ingress = json!({"ingressClass": "nginx"});
    let gateway = |more: Value| {
        let mut gateway = json!({"namespace": "edge", "name": "public"});
        gateway.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        json!({"expose": {"router": {"hostDomainName": "example.com", "gateway": gateway}}})
    };
    let picker = |settings| json!({"expose": {"router": {"eppConfig": settings}}});
    let container = json!({"name": "picker", "image": {"repository": "picker", "tag": "1"}});
    let config = json!({"plugins": [], "schedulingProfiles": []});
    let both = json!({"ingress": ingress, "gateway": {"namespace": "edge", "name": "public"}});
    let cases = [
        (json!({"replicas": 2, "scale": scale(false)}), None),
        (json!({"replicas": null, "scale": scale(true)}), None),
        (json!({"replicas": 2, "scale": scale(true)}), Some("replicas")),
        (json!({"expose": {"ingress": old}}), None),
        (json!({"expose": {"ingress": {"enabled": false}, "router": {}}}), None),
        (json!({"expose": {"ingress": {"enabled": true}}}), Some("spec.expose")),
        (json!({"expose": {"ingress": old, "router": {"ingress": ingress}}}), Some("router.ingress")),
        (json!({"expose": {"router": both}}), Some("spec.expose.router")),
        (json!({"expose": {"service": {"grpcPort": 1}}}), Some("grpcPort")),
        (json!({"expose": {"service": {"metricsPort": 1}}}), Some("metricsPort")),
        (gateway(json!({"backendRef": {"name": "other", "port": 80}})), None),
        (gateway(json!({"backendRef": {"name": "other", "group": "example.com", "kind": "Pool"}})), None),
        (gateway(json!({"backendRef": {"name": "other"}})), Some("backendRef")),
        (gateway(json!({"grpcRoutesEnabled": true})), Some("grpcRoutesEnabled")),
        (picker(json!({"containerSpec": container, "configMapRef": {"key": "a"}})), None),
        (
            picker(json!({"containerSpec": container, "configMapRef": {"key": "a"}, "config": config})),
            Some("eppConfig"),
        ),
        (json!({"replicas": 0}), Some("spec.replicas: must be at least 1")),
        (json!({"mlflow": {"endpoint": "mlflow:80"}}), Some("spec.mlflow.endpoint")),
        (json!({"scheduler": {"type": "kai"}}), Some("spec.scheduler.type")),
        (json!({"wandb": {}}), Some("spec.wandb.secretName: is required")),
        (json!({"wandb": {"secretName": "wandb", "apiKeyKey": null}}), None),
        (json!({"nodeSelecter": {}}), Some(r#"did you mean "nodeSelector"?"#)),
        (json!({"resources": {"limits": {"cpu": 2, "memory": "1.5Gi"}}}), None),
        (json!({"resources": {"limits": {"cpu": 0.5}}}), Some(r#"spec.resources.limits["cpu"]"#)),
        (json!({"resources": {"limits": {"memory": "2GB"}}}), Some("2GB")),
        (json!({"resources": {"claims": [{"name": "a"}, {"name": "a"}]}}), Some("spec.resources.claims[1]")),
        (json!({"nodeSelector": {"gpu": true}}), Some("put it in quotes")),
        (json!({"args": ["serve", null]}), Some("spec.args[1]")),
    ];
    assert_same_verdicts(CUSTOMIZER, &cases).await;
}

#[tokio::test]
async fn nim_deployments_are_judged_as_on_a_server() {
    let cases = [
        (json!({"replicas": 3}), None),
        (json!({"replicas": "3"}), Some("spec.replicas")),
        (json!({"env": []}), Some(r#"did you mean "envs"?"#)),
        (json!({"envs": [{"value": "1"}]}), Some("spec.envs[0].name: is required")),
    ];
    assert_same_verdicts(NIM, &cases).await;
}

#[tokio::test]
async fn compute_domains_are_judged_as_on_a_server() {
    let channel = |mode| json!({"channel": {"allocationMode": mode, "resourceClaimTemplate": {"name": "a"}}});
    let cases = [
        (channel("All"), None),
        (channel("all"), Some("spec.channel.allocationMode")),
        (json!({"numNodes": -1}), Some("spec.numNodes")),
        (json!({"channel": null}), Some("spec.channel: is required")),
    ];
    assert_same_verdicts(DOMAINS, &cases).await;
}

#[test]
fn a_missing_file_or_reference_is_named() {
    let said = |output: std::process::Output| {
        assert!(!output.status.success());
        String::from_utf8(output.stderr).unwrap()
    };
    assert!(said(CUSTOMIZER.render(&["-f", "absent.yaml"], b"")).contains("absent.yaml"));
    let mut objects = read_yaml(CUSTOMIZER.folder());
    objects.retain(|object| name_of(object) != "customizer-models");
    let complaint = said(CUSTOMIZER.render(&["-f", "-"], json!(objects).to_string().as_bytes()));
    assert!(
        complaint.contains("NemoCustomizer nemo/customizer") && complaint.contains("customizer-models"),
        "{complaint}"
    );
}
