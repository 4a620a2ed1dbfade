//! The four containers that may run beside the server.

use std::collections::HashSet;

use controller_core::Failure;
use k8s_openapi::api::core::v1::{Container, EnvVar, Volume, VolumeMount};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::env::{literal, renamed};
use super::probes::{Patience, named};
use super::resources::Size;
use super::{Server, envoy, list, ports, resources, security};
use crate::api::MonitorExporter;

const PATIENCE: Patience = Patience { delay: 5, timeout: 5, failures: 10 };

pub fn metrics_transformer(server: &Server) -> Container {
    let repository = server.tag().map_or("", |(repository, _)| repository);
    let probe = PATIENCE.get("/healthz", named("metrics"));
    Container {
        name: "metrics-transformer".into(),
        image: Some(server.options.images.metrics_transformer.clone()),
        ports: Some(vec![ports::tcp("metrics", server.ports.metrics)]),
        env: Some(vec![
            literal("BENTOML_SERVER_HOST", "localhost"),
            literal("BENTOML_SERVER_PORT", server.ports.server),
            literal("PORT", server.ports.metrics),
            literal("OLD_METRICS_PREFIX", format_args!("BENTOML_{}_", repository.replace('-', ":"))),
            literal("NEW_METRICS_PREFIX", "BENTOML_"),
        ]),
        resources: Some(Size { cpu: ("10m", "100m"), memory: ("10Mi", "100Mi") }.fixed()),
        liveness_probe: Some(probe.clone()),
        readiness_probe: Some(probe),
        security_context: security::of_sidecar(server),
        ..Default::default()
    }
}

pub fn proxy(server: &Server) -> Result<Container, Failure> {
    let admin = server.ports.envoy_admin;
    let probe = PATIENCE.shell(format!("curl -s localhost:{admin}/server_info | grep state | grep -q LIVE"));
    let mount = VolumeMount { name: envoy::VOLUME.into(), mount_path: "/etc/envoy".into(), ..Default::default() };
    Ok(Container {
        name: "proxy".into(),
        image: Some(server.options.images.proxy.clone()),
        command: Some(["envoy", "--config-path", "/etc/envoy/envoy.yaml"].map(String::from).into()),
        ports: Some(vec![ports::tcp(ports::HTTP_PROXY, server.ports.proxy)]),
        resources: Some(resources::of_proxy(server)?),
        volume_mounts: Some(vec![mount]),
        liveness_probe: Some(probe.clone()),
        readiness_probe: Some(probe),
        security_context: security::of_sidecar(server),
        ..Default::default()
    })
}

pub fn monitor_exporter(server: &Server, exporter: &MonitorExporter) -> (Container, Vec<Volume>) {
    let mounted = exporter.mounts.iter().enumerate().map(|(index, given)| {
        let name = format!("monitor-exporter-{index}");
        let read_only = given.read_only.then_some(true);
        let volume = given.source.named(name.clone());
        (volume, VolumeMount { name, mount_path: given.path.clone(), read_only, ..Default::default() })
    });
    let (volumes, mounts) = mounted.unzip();
    let health = IntOrString::Int(server.ports.exporter_health.into());
    let container = Container {
        name: "monitor-exporter".into(),
        image: Some(server.options.images.monitor_exporter.clone()),
        env: Some(exporter_env(server, exporter)),
        resources: Some(Size { cpu: ("100m", "1"), memory: ("24Mi", "72Mi") }.fixed()),
        volume_mounts: list(mounts),
        liveness_probe: Some(PATIENCE.get("/livez", health.clone())),
        readiness_probe: Some(PATIENCE.get("/readyz", health)),
        security_context: security::of_sidecar(server),
        ..Default::default()
    };
    (container, volumes)
}

fn exporter_env(server: &Server, exporter: &MonitorExporter) -> Vec<EnvVar> {
    let variable = |option: &str| format!("FLUENTBIT_OUTPUT_OPTION_{}", option.to_uppercase());
    let structured = exporter.structure_options.iter().map(|option| renamed(variable(&option.name), option));
    let plain = exporter.options.iter().map(|(option, value)| literal(variable(option), value));
    let mut env = vec![
        literal("FLUENTBIT_OTLP_PORT", server.ports.otlp),
        literal("FLUENTBIT_HTTP_PORT", server.ports.exporter_health),
        literal("FLUENTBIT_OUTPUT", &exporter.output),
    ];
    env.extend(structured);
    let mut seen: HashSet<_> = env.iter().map(|option| option.name.clone()).collect();
    env.extend(plain.filter(|option| seen.insert(option.name.clone())));
    env
}

pub fn debugger(server: &Server) -> Container {
    Container {
        name: "debugger".into(),
        image: Some(server.options.images.debugger.clone()),
        command: Some(vec!["sleep".into(), "infinity".into()]),
        tty: Some(true),
        stdin: Some(true),
        resources: Some(Size { cpu: ("100m", "1"), memory: ("100Mi", "1000Mi") }.fixed()),
        security_context: Some(security::of_debugger()),
        ..Default::default()
    }
}
