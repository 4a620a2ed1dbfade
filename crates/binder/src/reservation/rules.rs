//! Who shares a GPU, who holds it, and who must go. No I/O: caches, live lists and `plan` all ask here.

use std::sync::Arc;

use crate::view::{Phase, Pod};

#[derive(Clone, Debug)]
pub(crate) struct Rules {
    pub scheduler: String,
    /// Where reservation pods live.
    pub namespace: String,
    pub app_label: String,
}

impl Rules {
    /// A terminating pod still has its GPU; an unbound one counts only through an open request.
    pub fn is_sharer(&self, pod: &Pod) -> bool {
        pod.sharing.is_some() && pod.is_bound() && !pod.is_finished() && *pod.id.namespace != *self.namespace
    }

    pub fn has_sharer(&self, pods: &[Arc<Pod>], group: &str) -> bool {
        pods.iter().any(|pod| self.shares(pod, group))
    }

    pub fn reservations(&self, pods: &[Arc<Pod>], group: &str) -> Vec<Arc<Pod>> {
        let reserves = |pod: &&Arc<Pod>| *pod.id.namespace == *self.namespace && pod.sole_group() == Some(group);
        pods.iter().filter(reserves).cloned().collect()
    }

    /// The reservation pods among a node's `pods` that no sharer needs.
    pub fn unused(&self, pods: &[Arc<Pod>], group: &str) -> Vec<Arc<Pod>> {
        if self.has_sharer(pods, group) {
            return Vec::new();
        }
        let mut reservations = self.reservations(pods, group);
        reservations.retain(|pod| !pod.sharing.as_ref().is_some_and(|sharing| sharing.deleted));
        reservations
    }

    /// The running sharers among a node's `pods` whose GPU Kubernetes believes free.
    pub fn unprotected(&self, pods: &[Arc<Pod>], group: &str) -> Vec<Arc<Pod>> {
        if pods.iter().any(|pod| pod.sole_group() == Some(group) && self.may_be_reservation(pod)) {
            return Vec::new();
        }
        let evictable = |pod: &&Arc<Pod>| {
            self.shares(pod, group)
                && pod.phase == Phase::Running
                && !pod.terminating
                && *pod.scheduler == *self.scheduler
                && !self.may_be_reservation(pod)
        };
        pods.iter().filter(evictable).cloned().collect()
    }

    fn shares(&self, pod: &Pod, group: &str) -> bool {
        self.is_sharer(pod) && pod.groups().any(|own| own == group)
    }

    /// Either sign will do, so that one wrong flag evicts nobody.
    fn may_be_reservation(&self, pod: &Pod) -> bool {
        *pod.id.namespace == *self.namespace
            || pod.sharing.as_ref().is_some_and(|sharing| sharing.app.as_ref() == Some(&self.app_label))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::view::decode;

    fn rules() -> Rules {
        Rules { scheduler: "kai".into(), namespace: "held".into(), app_label: "holder".into() }
    }

    /// A running sharer of group `g`, with some fields replaced.
    fn pod(changes: &[(&str, Value)]) -> Arc<Pod> {
        let mut pod = json!({
            "metadata": {"namespace": "team", "labels": {"runai-gpu-group": "g"}, "deletionTimestamp": null},
            "spec": {"nodeName": "n1", "schedulerName": "kai"},
            "status": {"phase": "Running"},
        });
        for (path, value) in changes {
            *pod.pointer_mut(path).unwrap() = value.clone();
        }
        Arc::new(decode(pod))
    }

    fn reservation() -> Arc<Pod> {
        pod(&[("/metadata/namespace", json!("held"))])
    }

    #[test]
    fn a_reservation_is_kept_by_bound_unfinished_pods_of_its_group() {
        for (path, value, keeps) in [
            ("/status/phase", json!("Pending"), true),
            ("/spec/schedulerName", json!("other"), true),
            ("/metadata/deletionTimestamp", json!("2030-01-01T00:00:00Z"), true),
            ("/metadata/labels", json!({"runai-gpu-group/g": "g"}), true),
            ("/metadata/labels", json!({"runai-gpu-group": "h"}), false),
            ("/status/phase", json!("Succeeded"), false),
            ("/status/phase", json!("Failed"), false),
            ("/spec/nodeName", json!(""), false),
        ] {
            let pods = [reservation(), pod(&[(path, value.clone())])];
            assert_eq!(rules().unused(&pods, "g").is_empty(), keeps, "{path} = {value}");
        }
    }

    #[test]
    fn only_running_sharers_of_our_scheduler_are_evicted() {
        assert_eq!(rules().unprotected(&[pod(&[])], "g").len(), 1);
        for spared in [
            ("/status/phase", json!("Pending")),
            ("/spec/schedulerName", json!("other")),
            ("/metadata/deletionTimestamp", json!("2030-01-01T00:00:00Z")),
            ("/metadata/labels", json!({"runai-gpu-group/g": "g", "app": "holder"})),
        ] {
            assert!(rules().unprotected(&[pod(std::slice::from_ref(&spared))], "g").is_empty(), "{spared:?}");
        }
    }

    #[test]
    fn anything_like_a_reservation_protects_the_sharers() {
        let finished = pod(&[("/metadata/namespace", json!("held")), ("/status/phase", json!("Failed"))]);
        let elsewhere = pod(&[("/metadata/labels", json!({"runai-gpu-group": "g", "app": "holder"}))]);
        for holder in [reservation(), finished, elsewhere] {
            assert!(rules().unprotected(&[pod(&[]), holder], "g").is_empty());
        }
    }
}
