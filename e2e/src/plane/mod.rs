//! The processes of one control plane: etcd, kube-apiserver and kube-controller-manager.

mod baseline;
pub(crate) mod crds;
mod credentials;
mod markers;
mod restore;

use std::path::PathBuf;
use std::process::Command;

use parking_lot::Mutex;

pub(crate) use self::baseline::Baseline;
use self::credentials::Credentials;
use crate::sandbox::{Port, Process, Sandbox, tail};
use crate::transport::Transport;
use crate::wait::Patience;

/// There is no node lifecycle controller: without kubelets it would taint every node and evict its pods.
const CONTROLLERS: [&str; 13] = [
    "clusterrole-aggregation-controller",
    "daemonset-controller",
    "deployment-controller",
    "garbage-collector-controller",
    "namespace-controller",
    "persistentvolume-binder-controller",
    "persistentvolume-protection-controller",
    "persistentvolumeclaim-protection-controller",
    "replicaset-controller",
    "resourceclaim-controller",
    "resourcequota-controller",
    "serviceaccount-controller",
    "taint-eviction-controller",
];

pub(crate) struct Plane {
    api_server: Mutex<Option<Process>>,
    others: Mutex<Vec<Process>>,
    programs: PathBuf,
    go_gc: &'static str,
    /// 34 for Kubernetes 1.34.
    pub minor: u32,
    etcd_port: Port,
    peer_port: Port,
    api_port: Port,
    pub credentials: Credentials,
    pub kubeconfig: PathBuf,
    /// Last, so that the folder goes after the processes.
    pub sandbox: Sandbox,
}

impl Plane {
    /// Starts etcd and the API server, with this value of `GOGC`.
    pub async fn start(go_gc: &'static str) -> Self {
        let programs = tokio::task::spawn_blocking(crate::install::kubernetes).await.unwrap();
        let programs = programs.unwrap_or_else(|error| panic!("{error:#}"));
        let sandbox = Sandbox::new();
        let credentials = Credentials::generate(&sandbox).unwrap();
        let api_port = Port::reserve();
        let server = format!("https://{}", api_port.address());
        let kubeconfig = credentials.kubeconfig(&server, "default", Some(&credentials.admin_token));
        let plane = Self {
            api_server: Mutex::default(),
            others: Mutex::default(),
            minor: minor_version(&programs),
            programs,
            go_gc,
            etcd_port: Port::reserve(),
            peer_port: Port::reserve(),
            api_port,
            credentials,
            kubeconfig: sandbox.write("admin.kubeconfig", &kubeconfig),
            sandbox,
        };
        plane.start_etcd().await;
        plane.start_api_server().await;
        plane
    }

    pub fn url(&self) -> String {
        format!("https://{}", self.api_port.address())
    }

    pub fn transport(&self, server: &str, token: &str) -> Transport {
        Transport::new(server, &self.credentials.authority_der, token)
    }

    pub fn admin(&self) -> Transport {
        self.transport(&self.url(), &self.credentials.admin_token)
    }

    fn etcd_url(&self) -> String {
        format!("http://{}", self.etcd_port.address())
    }

    async fn start_etcd(&self) {
        let (client, peer) = (self.etcd_url(), format!("http://{}", self.peer_port.address()));
        let flags = format!(
            "--data-dir=etcd --unsafe-no-fsync --max-txn-ops=100000 --heartbeat-interval=20 --election-timeout=200
             --listen-client-urls={client} --advertise-client-urls={client}
             --listen-peer-urls={peer} --initial-advertise-peer-urls={peer} --initial-cluster=default={peer}"
        );
        let etcd = self.spawn("etcd", &flags);
        wait_until_up("etcd", &etcd, &self.transport(&client, ""), "/health").await;
        self.others.lock().push(etcd);
    }

