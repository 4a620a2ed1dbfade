//! The pod-template fields that are ours: finding those that differ, and putting them back.
//!
//! All other fields belong to the server's defaults, to webhooks or to administrators, and stay.

use serde_json::{Value, json};

use crate::render::DAEMON;

const POD_FIELDS: [&str; 5] =
    ["nodeSelector", "serviceAccountName", "imagePullSecrets", "tolerations", "resourceClaims"];
const CONTAINER_FIELDS: [&str; 5] = ["name", "image", "command", "args", "env"];
const PROBES: [&str; 3] = ["startupProbe", "livenessProbe", "readinessProbe"];

/// Makes our fields of the pod template `live` equal those of `wanted`, and names the ones that changed.
pub fn restore(live: &mut Value, wanted: &Value) -> Vec<&'static str> {
    let mut changed = Vec::new();
    let mut note = |name, differs: bool| changed.extend(differs.then_some(name));

    note("labels", overlay(member(member(live, "metadata"), "labels"), &wanted["metadata"]["labels"]));
    let (pod, wanted) = (member(live, "spec"), &wanted["spec"]);
    for field in POD_FIELDS {
        note(field, replace(pod, wanted, field));
    }

    let containers = member(pod, "containers");
    let mut all = containers.as_array_mut().map(std::mem::take).unwrap_or_default();
    note("containers", all.len() != 1);
    let position = all.iter().position(|container| container["name"] == DAEMON).unwrap_or(0);
    let mut container = if all.is_empty() { json!({}) } else { all.swap_remove(position) };
    let wanted = &wanted["containers"][0];
    for field in CONTAINER_FIELDS {
        note(field, replace(&mut container, wanted, field));
    }
    note("resources.claims", replace(member(&mut container, "resources"), &wanted["resources"], "claims"));
    for field in PROBES {
        // A probe has exactly one handler, so one that has lost ours cannot be mended field by field.
        let differs = match container[field].get("exec") {
            Some(_) => overlay(member(&mut container, field), &wanted[field]),
            None => replace(&mut container, wanted, field),
        };
        note(field, differs);
    }
    *containers = Value::Array(vec![container]);
    changed
}

/// The member `name` of an object, which is added if need be.
fn member<'a>(object: &'a mut Value, name: &str) -> &'a mut Value {
    if !object.is_object() {
        *object = json!({});
    }
    &mut object[name]
}

/// Makes one member equal in both objects, absence included. Tells whether it differed.
fn replace(live: &mut Value, wanted: &Value, name: &str) -> bool {
    if live.get(name) == wanted.get(name) {
        return false;
    }
    match (wanted.get(name), live.as_object_mut()) {
        (Some(value), _) => *member(live, name) = value.clone(),
        (None, Some(members)) => drop(members.remove(name)),
        (None, None) => {}
    }
    true
}

/// Replaces the members that `wanted` has. Tells whether any differed.
fn overlay(live: &mut Value, wanted: &Value) -> bool {
    let names = wanted.as_object().into_iter().flat_map(|members| members.keys());
    names.fold(false, |differs, name| differs | replace(live, wanted, name))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;
    use crate::render::{Rollout, daemon_set};

    fn wanted() -> Value {
        json!(daemon_set(&Config::example(), "UID", "daemons", Rollout::Rolling))["spec"]["template"].take()
    }

    fn with_fields_of_others() -> Value {
        let mut live = wanted();
        live["metadata"]["labels"]["team"] = json!("a");
        live["metadata"]["annotations"] = json!({"restartedAt": "noon"});
        live["spec"]["priorityClassName"] = json!("high");
        let container = &mut live["spec"]["containers"][0];
        container["resources"]["limits"] = json!({"memory": "1Gi"});
        container["livenessProbe"]["initialDelaySeconds"] = json!(5);
        live
    }

    #[test]
    fn fields_of_others_are_no_drift() {
        let mut live = with_fields_of_others();
        assert!(restore(&mut live, &wanted()).is_empty());
        assert_eq!(live, with_fields_of_others());
    }

    #[test]
    fn each_edit_is_named_and_undone_alone() {
        type Edit = fn(&mut Value);
        let edits: [(&str, Edit); 10] = [
            ("nodeSelector", |pod| pod["nodeSelector"]["zone"] = json!("a")),
            ("serviceAccountName", |pod| pod["serviceAccountName"] = json!("default")),
            ("imagePullSecrets", |pod| pod["imagePullSecrets"] = json!([{"name": "old"}])),
            ("tolerations", |pod| pod["tolerations"][0]["key"] = json!("only-this")),
            ("containers", |pod| pod["containers"].as_array_mut().unwrap().insert(0, json!({"name": "sidecar"}))),
            ("image", |pod| pod["containers"][0]["image"] = json!("other")),
            ("env", |pod| pod["containers"][0]["env"].as_array_mut().unwrap().reverse()),
            ("resources.claims", |pod| pod["containers"][0]["resources"]["claims"] = json!([])),
            ("livenessProbe", |pod| pod["containers"][0]["livenessProbe"]["periodSeconds"] = json!(1)),
            ("startupProbe", |pod| pod["containers"][0]["startupProbe"] = json!({"tcpSocket": {"port": 1}})),
        ];
        for (name, edit) in edits {
            let mut live = with_fields_of_others();
            edit(&mut live["spec"]);
            assert_eq!(restore(&mut live, &wanted()), [name]);
            assert_eq!(live, with_fields_of_others(), "{name}");
        }
    }

    #[test]
    fn a_template_of_any_shape_can_be_restored() {
        for mut live in [json!(null), json!([]), json!({"spec": {"containers": [7]}}), json!({"spec": "text"})] {
            restore(&mut live, &wanted());
            assert_eq!(live, wanted());
        }
    }
}
