//! The server's environment.

use std::collections::HashSet;

use k8s_openapi::api::core::v1::EnvVar;

use super::identity::{NAMESPACE, STORE_CLUSTER_UID, STORE_VERSION, UID};
use super::{Server, text};

const CONFIG_OPTIONS: &str = "BENTOML_CONFIG_OPTIONS";

pub fn literal(name: impl Into<String>, value: impl ToString) -> EnvVar {
    EnvVar { name: name.into(), value: text(&value.to_string()), value_from: None }
}

pub fn renamed(name: String, given: &EnvVar) -> EnvVar {
    EnvVar { value_from: given.value_from.clone(), ..literal(name, given.value.as_deref().unwrap_or_default()) }
}

pub fn of_server(server: &Server) -> Vec<EnvVar> {
    let port = server.ports.server.to_string();
    let store = server.store;
    let generated = [
        ("PORT", Some(port.as_str())),
        (UID, Some(server.uid)),
        ("YATAI_BENTO_DEPLOYMENT_NAME", Some(server.name)),
        (NAMESPACE, Some(server.namespace)),
        ("NATS_SERVER", server.options.nats_address.as_deref()),
        ("ETCD_ENDPOINTS", server.options.etcd_address.as_deref()),
        (STORE_VERSION, store.and_then(|store| store.version.as_deref())),
        (STORE_CLUSTER_UID, store.and_then(|store| store.cluster_uid.as_deref())),
    ];
    let generated = generated.into_iter().filter_map(|(name, value)| Some(literal(name, value?)));
    let given = server.spec.envs.iter().map(|variable| renamed(variable.name.clone(), variable));

    let mut seen = HashSet::new();
    let mut env = given.chain(generated).filter(|variable| seen.insert(variable.name.clone())).collect();
    if server.exporter().is_some() {
        point_monitoring_at_exporter(&mut env, server.ports.otlp);
    }
    env
}

fn point_monitoring_at_exporter(env: &mut Vec<EnvVar>, otlp_port: u16) {
    let given = env.iter().find(|variable| variable.name == CONFIG_OPTIONS);
    let own_lines = given.and_then(|it| it.value.as_deref()).unwrap_or_default().trim();
    if own_lines.contains("monitoring") || given.is_some_and(|it| it.value_from.is_some()) {
        return;
    }
    let endpoint = format!("monitoring.options.endpoint=http://127.0.0.1:{otlp_port}");
    let lines =
        [own_lines, "monitoring.enabled=true", "monitoring.type=otlp", &endpoint, "monitoring.options.insecure=true"];
    let options = literal(CONFIG_OPTIONS, lines.join("\n").trim_start());
    env.retain(|variable| variable.name != CONFIG_OPTIONS);
    env.push(options);
}
