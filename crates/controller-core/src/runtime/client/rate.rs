//! Client-side rate limits: one bucket per resource and subresource, so that a burst of one never starves another.

use std::{collections::HashMap, time::Duration};

use parking_lot::Mutex;
use tokio::time::Instant;

#[derive(Clone, Copy, Debug)]
pub struct Rate {
    /// Requests a second; zero or less lifts the limit.
    pub qps: f64,
    pub burst: u32,
}

pub(super) struct Limiter {
    rate: Rate,
    /// When each bucket will be full again.
    full_at: Mutex<HashMap<(&'static str, &'static str), Instant>>,
}

impl Limiter {
    pub(super) fn new(rate: Rate) -> Self {
        Self { rate, full_at: Mutex::default() }
    }

    pub(super) async fn wait(&self, resource: &'static str, subresource: &'static str) {
        // Leadership must not depend on how busy the leader is.
        if resource == "leases" || self.rate.qps.is_nan() || self.rate.qps <= 0.0 {
            return;
        }
        let step = Duration::from_secs_f64(self.rate.qps.recip().min(3600.0));
        let now = Instant::now();
        let debt = {
            let mut buckets = self.full_at.lock();
            let full_at = buckets.entry((resource, subresource)).or_insert(now);
            *full_at = now.max(*full_at) + step;
            *full_at - now
        };
        let wait = debt.saturating_sub(step.saturating_mul(self.rate.burst.max(1)));
        if !wait.is_zero() {
            tokio::time::sleep(wait).await;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn each_bucket_gives_its_burst_and_then_its_rate() {
        let limiter = Limiter::new(Rate { qps: 10.0, burst: 5 });
        let start = Instant::now();
        for (resource, subresource, count) in [("pods", "", 5), ("pods", "status", 5), ("leases", "", 100)] {
            for _ in 0..count {
                limiter.wait(resource, subresource).await;
            }
        }
        assert_eq!(start.elapsed(), Duration::ZERO);
        for _ in 0..20 {
            limiter.wait("pods", "").await;
        }
        assert_eq!(start.elapsed(), Duration::from_secs(2));
    }
}
