//! A spec with everything it refers to, checked far enough to render from.

use std::ops::Deref;

use controller_core::Failure;

use super::identity::StoreIdentity;
use super::ports::Ports;
use super::replicas::ReplicaRange;
use super::{names, or};
use crate::api::{MainContainer, MonitorExporter, NimSpec, Runtime, ServerPodSpec, ServerSpec};
use crate::config::RenderOptions;
use crate::fault;

/// All that the children depend on, apart from the route.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub name: &'a str,
    pub namespace: &'a str,
    pub uid: &'a str,
    pub spec: &'a ServerSpec,
    /// Absent when the spec names no CompoundAINim.
    pub nim: Option<&'a NimSpec>,
    /// The namespace's labelled ServiceAccount, if it has one.
    pub service_account: Option<&'a str>,
    pub options: &'a RenderOptions,
}

#[derive(Clone, Copy)]
pub struct Server<'a> {
    inputs: Inputs<'a>,
    pub(super) image: &'a str,
    pub(super) ports: Ports,
    pub(super) store: Option<&'a StoreIdentity>,
    pub replica_range: ReplicaRange,
}

/// The server proper, or the twin that takes its debug traffic.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Track {
    Production,
    Debug,
}

/// A key of `spec.annotations` that is on when exactly `"true"`.
#[derive(Clone, Copy, Debug)]
pub enum Switch {
    Debug,
    Stealing,
    Sharing,
    Privileged,
    Root,
    Ptrace,
    HostIpc,
    HostNetwork,
    HostPid,
}

impl Switch {
    pub fn key(self) -> &'static str {
        match self {
            Self::Debug => "yatai.ai/enable-debug-mode",
            Self::Stealing => "yatai.ai/enable-stealing-traffic-debug-mode",
            Self::Sharing => "yatai.ai/enable-debug-pod-receive-production-traffic",
            Self::Privileged => "yatai.ai/enable-container-privileged",
            Self::Root => "yatai.ai/run-container-as-root",
            Self::Ptrace => "yatai.ai/enable-container-ptrace",
            Self::HostIpc => "yatai.ai/enable-host-ipc",
            Self::HostNetwork => "yatai.ai/enable-host-network",
            Self::HostPid => "yatai.ai/enable-host-pid",
        }
    }

    pub(super) fn refused(self, problem: &str) -> Failure {
        fault::invalid(format_args!("spec.annotations[{}]", self.key()), true, problem)
    }
}

impl Track {
    pub const ALL: [Self; 2] = [Self::Production, Self::Debug];

    pub fn deployment_name(self, server: &str) -> String {
        match self {
            Self::Production => server.to_owned(),
            Self::Debug => format!("{server}-d"),
        }
    }

    /// The Service that reaches this track alone.
    pub fn service_name(self, server: &str) -> String {
        match self {
            Self::Production => format!("{server}-p"),
            Self::Debug => format!("{server}-d"),
        }
    }

    pub fn config_map_name(self, server: &str) -> String {
        format!("{}-envoy-config", self.deployment_name(server))
    }
}

impl<'a> Deref for Server<'a> {
    type Target = Inputs<'a>;

    fn deref(&self) -> &Inputs<'a> {
        &self.inputs
    }
}

impl<'a> Server<'a> {
    pub fn new(inputs: Inputs<'a>) -> Result<Self, Failure> {
        inputs.check_names()?;
        inputs.check_runtime()?;
        Ok(Self {
            image: inputs.choose_image()?,
            ports: Ports::of(inputs.spec)?,
            replica_range: ReplicaRange::of(inputs.spec.autoscaling.as_deref())?,
            store: None,
            inputs,
        })
    }

    pub(super) fn with_uid(self, uid: &'a str) -> Self {
        Self { inputs: Inputs { uid, ..self.inputs }, ..self }
    }

    /// A server without a CompoundAINim has nothing to do with the store.
    pub fn with_store(self, store: &'a StoreIdentity) -> Self {
        Self { store: self.nim.map(|_| store), ..self }
    }
}

