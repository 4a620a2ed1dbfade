//! Keeps the Yatai store's records in line, on a queue of its own so that no workload waits for the store.
//!
//! A pass leaves a job here and reads the last verdict. A new verdict wakes the server, whose pass writes the status.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use controller_core::text::sha256;
use controller_core::{Backoff, Key, Next, Process, Queue};
use parking_lot::Mutex;

use crate::status::Verdict;
use crate::yatai::{Access, Caller, Mirrored, Store, Target};

/// Many, because each can hang for as long as a call may take.
const WORKERS: usize = 64;
const LOOK_FOR_BENTO: Duration = Duration::from_secs(60);

pub struct Mirror {
    access: Arc<Access>,
    queue: Queue<Key>,
    passes: Queue<Key>,
    records: Mutex<HashMap<Key, Record>>,
}

struct Record {
    /// Of all that calls for a new sync when it changes.
    digest: String,
    /// `None` once the store has it.
    job: Option<Arc<(Caller, Target)>>,
    verdict: Option<Verdict>,
}

impl Mirror {
    pub fn new(process: &Process, access: &Arc<Access>, passes: &Queue<Key>) -> Arc<Self> {
        let queue = Queue::new(process, "yatai", Backoff::seconds(1, 60));
        Arc::new(Self { access: access.clone(), queue, passes: passes.clone(), records: Mutex::default() })
    }

    pub async fn run(self: &Arc<Self>) {
        let work = |key, worker| {
            let mirror = self.clone();
            async move {
                let _held = worker;
                mirror.sync(&key).await
            }
        };
        self.queue.run(WORKERS, work).await;
    }

    /// The verdict on this very state, once there is one.
    pub fn request(&self, server: &Key, store: &Store, caller: Caller, target: Target, ready: i32) -> Option<Verdict> {
        let digest = sha256(format!("{} {} {ready}", store.address(), target.digest()));
        let job = Some(Arc::new((caller, target)));
        let mut records = self.records.lock();
        if let Some(record) = records.get_mut(server).filter(|record| record.digest == digest) {
            // A retry is to carry the current resourceVersion and labels.
            record.job = record.job.as_ref().and(job);
            return record.verdict.clone();
        }
        records.insert(server.clone(), Record { digest, job, verdict: None });
        self.queue.push(server.clone());
        None
    }

    /// Drops an unfinished job, while the server's children are not as wanted.
    pub fn suspend(&self, server: &Key) {
        let mut records = self.records.lock();
        if records.get(server).is_some_and(|record| record.job.is_some()) {
            records.remove(server);
        }
    }

    pub fn forget(&self, server: &Key) {
        self.records.lock().remove(server);
    }

    async fn sync(&self, server: &Key) -> Next {
        let pending = self.records.lock().get(server).and_then(|it| Some((it.digest.clone(), it.job.clone()?)));
        let Some((digest, job)) = pending else { return Next::Done };
        let (caller, target) = &*job;
        let outcome = match self.access.store().await {
            Ok(Some(store)) => store.mirror(caller, server, target).await.map_err(Into::into),
            Ok(None) => {
                self.forget(server);
                return Next::Done;
            }
            Err(error) => Err(error),
        };
        let (verdict, next) = match outcome {
            Ok(Mirrored::Synced) => (Verdict::new(true, "Synced", "the store has the current spec"), Next::Done),
            Ok(Mirrored::BentoNotFound) => {
                let message = format!("the store has no bento {}:{}", target.repository, target.version);
                (Verdict::new(false, "BentoNotFound", message), Next::After(LOOK_FOR_BENTO))
            }
            Err(error) => (Verdict::new(false, "SyncFailed", format_args!("{error:#}")), Next::Retry),
        };

        let mut records = self.records.lock();
        // Otherwise a newer job is queued already.
        let Some(record) = records.get_mut(server).filter(|record| record.digest == digest) else { return Next::Done };
        if verdict.holds {
            record.job = None;
        }
        if record.verdict.as_ref() != Some(&verdict) {
            if !verdict.holds {
                tracing::warn!("not mirrored to the store: {}", verdict.message);
            }
            record.verdict = Some(verdict);
            self.passes.push(server.clone());
        }
        next
    }
}
