//! The leader's periodic work, none of which a watch could start.

use std::time::Duration;

use anyhow::{Context as _, Result};
use controller_core::operator::Resources;
use controller_core::{Delete, Kind, Object, Selection};
use k8s_openapi::api::core::v1::Pod;
use k8s_openapi::jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use serde_json::Value;
use tokio::time::{MissedTickBehavior, interval, sleep};

use super::operator::NimOperator;
use crate::api::StringMap;
use crate::render::service::KIND as SERVICE;

const SECRET_LIFETIME: Duration = Duration::from_secs(60);
const SECRET_RETRY: Duration = Duration::from_secs(2);
const REGISTRATION: Duration = Duration::from_secs(300);
const CLEAN_UP: Duration = Duration::from_secs(30);
/// A runner's pods get this long to appear.
const RUNNER_GRACE: SignedDuration = SignedDuration::from_mins(3);

pub async fn run(operator: &NimOperator) {
    tokio::join!(every(REGISTRATION, || register(operator)), every(CLEAN_UP, || clean_up_runners(operator)),);
}

async fn every<F: Future<Output = Result<()>>>(period: Duration, chore: impl Fn() -> F) {
    let mut ticks = interval(period);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        ticks.tick().await;
        if let Err(error) = chore().await {
            tracing::warn!("{error:#}");
        }
    }
}

/// `None` if the store's settings cannot be read, and `Some(None)` if there is no store.
pub async fn store_address(operator: &NimOperator) -> Option<Option<String>> {
    let store = operator.access.store().await.inspect_err(|error| tracing::warn!("{error:#}"));
    Some(store.ok()?.map(|store| store.address()))
}

/// The Secrets may not be watched, so a store that comes, goes or moves is noticed here.
pub async fn follow_store(operator: &NimOperator, servers: &Resources, mut known: Option<Option<String>>) {
    loop {
        sleep(if known.is_some() { SECRET_LIFETIME } else { SECRET_RETRY }).await;
        operator.access.forget().await;
        let current = store_address(operator).await;
        if current.is_some() && current != known {
            known = current;
            servers.queue_all();
        }
    }
}

async fn register(operator: &NimOperator) -> Result<()> {
    if operator.config.register
        && let Some(store) = operator.access.store().await?
    {
        let namespace = operator.access.component_namespace().await?;
        store.register(&namespace).await.context("cannot register with the store")?;
    }
    Ok(())
}

/// Deletes the Services of runners that older Yatai releases left behind. One namespace's failure stops no other.
pub async fn clean_up_runners(operator: &NimOperator) -> Result<()> {
    if !operator.config.clean_up_runners {
        return Ok(());
    }
    for namespace in operator.access.runner_namespaces().await?.iter().filter(|it| operator.config.serves(it)) {
        let runners = Selection::all().namespace(namespace).labels("yatai.ai/bento-deployment-runner");
        let services = operator.api.list(SERVICE, &runners).await;
        let complain = |error: &_| tracing::warn!("cannot look for runner Services in namespace {namespace}: {error}");
        for service in services.inspect_err(complain).unwrap_or_default() {
            if let Err(error) = delete_if_abandoned(operator, &service).await {
                tracing::warn!("cannot clean up runner Service {}: {error}", service.meta.key);
            }
        }
    }
    Ok(())
}

async fn delete_if_abandoned(operator: &NimOperator, service: &Object) -> Result<()> {
    let (api, meta) = (&operator.api, &service.meta);
    let Some(selector) = selector_to_check(&service.value(), Timestamp::now()) else { return Ok(()) };
    let pods = Selection::all().namespace(meta.key.namespace()).labels(selector).metadata_only();
    if !meta.deleting && api.list(Kind::of::<Pod>(), &pods).await?.is_empty() {
        api.explain(SERVICE, &meta.key, || "it is a runner's Service that selects no pod".into());
        api.delete(SERVICE, &meta.key, Delete::uid(&meta.uid).at_version(meta.version)).await?;
        tracing::info!("deleted runner Service {}, which selected no pod", meta.key);
    }
    Ok(())
}

/// `None` for a Service that is too young to judge, or whose endpoints someone keeps by hand.
fn selector_to_check(service: &Value, now: Timestamp) -> Option<String> {
    let created: Timestamp = service["metadata"]["creationTimestamp"].as_str()?.parse().ok()?;
    let selector = StringMap::deserialize(&service["spec"]["selector"]).ok()?;
    let terms: Vec<_> = selector.iter().map(|(key, value)| format!("{key}={value}")).collect();
    (now.duration_since(created) > RUNNER_GRACE && !terms.is_empty()).then(|| terms.join(","))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_an_old_service_with_a_selector_can_be_abandoned() {
        let check = |created, selector| {
            let service = json!({"metadata": {"creationTimestamp": created}, "spec": {"selector": selector}});
            selector_to_check(&service, "2025-01-01T12:00:00Z".parse().unwrap())
        };
        assert_eq!(check("2025-01-01T11:56:59Z", json!({"a": "1", "b": ""})).unwrap(), "a=1,b=");
        assert_eq!(check("2025-01-01T11:57:00Z", json!({"a": "1"})), None);
        assert_eq!(check("2025-01-01T11:00:00Z", json!({})), None);
        assert_eq!(check("2025-01-01T11:00:00Z", Value::Null), None);
    }
}
