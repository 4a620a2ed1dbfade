//! The ConfigMap of the proxy sidecar, which sends requests marked `X-Yatai-Debug: true` to the debug twin.

use k8s_openapi::api::core::v1::{ConfigMap, ConfigMapVolumeSource, Volume};
use serde_json::{Value, json};

use super::{Server, Track, metadata, service};

pub const VOLUME: &str = "envoy-config";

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

fn file(server: &Server, track: Track) -> String {
    let this_pod = || address("localhost", server.ports.server);
    let pods_of = |track: Track| {
        address(&service::host(&track.service_name(server.name), server.namespace), service::DIRECT_PORT)
    };
    let (debug, production) = match track {
        Track::Production => (pods_of(Track::Debug), this_pod()),
        Track::Debug if server.is_sharing() => (this_pod(), this_pod()),
        Track::Debug => (this_pod(), pods_of(Track::Production)),
    };
    let bootstrap = json!({
        "static_resources": {
            "listeners": [listener(server.ports.proxy)],
            "clusters": [cluster("service_debug", debug), cluster("service_production", production)],
        },
        "admin": {"access_log_path": "/dev/null", "address": address("127.0.0.1", server.ports.envoy_admin)},
    });
    // Every JSON value can be written as YAML, and JSON text is YAML in any case.
    serde_yaml::to_string(&bootstrap).unwrap_or_else(|_| bootstrap.to_string())
}

fn listener(port: u16) -> Value {
    let extension = |name: &str| format!("type.googleapis.com/envoy.extensions.{name}");
    // Envoy's default limit of 15 s would cut a long answer short.
    let to = |cluster: &str| json!({"cluster": cluster, "timeout": "0s"});
    let routes = json!([
        {
            "match": {"prefix": "/", "headers": [{"name": "X-Yatai-Debug", "exact_match": "true"}]},
            "route": to("service_debug"),
        },
        {"match": {"prefix": "/"}, "route": to("service_production")},
    ]);
    let manager = json!({
        "@type": extension("filters.network.http_connection_manager.v3.HttpConnectionManager"),
        "stat_prefix": "ingress_http",
        "access_log": [{
            "name": "envoy.access_loggers.stdout",
            "typed_config": {"@type": extension("access_loggers.stream.v3.StdoutAccessLog")},
        }],
        "http_filters": [{
            "name": "envoy.filters.http.router",
            "typed_config": {"@type": extension("filters.http.router.v3.Router")},
        }],
        "route_config": {
            "name": "local_route",
            "virtual_hosts": [{"name": "backend", "domains": ["*"], "routes": routes}],
        },
    });
    json!({
        "name": "listener_0",
        "address": address("0.0.0.0", port),
        "filter_chains": [{
            "filters": [{"name": "envoy.filters.network.http_connection_manager", "typed_config": manager}],
        }],
    })
}

fn cluster(name: &str, address: Value) -> Value {
    json!({
        "name": name,
        "connect_timeout": "0.25s",
        "type": "strict_dns",
        "dns_lookup_family": "v4_only",
        "lb_policy": "round_robin",
        "load_assignment": {
            "cluster_name": name,
            "endpoints": [{"lb_endpoints": [{"endpoint": {"address": address}}]}],
        },
    })
}

fn address(host: &str, port: u16) -> Value {
    json!({"socket_address": {"address": host, "port_value": port}})
}
