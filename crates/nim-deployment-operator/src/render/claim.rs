//! The PersistentVolumeClaim, and its place in the pod.

use controller_core::operator::{Live, VolumeClaim, Wanted};
use controller_core::sync::Child;
use controller_core::{Failure, Object};
use k8s_openapi::api::core::v1::{
    PersistentVolumeClaim, PersistentVolumeClaimSpec, PersistentVolumeClaimVolumeSource, Volume, VolumeMount,
    VolumeResourceRequirements,
};

use super::{Server, Sources, envoy, metadata, names, or, resources, text};
use crate::fault;

/// Reads two fields and no more, so that it works whatever else is wrong with the spec.
pub fn named_in(resource: &Object) -> Option<VolumeClaim> {
    let spec = resource.field("spec");
    let pvc = spec.get("pvc").filter(|pvc| pvc.is_object())?;
    let name = or(pvc["name"].as_str().unwrap_or_default(), resource.meta.key.name());
    Some(VolumeClaim { name: name.into(), create: pvc["create"] == true })
}

/// An existing claim is used as it is, so the fields that describe a new one matter only while it is missing.
pub fn wanted(sources: &Sources, live: &Live) -> Result<Wanted, Failure> {
    let server = sources.server()?;
    let name = server.claim_name().unwrap_or_default();
    let claim = match live.own() {
        None => claim(&server)?.ok_or_else(|| fault::claim_not_found(name))?,
        // The labels of one that we made follow the server's.
        Some(_) if server.spec.pvc.as_ref().is_some_and(|pvc| pvc.create) => {
            PersistentVolumeClaim { metadata: metadata::labelled(&server, name), ..Default::default() }
        }
        Some(_) => return Ok(Wanted::Unchanged),
    };
    Ok(Child::new(&claim).into())
}

/// The claim to create, for when the named one is missing. `None` unless the spec asks for that.
pub fn claim(server: &Server) -> Result<Option<PersistentVolumeClaim>, Failure> {
    let Some((pvc, name)) = server.spec.pvc.as_ref().filter(|pvc| pvc.create).zip(server.claim_name()) else {
        return Ok(None);
    };
    // Go clients write an absent size as "0".
    let size = pvc.size.clone().unwrap_or_default();
    if size.0.is_empty() || resources::amount("spec.pvc.size", &size.0)?.is_zero() {
        return Err(fault::invalid("spec.pvc.size", size.0, "is no size for a claim; spec.pvc.create needs one"));
    }
    Ok(Some(PersistentVolumeClaim {
        metadata: metadata::labelled(server, name),
        spec: Some(PersistentVolumeClaimSpec {
            access_modes: Some(vec![or(&pvc.volume_access_mode, "ReadWriteOnce").into()]),
            storage_class_name: text(&pvc.storage_class),
            resources: Some(VolumeResourceRequirements {
                requests: Some([("storage".into(), size)].into()),
                limits: None,
            }),
            ..Default::default()
        }),
        status: None,
    }))
}

pub fn volume(server: &Server) -> Option<(Volume, VolumeMount)> {
    let (pvc, claim) = server.spec.pvc.as_ref().zip(server.claim_name())?;
    let usable = names::is_dns_label(claim) && ![resources::SHARED_MEMORY, envoy::VOLUME].contains(&claim);
    let name = if usable { claim } else { "pvc" };
    let source = PersistentVolumeClaimVolumeSource { claim_name: claim.into(), read_only: None };
    Some((
        Volume { name: name.into(), persistent_volume_claim: Some(source), ..Default::default() },
        VolumeMount { name: name.into(), mount_path: or(&pvc.mount_point, "/pvc").into(), ..Default::default() },
    ))
}
