//! The public items of release 0.1.0. Code written against that release must keep compiling, so this file must too.
//! Compiling it is the test. Never edit a line to match a change: add a forwarder instead.
#![allow(unused, deprecated, clippy::all, reason = "nothing here runs")]

#[rustfmt::skip]
mod names {
    use nim_deployment_operator::api::{ServerSpec, Runtime, RunMode, Resources, ResourceAmounts, Autoscaling,
        Claim, SharedMemory, ExternalService, Publishing, GatewayReference, Tls, ServerStatus, PodCounts,
        CompoundAINimDeployment, SERVER, NIM, REQUEST, StringMap, WithSpec, crds, NimSpec, NimStatus,
        BuildContext, Model, RequestSpec, BuilderOverrides, RequestStatus, CompoundAINim, CompoundAINimRequest,
        PodMetadata, BasePodSpec, ServerPodSpec, MainContainer, MonitorExporter, ExporterMount, VolumeSource};
    use nim_deployment_operator::main;
}

#[rustfmt::skip]
fn fields_and_variants() {
    use nim_deployment_operator::*;
    |api::ServerSpec { nim, runtime, service_name, annotations, labels, run_mode, resources, replicas, autoscaling,
        envs, env_from_secret, pvc, shared_memory, external_services, ingress, monitor_exporter, extra_pod_metadata,
        extra_pod_spec, liveness_probe, readiness_probe, .. }| ();
    |api::RunMode { standalone, .. }| ();
    |api::Resources { requests, limits, claims, .. }| ();
    |api::ResourceAmounts { cpu, memory, gpu, custom, .. }| ();
    |api::Autoscaling { enabled, min_replicas, max_replicas, behavior, metrics, .. }| ();
    |api::Claim { create, name, storage_class, size, volume_access_mode, mount_point, .. }| ();
    |api::SharedMemory { disabled, size, .. }| ();
    |api::ExternalService { deployment_selector_key, deployment_selector_value, .. }| ();
    |api::Publishing { enabled, use_virtual_service, gateway, host_prefix, host, host_suffix,
        ingress_controller_class_name, virtual_service_gateway, annotations, labels, tls, .. }| ();
    |api::GatewayReference { name, namespace, section_name, .. }| ();
    |api::Tls { secret_name, .. }| ();
    |api::ServerStatus { conditions, pod_selector, observed_generation, service, url, .. }| ();
    |api::PodCounts { replicas, updated_replicas, ready_replicas, available_replicas, .. }| ();
    |api::WithSpec::<()> { spec, .. }| ();
    |api::NimSpec { tag, image, service_name, image_pull_secrets, context, models, .. }| ();
    |api::NimStatus { ready, .. }| ();
    |api::BuildContext { bentoml_version, .. }| ();
    |api::Model { tag, download_url, size, .. }| ();
    |api::RequestSpec { bento_tag, download_url, service_name, image, context, models, build_args,
        oci_registry_insecure, builder, .. }| ();
    |api::BuilderOverrides { image_build_timeout, image_builder_extra_pod_metadata, image_builder_extra_pod_spec,
        image_builder_extra_container_env, image_builder_container_resources, docker_config_json_secret_name,
        downloader_container_env_from, .. }| ();
    |api::RequestStatus { conditions, .. }| ();
    |api::PodMetadata { annotations, labels, .. }| ();
    |api::BasePodSpec { scheduler_name, service_account_name, priority_class_name, node_selector, affinity,
        tolerations, topology_spread_constraints, containers, .. }| ();
    |api::ServerPodSpec { base, main_container, runtime_class_name, resource_claims, init_containers,
        security_context, termination_grace_period_seconds, volumes, image_pull_secrets, .. }| ();
    |api::MainContainer { name, image, command, args, startup_probe, lifecycle, working_dir, image_pull_policy,
        security_context, ports, volume_mounts, .. }| ();
    |api::MonitorExporter { enabled, output, options, structure_options, mounts, .. }| ();
    |api::ExporterMount { path, read_only, source, .. }| ();
    { use api::Runtime::{CompoundAI, Generic}; }
}

#[rustfmt::skip]
mod signatures {
    use {nim_deployment_operator::*, anyhow::Result, serde_json::Value, std::process::ExitCode};

    fn api_crds() -> Vec<Value> { api::crds() }
    fn volume_source_named(it: &api::VolumeSource, name: String) -> k8s_openapi::api::core::v1::Volume
        { api::VolumeSource::named(it, name) }
    fn entry() -> ExitCode { nim_deployment_operator::main() }
}
