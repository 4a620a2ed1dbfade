//! Gathers the objects that a decision about volumes needs, from caches or live.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context as _, Result};
use controller_core::{Cache, Cached, Key, Kind, Process, Selection, Watch};
use k8s_openapi::api::core::v1::{PersistentVolume, PersistentVolumeClaim};
use k8s_openapi::api::storage::v1::{CSIDriver, CSIStorageCapacity, StorageClass};

use super::choose::{Choice, Storage};
use super::objects::{Capacity, Claim, Class, Driver, Volume};
use crate::context::{Context, view};
use crate::signals::{Signals, Topic};

pub(super) const CLAIM: Kind = Kind::of::<PersistentVolumeClaim>();
pub(super) const VOLUME: Kind = Kind::of::<PersistentVolume>();

pub(super) struct Caches {
    pub claims: Cache<Claim>,
    pub volumes: Cache<Volume>,
    classes: Cache<Class>,
    drivers: Cache<Driver>,
    capacities: Cache<Capacity>,
}

impl Caches {
    pub fn start(process: &Process, signals: &Signals) -> Self {
        let watch = |kind| Watch::new(kind).optional();
        let (on_claim, on_volume) = (signals.clone(), signals.clone());
        Self {
            claims: Cache::start(process, watch(CLAIM), move |key, _, _| {
                on_claim.raise(&Topic::VolumeClaim(key.clone()))
            }),
            volumes: Cache::start(process, watch(VOLUME), move |_, _, _| on_volume.raise(&Topic::Volumes)),
            classes: Cache::start(process, watch(Kind::of::<StorageClass>()), |_, _, _| {}),
            drivers: Cache::start(process, watch(Kind::of::<CSIDriver>()), |_, _, _| {}),
            capacities: Cache::start(process, watch(Kind::of::<CSIStorageCapacity>()), |_, _, _| {}),
        }
    }

    pub fn are_synced(&self) -> bool {
        self.claims.is_current()
            && self.volumes.is_current()
            && self.classes.is_current()
            && self.drivers.is_current()
            && self.capacities.is_current()
    }

    /// The chosen claims and volumes as the caches have them now.
    pub fn progress(&self, choices: &[Choice]) -> Storage {
        let claims: Vec<_> = choices.iter().filter_map(|choice| self.claims.get(&choice.claim.id.key())).collect();
        let volumes = volume_keys(&claims, choices).iter().filter_map(|key| self.volumes.get(key)).collect();
        Storage { claims, volumes, ..Storage::default() }
    }
}

fn volume_keys(claims: &[Arc<Claim>], choices: &[Choice]) -> BTreeSet<Key> {
    let bound = claims.iter().filter(|claim| !claim.volume.is_empty()).map(|claim| Key::cluster(&claim.volume));
    bound.chain(choices.iter().flat_map(|choice| &choice.volume).map(|volume| volume.id.key())).collect()
}

pub(super) struct Source<'a> {
    pub ctx: &'a Context,
    pub caches: &'a Caches,
    pub live: bool,
}

impl Source<'_> {
    /// The named claims, the volumes that they point to, and the chosen ones.
    pub async fn claims_and_volumes(&self, claims: &[Key], choices: &[Choice]) -> Result<Storage> {
        let claims = self.named(&self.caches.claims, claims.iter().cloned().collect()).await?;
        let volumes = self.named(&self.caches.volumes, volume_keys(&claims, choices)).await?;
        Ok(Storage { claims, volumes, ..Storage::default() })
    }

    /// Also all that the classes of the unbound claims have to offer.
    pub async fn for_planning(&self, claims: &[Key]) -> Result<Storage> {
        let mut storage = self.claims_and_volumes(claims, &[]).await?;
        let unbound = storage.claims.iter().filter(|claim| claim.volume.is_empty());
        storage.classes =
            self.named(&self.caches.classes, unbound.map(|c| Key::cluster(&c.sort.class)).collect()).await?;
        let provisioners = storage.classes.iter().map(|class| Key::cluster(&class.provisioner)).collect();
        storage.drivers = self.named(&self.caches.drivers, provisioners).await?;
        for class in storage.classes.iter().filter(|class| class.waits_for_consumer()) {
            storage.volumes.extend(self.of_class(&self.caches.volumes, &class.id.name).await?);
            if storage.drivers.iter().any(|driver| driver.spec.storage_capacity) {
                storage.capacities.extend(self.of_class(&self.caches.capacities, &class.id.name).await?);
            }
        }
        Ok(storage)
    }

    async fn named<T: Cached>(&self, cache: &Cache<T>, keys: BTreeSet<Key>) -> Result<Vec<Arc<T>>> {
        let mut found = Vec::new();
        for key in keys {
            found.extend(if self.live { self.ctx.read(cache, &key).await? } else { cache.get(&key) });
        }
        Ok(found)
    }

    async fn of_class<T: Cached>(&self, cache: &Cache<T>, class: &str) -> Result<Vec<Arc<T>>> {
        if !self.live {
            return Ok(cache.indexed(class).into_iter().map(|(_, value)| value).collect());
        }
        let kind = cache.kind();
        let of_class = |object| match view::<T>(&object) {
            Ok(value) if !value.index_terms().iter().any(|term| term == class) => None,
            viewed => Some(viewed),
        };
        let found = self.ctx.api.list_as(kind, &Selection::all(), of_class).await;
        found.with_context(|| format!("cannot list {}", kind.plural))?.into_iter().collect()
    }
}
