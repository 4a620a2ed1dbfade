//! The route that publishes a server: an Ingress, a VirtualService or an HTTPRoute.

mod host;
mod http_route;
pub mod ingress;
pub mod network;
pub mod virtual_service;

use controller_core::operator::{Live, Wanted};
use controller_core::sync::Child;
use controller_core::{Failure, Kind, Object};
use k8s_openapi::api::networking::v1::Ingress;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde_json::Value;

pub use network::Network;

use super::{Server, Sources, map, metadata, names, service};
use crate::api::{Publishing, StringMap};
use crate::fault;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RouteKind {
    Ingress,
    VirtualService,
    HttpRoute,
}

impl RouteKind {
    pub const ALL: [Self; 3] = [Self::Ingress, Self::VirtualService, Self::HttpRoute];

    pub const fn kind(self) -> Kind {
        match self {
            Self::Ingress => Kind::of::<Ingress>(),
            Self::VirtualService => Kind::new("networking.istio.io/v1beta1", "VirtualService", "virtualservices"),
            Self::HttpRoute => Kind::new("gateway.networking.k8s.io/v1", "HTTPRoute", "httproutes"),
        }
    }
}

/// The server's route, if it is of this kind.
pub fn wanted(sources: &Sources, of_kind: RouteKind, live: &Live) -> Result<Wanted, Failure> {
    let (server, source) = (sources.server()?, &sources.network);
    if !server.spec.ingress.enabled || kind(&server.spec.ingress)? != of_kind {
        return Ok(Wanted::Absent);
    }
    let live = live.own().filter(|_| of_kind == RouteKind::Ingress).map(Object::value).unwrap_or_default();
    let network = Network { key: &source.key, data: source.data.as_ref() };
    let route = route(&server, &network, host_of(of_kind, &live))?;
    // A host without hostSuffix came from that ConfigMap, so the operator is probably looking in the wrong namespace.
    let loses_tls = has_tls(&live) && !route.as_ref().is_some_and(|route| has_tls(&route.body));
    if loses_tls && source.never_seen && server.spec.ingress.host_suffix.is_empty() {
        let problem = "is unknown, as the ConfigMap does not exist, so the Ingress keeps its TLS: check SYSTEM_NAMESPACE, \
                       or create the ConfigMap";
        return Err(network.fault("ingress-tls-mode", problem));
    }
    Ok(route.into())
}

fn has_tls(ingress: &Value) -> bool {
    ingress.pointer("/spec/tls/0").is_some()
}

/// The route that the server asks for. `live_host` is the host of its live Ingress.
///
/// Every `InvalidSpec` is found before the network settings are read, as only that fault holds back
/// the other children.
pub fn route(server: &Server, network: &Network, live_host: Option<&str>) -> Result<Option<Child>, Failure> {
    let publishing = &server.spec.ingress;
    if !publishing.enabled {
        return Ok(None);
    }
    let kind = kind(publishing)?;
    check_overrides(publishing, kind)?;
    let host = host::host(server, kind, network, live_host)?;
    let object = match &publishing.gateway {
        Some(gateway) => http_route::http_route(server, gateway, &host),
        None if kind == RouteKind::VirtualService => virtual_service::virtual_service(server, network, &host)?,
        None => return Ok(Some(Child::new(&ingress::ingress(server, network, host)?))),
    };
    Ok(Some(Child::of_kind(kind.kind(), &object)))
}

/// Where a live route of this kind publishes its server.
pub fn url(kind: RouteKind, route: &Value) -> Option<String> {
    let secure = kind == RouteKind::Ingress && has_tls(route);
    Some(format!("{}://{}", if secure { "https" } else { "http" }, host_of(kind, route)?))
}

/// Where a server is reached without a route.
pub fn service_url(name: &str, namespace: &str) -> String {
    format!("http://{}:{}", service::host(name, namespace), service::HTTP_PORT)
}

pub fn host_of(kind: RouteKind, route: &Value) -> Option<&str> {
    let pointer = match kind {
        RouteKind::Ingress => "/spec/rules/0/host",
        RouteKind::VirtualService => "/spec/hosts/0",
        RouteKind::HttpRoute => "/spec/hostnames/0",
    };
    route.pointer(pointer)?.as_str().filter(|host| !host.is_empty())
}

fn kind(publishing: &Publishing) -> Result<RouteKind, Failure> {
    match (&publishing.gateway, publishing.use_virtual_service) {
        (Some(gateway), true) => {
            let problem = format_args!("cannot be used together with spec.ingress.gateway {:?}", gateway.name);
            Err(fault::invalid("spec.ingress.useVirtualService", true, problem))
        }
        (Some(_), false) => Ok(RouteKind::HttpRoute),
        (None, true) => Ok(RouteKind::VirtualService),
        (None, false) => Ok(RouteKind::Ingress),
    }
}

fn check_overrides(publishing: &Publishing, kind: RouteKind) -> Result<(), Failure> {
    let check = |field: &str, value: &str, valid: bool| match valid {
        true => Ok(()),
        false => Err(fault::invalid(format_args!("spec.ingress.{field}"), value, "is not a valid name")),
    };
    let optional = |field, value: &str, valid: fn(&str) -> bool| check(field, value, value.is_empty() || valid(value));
    match &publishing.gateway {
        Some(gateway) => {
            check("gateway.name", &gateway.name, names::is_dns_subdomain(&gateway.name))?;
            optional("gateway.namespace", &gateway.namespace, names::is_dns_label)?;
            optional("gateway.sectionName", &gateway.section_name, names::is_dns_subdomain)
        }
        None if kind == RouteKind::VirtualService => {
            optional("virtualServiceGateway", &publishing.virtual_service_gateway, network::is_istio_gateway)
        }
        None => {
            optional("ingressControllerClassName", &publishing.ingress_controller_class_name, names::is_dns_subdomain)?;
            optional(
                "tls.secretName",
                publishing.tls.as_ref().map_or("", |tls| &tls.secret_name),
                names::is_dns_subdomain,
            )
        }
    }
}

/// The common metadata, then the annotations of this kind of route, then the user's own.
fn route_metadata(server: &Server, of_kind: StringMap) -> ObjectMeta {
    let mut metadata = metadata::annotated(server, server.name);
    metadata.labels.get_or_insert_default().extend(server.spec.ingress.labels.clone());
    let mut annotations = metadata.annotations.unwrap_or_default();
    annotations.extend(of_kind);
    annotations.extend(server.spec.ingress.annotations.clone());
    ObjectMeta { annotations: map(annotations), ..metadata }
}
