//! The devices that attempts are about to give to their pods. Until those are bound, no object in the cluster shows it.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::GroupKey;
use crate::view::Pod;

/// By node: group and device, once for each attempt.
#[derive(Clone, Default)]
pub(crate) struct Assignments(Arc<Mutex<HashMap<String, Vec<GroupDevice>>>>);

#[derive(PartialEq)]
struct GroupDevice {
    group: String,
    device: String,
}

/// The device of one of an attempt's groups. While it lives, the attempt counts as a sharer of that device.
pub(crate) struct Assignment {
    pub key: GroupKey,
    pub device: String,
    /// `None` if the group's sharers use the device although no reservation pod holds it.
    pub reservation: Option<Arc<Pod>>,
    all: Assignments,
}

impl Assignments {
    pub fn add(&self, key: &GroupKey, device: &str, reservation: Option<Arc<Pod>>) -> Assignment {
        let entry = GroupDevice { group: key.group.clone(), device: device.into() };
        self.0.lock().entry(key.node.clone()).or_default().push(entry);
        Assignment { key: key.clone(), device: device.into(), reservation, all: self.clone() }
    }

    pub fn device_of(&self, key: &GroupKey) -> Option<String> {
        self.0.lock().get(&key.node)?.iter().find(|entry| entry.group == key.group).map(|entry| entry.device.clone())
    }

    /// A group of the same node, other than `key`, that has been assigned this device.
    pub fn other_group_with(&self, key: &GroupKey, device: &str) -> Option<GroupKey> {
        let nodes = self.0.lock();
        let other = nodes.get(&key.node)?.iter().find(|entry| entry.device == device && entry.group != key.group)?;
        Some(GroupKey::new(&key.node, &other.group))
    }
}

impl Drop for Assignment {
    fn drop(&mut self) {
        let mut nodes = self.all.0.lock();
        let Some(entries) = nodes.get_mut(&self.key.node) else { return };
        if let Some(index) =
            entries.iter().position(|entry| entry.group == self.key.group && entry.device == self.device)
        {
            entries.swap_remove(index);
        }
        if entries.is_empty() {
            nodes.remove(&self.key.node);
        }
    }
}
