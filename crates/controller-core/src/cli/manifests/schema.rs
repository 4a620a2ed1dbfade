//! Defaults and checks a value by a CRD's schema, as the API server does with strict field validation.

use std::collections::HashSet;

use regex_lite::Regex;
use serde_json::{Map, Value};

use crate::crd::QUANTITY;

/// A CEL rule of a CRD, written again in Rust so that no binary has to carry an interpreter.
pub struct Rule {
    /// The `message` of the CEL rule. It pairs the two.
    pub message: &'static str,
    /// Whether the rule holds for its `self`, which has its defaults.
    pub holds: fn(&Value) -> bool,
}

pub(super) struct Check<'a> {
    rules: &'a [Rule],
    /// Each as `path: what is wrong`.
    pub(super) faults: Vec<String>,
}

impl<'a> Check<'a> {
    pub(super) fn new(rules: &'a [Rule]) -> Self {
        Self { rules, faults: Vec::new() }
    }

    pub(super) fn fault(&mut self, path: &str, problem: impl AsRef<str>) {
        let separator = if path.is_empty() { "" } else { ": " };
        self.faults.push(format!("{path}{separator}{}", problem.as_ref()));
    }

    pub(super) fn value(&mut self, value: &mut Value, schema: &Value, path: &str) {
        // To the server, 2.0 is an integer.
        if let Some(whole) = value.as_f64().filter(|n| value.is_f64() && n.fract() == 0.0 && n.abs() < 2f64.powi(53)) {
            *value = (whole as i64).into();
        }
        if let Some(problem) = wrong_type(value, schema) {
            return self.fault(path, problem);
        }
        match value {
            Value::Object(fields) => self.object(fields, schema, path),
            Value::Array(items) => self.list(items, schema, path),
            _ => {}
        }
        if let Some(problem) = out_of_bounds(value, schema).or_else(|| not_allowed(value, schema)) {
            self.fault(path, problem);
        }
        self.rules(value, schema, path);
    }

    fn object(&mut self, fields: &mut Map<String, Value>, schema: &Value, path: &str) {
        let step = |name: &str| if path.is_empty() { name.into() } else { format!("{path}.{name}") };
        if let Some(entry) = schema.get("additionalProperties").filter(|entry| entry.is_object()) {
            fields.retain(|_, value| !value.is_null());
            return fields.iter_mut().for_each(|(key, value)| self.value(value, entry, &format!("{path}[{key:?}]")));
        }
        let Some(known) = schema.get("properties").and_then(Value::as_object) else { return };
        fields.retain(|name, value| !(value.is_null() && known.contains_key(name)));
        for (name, field) in known {
            if let Some(default) = field.get("default") {
                fields.entry(name).or_insert_with(|| default.clone());
            }
        }
        for name in list(schema, "required").iter().filter_map(Value::as_str) {
            if !fields.contains_key(name) {
                self.fault(&step(name), "is required");
            }
        }
        for (name, value) in fields {
            match known.get(name) {
                Some(field) => self.value(value, field, &step(name)),
                None if is_set(schema, "x-kubernetes-preserve-unknown-fields") => {}
                None => self.fault(&step(name), unknown_field(name, known)),
            }
        }
    }

    fn list(&mut self, items: &mut [Value], schema: &Value, path: &str) {
        let Some(item_schema) = schema.get("items") else { return };
        let keys = list(schema, "x-kubernetes-list-map-keys").iter().filter_map(Value::as_str);
        let mut seen = HashSet::new();
        for (index, item) in items.iter_mut().enumerate() {
            let path = format!("{path}[{index}]");
            self.value(item, item_schema, &path);
            let identity = match text(schema, "x-kubernetes-list-type") {
                Some("set") => item.clone(),
                Some("map") => keys.clone().map(|key| (key, item.get(key).cloned())).collect(),
                _ => continue,
            };
            if !seen.insert(identity.to_string()) {
                self.fault(&path, format!("repeats {identity}"));
            }
        }
    }

