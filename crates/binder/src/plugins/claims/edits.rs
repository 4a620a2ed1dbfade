//! What the plugin makes of a ResourceClaim. Claims stay JSON: they have three versions, and newer fields.

use serde_json::{Value, json};

use crate::api::ExtendedAllocation;
use crate::names;
use crate::view::Id;

const FINALIZER: &str = "resource.kubernetes.io/delete-protection";
const EXTENDED: &str = "resource.kubernetes.io/extended-resource-claim";

fn list<'a>(claim: &'a Value, path: &str) -> &'a [Value] {
    claim.pointer(path).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// A merge patch that applies only to the version of `claim` that was read.
fn patch(claim: &Value, status: Value) -> Value {
    json!({"metadata": {"resourceVersion": claim["metadata"]["resourceVersion"]}, "status": status})
}

pub(super) fn is_allocated(claim: &Value) -> bool {
    !claim["status"]["allocation"].is_null()
}

pub(super) fn is_reserved_for(claim: &Value, pod: &Id) -> bool {
    list(claim, "/status/reservedFor").iter().any(|consumer| consumer["uid"] == *pod.uid)
}

/// Whether a binder wrote the allocation. The server's record outlives our restarts.
pub(super) fn is_allocated_by_us(claim: &Value) -> bool {
    let wrote = |entry: &Value| !entry["fieldsV1"]["f:status"]["f:allocation"].is_null();
    list(claim, "/metadata/managedFields").iter().any(|entry| entry["manager"] == names::COMPONENT && wrote(entry))
}

/// The patch that puts the finalizer on or takes it off, if there is anything to do.
pub(super) fn protect(claim: &Value, wanted: bool) -> Option<Value> {
    let before = list(claim, "/metadata/finalizers");
    let mut finalizers: Vec<_> = before.iter().filter(|name| *name != FINALIZER).cloned().collect();
    finalizers.extend(wanted.then(|| FINALIZER.into()));
    let version = &claim["metadata"]["resourceVersion"];
    (finalizers.len() != before.len())
        .then(|| json!({"metadata": {"resourceVersion": version, "finalizers": finalizers}}))
}

/// The status patch that reserves the claim for `pod`, and allocates it unless it is allocated.
pub(super) fn reserve(claim: &Value, pod: &Id, allocation: &Value) -> Option<Value> {
    if is_reserved_for(claim, pod) {
        return None;
    }
    let mut consumers = list(claim, "/status/reservedFor").to_vec();
    consumers.push(json!({"resource": "pods", "name": pod.name, "uid": pod.uid}));
    let mut status = json!({"reservedFor": consumers});
    if !is_allocated(claim) {
        status["allocation"] = allocation.clone();
    }
    Some(patch(claim, status))
}

/// The status patch that takes `pod` out, and frees the devices if the allocation is `ours` and nobody is left.
pub(super) fn unreserve(claim: &Value, pod: &Id, ours: bool) -> Option<Value> {
    let others: Vec<_> = list(claim, "/status/reservedFor").iter().filter(|other| other["uid"] != *pod.uid).collect();
    let status = if ours && others.is_empty() {
        json!({"reservedFor": null, "allocation": null, "devices": null})
    } else {
        json!({"reservedFor": others})
    };
    is_reserved_for(claim, pod).then(|| patch(claim, status))
}

pub(super) fn is_extended(claim: &Value) -> bool {
    claim["metadata"]["annotations"][EXTENDED] == "true"
}

pub(super) fn extended_claim(api_version: &str, pod: &Id, extended: &ExtendedAllocation) -> Value {
    let mut requests = extended.device_requests.clone();
    if api_version.ends_with("/v1beta1") {
        for request in requests.iter_mut().filter_map(Value::as_object_mut) {
            if let Some(Value::Object(fields)) = request.remove("exactly") {
                request.extend(fields);
            }
        }
    }
    json!({
        "apiVersion": api_version,
        "kind": "ResourceClaim",
        "metadata": {
            "namespace": pod.namespace,
            "generateName": format!("{}-extended-resources-", pod.name),
            "annotations": {EXTENDED: "true"},
            "finalizers": [FINALIZER],
            "ownerReferences": [{
                "apiVersion": "v1", "kind": "Pod", "name": pod.name, "uid": pod.uid,
                "controller": true, "blockOwnerDeletion": true,
            }],
        },
        "spec": {"devices": {"requests": requests}},
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::view::decode;

    fn pod() -> Id {
        decode(json!({"namespace": "team", "name": "job", "uid": "u1"}))
    }

    #[test]
    fn an_allocation_is_passed_on_whole_and_never_overwritten() {
        let allocation = json!({"fieldOfTheFuture": 1});
        assert_eq!(reserve(&json!({}), &pod(), &allocation).unwrap()["status"]["allocation"], allocation);
        let allocated = json!({"status": {"allocation": {}}});
        assert_eq!(reserve(&allocated, &pod(), &allocation).unwrap()["status"].get("allocation"), None);
    }

    #[test]
    fn devices_are_freed_only_if_ours_and_unused() {
        let frees = |uids: &[&str], ours| {
            let consumers: Vec<_> = uids.iter().map(|uid| json!({"uid": uid})).collect();
            let patch = unreserve(&json!({"status": {"reservedFor": consumers}}), &pod(), ours);
            patch.map(|patch| patch["status"].get("allocation").is_some())
        };
        assert_eq!(frees(&["u1"], true), Some(true));
        assert_eq!(frees(&["u1"], false), Some(false));
        assert_eq!(frees(&["u1", "u2"], true), Some(false));
        assert_eq!(frees(&["u2"], true), None);
    }

    #[test]
    fn the_oldest_version_has_no_exactly() {
        let request = json!({"name": "r", "exactly": {"deviceClassName": "gpu", "count": 2}});
        let extended = ExtendedAllocation { device_requests: vec![request.clone()], ..Default::default() };
        let sent = |version| extended_claim(version, &pod(), &extended)["spec"]["devices"]["requests"][0].clone();
        assert_eq!(sent("resource.k8s.io/v1beta2"), request);
        assert_eq!(sent("resource.k8s.io/v1beta1"), json!({"name": "r", "deviceClassName": "gpu", "count": 2}));
    }
}
