//! Every child, and which waits for which. Each kind waits for the one above it: an autoscaler or a Service must not come
//! to act on a stranger's Deployment.

use controller_core::Kind;
use controller_core::operator::ChildSpec;
use controller_core::sync::{Child, VOLUME_CLAIM};

use super::route::RouteKind::{HttpRoute, Ingress, VirtualService};
use super::server::Track::{Debug, Production};
use super::{Sources, autoscaler, claim, deployment, envoy, route, service};
use super::{
    autoscaler::KIND as AUTOSCALER, deployment::KIND as DEPLOYMENT, envoy::KIND as CONFIG_MAP, service::KIND as SERVICE,
};

type Spec = ChildSpec<Sources>;

/// A route of another kind goes only once its replacement is there.
const ROUTES: &[Kind] = &[Ingress.kind(), VirtualService.kind(), HttpRoute.kind()];

#[rustfmt::skip]
pub const CHILDREN: &[Spec] = &[
    Spec::new(VOLUME_CLAIM, claim::wanted),
    Spec::new(CONFIG_MAP, |it, _| envoy::wanted(it, Production))
        .suffix("-envoy-config").after(&[VOLUME_CLAIM]).kept_until(&[DEPLOYMENT]),
    Spec::new(CONFIG_MAP, |it, _| envoy::wanted(it, Debug))
        .suffix("-d-envoy-config").after(&[VOLUME_CLAIM]).kept_until(&[DEPLOYMENT, SERVICE]),
    Spec::new(DEPLOYMENT, |it, live| deployment::wanted(it, Production, live)).after(&[CONFIG_MAP]),
    Spec::new(DEPLOYMENT, |it, live| deployment::wanted(it, Debug, live))
        .suffix("-d").after(&[DEPLOYMENT]).kept_until(&[SERVICE]),
    Spec::new(AUTOSCALER, |it, _| Ok(autoscaler::autoscaler(&it.server()?).as_ref().map(Child::new).into()))
        .after(&[DEPLOYMENT]).kept_until(&[DEPLOYMENT]),
    // These two come first, so that the proxies can reach both tracks before traffic is sent to them.
    Spec::new(SERVICE, |it, _| service::wanted(it, Some(Production))).suffix("-p").after(&[AUTOSCALER]).kept_until(&[SERVICE]),
    Spec::new(SERVICE, |it, _| service::wanted(it, Some(Debug))).suffix("-d").after(&[AUTOSCALER]).kept_until(&[SERVICE]),
    Spec::new(SERVICE, |it, _| service::wanted(it, None)).after(&[SERVICE]),
    Spec::new(Ingress.kind(), |it, live| route::wanted(it, Ingress, live)).after(&[SERVICE]).kept_until(ROUTES),
    Spec::new(VirtualService.kind(), |it, live| route::wanted(it, VirtualService, live))
        .after(&[SERVICE]).kept_until(ROUTES).optional(),
    Spec::new(HttpRoute.kind(), |it, live| route::wanted(it, HttpRoute, live))
        .after(&[SERVICE]).kept_until(ROUTES).optional(),
];
