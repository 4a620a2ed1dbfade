//! Compares one of our CRDs with upstream's, path by path.
//!
//! Ours may accept more. It must not refuse or prune what upstream's keeps, and must default and merge alike.

use serde_json::{Value, json};

/// Keywords that decide what is stored and how it merges.
const EQUAL: [&str; 6] = [
    "type",
    "default",
    "nullable",
    "x-kubernetes-int-or-string",
    "x-kubernetes-list-map-keys",
    "x-kubernetes-embedded-resource",
];

/// Keywords that refuse values, and that we can only tell to be harmless if they equal upstream's.
const EQUAL_IF_OURS: [&str; 9] =
    ["pattern", "multipleOf", "exclusiveMinimum", "exclusiveMaximum", "uniqueItems", "allOf", "anyOf", "oneOf", "not"];

/// Each way in which ours falls short, and the number of schema paths compared.
pub fn compare(ours: &Value, upstream: &Value) -> (Vec<String>, usize) {
    let mut comparison = Comparison::default();
    for field in ["group", "names", "scope"] {
        comparison.equal("spec", field, &ours["spec"][field], &upstream["spec"][field]);
    }
    for theirs in list(&upstream["spec"]["versions"]) {
        let name = theirs["name"].as_str().unwrap_or_default();
        let Some(version) = list(&ours["spec"]["versions"]).iter().find(|version| version["name"] == name) else {
            comparison.faults.push(format!("version {name} is missing"));
            continue;
        };
        for field in ["served", "storage", "subresources"] {
            comparison.equal(name, field, &version[field], &theirs[field]);
        }
        for column in list(&theirs["additionalPrinterColumns"]) {
            let same = |ours: &Value| ours["name"] == column["name"] && ours["jsonPath"] == column["jsonPath"];
            if !list(&version["additionalPrinterColumns"]).iter().any(same) {
                comparison.faults.push(format!("{name}: column {} is missing", column["name"]));
            }
        }
        comparison.schema(name, &version["schema"]["openAPIV3Schema"], &theirs["schema"]["openAPIV3Schema"]);
    }
    (comparison.faults, comparison.paths)
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

#[derive(Default)]
struct Comparison {
    faults: Vec<String>,
    paths: usize,
}

impl Comparison {
    fn differs(&mut self, path: &str, keyword: &str, ours: &Value, upstream: &Value) {
        let show = |value: &Value| if value.is_null() { "absent".into() } else { value.to_string() };
        self.faults.push(format!("{path}: {keyword} is {}; upstream's is {}", show(ours), show(upstream)));
    }

    fn equal(&mut self, path: &str, keyword: &str, ours: &Value, upstream: &Value) {
        if ours != upstream {
            self.differs(path, keyword, ours, upstream);
        }
    }

    fn schema(&mut self, path: &str, ours: &Value, upstream: &Value) {
        self.paths += 1;
        if ours.is_null() {
            return self.faults.push(format!("{path}: missing"));
        }
        for keyword in EQUAL {
            self.equal(path, keyword, &ours[keyword], &upstream[keyword]);
        }
        for (keyword, implied) in [("x-kubernetes-list-type", "atomic"), ("x-kubernetes-map-type", "granular")] {
            let effective = |schema: &Value| schema.get(keyword).cloned().unwrap_or(json!(implied));
            self.equal(path, keyword, &effective(ours), &effective(upstream));
        }
        self.limits(path, ours, upstream);
        self.fields(path, ours, upstream);
        for (keyword, step) in [("items", "[]"), ("additionalProperties", "{}")] {
            if upstream[keyword].is_object() {
                self.schema(&format!("{path}{step}"), &ours[keyword], &upstream[keyword]);
            }
        }
    }

    fn limits(&mut self, path: &str, ours: &Value, upstream: &Value) {
        let mut check = |keyword: &str, harmless: &dyn Fn(&Value, &Value) -> bool| {
            if !ours[keyword].is_null() && !harmless(&ours[keyword], &upstream[keyword]) {
                self.differs(path, keyword, &ours[keyword], &upstream[keyword]);
            }
        };
        for keyword in EQUAL_IF_OURS {
            check(keyword, &|ours, theirs| ours == theirs);
        }
        for keyword in ["minimum", "minLength", "minItems", "minProperties"] {
            check(keyword, &|ours, theirs| theirs.is_number() && ours.as_f64() <= theirs.as_f64());
        }
        for keyword in ["maximum", "maxLength", "maxItems", "maxProperties"] {
            check(keyword, &|ours, theirs| theirs.is_number() && ours.as_f64() >= theirs.as_f64());
        }
        // These two formats are as wide as the server's own numbers.
        check("format", &|ours, theirs| ours == theirs || ours == "int64" || ours == "double");
        check("enum", &|ours, theirs| theirs.is_array() && list(theirs).iter().all(|value| list(ours).contains(value)));
        check("required", &|ours, theirs| list(ours).iter().all(|field| list(theirs).contains(field)));

        // What a rule means cannot be compared here; the controllers' own tests try each on a real server.
        let rules = "x-kubernetes-validations";
        if list(&ours[rules]).len() > list(&upstream[rules]).len() {
            self.differs(path, rules, &ours[rules], &upstream[rules]);
        }
    }

    fn fields(&mut self, path: &str, ours: &Value, upstream: &Value) {
        let preserve = "x-kubernetes-preserve-unknown-fields";
        if upstream[preserve] == true {
            self.equal(path, preserve, &ours[preserve], &upstream[preserve]);
        }
        for (name, theirs) in upstream["properties"].as_object().into_iter().flatten() {
            self.schema(&format!("{path}.{name}"), &ours["properties"][name], theirs);
        }
        for (name, added) in ours["properties"].as_object().into_iter().flatten() {
            if upstream["properties"][name].is_null() && !added["default"].is_null() {
                self.differs(&format!("{path}.{name}"), "default", &added["default"], &Value::Null);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn crd(schema: Value) -> Value {
        json!({"spec": {"group": "example.com", "names": {"kind": "A"}, "versions": [{
            "name": "v1", "subresources": {"status": {}}, "additionalPrinterColumns": [{"name": "Age"}],
            "schema": {"openAPIV3Schema": {"properties": {"spec": {"items": schema}}}},
        }]}})
    }

    fn faults(ours: &Value, upstream: &Value) -> Vec<String> {
        compare(&crd(ours.clone()), &crd(upstream.clone())).0
    }

    #[test]
    fn a_stricter_schema_fails_and_a_looser_one_passes() {
        for (strict, loose) in [
            (json!({"required": ["a", "b"]}), json!({"required": ["a"]})),
            (json!({"enum": ["a"]}), json!({"enum": ["a", "b"]})),
            (json!({"enum": ["a"]}), json!({})),
            (json!({"minimum": 1}), json!({"minimum": 0})),
            (json!({"minLength": 1}), json!({})),
            (json!({"maximum": 1}), json!({"maximum": 2})),
            (json!({"maxItems": 1}), json!({})),
            (json!({"pattern": "^a"}), json!({})),
            (json!({"format": "int32"}), json!({"format": "int64"})),
            (json!({"x-kubernetes-validations": [{"rule": "false"}]}), json!({})),
            (json!({}), json!({"x-kubernetes-preserve-unknown-fields": true})),
            (json!({}), json!({"properties": {"a": {"type": "string"}}})),
            (json!({}), json!({"additionalProperties": {"type": "string"}})),
        ] {
            let found = faults(&strict, &loose);
            assert!(found.len() == 1 && found[0].starts_with("v1.spec[]"), "{strict}: {found:?}");
            assert_eq!(faults(&loose, &strict), [""; 0], "{loose}");
        }
    }

    #[test]
    fn types_defaults_and_merging_must_be_equal() {
        for other in [
            json!({"type": "string"}),
            json!({"default": 0}),
            json!({"nullable": true}),
            json!({"x-kubernetes-list-type": "set"}),
            json!({"x-kubernetes-list-map-keys": ["name"]}),
            json!({"x-kubernetes-map-type": "atomic"}),
            json!({"properties": {"added": {"default": 1}}}),
        ] {
            assert_eq!(faults(&other, &json!({})).len(), 1, "{other}");
            assert_eq!(faults(&json!({}), &other).len(), 1, "{other}");
        }
        assert_eq!(faults(&json!({}), &json!({"x-kubernetes-list-type": "atomic"})), [""; 0]);
    }

    #[test]
    fn names_versions_subresources_and_columns_must_be_there() {
        let upstream = crd(json!({}));
        for part in ["names/kind", "versions/0/name", "versions/0/subresources", "versions/0/additionalPrinterColumns"]
        {
            let mut ours = upstream.clone();
            *ours.pointer_mut(&format!("/spec/{part}")).unwrap() = Value::Null;
            assert_eq!(compare(&ours, &upstream).0.len(), 1, "{part}");
        }
    }
}
