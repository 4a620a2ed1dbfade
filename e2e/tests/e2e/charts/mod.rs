//! What the charts render. The module `node` runs them.

mod beside_kai;
mod objects;
mod rights;
mod values;

use std::path::Path;
use std::process::Command;

use e2e::{Value, install, items, parse_yaml, repo_path, text};

pub const CHARTS: [&str; 4] = ["binder", "compute-domain-controller", "customizer-operator", "nim-deployment-operator"];
const OPERATORS: [&str; 2] = ["customizer-operator", "nim-deployment-operator"];

fn helm(arguments: &[&str], chart: &Path) -> Result<String, String> {
    let output = Command::new(install::helm().unwrap()).args(arguments).arg(chart).output().unwrap();
    let [out, error] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    if output.status.success() { Ok(out) } else { Err(error) }
}

fn try_render(chart: &str, settings: &str) -> Result<Vec<Value>, String> {
    let arguments = ["template", "--name-template", chart, "--namespace", "gpu", "--set", settings];
    helm(&arguments, &repo_path(format!("deploy/charts/{chart}"))).map(|yaml| parse_yaml(&yaml))
}

/// The objects but CRDs of a release in the namespace `gpu` that has the chart's name. `settings` are for `--set`.
pub fn render(chart: &str, settings: &str) -> Vec<Value> {
    try_render(chart, &format!("crds.enabled=false,{settings}")).unwrap_or_else(|error| panic!("{chart}: {error}"))
}

fn all<'a>(objects: &'a [Value], kind: &str) -> Vec<&'a Value> {
    objects.iter().filter(|object| object["kind"] == kind).collect()
}

pub fn one<'a>(objects: &'a [Value], kind: &str) -> &'a Value {
    let [object] = all(objects, kind)[..] else { panic!("there is not exactly one {kind}") };
    object
}

fn container(objects: &[Value]) -> &Value {
    &one(objects, "Deployment")["spec"]["template"]["spec"]["containers"][0]
}

/// The container's arguments, and its variables as `NAME=value`.
fn settings(objects: &[Value]) -> Vec<String> {
    let container = container(objects);
    let variables = items(&container["env"]).iter().map(|v| format!("{}={}", text(&v["name"]), text(&v["value"])));
    items(&container["args"]).iter().map(|argument| text(argument).to_owned()).chain(variables).collect()
}

#[track_caller]
fn assert_has(objects: &[Value], wanted: &[&str]) {
    let settings = settings(objects);
    for setting in wanted {
        assert!(settings.iter().any(|have| have == setting), "no {setting} in {settings:#?}");
    }
}
