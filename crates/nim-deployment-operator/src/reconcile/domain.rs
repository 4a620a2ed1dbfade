//! The ConfigMap `network`, and the search for a domain suffix while it has none.
//!
//! The search runs on a queue of its own, so that servers which wait for it hold no worker.

use std::collections::HashSet;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context as _, Result};
use controller_core::operator::Resources;
use controller_core::sync::{Child, contains};
use controller_core::text::sha256;
use controller_core::{Api, Backoff, Cache, Delete, Failure, Key, Kind, Next, Object, Process, Queue, Watch};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::views::NetworkSettings;
use crate::config::Config;
use crate::fault;
use crate::render::NetworkSource;
use crate::render::envoy::KIND as CONFIG_MAP;
use crate::render::route::network::DOMAIN_SUFFIX;
use crate::render::route::{Network, RouteKind, ingress};

const INGRESS: Kind = RouteKind::Ingress.kind();
/// On the probe: a digest of the settings that it was made with.
const SETTINGS: &str = "nim-deployment-operator.nvidia.com/probe";
const LOOKUP_DEADLINE: Duration = Duration::from_secs(10);

pub struct Domain {
    api: Api,
    magic_dns: String,
    network_key: Key,
    network: Cache<NetworkSettings>,
    network_was_seen: Arc<AtomicBool>,
    probe_key: Key,
    probe: Cache<Object>,
    queue: Queue<Key>,
    passes: Queue<Key>,
    waiting: Mutex<HashSet<Key>>,
    /// Why the search is stuck, for the conditions of those who wait.
    trouble: Mutex<Option<String>>,
}

impl Domain {
    pub fn start(process: &Process, config: &Config, servers: &Resources) -> Arc<Self> {
        let probe_key = config.network.sibling(ingress::DOMAIN_PROBE);
        let queue = Queue::new(process, "domain", Backoff::seconds(1, 60));
        // Optional: an operator confined to a tenant's namespace can still serve servers that need no setting.
        let watch = |kind, key: &Key| {
            Watch::new(kind).namespaces([key.namespace()]).fields(format!("metadata.name={}", key.name())).optional()
        };
        let search = {
            let (queue, key) = (queue.clone(), probe_key.clone());
            move || queue.push(key.clone())
        };
        let network_was_seen = Arc::new(AtomicBool::new(false));
        let on_settings = {
            let (search, servers, was_seen) = (search.clone(), servers.clone(), network_was_seen.clone());
            move |_: &Key, _: Option<&NetworkSettings>, _: Option<&NetworkSettings>| {
                was_seen.store(true, Ordering::Relaxed);
                search();
                servers.queue_all();
            }
        };
        Arc::new(Self {
            api: process.api().clone(),
            magic_dns: config.magic_dns.clone(),
            network: Cache::start(process, watch(CONFIG_MAP, &config.network), on_settings),
            network_key: config.network.clone(),
            network_was_seen,
            probe: Cache::start(process, watch(INGRESS, &probe_key), move |_, _, _| search()),
            probe_key,
            queue,
            passes: servers.queue.clone(),
            waiting: Mutex::default(),
            trouble: Mutex::default(),
        })
    }

    pub fn source(&self) -> NetworkSource {
        let data = || self.network.get(&self.network_key).map(|it| it.data.clone()).unwrap_or_default();
        NetworkSource {
            key: self.network_key.clone(),
            data: self.network.refusal().map_or_else(|| Ok(data()), Err),
            never_seen: !self.network_was_seen.load(Ordering::Relaxed),
        }
    }

    /// Notes whether the server waits for a domain suffix, and adds to its failure what holds the search up.
    pub fn follow(&self, server: &Key, failure: Option<&Failure>) -> Option<Failure> {
        let waits = |failure: &Failure| failure.reason == fault::WAITING_FOR_DOMAIN;
        let mut failure = failure.cloned();
        if let Some(failure) = failure.as_mut().filter(|failure| waits(failure)) {
            // A server that needs the probe also uses the settings that the probe is made from.
            match self.with_network(ingress::domain_probe) {
                Ok(_) => failure.message.extend(self.trouble.lock().iter().map(|trouble| format!("; {trouble}"))),
                Err(invalid) => *failure = invalid,
            }
        }
        let mut waiting = self.waiting.lock();
        if !failure.as_ref().is_some_and(waits) {
            waiting.remove(server);
        } else if waiting.insert(server.clone()) && waiting.len() == 1 {
            self.queue.push(self.probe_key.clone());
        }
        failure
    }

    pub async fn run(self: &Arc<Self>) {
        let search = |_, _| {
            let domain = self.clone();
            async move { domain.report(domain.step().await) }
        };
        self.queue.run(1, search).await;
    }

