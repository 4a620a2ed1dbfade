//! The public items of release 0.1.0. Code written against that release must keep compiling, so this file must too.
//! Compiling it is the test. Never edit a line to match a change: add a forwarder instead.
#![allow(unused, deprecated, clippy::all, reason = "nothing here runs")]

#[rustfmt::skip]
mod names {
    use compute_domain_controller::api::{ComputeDomainClique, CliqueDaemon, ComputeDomainSpec, Channel,
        TemplateName, AllocationMode, ComputeDomainStatus, DomainNode, Readiness, ComputeDomain, API_VERSION,
        DOMAIN_LABEL, FINALIZER, TARGET_LABEL, DOMAIN, CLIQUE, crds};
    use compute_domain_controller::main;
}

#[rustfmt::skip]
fn fields_and_variants() {
    use compute_domain_controller::*;
    |api::ComputeDomainClique { metadata, daemons, .. }| ();
    |api::CliqueDaemon { node_name, ip_address, clique_id, index, status, .. }| ();
    |api::ComputeDomainSpec { num_nodes, channel, .. }| ();
    |api::Channel { resource_claim_template, allocation_mode, .. }| ();
    |api::TemplateName { name, .. }| ();
    |api::ComputeDomainStatus { status, nodes, conditions, unknown, .. }| ();
    |api::DomainNode { name, ip_address, clique_id, index, status, unknown, .. }| ();
    { use api::AllocationMode::{All, Single}; }
    { use api::Readiness::{Ready, NotReady}; }
}

#[rustfmt::skip]
mod signatures {
    use {compute_domain_controller::*, anyhow::Result, serde_json::Value, std::process::ExitCode};

    fn api_crds() -> Vec<serde_json::Value> { api::crds() }
    fn entry() -> ExitCode { compute_domain_controller::main() }
}
