//! From a resource and the objects that it refers to, to its children. Nothing here does I/O.

pub mod autoscaler;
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
#[cfg(test)]
mod tests;

use controller_core::{Failure, Kind, sync::Child};
use serde_json::Value;

pub use self::{
    customizer::{Customizer, OUR_CHILDREN, OUR_MONITORS, bears_our_labels},
    inputs::Inputs,
};

/// Every child, as it is first made. `find` gives an object of the resource's namespace.
pub fn all<'a>(customizer: &Customizer, find: &dyn Fn(Kind, &str) -> Option<&'a Value>) -> Result<Vec<Child>, Failure> {
    let inputs = Inputs::read(customizer, find)?;
    let config_map = config_map::render(customizer, &inputs.config, None);
    let secret = secret::render(customizer, &inputs.dsn, None, &secret::History::NONE);
    let deployment = deployment::render(customizer, &deployment::Triggers::of(&config_map.body, &secret.body), None);
    let makes_claim = claim::to_create(customizer).is_some_and(|name| find(claim::KIND, &name).is_none());

    let mut children = vec![
        rbac::service_account(customizer),
        rbac::role(customizer),
        rbac::role_binding(customizer),
        service::render(customizer),
        config_map,
        secret,
    ];
    children.extend(makes_claim.then(|| claim::render(customizer)).transpose()?);
    children.push(deployment);
    for optional in [ingress::render, http_route::render, autoscaler::render, monitor::render] {
        children.extend(optional(customizer)?);
    }
    Ok(children)
}

/// An empty string counts as unset.
fn given(text: &Option<String>) -> Option<String> {
    text.clone().filter(|text| !text.is_empty())
}
