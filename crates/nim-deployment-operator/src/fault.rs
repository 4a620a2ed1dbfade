//! The reasons for which `Available` is False whatever the pods do, each in words that say what to do.

use std::fmt::Display;

use controller_core::{Failure, Key};

pub const WAITING_FOR_DOMAIN: &str = "WaitingForDomain";
pub const NIM_NOT_FOUND: &str = "NimNotFound";
pub const INVALID_SPEC: &str = "InvalidSpec";

/// Names the field and quotes its value.
pub fn invalid(field: impl Display, value: impl Display, problem: impl Display) -> Failure {
    Failure::invalid(INVALID_SPEC, format_args!("{field}: {:?} {problem}", value.to_string()))
}

pub fn privilege_not_allowed(asked: &str) -> Failure {
    let remedy = "which needs ALLOW_PRIVILEGED_WORKLOADS=true in the operator's environment";
    Failure::invalid("PrivilegeNotAllowed", format_args!("the pod asks for {asked}, {remedy}"))
}

/// `build` is what the CompoundAINimRequest says went wrong.
pub fn nim_not_found(name: &str, build: Option<&str>) -> Failure {
    let build = build.map(|why| format!("; its CompoundAINimRequest reports: {why}")).unwrap_or_default();
    Failure::waiting(NIM_NOT_FOUND, format_args!("CompoundAINim {name:?} does not exist{build}"))
}

pub fn network_config_invalid(config_map: &Key, key: &str, problem: impl Display) -> Failure {
    Failure::waiting("NetworkConfigInvalid", format_args!("ConfigMap {config_map}: {key} {problem}"))
}

pub fn waiting_for_domain(config_map: &Key, probe: &Key) -> Failure {
    let remedy = format_args!("set it or spec.ingress.hostSuffix, or wait until Ingress {probe} has an address");
    Failure::waiting(WAITING_FOR_DOMAIN, format_args!("ConfigMap {config_map} has no domain-suffix: {remedy}"))
}

pub fn claim_not_found(name: &str) -> Failure {
    let message = format_args!("PersistentVolumeClaim {name:?} does not exist: create it, or set spec.pvc.create");
    Failure::waiting("PVCNotFound", message)
}
