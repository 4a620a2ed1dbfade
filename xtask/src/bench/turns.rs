//! Two clusters that take short turns on the machine. Each has all its cores, and both meet the same changes of its speed.

use std::ops::Range;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;
use e2e::Cluster;

use super::meter::Cost;
use crate::cargo;

/// Far shorter than the machine's changes of speed, and far longer than a request.
const TURN: Duration = Duration::from_millis(250);

/// When one cluster was running.
#[derive(Default)]
pub struct Turns(Vec<Range<Instant>>);

impl Turns {
    /// The part of this wall time that fell into these turns, in seconds.
    pub fn wall(&self, cost: &Cost) -> f64 {
        let end = cost.start + Duration::from_secs_f64(cost.wall);
        let shared = |turn: &Range<Instant>| turn.end.min(end).saturating_duration_since(turn.start.max(cost.start));
        self.0.iter().map(shared).sum::<Duration>().as_secs_f64()
    }
}

/// Until `work` ends, one cluster or the other is paused.
pub async fn take<T>(clusters: [&Cluster; 2], work: impl Future<Output = Result<T>>) -> Result<(T, [Turns; 2])> {
    let mut work = std::pin::pin!(work);
    let mut turns = [Turns::default(), Turns::default()];
    let mut running = 0;
    signal(clusters[1], "STOP")?;
    loop {
        let start = Instant::now();
        let result = tokio::time::timeout(TURN, &mut work).await;
        if result.is_err() {
            signal(clusters[running], "STOP")?;
        }
        turns[running].0.push(start..Instant::now());
        running = 1 - running;
        signal(clusters[running], "CONT")?;
        if let Ok(result) = result {
            return Ok((result?, turns));
        }
    }
}

fn signal(cluster: &Cluster, name: &str) -> Result<()> {
    let ids = cluster.process_ids().into_iter().map(|id| id.to_string());
    cargo::output(Command::new("sh").args(["-c", r#"kill -s "$0" "$@""#, name]).args(ids)).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_time_inside_both_the_work_and_a_turn_counts() {
        let zero = Instant::now();
        let at = |seconds| zero + Duration::from_secs(seconds);
        let turns = Turns(vec![at(0)..at(1), at(2)..at(5), at(6)..at(8), at(9)..at(12), at(13)..at(14)]);
        assert_eq!(turns.wall(&Cost { start: at(4), wall: 6.0, api_server: 0.0, etcd: 0.0 }), 4.0);
    }
}
