use controller_core::{Failure, Kind, sync::Child};
use k8s_openapi::api::networking::v1::{
    HTTPIngressPath, HTTPIngressRuleValue, Ingress, IngressBackend, IngressRule, IngressServiceBackend, IngressSpec,
    IngressTLS, ServiceBackendPort,
};

use super::{Customizer, given, service::API_PORT_NAME};
use crate::{
    api::{DeprecatedIngressSpec, IngressPath, PREFIX, ROOT_PATH, RouterIngress},
    reason,
};

pub const KIND: Kind = Kind::of::<Ingress>();

pub fn render(customizer: &Customizer) -> Result<Option<Child>, Failure> {
    let deprecated = customizer.spec.expose.as_ref().and_then(|expose| expose.ingress.as_ref());
    let routed = customizer.router().and_then(|router| Some((router, router.ingress.as_ref()?)));
    let (annotations, spec) = match (deprecated.filter(|ingress| ingress.enabled == Some(true)), routed) {
        (Some(ingress), _) => {
            let spec = ingress.spec.as_ref().ok_or("spec.expose.ingress.spec is not set");
            (&ingress.annotations, spec.map(|spec| deprecated_form(customizer, spec)))
        }
        (None, Some((router, ingress))) => {
            (&router.annotations, customizer.host().map(|host| router_form(customizer, ingress, host)))
        }
        (None, None) => return Ok(None),
    };
    let spec =
        spec.map_err(|fault| Failure::invalid(reason::INGRESS, format!("{KIND} {}: {fault}", customizer.name())))?;
    let metadata = customizer.annotated_metadata(annotations);
    Ok(Some(Child::new(&Ingress { metadata, spec: Some(spec), status: None })))
}

fn router_form(customizer: &Customizer, ingress: &RouterIngress, host: String) -> IngressSpec {
    let tls = |secret| vec![IngressTLS { hosts: Some(vec![host.clone()]), secret_name: Some(secret) }];
    IngressSpec {
        ingress_class_name: Some(ingress.ingress_class.clone()),
        tls: given(&ingress.tls_secret_name).map(tls),
        rules: Some(vec![rule(customizer, Some(host), &[])]),
        default_backend: None,
    }
}

fn deprecated_form(customizer: &Customizer, spec: &DeprecatedIngressSpec) -> IngressSpec {
    IngressSpec {
        ingress_class_name: Some(spec.ingress_class_name.clone()),
        rules: Some(vec![rule(customizer, given(&spec.host), spec.paths.as_deref().unwrap_or_default())]),
        ..Default::default()
    }
}

/// Without `paths`, every path leads to the Service.
fn rule(customizer: &Customizer, host: Option<String>, paths: &[IngressPath]) -> IngressRule {
    let to_service = |path: &IngressPath| HTTPIngressPath {
        path: Some(given(&path.path).unwrap_or_else(|| ROOT_PATH.into())),
        path_type: given(&path.path_type).unwrap_or_else(|| PREFIX.into()),
        backend: IngressBackend {
            service: Some(IngressServiceBackend {
                name: customizer.name().into(),
                port: Some(ServiceBackendPort { name: Some(API_PORT_NAME.into()), number: None }),
            }),
            resource: None,
        },
    };
    let paths = match paths {
        [] => vec![to_service(&IngressPath::default())],
        paths => paths.iter().map(to_service).collect(),
    };
    IngressRule { host, http: Some(HTTPIngressRuleValue { paths }) }
}
