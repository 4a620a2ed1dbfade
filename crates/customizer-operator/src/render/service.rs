use controller_core::{Kind, sync::Child};
use k8s_openapi::{
    api::core::v1::{Service, ServicePort, ServiceSpec},
    apimachinery::pkg::{apis::meta::v1::ObjectMeta, util::intstr::IntOrString},
};

use super::{
    Customizer,
    customizer::{NAME_LABEL, over, strings},
    given,
};

pub const KIND: Kind = Kind::of::<Service>();
pub(super) const API_PORT_NAME: &str = "api";
/// Training jobs report their progress here.
pub(super) const INTERNAL_PORT_NAME: &str = "internal";
pub(super) const INTERNAL_PORT: i32 = 9009;

pub fn render(customizer: &Customizer) -> Child {
    let settings = customizer.service();
    Child::new(&Service {
        metadata: ObjectMeta {
            labels: Some(over(&customizer.labels, &settings.labels)),
            ..customizer.annotated_metadata(&settings.annotations)
        },
        spec: Some(ServiceSpec {
            type_: Some(given(&settings.type_).unwrap_or_else(|| "ClusterIP".into())),
            selector: Some(strings([(NAME_LABEL, customizer.name())])),
            ports: Some(vec![port(API_PORT_NAME, settings.port()), port(INTERNAL_PORT_NAME, INTERNAL_PORT)]),
            ..Default::default()
        }),
        status: None,
    })
}

fn port(name: &str, port: i32) -> ServicePort {
    ServicePort {
        name: Some(name.into()),
        port,
        protocol: Some("TCP".into()),
        target_port: Some(IntOrString::String(name.into())),
        ..Default::default()
    }
}
