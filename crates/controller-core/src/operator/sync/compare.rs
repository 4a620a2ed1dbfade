//! Comparing what we want with what the server holds.

use serde::Serialize;
use serde_json::Value;

use super::defaults::{is_default, is_dropped, is_free_form, is_quantity, is_unset};
use crate::quantity::Amount;

/// Whether `live` has everything that `wanted` says. It may have more, except in lists, which must agree in length and
/// order, and in selectors and data, which must be equal. Quantities are compared by value.
pub fn contains(wanted: &Value, live: &Value) -> bool {
    contains_field("", "", wanted, live)
}

pub(super) fn contains_field(parent: &str, field: &str, wanted: &Value, live: &Value) -> bool {
    match (wanted, live) {
        (Value::Null, _) => true,
        (_, Value::Null) => !is_free_form(parent) && is_unset(field, wanted),
        (Value::Object(wanted), Value::Object(live)) => {
            let extra = |(name, value): (&String, &Value)| !wanted.contains_key(name) && !value.is_null();
            let holds = |(name, wanted): (&String, &Value)| {
                let value = live.get(name).unwrap_or(&Value::Null);
                let defaulted = !is_free_form(field) && is_unset(name, wanted) && is_default(live, name, value);
                defaulted || contains_field(field, name, wanted, value)
            };
            !(is_exact(parent, field) && live.iter().any(extra)) && wanted.iter().all(holds)
        }
        (Value::Array(wanted), Value::Array(live)) => {
            wanted.len() == live.len() && wanted.iter().zip(live).all(|(a, b)| contains_field(field, "", a, b))
        }
        _ => same_scalar(parent, field, wanted, live),
    }
}

/// Whether this map may have no field beyond those that are wanted.
fn is_exact(parent: &str, field: &str) -> bool {
    // A variable that is to be empty has no field to compare.
    let is_variable = parent == "env" && field.is_empty();
    is_variable || (is_free_form(field) && !matches!(field, "labels" | "annotations"))
}

fn same_scalar(parent: &str, field: &str, a: &Value, b: &Value) -> bool {
    let amount = |value: &Value| match value {
        Value::String(text) => text.parse::<Amount>().ok(),
        Value::Number(number) => number.to_string().parse().ok(),
        _ => None,
    };
    a == b || (is_quantity(parent, field) && !is_free_form(parent) && amount(a).is_some_and(|a| amount(b) == Some(a)))
}

/// One field that an update changes; `Null` where it is absent.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Difference {
    pub path: String,
    pub before: Value,
    pub after: Value,
}

/// What would change if `after` were sent in place of `before`, once the server has filled in its defaults.
pub fn differences(before: &Value, after: &Value) -> Vec<Difference> {
    let mut found = Vec::new();
    walk(String::new(), ("", ""), before, after, &mut found);
    found
}

