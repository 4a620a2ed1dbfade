//! A spec reached by edits gives the same children as that spec created fresh.

use super::*;

/// Every field that shapes a child, as alternatives that can be combined freely.
fn choices() -> Vec<Vec<Value>> {
    let switch = |name: &str| json!({"annotations": {format!("yatai.ai/{name}"): "true"}});
    let strategy = |name| json!({"annotations": {"yatai.ai/deployment-strategy": name}});
    let pod = |fields| json!({"extraPodSpec": fields});
    let main = |fields| pod(json!({"mainContainer": fields}));
    let route = |fields| json!({"ingress": merged(json!({"enabled": true}), fields)});
    let probe = |path| json!({"httpGet": {"path": path, "port": "http"}, "initialDelaySeconds": 0});
    let secret = json!({"secretKeyRef": {"name": "s", "key": "k"}});
    let metric = json!({"type": "Resource", "resource": {"name": "memory", "target": {"type": "AverageValue", "averageValue": "1024Mi"}}});
    let graph = |fields| merged(json!({"compoundAINim": "other"}), fields);
    let exporter = json!({
        "enabled": true, "output": "s3", "options": {"a": ""}, "structureOptions": [{"name": "b", "valueFrom": secret}],
        "mounts": [{"path": "/x", "readOnly": true, "emptyDir": {}}],
    });
    let dependency = json!({"A": {"deploymentSelectorKey": "nova", "deploymentSelectorValue": "a b"}});
    let spread = json!([{"maxSkew": 1, "topologyKey": "zone", "whenUnsatisfiable": "ScheduleAnyway"}]);
    let apart =
        json!({"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": "zone"}]}});
    vec![
        vec![
            graph(json!({"serviceName": "Front", "externalServices": dependency, "annotations": {STEALING: "true"}})),
            json!({"monitorExporter": exporter, "annotations": {STEALING: "true", SHARING: "true"}}),
            json!({"annotations": {"yatai.ai/proxy-sidecar-resources-limits-cpu": "0.05"}, "labels": {"a": "b"}}),
            generic(json!({"runMode": {"standalone": true}})),
        ],
        vec![strategy("Recreate"), strategy("RampedSlowRollout"), strategy("BestEffortControlledRollout")],
        ["enable-debug-mode", "enable-container-ptrace", "run-container-as-root"].map(switch).into(),
        ["enable-container-privileged", "enable-host-ipc", "enable-host-pid", "enable-host-network"].map(switch).into(),
        vec![
            json!({"resources": {"requests": {"cpu": "1.5", "gpu": "1"}, "limits": {"memory": "3G"}}}),
            json!({"resources": {"limits": {"gpu": "2", "custom": {"example.com/nic": "1"}}}}),
        ],
        vec![
            json!({"replicas": 0}),
            json!({"replicas": 2}),
            json!({"autoscaling": {"minReplicas": 2, "maxReplicas": 4, "metrics": [metric]}}),
            json!({"replicas": 3, "autoscaling": {"enabled": true, "behavior": {"scaleDown": {"selectPolicy": "Disabled"}}}}),
        ],
        vec![
            json!({"envs": [{"name": "PORT", "value": "3004"}, {"name": "EMPTY", "value": ""}]}),
            json!({"envs": [{"name": "KEY", "valueFrom": secret}], "envFromSecret": "keys"}),
        ],
        vec![
            json!({"pvc": {"create": true, "size": "1Gi"}}),
            json!({"pvc": {"create": true, "name": "models", "size": "2Gi", "mountPoint": "/m", "volumeAccessMode": "ReadWriteMany"}}),
        ],
        vec![json!({"sharedMemory": {"size": "2048Mi"}}), json!({"sharedMemory": {"disabled": true}})],
        // An Ingress without `host` or `hostSuffix` keeps the host it has, on purpose.
        vec![
            route(
                json!({"hostSuffix": "example.org", "hostPrefix": "a-", "labels": {"x": "1"}, "annotations": {"y": "2"}}),
            ),
            route(json!({"host": "llm", "tls": {"secretName": "cert"}, "ingressControllerClassName": "nginx"})),
            route(json!({"useVirtualService": true, "virtualServiceGateway": "mesh/edge", "annotations": {"z": "3"}})),
            route(json!({"gateway": {"name": "edge", "namespace": "gateways", "sectionName": "https"}})),
        ],
        vec![
            json!({"extraPodMetadata": {"labels": {"team": "a"}, "annotations": {"note": "a"}}}),
            json!({"extraPodMetadata": {"labels": {"tier": "b"}, "annotations": {"yatai.ai/bento-version": "mine"}}}),
        ],
        vec![json!({"livenessProbe": probe("/a")}), json!({"readinessProbe": probe("/b")})],
        vec![
            pod(
                json!({"schedulerName": "kai", "priorityClassName": "high", "nodeSelector": {"a": "b"}, "affinity": apart}),
            ),
            pod(
                json!({"serviceAccountName": "mine", "tolerations": [{"operator": "Exists"}], "topologySpreadConstraints": spread}),
            ),
            pod(
                json!({"runtimeClassName": "nvidia", "securityContext": {"fsGroup": 5}, "terminationGracePeriodSeconds": 0}),
            ),
        ],
        vec![
            pod(
                json!({"containers": [{"name": "side", "image": "s"}], "initContainers": [{"name": "init", "image": "i"}]}),
            ),
            pod(json!({
                "volumes": [{"name": "cache", "emptyDir": {}}], "imagePullSecrets": [{"name": "pull"}],
                "mainContainer": {"volumeMounts": [{"name": "cache", "mountPath": "/c", "readOnly": false}]},
            })),
            merged(
                pod(json!({"resourceClaims": [{"name": "c", "resourceClaimTemplateName": "t"}]})),
                json!({"resources": {"claims": [{"name": "c"}]}}),
            ),
        ],
        vec![
            main(
                json!({"image": "example.com/mine", "command": ["serve"], "workingDir": "/w", "imagePullPolicy": "Never"}),
            ),
            main(
                json!({"args": ["-v"], "startupProbe": probe("/c"), "lifecycle": {"preStop": {"sleep": {"seconds": 0}}}}),
            ),
            main(
                json!({"ports": [{"name": "http", "containerPort": 8000}, {"containerPort": 8001}], "securityContext": {"runAsGroup": 0}}),
            ),
        ],
    ]
}

