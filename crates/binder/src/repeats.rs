//! Thins out the Events of a pod that keeps failing in the same way. The scheduler asks again about once a second.

use std::collections::HashMap;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

const BURST: u32 = 5;
/// Well within an Event's life, so that `kubectl describe` always has one to show.
const INTERVAL: Duration = Duration::from_secs(300);

/// By pod UID: when its current interval began, and the repeats since.
#[derive(Default)]
pub(crate) struct Repeats(Mutex<HashMap<Box<str>, (Instant, u32)>>);

impl Repeats {
    pub fn allow(&self, uid: &str) -> bool {
        let mut pods = self.0.lock();
        if pods.len() == pods.capacity() {
            pods.retain(|_, (since, _)| since.elapsed() < INTERVAL);
        }
        let (since, count) = pods.entry(uid.into()).or_insert((Instant::now(), 0));
        if since.elapsed() >= INTERVAL {
            (*since, *count) = (Instant::now(), 0);
        }
        *count = count.saturating_add(1);
        *count <= BURST
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn each_pod_gets_a_burst_in_each_interval() {
        let repeats = Repeats::default();
        let allowed = |uid| (0..100).filter(|_| repeats.allow(uid)).count();
        assert_eq!([allowed("a"), allowed("a"), allowed("b")], [5, 0, 5]);
        tokio::time::advance(INTERVAL).await;
        assert_eq!(allowed("a"), 5);
    }
}
