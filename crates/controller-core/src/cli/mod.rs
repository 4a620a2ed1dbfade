//! The subcommands that the binaries share: `plan`, `render` and `crds`.
//!
//! This is the top layer. Nothing else in this crate imports from it.

pub mod crd;
pub mod manifests;
pub mod plan;
