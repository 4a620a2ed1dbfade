//! Requests and limits, and the shared memory that follows from them.

use std::collections::BTreeMap;

use controller_core::Failure;
use controller_core::quantity::Amount;
use k8s_openapi::api::core::v1::{EmptyDirVolumeSource, ResourceRequirements, Volume, VolumeMount};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;

use super::{Server, list, map};
use crate::api::ResourceAmounts;
use crate::fault;

pub const SHARED_MEMORY: &str = "shared-memory";
const GPU: &str = "nvidia.com/gpu";

const SERVER: Size = Size { cpu: ("300m", "500m"), memory: ("500Mi", "1Gi") };
const PROXY: Size = Size { cpu: ("100m", "300m"), memory: ("200Mi", "1000Mi") };

/// A container's built-in resources, each as a request and a limit.
pub struct Size {
    pub cpu: (&'static str, &'static str),
    pub memory: (&'static str, &'static str),
}

impl Size {
    pub fn fixed(&self) -> ResourceRequirements {
        let side = |cpu: &str, memory: &str| {
            Some([("cpu".into(), Quantity(cpu.into())), ("memory".into(), Quantity(memory.into()))].into())
        };
        ResourceRequirements {
            requests: side(self.cpu.0, self.memory.0),
            limits: side(self.cpu.1, self.memory.1),
            claims: None,
        }
    }
}

/// The requests or the limits that a user gave, each with the field that it came from.
#[derive(Default)]
struct Given(BTreeMap<String, (String, Amount)>);

impl Given {
    fn add(&mut self, resource: &str, field: String, text: &str) -> Result<(), Failure> {
        let value = amount(&field, text)?;
        self.0.insert(resource.into(), (field, value));
        Ok(())
    }

    fn get(&self, resource: &str) -> Option<Amount> {
        self.0.get(resource).map(|(_, amount)| *amount)
    }

    fn of_server(side: &str, amounts: Option<&ResourceAmounts>) -> Result<Self, Failure> {
        let mut given = Self::default();
        let Some(ResourceAmounts { cpu, memory, gpu, custom }) = amounts else { return Ok(given) };
        for (resource, field, text) in [("cpu", "cpu", cpu), ("memory", "memory", memory), (GPU, "gpu", gpu)] {
            if !text.is_empty() {
                given.add(resource, format!("spec.resources.{side}.{field}"), text)?;
            }
        }
        for (resource, text) in custom {
            given.add(resource, format!("spec.resources.{side}.custom[{resource}]"), text)?;
        }
        Ok(given)
    }

    fn of_proxy(side: &str, server: &Server) -> Result<Self, Failure> {
        let mut given = Self::default();
        for resource in ["cpu", "memory"] {
            let key = format!("yatai.ai/proxy-sidecar-resources-{side}-{resource}");
            if let Some(text) = server.spec.annotations.get(&key).filter(|text| !text.is_empty()) {
                given.add(resource, format!("spec.annotations[{key}]"), text)?;
            }
        }
        Ok(given)
    }

    fn check_within(&self, limits: &Self) -> Result<(), Failure> {
        for (resource, (field, request)) in &self.0 {
            if let Some((limit_field, limit)) = limits.0.get(resource).filter(|(_, limit)| limit < request) {
                return Err(fault::invalid(field, request, format_args!("is above {limit_field}, which is {limit}")));
            }
        }
        Ok(())
    }

    fn quantities(&self) -> BTreeMap<String, Quantity> {
        self.0.iter().map(|(resource, (_, amount))| (resource.clone(), (*amount).into())).collect()
    }
}

pub fn amount(field: &str, text: &str) -> Result<Amount, Failure> {
    match text.parse::<Amount>() {
        Ok(amount) if amount.is_negative() => Err(fault::invalid(field, text, "is negative")),
        Ok(amount) => Ok(amount),
        Err(error) => Err(Failure::invalid(fault::INVALID_SPEC, format_args!("{field}: {error}"))),
    }
}

pub fn of_server(server: &Server) -> Result<ResourceRequirements, Failure> {
    let given = server.spec.resources.as_deref().cloned().unwrap_or_default();
    let mut requests = Given::of_server("requests", given.requests.as_ref())?;
    let mut limits = Given::of_server("limits", given.limits.as_ref())?;
    requests.check_within(&limits)?;
    // Kubernetes takes GPUs as a limit. A request that is spelt out under `custom` stays as well.
    if let Some(gpus) = requests.0.get(GPU) {
        limits.0.entry(GPU.into()).or_insert_with(|| gpus.clone());
    }
    if !given.requests.is_some_and(|requests| requests.custom.contains_key(GPU)) {
        requests.0.remove(GPU);
    }

    let of_pod = server.extra_pod().map_or(&[][..], |pod| &pod.resource_claims);
    if let Some(unknown) = given.claims.iter().find(|claim| !of_pod.iter().any(|it| it.name == claim.name)) {
        return Err(fault::invalid(
            "spec.resources.claims",
            &unknown.name,
            "is not in spec.extraPodSpec.resourceClaims",
        ));
    }
    let defaults = (!server.is_generic()).then_some(&SERVER);
    Ok(ResourceRequirements { claims: list(given.claims), ..with_defaults(&requests, &limits, defaults)? })
}

pub fn of_proxy(server: &Server) -> Result<ResourceRequirements, Failure> {
    let (requests, limits) = (Given::of_proxy("requests", server)?, Given::of_proxy("limits", server)?);
    requests.check_within(&limits)?;
    with_defaults(&requests, &limits, Some(&PROXY))
}

/// A default never contradicts a given value: it moves to meet it.
fn with_defaults(requests: &Given, limits: &Given, defaults: Option<&Size>) -> Result<ResourceRequirements, Failure> {
    let (mut all_requests, mut all_limits) = (requests.quantities(), limits.quantities());
    for (resource, (low, high)) in defaults.into_iter().flat_map(|size| [("cpu", size.cpu), ("memory", size.memory)]) {
        let (low, high) = (amount(resource, low)?, amount(resource, high)?);
        let request = limits.get(resource).map_or(low, |limit| low.min(limit));
        let limit = requests.get(resource).map_or(high, |request| high.max(request));
        all_requests.entry(resource.into()).or_insert_with(|| request.into());
        all_limits.entry(resource.into()).or_insert_with(|| limit.into());
    }
    Ok(ResourceRequirements { requests: map(all_requests), limits: map(all_limits), claims: None })
}

pub fn shared_memory(
    server: &Server,
    resources: &ResourceRequirements,
) -> Result<Option<(Volume, VolumeMount)>, Failure> {
    let given = server.spec.shared_memory.clone().unwrap_or_default();
    if given.disabled {
        return Ok(None);
    }
    let memory_limit = resources.limits.as_ref().and_then(|limits| Amount::try_from(limits.get("memory")?).ok());
    let size = match (given.size, memory_limit) {
        (Some(size), _) => amount("spec.sharedMemory.size", &size.0)?,
        (None, Some(limit)) if limit.is_zero() => Amount::from_bytes(64 << 20),
        (None, Some(limit)) => limit.half(),
        (None, None) => Amount::from_bytes(8 << 30),
    };
    let source = EmptyDirVolumeSource { medium: Some("Memory".into()), size_limit: Some(size.into()) };
    Ok(Some((
        Volume { name: SHARED_MEMORY.into(), empty_dir: Some(source), ..Default::default() },
        VolumeMount { name: SHARED_MEMORY.into(), mount_path: "/dev/shm".into(), ..Default::default() },
    )))
}
