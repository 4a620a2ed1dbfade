//! Every change to the objects of a kind, for tests that care about the way and not only the end.

use std::sync::Arc;
use std::time::Duration;

use futures::{StreamExt, TryStreamExt};
use kube::api::{Api, DynamicObject, ListParams, WatchEvent, WatchParams};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::Notify;

use super::{Background, Cluster};

/// Collects changes until it is dropped.
pub struct Watch {
    seen: Arc<Seen>,
    _task: Background,
}

#[derive(Default)]
struct Seen {
    changes: Mutex<Vec<(String, Value)>>,
    news: Notify,
}

impl Cluster {
    /// Records the changes from now on.
    pub async fn watch(&self, kind: &str, namespace: &str) -> Watch {
        let api = self.resource(kind, None).await.api(self, namespace);
        let mut version = api.list(&ListParams::default().limit(1)).await.unwrap().metadata.resource_version.unwrap();
        let seen = Arc::<Seen>::default();
        let record = seen.clone();
        let task = Background::spawn(async move {
            loop {
                let _ = follow(&api, &mut version, &record).await;
                tokio::time::sleep(Duration::from_millis(200)).await;
            }
        });
        Watch { seen, _task: task }
    }
}

impl Watch {
    /// The changes so far: `ADDED`, `MODIFIED` or `DELETED`, and the object.
    pub fn changes(&self) -> Vec<(String, Value)> {
        self.seen.changes.lock().clone()
    }

    /// Waits for a change, and takes those so far.
    pub async fn drain(&self) -> Vec<(String, Value)> {
        self.seen.news.notified().await;
        std::mem::take(&mut self.seen.changes.lock())
    }

    /// Waits for a change, and forgets those so far.
    pub(super) async fn next(&self) {
        self.drain().await;
    }
}

async fn follow(api: &Api<DynamicObject>, version: &mut String, seen: &Seen) -> kube::Result<()> {
    let mut events = api.watch(&WatchParams::default().disable_bookmarks(), version).await?.boxed();
    while let Some(event) = events.try_next().await? {
        let (change, object) = match event {
            WatchEvent::Added(object) => ("ADDED", object),
            WatchEvent::Modified(object) => ("MODIFIED", object),
            WatchEvent::Deleted(object) => ("DELETED", object),
            // Our version has expired, so the next watch starts from the present.
            WatchEvent::Error(_) | WatchEvent::Bookmark(_) => {
                version.clear();
                break;
            }
        };
        *version = object.metadata.resource_version.clone().unwrap_or_default();
        seen.changes.lock().push((change.to_owned(), json!(object)));
        seen.news.notify_one();
    }
    Ok(())
}
