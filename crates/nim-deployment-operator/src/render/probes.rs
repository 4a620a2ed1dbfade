//! The probes that the operator gives its containers.

use k8s_openapi::api::core::v1::{ExecAction, HTTPGetAction, Probe, TCPSocketAction};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

#[derive(Clone, Copy)]
pub struct Patience {
    pub delay: i32,
    pub timeout: i32,
    pub failures: i32,
}

impl Patience {
    fn probe(self) -> Probe {
        Probe {
            initial_delay_seconds: Some(self.delay),
            timeout_seconds: Some(self.timeout),
            failure_threshold: Some(self.failures),
            ..Default::default()
        }
    }

    pub fn get(self, path: &str, port: IntOrString) -> Probe {
        Probe { http_get: Some(HTTPGetAction { path: Some(path.into()), port, ..Default::default() }), ..self.probe() }
    }

    pub fn connect(self, port: IntOrString) -> Probe {
        Probe { tcp_socket: Some(TCPSocketAction { port, host: None }), ..self.probe() }
    }

    pub fn shell(self, line: String) -> Probe {
        Probe { exec: Some(ExecAction { command: Some(vec!["sh".into(), "-c".into(), line]) }), ..self.probe() }
    }
}

pub fn named(port: &str) -> IntOrString {
    IntOrString::String(port.into())
}
