//! The claim that holds the base models.

use controller_core::{
    Failure, Kind, Object,
    operator::{Live, VolumeClaim, Wanted},
    quantity::Amount,
    sync::Child,
};
use k8s_openapi::{
    api::core::v1::{PersistentVolumeClaim, PersistentVolumeClaimSpec, VolumeResourceRequirements},
    apimachinery::pkg::apis::meta::v1::ObjectMeta,
};

use super::{Customizer, Sources, given};
use crate::reason;

pub const KIND: Kind = Kind::of::<PersistentVolumeClaim>();

pub fn name(customizer: &Customizer) -> String {
    name_or_default(customizer.spec.training_config.model_pvc.name.as_deref(), customizer.name())
}

fn name_or_default(given: Option<&str>, resource: &str) -> String {
    given.filter(|name| !name.is_empty()).map_or_else(|| format!("{resource}-pvc"), str::to_owned)
}

/// Reads two fields and no more, so that it works whatever else is wrong with the spec.
pub fn named_in(resource: &Object) -> Option<VolumeClaim> {
    let spec = resource.field("spec");
    let settings = spec.pointer("/trainingConfig/modelPVC")?;
    let name = name_or_default(settings["name"].as_str(), resource.meta.key.name());
    Some(VolumeClaim { name, create: settings["create"] == true })
}

/// An existing claim is used as it is. A missing one is made only once the other inputs are in order.
pub fn wanted(sources: &Sources, live: &Live) -> Result<Wanted, Failure> {
    sources.inputs()?;
    Ok(if live.own().is_some() { Wanted::Unchanged } else { render(&sources.customizer)?.into() })
}

fn render(customizer: &Customizer) -> Result<Child, Failure> {
    let (settings, name) = (&customizer.spec.training_config.model_pvc, name(customizer));
    let fault = |fault: &str| {
        Failure::waiting(
            reason::CLAIM,
            format!("{KIND} {name} does not exist, and spec.trainingConfig.modelPVC.{fault}"),
        )
    };
    if settings.create != Some(true) {
        return Err(fault("create is not true"));
    }
    let size = given(&settings.size).ok_or_else(|| fault("size is not set"))?;
    let size: Amount = size.parse().map_err(|error| fault(&format!("size is wrong: {error}")))?;
    let access_mode = given(&settings.volume_access_mode).ok_or_else(|| fault("volumeAccessMode is not set"))?;
    Ok(Child::new(&PersistentVolumeClaim {
        metadata: ObjectMeta {
            name: Some(name),
            ..customizer.metadata(settings.annotations.clone().unwrap_or_default())
        },
        spec: Some(PersistentVolumeClaimSpec {
            access_modes: Some(vec![access_mode]),
            resources: Some(VolumeResourceRequirements {
                requests: Some([("storage".into(), size.into())].into()),
                limits: None,
            }),
            storage_class_name: given(&settings.storage_class),
            ..Default::default()
        }),
        status: None,
    }))
}
