//! All that depends on the kind of a child, in one table.

use serde_json::{Value, json};

use super::record::{POD_SPEC, Path, Record, SHARED_MAPS, at, at_mut};

pub(crate) struct Rules {
    /// The subtrees that are ours whole: what we do not render there is removed.
    pub(super) owned: &'static [Path],
    /// Fields that are ours while we render them, and otherwise stay as they are.
    pub(super) owned_if_rendered: &'static [Path],
    /// Carries over into an update what the server or an administrator has set inside those subtrees.
    pub(super) preserve: fn(update: &mut Value, live: &Value, old: &Record),
    pub(super) additions: Option<Additions>,
    /// Top-level fields whose values must not reach a digest, a plan or the output of `render`.
    pub secret: &'static [&'static str],
    pub pods: Pods,
    /// An unwanted one is deleted just before a workload is written, and not afterwards.
    pub is_deleted_first: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pods {
    None,
    IsOne,
    FromTemplate,
}

/// Items that a well-known tool inserts into a list that we own. They are no drift, and they survive our updates.
pub(super) struct Additions {
    /// A list whose items each hold such a list, and the field that tells those items apart.
    within: (Path, &'static str),
    list: Path,
    /// A field of the added item, and the test for its value.
    marker: (&'static str, fn(&str) -> bool),
}

/// For every kind that the table does not name.
const DEFAULT: Rules = Rules {
    owned: &[&["spec"]],
    owned_if_rendered: &[],
    preserve: |_, _, _| {},
    additions: None,
    secret: &[],
    pods: Pods::None,
    is_deleted_first: false,
};

const TABLE: &[(&str, Rules)] = &[
    ("ConfigMap", Rules { owned: &[&["data"], &["binaryData"]], ..DEFAULT }),
    ("DaemonSet", Rules { pods: Pods::FromTemplate, ..DEFAULT }),
    (
        "Deployment",
        Rules {
            owned: &[&["spec", "selector"], &["spec", "strategy"], POD_SPEC],
            owned_if_rendered: &[&["spec", "replicas"]],
            // Reloader restarts pods by setting a variable.
            additions: Some(Additions {
                within: (&["spec", "template", "spec", "containers"], "name"),
                list: &["env"],
                marker: ("name", |name| {
                    name.starts_with("STAKATER_") && ["_CONFIGMAP", "_SECRET"].iter().any(|end| name.ends_with(end))
                }),
            }),
            pods: Pods::FromTemplate,
            ..DEFAULT
        },
    ),
    // If it were still there, it could undo a fixed replica count.
    ("HorizontalPodAutoscaler", Rules { preserve: preserve_autoscaler_defaults, is_deleted_first: true, ..DEFAULT }),
    (
        "Ingress",
        Rules {
            preserve: preserve_default_class,
            // cert-manager can answer a challenge through the Ingress that needs the certificate.
            additions: Some(Additions {
                within: (&["spec", "rules"], "host"),
                list: &["http", "paths"],
                marker: ("path", |path| path.starts_with("/.well-known/acme-challenge/")),
            }),
            ..DEFAULT
        },
    ),
    ("Pod", Rules { pods: Pods::IsOne, ..DEFAULT }),
    ("Role", Rules { owned: &[&["rules"]], ..DEFAULT }),
    ("RoleBinding", Rules { owned: &[&["subjects"], &["roleRef"]], ..DEFAULT }),
    ("Secret", Rules { owned: &[&["data"], &["type"]], secret: &["data", "stringData"], ..DEFAULT }),
    (
        "Service",
        Rules {
            // The rest of the spec is allocated by the server or tuned by whoever runs the load balancer.
            owned: &[&["spec", "type"], &["spec", "selector"], &["spec", "ports"]],
            preserve: preserve_what_the_type_allows,
            ..DEFAULT
        },
    ),
    ("ServiceAccount", Rules { owned: &[], ..DEFAULT }),
];

/// What every child may have.
const IDENTITY: [Path; 4] = [&["apiVersion"], &["kind"], &["metadata", "name"], &["metadata", "namespace"]];

impl Rules {
    pub(crate) fn of(kind: &str) -> &'static Self {
        TABLE.iter().find(|(name, _)| *name == kind).map_or(&DEFAULT, |(_, rules)| rules)
    }

    pub(super) fn record(&self, wanted: &Value) -> Record {
        Record::of(wanted, self.secret)
    }

    /// Refuses a field outside the owned paths, which would be created and then never updated.
    pub(crate) fn check(&self, wanted: &Value) -> Result<(), String> {
        let stray = self.stray_field(wanted, &[]);
        stray.map_or(Ok(()), |path| Err(format!("{path} is rendered, but is not a field that the operator owns")))
    }

    fn stray_field(&self, value: &Value, path: &[&str]) -> Option<String> {
        let mut allowed = [self.owned, self.owned_if_rendered, &SHARED_MAPS, &IDENTITY].into_iter().flatten();
        match value {
            _ if value.is_null() || allowed.any(|allowed| *allowed == path) => None,
            Value::Object(fields) => {
                fields.iter().find_map(|(name, value)| self.stray_field(value, &[path, &[name]].concat()))
            }
            _ => Some(path.join(".")),
        }
    }

    /// Takes others' additions out of `live`, so that the rest can be compared and merged.
    pub(super) fn take_additions(&self, live: &mut Value, wanted: &Value) -> Vec<Added> {
        let Some(Additions { within: (parents, id), list, marker: (field, is_marked) }) = self.additions else {
            return Vec::new();
        };
        let mut taken = Vec::new();
        for parent in items_mut(live, parents).into_iter().flatten() {
            let parent_id = parent[id].clone();
            let rendered = items(wanted, parents).iter().find(|it| it[id] == parent_id).map(|it| items(it, list));
            let is_added = |item: &Value| {
                item[field].as_str().is_some_and(is_marked)
                    && rendered.is_some_and(|rendered| rendered.iter().all(|ours| ours[field] != item[field]))
            };
            let Some(live_items) = items_mut(parent, list) else { continue };
            for (index, item) in std::mem::take(live_items).into_iter().enumerate() {
                match is_added(&item) {
                    true => taken.push(Added { parent_id: parent_id.clone(), index, item }),
                    false => live_items.push(item),
                }
            }
            // The server stores no empty list, so one would not compare equal to what it stored before the addition.
            if let (true, [name], Some(fields)) = (live_items.is_empty(), list, parent.as_object_mut()) {
                fields.remove(*name);
            }
        }
        taken
    }

    /// Each goes back to its old place: another order of variables would restart the pods.
    pub(super) fn restore_additions(&self, update: &mut Value, taken: Vec<Added>) {
        let Some(Additions { within: (parents, id), list, .. }) = self.additions else { return };
        for Added { parent_id, index, item } in taken {
            if let Some(parent) = items_mut(update, parents).into_iter().flatten().find(|it| it[id] == parent_id) {
                let mut all = items(parent, list).to_vec();
                all.insert(index.min(all.len()), item);
                *at_mut(parent, list) = all.into();
            }
        }
    }
}

pub(super) struct Added {
    parent_id: Value,
    index: usize,
    item: Value,
}

fn items(value: &Value, path: Path) -> &[Value] {
    at(value, path).as_array().map_or(&[], Vec::as_slice)
}

fn items_mut(value: &mut Value, path: Path) -> Option<&mut Vec<Value>> {
    path.iter().try_fold(value, |value, step| value.get_mut(step))?.as_array_mut()
}

/// The cluster's default class is given on create only.
fn preserve_default_class(update: &mut Value, live: &Value, old: &Record) {
    const CLASS: Path = &["spec", "ingressClassName"];
    if !old.ingress_class && at(update, CLASS).is_null() && !at(live, CLASS).is_null() {
        *at_mut(update, CLASS) = at(live, CLASS).clone();
    }
}

/// Keeps the allocated node ports, and drops the source ranges that the server refuses on any type but LoadBalancer.
fn preserve_what_the_type_allows(update: &mut Value, live: &Value, _: &Record) {
    const PORTS: Path = &["spec", "ports"];
    let type_ = update["spec"]["type"].clone();
    if type_ != "LoadBalancer" {
        let annotation = ("/metadata/annotations", "service.beta.kubernetes.io/load-balancer-source-ranges");
        for (parent, field) in [("/spec", "loadBalancerSourceRanges"), annotation] {
            update.pointer_mut(parent).and_then(Value::as_object_mut).map(|fields| fields.remove(field));
        }
    }
    let ports = items_mut(update, PORTS).filter(|_| type_ == "NodePort" || type_ == "LoadBalancer");
    for port in ports.into_iter().flatten().filter_map(Value::as_object_mut) {
        let same = items(live, PORTS).iter().find(|old| old.get("name") == port.get("name"));
        if let Some(allocated) = same.and_then(|old| old.get("nodePort")) {
            port.entry("nodePort").or_insert_with(|| allocated.clone());
        }
    }
}

/// The server would fill these in again, so a plan must not show them as removed.
fn preserve_autoscaler_defaults(update: &mut Value, live: &Value, _: &Record) {
    let policy = |type_, value| json!({"type": type_, "value": value, "periodSeconds": 15});
    let cpu = json!({"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 80}});
    let defaults: [(Path, Value); 6] = [
        (&["spec", "metrics"], json!([{"type": "Resource", "resource": cpu}])),
        (&["spec", "behavior", "scaleUp", "stabilizationWindowSeconds"], json!(0)),
        (&["spec", "behavior", "scaleUp", "selectPolicy"], json!("Max")),
        (&["spec", "behavior", "scaleUp", "policies"], json!([policy("Pods", 4), policy("Percent", 100)])),
        (&["spec", "behavior", "scaleDown", "selectPolicy"], json!("Max")),
        (&["spec", "behavior", "scaleDown", "policies"], json!([policy("Percent", 100)])),
    ];
    for (path, default) in defaults {
        let applies = !path.contains(&"behavior") || update["spec"]["behavior"].is_object();
        if applies && at(update, path).is_null() && *at(live, path) == default {
            *at_mut(update, path) = default;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_outside_the_owned_paths_is_refused() {
        let check = |kind, wanted: Value| Rules::of(kind).check(&wanted);
        let template = json!({"metadata": {"labels": {"a": "b"}}, "spec": {"hostPID": true}});
        assert_eq!(check("Deployment", json!({"spec": {"replicas": 1, "template": template, "paused": null}})), Ok(()));
        assert_eq!(check("PodDisruptionBudget", json!({"metadata": {"name": "a"}, "spec": {"any": 1}})), Ok(()));
        for (kind, wanted, field) in [
            ("Deployment", json!({"spec": {"minReadySeconds": 5}}), "spec.minReadySeconds "),
            ("Service", json!({"spec": {"externalIPs": ["a"]}}), "spec.externalIPs "),
            ("Secret", json!({"stringData": {"key": "hunter2"}}), "stringData.key "),
            ("ConfigMap", json!({"metadata": {"finalizers": ["a"]}}), "metadata.finalizers "),
        ] {
            assert!(check(kind, wanted).unwrap_err().starts_with(field), "{field}");
        }
    }

    #[test]
    fn additions_come_out_and_go_back_where_they_were() {
        let deployment = |names: &[&str]| {
            let env: Value = names.iter().map(|name| json!({"name": name})).collect();
            json!({"spec": {"template": {"spec": {"containers": [{"name": "other"}, {"name": "main", "env": env}]}}}})
        };
        let (rules, wanted) = (Rules::of("Deployment"), deployment(&["A", "STAKATER_OURS_SECRET"]));
        let before = deployment(&["STAKATER_1_SECRET", "A", "STAKATER_OURS_SECRET", "STAKATER_2_CONFIGMAP"]);
        let mut live = before.clone();
        let taken = rules.take_additions(&mut live, &wanted);
        assert_eq!(live, wanted);
        rules.restore_additions(&mut live, taken);
        assert_eq!(live, before);

        assert!(rules.take_additions(&mut deployment(&["STAKATER_USERS_OWN"]), &wanted).is_empty());
        let mut live = deployment(&["STAKATER_1_SECRET"]);
        rules.take_additions(&mut live, &wanted);
        assert_eq!(live["spec"]["template"]["spec"]["containers"][1], json!({"name": "main"}));
    }
}
