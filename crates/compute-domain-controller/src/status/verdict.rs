//! The two conditions: their reasons, in order of precedence, and their messages.

use controller_core::Key;

use super::members::Hosts;
use crate::api::{AllocationMode, ComputeDomainSpec, DomainNode, Readiness};
use crate::reconcile::{Held, Unmanaged};
use crate::render::DAEMON_ACCOUNT;

/// How many names a message lists before it only counts.
const LISTED: usize = 10;

pub const READY: &str = "Ready";
pub const DAEMON_SET_CURRENT: &str = "DaemonSetCurrent";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    TeardownBlocked,
    /// `Ready` is Unknown, for the reason `UnmanagedNamespace`.
    Unobserved,
    ChannelTemplateInvalid,
    ChannelTemplateConflict,
    ServiceAccountMissing,
    CreateFailed,
    StatusTooLarge,
    DaemonsNotReady,
    WaitingForNodes,
    HostManaged,
    DaemonsReady,

    DaemonSetTerminating,
    DuplicateDaemonSet,
    UnmanagedNamespace,
    DaemonsCannotStart,
    UpdatePending,
    Current,
}

impl Reason {
    pub fn name(self) -> &'static str {
        match self {
            Self::TeardownBlocked => "TeardownBlocked",
            Self::ChannelTemplateInvalid => "ChannelTemplateInvalid",
            Self::ChannelTemplateConflict => "ChannelTemplateConflict",
            Self::Unobserved | Self::UnmanagedNamespace => "UnmanagedNamespace",
            Self::ServiceAccountMissing => "ServiceAccountMissing",
            Self::DaemonsCannotStart => "DaemonsCannotStart",
            Self::CreateFailed => "CreateFailed",
            Self::StatusTooLarge => "StatusTooLarge",
            Self::DaemonsNotReady => "DaemonsNotReady",
            Self::WaitingForNodes => "WaitingForNodes",
            Self::HostManaged => "HostManaged",
            Self::DaemonsReady => "DaemonsReady",
            Self::DaemonSetTerminating => "DaemonSetTerminating",
            Self::DuplicateDaemonSet => "DuplicateDaemonSet",
            Self::UpdatePending => "UpdatePending",
            Self::Current => "Current",
        }
    }

    /// The type of the condition that gives this reason.
    pub fn condition(self) -> &'static str {
        if self <= Self::DaemonsReady { READY } else { DAEMON_SET_CURRENT }
    }

    /// Whether the condition is True.
    pub fn is_well(self) -> bool {
        matches!(self, Self::HostManaged | Self::DaemonsReady | Self::Current)
    }

    /// Whether a False condition is part of a healthy domain's life, and so no cause for a warning.
    pub fn is_routine(self) -> bool {
        matches!(self, Self::WaitingForNodes | Self::UpdatePending)
    }

    pub fn because(self, message: impl Into<String>) -> Verdict {
        Verdict { reason: self, message: message.into() }
    }
}

/// What one condition should say.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub reason: Reason,
    pub message: String,
}

/// `Ready`, for a domain whose three children exist.
pub fn of_members(nodes: &[DomainNode], wanted: i64, hosts: &Hosts) -> Verdict {
    // A lost node's daemon cannot take back its own entry, so its pod must be ready too.
    let unready = nodes.iter().filter(|node| node.status != Readiness::Ready || !hosts.has_ready_daemon(&node.name));
    let unready: Vec<_> = unready.map(|node| node.name.as_str()).collect();
    let present = nodes.len();
    if !unready.is_empty() {
        let (count, names) = (unready.len(), listed(&unready));
        Reason::DaemonsNotReady.because(format!("The daemon is not ready on {count} of {present} nodes: {names}"))
    } else if usize::try_from(wanted).is_ok_and(|wanted| present < wanted) {
        Reason::WaitingForNodes.because(format!(
            "{present} of {wanted} nodes have joined; a node joins when a pod that claims the channel is placed on it"
        ))
    } else {
        Reason::DaemonsReady.because(format!("The daemon is ready on every node that has joined ({present})"))
    }
}

/// `Ready`, for a domain that has its channel and needs no daemons.
pub fn of_host_managed(spec: Option<&ComputeDomainSpec>) -> Verdict {
    let asks_for_all = spec.is_some_and(|spec| spec.channel.allocation_mode == AllocationMode::All);
    let limit = if asks_for_all { "; they have one channel, so allocationMode All has no effect" } else { "" };
    Reason::HostManaged
        .because(format!("The channel can be claimed; the hosts run IMEX, which is not watched here{limit}"))
}

