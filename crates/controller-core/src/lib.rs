//! What the controllers share. It knows none of their kinds or names.
//!
//! A [`Process`] connects an [`Api`]. Each [`Cache`] and [`Referenced`] follows a [`Watch`] and pushes keys into a
//! [`Queue`], which runs one pass per key. A pass syncs [`sync::Children`], sets [`conditions`], publishes [`Events`],
//! and says what comes [`Next`]. `docs/architecture.md` has the whole picture.

mod backoff;
mod client;
pub mod conditions;
pub mod crd;
mod events;
mod failure;
pub mod finalizers;
mod kind;
pub mod manifests;
mod metrics;
mod object;
pub mod plan;
mod process;
pub mod quantity;
mod queue;
pub mod sync;
pub mod text;
pub mod tls;
mod watch;
pub mod yaml;

pub use self::{
    backoff::Backoff,
    client::{Api, ApiError, Delete, Patch, Rate, Selection},
    events::Events,
    failure::{Failure, Recovery},
    kind::{Key, Kind},
    metrics::Metrics,
    object::{Controller, DecodeError, Identity, Meta, Object},
    process::{Lease, Log, MetricsEndpoint, Process, Settings, flags},
    queue::{Next, Queue, QueueKey, Worker},
    watch::{Cache, Cached, Referenced, Watch},
};
