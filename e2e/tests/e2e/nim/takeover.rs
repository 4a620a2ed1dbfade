//! Starting from what NVIDIA's operator leaves in a cluster.

use e2e::uid_of;

use super::*;

/// A pod template of that operator, written out so that it does not follow a change to ours.
const TEMPLATE: &str = r#"
metadata:
  labels: {yatai.ai/selector: chat}
  annotations: {yatai.ai/bento-repository: chat-bot, yatai.ai/bento-version: v1}
spec:
  serviceAccountName: default
  volumes:
    - {name: shared-memory, emptyDir: {medium: Memory, sizeLimit: 512Mi}}
    - {name: envoy-config, configMap: {name: chat-envoy-config}}
  containers:
    - name: main
      image: example.com/chat:v1
      command: [sh, -c]
      args: [uv run compoundai start --service-name Front]
      tty: true
      stdin: true
      ports: [{name: http, containerPort: 3000}]
      env:
        - {name: PORT, value: "3000"}
        - {name: YATAI_T_DEPLOYMENT_UID, value: SERVER_UID}
        - {name: YATAI_BENTO_DEPLOYMENT_NAME, value: chat}
        - {name: YATAI_BENTO_DEPLOYMENT_NAMESPACE, value: ml}
        - {name: YATAI_T_VERSION, value: 0.9-old}
        - {name: YATAI_T_CLUSTER_UID, value: cluster-0}
      resources: {requests: {cpu: 300m, memory: 500Mi}, limits: {cpu: 500m, memory: 1Gi}}
      volumeMounts: [{name: shared-memory, mountPath: /dev/shm}]
      livenessProbe: {httpGet: {path: /livez, port: http}, initialDelaySeconds: 10, timeoutSeconds: 20, failureThreshold: 6}
      readinessProbe: {httpGet: {path: /readyz, port: http}, initialDelaySeconds: 5, timeoutSeconds: 5, failureThreshold: 12}
    - name: metrics-transformer
      image: quay.io/bentoml/yatai-bento-metrics-transformer:0.0.3
      ports: [{name: metrics, containerPort: 3003}]
      env:
        - {name: BENTOML_SERVER_HOST, value: localhost}
        - {name: BENTOML_SERVER_PORT, value: "3000"}
        - {name: PORT, value: "3003"}
        - {name: OLD_METRICS_PREFIX, value: "BENTOML_chat:bot_"}
        - {name: NEW_METRICS_PREFIX, value: BENTOML_}
      resources: {requests: {cpu: 10m, memory: 10Mi}, limits: {cpu: 100m, memory: 100Mi}}
      livenessProbe: &healthz {httpGet: {path: /healthz, port: metrics}, initialDelaySeconds: 5, timeoutSeconds: 5, failureThreshold: 10}
      readinessProbe: *healthz
    - name: proxy
      image: quay.io/bentoml/bentoml-proxy:0.0.1
      command: [envoy, --config-path, /etc/envoy/envoy.yaml]
      ports: [{name: http-proxy, containerPort: 3004}]
      resources: {requests: {cpu: 100m, memory: 200Mi}, limits: {cpu: 300m, memory: 1000Mi}}
      volumeMounts: [{name: envoy-config, mountPath: /etc/envoy}]
      livenessProbe: &live
        exec: {command: [sh, -c, "curl -s localhost:9901/server_info | grep state | grep -q LIVE"]}
        initialDelaySeconds: 5
        timeoutSeconds: 5
        failureThreshold: 10
      readinessProbe: *live
"#;

const SNIPPET: &str = "nginx.ingress.kubernetes.io/configuration-snippet";

fn virtual_service(name: &str, backend: &str) -> Value {
    let http = json!([{"route": [{"destination": {"host": backend, "port": {"number": 3000}}}]}]);
    let spec =
        json!({"hosts": [format!("{name}.old.example.com")], "gateways": ["istio-system/ingress-alb"], "http": http});
    object("networking.istio.io/v1beta1", "VirtualService", NS, name, json!({"spec": spec}))
}

