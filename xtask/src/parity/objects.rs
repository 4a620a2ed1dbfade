//! Compares the objects that a controller left with those recorded from upstream, field by field.

use std::collections::BTreeSet;

use serde_json::Value;

/// A difference from upstream that is meant.
pub struct Allowance {
    /// `*` for any.
    pub kind: &'static str,
    /// The start of the dotted path.
    pub path: &'static str,
    /// Judges our value and upstream's. Null stands for absent.
    pub accepts: fn(&Value, &Value) -> bool,
    pub reason: &'static str,
}

/// For an [`Allowance`] of something that upstream does not write.
pub fn added(_ours: &Value, upstream: &Value) -> bool {
    upstream.is_null()
}

/// What came of one check.
#[derive(Default)]
pub struct Outcome {
    /// What was compared.
    pub summary: String,
    pub faults: Vec<String>,
    /// The reasons of the allowances that were needed.
    pub allowed: BTreeSet<&'static str>,
}

/// Both sides must have the same objects, equal in all but the allowances.
pub fn compare(ours: &[Value], recorded: &[Value], allowances: &[Allowance]) -> Outcome {
    let mut outcome = Outcome { summary: format!("{} objects", recorded.len()), ..Outcome::default() };
    let mut unmatched: Vec<_> = ours.iter().collect();
    for theirs in recorded {
        let id = identity(theirs);
        let Some(position) = unmatched.iter().position(|object| identity(object) == id) else {
            outcome.faults.push(format!("{id}: missing"));
            continue;
        };
        differences("", unmatched.remove(position), theirs, &mut |path, ours, upstream| {
            let covers = |allowance: &&Allowance| {
                (allowance.kind == "*" || theirs["kind"] == allowance.kind)
                    && path.starts_with(allowance.path)
                    && (allowance.accepts)(ours, upstream)
            };
            match allowances.iter().find(covers) {
                Some(allowance) => drop(outcome.allowed.insert(allowance.reason)),
                None => outcome.faults.push(format!("{id}: {}", describe(path, ours, upstream))),
            }
        });
    }
    outcome.faults.extend(unmatched.into_iter().map(|object| format!("{}: upstream made none", identity(object))));
    outcome
}

pub fn describe(path: &str, ours: &Value, upstream: &Value) -> String {
    let show = |value: &Value| if value.is_null() { "absent".into() } else { value.to_string() };
    format!("{path} is {}; upstream's is {}", show(ours), show(upstream))
}

fn identity(object: &Value) -> String {
    let [kind, namespace, name] = ["/kind", "/metadata/namespace", "/metadata/name"]
        .map(|field| object.pointer(field).and_then(Value::as_str).unwrap_or_default());
    format!("{kind} {namespace}/{name}")
}

fn differences(path: &str, ours: &Value, upstream: &Value, found: &mut dyn FnMut(&str, &Value, &Value)) {
    let keys: BTreeSet<_> =
        [ours, upstream].into_iter().filter_map(Value::as_object).flat_map(|map| map.keys()).collect();
    match (ours, upstream) {
        (Value::Object(_) | Value::Null, Value::Object(_) | Value::Null) if !keys.is_empty() => {
            for key in keys {
                let path = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
                differences(&path, &ours[key], &upstream[key], found);
            }
        }
        (Value::Array(ours), Value::Array(upstream)) if ours.len() == upstream.len() => {
            for (index, (ours, upstream)) in ours.iter().zip(upstream).enumerate() {
                differences(&format!("{path}[{index}]"), ours, upstream, found);
            }
        }
        _ if ours != upstream => found(path, ours, upstream),
        _ => {}
    }
}

/// Removes the field at a JSON pointer, where a step `*` stands for every item of a list. An object that this
/// leaves empty goes too, as it would on a server.
pub fn remove(value: &mut Value, pointer: &str) {
    let steps: Vec<_> = pointer.split('/').skip(1).map(|step| step.replace("~1", "/")).collect();
    remove_steps(value, &steps);
}

/// Whether the removal left `value` empty.
fn remove_steps(value: &mut Value, steps: &[String]) -> bool {
    match (value, steps) {
        (Value::Array(items), [step, rest @ ..]) if step == "*" => {
            items.iter_mut().for_each(|item| _ = remove_steps(item, rest));
            false
        }
        (Value::Object(fields), [step, rest @ ..]) => {
            let goes = fields.get_mut(step).is_some_and(|field| rest.is_empty() || remove_steps(field, rest));
            goes && fields.remove(step).is_some() && fields.is_empty()
        }
        _ => false,
    }
}

/// Replaces a text, such as a UID, wherever it occurs.
pub fn replace(object: &Value, from: &str, to: &str) -> serde_json::Result<Value> {
    serde_json::from_str(&object.to_string().replace(from, to))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn pod(name: &str, spec: Value) -> Value {
        json!({"kind": "Pod", "metadata": {"namespace": "a", "name": name}, "spec": spec})
    }

    #[test]
    fn any_changed_added_or_missing_field_fails() {
        let recorded = [pod("p", json!({"args": ["a", "b"], "port": 1}))];
        assert_eq!(compare(&recorded, &recorded, &[]).faults, [""; 0]);
        for (spec, fault) in [
            (json!({"args": ["a", "c"], "port": 1}), r#"spec.args[1] is "c"; upstream's is "b""#),
            (json!({"args": ["a"], "port": 1}), r#"spec.args is ["a"]; upstream's is ["a","b"]"#),
            (json!({"args": ["a", "b"], "port": "1"}), r#"spec.port is "1"; upstream's is 1"#),
            (json!({"args": ["a", "b"]}), "spec.port is absent; upstream's is 1"),
            (json!({"args": ["a", "b"], "port": 1, "more": {}}), "spec.more is {}; upstream's is absent"),
        ] {
            assert_eq!(compare(&[pod("p", spec)], &recorded, &[]).faults, [format!("Pod a/p: {fault}")]);
        }
    }

    #[test]
    fn missing_extra_and_doubled_objects_fail() {
        let [p, q] = ["p", "q"].map(|name| pod(name, json!({})));
        let faults = compare(&[p.clone(), p.clone()], &[p, q], &[]).faults;
        assert_eq!(faults, ["Pod a/q: missing", "Pod a/p: upstream made none"]);
    }

    #[test]
    fn an_allowance_covers_only_what_it_names() {
        let allow = |kind| [Allowance { kind, path: "spec.notes.ours/", accepts: added, reason: "ours" }];
        let (ours, bare) = ([pod("p", json!({"notes": {"ours/a": 1}}))], [pod("p", json!({}))]);
        let outcome = compare(&ours, &bare, &allow("Pod"));
        assert_eq!((outcome.faults, outcome.allowed), (vec![], ["ours"].into()));
        assert_eq!(compare(&ours, &bare, &allow("Node")).faults.len(), 1);
        assert_eq!(compare(&bare, &ours, &allow("Pod")).faults.len(), 1);
        assert_eq!(compare(&[pod("p", json!({"notes": {"theirs/a": 1}}))], &bare, &allow("Pod")).faults.len(), 1);
    }

    #[test]
    fn removal_reaches_into_lists_and_leaves_no_empty_object() {
        let mut object = json!({"ports": [{"port": 1, "node": 2}], "notes": {"a/b": 1}, "empty": {}});
        ["/ports/*/node", "/notes/a~1b", "/empty/absent"].iter().for_each(|pointer| remove(&mut object, pointer));
        assert_eq!(object, json!({"ports": [{"port": 1}], "empty": {}}));
    }
}
