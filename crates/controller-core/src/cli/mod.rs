//! What every binary does with its command line: run the controller, or `plan`, `render` or `crds`.
//!
//! This is the top layer. Nothing else in this crate imports from it.

pub mod crd;
pub mod manifests;
pub mod plan;
mod program;

pub use self::program::{Program, Subcommand, command, main};
