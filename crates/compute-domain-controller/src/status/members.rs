//! Who belongs in `status.nodes`, and which clique entries are stale.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use crate::api::{CliqueDaemon, DomainNode};
use crate::observed::{Clique, DaemonPod};

/// The `index` of the entries that we write for nodes without fabric.
const NO_INDEX: i64 = -1;

/// Where a domain's daemons register.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    /// In ComputeDomainCliques, which we copy into `status.nodes`.
    Cliques,
    /// In `status.nodes` itself, where they also find their peers.
    Status,
}

/// The daemon pods of one domain, by node.
pub struct Hosts<'a>(HashMap<&'a str, Vec<&'a DaemonPod>>);

impl<'a> Hosts<'a> {
    pub fn new(pods: &'a [Arc<DaemonPod>]) -> Self {
        let mut hosts = HashMap::<_, Vec<_>>::with_capacity(pods.len());
        for pod in pods {
            if let Some(node) = &pod.node {
                hosts.entry(&**node).or_default().push(&**pod);
            }
        }
        Self(hosts)
    }

    /// Whether no pod vouches for a clique's entry. A pod that has not named its clique yet does.
    pub fn is_stale(&self, entry: &CliqueDaemon) -> bool {
        !self.on(&entry.node_name).any(|pod| pod.clique.as_deref().is_none_or(|id| id == entry.clique_id))
    }

    pub fn has_ready_daemon(&self, node: &str) -> bool {
        self.on(node).any(|pod| pod.ready)
    }

    fn on(&self, node: &str) -> impl Iterator<Item = &'a DaemonPod> {
        self.0.get(node).into_iter().flatten().copied()
    }

    fn all(&self) -> impl Iterator<Item = &'a DaemonPod> {
        self.0.values().flatten().copied()
    }

    /// Orders the entries of one node: the best has the address of the newest pod. The rest only
    /// makes the choice independent of the order in which they were found.
    fn rank<'e>(&self, entry: &'e DomainNode) -> impl Ord + use<'a, 'e> {
        let with_address = self.on(&entry.name).filter(|pod| pod.ip.as_deref() == Some(&entry.ip_address));
        let newest = with_address.map(|pod| (pod.created, pod.clique.as_deref() == Some(&entry.clique_id))).max();
        (newest, &entry.clique_id, &entry.ip_address, entry.index)
    }
}

/// What `status.nodes` should hold, sorted by name.
pub fn nodes(mode: Mode, existing: &[DomainNode], cliques: &[Arc<Clique>], hosts: &Hosts) -> Vec<DomainNode> {
    let cliques = if mode == Mode::Cliques { cliques } else { &[] };
    let copied = cliques.iter().flat_map(|clique| &clique.daemons).filter(|entry| !hosts.is_stale(entry));
    // A DaemonSet made again under a job can have newer gates than the pods that it adopts. Those still find their
    // peers in the status, so erasing their entries would break the job.
    let writers = hosts.all().filter(|pod| !pod.lacks_fabric() && (mode == Mode::Status || pod.without_cliques));
    let addresses: HashSet<_> = writers.filter_map(|pod| pod.ip.as_deref()).collect();
    let kept = existing.iter().filter(|entry| addresses.contains(entry.ip_address.as_str()));

    let mut by_name = BTreeMap::new();
    for entry in copied.map(DomainNode::from).chain(kept.cloned()).chain(hosts.all().filter_map(without_fabric)) {
        if by_name.get(&entry.name).is_none_or(|other| hosts.rank(&entry) > hosts.rank(other)) {
            by_name.insert(entry.name.clone(), entry);
        }
    }
    by_name.into_values().collect()
}

/// Whether going from `existing` to `wanted` removes an entry that a daemon may have written.
pub fn drops_a_daemons_entry(existing: &[DomainNode], wanted: &[DomainNode]) -> bool {
    let ours = |entry: &DomainNode| entry.clique_id.is_empty() && entry.index == Some(NO_INDEX);
    existing.iter().any(|entry| !ours(entry) && !holds(wanted, entry))
}

/// Whether `existing`, in any order, is the sorted list `wanted`.
pub fn same(existing: &[DomainNode], wanted: &[DomainNode]) -> bool {
    existing.len() == wanted.len() && existing.iter().all(|entry| holds(wanted, entry))
}

fn holds(sorted: &[DomainNode], entry: &DomainNode) -> bool {
    sorted.binary_search_by(|other| other.name.cmp(&entry.name)).is_ok_and(|at| sorted.get(at) == Some(entry))
}