    pub async fn start_api_server(&self) {
        // Nothing would lift the not-ready taint that TaintNodesByCondition puts on a new node.
        let mut flags = format!(
            "--etcd-servers={} --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --secure-port={}
             --endpoint-reconciler-type=none --service-cluster-ip-range=10.96.0.0/16
             --tls-cert-file=server.crt --tls-private-key-file=server.key --token-auth-file=tokens.csv
             --service-account-key-file=accounts.pub --service-account-signing-key-file=accounts.key
             --service-account-issuer=https://kubernetes.default.svc --authorization-mode=RBAC --allow-privileged
             --enable-admission-plugins=OwnerReferencesPermissionEnforcement
             --disable-admission-plugins=TaintNodesByCondition --profiling=false",
            self.etcd_url(),
            self.api_port.address().port(),
        );
        match self.minor {
            32 => flags += " --runtime-config=resource.k8s.io/v1beta1=true",
            33 => flags += " --runtime-config=resource.k8s.io/v1beta1=true,resource.k8s.io/v1beta2=true",
            34 => flags += " --feature-gates=DRAExtendedResource=true",
            _ => {}
        }
        let server = self.spawn("kube-apiserver", &(flags + self.feature_gates()));
        wait_until_up("kube-apiserver", &server, &self.admin(), "/readyz").await;
        *self.api_server.lock() = Some(server);
    }

    pub fn stop_api_server(&self) {
        self.api_server.lock().take();
    }

    /// The garbage collector looks for new kinds only every 30 s, so call this after installing the CRDs.
    pub fn start_controller_manager(&self) {
        let flags = format!(
            "--kubeconfig=admin.kubeconfig --secure-port=0 --leader-elect=false --controllers={}
             --kube-api-qps=1000 --kube-api-burst=2000 --flex-volume-plugin-dir=flex --pvclaimbinder-sync-period=2s {} {}",
            CONTROLLERS.join(","),
            markers::ONE_WORKER_EACH,
            self.feature_gates(),
        );
        let manager = self.spawn("kube-controller-manager", &flags);
        self.others.lock().push(manager);
    }

    fn feature_gates(&self) -> &'static str {
        if self.minor < 34 { " --feature-gates=DynamicResourceAllocation=true" } else { "" }
    }

    fn spawn(&self, program: &str, flags: &str) -> Process {
        let mut command = Command::new(self.programs.join(program));
        command.args(flags.split_whitespace()).env("GOGC", self.go_gc);
        self.sandbox.spawn(&mut command, &self.sandbox.path(&format!("{program}.log")))
    }

    pub fn process_ids(&self) -> Vec<u32> {
        self.others.lock().iter().chain(&*self.api_server.lock()).map(Process::id).collect()
    }

    /// The end of the log of a process that should be running and is not.
    pub fn casualty(&self) -> Option<String> {
        let (server, others) = (self.api_server.lock(), self.others.lock());
        let Some(server) = server.as_ref() else { return Some("the API server is stopped".to_owned()) };
        let dead = others.iter().chain([server]).find(|process| process.exit_status().is_some())?;
        Some(format!("{} ends with:\n{}", dead.log.display(), tail(&dead.log, 20)))
    }
}

async fn wait_until_up(name: &str, process: &Process, transport: &Transport, path: &str) {
    let mut patience = Patience::of(crate::timeout() * 3);
    while !matches!(transport.call("GET", path, "*/*", Vec::new()).await, Ok((200, _))) {
        let alive = process.exit_status().is_none();
        assert!(alive && patience.pause().await, "{name} did not start:\n{}", tail(&process.log, 30));
    }
}

fn minor_version(programs: &std::path::Path) -> u32 {
    let output = Command::new(programs.join("kube-apiserver")).arg("--version").output().expect("kube-apiserver runs");
    let version = String::from_utf8_lossy(&output.stdout);
    let minor = version.split('.').nth(1).and_then(|minor| minor.parse().ok());
    minor.unwrap_or_else(|| panic!("cannot read kube-apiserver's version from {version:?}"))
}
