//! KAI's own test suites, once with its binder and once with ours. A spec that fails with both tells of the set-up.
//!
//! Ginkgo's logs and reports stay in `target/tmp/kai-suites`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, thread};

use e2e::{Value, binary, install, items, json, repo_path, text};

use super::RELEASE;
use super::cluster::{Binder, Kai};
use crate::node::machine::Node;
use crate::peers::{kwok, peer};

/// Folders of `test/e2e/suites`, those with the binder's own specs first. `E2E_KAI_SUITES` names others, with commas.
const SUITES: &str = "allocate/resources,allocate/predicates,allocate/applying_options,reclaim,preempt,numa,\
    consolidation,integrations/k8s_native,allocate/node_order,allocate/quota,allocate/elastic,allocate/priority,\
    allocate/subgroups,allocate/min_subgroups,allocate/topology,admission,api,integrations/third_party";
const GPUS: u32 = 8;

/// The state that Ginkgo gave each spec.
type States = BTreeMap<String, String>;

#[test]
fn env_tests_pass_as_with_kais_binder() {
    // Its API server wants a default route. This one leads nowhere.
    let script = r#"ip link set lo up
        ip link add out up type bridge
        ip address add 10.0.0.2/24 dev out
        ip route add default via 10.0.0.1
        exec "$0" --ginkgo.no-color --ginkgo.v --ginkgo.seed=1 --ginkgo.json-report="$1.json" >"$1.log" 2>&1"#;
    let [kais, ours] = [Binder::Kais, Binder::Ours].map(|binder| {
        let report = report_path("env-tests", binder);
        let mut command = Command::new("unshare");
        command.args(["--net", "--pid", "--fork", "--kill-child", "--mount-proc", "sh", "-ec", script]);
        command.arg(peer(&format!("kai-{RELEASE}/env-tests.test"))).arg(&report).env_clear();
        command.env("PATH", "/usr/sbin:/usr/bin:/sbin:/bin").env("KUBEBUILDER_ASSETS", install::kubernetes().unwrap());
        command.envs(["START", "STOP"].map(|step| (format!("KUBEBUILDER_CONTROLPLANE_{step}_TIMEOUT"), "3m")));
        command.envs((binder == Binder::Ours).then(|| ("BINDER_PROGRAM", binary("binder"))));
        // A spec's failure is in the report.
        command.status().unwrap();
        let log = fs::read_to_string(report.with_extension("log")).unwrap();
        let started_ours = log.contains(&format!("started {}", binary("binder").display()));
        assert_eq!(started_ours, binder == Binder::Ours, "which binder ran: see {}.log", report.display());
        states(&report, "env-tests")
    });
    assert_eq!(differences("env-tests", &kais, &ours), Vec::<String>::new());
}

#[test]
fn end_to_end_specs_pass_as_with_kais_binder() {
    let suites = std::env::var("E2E_KAI_SUITES").unwrap_or(SUITES.into());
    let suites: Vec<_> = suites.split(',').collect();
    let run = |binder| {
        let kai = cluster(binder);
        suites.iter().map(|suite| run_suite(&kai, suite, binder)).collect::<Vec<_>>()
    };
    let [kais, ours] = thread::scope(|scope| {
        [Binder::Kais, Binder::Ours].map(|binder| scope.spawn(move || run(binder))).map(|side| side.join().unwrap())
    });
    let results = suites.iter().zip(kais.iter().zip(&ours));
    let found: Vec<_> = results.flat_map(|(suite, (kais, ours))| differences(suite, kais, ours)).collect();
    assert_eq!(found, Vec::<String>::new());
}

/// The nodes that KAI's own pipeline has: with a device plugin and each topology policy, with DRA, and without GPUs.
fn cluster(binder: Binder) -> Kai {
    let node = Node::start_with_gates(&format!("suites-{binder:?}"), "DRAExtendedResource=true");
    // The specs count the GPUs of tainted nodes too.
    let no_gpus = r#"--patch={"status":{"capacity":{"nvidia.com/gpu":"0"}}}"#;
    node.run(&format!("kubectl patch node node-1 --subresource=status {no_gpus}"));
    node.run_with(&["kubectl", "apply", "--filename", repo_path("e2e/node/kai-suites.yaml").to_str().unwrap()], "");
    let kai = Kai::install_on(node, RELEASE, binder);

    for (index, policy) in ["restricted", "restricted", "single-numa-node", "best-effort"].into_iter().enumerate() {
        let name = format!("plugin-{index}");
        kwok::add_node(&kai, &name, GPUS);
        kai.run(&format!("kubectl label node {name} nvidia.com/gpu.deploy.device-plugin=true"));
        // One spec asks for 500000000 MiB, which the scheduler accepts if that is a whole number of GPUs.
        kai.run(&format!("kubectl label node {name} --overwrite nvidia.com/gpu.memory=11441"));
        kai.apply("default", &numa_zones(&name, policy).to_string());
    }
    for name in ["dra-0", "dra-1"] {
        kwok::add_node(&kai, name, 0);
        kai.run(&format!("kubectl label node {name} nvidia.com/gpu.deploy.dra-plugin-gpu=true"));
        kai.apply("default", &devices(name).to_string());
    }
    kwok::add_node(&kai, "plain", 0);
    kai
}

