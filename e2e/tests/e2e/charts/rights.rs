//! What the charts let the controllers do.

use std::collections::BTreeSet;

use e2e::{Value, items, name_of, namespace_of, read_yaml, repo_path, text};

use super::{CHARTS, OPERATORS, all, render};

/// Each right that the ServiceAccount of this name has anywhere, as `verb resource.group`.
fn rights(objects: &[Value], account: &str) -> BTreeSet<String> {
    let bindings = objects.iter().filter(|object| items(&object["subjects"]).iter().any(|s| s["name"] == account));
    let bound: Vec<_> = bindings.map(|binding| text(&binding["roleRef"]["name"])).collect();
    let mut rights = BTreeSet::new();
    for rule in objects.iter().filter(|role| bound.contains(&name_of(role))).flat_map(|role| items(&role["rules"])) {
        let [groups, resources, verbs] = ["apiGroups", "resources", "verbs"].map(|list| items(&rule[list]));
        for (group, resource) in groups.iter().flat_map(|group| resources.iter().map(move |r| (group, r))) {
            rights.extend(verbs.iter().map(|verb| format!("{} {}.{}", text(verb), text(resource), text(group))));
        }
    }
    rights
}

/// So what passes under a chart's role also passes under the one in `e2e/roles`, which for two of them is upstream's.
#[test]
fn no_chart_grants_more_than_the_role_in_the_tests() {
    for chart in CHARTS {
        let granted = rights(&render(chart, "metrics.enabled=true"), chart);
        let tested = rights(&read_yaml(format!("e2e/roles/{chart}.yaml")), chart);
        let more: Vec<_> = granted.difference(&tested).collect();
        let allowed: &[&str] = match chart {
            "binder" => &["update persistentvolumes."],
            "compute-domain-controller" => &["list serviceaccounts.", "watch serviceaccounts."],
            _ => &[],
        };
        assert_eq!(more, allowed, "{chart}");
        if OPERATORS.contains(&chart) {
            assert_eq!(granted, tested, "{chart}");
        }
    }
}

#[test]
fn every_rule_says_why() {
    for chart in CHARTS {
        let text = std::fs::read_to_string(repo_path(format!("deploy/charts/{chart}/templates/rbac.yaml"))).unwrap();
        let lines: Vec<_> = text.lines().collect();
        for pair in lines.windows(2).filter(|pair| pair[1].starts_with("- apiGroups")) {
            assert!(pair[0].starts_with("# "), "{chart} gives no reason for {}", pair[1]);
        }
    }
}

#[test]
fn a_release_for_some_namespaces_has_nothing_cluster_wide() {
    for chart in OPERATORS {
        let objects = render(chart, "watch.namespaces={a,b,a,gpu}");
        assert!(objects.iter().all(|object| !namespace_of(object).is_empty()), "{chart}");
        let main = all(&objects, "Role").into_iter().filter(|role| name_of(role) == format!("{chart}:gpu"));
        assert_eq!(main.map(namespace_of).collect::<Vec<_>>(), ["a", "b", "gpu"], "{chart}");
    }
}

#[test]
fn accounts_and_roles_can_be_left_to_the_user() {
    for chart in CHARTS {
        let values = "rbac.create=false,serviceAccount.create=false,serviceAccount.name=mine,metrics.enabled=false";
        let objects =
            render(chart, &format!("{values}{}", if chart == "binder" { ",reservation.create=false" } else { "" }));
        let [deployment] = &objects[..] else { panic!("{chart} has more than its Deployment: {objects:#?}") };
        assert_eq!(deployment["spec"]["template"]["spec"]["serviceAccountName"], "mine");
    }
}
