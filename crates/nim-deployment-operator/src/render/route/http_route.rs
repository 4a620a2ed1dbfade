//! The Gateway API's HTTPRoute.

use serde_json::{Value, json};

use super::route_metadata;
use crate::api::{GatewayReference, StringMap};
use crate::render::{Server, service};

pub fn http_route(server: &Server, gateway: &GatewayReference, host: &str) -> Value {
    json!({
        "metadata": route_metadata(server, StringMap::new()),
        "spec": {
            "parentRefs": [gateway],
            "hostnames": [host],
            "rules": [{
                "matches": [{"path": {"type": "PathPrefix", "value": "/"}}],
                "backendRefs": [{"name": server.name, "port": service::HTTP_PORT}],
            }],
        },
    })
}
