//! compute-domain-controller's cases: a new domain that no node has joined.

use anyhow::Result;
use e2e::{Cluster, name_of, namespace_of, uid_of};
use serde_json::Value;

use super::case::{Case, snapshot, subject};
use super::objects::{self, Allowance, Outcome, added, remove, replace};
use crate::documents;

const ALLOWED: [Allowance; 1] =
    [Allowance { kind: "ComputeDomain", path: "status.conditions", accepts: added, reason: "a domain has conditions" }];

pub async fn check(case: Case) -> Result<Outcome> {
    let cluster = Cluster::lease().await;
    let flags = documents::text(&case.folder.join("flags.txt"))?;
    let flags: Vec<_> = flags.lines().collect();
    let controller = case.launch(&cluster).args(&flags).start().await;

    let input = case.input()?;
    let recorded_domain = subject(&input, "ComputeDomain")?;
    let mut domain = recorded_domain.clone();
    remove(&mut domain, "/metadata/uid");
    let domain = cluster.create(&domain).await;
    let has_status = |domain: &Value| domain["status"]["status"].is_string();
    cluster.wait_for("ComputeDomain", namespace_of(&domain), name_of(&domain), "a status", has_status).await;
    controller.settle().await;

    let mut ours = Vec::new();
    for mut object in snapshot(&cluster, &["ComputeDomain", "DaemonSet", "ResourceClaimTemplate"], "").await {
        if object["kind"] == "DaemonSet" {
            remove(&mut object, "/status");
            remove(&mut object, "/metadata/annotations/deprecated.daemonset.template.generation");
        }
        ours.push(replace(&object, uid_of(&domain), uid_of(recorded_domain))?);
    }
    Ok(objects::compare(&ours, &case.recorded()?, &ALLOWED))
}