/// A daemon on a node without fabric registers nowhere, so its pod speaks for it.
fn without_fabric(pod: &DaemonPod) -> Option<DomainNode> {
    if !pod.lacks_fabric() {
        return None;
    }
    Some(DomainNode {
        name: pod.node.as_deref()?.to_owned(),
        ip_address: pod.ip.as_deref()?.to_owned(),
        index: Some(NO_INDEX),
        status: pod.ready.into(),
        ..DomainNode::default()
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::api::Readiness;
    use crate::observed::fixtures::{clique, entry, pod};

    fn names(nodes: &[DomainNode]) -> Vec<&str> {
        nodes.iter().map(|node| node.name.as_str()).collect()
    }

    #[test]
    fn an_entry_needs_a_pod_on_its_node_in_its_clique_or_in_none_yet() {
        let pods = [pod("a", "1", Some("x"), 0), pod("b", "2", None, 0), pod("c", "3", Some("y"), 0)];
        let cliques = [clique(["d", "c", "b", "a"].map(|node| entry(node, "9", "x")))];
        assert_eq!(names(&nodes(Mode::Cliques, &[], &cliques, &Hosts::new(&pods))), ["a", "b"]);
    }

    #[test]
    fn status_mode_keeps_entries_by_address_and_ignores_cliques() {
        let pods = [pod("a", "1", None, 0), pod("b", "2", Some("x"), 0), pod("c", "3", Some("x"), 0)];
        let existing = [entry("b", "old", "x"), entry("a", "1", "x")].each_ref().map(DomainNode::from);
        let wanted = nodes(Mode::Status, &existing, &[clique([entry("c", "3", "x")])], &Hosts::new(&pods));
        assert_eq!(wanted, existing[1..]);
        assert!(drops_a_daemons_entry(&existing, &wanted));
        assert!(!drops_a_daemons_entry(&existing[1..], &wanted));
    }

    #[test]
    fn a_node_without_fabric_is_listed_once_its_pod_has_an_address() {
        let starting = DaemonPod { ip: None, ..Arc::unwrap_or_clone(pod("b", "", Some(""), 0)) };
        let pods = [pod("a", "1", Some(""), 0), Arc::new(starting)];
        for mode in [Mode::Cliques, Mode::Status] {
            let wanted = nodes(mode, &[], &[], &Hosts::new(&pods));
            assert_eq!(names(&wanted), ["a"]);
            assert_eq!((wanted[0].index, wanted[0].status), (Some(-1), Readiness::Ready));
            assert!(!drops_a_daemons_entry(&wanted, &[]));
        }
    }

    #[test]
    fn a_node_in_two_cliques_is_listed_with_its_newest_pod() {
        let cliques = [clique([entry("a", "1", "x")]), clique([entry("a", "2", "y")])];
        for (ages, wanted) in [((5, 9), "y"), ((9, 5), "x")] {
            let pods = [pod("a", "1", Some("x"), ages.0), pod("a", "2", Some("y"), ages.1)];
            let nodes = nodes(Mode::Cliques, &[], &cliques, &Hosts::new(&pods));
            assert_eq!(nodes.iter().map(|node| node.clique_id.as_str()).collect::<Vec<_>>(), [wanted]);
        }
    }

    proptest! {
        /// Anything else would have the controller write for ever.
        #[test]
        fn the_result_is_stable_whatever_the_order(
            pods in prop::collection::vec(("[abc]", "[123]", prop::option::of("[xy]?"), 0i64..2), 0..6),
            entries in prop::collection::vec(("[abc]", "[123]", "[xy]"), 0..6),
            status_mode in any::<bool>(),
        ) {
            let mode = if status_mode { Mode::Status } else { Mode::Cliques };
            let mut pods: Vec<_> = pods.iter().map(|(node, ip, id, age)| pod(node, ip, id.as_deref(), *age)).collect();
            let mut cliques: Vec<_> = entries.iter().map(|(node, ip, id)| clique([entry(node, ip, id)])).collect();
            let existing: Vec<_> = cliques.iter().map(|clique| DomainNode::from(&clique.daemons[0])).collect();
            let mut first = nodes(mode, &existing, &cliques, &Hosts::new(&pods));
            prop_assert!(names(&first).is_sorted_by(|a, b| a < b));

            pods.reverse();
            cliques.reverse();
            first.reverse();
            prop_assert!(same(&first, &nodes(mode, &first, &cliques, &Hosts::new(&pods))));
        }
    }
}
