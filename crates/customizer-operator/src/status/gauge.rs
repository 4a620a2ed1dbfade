//! How many resources are in each state.

use controller_core::{Cache, Object, Process};
use prometheus::{IntGaugeVec, opts};

use super::{FAILED, NOT_READY, READY};

const UNKNOWN: &str = "Unknown";
const ALL: &str = "all";

/// Only the leader reports, so that a sum over the operator's replicas counts each resource once.
pub fn export(process: &Process, resources: &Cache<Object>) -> prometheus::Result<()> {
    let options = opts!("nemo_customizer_status_total", "NemoCustomizers, by state.");
    let gauge = process.metrics().register(IntGaugeVec::new(options, &["status"])?)?;
    let (leader, resources) = (process.clone(), resources.clone());
    process.metrics().before_scrape(move || {
        gauge.reset();
        if !leader.is_leading() {
            return;
        }
        let count = |state| gauge.with_label_values(&[state]);
        [READY, NOT_READY, FAILED, UNKNOWN, ALL].into_iter().for_each(|state| count(state).set(0));
        for (_, resource) in resources.all() {
            let status = resource.field("status");
            count([READY, NOT_READY, FAILED].into_iter().find(|state| status["state"] == *state).unwrap_or(UNKNOWN))
                .inc();
            count(ALL).inc();
        }
    });
    Ok(())
}