fn walk(path: String, (parent, field): (&str, &str), before: &Value, after: &Value, found: &mut Vec<Difference>) {
    match (before, after) {
        (Value::Object(old), Value::Object(new)) => {
            for name in old.keys().chain(new.keys().filter(|name| !old.contains_key(*name))) {
                let (before, after) = (&before[name], &after[name]);
                let implied = |fields, value| is_dropped(fields, name, value) || is_default(fields, name, value);
                if is_free_form(field) || !(implied(old, before) && implied(new, after)) {
                    let plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric());
                    let step = match (plain, path.is_empty()) {
                        (true, true) => name.clone(),
                        (true, false) => format!(".{name}"),
                        (false, _) => format!("[{name:?}]"),
                    };
                    walk(format!("{path}{step}"), (field, name), before, after, found);
                }
            }
        }
        (Value::Array(old), Value::Array(new)) => {
            for index in 0..old.len().max(new.len()) {
                walk(format!("{path}[{index}]"), (field, ""), &before[index], &after[index], found);
            }
        }
        _ if same_scalar(parent, field, before, after) => {}
        _ => found.push(Difference { path, before: before.clone(), after: after.clone() }),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    #[test]
    fn what_the_server_adds_or_respells_is_no_drift() {
        for (wanted, live) in [
            (json!({"ports": [{"port": 1}]}), json!({"ports": [{"port": 1, "protocol": "TCP"}], "clusterIP": "x"})),
            (json!({"limits": {"cpu": "1000m", "memory": 1024}}), json!({"limits": {"cpu": "1", "memory": "1Ki"}})),
            (json!({"env": [{"name": "A", "value": ""}], "args": [], "tty": false}), json!({"env": [{"name": "A"}]})),
            (json!({"timeoutSeconds": 0, "protocol": ""}), json!({"timeoutSeconds": 1, "protocol": "TCP"})),
            (json!({"labels": {"a": ""}}), json!({"labels": {"a": "", "theirs": "b"}})),
        ] {
            assert!(contains(&wanted, &live), "{wanted} in {live}");
        }
    }

    #[test]
    fn an_edit_is_drift() {
        for (wanted, live) in [
            (json!({"args": ["a", "b"]}), json!({"args": ["b", "a"]})),
            (json!({"args": ["a"]}), json!({"args": ["a", "b"]})),
            (json!({"imagePullSecrets": []}), json!({"imagePullSecrets": [{"name": "a"}]})),
            (json!({"selector": {"a": "1"}}), json!({"selector": {"a": "1", "b": ""}})),
            (json!({"data": {"a": "1"}}), json!({"data": {"a": "1", "b": "2"}})),
            (json!({"labels": {"a": ""}}), json!({"labels": {}})),
            (json!({"labels": {"a": ""}}), json!({})),
            (json!({"env": [{"value": "1000m"}]}), json!({"env": [{"value": "1"}]})),
            (json!({"securityContext": {"runAsUser": 0}}), json!({"securityContext": {}})),
            (json!({"allowPrivilegeEscalation": false}), json!({})),
            (json!({"emptyDir": {}}), json!({"hostPath": {"path": "/"}})),
        ] {
            assert!(!contains(&wanted, &live), "{wanted} in {live}");
        }
    }

    #[test]
    fn differences_leave_out_what_the_server_would_put_back() {
        let before = json!({"dnsPolicy": "ClusterFirst", "securityContext": {}, "labels": {"a.b/c": ""}, "containers": [
            {"image": "a:1", "imagePullPolicy": "IfNotPresent", "limits": {"cpu": "500m"}},
            {"image": "b:1", "imagePullPolicy": "Always"},
        ]});
        let after = json!({"labels": {}, "containers": [{"image": "a:1", "limits": {"cpu": "0.5"}}, {"image": "b:1"}]});
        let paths: Vec<_> = differences(&before, &after).into_iter().map(|d| d.path).collect();
        assert_eq!(paths, ["containers[1].imagePullPolicy", r#"labels["a.b/c"]"#]);
    }

    #[test]
    fn an_empty_object_that_the_server_keeps_is_a_difference() {
        let after =
            json!({"affinity": {}, "securityContext": {}, "containers": [{"resources": {}, "securityContext": {}}]});
        let paths: Vec<_> = differences(&json!({"containers": [{}]}), &after).into_iter().map(|d| d.path).collect();
        assert_eq!(paths, ["containers[0].securityContext", "affinity"]);
    }

    fn any_json() -> impl Strategy<Value = Value> {
        let names =
            prop::sample::select(vec!["limits", "data", "labels", "env", "cpu", "tty", "emptyDir", "protocol", "x"]);
        let leaf = prop_oneof![
            Just(Value::Null),
            any::<bool>().prop_map(Value::from),
            (-2..3i64).prop_map(Value::from),
            "[0-9.]{0,3}(m|Ki|e99|TCP)?".prop_map(Value::from),
        ];
        leaf.prop_recursive(4, 24, 4, move |inner| {
            let fields = prop::collection::vec((names.clone().prop_map(String::from), inner.clone()), 0..4);
            prop_oneof![prop::collection::vec(inner, 0..3).prop_map(Value::from), fields.prop_map(Value::from_iter)]
        })
    }

    #[test]
    fn an_empty_variable_that_was_given_a_value_differs() {
        let env = |variable: Value| json!({"env": [variable]});
        assert!(contains(&env(json!({"name": "A", "value": ""})), &env(json!({"name": "A"}))));
        let (empty, set) = (env(json!({"name": "A"})), env(json!({"name": "A", "value": "1"})));
        assert!(!contains(&empty, &set));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn any_value_equals_itself_and_differences_are_symmetric(a in any_json(), b in any_json()) {
            prop_assert!(contains(&a, &a) && differences(&a, &a).is_empty());
            prop_assert_eq!(differences(&a, &b).len(), differences(&b, &a).len());
            contains(&a, &b);
        }
    }
}
