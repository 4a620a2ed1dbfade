//! Decides, without I/O, how each of a pod's claims gets a volume on the selected node.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::migration::InTree;
use super::objects::{Capacity, Claim, Class, Driver, Volume};
use crate::plugins::selector::Labels;
use crate::view::VolumeClaim;

/// The objects that a decision rests on, all from the caches or all read live.
#[derive(Default)]
pub(super) struct Storage {
    pub claims: Vec<Arc<Claim>>,
    pub volumes: Vec<Arc<Volume>>,
    pub classes: Vec<Arc<Class>>,
    pub drivers: Vec<Arc<Driver>>,
    pub capacities: Vec<Arc<Capacity>>,
}

pub(super) struct Target<'a> {
    pub pod_uid: &'a str,
    pub node: &'a str,
    pub labels: &'a Labels,
    pub migrated: &'a [InTree],
}

impl Target<'_> {
    fn check_attaches(&self, volume: &Volume) -> Result<()> {
        let (name, node) = (&volume.id.name, self.node);
        ensure!(volume.attaches(self.labels, self.migrated), "PersistentVolume {name} does not fit node {node}");
        Ok(())
    }
}

/// What to do about one claim that is not bound yet.
#[derive(Debug)]
pub(super) struct Choice {
    pub claim: Arc<Claim>,
    /// The volume to give it. With none, its class's provisioner makes one.
    pub volume: Option<Arc<Volume>>,
}

/// A volume that an attempt under way has chosen for a claim.
#[derive(Clone, PartialEq)]
pub(super) struct Hold {
    pub volume: Box<str>,
    pub claim_uid: Box<str>,
}

impl Choice {
    pub fn hold(&self) -> Option<Hold> {
        Some(Hold { volume: self.volume.as_ref()?.id.name.clone(), claim_uid: self.claim.id.uid.clone() })
    }
}

impl Storage {
    /// Whether a claim has, or could get, a disk of an in-tree cloud plugin.
    pub fn involves_in_tree_plugin(&self) -> bool {
        self.volumes.iter().any(|volume| volume.in_tree.is_some())
            || self.classes.iter().any(|class| InTree::named(&class.provisioner).is_some())
    }

    /// Plans every delayed claim, around the volumes that other attempts hold.
    pub fn choose(&self, wanted: &[VolumeClaim], target: &Target, held: &[Hold]) -> Result<Vec<Choice>> {
        let mut delayed: Vec<(&Arc<Claim>, &Class)> = Vec::new();
        for VolumeClaim { name, ephemeral } in wanted {
            let about = || format!("PersistentVolumeClaim {name}");
            let claim = self.usable_claim(name, ephemeral.then_some(target.pod_uid)).with_context(about)?;
            if claim.is_bound() {
                self.check_bound(claim, target).with_context(about)?;
            } else if !delayed.iter().any(|(other, _)| other.id.name == claim.id.name) {
                delayed.push((claim, self.delaying_class(claim).with_context(about)?));
            }
        }

        // Smallest first, so that a small claim's choice is made before large volumes are all that is left.
        delayed.sort_by_key(|(claim, _)| claim.size);
        let mut choices: Vec<Choice> = Vec::new();
        for (claim, class) in delayed {
            let about = || format!("PersistentVolumeClaim {}", claim.id.name);
            let held: Vec<_> = held.iter().cloned().chain(choices.iter().filter_map(Choice::hold)).collect();
            let volume = match &claim.selected_node {
                Some(node) if node != target.node => bail!("{}: it is being provisioned for node {node}", about()),
                Some(_) => None,
                None => self.existing_volume(claim, target, &held),
            };
            if volume.is_none() {
                self.check_provisioning(claim, class, target).with_context(about)?;
            }
            choices.push(Choice { claim: claim.clone(), volume });
        }
        Ok(choices)
    }

    /// Whether every choice has led to a bound claim. An error means that one never will.
    pub fn is_ready(&self, choices: &[Choice], target: &Target) -> Result<bool> {
        let mut ready = true;
        for choice in choices {
            let about = || format!("PersistentVolumeClaim {}", choice.claim.id.name);
            ready &= self.has_landed(choice, target).with_context(about)?;
        }
        Ok(ready)
    }