/// Each field runs through all its alternatives and through being unset, in an order that the seed decides.
fn chain() -> Vec<Value> {
    let mut dice = e2e::Dice::seeded();
    let mut specs = vec![json!({}); 10];
    for mut alternatives in choices() {
        alternatives.push(json!({}));
        let mut deck = Vec::new();
        for spec in &mut specs {
            if deck.is_empty() {
                deck.clone_from(&alternatives);
            }
            *spec = merged(spec.take(), deck.swap_remove(dice.below(deck.len())));
        }
    }
    specs
}

/// Applies `spec`, and returns the children without what must differ between two servers.
async fn outcome(site: &Site, name: &str, spec: &Value) -> Value {
    let fixed = spec["replicas"].as_i64().filter(|_| spec["autoscaling"]["enabled"] != true);
    site.serve(name, spec.clone()).await;
    let server = site.wait_reason(name, if fixed == Some(0) { "ScaledToZero" } else { "DeploymentNotReady" }).await;
    let comparable = |mut child: Value| {
        let volatile = [
            ("/metadata/annotations", "nim-deployment-operator.nvidia.com/applied"),
            ("/metadata/annotations", "deployment.kubernetes.io/revision"),
            ("/spec/template/metadata/annotations", "yatai.ai/envoy-config-hash"),
            ("/spec", "clusterIP"),
            ("/spec", "clusterIPs"),
        ];
        for (pointer, key) in volatile.into_iter().chain(fixed.is_none().then_some(("/spec", "replicas"))) {
            child.pointer_mut(pointer).and_then(Value::as_object_mut).map(|fields| fields.remove(key));
        }
        let metadata = &child["metadata"];
        json!([
            child["kind"],
            metadata["name"],
            metadata["labels"],
            metadata["annotations"],
            child["spec"],
            child["data"]
        ])
    };
    let children: Value = site.children(name).await.into_iter().map(comparable).collect();
    let text = json!([children, server["status"]["url"]]).to_string();
    serde_json::from_str(&text.replace(e2e::uid_of(&server), "UID").replace(name, "NAME")).unwrap()
}

#[tokio::test]
async fn a_chain_of_edits_ends_where_a_fresh_server_starts() {
    let site = Site::new().await;
    site.apply(&nim("other", "2.0+odd")).await;
    site.set_network(json!({"domain-suffix": "example.com"})).await;
    let mut operator = site.operator().env("ALLOW_PRIVILEGED_WORKLOADS", "true").start().await;
    for (step, spec) in chain().iter().enumerate() {
        let fresh = format!("fresh-{step}");
        let (edited, expected) = tokio::join!(outcome(&site, "edited", spec), outcome(&site, &fresh, spec));
        assert_eq!(edited, expected, "step {step}: {spec}");
    }
    site.assert_at_rest(&mut operator).await;
}