    /// Takes the search one step on. The watches bring the next.
    pub async fn step(&self) -> Result<()> {
        // An Ingress of that name with a controller is someone's route, which must not be edited or deleted.
        let probe =
            self.probe.get(&self.probe_key).filter(|probe| !probe.meta.deleting && probe.meta.controller.is_none());
        // No change marks the moment at which they can be read again.
        if let Some(error) = self.network.refusal().filter(|_| probe.is_some()) {
            return Err(error).context("the network settings cannot be read");
        }
        // Servers report settings that are bad or cannot be read.
        let Ok(has_suffix) = self.with_network(|network| network.has_domain_suffix()) else { return Ok(()) };
        if has_suffix {
            return self.delete_probe(probe.as_deref(), "there is a domain-suffix").await;
        }
        let live = probe.as_ref().map(|probe| probe.value()).unwrap_or_default();
        if let Some(address) = address(&live["status"]["loadBalancer"]["ingress"][0]).await? {
            return self.store_suffix(&suffix(address, &self.magic_dns)).await;
        }
        // With nobody waiting here, a probe is left alone: another shard may need it.
        let needed = !self.waiting.lock().is_empty();
        let Some(wanted) = self.with_network(|network| ingress::domain_probe(network).ok()).filter(|_| needed) else {
            return Ok(());
        };
        let mut wanted = Child::new(&wanted).body;
        let digest = sha256(wanted.to_string());
        if let Some(probe) = probe.as_ref().filter(|_| live["metadata"]["annotations"][SETTINGS] == digest) {
            if !contains(&wanted["spec"], &live["spec"]) {
                self.api.explain(INGRESS, &self.probe_key, || "it differs from what was rendered".into());
                let mended = self.api.update_field(INGRESS, probe, "spec", &wanted["spec"]).await;
                self.probe.record(&mended.context("the probe cannot be repaired")?);
            }
            return Ok(());
        }
        // Made anew rather than edited, so that no controller of its former class answers.
        self.delete_probe(probe.as_deref(), "the network settings have changed").await?;
        wanted["metadata"]["annotations"][SETTINGS] = digest.into();
        match self.api.create(INGRESS, &wanted).await {
            Err(error) if error.is_already_exists() => {}
            reply => self.probe.record(&reply.context("the probe cannot be created")?),
        }
        Ok(())
    }

    fn report(&self, result: Result<()>) -> Next {
        let trouble = result.err().map(|error| format!("{error:#}"));
        if std::mem::replace(&mut *self.trouble.lock(), trouble.clone()) != trouble {
            trouble.iter().for_each(|trouble| tracing::warn!("{trouble}"));
            self.waiting.lock().iter().for_each(|server| self.passes.push(server.clone()));
        }
        if trouble.is_some() { Next::Retry } else { Next::Done }
    }

    fn with_network<T>(&self, read: impl FnOnce(&Network) -> T) -> T {
        let NetworkSource { key, data, .. } = self.source();
        read(&Network { key: &key, data: data.as_ref() })
    }

    async fn delete_probe(&self, probe: Option<&Object>, why: &str) -> Result<()> {
        let Some(probe) = probe else { return Ok(()) };
        self.api.explain(INGRESS, &self.probe_key, || why.into());
        let deletion = self.api.delete(INGRESS, &self.probe_key, Delete::uid(&probe.meta.uid));
        deletion.await.context("the probe cannot be deleted")?;
        self.probe.record_deleted(&self.probe_key, &probe.meta.uid);
        Ok(())
    }

    /// Reads the ConfigMap live, so that a suffix which someone has just set is not overwritten.
    async fn store_suffix(&self, suffix: &str) -> Result<()> {
        let key = &self.network_key;
        let write = async {
            let Some(live) = self.api.get(CONFIG_MAP, key).await? else {
                let metadata = json!({"name": key.name(), "namespace": key.namespace()});
                let body =
                    Child::of_kind(CONFIG_MAP, &json!({"metadata": metadata, "data": {DOMAIN_SUFFIX: suffix}})).body;
                return self.api.create(CONFIG_MAP, &body).await;
            };
            let mut data = live.field("data");
            if data[DOMAIN_SUFFIX].as_str().is_some_and(|set| !set.trim().is_empty()) {
                return Ok(live);
            }
            data[DOMAIN_SUFFIX] = suffix.into();
            self.api.update_field(CONFIG_MAP, &live, "data", &data).await
        };
        self.network.record(&write.await.context("the suffix that was found cannot be stored")?);
        tracing::info!("the probe has an address, which gives the domain suffix {suffix}");
        Ok(())
    }
}

/// The address in a load balancer's status, if it has one yet.
async fn address(ingress: &Value) -> Result<Option<IpAddr>> {
    let field = |name| ingress[name].as_str().filter(|text: &&str| !text.is_empty());
    if let Some(ip) = field("ip") {
        return ip.parse().map(Some).with_context(|| format!("the probe's address {ip:?} is no IP address"));
    }
    let Some(host) = field("hostname") else { return Ok(None) };
    let found = async {
        let addresses = tokio::time::timeout(LOOKUP_DEADLINE, tokio::net::lookup_host((host, 0))).await??;
        addresses.map(|address| address.ip()).find(IpAddr::is_ipv4).context("it has no IPv4 address")
    };
    found.await.map(Some).with_context(|| format!("the probe's address {host:?} cannot be resolved"))
}

fn suffix(address: IpAddr, magic_dns: &str) -> String {
    match address {
        IpAddr::V4(address) => format!("{address}.{magic_dns}"),
        // A host name cannot hold colons; these services read dashes in their place.
        IpAddr::V6(address) => format!("{}.{magic_dns}", address.segments().map(|it| format!("{it:x}")).join("-")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn either_kind_of_address_gives_a_host_name() {
        assert_eq!(suffix("192.0.2.7".parse().unwrap(), "sslip.io"), "192.0.2.7.sslip.io");
        assert_eq!(suffix("2001:db8::".parse().unwrap(), "sslip.io"), "2001-db8-0-0-0-0-0-0.sslip.io");
    }
}
