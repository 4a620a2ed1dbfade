//! The API server's environment. Its order is part of the pod template, so changing it restarts every pod.

use k8s_openapi::api::core::v1::{EnvVar, EnvVarSource, ObjectFieldSelector, SecretKeySelector};

use super::{Customizer, config_map, secret, service::INTERNAL_PORT};
use crate::api::Otel;

/// The user's entries, then each of ours whose name they have not taken.
pub(super) fn render(customizer: &Customizer) -> Vec<EnvVar> {
    let (spec, name, namespace) = (&customizer.spec, customizer.name(), customizer.namespace());
    let (wandb, credentials) = (&spec.wandb, &spec.database_config.credentials);
    let mut ours = vec![
        plain("NAMESPACE", namespace),
        from_field("HOST_IP", "status.hostIP"),
        plain("CONFIG_PATH", &format!("{}/{}", config_map::FOLDER, config_map::FILE)),
        plain("CUSTOMIZATIONS_CALLBACK_URL", &format!("http://{name}.{namespace}.svc.cluster.local:{INTERNAL_PORT}")),
        plain("LOG_LEVEL", "INFO"),
        from_secret("WANDB_ENCRYPTION_KEY", &wandb.secret_name, wandb.encryption_key()),
        plain("WANDB_SECRET_NAME", &wandb.secret_name),
        plain("WANDB_SECRET_KEY", &wandb.api_key_key),
        from_secret("POSTGRES_DB_PASSWORD", &credentials.secret_name, credentials.password_key()),
        from_secret("POSTGRES_DB_DSN", name, secret::DSN_KEY),
        plain("POSTGRES_SECRET_NAME", &credentials.secret_name),
    ];
    match spec.otel.as_ref().filter(|otel| otel.enabled == Some(true)) {
        Some(otel) => ours.extend(telemetry(otel)),
        None => ours.push(plain("OTEL_SDK_DISABLED", "true")),
    }
    let theirs = spec.env.as_deref().unwrap_or_default();
    ours.retain(|ours| theirs.iter().all(|theirs| theirs.name != ours.name));
    theirs.iter().cloned().chain(ours).collect()
}

fn telemetry(otel: &Otel) -> Vec<EnvVar> {
    let [traces, metrics, logs] = otel.exporters();
    let mut env = vec![
        plain("OTEL_EXPORTER_OTLP_ENDPOINT", otel.exporter_otlp_endpoint.as_deref().unwrap_or_default()),
        plain("OTEL_TRACES_EXPORTER", &traces),
        plain("OTEL_METRICS_EXPORTER", &metrics),
        plain("OTEL_LOGS_EXPORTER", &logs),
        plain("OTEL_LOG_LEVEL", otel.log_level()),
    ];
    let excluded = otel.excluded_urls();
    if !excluded.is_empty() {
        env.push(plain("OTEL_PYTHON_EXCLUDED_URLS", &excluded.join(",")));
    }
    let logging = otel.disable_logging != Some(true);
    env.push(plain("OTEL_PYTHON_LOGGING_AUTO_INSTRUMENTATION_ENABLED", &logging.to_string()));
    env
}

fn plain(name: &str, value: &str) -> EnvVar {
    EnvVar { name: name.into(), value: (!value.is_empty()).then(|| value.into()), value_from: None }
}

fn from_field(name: &str, path: &str) -> EnvVar {
    let field_ref = Some(ObjectFieldSelector { api_version: Some("v1".into()), field_path: path.into() });
    EnvVar { name: name.into(), value: None, value_from: Some(EnvVarSource { field_ref, ..Default::default() }) }
}

fn from_secret(name: &str, secret: &str, key: &str) -> EnvVar {
    let secret_key_ref = Some(SecretKeySelector { name: secret.into(), key: key.into(), optional: None });
    EnvVar { name: name.into(), value: None, value_from: Some(EnvVarSource { secret_key_ref, ..Default::default() }) }
}
