//! Istio's VirtualService.

use serde_json::{Value, json};

use controller_core::Failure;

use super::{Network, route_metadata};
use crate::api::StringMap;
use crate::render::{Server, service};

pub(super) fn virtual_service(server: &Server, network: &Network, host: &str) -> Result<Value, Failure> {
    let gateway = match server.spec.ingress.virtual_service_gateway.as_str() {
        "" => network.istio_gateway()?,
        given => given,
    };
    let destination =
        json!({"host": service::host(server.name, server.namespace), "port": {"number": service::HTTP_PORT}});
    Ok(json!({
        "metadata": route_metadata(server, StringMap::new()),
        "spec": {
            "hosts": [host],
            "gateways": [gateway],
            "http": [{"match": [{"uri": {"prefix": "/"}}], "route": [{"destination": destination}]}],
        },
    }))
}

/// NVIDIA's operator gave its VirtualServices no owner and no label. They are known by their
/// backend, which it always looked for in the namespace `yatai`.
pub fn is_left_by_upstream(live: &Value) -> bool {
    let text = |pointer| live.pointer(pointer).and_then(Value::as_str);
    let backend = text("/metadata/name").map(|name| service::host(name, "yatai"));
    live.pointer("/metadata/ownerReferences/0").is_none()
        && backend.is_some_and(|backend| text("/spec/http/0/route/0/destination/host") == Some(&backend))
}