/// `DaemonSetCurrent`, for the DaemonSet at `path`.
pub fn of_daemon_set(path: &str, held: Option<&Held>) -> Verdict {
    match held {
        None => Reason::Current.because(format!("DaemonSet {path} is up to date")),
        Some(Held::Terminating { name, foreign }) if foreign.is_empty() => Reason::DaemonSetTerminating.because(format!(
            "DaemonSet {name} is being deleted and starts no more daemons; it is replaced once no job uses the domain"
        )),
        Some(Held::Terminating { name, foreign }) => Reason::DaemonSetTerminating.because(format!(
            "DaemonSet {name} is being deleted and starts no more daemons; it is replaced once no job uses the domain \
             and these finalizers are gone: {}",
            listed(foreign)
        )),
        Some(Held::Duplicates(names)) => Reason::DuplicateDaemonSet.because(format!(
            "The domain has {} DaemonSets: {}; all but the oldest are removed once no job uses the domain",
            names.len(),
            listed(names)
        )),
        Some(Held::Strays(strays)) => of_unmanaged(strays),
        Some(Held::Update { name, fields }) => Reason::UpdatePending.because(format!(
            "DaemonSet {name} differs in {}; an update would restart the daemons, so it waits until no job uses the domain",
            fields.join(", ")
        )),
    }
}

/// `DaemonSetCurrent`, for a domain with children outside the managed namespaces.
pub fn of_unmanaged(Unmanaged { namespaces, only_strays }: &Unmanaged) -> Verdict {
    let names = listed(namespaces);
    Reason::UnmanagedNamespace.because(if *only_strays {
        format!(
            "The domain has unused children in namespace {names}, which this controller was not given; to have them \
             removed, add it to --additional-namespaces (chart value additionalNamespaces)"
        )
    } else {
        format!(
            "The domain has children in namespace {names}, which this controller was not given, so it is left \
             untouched; set --namespace (chart value driverNamespace) to where the DRA driver runs, and add any other \
             to --additional-namespaces (additionalNamespaces)"
        )
    })
}

pub fn without_account(namespace: &str) -> String {
    format!(
        "ServiceAccount {namespace}/{DAEMON_ACCOUNT} does not exist, so no daemon can start there; install the DRA \
         driver in that namespace, or set --namespace (chart value driverNamespace) to where it runs"
    )
}

pub fn without_pods(daemon_set: &Key) -> String {
    format!(
        "A job waits for its daemons, but DaemonSet {daemon_set} has no pod, and its Events say why; if ServiceAccount \
         {}/{DAEMON_ACCOUNT} is missing, set --namespace (chart value driverNamespace) to where the DRA driver runs",
        daemon_set.namespace()
    )
}

pub fn listed(names: &[impl AsRef<str>]) -> String {
    let first = names.iter().take(LISTED).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    match names.len().saturating_sub(LISTED) {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::observed::DaemonPod;
    use crate::observed::fixtures::{entry, pod};

    #[test]
    fn ready_takes_enough_entries_all_ready_each_with_a_ready_pod() {
        let ready = DomainNode::from(&entry("a", "1", "x"));
        let unready = DomainNode { status: Readiness::NotReady, ..ready.clone() };
        let up = pod("a", "1", None, 0);
        let down = Arc::new(DaemonPod { ready: false, ..(*up).clone() });
        for (nodes, wanted, pods, reason) in [
            (vec![], 0, vec![], Reason::DaemonsReady),
            (vec![], 1, vec![up.clone()], Reason::WaitingForNodes),
            (vec![ready.clone()], 0, vec![up.clone()], Reason::DaemonsReady),
            (vec![ready.clone()], 1, vec![down.clone(), up.clone()], Reason::DaemonsReady),
            (vec![ready.clone()], 2, vec![up.clone()], Reason::WaitingForNodes),
            (vec![ready.clone()], 1, vec![down], Reason::DaemonsNotReady),
            (vec![ready], 1, vec![], Reason::DaemonsNotReady),
            (vec![unready], 2, vec![up], Reason::DaemonsNotReady),
        ] {
            assert_eq!(of_members(&nodes, wanted, &Hosts::new(&pods)).reason, reason, "{nodes:?} of {wanted}");
        }
    }

    #[test]
    fn ten_unready_nodes_are_named_and_the_rest_counted() {
        let nodes: Vec<_> = ('a'..='l').map(|name| DomainNode::from(&entry(&name.to_string(), "1", "x"))).collect();
        assert_eq!(
            of_members(&nodes, 0, &Hosts::new(&[])).message,
            "The daemon is not ready on 12 of 12 nodes: a, b, c, d, e, f, g, h, i, j and 2 more"
        );
    }
}