    fn has_landed(&self, choice: &Choice, target: &Target) -> Result<bool> {
        let claim = self.claims.iter().find(|claim| claim.id.uid == choice.claim.id.uid);
        let claim = claim.context("it was deleted while its volume was being bound")?;
        if let Some(chosen) = &choice.volume {
            let name = &chosen.id.name;
            let volume = self.volume(name).with_context(|| format!("PersistentVolume {name} was deleted"))?;
            ensure!(volume.names(claim), "PersistentVolume {name} lost its claimRef");
        } else {
            ensure!(
                claim.selected_node.as_deref() == Some(target.node),
                "its selected-node annotation was removed or changed: the provisioner gave up on node {}",
                target.node
            );
        }
        // A volume that was just provisioned may reach us after its claim does.
        let Some(volume) = self.volume(&claim.volume) else { return Ok(false) };
        target.check_attaches(volume)?;
        Ok(claim.is_bound())
    }

    fn volume(&self, name: &str) -> Option<&Arc<Volume>> {
        self.volumes.iter().find(|volume| *volume.id.name == *name)
    }

    fn usable_claim(&self, name: &str, controller: Option<&str>) -> Result<&Arc<Claim>> {
        let claim = self.claims.iter().find(|claim| *claim.id.name == *name).context("not found")?;
        ensure!(!claim.terminating, "it is being deleted");
        ensure!(!claim.lost, "it has lost its volume {}", claim.volume);
        ensure!(controller.is_none() || claim.controller.as_deref() == controller, "it was not created for this pod");
        Ok(claim)
    }

    fn check_bound(&self, claim: &Claim, target: &Target) -> Result<()> {
        let name = &claim.volume;
        let volume = self.volume(name).with_context(|| format!("PersistentVolume {name} not found"))?;
        target.check_attaches(volume)
    }

    fn delaying_class(&self, claim: &Claim) -> Result<&Class> {
        let class = self.classes.iter().find(|class| *class.id.name == *claim.sort.class);
        match class {
            Some(class) if class.waits_for_consumer() && claim.volume.is_empty() => Ok(class),
            None if !claim.sort.class.is_empty() => {
                bail!("unbound immediate claim (StorageClass {} not found)", claim.sort.class)
            }
            _ => bail!("unbound immediate claim"),
        }
    }

    fn existing_volume(&self, claim: &Claim, target: &Target, held: &[Hold]) -> Option<Arc<Volume>> {
        let candidates = || {
            self.volumes
                .iter()
                .filter(|volume| !volume.terminating && volume.sort == claim.sort && volume.size >= claim.size)
        };
        let holder =
            |volume: &Volume| held.iter().find(|hold| hold.volume == volume.id.name).map(|hold| &hold.claim_uid);
        // Pods that share a claim must agree on its volume before either has written.
        let held_for_claim = |volume: &Volume| volume.claim_ref.is_none() && holder(volume) == Some(&claim.id.uid);
        if let Some(promised) = candidates().find(|volume| volume.names(claim) || held_for_claim(volume)) {
            return promised.fits(target.labels).then(|| promised.clone());
        }
        candidates()
            .filter(|volume| volume.available && volume.claim_ref.is_none() && holder(volume).is_none())
            .filter(|volume| claim.selector.as_ref().is_none_or(|selector| selector.matches(&volume.labels)))
            .filter(|volume| claim.access_modes.iter().all(|mode| volume.access_modes.contains(mode)))
            .filter(|volume| volume.fits(target.labels))
            .min_by_key(|volume| (volume.size, &volume.id.name))
            .cloned()
    }

    fn check_provisioning(&self, claim: &Claim, class: &Class, target: &Target) -> Result<()> {
        let (name, node) = (&class.id.name, target.node);
        ensure!(
            !matches!(class.provisioner.as_str(), "" | "kubernetes.io/no-provisioner"),
            "no PersistentVolume suits it on node {node}, and StorageClass {name} has no provisioner"
        );
        let topologies = &class.allowed_topologies;
        ensure!(
            topologies.is_empty() || topologies.iter().any(|term| term.matches(target.labels)),
            "node {node} is outside the allowedTopologies of StorageClass {name}"
        );
        let tracks = |driver: &Arc<Driver>| *driver.id.name == *class.provisioner && driver.spec.storage_capacity;
        let has_room =
            |room: &Arc<Capacity>| *room.storage_class_name == **name && room.has_room(target.labels, claim.size);
        ensure!(
            !self.drivers.iter().any(tracks) || self.capacities.iter().any(has_room),
            "StorageClass {name} has too little capacity on node {node}"
        );
        Ok(())
    }
}
