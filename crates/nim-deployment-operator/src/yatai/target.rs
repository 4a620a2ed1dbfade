//! A server, as the store describes it.

use controller_core::quantity::Amount;
use k8s_openapi::api::autoscaling::v2::MetricSpec;
use serde_json::{Map, Value, json};

use crate::api::{Autoscaling, BuilderOverrides};
use crate::render::{ReplicaRange, Server, Switch};

pub struct Target {
    pub repository: String,
    pub version: String,
    uid: String,
    /// `config` without the two `kubeResource` fields. Text, as many targets wait while a store is down.
    config: String,
    resource_version: u64,
}

impl Target {
    /// `None` for a server that runs no packaged graph.
    pub fn of(server: &Server, resource_version: u64, request: Option<&BuilderOverrides>) -> Option<Self> {
        let (repository, version) = server.tag()?;
        let config = config(server, request).to_string();
        Some(Self {
            repository: repository.into(),
            version: version.into(),
            uid: server.uid.into(),
            config,
            resource_version,
        })
    }

    /// The same for all copies of an object that differ in nothing that the store keeps.
    pub fn digest(&self) -> String {
        controller_core::text::sha256([&*self.repository, &self.version, &self.uid, &self.config].join("\n"))
    }

    pub(super) fn payload(&self) -> Value {
        let mut config = self.config();
        config.insert("kubeResourceUid".into(), self.uid.as_str().into());
        config.insert("kubeResourceVersion".into(), self.resource_version.to_string().into());
        json!({
            "type": "stable",
            "bento_repository": self.repository,
            "bento": self.version,
            "canary_rules": null,
            "config": config,
        })
    }

    /// Whether the store's copy says the same. The store adds keys of its own and drops empty values.
    pub(super) fn matches(&self, stored: &Value) -> bool {
        let ours = Value::from(self.config());
        let meaning = |value: &Value| Some(value).filter(|it| **it != false).and_then(without_blanks);
        let keys = ours.as_object().into_iter().flat_map(Map::keys).map(String::as_str);
        stored["bento"]["repository"]["name"] == self.repository
            && stored["bento"]["version"] == self.version
            && keys.chain(["hpa_conf"]).all(|key| meaning(&ours[key]) == meaning(&stored["config"][key]))
    }

    fn config(&self) -> Map<String, Value> {
        serde_json::from_str(&self.config).unwrap_or_default()
    }
}

fn without_blanks(value: &Value) -> Option<Value> {
    match value {
        Value::Null => None,
        Value::String(text) if text.is_empty() => None,
        Value::Array(items) if items.is_empty() => None,
        Value::Array(items) => Some(items.iter().map(|item| without_blanks(item).unwrap_or_default()).collect()),
        Value::Object(fields) => {
            let kept: Map<_, _> =
                fields.iter().filter_map(|(key, it)| Some((key.clone(), without_blanks(it)?))).collect();
            (!kept.is_empty()).then_some(kept.into())
        }
        _ => Some(value.clone()),
    }
}

fn config(server: &Server, request: Option<&BuilderOverrides>) -> Value {
    let spec = server.spec;
    let resources =
        spec.resources.as_ref().map(|it| present([("requests", json!(it.requests)), ("limits", json!(it.limits))]));
    let envs = spec.envs.iter().map(|it| json!({"key": it.name, "value": it.value.as_deref().unwrap_or_default()}));
    let mut config = json!({
        "resources": resources,
        "envs": envs.collect::<Value>(),
        "enable_ingress": spec.ingress.enabled,
        "enable_debug_mode": server.is_on(Switch::Debug),
        "enable_stealing_traffic_debug_mode": server.is_on(Switch::Stealing),
        "enable_debug_pod_receive_production_traffic": server.is_on(Switch::Sharing),
        "bento_deployment_overrides": present([
            ("monitorExporter", json!(spec.monitor_exporter)),
            ("extraPodMetadata", json!(spec.extra_pod_metadata)),
            ("extraPodSpec", json!(spec.extra_pod_spec.as_ref().map(|extra| &extra.base))),
        ]),
        "bento_request_overrides": request.map_or(json!({}), request_overrides),
    });
    if let Some(autoscaling) = &spec.autoscaling {
        config["hpa_conf"] = hpa_conf(autoscaling, server.replica_range);
    }
    config
}

fn hpa_conf(autoscaling: &Autoscaling, range: ReplicaRange) -> Value {
    let of_resource = |name: &'static str| {
        let sources = autoscaling.metrics.iter().filter_map(|metric| metric.resource.as_ref());
        sources.filter(move |source| source.name == name).map(|source| &source.target)
    };
    let requests_per_pod = |metric: &MetricSpec| {
        let source = metric.pods.as_ref().filter(|source| source.metric.name == "http_request")?;
        source.target.average_value.as_ref()?.0.parse::<Amount>().ok().map(|amount| amount.whole())
    };
    present([
        ("min_replicas", json!(range.min)),
        ("max_replicas", json!(range.max)),
        ("cpu", json!(of_resource("cpu").find_map(|target| target.average_utilization))),
        ("memory", json!(of_resource("memory").find_map(|target| target.average_value.as_ref()))),
        ("qps", json!(autoscaling.metrics.iter().find_map(requests_per_pod))),
    ])
}

fn request_overrides(request: &BuilderOverrides) -> Value {
    let mut overrides = json!(request);
    if let Some(nanoseconds) = request.image_build_timeout {
        overrides["imageBuildTimeout"] = go_duration(nanoseconds).into();
    }
    overrides
}

fn present<const N: usize>(fields: [(&str, Value); N]) -> Value {
    fields.into_iter().filter(|(_, value)| !value.is_null()).collect()
}

