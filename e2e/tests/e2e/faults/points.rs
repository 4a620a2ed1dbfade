//! The faults, and where in a story each can strike.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use e2e::Dice;

use super::run::Outcome;
use crate::scenarios::{Scenario, Step};

/// How many pairs of faults `E2E_SEED` draws for each step. There are thousands.
const PAIRS: usize = 5;

/// A verb and its target, such as `create` and `pods/binding`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Write {
    pub verb: String,
    pub target: String,
}

#[derive(Clone)]
pub enum Fault {
    /// SIGKILL once the server has taken the nth such write.
    Crash(Write, usize),
    LostReply(Write, usize),
    /// The watch on this resource shows nothing until the controller has acted on all else.
    StaleWatch(String),
    ExpiredWatches,
    BrokenWatches,
    HangingWatches,
    Down,
    Throttled,
    ServerErrors,
    Conflicts,
    RightRemoved(Write),
    ServerRestart,
}

pub struct Point {
    /// An index into the scenario's steps.
    pub index: usize,
    pub step: Step,
    /// One fault, or two that are in force together.
    pub faults: Vec<Fault>,
}

impl Point {
    pub fn family(&self) -> &'static str {
        if let [fault] = &self.faults[..] { fault.family() } else { "pairs" }
    }

    pub fn has(&self, test: impl Fn(&Fault) -> bool) -> bool {
        self.faults.iter().any(test)
    }
}

impl Fault {
    pub fn family(&self) -> &'static str {
        match self {
            Self::Crash(..) => "crashes",
            Self::LostReply(..) => "lost replies",
            Self::StaleWatch(_) => "stale views",
            Self::ExpiredWatches | Self::BrokenWatches | Self::HangingWatches | Self::Down => "missed events",
            _ => "troubled server",
        }
    }

    /// A hanging watch is noticed only after a minute, and a restart needs a cluster of its own.
    pub fn is_slow(&self) -> bool {
        matches!(self, Self::HangingWatches | Self::ServerRestart)
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let faults: Vec<_> = self.faults.iter().map(Fault::to_string).collect();
        write!(f, "step {} ({:?}): {}", self.index + 1, self.step, faults.join(" and "))
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Fault::Crash(Write { verb, target }, n) => write!(f, "crash after {verb} {target} #{n}"),
            Fault::LostReply(Write { verb, target }, n) => write!(f, "lost reply to {verb} {target} #{n}"),
            Fault::StaleWatch(resource) => write!(f, "stale watch on {resource}"),
            Fault::ExpiredWatches => write!(f, "expired watches"),
            Fault::BrokenWatches => write!(f, "broken watches"),
            Fault::HangingWatches => write!(f, "hanging watches"),
            Fault::Down => write!(f, "controller down"),
            Fault::Throttled => write!(f, "throttled"),
            Fault::ServerErrors => write!(f, "server errors"),
            Fault::Conflicts => write!(f, "conflicts"),
            Fault::RightRemoved(Write { verb, target }) => write!(f, "no right to {verb} {target}"),
            Fault::ServerRestart => write!(f, "API server restart"),
        }
    }
}

pub fn all(scenario: &dyn Scenario, clean: &[Outcome]) -> Vec<Point> {
    let mut points = Vec::new();
    let mut dice = Dice::seeded();
    let mut rights = BTreeSet::new();
    for (index, (&step, outcome)) in scenario.steps().iter().zip(clean).enumerate() {
        let mut faults = vec![Fault::ExpiredWatches, Fault::BrokenWatches, Fault::Down];
        let mut counts = BTreeMap::new();
        for request in &outcome.writes {
            let write = Write { verb: request.verb.clone(), target: request.target() };
            let n = *counts.entry(write.clone()).and_modify(|n| *n += 1).or_insert(1);
            if rights.insert(write.clone()) {
                faults.push(Fault::RightRemoved(write.clone()));
            }
            faults.extend([Fault::Crash(write.clone(), n), Fault::LostReply(write, n)]);
        }
        if !outcome.writes.is_empty() {
            faults.extend([Fault::Throttled, Fault::ServerErrors, Fault::Conflicts]);
        }
        if step == Step::Recreate {
            faults.extend(outcome.watched.iter().cloned().map(Fault::StaleWatch));
            faults.extend([Fault::HangingWatches, Fault::ServerRestart]);
        }
        let draws = std::iter::repeat_with(|| [(); 2].map(|()| dice.pick(&faults).clone())).take(100);
        let pairs = draws.filter(|[a, b]| a.family() != b.family() && !a.is_slow() && !b.is_slow()).take(PAIRS);
        let all = faults.iter().map(|fault| vec![fault.clone()]).chain(pairs.map(Vec::from));
        points.extend(all.map(|faults| Point { index, step, faults }));
    }
    points
}
