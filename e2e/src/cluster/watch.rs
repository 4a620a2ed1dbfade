//! Every change to the objects of a kind, for tests that care about the way and not only the end.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http_body_util::BodyExt;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::Notify;

use super::{Background, Cluster};
use crate::json::text;
use crate::transport::Transport;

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
        let path = self.url(kind, namespace, "").await;
        let list = self.request("GET", &format!("{path}?limit=1"), &Value::Null).await.unwrap();
        let mut version = text(&list["metadata"]["resourceVersion"]).to_owned();
        let (admin, seen) = (self.0.admin.clone(), Arc::<Seen>::default());
        let record = seen.clone();
        let task = Background::spawn(async move {
            loop {
                let _ = follow(&admin, &path, &mut version, &record).await;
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

async fn follow(admin: &Transport, path: &str, version: &mut String, seen: &Seen) -> anyhow::Result<()> {
    let request = admin.request("GET", &format!("{path}?watch=true&resourceVersion={version}"));
    let mut body = admin.send(request, Bytes::new()).await?.into_body();
    let mut buffer = Vec::new();
    while let Some(frame) = body.frame().await {
        buffer.extend_from_slice(&frame?.into_data().unwrap_or_default());
        while let Some(end) = buffer.iter().position(|byte| *byte == b'\n') {
            let mut event: Value = serde_json::from_slice(buffer.drain(..=end).as_slice())?;
            // An error has no version, so the next watch starts from the present.
            *version = text(&event["object"]["metadata"]["resourceVersion"]).to_owned();
            if !version.is_empty() {
                seen.changes.lock().push((text(&event["type"]).to_owned(), event["object"].take()));
                seen.news.notify_one();
            }
        }
    }
    Ok(())
}
