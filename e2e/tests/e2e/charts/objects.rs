//! Which objects a release has.

use std::fs;
use std::path::Path;

use e2e::{Cluster, Value, json, name_of, parse_yaml, read_yaml, repo_path, text};

use super::{CHARTS, all, assert_has, helm, one, render, try_render};

const EVERYTHING: &str = "serviceMonitor.enabled=true,prometheusRule.enabled=true,dashboard.enabled=true,\
                          podDisruptionBudget.enabled=true,networkPolicy.enabled=true";

#[test]
fn the_crds_are_the_generated_ones_and_outlive_the_release() {
    for chart in CHARTS {
        let objects = try_render(chart, "").unwrap();
        let (crds, generated) = (all(&objects, "CustomResourceDefinition"), read_yaml(format!("crds/{chart}")));
        assert_eq!(crds.len(), generated.len(), "{chart}");
        for (crd, generated) in crds.into_iter().zip(generated) {
            assert!(crd["spec"] == generated["spec"], "{} differs", name_of(crd));
            assert_eq!(crd["metadata"]["annotations"]["helm.sh/resource-policy"], "keep");
        }
    }
}

#[test]
fn optional_objects_are_off_until_asked_for() {
    for chart in CHARTS {
        let (plain, full) = (render(chart, ""), render(chart, EVERYTHING));
        for kind in ["ServiceMonitor", "PrometheusRule", "ConfigMap", "PodDisruptionBudget", "NetworkPolicy"] {
            assert_eq!([all(&plain, kind).len(), all(&full, kind).len()], [0, 1], "{kind} of {chart}");
        }
        // Prometheus names the job after the Service.
        let job = format!("job=\"{}\"", name_of(one(&full, "Service")));
        assert!(text(&one(&full, "PrometheusRule")["spec"]["groups"][0]["rules"][0]["expr"]).contains(&job));
    }
}

#[test]
fn a_scrapers_token_goes_over_tls_and_only_where_it_is_needed() {
    for chart in CHARTS {
        let objects = render(chart, "serviceMonitor.enabled=true");
        let endpoint = &one(&objects, "ServiceMonitor")["spec"]["endpoints"][0];
        let is_secure = chart == "customizer-operator";
        assert_eq!([endpoint["scheme"] == "https", endpoint["bearerTokenFile"].is_string()], [is_secure; 2], "{chart}");
        if is_secure {
            assert_has(&objects, &["--metrics-secure", "--metrics-bind-address=:8080"]);
        }
    }
}

#[test]
fn the_reservation_objects_outlive_the_release_or_are_left_to_kai() {
    let reserved = |settings| -> Vec<Value> {
        let objects = render("binder", settings).into_iter().filter(|o| name_of(o) == "kai-resource-reservation");
        objects.map(|o| json!([o["kind"], o["metadata"]["annotations"]["helm.sh/resource-policy"]])).collect()
    };
    assert_eq!(reserved(""), ["Namespace", "ServiceAccount", "Role", "RoleBinding"].map(|kind| json!([kind, "keep"])));
    assert!(reserved("reservation.create=false").is_empty());
}

/// Also with the longest release name that Helm allows.
#[tokio::test]
async fn the_api_server_accepts_every_object() {
    let cluster = Cluster::lease().await;
    for chart in CHARTS {
        let settings = format!("{EVERYTHING},prometheusRule.enabled=false,crds.enabled=false,replicaCount=0");
        let arguments = ["template", "--name-template", &"r".repeat(53), "--namespace", "gpu", "--set", &settings];
        let objects = parse_yaml(&helm(&arguments, &repo_path(format!("deploy/charts/{chart}"))).unwrap());
        let kept = objects.into_iter().filter(|object| !object.to_string().contains("aggregate-to"));
        assert!(cluster.apply_all(&kept.collect::<Vec<_>>()).await.len() > 10);
    }
}

#[test]
fn archives_work_outside_the_checkout_and_side_by_side_under_a_parent_chart() {
    let parent = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("parent-{}", std::process::id()));
    let folder = parent.join("charts");
    let mut dependencies = Vec::new();
    for chart in CHARTS {
        helm(&["package", "--destination", folder.to_str().unwrap()], &repo_path(format!("deploy/charts/{chart}")))
            .unwrap();
        dependencies.push(json!({"name": chart, "version": env!("CARGO_PKG_VERSION")}));
    }
    dependencies
        .push(json!({"name": "nim-deployment-operator", "version": env!("CARGO_PKG_VERSION"), "alias": "shard"}));
    let about = json!({"apiVersion": "v2", "name": "parent", "version": "1.0.0", "dependencies": dependencies});
    fs::write(parent.join("Chart.yaml"), about.to_string()).unwrap();
    let rendered =
        helm(&["template", "--name-template", "all", "--set", "global.x=1,shard.crds.enabled=false"], &parent);
    fs::remove_dir_all(&parent).unwrap();

    let objects = parse_yaml(&rendered.unwrap());
    let names: Vec<_> = all(&objects, "Deployment").into_iter().map(name_of).collect();
    assert_eq!(names, [&CHARTS[..], &["shard"]].concat().iter().map(|n| format!("all-{n}")).collect::<Vec<_>>());
    let crds: usize = CHARTS.iter().map(|chart| read_yaml(format!("crds/{chart}")).len()).sum();
    assert_eq!(all(&objects, "CustomResourceDefinition").len(), crds);
}
