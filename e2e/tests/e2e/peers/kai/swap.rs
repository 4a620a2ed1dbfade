//! KAI's operator swaps its binder for ours and back, while jobs keep coming.

use std::collections::BTreeSet;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use e2e::{Value, items, json, name_of};

use super::RELEASE;
use super::cluster::Binder;
use super::team::{Team, fraction, groups, job, on_the_real_node, two_fractions, whole};
use crate::binder::fixture::merged;
use crate::node::machine::patiently;
use crate::node::releases::identity;

/// How many jobs each binder must see through.
const EACH: usize = 20;
/// Few enough that all fit, so that the scheduler has no reason to evict one.
const AT_ONCE: usize = 12;

#[test]
fn no_job_is_lost_and_no_pod_restarts() {
    there_and_back(RELEASE);
}

/// This release's operator passes flags that later ones have dropped.
#[test]
fn the_same_beside_v0_14() {
    there_and_back("v0.14.7");
}

fn there_and_back(release: &'static str) {
    let team = Team::beside(release, "swap");
    team.use_binder(Binder::Kais);
    for node in ["kwok-1", "kwok-2", "kwok-3"] {
        team.add_node(node, 8);
    }

    let (mut residents, mut reservations) = (Vec::new(), Vec::new());
    let submitted = std::thread::scope(|scope| {
        // Dropped also when the test fails, which ends the stream.
        let (running, stop) = mpsc::channel::<()>();
        let stream = scope.spawn(|| stream(&team, stop));
        for (turn, binder) in [Binder::Kais, Binder::Ours, Binder::Kais].into_iter().enumerate() {
            let pod = team.use_binder(binder);
            let before = team.list("jobs").len();
            // These stay. On the real node, each binder adds one to the GPU that the first reserved.
            let real = team.start(on_the_real_node(fraction(&format!("real-{turn}"), "0.25")));
            residents.extend([real, team.start(fraction(&format!("half-{turn}"), "0.5"))]);
            residents.push(team.start(two_fractions(&format!("pair-{turn}"), "0.5")));
            reservations.extend(reservations_of(&team, &residents));
            wait_for_successes(&team, before + EACH);
            assert_eq!(identity(&team.use_binder(binder)), identity(&pod), "{binder:?} restarted");
            println!("{binder:?}: {} jobs so far", team.list("jobs").len());
        }
        drop(running);
        stream.join().unwrap()
    });

    wait_for_successes(&team, submitted);
    assert_eq!(team.list("pods").len(), submitted + residents.len(), "a job needed a second pod");
    for resident in &residents {
        assert_eq!(identity(&team.running(name_of(resident))), identity(resident), "{}", name_of(resident));
    }
    team.assert_reserved_for(&residents.iter().collect::<Vec<_>>());
    let now = reservations_of(&team, &residents);
    assert!(reservations.iter().all(|earlier| now.contains(earlier)), "{reservations:#?} became {now:#?}");

    team.use_binder(Binder::Ours);
    team.finish();
}

/// Submits short jobs until `stop` closes, and returns their number.
fn stream(team: &Team, stop: mpsc::Receiver<()>) -> usize {
    let mut submitted = 0;
    while stop.recv_timeout(Duration::from_secs(1)) == Err(RecvTimeoutError::Timeout) {
        let room = (AT_ONCE + successes(&team.list("jobs")) - submitted).min(4);
        if room > 0 {
            team.submit(&(submitted..submitted + room).map(short_job).collect::<Vec<_>>());
            submitted += room;
        }
    }
    submitted
}

fn short_job(number: usize) -> Value {
    let name = format!("job-{number}");
    let pod = if number.is_multiple_of(4) { whole(&name) } else { fraction(&name, ["0.25", "0.5", "0.7"][number % 3]) };
    job(merged(pod, json!({"metadata": {"annotations": {"example.com/runs-for": "3s"}}})), 1)
}

fn successes(jobs: &[Value]) -> usize {
    jobs.iter().filter(|job| job["status"]["succeeded"] == 1).count()
}

fn wait_for_successes(team: &Team, count: usize) {
    team.wait_for(&format!("jobs -n {}", team.namespace), &format!("{count} successes"), |list| {
        let failed = items(&list["items"]).iter().find(|job| job["status"]["failed"].is_number());
        assert!(failed.is_none(), "a job lost its pod: {failed:#?}");
        successes(items(&list["items"])) >= count
    });
}

fn reservations_of(team: &Team, pods: &[Value]) -> Vec<String> {
    let wanted: BTreeSet<_> = pods.iter().flat_map(groups).collect();
    patiently("running reservations", || {
        let mut held = team.reservations();
        held.retain(|held| groups(held).is_subset(&wanted) && held["status"]["phase"] == "Running");
        if held.len() == wanted.len() { Ok(held.iter().map(identity).collect()) } else { Err(format!("{held:#?}")) }
    })
}
