//! Runs one real daemon as its pod says, in a root folder of its own. The test plays the kubelet and its plugin.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus};

use e2e::{Cluster, Value, eventually, items, name_of, read_yaml, text};

use super::{Release, build_imex, install_programs, output, write};
use crate::compute_domain::fixture::{DRIVER, Domain, TEAM, label_node};

pub struct Daemon {
    pub pod: Value,
    root: PathBuf,
    process: Child,
}

impl Daemon {
    /// A job comes to the node. Returns once the daemon there passes its pod's start-up probe.
    pub async fn start(cluster: &Cluster, release: Release, domain: &Domain, node: &str, clique: &str) -> Self {
        label_node(cluster, node, Some(&domain.uid)).await;
        let unbound = async || domain.labelled("Pod").await.into_iter().find(|pod| pod["spec"]["nodeName"].is_null());
        let pod = eventually("the DaemonSet controller to create a pod", unbound).await;
        cluster.bind_pod(DRIVER, name_of(&pod), node).await;
        let pod = cluster.set_pod_ready(DRIVER, name_of(&pod), false).await;

        let root = prepare_root(cluster, release, &pod).await;
        let mut environment = environment(cluster, &pod);
        let from_plugin = [
            ("CLIQUE_ID", clique),
            ("COMPUTE_DOMAIN_UUID", &domain.uid),
            ("COMPUTE_DOMAIN_NAME", &domain.name),
            ("COMPUTE_DOMAIN_NAMESPACE", TEAM),
        ];
        environment.extend(from_plugin.map(|(name, value)| (name.to_owned(), value.to_owned())));
        let container = pod["spec"]["containers"][0].clone();
        let inside = |words: &Value| {
            let expand = |word: &Value| {
                let word = text(word).to_owned();
                environment.iter().fold(word, |word, (name, value)| word.replace(&format!("$({name})"), value))
            };
            // The daemon must not outlive a test that is killed.
            let mut command = Command::new("setpriv");
            command.args(["--pdeathsig", "KILL", "chroot"]).arg(&root).args(items(words).iter().map(expand));
            command.env_clear().envs(&environment);
            command
        };

        let log = File::create(root.join("log")).unwrap();
        let process = inside(&container["command"]).stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap();
        let mut daemon = Self { pod, root: root.clone(), process };
        eventually("the start-up probe to pass", async || {
            assert_eq!(daemon.process.try_wait().unwrap(), None, "the daemon on {node} has exited");
            inside(&container["startupProbe"]["exec"]["command"]).output().unwrap().status.success().then_some(())
        })
        .await;
        daemon.pod = cluster.run_pod(DRIVER, name_of(&daemon.pod)).await;
        daemon
    }

    pub fn address(&self) -> &str {
        text(&self.pod["status"]["podIP"])
    }

    /// The process id of its `nvidia-imex`.
    pub fn imex(&self) -> String {
        fs::read_to_string(self.root.join("imexd/imex.pid")).unwrap()
    }

    /// Waits until it resolves the names of exactly these daemons.
    pub async fn wait_for_peers(&self, peers: &[&Daemon]) {
        let mut wanted: Vec<_> = peers.iter().map(|peer| peer.address()).collect();
        wanted.sort_unstable();
        eventually(&format!("{} to know {wanted:?}", self.address()), async || {
            let hosts = fs::read_to_string(self.root.join("etc/hosts")).unwrap();
            let mut known: Vec<_> = hosts.lines().filter_map(|line| Some(line.split_once('\t')?.0)).collect();
            known.sort_unstable();
            (known == wanted).then_some(())
        })
        .await;
    }

    /// As when its node is lost.
    pub fn kill(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }

    /// Waits for its pod to be deleted, and stops it as the kubelet would.
    pub async fn stop(&mut self, cluster: &Cluster) -> ExitStatus {
        let name = name_of(&self.pod).to_owned();
        cluster.wait_for("Pod", DRIVER, &name, "deleted", |pod| pod["metadata"]["deletionTimestamp"].is_string()).await;
        output(Command::new("bash").args(["-c", r#"kill -TERM "$0""#, &self.process.id().to_string()]));
        let status = eventually("the daemon to exit", async || self.process.try_wait().unwrap()).await;
        cluster.delete_now("Pod", DRIVER, &name).await;
        status
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            let log = fs::read_to_string(self.root.join("log")).unwrap_or_default();
            let lines: Vec<_> = log.lines().collect();
            let end = &lines[lines.len().saturating_sub(25)..];
            eprintln!("--- daemon on {} ---\n{}", self.pod["spec"]["nodeName"], end.join("\n"));
        }
    }
}

/// What the image, the kubelet and the plugin put into the container.
async fn prepare_root(cluster: &Cluster, release: Release, pod: &Value) -> PathBuf {
    let root = cluster.path(e2e::uid_of(pod));
    install_programs(&root, &[release.file("compute-domain-daemon")]);
    build_imex(&root.join("usr/bin"));
    let template = fs::read_to_string(release.file("compute-domain-daemon-config.tmpl.cfg")).unwrap();
    let token = cluster.token(DRIVER, text(&pod["spec"]["serviceAccountName"])).await;
    for (path, content) in [
        ("imexd/imexd.cfg.tmpl", template.as_str()),
        ("etc/hosts", ""),
        ("dev/null", ""),
        ("var/run/secrets/kubernetes.io/serviceaccount/token", &token),
        ("var/run/secrets/kubernetes.io/serviceaccount/ca.crt", cluster.authority()),
    ] {
        write(&root.join(path), content);
    }
    root
}

fn environment(cluster: &Cluster, pod: &Value) -> BTreeMap<String, String> {
    let kubeconfig = read_yaml(cluster.kubeconfig()).remove(0);
    let server = text(&kubeconfig["clusters"][0]["cluster"]["server"]);
    let (host, port) = server.trim_start_matches("https://").split_once(':').unwrap();
    let own = items(&pod["spec"]["containers"][0]["env"]).iter().map(|variable| {
        let value = match variable["valueFrom"]["fieldRef"]["fieldPath"].as_str() {
            Some(path) => path.split('.').fold(pod, |object, field| &object[field]),
            None => &variable["value"],
        };
        (text(&variable["name"]), text(value))
    });
    let usual = [("PATH", "/usr/bin:/usr/sbin"), ("KUBERNETES_SERVICE_HOST", host), ("KUBERNETES_SERVICE_PORT", port)];
    own.chain(usual).map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}
