//! Events in core `v1`: the roles that we must run under do not grant `events.k8s.io`.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use k8s_openapi::{api::core::v1::Event, apimachinery::pkg::apis::meta::v1::Time, jiff::Timestamp};
use parking_lot::Mutex;
use serde_json::json;

use crate::{Api, ApiError, Identity, Kind, text};

const MESSAGE_LIMIT: usize = 1024;
/// Half the time for which a cluster keeps an Event by default.
const REMINDER: Duration = Duration::from_secs(30 * 60);

/// Publishes Events. Call it on a change only, once the status that records the change is written.
#[derive(Clone)]
pub struct Events {
    api: Api,
    component: &'static str,
    refused: Arc<AtomicBool>,
    /// When we last warned that an object cannot be written, by its UID.
    unwritable: Arc<Mutex<HashMap<Box<str>, Instant>>>,
}

impl Events {
    pub fn new(api: &Api, component: &'static str) -> Self {
        Self { api: api.clone(), component, refused: Arc::default(), unwritable: Arc::default() }
    }

    pub async fn normal(&self, subject: &Identity, reason: &str, message: &str) {
        self.publish(subject, "Normal", reason, message).await;
    }

    pub async fn warning(&self, subject: &Identity, reason: &str, message: &str) {
        self.publish(subject, "Warning", reason, message).await;
    }

    /// Warns that the subject itself cannot be written, if the refusal will last: its status cannot say so.
    pub async fn write_failed(&self, subject: &Identity, error: &ApiError) {
        if !error.is_too_large() && !matches!(error.code, Some(400 | 403 | 422)) {
            return;
        }
        {
            let mut told = self.unwritable.lock();
            told.retain(|_, at| at.elapsed() < REMINDER);
            if told.contains_key(&subject.uid) {
                return;
            }
            told.insert(subject.uid.clone(), Instant::now());
        }
        let cause = if error.is_too_large() { "it is too large to store: " } else { "" };
        let message = format!("Cannot write {} {}: {cause}{error}", subject.kind, subject.key);
        self.warning(subject, "WriteRefused", &message).await;
    }

    /// A refused Event never fails a reconcile, and only the first of several refusals in a row is logged as a warning.
    async fn publish(&self, subject: &Identity, type_: &str, reason: &str, message: &str) {
        let Identity { kind, key, uid } = subject;
        let namespace = if key.namespace().is_empty() { "default" } else { key.namespace() };
        let now = Time(Timestamp::now());
        let event = json!({
            "metadata": {"namespace": namespace, "name": name(key.name())},
            "involvedObject": {
                "apiVersion": kind.api_version,
                "kind": kind.name,
                "namespace": key.namespace(),
                "name": key.name(),
                "uid": uid,
            },
            "type": type_,
            "reason": reason,
            "message": text::truncate(message, MESSAGE_LIMIT),
            "source": {"component": self.component},
            "reportingComponent": self.component,
            "firstTimestamp": now,
            "lastTimestamp": now,
            "count": 1,
        });
        match self.api.submit(Kind::of::<Event>(), "", &event).await {
            Ok(()) => self.refused.store(false, Ordering::Relaxed),
            Err(error) if self.refused.swap(true, Ordering::Relaxed) => tracing::debug!("{error}"),
            Err(error) => tracing::warn!("cannot record an Event on {kind} {key}: {error}"),
        }
    }
}

/// An Event name that sorts by time, and is valid however long the subject's name is.
fn name(subject: &str) -> String {
    let stem = subject[..subject.floor_char_boundary(200)].trim_end_matches(['.', '-']);
    format!("{stem}.{:x}{:04x}", Timestamp::now().as_nanosecond(), text::random() as u16)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_valid_wherever_a_long_subject_is_cut() {
        for subject in ["a".repeat(253), "a.".repeat(126) + "a", "a-".repeat(126) + "a"] {
            assert!(text::is_dns_subdomain(&name(&subject)), "{subject}");
        }
    }
}
