//! The cluster of `e2e/node/run.sh`, and running programs inside its namespaces.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use e2e::{Value, install, items, repo_path, text};

const NEEDS: [&str; 8] = ["buildah", "containerd", "runc", "iptables", "conntrack", "openssl", "curl", "cc"];

pub struct Node {
    /// Ends the cluster when its input ends, so also when this process is killed.
    script: Child,
    first_process: String,
    pub state: PathBuf,
    path: String,
}

impl Node {
    pub fn start() -> Self {
        Self::start_as("node")
    }

    /// Nodes that run at the same time in one process need different names.
    pub fn start_as(name: &str) -> Self {
        Self::start_with_gates(name, "")
    }

    /// With more of the API server's `--feature-gates`.
    pub fn start_with_gates(name: &str, gates: &str) -> Self {
        Self::start_with(name, gates, &[])
    }

    /// Programs in these folders take the place of the system's.
    pub fn start_with(name: &str, gates: &str, folders: &[PathBuf]) -> Self {
        let helm = install::helm().unwrap();
        let programs = install::kubernetes().unwrap();
        let preferred: String = folders.iter().map(|folder| format!("{}:", folder.display())).collect();
        let system = preferred + &std::env::var("PATH").unwrap();
        let path = format!("{}:{}:{system}:/usr/sbin", programs.display(), helm.parent().unwrap().display());
        for program in NEEDS {
            let found = std::env::split_paths(&path).any(|folder| folder.join(program).is_file());
            assert!(found, "the node test needs {program}: .ci/node-packages.sh installs it on Debian");
        }
        let user = Command::new("id").arg("-u").output().unwrap().stdout;
        assert_eq!(user, b"0\n", "the node test needs root");

        let state = std::env::temp_dir().join(format!("e2e-{name}-{}", std::process::id()));
        fs::create_dir(&state).unwrap();
        let networks = format!("[network]\nnetwork_config_dir = \"{}/networks\"\n", state.display());
        fs::write(state.join("containers.conf"), networks).unwrap();
        let log = fs::File::create(state.join("start.log")).unwrap();
        let mut complaints = fs::File::open(state.join("start.log")).unwrap();
        let mut command = Command::new(repo_path("e2e/node/run.sh"));
        command.arg(&state).arg(programs).env_clear().envs(environment(&state, &path)).env("GATES", gates);
        // In a group of its own, it outlives Ctrl-C and cleans up.
        command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log);
        let mut node = Self { script: command.spawn().unwrap(), first_process: String::new(), state, path };
        BufReader::new(node.script.stdout.take().unwrap()).read_line(&mut node.first_process).unwrap();
        let complaints = std::io::read_to_string(&mut complaints).unwrap();
        assert!(!node.first_process.is_empty(), "the node did not start:\n{complaints}");
        node
    }

    /// Runs a program in the state folder. Returns its output, or on failure its complaint.
    pub fn try_run(&self, words: &[&str], input: &str) -> Result<String, String> {
        let mut command = Command::new("nsenter");
        command.args(["--target", self.first_process.trim(), "--net", "--mount", "--pid", "--uts", "--ipc", "--wd"]);
        command.args(words).env_clear().envs(environment(&self.state, &self.path));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // A program that fails early stops reading.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        let [out, error] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        if output.status.success() { Ok(out) } else { Err(format!("`{}` failed:\n{out}{error}", words.join(" "))) }
    }

    pub fn run_with(&self, words: &[&str], input: &str) -> String {
        self.try_run(words, input).unwrap_or_else(|complaint| panic!("{complaint}"))
    }

    /// Runs a line of words that hold no blanks.
    pub fn run(&self, line: &str) -> String {
        self.run_with(&line.split_whitespace().collect::<Vec<_>>(), "")
    }

    pub fn apply(&self, namespace: &str, manifests: &str) {
        self.run_with(&["kubectl", "apply", "--namespace", namespace, "--filename", "-"], manifests);
    }

    /// What `kubectl get` says to these arguments.
    pub fn get(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(&format!("kubectl get --output json {arguments}"))).unwrap()
    }

    pub fn wait_for(&self, arguments: &str, what: &str, check: impl Fn(&Value) -> bool) -> Value {
        patiently(&format!("{arguments}: {what}"), || {
            let line = format!("kubectl get --output json {arguments}");
            let found = self.try_run(&line.split_whitespace().collect::<Vec<_>>(), "")?;
            serde_json::from_str(&found).ok().filter(&check).ok_or(found)
        })
    }

    /// The pods that match, once there are exactly `count` and all are ready.
    pub fn ready_pods(&self, namespace: &str, selector: &str, count: usize) -> Vec<Value> {
        let is_ready = |pod: &Value| {
            pod["metadata"]["deletionTimestamp"].is_null() && e2e::condition(pod, "Ready")["status"] == "True"
        };
        let list = self.wait_for(&format!("pods -n {namespace} -l {selector}"), &format!("{count} ready"), |list| {
            items(&list["items"]).len() == count && items(&list["items"]).iter().all(is_ready)
        });
        items(&list["items"]).to_vec()
    }

    /// Kills the kubelet and every container, and starts the kubelet again. The control plane stays up.
    pub fn reboot(&self, meanwhile: impl FnOnce()) {
        let stop = r#"
            kubelet=$(cat logs/kubelet.pid)
            cat "/proc/$kubelet/cmdline" >kubelet.command
            kill -KILL "$kubelet"
            for task in $(ctr --namespace k8s.io tasks list --quiet); do
                # A container can end with its sandbox before its turn comes.
                ctr --namespace k8s.io tasks kill --signal KILL "$task" || true
            done"#;
        self.run_with(&["bash", "-ec", stop], "");
        meanwhile();
        let start = r#"
            mapfile -d '' command <kubelet.command
            "${command[@]}" >>logs/kubelet.log 2>&1 </dev/null &
            echo $! >logs/kubelet.pid"#;
        self.run_with(&["bash", "-ec", start], "");
    }

    pub fn fetch(&self, url: &str) -> Result<String, String> {
        self.try_run(&["curl", "--silent", "--show-error", "--fail", "--max-time", "20", url], "")
    }

    /// The environment of a pod that runs the small server, once it answers.
    pub fn environment_of(&self, pod: &Value) -> String {
        patiently("the pod to answer", || self.fetch(&format!("http://{}:8000", text(&pod["status"]["podIP"]))))
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        if std::thread::panicking() && !self.first_process.is_empty() {
            for line in [
                "kubectl get pods --all-namespaces",
                "kubectl get events --all-namespaces --field-selector type=Warning",
                "kubectl logs --namespace controllers --selector app.kubernetes.io/part-of --prefix --tail 30",
            ] {
                let (Ok(text) | Err(text)) = self.try_run(&line.split(' ').collect::<Vec<_>>(), "");
                eprintln!("$ {line}\n{text}");
            }
        }
        // `wait` closes its input first.
        let _ = self.script.wait();
    }
}

