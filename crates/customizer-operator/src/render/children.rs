//! Every child, and which waits for which.

use controller_core::operator::ChildSpec;

use super::{
    autoscaler, claim, config_map,
    customizer::OUR_MONITORS,
    deployment, http_route, ingress, monitor,
    rbac::{self, ACCOUNT, BINDING, ROLE},
    secret, service,
    sources::Sources,
};
use crate::reason;

type Child = ChildSpec<Sources>;

#[rustfmt::skip]
pub const CHILDREN: &[Child] = &[
    Child::new(claim::KIND, claim::wanted).fails_as(reason::CLAIM),
    Child::new(config_map::KIND, config_map::wanted).after(&[claim::KIND]).fails_as(reason::CONFIG_MAP),
    Child::new(secret::KIND, secret::wanted).after(&[claim::KIND]).fails_as(reason::SECRET),
    Child::new(ACCOUNT, |it, _| Ok(rbac::service_account(&it.customizer).into())).fails_as("ServiceAccountFailed"),
    Child::new(ROLE, |it, _| Ok(rbac::role(&it.customizer).into())).fails_as("RoleFailed"),
    // It must never grant a stranger's Role, nor ours to a stranger's account.
    Child::new(BINDING, |it, _| Ok(rbac::role_binding(&it.customizer).into()))
        .after(&[ACCOUNT, ROLE]).fails_as("RoleBindingFailed"),
    Child::new(service::KIND, |it, _| Ok(service::render(&it.customizer).into())).fails_as("ServiceFailed"),
    Child::new(ingress::KIND, |it, _| Ok(ingress::render(&it.customizer)?.into()))
        .points_at(service::KIND).fails_as(reason::INGRESS),
    Child::new(http_route::KIND, |it, _| Ok(http_route::render(&it.customizer)?.into()))
        .points_at(service::KIND).optional().fails_as(reason::HTTP_ROUTE),
    Child::new(monitor::KIND, |it, _| Ok(monitor::render(&it.customizer)?.into()))
        .points_at(service::KIND).optional().selected_by(OUR_MONITORS).fails_as("ServiceMonitorFailed"),
    Child::new(deployment::KIND, deployment::wanted)
        .after(&[config_map::KIND, secret::KIND, BINDING]).fails_as(reason::DEPLOYMENT),
    Child::new(autoscaler::KIND, |it, _| Ok(autoscaler::render(&it.customizer)?.into()))
        .points_at(deployment::KIND).fails_as(reason::AUTOSCALER),
];
