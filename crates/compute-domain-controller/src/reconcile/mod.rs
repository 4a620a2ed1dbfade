//! One pass over one domain: finalizer, children, status; or teardown.
//!
//! A pass is for a UID rather than a name. That is what every child, pod, clique and Node is labelled with, and it
//! makes an orphan just a UID without a domain.

mod accounts;
mod children;
mod context;
mod drift;
mod edit;
mod live;
mod repair;
mod teardown;
mod unmanaged;

use std::sync::Arc;
use std::time::Duration;

pub use context::Context;
use controller_core::{Next, Worker, finalizers};
pub use repair::Held;
use tokio::time::Instant;
use tracing::Instrument;
pub use unmanaged::Unmanaged;

use crate::api::{DOMAIN, FINALIZER};
use crate::observed::{Domain, of_domain, trim};
use crate::status::{Reason, Reported};

/// How long to wait before looking again at something that no watch shows.
const RECHECK: Duration = Duration::from_secs(5);

/// How long to wait before deciding again after a conflict.
pub const SOON: Duration = Duration::from_millis(200);

/// What is remembered of a domain between passes. Losing it costs a write or an Event, and nothing worse.
#[derive(Clone, Default)]
pub struct Memory {
    sent: Option<repair::Sent>,
    /// Since when a job has been waiting for the first daemon pod.
    without_pods_since: Option<Instant>,
    /// How many Nodes teardown has failed to free, so that the next try starts with others.
    stuck_nodes: usize,
    pub reported: Reported,
}

pub struct Pass<'a> {
    pub cx: &'a Context,
    pub uid: Arc<str>,
    pub memory: Memory,
    worker: Worker,
    next: Next,
}

pub async fn reconcile(cx: Arc<Context>, uid: Arc<str>, worker: Worker) -> Next {
    let memory = cx.memories.lock().remove(&uid).unwrap_or_default();
    let mut pass = Pass { cx: &cx, uid: uid.clone(), memory, worker, next: Next::Done };
    match of_domain(&cx.domains, &uid).pop() {
        None => pass.remove_orphans().await,
        Some(domain) => {
            let span = tracing::info_span!("domain", name = %domain.head.key);
            pass.serve(domain).instrument(span).await;
            // The domain's deletion brings one more pass, which does not put this back.
            cx.memories.lock().insert(uid, pass.memory);
        }
    }
    pass.next
}

impl Pass<'_> {
    async fn serve(&mut self, domain: Arc<Domain>) {
        let view = self.cx.cached_view(&self.uid);
        self.release_deleted_strays(&domain, &view).await;
        match unmanaged::find(&self.cx.config, &domain, &view) {
            Some(unmanaged) if !unmanaged.only_strays => self.report_untouched(&domain, &unmanaged).await,
            _ if domain.head.deleting => self.tear_down(domain).await,
            _ => self.maintain(domain, view).await,
        }
    }

    async fn maintain(&mut self, mut domain: Arc<Domain>, view: repair::View) {
        let is_new = domain.is_new();
        if !domain.head.held {
            match finalizers::add(&self.cx.api, DOMAIN, &domain.object, FINALIZER).await {
                Ok(reply) => {
                    let reply = reply.inspect(|reply| self.cx.domains.record(reply));
                    domain = reply.as_ref().and_then(trim).unwrap_or(domain);
                }
                Err(error) if error.is_conflict() || error.is_not_found() => return self.outdated(&domain).await,
                Err(error) => {
                    let message = self.failed(&format!("Cannot add the finalizer that the children need: {error}"));
                    let daemon_set = of_domain(&self.cx.daemon_sets, &self.uid).pop();
                    return self.report(&domain, daemon_set, Some(Reason::CreateFailed.because(message)), None).await;
                }
            }
        }
        if let Some(outcome) = self.repair_children(&domain, &view, is_new).await {
            self.report(&domain, outcome.daemon_set, outcome.ready, outcome.current).await;
        }
    }

    /// Asks for another pass, whatever this one ends with. The earliest request counts.
    pub fn again_in(&self, wait: Duration) {
        self.cx.queue.push_after(self.uid.clone(), wait);
    }

    /// Asks for another look at something that no watch shows, unless the back-off of a failure brings one.
    pub fn recheck(&mut self) {
        if self.next == Next::Done {
            self.next = Next::After(RECHECK);
        }
    }

    /// Logs a failure, has the pass retried with back-off, and returns the message for a condition.
    pub fn failed(&mut self, message: &str) -> String {
        tracing::warn!("{message}");
        self.next = Next::Retry;
        message.to_owned()
    }

    /// After a conflict on the domain: read it, and decide again.
    pub async fn outdated(&mut self, domain: &Domain) {
        match self.cx.reread(domain).await {
            Ok(()) => self.again_in(SOON),
            Err(error) => drop(self.failed(&format!("Cannot read the domain: {error}"))),
        }
    }
}