/// Returns the children that are to be kept.
async fn leave_children(site: &Site, server: &Value) -> Vec<Value> {
    let labels = json!({
        "yatai.ai/bento-deployment": "chat",
        "yatai.ai/bento-repository": "chat-bot",
        "yatai.ai/bento-version": "v1",
        "yatai.ai/bento-deployment-target-type": "production",
        "yatai.ai/bento-deployment-component-type": "api-server",
        "yatai.ai/creator": "yatai-deployment",
    });
    let owner = json!({"apiVersion": server["apiVersion"], "kind": KIND, "name": "chat", "uid": uid_of(server), "controller": true});
    let owned = json!({"metadata": {"ownerReferences": [owner]}});
    let child = |api_version, kind, rest| {
        merged(
            merged(object(api_version, kind, NS, "chat", rest), owned.clone()),
            json!({"metadata": {"labels": labels}}),
        )
    };
    let envoy =
        |name| merged(object("v1", "ConfigMap", NS, name, json!({"data": {"envoy.yaml": "old"}})), owned.clone());

    let template = e2e::parse_yaml(&TEMPLATE.replace("SERVER_UID", uid_of(server))).remove(0);
    let template = merged(template, json!({"metadata": {"labels": labels}}));
    let selector = json!({"matchLabels": {"yatai.ai/selector": "chat"}});
    let target = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "chat"});
    let ports = json!([
        {"name": "http", "port": 3000, "targetPort": "http"},
        {"name": "http-non-proxy", "port": 3001, "targetPort": "http"},
    ]);
    let path = json!({"path": "/", "pathType": "ImplementationSpecific", "backend": {"service": {"name": "chat", "port": {"name": "http"}}}});
    let rules = json!([{"host": "chat-ml.old.example.com", "http": {"paths": [path]}}]);
    let mut kept = Vec::new();
    for child in [
        child("apps/v1", "Deployment", json!({"spec": {"replicas": 3, "selector": selector, "template": template}})),
        child("v1", "Service", json!({"spec": {"selector": labels, "ports": ports}})),
        child(
            "networking.k8s.io/v1",
            "Ingress",
            json!({"metadata": {"annotations": {SNIPPET: "x"}}, "spec": {"rules": rules}}),
        ),
        child(
            "autoscaling/v2",
            "HorizontalPodAutoscaler",
            json!({"spec": {"scaleTargetRef": target, "maxReplicas": 5}}),
        ),
        envoy("chat-envoy-config"),
    ] {
        kept.push(site.create_as("manager", &child).await);
    }
    site.create_as("manager", &envoy("chat-d-envoy-config")).await;
    site.create_as("manager", &virtual_service("chat", "chat.yatai.svc.cluster.local")).await;
    kept
}

#[tokio::test]
async fn children_are_taken_over_in_place_and_no_pod_restarts() {
    let site = Site::new().await;
    let spec = json!({"serviceName": "Front", "autoscaling": {"minReplicas": 1, "maxReplicas": 5}, "ingress": {"enabled": true}});
    let server = site.serve("chat", spec).await;
    let claimed = json!({
        "type": "Available", "status": "True", "reason": "Reconciling", "message": "", "lastTransitionTime": "2025-01-01T00:00:00Z",
    });
    site.patch_status(KIND, NS, "chat", &json!({"conditions": [claimed]})).await;
    let before = leave_children(&site, &server).await;
    site.patch("Ingress", NS, "chat", &json!({"metadata": {"annotations": {"team": "search"}}})).await;
    let mut operator = site.operator().start().await;

    assert_eq!(site.wait_applied("chat").await["status"]["url"], "http://chat-ml.old.example.com");
    for old in &before {
        assert_eq!(uid_of(&site.get(text(&old["kind"]), NS, name_of(old)).await), uid_of(old));
    }
    assert_eq!(site.get("Deployment", NS, "chat").await["spec"], before[0]["spec"]);
    let service = site.get("Service", NS, "chat").await["spec"].take();
    assert_eq!(
        (service["selector"].as_object().unwrap().len(), &service["clusterIP"]),
        (4, &before[1]["spec"]["clusterIP"])
    );
    let annotations = site.get("Ingress", NS, "chat").await["metadata"]["annotations"].take();
    assert_eq!(json!([annotations[SNIPPET], annotations["team"]]), json!([null, "search"]));
    assert!(text(&site.get("ConfigMap", NS, "chat-envoy-config").await["data"]["envoy.yaml"]).contains("timeout: 0s"));
    assert_eq!(site.find("ConfigMap", NS, "chat-d-envoy-config").await, None);
    assert_eq!(site.find("VirtualService", NS, "chat").await, None);
    site.assert_at_rest(&mut operator).await;
    assert_eq!(site.list("ReplicaSet", NS).await.len(), 1);
}

#[tokio::test]
async fn an_ownerless_virtual_service_is_adopted_only_if_upstream_made_it() {
    let site = Site::new().await;
    let theirs = site.create_as("manager", &virtual_service("chat", "chat.yatai.svc.cluster.local")).await;
    let strangers = [
        site.create(&virtual_service("wanted", "wanted.ml.svc.cluster.local")).await,
        site.create(&virtual_service("unwanted", "chat.yatai.svc.cluster.local")).await,
    ];
    let istio = json!({"ingress": {"enabled": true, "useVirtualService": true}});
    let server = site.serve("chat", istio.clone()).await;
    site.serve("wanted", istio).await;
    site.serve("unwanted", json!({})).await;
    let _operator = site.operator().start().await;

    let waiting = site.wait_fault("chat", "NetworkConfigInvalid", &["domain-suffix"]).await;
    assert_eq!(waiting["status"]["url"], "http://chat.old.example.com");
    assert_eq!(site.get("VirtualService", NS, "chat").await["metadata"], theirs["metadata"]);
    site.set_network(json!({"domain-suffix": "example.com"})).await;
    site.wait_applied("chat").await;
    let adopted = site.get("VirtualService", NS, "chat").await;
    assert_eq!(
        (uid_of(&adopted), text(&adopted["metadata"]["ownerReferences"][0]["uid"])),
        (uid_of(&theirs), uid_of(&server))
    );
    assert_eq!(adopted["spec"]["hosts"], json!(["chat.example.com"]));

    site.wait_fault("wanted", "NameConflict", &["VirtualService wanted"]).await;
    site.wait_applied("unwanted").await;
    for stranger in strangers {
        assert_eq!(site.get("VirtualService", NS, name_of(&stranger)).await["metadata"], stranger["metadata"]);
    }
}
