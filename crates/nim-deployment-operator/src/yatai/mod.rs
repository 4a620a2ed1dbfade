//! The optional Yatai store, which keeps a record of each server for its dashboard.

mod access;
mod calls;
mod client;
mod target;
mod tls;

pub use access::Access;
pub use calls::Mirrored;
use client::StoreError;
pub use client::{Caller, Store};
pub use target::Target;
