//! The alerts and the dashboards' queries, as Prometheus' own `promtool` sees them.

use std::fs;
use std::process::Command;

use e2e::{Value, items, json, repo_path, text};

use crate::charts::{CHARTS, one, render};

fn monitoring(chart: &str) -> (Value, Value) {
    let objects = render(chart, "prometheusRule.enabled=true,dashboard.enabled=true");
    let dashboard = one(&objects, "ConfigMap")["data"].as_object().unwrap().values().next().unwrap();
    (one(&objects, "PrometheusRule")["spec"].clone(), serde_json::from_str(text(dashboard)).unwrap())
}

/// Every query of a chart's alerts and dashboard.
pub fn queries(chart: &str) -> Vec<String> {
    let (rules, dashboard) = monitoring(chart);
    let targets = items(&dashboard["panels"]).iter().flat_map(|panel| items(&panel["targets"]));
    let all = items(&rules["groups"][0]["rules"]).iter().chain(targets);
    all.map(|query| text(&query["expr"]).replace("$__rate_interval", "5m")).collect()
}

#[test]
fn alerts_fire_when_they_should_and_all_queries_parse() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("alerts-{}", std::process::id()));
    fs::create_dir_all(&folder).unwrap();
    let promtool = |arguments: &str| {
        let output = Command::new("promtool").args(arguments.split(' ')).current_dir(&folder).output();
        let output = output.expect("promtool is on the PATH: .ci/node-packages.sh installs it on Debian");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
    };
    for chart in CHARTS {
        let record = |(i, query)| json!({"record": format!("query_{i}"), "expr": query});
        let records: Vec<_> = queries(chart).into_iter().enumerate().map(record).collect();
        fs::write(folder.join("queries.yaml"), json!({"groups": [{"name": "all", "rules": records}]}).to_string())
            .unwrap();
        fs::write(folder.join(format!("{chart}.yaml")), monitoring(chart).0.to_string()).unwrap();
        promtool(&format!("check rules {chart}.yaml queries.yaml"));
    }
    fs::copy(repo_path("e2e/node/alerts.yaml"), folder.join("test.yaml")).unwrap();
    promtool("test rules test.yaml");
    fs::remove_dir_all(&folder).unwrap();
}
