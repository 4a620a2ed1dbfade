//! The Services: one for the server, and one for each track while there is a debug twin.

use controller_core::operator::Wanted;
use controller_core::sync::Child;
use controller_core::{Failure, Kind};
use k8s_openapi::api::core::v1::{Service, ServicePort, ServiceSpec};

use super::probes::named;
use super::{Server, Sources, Switch, Track, metadata, ports};

pub const KIND: Kind = Kind::of::<Service>();
pub const HTTP_PORT: u16 = 3000;
/// Always goes straight to the server, so that one proxy can reach another pod without a loop.
pub const DIRECT_PORT: u16 = 3001;

pub fn host(service: &str, namespace: &str) -> String {
    format!("{service}.{namespace}.svc.cluster.local")
}

pub fn wanted(sources: &Sources, track: Option<Track>) -> Result<Wanted, Failure> {
    Ok(of(&sources.server()?, track).as_ref().map(Child::new).into())
}

/// The Service of one track, or else the server's own.
pub fn of(server: &Server, track: Option<Track>) -> Option<Service> {
    Some(match (track, server.is_on(Switch::Stealing)) {
        (None, false) => service(server, server.name.into(), Some(Track::Production), ports::HTTP),
        (None, true) => {
            service(server, server.name.into(), (!server.is_sharing()).then_some(Track::Production), ports::HTTP_PROXY)
        }
        (Some(track), true) => service(server, track.service_name(server.name), Some(track), ports::HTTP),
        (Some(_), false) => return None,
    })
}

fn service(server: &Server, name: String, track: Option<Track>, http_target: &str) -> Service {
    let port = |name: &str, port: u16, target| ServicePort {
        name: Some(name.into()),
        port: port.into(),
        target_port: Some(named(target)),
        protocol: Some("TCP".into()),
        ..Default::default()
    };
    Service {
        metadata: metadata::annotated(server, name),
        spec: Some(ServiceSpec {
            type_: Some("ClusterIP".into()),
            selector: Some(metadata::service_selector(server, track)),
            ports: Some(vec![
                port(ports::HTTP, HTTP_PORT, http_target),
                port("http-non-proxy", DIRECT_PORT, ports::HTTP),
            ]),
            ..Default::default()
        }),
        status: None,
    }
}