impl<'a> Inputs<'a> {
    pub fn is_on(&self, switch: Switch) -> bool {
        self.spec.annotations.get(switch.key()).is_some_and(|value| value == "true")
    }

    /// Whether the debug twin takes its share of ordinary traffic too.
    pub(super) fn is_sharing(&self) -> bool {
        self.is_on(Switch::Stealing) && self.is_on(Switch::Sharing)
    }

    pub(super) fn is_generic(&self) -> bool {
        self.spec.runtime == Some(Runtime::Generic)
    }

    pub fn tracks(&self) -> &'static [Track] {
        if self.is_on(Switch::Stealing) { &Track::ALL } else { &[Track::Production] }
    }

    /// `spec.replicas`, if it is in force.
    pub fn fixed_replicas(&self) -> Option<i32> {
        self.spec.replicas.filter(|_| !self.spec.autoscaling.as_ref().is_some_and(|it| it.enabled))
    }

    /// The repository and version of the packaged graph.
    pub fn tag(&self) -> Option<(&'a str, &'a str)> {
        self.nim.map(|nim| nim.tag.split_once(':').unwrap_or((&nim.tag, "")))
    }

    pub fn claim_name(&self) -> Option<&'a str> {
        self.spec.pvc.as_ref().map(|pvc| or(&pvc.name, self.name))
    }

    pub(super) fn extra_pod(&self) -> Option<&'a ServerPodSpec> {
        self.spec.extra_pod_spec.as_deref()
    }

    pub(super) fn overrides(&self) -> Option<&'a MainContainer> {
        self.extra_pod()?.main_container.as_deref()
    }

    /// The exporter, if it is on.
    pub(super) fn exporter(&self) -> Option<&'a MonitorExporter> {
        self.spec.monitor_exporter.as_deref().filter(|exporter| exporter.enabled)
    }

    fn choose_image(&self) -> Result<&'a str, Failure> {
        match (self.overrides().map_or("", |main| &main.image), self.nim) {
            ("", Some(nim)) => Ok(&nim.image),
            ("", None) => Err(fault::invalid(
                "spec.compoundAINim",
                "",
                "is empty; set it or spec.extraPodSpec.mainContainer.image",
            )),
            (image, _) => Ok(image),
        }
    }

    fn check_names(&self) -> Result<(), Failure> {
        if !names::is_service_name(self.name) {
            let problem =
                "cannot name a Service: use at most 63 lower-case letters, digits and '-', starting with a letter";
            return Err(fault::invalid("metadata.name", self.name, problem));
        }
        if self.is_on(Switch::Stealing) && !names::is_service_name(&Track::Debug.service_name(self.name)) {
            let problem =
                format!("is too long for the debug twin of {}: use at most 61 characters", Switch::Stealing.key());
            return Err(fault::invalid("metadata.name", self.name, problem));
        }
        match self.claim_name() {
            Some(claim) if !names::is_dns_subdomain(claim) => {
                Err(fault::invalid("spec.pvc.name", claim, "is not a valid object name"))
            }
            _ => Ok(()),
        }
    }

    fn check_runtime(&self) -> Result<(), Failure> {
        const PROBLEM: &str = "cannot be used with spec.runtime Generic";
        if !self.is_generic() {
            Ok(())
        } else if self.is_on(Switch::Stealing) {
            Err(Switch::Stealing.refused(PROBLEM))
        } else if self.exporter().is_some() {
            Err(fault::invalid("spec.monitorExporter.enabled", true, PROBLEM))
        } else if !self.spec.service_name.is_empty() {
            Err(fault::invalid("spec.serviceName", &self.spec.service_name, PROBLEM))
        } else if let Some(service) = self.spec.external_services.keys().next() {
            Err(fault::invalid("spec.externalServices", service, PROBLEM))
        } else {
            Ok(())
        }
    }
}
