//! A server's Ingress, and the one that finds out the cluster's address.

use controller_core::Failure;
use k8s_openapi::api::networking::v1::{
    HTTPIngressPath, HTTPIngressRuleValue, Ingress, IngressBackend, IngressRule, IngressServiceBackend, IngressSpec,
    IngressTLS, ServiceBackendPort,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use super::{Network, route_metadata};
use crate::api::StringMap;
use crate::render::{Server, map, ports, service};

pub const DOMAIN_PROBE: &str = "default-domain-probe";

pub(super) fn ingress(server: &Server, network: &Network, host: String) -> Result<Ingress, Failure> {
    let publishing = &server.spec.ingress;
    let class = match publishing.ingress_controller_class_name.as_str() {
        "" => network.ingress_class()?,
        given => Some(given),
    };
    let secret = match publishing.tls.as_ref().map_or("", |tls| &tls.secret_name) {
        "" => network.tls_secret(server.name)?,
        given => Some(given),
    };
    let mut annotations = StringMap::from([("nginx.ingress.kubernetes.io/ssl-redirect".into(), "false".into())]);
    annotations.extend(network.ingress_annotations()?);
    let port = ServiceBackendPort { name: Some(ports::HTTP.into()), number: None };
    Ok(Ingress {
        metadata: route_metadata(server, annotations),
        spec: Some(IngressSpec {
            ingress_class_name: class.map(Into::into),
            tls: secret.map(|it| vec![IngressTLS { hosts: Some(vec![host.clone()]), secret_name: Some(it.into()) }]),
            rules: Some(vec![rule(host, network.ingress_path()?, network.ingress_path_type()?, server.name, port)]),
            default_backend: None,
        }),
        status: None,
    })
}

/// Routes nothing. The ingress controller writes its public address into the status all the same.
pub fn domain_probe(network: &Network) -> Result<Ingress, Failure> {
    let port = ServiceBackendPort { name: None, number: Some(service::HTTP_PORT.into()) };
    let rule = rule("domain-probe.invalid".into(), "/", "ImplementationSpecific", "default-domain-service", port);
    Ok(Ingress {
        metadata: ObjectMeta {
            name: Some(DOMAIN_PROBE.into()),
            namespace: Some(network.key.namespace().into()),
            annotations: map(network.ingress_annotations()?),
            ..Default::default()
        },
        spec: Some(IngressSpec {
            ingress_class_name: network.ingress_class()?.map(Into::into),
            rules: Some(vec![rule]),
            ..Default::default()
        }),
        status: None,
    })
}

fn rule(host: String, path: &str, path_type: &str, service: &str, port: ServiceBackendPort) -> IngressRule {
    let service = IngressServiceBackend { name: service.into(), port: Some(port) };
    let backend = IngressBackend { service: Some(service), resource: None };
    let path = HTTPIngressPath { path: Some(path.into()), path_type: path_type.into(), backend };
    IngressRule { host: Some(host), http: Some(HTTPIngressRuleValue { paths: vec![path] }) }
}
