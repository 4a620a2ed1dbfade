//! Standard conditions, as the Kubernetes API conventions describe them.

pub use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use k8s_openapi::{apimachinery::pkg::apis::meta::v1::Time, jiff::Timestamp};
use serde::Deserialize;
use serde_json::Value;

use crate::text::truncate;

const MESSAGE_LIMIT: usize = 32_768;

/// What [`Conditions::set`] changed, from least to most. Events are for the larger changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    None,
    Message,
    Reason,
    /// Also a condition that is new.
    Status,
}

/// An object's conditions during one pass. Their order is kept, and so are types that others wrote.
#[derive(Clone, Debug)]
pub struct Conditions {
    list: Vec<Condition>,
    generation: i64,
}

impl Conditions {
    pub fn new(list: Vec<Condition>, generation: i64) -> Self {
        Self { list, generation }
    }

    /// From a stored `status`. An entry that does not decode is dropped rather than left to block every write.
    pub fn read(status: &Value, generation: i64) -> Self {
        let entries = status["conditions"].as_array().into_iter().flatten();
        Self::new(entries.filter_map(|entry| Condition::deserialize(entry).ok()).collect(), generation)
    }

    pub fn get(&self, type_: &str) -> Option<&Condition> {
        self.list.iter().find(|condition| condition.type_ == type_)
    }

    pub fn set(&mut self, type_: &str, holds: bool, reason: &str, message: &str) -> Change {
        self.put(type_, if holds { "True" } else { "False" }, reason, message)
    }

    /// For a state that the controller cannot observe.
    pub fn set_unknown(&mut self, type_: &str, reason: &str, message: &str) -> Change {
        self.put(type_, "Unknown", reason, message)
    }

    fn put(&mut self, type_: &str, status: &str, reason: &str, message: &str) -> Change {
        let mut new = Condition {
            type_: type_.to_owned(),
            status: status.to_owned(),
            reason: reason.to_owned(),
            message: truncate(message, MESSAGE_LIMIT).into_owned(),
            observed_generation: Some(self.generation),
            last_transition_time: now(),
        };
        let Some(old) = self.list.iter_mut().find(|condition| condition.type_ == type_) else {
            self.list.push(new);
            return Change::Status;
        };
        let change = if old.status != new.status {
            Change::Status
        } else if old.reason != new.reason {
            Change::Reason
        } else if old.message != new.message {
            Change::Message
        } else {
            Change::None
        };
        if change != Change::Status {
            new.last_transition_time = old.last_transition_time.clone();
        }
        *old = new;
        change
    }

    pub fn remove(&mut self, type_: &str) {
        self.list.retain(|condition| condition.type_ != type_);
    }

    pub fn into_vec(self) -> Vec<Condition> {
        self.list
    }
}

/// The time in whole seconds, as the server stores it.
pub fn now() -> Time {
    let now = Timestamp::now();
    Time(Timestamp::from_second(now.as_second()).unwrap_or(now))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn stored() -> Conditions {
        let time = "2020-01-01T00:00:00Z";
        let status = json!({"conditions": [
            {"type": "Ready", "status": "False", "reason": "A", "message": "a", "lastTransitionTime": time},
            {"type": "Theirs", "status": "True", "reason": "B", "message": "", "lastTransitionTime": time},
            {"type": "Broken", "lastTransitionTime": "yesterday"},
        ]});
        Conditions::read(&status, 7)
    }

    #[test]
    fn the_transition_time_moves_with_the_status_only() {
        for (holds, reason, message, expected) in [
            (false, "A", "a", Change::None),
            (false, "A", "b", Change::Message),
            (false, "B", "a", Change::Reason),
            (true, "A", "a", Change::Status),
        ] {
            let mut conditions = stored();
            assert_eq!(conditions.set("Ready", holds, reason, message), expected);
            let ready = conditions.get("Ready").unwrap();
            assert_eq!(ready.last_transition_time.0.as_second() == 1_577_836_800, expected != Change::Status);
            assert_eq!(ready.observed_generation, Some(7));
        }
    }

    #[test]
    fn order_and_other_types_are_kept_and_long_messages_are_cut() {
        let mut conditions = stored();
        conditions.set("New", true, "C", &"x".repeat(40_000));
        conditions.set("Ready", true, "C", "");
        let list = conditions.into_vec();
        assert_eq!(list.iter().map(|c| &*c.type_).collect::<Vec<_>>(), ["Ready", "Theirs", "New"]);
        assert_eq!(list[2].message.len(), MESSAGE_LIMIT);
    }
}
