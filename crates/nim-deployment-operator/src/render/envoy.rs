//! The ConfigMap of the proxy sidecar, which sends requests marked `X-Yatai-Debug: true` to the debug twin.

use controller_core::operator::Wanted;
use controller_core::sync::Child;
use controller_core::{Failure, Kind, yaml};
use k8s_openapi::api::core::v1::{ConfigMap, ConfigMapVolumeSource, Volume};

use super::{Server, Sources, Track, metadata, service};

pub const KIND: Kind = Kind::of::<ConfigMap>();
pub const VOLUME: &str = "envoy-config";

pub fn wanted(sources: &Sources, track: Track) -> Result<Wanted, Failure> {
    let server = sources.server()?;
    let has_proxy = !server.is_generic() && server.tracks().contains(&track);
    Ok(has_proxy.then(|| Child::new(&config_map(&server, track))).into())
}

pub fn config_map(server: &Server, track: Track) -> ConfigMap {
    ConfigMap {
        metadata: metadata::labelled(server, track.config_map_name(server.name)),
        data: Some([("envoy.yaml".into(), file(server, track))].into()),
        ..Default::default()
    }
}

pub fn volume(server: &Server, track: Track) -> Volume {
    let source = ConfigMapVolumeSource { name: track.config_map_name(server.name), ..Default::default() };
    Volume { name: VOLUME.into(), config_map: Some(source), ..Default::default() }
}

pub fn digest(server: &Server, track: Track) -> String {
    controller_core::text::sha256(file(server, track))
}

/// The debug twin restarts when a byte of it changes. Its routes have no time limit, since Envoy's default of 15 s would
/// cut a long answer short.
fn file(server: &Server, track: Track) -> String {
    let this_pod = || ("localhost".to_owned(), server.ports.server);
    let pods_of = |track: Track| {
        let host = service::host(&track.service_name(server.name), server.namespace);
        (yaml::write(&host.into()).trim_end().to_owned(), service::DIRECT_PORT)
    };
    let (debug, production) = match track {
        Track::Production => (pods_of(Track::Debug), this_pod()),
        Track::Debug if server.is_sharing() => (this_pod(), this_pod()),
        Track::Debug => (this_pod(), pods_of(Track::Production)),
    };
    format!(
        include_str!("envoy.yaml.in"),
        admin_port = server.ports.envoy_admin,
        proxy_port = server.ports.proxy,
        debug_host = debug.0,
        debug_port = debug.1,
        production_host = production.0,
        production_port = production.1,
    )
}
