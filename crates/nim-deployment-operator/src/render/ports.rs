//! The ports inside a pod.

use controller_core::Failure;
use k8s_openapi::api::core::v1::ContainerPort;

use crate::api::ServerSpec;
use crate::fault;

pub const HTTP: &str = "http";
pub const HTTP_PROXY: &str = "http-proxy";

const DEFAULT: u16 = 3000;
/// Where a sidecar moves when the server takes its port.
const SPARE: u16 = 3006;

#[derive(Clone, Copy)]
pub struct Ports {
    pub server: u16,
    pub otlp: u16,
    pub metrics: u16,
    pub proxy: u16,
    pub exporter_health: u16,
    pub envoy_admin: u16,
}

impl Ports {
    pub fn of(spec: &ServerSpec) -> Result<Self, Failure> {
        let server = server_port(spec)?;
        let beside = |usual| if usual == server { SPARE } else { usual };
        Ok(Self {
            server,
            otlp: beside(3002),
            metrics: beside(3003),
            proxy: beside(3004),
            exporter_health: beside(3005),
            envoy_admin: beside(9901),
        })
    }
}

fn server_port(spec: &ServerSpec) -> Result<u16, Failure> {
    let parse = |field, value: &str| {
        let port = value.parse().ok().filter(|port| *port != 0);
        port.ok_or_else(|| fault::invalid(field, value, "is not a port from 1 to 65535"))
    };
    let main = spec.extra_pod_spec.as_ref().and_then(|pod| pod.main_container.as_ref());
    if let Some(port) = main.and_then(|main| main.ports.iter().find(|port| is_http(port))) {
        return parse("spec.extraPodSpec.mainContainer.ports[http].containerPort", &port.container_port.to_string());
    }
    match spec.envs.iter().find(|variable| variable.name == "PORT") {
        None => Ok(DEFAULT),
        Some(variable) if variable.value_from.is_some() => {
            Err(fault::invalid("spec.envs[PORT]", "valueFrom", "cannot be used: the port must be a literal value"))
        }
        Some(variable) => parse("spec.envs[PORT]", variable.value.as_deref().unwrap_or_default()),
    }
}

pub fn is_http(port: &ContainerPort) -> bool {
    port.name.as_deref() == Some(HTTP)
}

pub fn tcp(name: &str, port: u16) -> ContainerPort {
    ContainerPort {
        name: Some(name.into()),
        container_port: port.into(),
        protocol: Some("TCP".into()),
        ..Default::default()
    }
}
