//! What we remember of the few children that do not simply stay as written, so that none causes a loop of writes.

use std::{collections::HashMap, time::Duration};

use parking_lot::Mutex;
use serde_json::Value;
use tokio::time::Instant;

use crate::{Backoff, Key, Kind};

const FREE_REPAIRS: u32 = 8;
const BACKOFF: Backoff = Backoff::seconds(1, 60);
/// A child left alone for this long starts afresh.
const PEACE: Duration = Duration::from_secs(120);

/// Slows down the writes to an object that something else keeps changing.
#[derive(Clone, Default)]
pub(crate) struct Brake(Option<(u32, Instant)>);

impl Brake {
    /// Counts a repair, or says how long it must wait.
    pub(crate) fn repair(&mut self) -> Result<(), Duration> {
        let now = Instant::now();
        let (count, last) = self.0.filter(|(_, last)| now - *last < PEACE).unwrap_or((0, now));
        let due = last + count.checked_sub(FREE_REPAIRS).map_or(Duration::ZERO, |over| BACKOFF.delay(over));
        if due > now {
            return Err(due - now);
        }
        self.0 = Some((count.saturating_add(1), now));
        Ok(())
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.0.is_none_or(|(_, last)| last.elapsed() >= PEACE)
    }
}

#[derive(Clone, Default)]
pub(super) struct Note {
    /// The name is held by an object that our cache may not see: read it rather than try to create it again.
    pub taken: bool,
    /// A webhook changed our write: what we wanted, and what the server made of it.
    pub mutated: Option<(String, String)>,
    /// The digest of our last update, and its time. Another digest on the child is another release's.
    pub updated: Option<(String, Instant)>,
    pub brake: Brake,
    /// What the repairs were for, beside the digest.
    aim: [Value; 2],
}

impl Note {
    /// The digest leaves out the replica count and a Secret's data, so a user who changes those looks like drift. A new
    /// value starts afresh.
    pub(super) fn aim_at(&mut self, wanted: &Value) {
        let aim = [wanted["spec"]["replicas"].clone(), wanted["data"].clone()];
        if std::mem::replace(&mut self.aim, aim) != self.aim {
            self.brake = Brake::default();
        }
    }

    fn is_empty(&self) -> bool {
        let is_old = self.updated.as_ref().is_none_or(|(_, at)| at.elapsed() >= PEACE);
        !self.taken && self.mutated.is_none() && is_old && self.brake.is_idle()
    }
}

type Notes = HashMap<(Kind, Key), Note>;

/// Notes by owner, so that they go with it.
#[derive(Default)]
pub(super) struct Memory(Mutex<HashMap<Key, Notes>>);

impl Memory {
    pub(super) fn get(&self, owner: &Key, kind: Kind, child: &Key) -> Note {
        self.0.lock().get(owner).and_then(|notes| notes.get(&(kind, child.clone())).cloned()).unwrap_or_default()
    }

    pub(super) fn set(&self, owner: &Key, kind: Kind, child: &Key, note: Note) {
        let mut owners = self.0.lock();
        if !note.is_empty() {
            owners.entry(owner.clone()).or_default().insert((kind, child.clone()), note);
        } else if let Some(notes) = owners.get_mut(owner) {
            notes.remove(&(kind, child.clone()));
        }
    }

    pub(super) fn forget(&self, owner: &Key) {
        self.0.lock().remove(owner);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_fight_over_a_child_slows_to_one_repair_a_minute_and_is_forgiven() {
        let mut note = Note::default();
        let mut waits = Vec::new();
        while waits.len() < 8 {
            if let Err(wait) = note.brake.repair() {
                waits.push(wait.as_secs());
                tokio::time::advance(wait).await;
            }
        }
        assert_eq!(waits, [1, 2, 4, 8, 16, 32, 60, 60]);
        tokio::time::advance(PEACE).await;
        assert!(note.is_empty());
        assert_eq!((0..20).filter(|_| note.brake.repair().is_ok()).count(), 8);
    }
}
