//! `dynamicresources`: writes the scheduler's device allocations to the pod's ResourceClaims.

mod edits;
mod extended;

use std::time::Duration;

use anyhow::{Context as _, Result, bail, ensure};
use controller_core::{Api, ApiError, Key, Kind, Patch, Process};
use futures::future::BoxFuture;
use serde_json::{Value, json};

use self::extended::Owners;
use super::Plugin;
use super::selector::{Term, node_labels};
use crate::api::{ClaimAllocation, ExtendedAllocation};
use crate::attempt::Attempt;
use crate::view::{Id, Needs, Open};

const VERSIONS: [Kind; 3] = [
    Kind::new("resource.k8s.io/v1", "ResourceClaim", "resourceclaims"),
    Kind::new("resource.k8s.io/v1beta2", "ResourceClaim", "resourceclaims"),
    Kind::new("resource.k8s.io/v1beta1", "ResourceClaim", "resourceclaims"),
];

pub(super) struct DynamicResources {
    timeout: Duration,
    /// Forgotten after any failure, since an upgrade of the cluster can take a version away.
    served: parking_lot::Mutex<Option<Kind>>,
    owners: Owners,
}

/// The claims of one pod's namespace.
struct Claims<'a> {
    api: &'a Api,
    kind: Kind,
    pod: &'a Id,
    node: &'a str,
    owners: &'a Owners,
}

impl DynamicResources {
    pub fn new(process: &Process, timeout: Duration) -> Self {
        Self { timeout, served: parking_lot::Mutex::default(), owners: Owners::new(process) }
    }

    async fn kind(&self, api: &Api) -> Result<Option<Kind>> {
        if let Some(kind) = *self.served.lock() {
            return Ok(Some(kind));
        }
        let kind = api.first_served(&VERSIONS).await.context("cannot discover resource.k8s.io")?;
        *self.served.lock() = kind;
        Ok(kind)
    }

    async fn allocate_all(&self, attempt: &mut Attempt) -> Result<()> {
        let Attempt { ctx, request, open, pod, needs, allocated_claims, .. } = attempt;
        let kind = self.kind(&ctx.api).await?.context("the cluster serves no ResourceClaims (resource.k8s.io)")?;
        let claims = Claims { api: &ctx.api, kind, pod: &pod.id, node: &request.node, owners: &self.owners };
        for (name, allocation) in wanted(open, needs)? {
            claims
                .allocate(name, allocation, allocated_claims)
                .await
                .with_context(|| format!("ResourceClaim {name}"))?;
        }
        if let Some(extended) = &open.spec.extended_resource_claim_allocation {
            let name = claims.find_or_create_extended(extended).await.context("the claim for extended resources")?;
            let allocated = claims.allocate(&name, Some(extended_allocation(extended)?), allocated_claims).await;
            allocated.with_context(|| format!("ResourceClaim {name}"))?;
            let status = json!({"resourceClaimName": name, "requestMappings": extended.container_mappings});
            claims.tell_pod(status).await.context("cannot set the pod's status.extendedResourceClaimStatus")?;
        }
        Ok(())
    }

    async fn undo_all(&self, attempt: &Attempt) -> Result<()> {
        let (ctx, spec) = (&attempt.ctx, &attempt.open.spec);
        let Some(kind) = self.kind(&ctx.api).await? else { return Ok(()) };
        let claims =
            Claims { api: &ctx.api, kind, pod: &attempt.pod.id, node: &attempt.request.node, owners: &self.owners };
        let mut result = Ok(());
        for name in attempt.needs.device_claims.iter().filter_map(|(_, claim)| claim.as_ref()) {
            let released = claims.release(name, attempt.allocated_claims.contains(name)).await;
            result = result.and(released.with_context(|| format!("cannot release ResourceClaim {name}")));
        }
        if spec.extended_resource_claim_allocation.is_some() {
            result =
                result.and(claims.remove_extended().await.context("cannot remove the claim for extended resources"));
        }
        result
    }
}

fn applies(request: &Open, pod: &Needs) -> bool {
    !pod.device_claims.is_empty() || request.spec.extended_resource_claim_allocation.is_some()
}

/// The name of each of the pod's claims, with its allocation if the request has one.
fn wanted<'a>(request: &'a Open, pod: &'a Needs) -> Result<Vec<(&'a str, Option<&'a Value>)>> {
    let entries = &request.spec.resource_claim_allocations;
    let given = entries.iter().map(|entry| resolve(entry, pod).map(|(name, allocation)| (name, Some(allocation))));
    // The kubelet starts no pod with a claim that is not reserved for it, whether or not the request mentions it.
    let others = pod.device_claims.iter().filter(|(name, _)| !entries.iter().any(|entry| entry.name == *name));
    given.chain(others.map(|(name, claim)| Ok((claim_name(name, claim)?, None)))).collect()
}

fn claim_name<'a>(entry: &str, claim: &'a Option<String>) -> Result<&'a str> {
    claim.as_deref().with_context(|| format!("the pod's status.resourceClaimStatuses has no claim for {entry:?}"))
}

