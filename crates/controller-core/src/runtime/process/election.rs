//! Leader election by client-go's protocol, so that we and the controller that we replace never lead at once.
//!
//! Every write is a compare-and-swap. Clocks are never compared: a lease has run out when we have seen it unchanged for
//! its duration, on our own monotonic clock.

use std::time::Duration;

use anyhow::{bail, ensure};
use k8s_openapi::{
    api::coordination::v1 as coordination, apimachinery::pkg::apis::meta::v1::MicroTime, jiff::Timestamp,
};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, sleep_until, timeout, timeout_at};

use super::settings::Lease;
use crate::{Api, ApiError, Key, Kind, Object, text};

const KIND: Kind = Kind::of::<coordination::Lease>();
const RELEASE_DEADLINE: Duration = Duration::from_secs(2);

pub(super) struct Election {
    api: Api,
    settings: Lease,
    key: Key,
    identity: String,
    /// The lease as we last wrote it.
    held: Option<Object>,
    /// When that write was sent: the others' clocks cannot have started earlier.
    renewed: Instant,
    /// Another holder's record, and since when we have seen it.
    observed: Option<(Value, Instant)>,
}

impl Election {
    pub(super) fn new(api: &Api, settings: Lease) -> anyhow::Result<Self> {
        let Lease { duration, renew_deadline, retry_period, .. } = settings;
        ensure!(
            Duration::from_secs(duration.as_secs()) > renew_deadline
                && renew_deadline > retry_period
                && !retry_period.is_zero(),
            "the lease duration ({duration:?}, counted in whole seconds) must exceed the renew deadline ({renew_deadline:?}), \
             and that the retry period ({retry_period:?}), which must not be zero"
        );
        ensure!(duration.as_secs() <= i32::MAX as u64, "the lease duration ({duration:?}) is too long");
        let key = Key::new(settings.namespace.as_deref().unwrap_or(api.own_namespace()), &settings.name);
        let identity = format!("{}{}{}", settings.holder.clone().unwrap_or_else(host_name), settings.separator, uuid());
        let renewed = Instant::now();
        api.allow_writes_until(renewed);
        Ok(Self { api: api.clone(), settings, key, identity, held: None, renewed, observed: None })
    }

    /// Waits until we lead. It fails only if the first try shows that we never could.
    pub(super) async fn acquire(&mut self) -> anyhow::Result<()> {
        tracing::info!("waiting for Lease {} as {}", self.key, self.identity);
        let mut first = true;
        loop {
            match timeout(self.settings.renew_deadline, self.claim()).await {
                Ok(Ok(true)) => {
                    tracing::info!("leading");
                    return Ok(());
                }
                Ok(Err(error)) if first && matches!(error.code, Some(403 | 404 | 422)) => bail!(
                    "cannot use Lease {}: its namespace must exist, and this controller's role needs get, create and update \
                     on {} there ({error})",
                    self.key,
                    KIND.resource()
                ),
                Ok(Err(error)) if error.code != Some(409) => tracing::warn!("cannot take Lease {}: {error}", self.key),
                _ => {}
            }
            first = false;
            let (now, poll) = (Instant::now(), Instant::now() + self.settings.retry_period);
            sleep_until(self.expiry().filter(|expiry| *expiry > now).map_or(poll, |expiry| expiry.min(poll))).await;
        }
    }

    /// Renews for as long as it can, and returns why it could not.
    pub(super) async fn hold(&mut self) -> anyhow::Error {
        let Lease { renew_deadline, retry_period, .. } = self.settings;
        let mut cause = "no answer from the API server".to_owned();
        loop {
            let deadline = self.renewed + renew_deadline;
            let renewal = async {
                sleep(retry_period).await;
                // One connection that hangs must not use up the time for all tries.
                timeout(renew_deadline / 2, self.claim()).await
            };
            match timeout_at(deadline, renewal).await {
                Ok(Ok(Ok(false))) => return anyhow::anyhow!("lost Lease {} to another replica", self.key),
                Ok(Ok(Err(error))) => cause = error.message,
                Ok(_) => {}
                Err(_) => {
                    let key = &self.key;
                    return anyhow::anyhow!("lost Lease {key}: not renewed within {renew_deadline:?} ({cause})");
                }
            }
        }
    }

