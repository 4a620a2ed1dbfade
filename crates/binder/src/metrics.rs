//! The binder's own metrics. Those of the queues and the process come from core.

use std::sync::Arc;
use std::time::Duration;

use controller_core::{Cache, Process};
use prometheus::{HistogramVec, IntCounterVec, IntGauge, histogram_opts, opts};

use crate::groups::Groups;
use crate::view::Pod;

pub(crate) struct Metrics {
    attempts: IntCounterVec,
    seconds: HistogramVec,
    pub deletions: IntCounterVec,
}

impl Metrics {
    pub fn register(process: &Process, reservations: Cache<Pod>, groups: Arc<Groups>) -> prometheus::Result<Self> {
        let (registry, process) = (process.metrics(), process.clone());
        let held = IntGauge::new("binder_reservations_held", "Reservation pods that hold a GPU. Zero on a standby.")?;
        let held = registry.register(held)?;
        let unheld = "GPUs that pods share although no reservation pod holds them. Zero on a standby.";
        let unheld = registry.register(IntGauge::new("binder_gpus_not_held", unheld)?)?;
        registry.before_scrape(move || {
            unheld.set(groups.unheld.count().try_into().unwrap_or(i64::MAX));
            let holds = |pod: &Pod| process.is_leading() && pod.holds_gpu();
            held.set(reservations.all().iter().map(|(_, pod)| i64::from(holds(pod))).sum());
        });

        let attempts = opts!("binder_attempts_total", "Attempts, by result and by the step that decided it.");
        let buckets = vec![0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 20.0, 40.0, 120.0];
        let seconds = histogram_opts!("binder_bind_duration_seconds", "Length of a successful attempt.", buckets);
        let deletions = opts!("binder_pod_deletions_total", "Pods that the binder deleted, by reason.");
        Ok(Self {
            attempts: registry.register(IntCounterVec::new(attempts, &["result", "reason"])?)?,
            seconds: registry.register(HistogramVec::new(seconds, &["type"])?)?,
            deletions: registry.register(IntCounterVec::new(deletions, &["reason"])?)?,
        })
    }

    pub fn ended(&self, result: &str, reason: &str) {
        self.attempts.with_label_values(&[result, reason]).inc();
    }

    pub fn bound(&self, fraction: bool, took: Duration) {
        self.seconds.with_label_values(&[if fraction { "fraction" } else { "whole" }]).observe(took.as_secs_f64());
    }
}
