use std::time::Duration;

/// A delay that doubles from `base` up to `max`.
#[derive(Clone, Copy, Debug)]
pub struct Backoff {
    pub base: Duration,
    pub max: Duration,
}

impl Backoff {
    pub const fn seconds(base: u64, max: u64) -> Self {
        Self { base: Duration::from_secs(base), max: Duration::from_secs(max) }
    }

    /// The wait after `earlier` failures in a row before this one.
    pub fn delay(&self, earlier: u32) -> Duration {
        self.base.saturating_mul(2u32.saturating_pow(earlier)).min(self.max)
    }

    /// Like [`Self::delay`] with up to a quarter added at random, so that objects which failed together do not retry
    /// together. It never exceeds `max`, so there the spread is downwards.
    pub fn jittered(&self, earlier: u32) -> Duration {
        let delay = self.delay(earlier);
        let longest = delay.saturating_add(delay / 4).min(self.max);
        longest - longest / 5000 * (crate::text::random() % 1000) as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doubles_up_to_the_limit_and_never_overflows() {
        let delays = [0, 1, 5, 6, u32::MAX].map(|n| Backoff::seconds(1, 60).delay(n).as_secs());
        assert_eq!(delays, [1, 2, 32, 60, 60]);
    }

    #[test]
    fn jitter_spreads_the_delays_within_the_limit() {
        for (earlier, range) in [(2, 4000..=5000), (u32::MAX, 48_000..=60_000)] {
            let delay = |_| Backoff::seconds(1, 60).jittered(earlier).as_millis();
            let delays: std::collections::BTreeSet<_> = (0..100).map(delay).collect();
            assert!(delays.len() > 50 && delays.iter().all(|delay| range.contains(delay)), "{delays:?}");
        }
    }
}