    /// Lets another replica lead at once. If this fails the lease simply runs out.
    pub(super) async fn release(&mut self) {
        self.api.allow_writes_until(Instant::now());
        let release = async {
            // A renewal may have been cut short, so our copy may be behind.
            let Some(lease) = self.api.get(KIND, &self.key).await? else { return Ok(()) };
            let mut spec = lease.field("spec");
            if spec["holderIdentity"] == self.identity {
                (spec["holderIdentity"], spec["leaseDurationSeconds"], spec["renewTime"]) =
                    (json!(""), json!(1), now());
                self.api.update_field(KIND, &lease, "spec", &spec).await?;
                tracing::info!("released Lease {}", self.key);
            }
            Ok::<(), ApiError>(())
        };
        if let Ok(Err(error)) = timeout(RELEASE_DEADLINE, release).await {
            tracing::warn!("cannot release Lease {}: {error}", self.key);
        }
    }

    /// Takes or renews the lease; `false` if someone else holds it.
    async fn claim(&mut self) -> Result<bool, ApiError> {
        let current = match self.held.take() {
            Some(held) => Some(held),
            None => self.api.get(KIND, &self.key).await?,
        };
        let old = current.as_ref().map(|lease| lease.field("spec")).unwrap_or_default();
        let holder = old["holderIdentity"].as_str().unwrap_or_default();
        if !holder.is_empty() && holder != self.identity {
            if self.observed.as_ref().is_none_or(|(seen, _)| *seen != old) {
                self.observed = Some((old.clone(), Instant::now()));
            }
            if self.expiry().is_some_and(|expiry| Instant::now() < expiry) {
                return Ok(false);
            }
        }
        let (sent, spec) = (Instant::now(), self.spec(&old, current.is_some()));
        self.held = Some(match &current {
            Some(lease) => self.api.update_field(KIND, lease, "spec", &spec).await?,
            None => {
                let metadata = json!({"namespace": self.key.namespace(), "name": self.key.name()});
                self.api.create(KIND, &json!({"metadata": metadata, "spec": spec})).await?
            }
        });
        (self.renewed, self.observed) = (sent, None);
        self.api.allow_writes_until(sent + self.settings.renew_deadline);
        Ok(true)
    }

    fn spec(&self, old: &Value, exists: bool) -> Value {
        let renewing = old["holderIdentity"] == self.identity;
        json!({
            "holderIdentity": self.identity,
            "leaseDurationSeconds": self.settings.duration.as_secs(),
            "acquireTime": if renewing { old["acquireTime"].clone() } else { now() },
            "renewTime": now(),
            "leaseTransitions": old["leaseTransitions"].as_i64().unwrap_or(0) + i64::from(exists && !renewing),
        })
    }

    /// The holder's own duration counts, not ours.
    fn expiry(&self) -> Option<Instant> {
        let (record, since) = self.observed.as_ref()?;
        Some(*since + record["leaseDurationSeconds"].as_u64().map_or(self.settings.duration, Duration::from_secs))
    }
}

fn now() -> Value {
    json!(MicroTime(Timestamp::now()))
}

fn host_name() -> String {
    std::fs::read_to_string("/proc/sys/kernel/hostname").map_or_else(|_| "controller".into(), |name| name.trim().into())
}

/// A random (version 4) UUID.
fn uuid() -> String {
    let hex = format!("{:016x}{:016x}", text::random(), text::random());
    format!("{}-{}-4{}-8{}-{}", &hex[..8], &hex[8..12], &hex[13..16], &hex[17..20], &hex[20..])
}
