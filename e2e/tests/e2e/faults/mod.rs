//! Every controller's life story, disturbed at one point after another. The oracle is an undisturbed run: a disturbed one
//! must end in the same state, without more deletions or restarts on the way. `docs/reliability.md` has the method.
//!
//! `E2E_FAULTS` chooses the points: unset for a sample that `E2E_SEED` draws, `all`, or parts of their names
//! with commas between them.

mod harm;
mod hostile_cluster;
mod lost_reservations;
mod odd_input;
mod odd_specs;
mod points;
mod restore;
mod run;
mod stale_views;
mod stuck_neighbours;
mod wrong_namespace;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::panic::AssertUnwindSafe;

use e2e::{Cluster, Dice};
use futures::FutureExt;

use self::points::{Fault, Point};
use self::run::{Outcome, Run};
use crate::scenarios::{self, Scenario};

#[tokio::test]
async fn the_binder_survives_faults() {
    survives(scenarios::BINDER).await;
}

#[tokio::test]
async fn the_compute_domain_controller_survives_faults() {
    survives(scenarios::COMPUTE_DOMAIN).await;
}

#[tokio::test]
async fn the_customizer_operator_survives_faults() {
    survives(scenarios::CUSTOMIZER).await;
}

#[tokio::test]
async fn the_nim_deployment_operator_survives_faults() {
    survives(scenarios::NIM).await;
}

#[derive(Default)]
struct Tally {
    tried: usize,
    survived: usize,
    /// The run went another way, and never sent the request that the fault was waiting for.
    not_reached: usize,
}

async fn survives(scenario: &dyn Scenario) {
    let clean = run::clean(scenario).await;
    let mut waiting = choose(points::all(scenario, &clean));
    let mut tallies = BTreeMap::<&str, Tally>::new();
    let mut failed = Vec::new();
    while !waiting.is_empty() {
        for (point, struck) in tell(scenario, &clean, &mut waiting).await {
            let tally = tallies.entry(point.family()).or_default();
            match struck {
                Some(false) => tally.not_reached += 1,
                Some(true) => tally.survived += 1,
                None => failed.push(point.to_string()),
            }
            tally.tried += usize::from(struck != Some(false));
        }
    }

    let rows = tallies.iter().map(|(family, Tally { tried, survived, not_reached })| {
        format!("  {family:<16} {tried:>3} tried {survived:>3} survived {not_reached:>3} not reached\n")
    });
    // Written past the test runner's capture: the counts are the result.
    let table = format!("\n{}\n{}", scenario.controller(), rows.collect::<String>());
    std::io::stderr().write_all(table.as_bytes()).unwrap();
    assert!(failed.is_empty(), "run one again with E2E_FAULTS set to its name: {failed:#?}");
    assert!(tallies.values().any(|tally| tally.tried > 0), "no fault struck");
}

/// Tells the story once, and takes one waiting point for each step that has one. Gives for each whether it struck, or
/// `None` if the run failed there.
async fn tell(scenario: &dyn Scenario, clean: &[Outcome], waiting: &mut Vec<Point>) -> Vec<(Point, Option<bool>)> {
    let mut next = (0..clean.len()).filter_map(|index| waiting.iter().find(|point| point.index == index));
    let restarts = next.any(|point| point.has(|fault| matches!(fault, Fault::ServerRestart)));
    let mut run = Run::start(scenario, if restarts { Cluster::fresh().await } else { Cluster::lease().await }).await;
    let mut results = Vec::new();
    for (index, (&step, expected)) in scenario.steps().iter().zip(clean).enumerate() {
        let Some(position) = waiting.iter().position(|point| point.index == index) else {
            if waiting.iter().all(|point| point.index < index) {
                break;
            }
            run.undisturbed(step, expected).await;
            continue;
        };
        let point = waiting.remove(position);
        let struck = AssertUnwindSafe(run.disturbed(&point, expected)).catch_unwind().await.ok();
        let verdict = struck.map_or("FAILED", |struck| if struck { "survived" } else { "not reached" });
        eprintln!("{}, {point}: {verdict}", scenario.controller());
        if struck.is_none() {
            run.controller.print_last_words();
        }
        // A slow fault lingers, in other watches and in Kubernetes' own controllers.
        let ends_the_run = struck.is_none() || point.has(Fault::is_slow);
        results.push((point, struck));
        if ends_the_run {
            break;
        }
    }
    results
}

fn is_full_sweep() -> bool {
    std::env::var("E2E_FAULTS").is_ok_and(|faults| faults == "all")
}

fn choose(mut points: Vec<Point>) -> Vec<Point> {
    match std::env::var("E2E_FAULTS").unwrap_or_default().as_str() {
        "all" => {}
        "" => {
            let mut dice = Dice::seeded();
            points.retain(|point| !point.has(Fault::is_slow));
            points.sort_by_cached_key(|_| dice.below(usize::MAX));
            // One point in each step makes one run, and one of them is a pair.
            points.sort_by_key(|point| point.faults.len() == 1);
            let (mut steps, mut families) = (BTreeSet::new(), BTreeSet::new());
            points.retain(|point| {
                !steps.contains(&point.index) && families.insert(point.family()) && steps.insert(point.index)
            });
        }
        parts => points.retain(|point| parts.split(',').any(|part| point.to_string().contains(part))),
    }
    points
}
