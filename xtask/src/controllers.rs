//! The one table of controllers, which every task reads.

use crate::parity::{self, Check};

pub struct Controller {
    /// The name of its crate, of its binary, and of its folders under `crds/` and `deploy/`.
    pub name: &'static str,
    /// Its image also has the binary as `/manager`, which is the command in upstream's manifests.
    pub runs_as_manager: bool,
    /// Its image has the public certificate authorities, because it calls a service outside the cluster.
    pub needs_authorities: bool,
    /// The comparisons that `parity` makes for each recorded case, each with a suffix for its name.
    pub parity: &'static [(&'static str, Check)],
}

pub const TABLE: [Controller; 4] = [
    Controller {
        name: "binder",
        runs_as_manager: false,
        needs_authorities: false,
        parity: &[("", |case| Box::pin(parity::binder::check(case)))],
    },
    Controller {
        name: "compute-domain-controller",
        runs_as_manager: false,
        needs_authorities: false,
        parity: &[("", |case| Box::pin(parity::compute_domain::check(case)))],
    },
    Controller {
        name: "customizer-operator",
        runs_as_manager: true,
        needs_authorities: false,
        parity: &[
            (", fresh", |case| Box::pin(parity::customizer::fresh(case))),
            (", taken over", |case| Box::pin(parity::customizer::taken_over(case))),
        ],
    },
    Controller {
        name: "nim-deployment-operator",
        runs_as_manager: true,
        needs_authorities: true,
        parity: &[("", |case| Box::pin(parity::nim::check(case)))],
    },
];

pub fn names() -> Vec<&'static str> {
    selected(None)
}

/// The controller that the user named, or all of them.
pub fn selected(name: Option<&str>) -> Vec<&'static str> {
    TABLE.iter().map(|controller| controller.name).filter(|it| name.is_none_or(|name| name == *it)).collect()
}
