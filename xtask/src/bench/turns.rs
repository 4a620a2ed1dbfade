//! Two sides that take short turns on the machine. Each has all its cores, and both meet the same changes of its speed.

use std::ops::Range;
use std::process::Command;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::Result;
use parking_lot::Mutex;

use super::meter::Cost;
use crate::cargo;

/// Far shorter than the machine's changes of speed, and far longer than a request.
const TURN: Duration = Duration::from_millis(250);

/// When one side was running.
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

/// The ids of one side's processes. A controller joins them once it has started.
pub type Side = Arc<Mutex<Vec<u32>>>;

/// Until `work` ends, one side or the other is paused.
pub async fn take<T>(sides: [Side; 2], work: impl Future<Output = Result<T>>) -> Result<(T, [Turns; 2])> {
    let (working, ended) = mpsc::channel::<()>();
    // On a thread of its own, or each switch would hold up the floor's client.
    let switching = tokio::task::spawn_blocking(move || {
        let mut turns = [Turns::default(), Turns::default()];
        signal(&sides[1], "STOP")?;
        for running in [0, 1].into_iter().cycle() {
            let start = Instant::now();
            signal(&sides[running], "CONT")?;
            let is_last = ended.recv_timeout(TURN) != Err(RecvTimeoutError::Timeout);
            signal(&sides[running], "STOP")?;
            turns[running].0.push(start..Instant::now());
            if is_last {
                break;
            }
        }
        sides.iter().try_for_each(|side| signal(side, "CONT")).map(|()| turns)
    });
    let result = work.await;
    drop(working);
    let turns = switching.await?;
    Ok((result?, turns?))
}

fn signal(side: &Side, name: &str) -> Result<()> {
    let ids: Vec<String> = side.lock().iter().map(u32::to_string).collect();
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
