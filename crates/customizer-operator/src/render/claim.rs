//! The claim that holds the base models.

use controller_core::{Failure, Kind, quantity::Amount, sync::Child};
use k8s_openapi::{
    api::core::v1::{PersistentVolumeClaim, PersistentVolumeClaimSpec, VolumeResourceRequirements},
    apimachinery::pkg::apis::meta::v1::ObjectMeta,
};

use super::{Customizer, given};
use crate::status::reason;

pub const KIND: Kind = Kind::of::<PersistentVolumeClaim>();

pub fn name(customizer: &Customizer) -> String {
    given(&customizer.spec.training_config.model_pvc.name).unwrap_or_else(|| format!("{}-pvc", customizer.name()))
}

/// The claim's name, if the spec asks us to make it.
pub fn to_create(customizer: &Customizer) -> Option<String> {
    (customizer.spec.training_config.model_pvc.create == Some(true)).then(|| name(customizer))
}

/// The claim to make when there is none. Size and access mode are needed only then.
pub fn render(customizer: &Customizer) -> Result<Child, Failure> {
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
