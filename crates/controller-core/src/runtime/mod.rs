//! What any controller runs on: the client, objects, watches and caches, the queue, Events, the Lease and the process.
//!
//! This is the lowest layer. It imports from neither of the others.

mod backoff;
pub(crate) mod client;
mod events;
mod kind;
pub(crate) mod metrics;
mod object;
pub mod outbound;
mod process;
pub mod quantity;
mod queue;
pub mod text;
pub mod tls;
mod watch;
pub mod yaml;

pub use self::{
    backoff::Backoff,
    client::{Api, ApiError, Delete, Patch, Rate, Selection},
    events::Events,
    kind::{Key, Kind},
    metrics::Metrics,
    object::{Controller, DecodeError, Identity, Meta, Object},
    process::{Lease, Log, MetricsEndpoint, Process, Settings, flags},
    queue::{Next, Queue, QueueKey, Worker},
    watch::{Cache, Cached, Referenced, Watch},
};
