//! What the controllers share. It knows none of their kinds or names.
//!
//! A [`Process`] connects an [`Api`]. Each [`Cache`] and [`Referenced`] follows a [`Watch`] and pushes keys into a
//! [`Queue`], which runs one pass per key. A pass syncs [`sync::Children`], sets [`conditions`], publishes [`Events`],
//! and says what comes [`Next`]. `docs/architecture.md` has the whole picture.

pub mod cli;
mod compat;
pub mod operator;
pub mod runtime;

pub use self::{
    cli::{crd, manifests, plan},
    operator::{Failure, Recovery, conditions, finalizers},
    runtime::*,
};

/// The same as [`operator::sync`], with the earlier name of its volume claims.
pub mod sync {
    pub use crate::{compat::Claims, operator::sync::*};
}
