//! Puts a used cluster back to how it started, straight in etcd. That takes milliseconds and needs no finalizer's consent.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{Plane, markers};
use crate::json::{items, text};
use crate::transport::{JSON, Transport};

/// The API server keeps these up itself.
const SERVERS_OWN: [&str; 6] = [
    "apiregistration.k8s.io/",
    "configmaps/kube-system/",
    "flowschemas/",
    "ipaddresses/10.96.0.1\0",
    "leases/kube-system/apiserver-",
    "prioritylevelconfigurations/",
];
const CRDS: &str = "apiextensions.k8s.io/";
/// For the controllers that no marker can follow to act on what they have just seen.
const QUIET: Duration = Duration::from_millis(100);

/// Every key of a cluster that no test has used yet.
pub(crate) struct Baseline(BTreeMap<String, Entry>);

#[derive(PartialEq)]
struct Entry {
    revision: String,
    value: Value,
}

impl Baseline {
    pub async fn take(plane: &Plane) -> Self {
        let etcd = plane.transport(&plane.etcd_url(), "");
        let mut keys = read(&etcd, false).await;
        loop {
            tokio::time::sleep(QUIET * 2).await;
            let before = std::mem::replace(&mut keys, read(&etcd, false).await);
            if before == keys {
                return Self(read(&etcd, true).await);
            }
        }
    }

    /// Returns the resources that it changed, or `None` if CRDs were altered, which is beyond this repair.
    pub async fn restore(&mut self, plane: &Plane) -> Option<BTreeSet<String>> {
        let etcd = plane.transport(&plane.etcd_url(), "");
        let mut changed = BTreeSet::new();
        // The controller manager can replace a pod of a ReplicaSet that it does not yet know to be gone.
        for _ in 0..50 {
            let now = read(&etcd, false).await;
            let added: Vec<_> = now.keys().filter(|key| !self.0.contains_key(*key)).cloned().collect();
            let is_altered = |key: &&String| now.get(*key).map(|entry| &entry.revision) != Some(&self.0[*key].revision);
            let altered: Vec<_> = self.0.keys().filter(is_altered).cloned().collect();
            if added.is_empty() && altered.is_empty() {
                return Some(changed);
            }
            if added.iter().chain(&altered).any(|key| key.starts_with(CRDS)) {
                return None;
            }
            let left_behind = added.iter().chain(&altered).filter(|key| !markers::is_marker(key));
            let resources: BTreeSet<_> = left_behind.map(|key| resource(key).to_owned()).collect();

            let deletes = added.iter().map(|key| json!({"request_delete_range": {"key": encode(key)}}));
            let puts =
                altered.iter().map(|key| json!({"request_put": {"key": encode(key), "value": self.0[key].value}}));
            let reply = call(&etcd, "txn", json!({"success": deletes.chain(puts).collect::<Vec<_>>()})).await;
            for key in altered {
                self.0.entry(key).and_modify(|entry| entry.revision = text(&reply["header"]["revision"]).to_owned());
            }
            if !resources.is_empty() {
                tokio::join!(markers::catch_up(plane, &resources), tokio::time::sleep(QUIET));
            }
            changed.extend(resources);
        }
        None
    }
}

/// The plural of the resource that is stored under a key.
fn resource(key: &str) -> &str {
    match key.split('/').find(|segment| !segment.contains('.')).unwrap_or_default() {
        "minions" => "nodes",
        "ingress" => "ingresses",
        plural => plural,
    }
}

impl Plane {
    /// Stores an object behind the API server's back, which reads JSON there as well as its own format.
    pub(crate) async fn overwrite(&self, key: &str, object: &Value) {
        let put = json!({"key": encode(key), "value": BASE64_STANDARD.encode(object.to_string())});
        call(&self.transport(&self.etcd_url(), ""), "put", put).await;
    }
}

async fn read(etcd: &Transport, with_values: bool) -> BTreeMap<String, Entry> {
    let range =
        json!({"key": encode(""), "range_end": BASE64_STANDARD.encode("/registry0"), "keys_only": !with_values});
    let reply = call(etcd, "range", range).await;
    let entries = items(&reply["kvs"]).iter().map(|pair| {
        let key = String::from_utf8(BASE64_STANDARD.decode(text(&pair["key"])).unwrap()).unwrap();
        let entry = Entry { revision: text(&pair["mod_revision"]).to_owned(), value: pair["value"].clone() };
        (key.trim_start_matches("/registry/").to_owned(), entry)
    });
    // With its end marked, a key can be told from a longer one that starts alike.
    entries.filter(|(key, _)| !SERVERS_OWN.iter().any(|own| format!("{key}\0").starts_with(own))).collect()
}

fn encode(key: &str) -> String {
    BASE64_STANDARD.encode(format!("/registry/{key}"))
}

async fn call(etcd: &Transport, method: &str, body: Value) -> Value {
    let (status, reply) = etcd.call("POST", &format!("/v3/kv/{method}"), JSON, body.to_string().into()).await.unwrap();
    assert_eq!(status, 200, "etcd refused a {method}: {}", String::from_utf8_lossy(&reply));
    serde_json::from_slice(&reply).unwrap()
}
