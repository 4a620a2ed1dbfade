//! The number of domains in each state, counted from the cache at each scrape.

use controller_core::{Cache, Process};
use prometheus::{IntGaugeVec, opts};

use crate::api::Readiness;
use crate::observed::Domain;

/// For the active replica only, so that a sum over all replicas counts each domain once.
pub fn export_gauge(process: &Process, domains: Cache<Domain>) -> prometheus::Result<()> {
    let options = opts!("nvidia_dra_compute_domain_info", "The number of ComputeDomains in each state.");
    let gauge = IntGaugeVec::new(options, &["status"])?;
    let (gauge, replica) = (process.metrics().register(gauge)?, process.clone());
    process.metrics().before_scrape(move || {
        if !replica.is_leading() {
            return;
        }
        let all = domains.all();
        let ready = all.iter().filter(|(_, domain)| domain.readiness == Some(Readiness::Ready)).count();
        for (status, count) in [("Ready", ready), ("NotReady", all.len() - ready)] {
            gauge.with_label_values(&[status]).set(count.try_into().unwrap_or(i64::MAX));
        }
    });
    Ok(())
}
