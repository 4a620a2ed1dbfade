//! The driver's own part in a status: the `Paused` condition, and the brake on a fight over the status.

use std::{collections::HashMap, time::Duration};

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{
    conditions::{Change, Conditions},
    contract::{Event, Report},
    failure::Failure,
    sync::{Brake, CONTESTED},
};
use crate::{Key, Object, flags::parse_bool};

const PAUSED: &str = "Paused";

/// Any value but false pauses: in an incident, a misspelt "true" must not be ignored.
pub(super) fn is_paused(resource: &Object, annotation: &str) -> bool {
    resource.field("metadata")["annotations"][annotation].as_str().is_some_and(|value| parse_bool(value) != Ok(false))
}

/// The stored status with the condition added. Its `observedGeneration` stays behind, as the spec is not acted on.
pub(super) fn paused(resource: &Object, annotation: &str, failure: Option<&Failure>) -> Report {
    let mut status = Some(resource.field("status")).filter(Value::is_object).unwrap_or_else(|| json!({}));
    let mut message = format!("No child, and nothing else in this status, is updated until {annotation} is removed");
    message.extend(failure.map(|failure| format!("; {failure}")));
    let mut conditions = Conditions::read(&status, resource.meta.generation);
    let is_news = conditions.set(PAUSED, true, PAUSED, &message) != Change::None;
    status["conditions"] = json!(conditions.into_vec());
    Report { status, event: is_news.then(|| Event { is_warning: failure.is_some(), reason: PAUSED.into(), message }) }
}

/// Removes the condition, and gives an Event if it was there.
pub(super) fn resume(status: &mut Value) -> Option<Event> {
    let conditions = status.get_mut("conditions")?.as_array_mut()?;
    conditions.remove(conditions.iter().position(|condition| condition["type"] == PAUSED)?);
    Some(Event { is_warning: false, reason: "Resumed".into(), message: "The children are updated again".into() })
}

/// The resources whose status someone else writes too, such as a second release with other settings.
#[derive(Default)]
pub(super) struct Fights(Mutex<HashMap<Key, Fight>>);

#[derive(Default)]
struct Fight {
    /// The stored status is not the one that we last wrote.
    overwritten: bool,
    reported: bool,
    /// A report of a fight over a child has gone past the brake since the brake last let a write through.
    bypassed: bool,
    brake: Brake,
}

impl Fights {
    pub(super) fn overwritten(&self, key: &Key) {
        self.0.lock().entry(key.clone()).or_default().overwritten = true;
    }

    pub(super) fn forget(&self, key: &Key) {
        self.0.lock().remove(key);
    }

    /// How long replacing `stored` with `new` must wait, if it must, and a Warning the first time.
    pub(super) fn delay(&self, key: &Key, stored: &Value, new: &Value) -> Option<(Duration, Option<Event>)> {
        let mut fights = self.0.lock();
        let fight = fights.get_mut(key)?;
        if fight.overwritten && stored != new {
            // The report of a fight over a child goes over any other at once, so that it is the one which users see.
            let reports_a_fight = |status: &Value| status.to_string().contains(CONTESTED);
            match fight.brake.repair() {
                Ok(()) => fight.bypassed = false,
                Err(_) if !fight.bypassed && reports_a_fight(new) && !reports_a_fight(stored) => fight.bypassed = true,
                Err(wait) => {
                    let message =
                        format!("The status: {CONTESTED}. Check that only one release of the operator serves it");
                    let is_news = !std::mem::replace(&mut fight.reported, true);
                    return Some((
                        wait,
                        is_news.then(|| Event { is_warning: true, reason: "Contested".into(), message }),
                    ));
                }
            }
        }
        fight.overwritten = false;
        if fight.brake.is_idle() {
            fights.remove(key);
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_writer_that_keeps_erasing_the_report_of_a_fight_is_braked_too() {
        let (fights, key) = (Fights::default(), Key::new("n", "a"));
        let is_written = |_: &u32| {
            fights.overwritten(&key);
            fights.delay(&key, &json!("theirs"), &json!(CONTESTED)).is_none()
        };
        assert_eq!((0..100).filter(is_written).count(), 9);
    }
}
