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
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doubles_up_to_the_limit_and_never_overflows() {
        let delays = [0, 1, 5, 6, u32::MAX].map(|n| Backoff::seconds(1, 60).delay(n).as_secs());
        assert_eq!(delays, [1, 2, 32, 60, 60]);
    }
}