fn numa_zones(node: &str, policy: &str) -> Value {
    let resources = [("cpu", "1".into()), ("memory", "2Gi".into()), ("nvidia.com/gpu", (GPUS / 2).to_string())]
        .map(|(name, amount)| json!({"name": name, "capacity": amount, "allocatable": amount, "available": amount}));
    json!({
        "apiVersion": "topology.node.k8s.io/v1alpha2", "kind": "NodeResourceTopology", "metadata": {"name": node},
        "attributes": [{"name": "topologyManagerPolicy", "value": policy}, {"name": "topologyManagerScope", "value": "container"}],
        "zones": (["node-0", "node-1"].map(|name| json!({"name": name, "type": "Node", "resources": resources}))),
    })
}

fn devices(node: &str) -> Value {
    let devices: Vec<_> = (0..GPUS).map(|index| json!({"name": format!("gpu-{index}")})).collect();
    let pool = json!({"name": node, "generation": 1, "resourceSliceCount": 1});
    json!({
        "apiVersion": "resource.k8s.io/v1", "kind": "ResourceSlice", "metadata": {"name": node},
        "spec": {"driver": "gpu.nvidia.com", "nodeName": node, "pool": pool, "devices": devices},
    })
}

fn run_suite(kai: &Kai, suite: &str, binder: Binder) -> States {
    let (program, report) = (peer(&format!("kai-{RELEASE}/e2e.test")), report_path(suite, binder));
    let script = r#""$0" --ginkgo.no-color --ginkgo.v --ginkgo.seed=1 --ginkgo.focus-file="$2" \
        --ginkgo.json-report="$1.json" >"$1.log" 2>&1 || test -s "$1.json""#;
    let folder = format!("/suites/{suite}/");
    kai.run_with(&["sh", "-c", script, program.to_str().unwrap(), report.to_str().unwrap(), &folder], "");

    // Some specs edit KAI's Config, which also names the binder's image.
    let image =
        kai.get("deployment binder -n kai-scheduler")["spec"]["template"]["spec"]["containers"][0]["image"].take();
    assert_eq!(text(&image).starts_with("localhost/kai/"), binder == Binder::Kais, "after {suite}: {image}");
    states(&report, &folder)
}

/// Without its extension. An earlier run's report is removed.
fn report_path(suite: &str, binder: Binder) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("kai-suites");
    fs::create_dir_all(&folder).unwrap();
    let path = folder.join(format!("{}-{binder:?}", suite.replace('/', "-")));
    fs::write(path.with_extension("json"), "").unwrap();
    path
}

/// Of the specs whose file is in this folder.
fn states(report: &Path, folder: &str) -> States {
    let json = fs::read_to_string(report.with_extension("json")).unwrap();
    let parsed: Value = json.parse().unwrap_or_else(|_| panic!("there is no report: see {}.log", report.display()));
    let is_wanted =
        |spec: &&Value| spec["LeafNodeType"] == "It" && text(&spec["LeafNodeLocation"]["FileName"]).contains(folder);
    let state = |spec: &Value| {
        let words: Vec<_> =
            items(&spec["ContainerHierarchyTexts"]).iter().chain([&spec["LeafNodeText"]]).map(text).collect();
        (
            format!("{} (line {})", words.join(" / "), spec["LeafNodeLocation"]["LineNumber"]),
            text(&spec["State"]).to_owned(),
        )
    };
    items(&parsed[0]["SpecReports"]).iter().filter(is_wanted).map(state).collect()
}

/// Prints the counts and each spec that did not pass. Returns those that pass only with KAI's binder.
fn differences(suite: &str, kais: &States, ours: &States) -> Vec<String> {
    let passed = |states: &States| states.values().filter(|state| *state == "passed").count();
    println!(
        "{suite}: of {} specs, {} pass with KAI's binder and {} with ours",
        kais.len(),
        passed(kais),
        passed(ours)
    );
    let mut found = Vec::new();
    for (spec, state) in kais.iter().filter(|(spec, state)| *state != "passed" || ours[*spec] != "passed") {
        let line = format!("{suite}: {spec}: {state} with KAI's binder, {} with ours", ours[spec]);
        println!("  {line}");
        found.extend((state == "passed").then_some(line));
    }
    found.extend(
        (passed(kais) == 0).then(|| format!("{suite}: nothing passes with KAI's binder, so nothing is compared")),
    );
    found
}
