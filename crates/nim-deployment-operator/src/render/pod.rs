//! The pod template: which containers and volumes there are, in which order.

use controller_core::Failure;
use k8s_openapi::api::core::v1::{PodSpec, PodTemplateSpec};

use super::{Server, Switch, Track, claim, envoy, list, main_container, map, metadata, or, resources, sidecars, text};

pub fn template(server: &Server, track: Track) -> Result<PodTemplateSpec, Failure> {
    let mut metadata = metadata::of_pod(server, track);
    // Envoy reads its file once. The production file changes only with the port, which restarts the
    // pod anyway, and an annotation there would restart every pod at a takeover.
    if track == Track::Debug {
        let annotations = metadata.annotations.get_or_insert_default();
        annotations.insert("yatai.ai/envoy-config-hash".into(), envoy::digest(server, track));
    }
    Ok(PodTemplateSpec { metadata: Some(metadata), spec: Some(spec(server, track)?) })
}

fn spec(server: &Server, track: Track) -> Result<PodSpec, Failure> {
    let extra = server.extra_pod().cloned().unwrap_or_default();
    let resources = resources::of_server(server)?;
    let own_volumes = [resources::shared_memory(server, &resources)?, claim::volume(server)];
    let (mut volumes, mounts): (Vec<_>, _) = own_volumes.into_iter().flatten().unzip();
    let mut containers = vec![main_container::container(server, resources, mounts)?];

    if !server.is_generic() {
        containers.extend([sidecars::metrics_transformer(server), sidecars::proxy(server)?]);
        volumes.push(envoy::volume(server, track));
    }
    if let Some(exporter) = server.exporter() {
        let (container, exporter_volumes) = sidecars::monitor_exporter(server, exporter);
        containers.push(container);
        volumes.extend(exporter_volumes);
    }
    let debugged = track == Track::Debug || server.is_on(Switch::Debug);
    if debugged {
        containers.push(sidecars::debugger(server));
    }
    containers.extend(extra.base.containers);
    volumes.extend(extra.volumes);

    let mut pull_secrets = server.nim.map(|nim| nim.image_pull_secrets.clone()).unwrap_or_default();
    pull_secrets.extend(extra.image_pull_secrets);
    let service_account = or(&extra.base.service_account_name, server.service_account.unwrap_or("default"));

    Ok(PodSpec {
        containers,
        init_containers: list(extra.init_containers),
        volumes: list(volumes),
        image_pull_secrets: list(pull_secrets),
        service_account_name: Some(service_account.into()),
        scheduler_name: text(&extra.base.scheduler_name),
        priority_class_name: text(&extra.base.priority_class_name),
        runtime_class_name: text(&extra.runtime_class_name),
        node_selector: map(extra.base.node_selector),
        affinity: extra.base.affinity.map(|affinity| *affinity),
        tolerations: list(extra.base.tolerations),
        topology_spread_constraints: list(extra.base.topology_spread_constraints),
        resource_claims: list(extra.resource_claims),
        security_context: extra.security_context.map(|context| *context),
        termination_grace_period_seconds: extra.termination_grace_period_seconds,
        // Kubernetes refuses it beside hostPID, with which the debugger sees the server's processes anyway.
        share_process_namespace: (debugged && !server.is_on(Switch::HostPid)).then_some(true),
        host_ipc: server.is_on(Switch::HostIpc).then_some(true),
        host_network: server.is_on(Switch::HostNetwork).then_some(true),
        host_pid: server.is_on(Switch::HostPid).then_some(true),
        // A Service called vllm would otherwise set VLLM_PORT, which that server reads as its own.
        enable_service_links: server.is_generic().then_some(false),
        ..Default::default()
    })
}
