//! The harness itself: other tests are only as good as its reset, its stand-ins and its cleaning up.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use e2e::{Cluster, eventually, json, name_of};

const WORKLOAD: &str = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: team, finalizers: [example.com/never]}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: web}]}
---
apiVersion: v1
kind: Service
metadata: {name: web, namespace: team}
spec: {type: NodePort, clusterIP: 10.96.0.77, ports: [{port: 80, nodePort: 30080}]}
";

#[tokio::test]
async fn a_leased_cluster_is_empty_whatever_ran_on_it_before() {
    for _ in 0..3 {
        let cluster = Cluster::lease().await;
        for kind in ["Pod", "Deployment", "ReplicaSet", "Node", "Widget"] {
            assert_eq!(cluster.list(kind, "").await, [json!(null); 0], "{kind}");
        }
        assert_eq!(cluster.find("Namespace", "", "team").await, None);
        assert_eq!(cluster.get("Namespace", "", "default").await["metadata"]["labels"]["used"], json!(null));

        let _stand_ins = (cluster.run_scheduler(), cluster.run_kubelet());
        cluster.apply_yaml(WORKLOAD).await;
        cluster.apply_yaml("{apiVersion: test.example.com/v1, kind: Widget, metadata: {name: left}}").await;
        cluster.patch("Namespace", "", "default", &json!({"metadata": {"labels": {"used": "yes"}}})).await;
        cluster.wait_for("Deployment", "team", "web", "ready", |web| web["status"]["readyReplicas"] == 2).await;
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_reset_outlasts_a_pod_that_the_server_is_slow_to_create() {
    let cluster = Cluster::lease().await;
    let (asked, answered) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicUsize::new(0)));
    let counts = (asked.clone(), answered.clone());
    let slow_server = move |_: &mut e2e::Value| {
        counts.0.fetch_add(1, SeqCst);
        tokio::task::block_in_place(|| std::thread::sleep(Duration::from_secs(1)));
        counts.1.fetch_add(1, SeqCst);
    };
    let _webhook = cluster.run_webhook("pods", slow_server).await;
    cluster.apply_yaml(WORKLOAD).await;
    eventually("a pod to be under way", async || (asked.load(SeqCst) > 0).then_some(())).await;

    assert!(cluster.reset().await);
    assert_eq!(answered.load(SeqCst), asked.load(SeqCst), "a pod is still under way");
    assert_eq!(cluster.list("Pod", "").await, [json!(null); 0]);
}

#[tokio::test]
async fn the_stand_ins_take_pods_from_creation_to_deletion() {
    let cluster = Cluster::lease().await;
    let _stand_ins = (cluster.run_scheduler(), cluster.run_kubelet());
    cluster.apply_yaml(WORKLOAD).await;
    let running = |pods: &[e2e::Value]| pods.iter().filter(|pod| pod["status"]["podIP"].is_string()).count() == 2;
    let pods = cluster.wait_for_list("Pod", "team", "two run", running).await;
    assert_ne!(pods[0]["status"]["podIP"], pods[1]["status"]["podIP"]);
    let finished = cluster.finish_pod("team", name_of(&pods[0]), "Succeeded").await;
    assert_eq!(e2e::condition(&finished, "Ready")["status"], "False");

    cluster.patch("Deployment", "team", "web", &json!({"metadata": {"finalizers": null}})).await;
    cluster.delete("Deployment", "team", "web").await;
    cluster.wait_for_list("Pod", "team", "none is left", <[_]>::is_empty).await;
}

/// Runs itself as a second process, which gets a cluster and is then killed.
#[tokio::test]
async fn a_killed_test_leaves_no_process_and_no_folder() {
    const VICTIM: &str = "E2E_VICTIM";
    if std::env::var_os(VICTIM).is_some() {
        let cluster = Cluster::fresh().await;
        println!("\nfolder={}", cluster.kubeconfig().parent().unwrap().display());
        std::io::stdin().read_line(&mut String::new()).unwrap();
        return;
    }
    let mut victim = Command::new(std::env::current_exe().unwrap())
        .args(["--nocapture", "a_killed_test_leaves_no_process_and_no_folder"])
        .env(VICTIM, "1")
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(victim.stdout.take().unwrap()).lines().map_while(Result::ok);
    let folder = lines.find_map(|line| Some(line.strip_prefix("folder=")?.to_owned())).expect("a cluster");
    let processes_in_folder = || {
        let folders =
            std::fs::read_dir("/proc").unwrap().flatten().filter_map(|p| p.path().join("cwd").read_link().ok());
        folders.filter(|cwd| cwd.to_string_lossy().starts_with(&folder)).count()
    };
    assert_eq!(processes_in_folder(), 3, "etcd, kube-apiserver and kube-controller-manager");

    victim.kill().unwrap();
    victim.wait().unwrap();
    eventually("the clean-up", async || (processes_in_folder() == 0 && !Path::new(&folder).exists()).then_some(()))
        .await;
}