    fn rules(&mut self, value: &Value, schema: &Value, path: &str) {
        for rule in list(schema, "x-kubernetes-validations") {
            let expression = text(rule, "rule").unwrap_or_default();
            // Those rules judge a change, and there is no earlier object here.
            if expression.contains("oldSelf") && !is_set(rule, "optionalOldSelf") {
                continue;
            }
            let message = text(rule, "message").unwrap_or(expression);
            match self.rules.iter().find(|ours| ours.message == message) {
                Some(ours) if (ours.holds)(value) => {}
                Some(_) => self.fault(path, message),
                None => self.fault(path, format!("this program has no check for the CRD's rule {message:?}")),
            }
        }
    }
}

fn list<'a>(schema: &'a Value, keyword: &str) -> &'a [Value] {
    schema.get(keyword).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

fn text<'a>(schema: &'a Value, keyword: &str) -> Option<&'a str> {
    schema.get(keyword)?.as_str()
}

fn is_set(schema: &Value, keyword: &str) -> bool {
    schema.get(keyword).is_some_and(|flag| flag == true)
}

fn wrong_type(value: &Value, schema: &Value) -> Option<String> {
    let (fits, wanted) = match text(schema, "type") {
        _ if is_set(schema, "x-kubernetes-int-or-string") => {
            (value.is_i64() || value.is_string(), "a whole number or a string")
        }
        Some("array") => (value.is_array(), "a list"),
        Some("boolean") => (value.is_boolean(), "true or false"),
        Some("integer") if text(schema, "format") == Some("int32") && value.is_i64() => {
            (value.as_i64().is_some_and(|number| i32::try_from(number).is_ok()), "a 32-bit number")
        }
        Some("integer") => (value.is_i64(), "a whole number"),
        Some("number") => (value.is_number(), "a number"),
        Some("object") => (value.is_object(), "an object"),
        Some("string") => (value.is_string(), "a string"),
        _ => return None,
    };
    (!fits).then(|| match value {
        Value::Array(_) => format!("must be {wanted}, not a list"),
        Value::Object(_) => format!("must be {wanted}, not an object"),
        Value::Bool(_) | Value::Number(_) if wanted.ends_with("string") => {
            format!("must be {wanted}, not {value}; put it in quotes")
        }
        _ => format!("must be {wanted}, not {value}"),
    })
}

fn out_of_bounds(value: &Value, schema: &Value) -> Option<String> {
    let (size, least, most, what) = match value {
        Value::Number(number) => (number.as_f64()?, "minimum", "maximum", "must be"),
        Value::String(text) => (text.chars().count() as f64, "minLength", "maxLength", "its length must be"),
        Value::Array(items) => (items.len() as f64, "minItems", "maxItems", "its length must be"),
        Value::Object(fields) => (fields.len() as f64, "minProperties", "maxProperties", "its size must be"),
        _ => return None,
    };
    let bound = |keyword| schema.get(keyword).and_then(Value::as_f64);
    match (bound(least), bound(most)) {
        (Some(least), _) if size < least => Some(format!("{what} at least {least}, not {size}")),
        (_, Some(most)) if size > most => Some(format!("{what} at most {most}, not {size}")),
        _ => None,
    }
}

fn not_allowed(value: &Value, schema: &Value) -> Option<String> {
    let choices = list(schema, "enum");
    if !choices.is_empty() && !choices.contains(value) {
        let choices: Vec<_> = choices.iter().map(Value::to_string).collect();
        return Some(format!("must be one of {}, not {value}", choices.join(", ")));
    }
    let (pattern, string) = (text(schema, "pattern")?, value.as_str()?);
    match Regex::new(pattern) {
        Ok(regex) if regex.is_match(string) => None,
        Ok(_) if pattern == QUANTITY => Some(format!("must be a quantity such as 500m or 2Gi, not {value}")),
        Ok(_) => Some(format!("{value} does not match {pattern}")),
        Err(error) => Some(format!("this program cannot read the CRD's pattern {pattern}: {error}")),
    }
}

fn unknown_field(name: &str, known: &Map<String, Value>) -> String {
    match known.keys().min_by_key(|candidate| distance(name, candidate)) {
        Some(nearest) if distance(name, nearest) <= name.len().div_ceil(3) => {
            format!("unknown field; did you mean {nearest:?}?")
        }
        Some(nearest) => format!("unknown field; the nearest is {nearest:?}"),
        None => "unknown field".into(),
    }
}

/// The edit distance between two names, ignoring letter case.
pub(super) fn distance(one: &str, other: &str) -> usize {
    strsim::osa_distance(&one.to_lowercase(), &other.to_lowercase())
}
