//! What a controller that owns children needs: conditions, finalizers and resource sync.
//!
//! This layer imports from [`crate::runtime`] only.

pub mod conditions;
mod failure;
pub mod finalizers;
pub mod sync;

pub use self::failure::{Failure, Recovery};