/// The name of an entry's claim, and its allocation.
fn resolve<'a>(entry: &'a ClaimAllocation, pod: &'a Needs) -> Result<(&'a str, &'a Value)> {
    let name = &entry.name;
    let allocation = entry.allocation.as_ref();
    let allocation =
        allocation.with_context(|| format!("spec.resourceClaimAllocations: {name:?} has no allocation"))?;
    let found = pod.device_claims.iter().find(|(own, _)| own == name);
    let (_, claim) = found.with_context(|| format!("the pod's spec.resourceClaims has no entry {name:?}"))?;
    Ok((claim_name(name, claim)?, allocation))
}

fn extended_allocation(extended: &ExtendedAllocation) -> Result<&Value> {
    extended.allocation.as_ref().context("spec.extendedResourceClaimAllocation has no allocation")
}

impl Plugin for DynamicResources {
    fn name(&self) -> &'static str {
        "dynamicresources"
    }

    fn check(&self, request: &Open, pod: &Needs) -> Result<()> {
        if applies(request, pod) {
            wanted(request, pod)?;
            request.spec.extended_resource_claim_allocation.as_ref().map(extended_allocation).transpose()?;
        }
        Ok(())
    }

    fn prepare<'a>(&'a self, attempt: &'a mut Attempt) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            if !applies(&attempt.open, &attempt.needs) {
                return Ok(());
            }
            let result = tokio::time::timeout(self.timeout, Box::pin(self.allocate_all(attempt))).await;
            let result =
                result.unwrap_or_else(|_| bail!("timed out after {:?} on the pod's ResourceClaims", self.timeout));
            result.inspect_err(|_| *self.served.lock() = None)
        })
    }

    fn undo<'a>(&'a self, attempt: &'a Attempt) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            if !applies(&attempt.open, &attempt.needs) {
                return Ok(());
            }
            tokio::time::timeout(self.timeout, self.undo_all(attempt))
                .await
                .context("cannot release the ResourceClaims")?
        })
    }
}

impl Claims<'_> {
    fn key(&self, name: &str) -> Key {
        Key::new(&self.pod.namespace, name)
    }

    async fn get(&self, name: &str) -> Result<Option<Value>, ApiError> {
        Ok(self.api.get(self.kind, &self.key(name)).await?.map(|claim| claim.value()))
    }

    /// Applies a patch, if there is one, and updates `claim`. `false` means that it has changed or gone: read it again.
    async fn apply(
        &self,
        claim: &mut Value,
        subresource: &'static str,
        patch: Option<Value>,
    ) -> Result<bool, ApiError> {
        let Some(patch) = patch else { return Ok(true) };
        let key = self.key(claim["metadata"]["name"].as_str().unwrap_or_default());
        match self.api.patch(self.kind, &key, subresource, Patch::Merge, &patch).await {
            Ok(reply) => *claim = reply.value(),
            Err(error) if error.is_conflict() || error.is_not_found() => return Ok(false),
            Err(error) => return Err(error),
        }
        Ok(true)
    }

    /// An allocation that the scheduler did not know of may be of another node's devices.
    async fn check_reachable(&self, existing: &Value, planned: &Value) -> Result<()> {
        let selector = &existing["nodeSelector"];
        if selector.is_null() || *selector == planned["nodeSelector"] {
            return Ok(());
        }
        let terms: Vec<Term> = serde_json::from_value(selector["nodeSelectorTerms"].clone())?;
        let labels = node_labels(self.api, self.node).await?;
        let reachable = terms.iter().any(|term| term.selects(self.node, &labels));
        ensure!(reachable, "it is already allocated, to devices that node {} cannot reach", self.node);
        Ok(())
    }

    async fn allocate(&self, name: &str, allocation: Option<&Value>, allocated: &mut Vec<String>) -> Result<()> {
        let allocation = allocation.unwrap_or(&Value::Null);
        loop {
            let mut claim = self.get(name).await?.context("not found")?;
            allocated.retain(|other| other != name || edits::is_reserved_for(&claim, self.pod));
            if edits::is_allocated(&claim) {
                self.check_reachable(&claim["status"]["allocation"], allocation).await?;
            } else {
                ensure!(!allocation.is_null(), "it is not allocated, and the request has no allocation for it");
                ensure!(claim["metadata"]["deletionTimestamp"].is_null(), "it is being deleted");
                allocated.push(name.into());
                let protect = edits::protect(&claim, true);
                if !self.apply(&mut claim, "", protect).await? {
                    continue;
                }
            }
            let reserve = edits::reserve(&claim, self.pod, allocation);
            if self.apply(&mut claim, "status", reserve).await? {
                return Ok(());
            }
        }
    }

    /// Takes the pod out of a claim. `tried` says that the allocation, or just the finalizer, is this attempt's.
    async fn release(&self, name: &str, mut tried: bool) -> Result<(), ApiError> {
        while let Some(mut claim) = self.get(name).await? {
            tried |= edits::is_reserved_for(&claim, self.pod) && edits::is_allocated_by_us(&claim);
            let unreserve = edits::unreserve(&claim, self.pod, tried);
            if self.apply(&mut claim, "status", unreserve).await? {
                let unprotect = edits::protect(&claim, false).filter(|_| tried && !edits::is_allocated(&claim));
                if self.apply(&mut claim, "", unprotect).await? {
                    break;
                }
            }
        }
        Ok(())
    }
}
