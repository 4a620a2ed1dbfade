//! From a resource and the objects that it refers to, to its children. Nothing here does I/O.

pub mod autoscaler;
mod children;
pub mod claim;
pub mod config_map;
mod config_yaml;
mod customizer;
pub mod deployment;
mod embedded;
mod env;
pub mod http_route;
pub mod ingress;
mod inputs;
pub mod monitor;
pub mod rbac;
pub mod secret;
pub mod service;
mod sources;
#[cfg(test)]
mod tests;

pub use self::{
    children::CHILDREN,
    customizer::{Customizer, NAME_LABEL, OUR_CHILDREN, bears_our_labels},
    sources::{Inputs, Sources},
};

/// An empty string counts as unset.
fn given(text: &Option<String>) -> Option<String> {
    text.clone().filter(|text| !text.is_empty())
}
