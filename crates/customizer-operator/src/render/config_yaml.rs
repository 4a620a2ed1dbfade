//! What `config.yaml` says.

use controller_core::Failure;
use serde_json::{Map, Value, json};

use super::{Customizer, claim, config_map, embedded};
use crate::reason;

type Mapping = Map<String, Value>;

/// `training` and `models` are what the user's ConfigMaps hold.
pub(super) fn build(customizer: &Customizer, mut training: Mapping, models: Mapping) -> Result<Value, Failure> {
    let (spec, name) = (&customizer.spec, customizer.name());
    let invalid = |fault| Failure::invalid(reason::CONFIG_MAP, format!("{} {name}: {fault}", config_map::KIND));
    training.extend(training_jobs(customizer).map_err(invalid)?);

    let mut tools = mapping([("image", json!(spec.nemo_datastore_tools.image))]);
    tools.extend(spec.image.pull_secrets.iter().flatten().take(1).map(|name| entry("imagePullSecret", json!(name))));

    let mut config = mapping([
        ("namespace", json!(customizer.namespace())),
        ("entity_store_url", json!(spec.entitystore.endpoint)),
        ("nemo_data_store_url", json!(spec.datastore.endpoint)),
        ("mlflow_tracking_url", json!(spec.mlflow.endpoint)),
        ("wandb", json!({"project": spec.wandb.project_name(), "entity": spec.wandb.entity()})),
        ("nemo_data_store_tools", tools.into()),
        ("model_download_jobs", download_jobs(customizer).map_err(invalid)?.into()),
        ("training", training.into()),
    ]);
    config.extend(models);
    Ok(config.into())
}

fn download_jobs(customizer: &Customizer) -> Result<Mapping, String> {
    let jobs = &customizer.spec.model_download_jobs;
    let mut settings = image(customizer, &jobs.image);
    settings.extend(mapping([
        (
            "securityContext",
            embedded::as_stored("spec.modelDownloadJobs.securityContext", json!(jobs.security_context))?,
        ),
        ("ttlSecondsAfterFinished", json!(jobs.ttl_seconds_after_finished)),
        ("pollIntervalSeconds", json!(jobs.poll_interval_seconds)),
    ]));
    if let Some(secret) = &jobs.ngc_api_secret {
        settings.extend(mapping([
            ("ngcAPISecret", json!(secret.name)),
            ("ngcSecretName", json!(secret.name)),
            ("ngcAPISecretKey", json!(secret.key)),
            ("ngcSecretKey", json!(secret.key)),
        ]));
    }
    if let Some(secret) = &jobs.hf_secret {
        settings.extend(mapping([("hfSecretName", json!(secret.name)), ("hfSecretKey", json!(secret.key))]));
    }
    Ok(settings)
}

fn training_jobs(customizer: &Customizer) -> Result<Mapping, String> {
    let training = &customizer.spec.training_config;
    let stored = |field: &str, value| embedded::as_stored(&format!("spec.trainingConfig.{field}"), value);
    let workspace = &training.workspace_pvc;
    let text = |field: &Option<String>| field.clone().unwrap_or_default();

    let mut shared_memory = mapping([("medium", json!("Memory"))]);
    if let Some(size) = &training.shared_memory_size_limit {
        shared_memory.insert("sizeLimit".into(), stored("sharedMemorySizeLimit", json!(size))?);
    }
    let volumes = json!([
        {"name": "models", "persistentVolumeClaim": {"claimName": claim::name(customizer), "readOnly": true}},
        {"name": "dshm", "emptyDir": shared_memory},
    ]);
    let mounts = json!([
        {"name": "models", "mountPath": "/mount/models", "readOnly": true},
        {"name": "dshm", "mountPath": "/dev/shm"},
    ]);
    let workspace_claim = json!({
        "storageClass": text(&workspace.storage_class),
        "volumeAccessMode": text(&workspace.volume_access_mode),
        "size": text(&workspace.size),
    });

    let mut settings = image(customizer, &training.image.reference());
    settings.extend(mapping([
        ("env", stored("env", json!(training.env))?),
        ("training_networking", stored("networkConfig", json!(training.network_config))?),
        ("workspace_dir", json!(workspace.mount_path())),
        ("pvc", workspace_claim),
        ("use_run_ai_executor", json!(customizer.uses_run_ai())),
        ("volumes", volumes),
        ("volumeMounts", mounts),
    ]));
    // Where one of these is unset, the user's ConfigMap has the say.
    let optional = mapping([
        ("ttl_seconds_after_finished", json!(training.ttl_seconds_after_finished)),
        ("training_timeout", json!(training.timeout)),
        ("tolerations", stored("tolerations", json!(training.tolerations))?),
        ("nodeSelector", stored("nodeSelector", json!(training.node_selector))?),
        ("affinity", stored("affinity", json!(embedded::affinity(&training.affinity, &training.pod_affinity)))?),
        ("resources", stored("resources", json!(training.resources))?),
    ]);
    settings.extend(optional.into_iter().filter(|(_, value)| !value.is_null()));
    Ok(settings)
}

/// A job's image, pulled as the API server's is.
fn image(customizer: &Customizer, reference: &str) -> Mapping {
    let server = &customizer.spec.image;
    mapping([
        ("image", json!(reference)),
        ("imagePullPolicy", json!(server.pull_policy.as_deref().unwrap_or_default())),
        ("imagePullSecrets", server.pull_secrets.iter().flatten().map(|name| json!({"name": name})).collect()),
    ])
}

fn mapping<const N: usize>(entries: [(&str, Value); N]) -> Mapping {
    entries.into_iter().map(|(key, value)| entry(key, value)).collect()
}

fn entry(key: &str, value: Value) -> (String, Value) {
    (key.to_owned(), value)
}
