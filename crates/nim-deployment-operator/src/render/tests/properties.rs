//! Seeded, so that a failure can be repeated.

use std::process::Command;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() }
}

/// Text that is rich in what a shell or the kubelet gives a meaning to.
fn text() -> impl Strategy<Value = String> {
    let special =
        ["'", "\"", "$", "$$", "$(PORT)", "$(", ")", "${HOME}", "`echo x`", "\\", " ", "\n", ";", "*", "#", "~", "a"];
    let piece = prop_oneof![
        3 => prop::sample::select(special.to_vec()).prop_map(String::from),
        1 => any::<char>().prop_filter("no argument holds NUL", |it| *it != '\0').prop_map(String::from),
    ];
    prop::collection::vec(piece, 1..8).prop_map(|pieces| pieces.concat())
}

/// What the kubelet does to an argument: `$$` becomes `$`, and `$(PORT)` that variable's value.
fn kubelet_expansion(argument: &str) -> String {
    argument.split("$$").map(|part| part.replace("$(PORT)", "3000")).collect::<Vec<_>>().join("$")
}

/// The arguments with which a real shell starts `uv`.
fn arguments_received(line: &str) -> Vec<String> {
    let script = format!("uv() {{ printf '%s\\0' \"$@\"; }}; {line}");
    let output = Command::new("sh").args(["-c", &script]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().split_terminator('\0').map(String::from).collect()
}

fn odd_value() -> impl Strategy<Value = String> {
    let known =
        ["", "0", "1", "3004", "500m", "1Gi", "1e400", "9223372036854775807Ei", "-1", "name", "nova", "true", "a.b"];
    prop_oneof![6 => prop::sample::select(known.to_vec()).prop_map(String::from), 1 => text(), 1 => "[a.-]{60,260}"]
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn names_and_dependencies_reach_the_server_as_one_unchanged_argument(
        service in text(),
        dependencies in prop::collection::btree_map(text(), (any::<bool>(), text()), 0..3),
    ) {
        let mut expected = ["run", "compoundai", "start", "--service-name", &service].map(String::from).to_vec();
        let mut services = json!({});
        for (key, (by_name, value)) in &dependencies {
            let (selector, address) = match by_name {
                true => ("name", format!("http://{value}.ml.svc.cluster.local:3000")),
                false => ("nova", format!("nova://{value}")),
            };
            services[key] = json!({"deploymentSelectorKey": selector, "deploymentSelectorValue": value});
            expected.extend(["--depends".into(), format!("{key}={address}")]);
        }
        let main = Case::new(json!({"serviceName": service, "externalServices": services})).main();
        prop_assert_eq!(arguments_received(&kubelet_expansion(main["args"][0].as_str().unwrap())), expected);
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn any_spec_renders_the_same_twice_or_gives_a_named_fault(
        parts in prop::sample::subsequence((0..11).collect::<Vec<usize>>(), 1..4),
        (a, b, c) in (odd_value(), odd_value(), odd_value()),
        (low, high) in (prop_oneof![-1..4_i64, any::<i64>()], prop_oneof![-1..4_i64, any::<i64>()]),
    ) {
        let fields = [
            ("runtime", json!("Generic")),
            ("envs", json!([{"name": "PORT", "value": a}, {"name": b, "value": c}])),
            ("resources", json!({"requests": {"cpu": a, "gpu": c}, "limits": {"memory": b, "custom": {&c: a}}})),
            ("annotations", json!({Switch::Stealing.key(): "true", "yatai.ai/proxy-sidecar-resources-limits-cpu": b})),
            ("autoscaling", json!({"minReplicas": low, "maxReplicas": high})),
            ("pvc", json!({"create": true, "name": a, "size": b, "mountPoint": c})),
            ("sharedMemory", json!({"size": c})),
            ("externalServices", json!({&a: {"deploymentSelectorKey": b, "deploymentSelectorValue": c}})),
            ("ingress", json!({"enabled": true, "hostPrefix": a, "host": b, "hostSuffix": c})),
            ("monitorExporter", json!({"enabled": true, "options": {&a: b}, "mounts": [{"path": c}]})),
            ("extraPodSpec", json!({"mainContainer": {"ports": [{"name": "http", "containerPort": low as i32}]}})),
        ];
        let case = Case::new(parts.into_iter().map(|part| fields[part].clone()).collect())
            .with(|case| case.nim.as_mut().unwrap().tag = format!("{a}:{b}"));
        let render = || Ok::<_, Failure>(format!("{:?}", (case.try_workload()?, case.try_claim()?, case.try_route()?)));
        match render() {
            Ok(children) => prop_assert_eq!(Ok(children), render()),
            Err(failure) => {
                prop_assert!(["spec.", "metadata.name", "ConfigMap"].iter().any(|it| failure.message.starts_with(it)), "{}", failure);
            }
        }
    }
}