/// As Go prints a `time.Duration`.
fn go_duration(nanoseconds: i64) -> String {
    const SECOND: u64 = 1_000_000_000;
    let decimal = |amount: u64, places: u32| {
        let (unit, width) = (10u64.pow(places), places as usize);
        let text = format!("{}.{:0width$}", amount / unit, amount % unit);
        text.trim_end_matches('0').trim_end_matches('.').to_owned()
    };
    let length = nanoseconds.unsigned_abs();
    let (minutes, seconds) = (length / (60 * SECOND), decimal(length % (60 * SECOND), 9));
    let text = match length {
        1..1_000 => format!("{length}ns"),
        1_000..1_000_000 => format!("{}µs", decimal(length, 3)),
        1_000_000..SECOND => format!("{}ms", decimal(length, 6)),
        _ if minutes == 0 => format!("{seconds}s"),
        _ if minutes < 60 => format!("{minutes}m{seconds}s"),
        _ => format!("{}h{}m{seconds}s", minutes / 60, minutes % 60),
    };
    if nanoseconds < 0 { format!("-{text}") } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::tests::Case;

    fn target(spec: Value, request: Option<Value>) -> Target {
        let request = request.map(|it| serde_json::from_value::<crate::api::RequestSpec>(it).unwrap().builder);
        Target::of(&Case::new(spec).server().unwrap(), 7, request.as_ref()).unwrap()
    }

    #[test]
    fn a_bare_server_has_every_switch_and_no_autoscaling() {
        let expected = json!({
            "type": "stable", "bento_repository": "chat-bot", "bento": "v1", "canary_rules": null,
            "config": {
                "kubeResourceUid": "uid-1", "kubeResourceVersion": "7", "resources": null, "envs": [],
                "enable_ingress": false, "enable_debug_mode": false, "enable_stealing_traffic_debug_mode": false,
                "enable_debug_pod_receive_production_traffic": false,
                "bento_deployment_overrides": {}, "bento_request_overrides": {},
            },
        });
        assert_eq!(target(json!({}), None).payload(), expected);
    }

    #[test]
    fn memory_and_request_rate_targets_keep_their_meaning() {
        let metrics = json!([
            {"type": "Resource", "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 60}}},
            {"type": "Resource", "resource": {"name": "memory", "target": {"type": "AverageValue", "averageValue": "2Gi"}}},
            {"type": "Pods", "pods": {"metric": {"name": "other"}, "target": {"type": "AverageValue", "averageValue": 1}}},
            {"type": "Pods", "pods": {"metric": {"name": "http_request"}, "target": {"type": "AverageValue", "averageValue": "2k"}}},
        ]);
        let conf =
            |autoscaling| target(json!({"autoscaling": autoscaling}), None).payload()["config"]["hpa_conf"].clone();
        let expected = json!({"min_replicas": 2, "max_replicas": 2, "cpu": 60, "memory": "2Gi", "qps": 2000});
        assert_eq!(conf(json!({"minReplicas": 2, "metrics": metrics})), expected);
        assert_eq!(conf(json!({})), json!({"min_replicas": 1, "max_replicas": 1}));
    }

    #[test]
    fn overrides_carry_what_the_store_knows_and_no_secret() {
        let spec = json!({
            "envs": [{"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "s", "key": "k"}}}],
            "resources": {"limits": {"cpu": "1000m", "gpu": "1"}, "claims": [{"name": "c"}]},
            "extraPodSpec": {"schedulerName": "kai", "runtimeClassName": "nvidia", "resourceClaims": [{"name": "c"}]},
        });
        let request = json!({
            "bentoTag": "chat-bot:v1", "buildArgs": ["A=1"],
            "imageBuildTimeout": 5_400_000_000_000_i64, "dockerConfigJsonSecretName": "push",
        });
        let config = target(spec, Some(request)).payload()["config"].clone();
        assert_eq!(config["envs"], json!([{"key": "KEY", "value": ""}]));
        assert_eq!(config["resources"], json!({"limits": {"cpu": "1000m", "gpu": "1"}}));
        assert_eq!(config["bento_deployment_overrides"], json!({"extraPodSpec": {"schedulerName": "kai"}}));
        let expected = json!({"imageBuildTimeout": "1h30m0s", "dockerConfigJsonSecretName": "push"});
        assert_eq!(config["bento_request_overrides"], expected);
    }

    #[test]
    fn the_stores_copy_matches_despite_its_blanks_and_additions() {
        let target = target(json!({"envs": [{"name": "A"}]}), None);
        let stored = json!({
            "bento": {"version": "v1", "repository": {"name": "chat-bot"}},
            "config": {"envs": [{"key": "A"}], "hpa_conf": null, "kubeResourceVersion": "1", "runners": {"x": 1}},
        });
        assert!(target.matches(&stored));
        for (pointer, value) in [
            ("/bento/version", json!("v0")),
            ("/config/hpa_conf", json!({"min_replicas": 1})),
            ("/config/envs", json!([])),
        ] {
            let mut changed = stored.clone();
            *changed.pointer_mut(pointer).unwrap() = value;
            assert!(!target.matches(&changed), "{pointer}");
        }
        assert!(!target.matches(&Value::Null));
    }

    #[test]
    fn durations_are_written_as_go_writes_them() {
        let cases = [
            (0, "0s"),
            (999, "999ns"),
            (1_500, "1.5µs"),
            (20_000_000, "20ms"),
            (10_000_000_000, "10s"),
            (-90_500_000_000, "-1m30.5s"),
            (3_600_000_000_000, "1h0m0s"),
            (i64::MIN, "-2562047h47m16.854775808s"),
        ];
        for (nanoseconds, text) in cases {
            assert_eq!(go_duration(nanoseconds), text);
        }
    }
}
