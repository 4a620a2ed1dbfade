//! Who shares a GPU, who holds it, and who must go. No I/O: caches, live lists and `plan` all ask here.

use std::sync::Arc;

use crate::names;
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
        pod.sharing.is_some() && pod.is_bound() && !pod.is_finished() && !self.is_reservation(pod)
    }

    pub fn has_sharer(&self, pods: &[Arc<Pod>], group: &str) -> bool {
        pods.iter().any(|pod| self.shares(pod, group))
    }

    pub fn sharers(&self, pods: &[Arc<Pod>], group: &str) -> Vec<Arc<Pod>> {
        pods.iter().filter(|pod| self.shares(pod, group)).cloned().collect()
    }

    pub fn reservations(&self, pods: &[Arc<Pod>], group: &str) -> Vec<Arc<Pod>> {
        pods.iter().filter(|pod| self.is_reservation(pod) && pod.sole_group() == Some(group)).cloned().collect()
    }

    pub fn holder(&self, pods: &[Arc<Pod>], group: &str) -> Option<Arc<Pod>> {
        self.reservations(pods, group).into_iter().find(|pod| pod.holds_gpu())
    }

    /// Whether pods that are not on their way out use the group's GPU, and no reservation pod holds it.
    pub fn is_unheld(&self, pods: &[Arc<Pod>], group: &str) -> bool {
        pods.iter().any(|pod| self.shares(pod, group) && !pod.terminating) && self.holder(pods, group).is_none()
    }

    /// The group's device, if a reservation pod in any phase or a note on a sharer has it.
    pub fn recorded_device(&self, pods: &[Arc<Pod>], group: &str) -> Option<String> {
        let reservations = self.reservations(pods, group).into_iter().filter(|pod| pod.group_device().is_some());
        match reservations.max_by_key(|pod| (pod.holds_gpu(), !pod.terminating, pod.id.version)) {
            Some(reservation) => reservation.group_device().map(Into::into),
            None => self.sharers(pods, group).iter().find_map(|pod| pod.noted_device(group).map(Into::into)),
        }
    }

    /// A reservation pod of the group outside the namespace that we were given.
    pub fn reservation_elsewhere<'a>(&self, pods: &'a [Arc<Pod>], group: &str) -> Option<&'a Arc<Pod>> {
        let is_stray = |pod: &Pod| !self.is_reservation(pod) && self.looks_like_reservation(pod);
        pods.iter().find(|pod| pod.sole_group() == Some(group) && is_stray(pod))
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
        let reserves = |pod: &Pod| pod.sole_group() == Some(group) && self.may_be_reservation(pod);
        // A group that has outlived the end of its reservation pod is never evicted.
        let has_outlived = |pod: &Pod| self.shares(pod, group) && pod.noted_device(group).is_some();
        if pods.iter().any(|pod| reserves(pod) || has_outlived(pod)) {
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

    /// It takes both signs, so that no flag makes a user's pod one that may be released.
    fn is_reservation(&self, pod: &Pod) -> bool {
        *pod.id.namespace == *self.namespace && self.looks_like_reservation(pod)
    }

    /// Either sign will do, so that wrong flags evict nobody.
    fn may_be_reservation(&self, pod: &Pod) -> bool {
        *pod.id.namespace == *self.namespace || self.looks_like_reservation(pod)
    }

    fn looks_like_reservation(&self, pod: &Pod) -> bool {
        let has_app_label = pod.sharing.as_ref().is_some_and(|sharing| sharing.app.as_ref() == Some(&self.app_label));
        has_app_label || pod.device().is_some() || pod.id.name.starts_with(names::RESERVATION_NAME_PREFIX)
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
            "metadata": {"namespace": "team", "name": "job", "labels": {"runai-gpu-group": "g"}, "deletionTimestamp": null},
            "spec": {"nodeName": "n1", "schedulerName": "kai"},
            "status": {"phase": "Running"},
        });
        for (path, value) in changes {
            *pod.pointer_mut(path).unwrap() = value.clone();
        }
        Arc::new(decode(pod))
    }

    fn reservation() -> Arc<Pod> {
        pod(&[("/metadata/namespace", json!("held")), ("/metadata/name", json!("gpu-reservation-1"))])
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
