use controller_core::{Failure, Kind, sync::Child};
use serde_json::json;

use super::Customizer;
use crate::reason;

pub const KIND: Kind = Kind::new("gateway.networking.k8s.io/v1", "HTTPRoute", "httproutes");

pub fn render(customizer: &Customizer) -> Result<Option<Child>, Failure> {
    let Some(router) = customizer.router() else { return Ok(None) };
    let Some(gateway) = router.gateway.as_ref().filter(|gateway| gateway.http_routes_enabled()) else {
        return Ok(None);
    };
    let name = customizer.name();
    let host =
        customizer.host().map_err(|fault| Failure::invalid(reason::HTTP_ROUTE, format!("{KIND} {name}: {fault}")))?;
    let backend = match &gateway.backend_ref {
        Some(backend) => json!(backend),
        None => json!({"name": name, "port": customizer.service().port()}),
    };
    let route = json!({
        "metadata": customizer.annotated_metadata(&router.annotations),
        "spec": {
            "parentRefs": [{"name": gateway.name, "namespace": gateway.namespace}],
            "hostnames": [host],
            "rules": [{"matches": [{"path": {"type": "PathPrefix", "value": "/"}}], "backendRefs": [backend]}],
        },
    });
    Ok(Some(Child::of_kind(KIND, &route)))
}
