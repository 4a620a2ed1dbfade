//! The public items of release 0.1.0. Code written against that release must keep compiling, so this file must too.
//! Compiling it is the test. Never edit a line to match a change: add a forwarder instead.
#![allow(unused, deprecated, clippy::all, reason = "nothing here runs")]

#[rustfmt::skip]
mod names {
    use binder::agent::run;
    use binder::api::{crds, BindRequestSpec, ReceivedGpu, ClaimAllocation, ExtendedAllocation, NumaZone,
        BindRequestStatus, BindRequest};
    use binder::main;
}

#[rustfmt::skip]
fn fields_and_variants() {
    use binder::*;
    |api::BindRequestSpec { pod_name, selected_node, received_resource_type, received_gpu, selected_gpu_groups,
        resource_claim_allocations, extended_resource_claim_allocation, predicted_numa_zones, backoff_limit, .. }| ();
    |api::ReceivedGpu { count, portion, .. }| ();
    |api::ClaimAllocation { name, allocation, .. }| ();
    |api::ExtendedAllocation { allocation, device_requests, container_mappings, .. }| ();
    |api::NumaZone { zone, amount, .. }| ();
    |api::BindRequestStatus { phase, reason, failed_attempts, .. }| ();
}

#[rustfmt::skip]
mod signatures {
    use {binder::*, anyhow::Result, serde_json::Value, std::process::ExitCode};

    async fn agent_run() -> Result<()> { agent::run().await }
    fn api_crds() -> Vec<Value> { api::crds() }
    fn entry() -> ExitCode { binder::main() }
}
