//! The host name under which a server is published.

use controller_core::Failure;

use super::RouteKind;
use super::ingress::DOMAIN_PROBE;
use super::network::{DOMAIN_SUFFIX, Network};
use crate::fault;
use crate::render::{Server, names};

const NOT_DNS: &str = "is not a DNS name: use lower-case letters, digits and '-', at most 63 between dots";

pub fn host(server: &Server, kind: RouteKind, network: &Network, live_host: Option<&str>) -> Result<String, Failure> {
    let publishing = &server.spec.ingress;
    let chosen = !publishing.host.is_empty() || !publishing.host_suffix.is_empty();
    // People have this address, so it outlives a change of the cluster's domain.
    if let Some(published) = live_host.filter(|_| kind == RouteKind::Ingress && !chosen) {
        return Ok(published.into());
    }

    let stem = stem(server, kind)?;
    let suffix = suffix(server, kind, network)?;
    let host = format!("{stem}.{suffix}");
    if names::is_host_name(&host) {
        Ok(host)
    } else if publishing.host_suffix.is_empty() {
        Err(network.fault(DOMAIN_SUFFIX, format!("makes the host {host:?} longer than 253 characters")))
    } else {
        Err(fault::invalid("spec.ingress.hostSuffix", suffix, "makes the host longer than 253 characters"))
    }
}

/// What comes before the suffix.
fn stem(server: &Server, kind: RouteKind) -> Result<String, Failure> {
    let (prefix, base) = (&server.spec.ingress.host_prefix, &server.spec.ingress.host);
    let stem = match (base.as_str(), kind) {
        ("", RouteKind::VirtualService) => format!("{prefix}{}", server.name),
        ("", _) => format!("{prefix}{}-{}", server.name, server.namespace),
        _ => format!("{prefix}{base}"),
    };
    if names::is_host_name(&stem) {
        Ok(stem)
    } else if !names::is_host_name(&format!("{prefix}x")) {
        Err(fault::invalid("spec.ingress.hostPrefix", prefix, NOT_DNS))
    } else if base.is_empty() {
        let problem = format_args!("makes the host {stem:?}, over the 63 characters of DNS; set spec.ingress.host");
        Err(fault::invalid("metadata.name", server.name, problem))
    } else {
        Err(fault::invalid("spec.ingress.host", base, NOT_DNS))
    }
}

fn suffix<'a>(server: &Server<'a>, kind: RouteKind, network: &Network<'a>) -> Result<&'a str, Failure> {
    match server.spec.ingress.host_suffix.as_str() {
        "" => network.domain_suffix()?.ok_or_else(|| match kind {
            RouteKind::Ingress => fault::waiting_for_domain(network.key, &network.key.sibling(DOMAIN_PROBE)),
            _ => network.fault(DOMAIN_SUFFIX, "is missing; set it or spec.ingress.hostSuffix"),
        }),
        given if names::is_host_name(given) => Ok(given),
        given => Err(fault::invalid("spec.ingress.hostSuffix", given, NOT_DNS)),
    }
}
