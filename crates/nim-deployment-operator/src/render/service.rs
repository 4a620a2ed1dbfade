//! The Services: one for the server, and one for each track while there is a debug twin.

use k8s_openapi::api::core::v1::{Service, ServicePort, ServiceSpec};

use super::probes::named;
use super::{Server, Switch, Track, metadata, ports};

pub const HTTP_PORT: u16 = 3000;
/// Always goes straight to the server, so that one proxy can reach another pod without a loop.
pub const DIRECT_PORT: u16 = 3001;

pub fn host(service: &str, namespace: &str) -> String {
    format!("{service}.{namespace}.svc.cluster.local")
}

pub fn services(server: &Server) -> Vec<Service> {
    if !server.is_on(Switch::Stealing) {
        return vec![service(server, server.name.into(), Some(Track::Production), ports::HTTP)];
    }
    let entrance = (!server.is_sharing()).then_some(Track::Production);
    let of_track = |track: Track| service(server, track.service_name(server.name), Some(track), ports::HTTP);
    vec![
        // These come first, so that the proxies can reach both tracks before traffic is sent to them.
        of_track(Track::Production),
        of_track(Track::Debug),
        service(server, server.name.into(), entrance, ports::HTTP_PROXY),
    ]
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
