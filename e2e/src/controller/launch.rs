//! How a controller is to be started.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use super::rights::Rights;
use super::{Controller, binary};
use crate::sandbox::{Port, serial};
use crate::{Cluster, Proxy};

/// The arguments, environment and rights of a controller that has not started yet.
#[must_use = "nothing runs before `start`"]
pub struct Launch {
    pub(super) cluster: Cluster,
    pub(super) name: String,
    pub(super) rights: Rights,
    pub(super) args: Vec<String>,
    /// `None` removes a variable that the harness would set.
    pub(super) env: BTreeMap<String, Option<String>>,
    program: Option<PathBuf>,
}

impl Cluster {
    /// Prepares to run one of our binaries against this cluster, as the account in `e2e/roles/NAME.yaml`.
    pub fn controller(&self, name: &str) -> Launch {
        let rights = Rights::of(name);
        Launch {
            cluster: self.clone(),
            name: name.to_owned(),
            rights,
            args: vec![],
            env: BTreeMap::new(),
            program: None,
        }
    }

    /// A proxy with the administrator's rights, for a client in the test's own process.
    pub fn proxy(&self) -> Proxy {
        Proxy::start(self.plane().admin())
    }

    /// Writes a kubeconfig file, without credentials, for a server such as [`Proxy::url`].
    pub fn kubeconfig_for(&self, server: &str, namespace: &str) -> PathBuf {
        let content = self.plane().credentials.kubeconfig(server, namespace, None);
        self.plane().sandbox.write(&format!("{}.kubeconfig", serial()), &content)
    }
}

impl Launch {
    pub fn arg(mut self, arg: impl Into<String>) -> Self {
        self.args.push(arg.into());
        self
    }

    pub fn args(self, args: &[&str]) -> Self {
        args.iter().fold(self, |launch, arg| launch.arg(*arg))
    }

    pub fn env(mut self, name: &str, value: impl Into<String>) -> Self {
        self.env.insert(name.to_owned(), Some(value.into()));
        self
    }

    pub fn without_env(mut self, name: &str) -> Self {
        self.env.insert(name.to_owned(), None);
        self
    }

    /// Runs another program in the controller's place.
    pub fn program(mut self, path: impl Into<PathBuf>) -> Self {
        self.program = Some(path.into());
        self
    }

    /// Switches leader election on, in the way that this controller spells it.
    pub fn leader_elect(self) -> Self {
        if self.is_configured_by_variables() {
            let namespace = self.rights.namespace.clone();
            self.env("LEADER_ELECTION_ENABLED", "true").env("LEADER_ELECTION_LEASE_LOCK_NAMESPACE", namespace)
        } else {
            self.arg("--leader-elect")
        }
    }

    /// Grants more, in the whole cluster.
    pub fn allow(mut self, group: &str, resource: &str, verbs: &[&str]) -> Self {
        self.rights.allow(group, resource, verbs);
        self
    }

    /// Takes a verb (`*` for all) on a resource out of the role.
    pub fn deny(mut self, verb: &str, resource: &str) -> Self {
        self.rights.deny(verb, resource);
        self
    }

    /// Changes the RBAC objects before they are applied.
    pub fn edit_role(mut self, edit: impl FnOnce(&mut Vec<Value>)) -> Self {
        edit(&mut self.rights.objects);
        self
    }

    /// Starts the controller and waits until it is ready.
    pub async fn start(self) -> Controller {
        let mut controller = self.prepare().await;
        controller.start().await;
        controller
    }

    /// Starts the controller and does not wait, for one that is expected to fail.
    pub async fn spawn(self) -> Controller {
        let mut controller = self.prepare().await;
        controller.spawn();
        controller
    }

    /// Sets up the account and the proxy only, so that faults can be in force before [`Controller::start`].
    pub async fn prepare(mut self) -> Controller {
        if self.program.is_none() {
            let name = self.name.clone();
            self.program = Some(tokio::task::spawn_blocking(move || binary(&name)).await.unwrap());
        }
        self.rights.apply(&self.cluster).await;
        let token = self.cluster.token(&self.rights.namespace, &self.rights.account).await;
        let plane = self.cluster.plane();
        let proxy = Proxy::start(plane.transport(&plane.url(), &token));
        let pod_name = format!("{}-{}", self.name, serial());
        Controller {
            process: Default::default(),
            kubeconfig: self.cluster.kubeconfig_for(&proxy.url(), &self.rights.namespace),
            log: self.cluster.path(&format!("{pod_name}.log")),
            pod_name,
            health: Port::reserve(),
            metrics: (!self.is_configured_by_variables()).then(Port::reserve),
            proxy,
            launch: self,
        }
    }

    fn is_configured_by_variables(&self) -> bool {
        self.name == "compute-domain-controller"
    }

    /// The test's own arguments and variables win over the harness's.
    pub(super) fn command(&self, controller: &Controller) -> Command {
        let mut command = Command::new(self.program.as_ref().unwrap());
        command.env_clear().envs(std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "LLVM_PROFILE_FILE"));
        command.env("KUBECONFIG", &controller.kubeconfig);
        command.env("POD_NAME", &controller.pod_name).env("POD_NAMESPACE", &self.rights.namespace);
        if self.is_configured_by_variables() {
            command
                .env("HTTP_ENDPOINT", controller.health_address().to_string())
                .env("NAMESPACE", &self.rights.namespace);
            command.env("IMAGE_NAME", "example.com/dra-driver:test").env("LOG_VERBOSITY_CD_DAEMON", "4");
        } else {
            let listeners = [
                ("--health-probe-bind-address", controller.health_address()),
                ("--metrics-bind-address", controller.metrics_address()),
            ];
            for (flag, address) in listeners {
                if !self.args.iter().any(|arg| arg.starts_with(flag)) {
                    command.arg(format!("{flag}={address}"));
                }
            }
        }
        command.args(&self.args);
        for (name, value) in &self.env {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command
    }
}
