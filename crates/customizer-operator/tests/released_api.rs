//! The public items of release 0.1.0. Code written against that release must keep compiling, so this file must too.
//! Compiling it is the test. Never edit a line to match a change: add a forwarder instead.
#![allow(unused, deprecated, clippy::all, reason = "nothing here runs")]

#[rustfmt::skip]
mod names {
    use customizer_operator::api::{API_PORT, ROOT_PATH, PREFIX, Expose, ServiceSettings, Router, RouterIngress,
        Gateway, BackendRef, DeprecatedIngress, DeprecatedIngressSpec, IngressPath, KIND, Strings, crds, Spec,
        Image, Scale, Hpa, Metrics, Monitor, Status, NemoCustomizer, RULES, Endpoint, Database, Credentials,
        Wandb, Otel, ConfigMapName, DatastoreTools, DownloadJobs, NgcSecret, HuggingFaceSecret, Training,
        ModelClaim, WorkspaceClaim, Scheduler};
    use customizer_operator::main;
}

#[rustfmt::skip]
fn fields_and_variants() {
    use customizer_operator::*;
    |api::Expose { service, router, ingress, .. }| ();
    |api::ServiceSettings { type_, labels, annotations, .. }| ();
    |api::Router { host_domain_name, annotations, ingress, gateway, .. }| ();
    |api::RouterIngress { ingress_class, tls_secret_name, .. }| ();
    |api::Gateway { namespace, name, backend_ref, .. }| ();
    |api::DeprecatedIngress { enabled, annotations, spec, .. }| ();
    |api::DeprecatedIngressSpec { ingress_class_name, host, paths, .. }| ();
    |api::IngressPath { path, path_type, .. }| ();
    |api::Spec { image, command, args, env, resources, node_selector, tolerations, affinity, pod_affinity, labels,
        annotations, replicas, user_id, group_id, runtime_class, expose, scale, metrics, datastore, entitystore,
        mlflow, nemo_datastore_tools, model_download_jobs, model_config, training_config, scheduler, otel,
        database_config, wandb, .. }| ();
    |api::Image { repository, tag, pull_policy, pull_secrets, .. }| ();
    |api::Scale { enabled, annotations, hpa, .. }| ();
    |api::Hpa { min_replicas, max_replicas, metrics, behavior, .. }| ();
    |api::Metrics { enabled, service_monitor, .. }| ();
    |api::Monitor { additional_labels, annotations, interval, scrape_timeout, .. }| ();
    |api::Status { state, available_replicas, conditions, .. }| ();
    |api::Endpoint { endpoint, .. }| ();
    |api::Database { host, database_name, credentials, .. }| ();
    |api::Credentials { user, secret_name, .. }| ();
    |api::Wandb { secret_name, api_key_key, .. }| ();
    |api::Otel { enabled, exporter_otlp_endpoint, disable_logging, .. }| ();
    |api::ConfigMapName { name, .. }| ();
    |api::DatastoreTools { image, .. }| ();
    |api::DownloadJobs { image, ttl_seconds_after_finished, poll_interval_seconds, security_context, ngc_api_secret,
        hf_secret, .. }| ();
    |api::NgcSecret { name, key, .. }| ();
    |api::HuggingFaceSecret { name, key, .. }| ();
    |api::Training { image, config_map, env, network_config, ttl_seconds_after_finished, timeout, node_selector,
        tolerations, affinity, pod_affinity, resources, shared_memory_size_limit, model_pvc, workspace_pvc, .. }| ();
    |api::ModelClaim { create, name, size, storage_class, volume_access_mode, annotations, .. }| ();
    |api::WorkspaceClaim { size, storage_class, volume_access_mode, .. }| ();
    |api::Scheduler { type_, .. }| ();
}

#[rustfmt::skip]
mod signatures {
    use {customizer_operator::*, anyhow::Result, serde_json::Value, std::process::ExitCode};

    fn service_settings_port(it: &api::ServiceSettings) -> i32 { api::ServiceSettings::port(it) }
    fn gateway_http_routes_enabled(it: &api::Gateway) -> bool { api::Gateway::http_routes_enabled(it) }
    fn image_reference(it: &api::Image) -> String { api::Image::reference(it) }
    fn api_crds() -> Vec<Value> { api::crds() }
    fn database_port(it: &api::Database) -> i32 { api::Database::port(it) }
    fn credentials_password_key(it: &api::Credentials) -> &str { api::Credentials::password_key(it) }
    fn wandb_encryption_key(it: &api::Wandb) -> &str { api::Wandb::encryption_key(it) }
    fn wandb_entity(it: &api::Wandb) -> &str { api::Wandb::entity(it) }
    fn wandb_project_name(it: &api::Wandb) -> &str { api::Wandb::project_name(it) }
    fn otel_excluded_urls(it: &api::Otel) -> Vec<String> { api::Otel::excluded_urls(it) }
    fn otel_log_level(it: &api::Otel) -> &str { api::Otel::log_level(it) }
    fn otel_exporters(it: &api::Otel) -> [String; 3] { api::Otel::exporters(it) }
    fn workspace_claim_mount_path(it: &api::WorkspaceClaim) -> &str { api::WorkspaceClaim::mount_path(it) }
    fn entry() -> ExitCode { customizer_operator::main() }
}
