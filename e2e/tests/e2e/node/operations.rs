//! Metrics, standbys and shards.

use e2e::{Value, items, name_of, text};

use super::alerts;
use super::machine::{Node, patiently};
use super::releases::{NAMESPACE, identity, install, pods_of, uninstall};
use crate::charts::CHARTS;

const LEADS: &str = "\nleader_election_master_status 1\n";

fn scrape(node: &Node, chart: &str, pod: &Value) -> Result<String, String> {
    let address = text(&pod["status"]["podIP"]);
    if chart != "customizer-operator" {
        return node.fetch(&format!("http://{address}:8080/metrics"));
    }
    let header = format!("Authorization: Bearer {}", node.run("kubectl create token scraper").trim());
    let url = format!("https://{address}:8080/metrics");
    node.try_run(&["curl", "--silent", "--show-error", "--fail", "--insecure", "--header", &header, &url], "")
}

/// The one pod of these that works.
fn leader<'a>(node: &Node, chart: &str, pods: &'a [Value]) -> &'a Value {
    patiently(&format!("a leader of {chart}"), || {
        let pages = pods.iter().map(|pod| scrape(node, chart, pod)).collect::<Result<Vec<_>, _>>()?;
        let leaders: Vec<_> = pods.iter().zip(&pages).filter(|(_, page)| page.contains(LEADS)).collect();
        assert!(leaders.len() < 2, "{chart} has two leaders");
        leaders.first().map(|(pod, _)| *pod).ok_or(pages.concat())
    })
}

pub fn exports_what_alerts_and_dashboards_read(node: &Node) {
    node.run("kubectl create serviceaccount scraper");
    node.run("kubectl create clusterrole scraper --verb get --non-resource-url /metrics");
    node.run("kubectl create clusterrolebinding scraper --clusterrole scraper --serviceaccount default:scraper");
    for chart in CHARTS {
        let page = scrape(node, chart, leader(node, chart, &pods_of(node, chart, 2))).unwrap();
        let queries = alerts::queries(chart);
        let names = queries.iter().flat_map(|query| query.match_indices("{namespace=").map(|(at, _)| &query[..at]));
        let names: Vec<_> = names.filter_map(|before| before.rsplit(['(', ' ']).next()).collect();
        assert!(names.len() > 10, "{queries:?}");
        for name in names {
            let is_series = |line: &str| line.split(['{', ' ']).next() == Some(name);
            assert!(page.lines().any(is_series), "{chart} does not export {name}:\n{page}");
        }
    }
}

pub fn a_standby_takes_over(node: &Node) {
    // Otherwise a replacement could win the Lease before the standby does.
    node.run("kubectl cordon node-1");
    std::thread::scope(|scope| {
        for chart in CHARTS {
            scope.spawn(move || {
                let mut pods = pods_of(node, chart, 2);
                let old = name_of(leader(node, chart, &pods)).to_owned();
                node.run(&format!("kubectl delete pod {old} --namespace {NAMESPACE} --timeout 3m"));
                pods.retain(|pod| name_of(pod) != old);
                let new = leader(node, chart, &pods);
                assert_eq!(
                    identity(&node.get(&format!("pod {} --namespace {NAMESPACE}", name_of(new)))),
                    identity(new)
                );
            });
        }
    });
    super::examples::give_each_work(node, "after-handover");
    node.run("kubectl uncordon node-1");
}

/// Two releases with Roles only, each allowed just the Lease that the chart works out for its shard.
pub fn shards_run_under_their_own_rights(node: &Node) {
    let chart = "nim-deployment-operator";
    let server = identity(&node.ready_pods("default", "yatai.ai/selector=echo", 1)[0]);
    std::thread::scope(|scope| {
        for shard in ["a", "b"] {
            let options =
                format!("--set crds.enabled=false,watch.namespaces={{default}},watch.labelSelector=shard={shard}");
            scope.spawn(move || install(node, shard, chart, &options));
        }
        let options = "--set crds.enabled=false,watch.namespaces={nemo,default}";
        scope.spawn(|| install(node, "c", "customizer-operator", options));
    });
    let wide = node.get("clusterroles,clusterrolebindings --selector app.kubernetes.io/part-of=gpu-controllers");
    assert_eq!(items(&wide["items"]), [] as [Value; 0]);

    // Each shard in turn repairs the server's Service, which shows that it leads and serves the object.
    for shard in ["a", "b"] {
        leader(node, chart, &pods_of(node, shard, 1));
        node.run(&format!("kubectl label compoundainimdeployment echo shard={shard} --overwrite"));
        node.run("kubectl delete service echo --wait=false");
        node.wait_for("service echo", "made again", |_| true);
    }
    assert_eq!(identity(&node.ready_pods("default", "yatai.ai/selector=echo", 1)[0]), server);
    node.run("kubectl delete service customizer --namespace nemo --wait=false");
    node.wait_for("service customizer --namespace nemo", "made again", |_| true);
    uninstall(node, &["a", "b", "c"]);
}
