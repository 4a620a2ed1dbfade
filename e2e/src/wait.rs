//! Waiting for a condition instead of for time.

use std::time::{Duration, Instant};

/// How long a wait may take. Only a failing test uses it up, so it is generous.
pub fn timeout() -> Duration {
    Duration::from_secs(std::env::var("E2E_TIMEOUT").map_or(60, |text| text.parse().expect("E2E_TIMEOUT is seconds")))
}

/// Calls `check` until it returns a value. Panics with `what` if that takes longer than [`timeout`].
pub async fn eventually<T>(what: &str, mut check: impl AsyncFnMut() -> Option<T>) -> T {
    let mut patience = Patience::new();
    loop {
        if let Some(value) = check().await {
            return value;
        }
        assert!(patience.pause().await, "timed out waiting for {what}");
    }
}

/// The pauses of one polling loop: short at first, longer as it goes on.
pub(crate) struct Patience {
    deadline: Instant,
    pause: Duration,
}

impl Patience {
    pub fn new() -> Self {
        Self::of(timeout())
    }

    pub fn of(limit: Duration) -> Self {
        Self { deadline: Instant::now() + limit, pause: Duration::from_millis(10) }
    }

    /// Sleeps before the next try, or returns false if the time is up.
    pub async fn pause(&mut self) -> bool {
        if Instant::now() > self.deadline {
            return false;
        }
        tokio::time::sleep(self.pause).await;
        self.pause = self.pause.mul_f32(1.3).min(Duration::from_millis(200));
        true
    }
}
