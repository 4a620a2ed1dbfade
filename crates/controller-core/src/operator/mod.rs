//! What a controller that owns children needs: the [`Operator`] trait, and the [`Driver`] that runs it.
//!
//! This layer imports from [`crate::runtime`] only.

mod children;
pub mod conditions;
mod context;
mod contract;
mod driver;
mod failure;
pub mod finalizers;
mod stages;
mod status;
pub mod sync;

pub use self::{
    children::{ChildSpec, Live, Wanted},
    context::{Resource, Resources},
    contract::{Event, Operator, Report, VolumeClaim, render},
    driver::Driver,
    failure::{Failure, Recovery},
};
