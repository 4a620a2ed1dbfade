//! A domain's three children, as pure functions of the domain and the flags.

mod claim_template;
mod daemon_set;

use std::collections::BTreeMap;

pub use claim_template::{ClaimApi, Target, channel_template, daemon_template};
use controller_core::text;
pub use daemon_set::{DAEMON, DAEMON_ACCOUNT, GATES_VARIABLE, Rollout, daemon_set};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use crate::api::{AllocationMode, Channel, ComputeDomainSpec, DOMAIN_LABEL, FINALIZER};
use crate::config::Config;

/// The channel that a domain asks for, or why no template can be made for it. The schema lets any name pass.
pub fn valid_channel(config: &Config, spec: Option<&ComputeDomainSpec>) -> Result<Channel, String> {
    const FIELD: &str = "spec.channel.resourceClaimTemplate.name";
    let channel = &spec.ok_or_else(|| format!("{FIELD} is missing, as is the whole spec"))?.channel;
    let name = &channel.resource_claim_template.name;
    if text::is_dns_subdomain(name) {
        // The host's IMEX has only one channel to give.
        let allocation_mode = if config.is_host_managed() { AllocationMode::Single } else { channel.allocation_mode };
        return Ok(Channel { allocation_mode, ..channel.clone() });
    }
    Err(format!(
        "{FIELD} {:?} is not a DNS subdomain (at most 253 lower-case letters, digits, '-' and '.', with a letter or \
         digit at each end); the spec cannot be changed, so create the domain again",
        text::truncate(name, 300)
    ))
}

/// The name of a new DaemonSet, and of a new daemon template.
pub fn daemon_name(uid: &str) -> String {
    format!("computedomain-daemon-{uid}")
}

fn domain_label(uid: &str) -> BTreeMap<String, String> {
    BTreeMap::from([(DOMAIN_LABEL.to_owned(), uid.to_owned())])
}

/// No owner reference: two of the children live in another namespace than their domain.
fn child_metadata(uid: &str, namespace: &str, name: &str) -> ObjectMeta {
    ObjectMeta {
        name: Some(name.to_owned()),
        namespace: Some(namespace.to_owned()),
        labels: Some(domain_label(uid)),
        finalizers: Some(vec![FINALIZER.to_owned()]),
        ..Default::default()
    }
}