/// Nothing of the user's: no proxy, no kubeconfig, no container storage.
fn environment(state: &std::path::Path, path: &str) -> [(&'static str, PathBuf); 7] {
    [
        ("PATH", path.into()),
        ("HOME", state.into()),
        ("TMPDIR", state.into()),
        ("KUBECONFIG", state.join("kubeconfig")),
        ("CONTAINERS_CONF", state.join("containers.conf")),
        ("STORAGE_DRIVER", "vfs".into()),
        ("BUILDAH_ISOLATION", "chroot".into()),
    ]
}

/// Tries until it works. Real pods are slower than stand-ins, so the limit is higher than elsewhere.
pub fn patiently<T>(what: &str, attempt: impl Fn() -> Result<T, String>) -> T {
    let deadline = Instant::now() + e2e::timeout() * 3;
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(seen) => assert!(Instant::now() < deadline, "timed out waiting for {what}\n{seen}"),
        }
        std::thread::sleep(Duration::from_millis(400));
    }
}

/// The parts of the host that a kubelet, containerd or buildah would change if they could.
pub fn host() -> String {
    let script = "
        findmnt --list --output TARGET,FSTYPE; hostname; ip -brief link; ip route; iptables-save | grep '^-'
        grep . /proc/sys/vm/overcommit_memory /proc/sys/kernel/panic* /proc/sys/kernel/keys/root_max*
        grep . /proc/sys/net/ipv4/ip_forward
        ls -d /sys/fs/cgroup/{,*/}{kubepods,k8s.io,e2e-node-$PPID} ${TMPDIR:-/tmp}/e2e-node-$PPID
        ls -d /etc/cni /opt/containerd /run/{containerd,containers,netns} /var/log/{pods,containers}
        ls -d /var/lib/{cni,containerd,containers,kubelet}";
    String::from_utf8(Command::new("bash").args(["-c", script]).output().unwrap().stdout).unwrap()
}
