//! Prometheus metrics. Those of the queues have controller-runtime's names, which users' dashboards already know.

use std::sync::Arc;

use parking_lot::Mutex;
use prometheus::{
    Histogram, HistogramTimer, HistogramVec, IntCounter, IntCounterVec, IntGauge, IntGaugeVec, Registry, TextEncoder,
    core::Collector, histogram_opts, opts,
};

use crate::Next;

type Refresh = Box<dyn Fn() + Send>;

#[derive(Clone)]
pub struct Metrics {
    registry: Registry,
    refreshes: Arc<Mutex<Vec<Refresh>>>,
    passes: IntCounterVec,
    errors: IntCounterVec,
    seconds: HistogramVec,
    active: IntGaugeVec,
    depth: IntGaugeVec,
}

impl Metrics {
    pub(crate) fn new() -> prometheus::Result<Self> {
        let registry = Registry::new();
        #[cfg(target_os = "linux")]
        registry.register(Box::new(prometheus::process_collector::ProcessCollector::for_self()))?;
        let buckets = vec![0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0];
        let passes = opts!("controller_runtime_reconcile_total", "Passes, by result.");
        let errors = opts!("controller_runtime_reconcile_errors_total", "Passes that failed.");
        let seconds = histogram_opts!("controller_runtime_reconcile_time_seconds", "Length of a pass.", buckets);
        let active = opts!("controller_runtime_active_workers", "Passes under way.");
        let depth = opts!("workqueue_depth", "Objects that wait for a worker.");
        Ok(Self {
            passes: register(&registry, IntCounterVec::new(passes, &["controller", "result"])?)?,
            errors: register(&registry, IntCounterVec::new(errors, &["controller"])?)?,
            seconds: register(&registry, HistogramVec::new(seconds, &["controller"])?)?,
            active: register(&registry, IntGaugeVec::new(active, &["controller"])?)?,
            depth: register(&registry, IntGaugeVec::new(depth, &["controller", "name"])?)?,
            registry,
            refreshes: Arc::default(),
        })
    }

    /// Exports a metric and hands it back.
    pub fn register<C: Collector + Clone + 'static>(&self, metric: C) -> prometheus::Result<C> {
        register(&self.registry, metric)
    }

    /// Runs `refresh` before each scrape. A gauge counted from a cache this way cannot drift.
    pub fn before_scrape(&self, refresh: impl Fn() + Send + 'static) {
        self.refreshes.lock().push(Box::new(refresh));
    }

    pub(crate) fn text(&self) -> prometheus::Result<String> {
        self.refreshes.lock().iter().for_each(|refresh| refresh());
        TextEncoder::new().encode_to_string(&self.registry.gather())
    }

    pub(crate) fn queue(&self, name: &str) -> QueueMetrics {
        let result = |result| self.passes.with_label_values(&[name, result]);
        QueueMetrics {
            succeeded: result("success"),
            timed: result("requeue_after"),
            failed: result("error"),
            errors: self.errors.with_label_values(&[name]),
            seconds: self.seconds.with_label_values(&[name]),
            active: self.active.with_label_values(&[name]),
            depth: self.depth.with_label_values(&[name, name]),
        }
    }
}

fn register<C: Collector + Clone + 'static>(registry: &Registry, metric: C) -> prometheus::Result<C> {
    registry.register(Box::new(metric.clone())).map(|()| metric)
}

pub(crate) struct QueueMetrics {
    succeeded: IntCounter,
    timed: IntCounter,
    failed: IntCounter,
    errors: IntCounter,
    seconds: Histogram,
    active: IntGauge,
    depth: IntGauge,
}

impl QueueMetrics {
    pub(crate) fn set_depth(&self, depth: usize) {
        self.depth.set(depth.try_into().unwrap_or(i64::MAX));
    }

    pub(crate) fn start(&self) -> HistogramTimer {
        self.active.inc();
        self.seconds.start_timer()
    }

    pub(crate) fn finish(&self, timer: HistogramTimer, next: Next) {
        timer.observe_duration();
        self.active.dec();
        match next {
            Next::Done => self.succeeded.inc(),
            Next::After(_) => self.timed.inc(),
            Next::Retry | Next::GiveUp => {
                self.failed.inc();
                self.errors.inc();
            }
        }
    }
}
