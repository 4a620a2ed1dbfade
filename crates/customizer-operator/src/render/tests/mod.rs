mod children;
mod config;
mod properties;
mod refusals;

use controller_core::{Failure, Kind, Object, yaml};
use k8s_openapi::ByteString;
use serde_json::{Value, json};

use super::*;

const EXAMPLE: &str = include_str!("../../../../../deploy/examples/customizer-operator/customizer.yaml");
const ALL_OPTIONS: &str = include_str!("../../../../../deploy/examples/customizer-operator/more/all-options.yaml");

/// A resource and the objects around it.
#[derive(Clone)]
struct Case {
    resource: Value,
    objects: Vec<Value>,
}

impl Case {
    /// The example, with `patch` merged into its spec.
    fn new(patch: Value) -> Self {
        let mut objects = yaml::read_all(EXAMPLE).unwrap();
        let mut resource = objects.pop().unwrap();
        // What the API server would add.
        resource["spec"]["wandb"]["apiKeyKey"] = "apiKey".into();
        merge(&mut resource["spec"], patch);
        Self { resource, objects }.with("customizer-database", "password", json!(ByteString("change-me".into())))
    }

    fn all_options() -> Self {
        Self { resource: yaml::read(ALL_OPTIONS).unwrap(), ..Self::new(json!({})) }
    }

    /// Sets a key of a ConfigMap or Secret; null removes it.
    fn with(mut self, name: &str, key: &str, value: impl Into<Value>) -> Self {
        let object = self.objects.iter_mut().find(|object| object["metadata"]["name"] == name).unwrap();
        merge(object, json!({"data": {key: value.into()}}));
        self
    }

    fn without(mut self, name: &str) -> Self {
        self.objects.retain(|object| object["metadata"]["name"] != name);
        self
    }

    fn read(&self) -> Result<Customizer, Failure> {
        Customizer::read(&Object::parse(&self.resource.to_string()).unwrap(), "")
    }

    fn render(&self) -> Result<Vec<Value>, Failure> {
        let find = |kind: Kind, name: &str| {
            self.objects.iter().find(|object| object["kind"] == kind.name && object["metadata"]["name"] == name)
        };
        Ok(crate::preview::children(&Object::parse(&self.resource.to_string()).unwrap(), "", &find)?
            .into_iter()
            .map(|child| child.body)
            .collect())
    }

    /// Null if there is none.
    fn child(&self, kind: &str) -> Value {
        self.render().unwrap().into_iter().find(|child| child["kind"] == kind).unwrap_or_default()
    }

    fn config(&self) -> Value {
        yaml::read(config_map::text(&self.child("ConfigMap")).unwrap()).unwrap()
    }

    fn failure(&self) -> String {
        let failure = self.render().unwrap_err();
        format!("{}: {failure}", failure.reason)
    }
}

/// A JSON merge patch.
fn merge(target: &mut Value, patch: Value) {
    let Value::Object(changes) = patch else { return *target = patch };
    if !target.is_object() {
        *target = json!({});
    }
    for (name, change) in changes {
        match change {
            Value::Null => drop(target.as_object_mut().unwrap().remove(&name)),
            change => merge(&mut target[name], change),
        }
    }
}

fn documents(case: &Case) -> String {
    case.render().unwrap().iter().map(yaml::write).collect::<Vec<_>>().join("---\n")
}

#[test]
fn children_of_the_example() {
    insta::assert_snapshot!("example", documents(&Case::new(json!({}))));
}

#[test]
fn children_with_all_options() {
    insta::assert_snapshot!("all_options", documents(&Case::all_options()));
}
