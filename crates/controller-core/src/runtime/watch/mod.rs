//! Watches and what is kept of them.
//!
//! Each watch is a task with a back-off of its own, so one that is missing or forbidden never stalls another. Objects
//! are decoded one at a time, so one that is broken never fails a list.

mod cache;
mod connection;
mod echoes;
mod referenced;
mod store;
mod stream;

use std::sync::Arc;

use tokio::sync::watch;

pub(crate) use self::connection::Connection;
pub use self::{
    cache::{Cache, Cached},
    referenced::Referenced,
};
use crate::{ApiError, Kind, Meta, Process, Selection};

/// What to watch.
#[derive(Clone, Debug)]
pub struct Watch {
    pub(crate) kind: Kind,
    selection: Selection,
    namespaces: Vec<String>,
    optional: bool,
}

impl Watch {
    pub fn new(kind: Kind) -> Self {
        Self { kind, selection: Selection::all(), namespaces: vec![String::new()], optional: false }
    }

    /// One watch for each of these namespaces. With none, one for the whole cluster.
    pub fn namespaces(mut self, namespaces: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let unique: std::collections::BTreeSet<String> = namespaces.into_iter().map(Into::into).collect();
        if !unique.is_empty() && !unique.contains("") {
            self.namespaces = unique.into_iter().collect();
        }
        self
    }

    pub fn labels(mut self, selector: impl Into<String>) -> Self {
        self.selection.labels = selector.into();
        self
    }

    pub fn fields(mut self, selector: impl Into<String>) -> Self {
        self.selection.fields = selector.into();
        self
    }

    pub fn metadata_only(mut self) -> Self {
        self.selection.metadata_only = true;
        self
    }

    /// Start without it if the kind is missing or forbidden, and pick it up when that changes.
    pub fn optional(mut self) -> Self {
        self.optional = true;
        self
    }

    /// Starts the task of each namespace.
    fn spawn(&self, process: &Process, sink: impl Fn(usize) -> Arc<dyn Sink>) -> Vec<Progress> {
        let start = |(index, namespace): (usize, &String)| {
            let (sender, state) = watch::channel(State::Starting);
            let selection = self.selection.clone().namespace(namespace);
            let stream = stream::Stream {
                api: process.api().clone(),
                connection: process.connection().clone(),
                kind: self.kind,
                selection,
                optional: self.optional,
                sink: sink(index),
                state: sender,
            };
            tokio::spawn(stream.run());
            Progress { state, optional: self.optional }
        };
        self.namespaces.iter().enumerate().map(start).collect()
    }
}

/// Where a watch puts what it learns.
trait Sink: Send + Sync {
    /// Whether it wants the existing objects too, or only what changes.
    fn lists(&self) -> bool;
    fn list_started(&self);
    fn listed(&self, meta: Meta, json: &str);
    /// Whatever was not listed since `list_started` is gone.
    fn list_ended(&self, version: u64);
    fn changed(&self, meta: Meta, json: &str, deleted: bool);
    /// Nothing else has happened up to this version.
    fn bookmark(&self, version: u64);
}

#[derive(Clone, Debug)]
enum State {
    Starting,
    /// Listed, and the watch is open.
    Synced,
    /// It has been synced, but the connection was lost since.
    Relisting,
    /// The server said no, in words that tell the user what to do.
    Refused(Refusal),
}

#[derive(Clone, Debug)]
struct Refusal {
    advice: String,
    error: ApiError,
}

/// How far one watch has come.
#[derive(Clone)]
pub(crate) struct Progress {
    state: watch::Receiver<State>,
    optional: bool,
}

impl Progress {
    /// Waits for the first list. The error says why the controller cannot run.
    pub(crate) async fn started(mut self) -> Result<(), String> {
        match self.state.wait_for(|state| !matches!(state, State::Starting)).await.as_deref() {
            Ok(State::Refused(refusal)) if !self.optional => Err(refusal.advice.clone()),
            _ => Ok(()),
        }
    }

    fn is_current(&self) -> bool {
        matches!(*self.state.borrow(), State::Synced)
    }

    fn refusal(&self) -> Option<ApiError> {
        match &*self.state.borrow() {
            State::Refused(refusal) => Some(refusal.error.clone()),
            _ => None,
        }
    }
}
