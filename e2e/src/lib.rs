//! A real Kubernetes control plane on loopback, for tests that drive the controllers' binaries from outside.
//!
//! ```text
//! test ──────────────────────────────┐
//! controller ──> Proxy (records, ────┴─> kube-apiserver ──> etcd
//!                injects faults)             ^── kube-controller-manager
//! ```
//!
//! [`Cluster`] reads and writes objects as JSON and stands in for the scheduler and the kubelet. [`Controller`] is one
//! running binary, and [`Proxy`] sits between it and the API server. Helpers panic when they fail, and say what they
//! last saw.
//!
//! | Variable | Meaning |
//! |---|---|
//! | `E2E_KUBERNETES` | The version to install and run: 1.34.3 (default), 1.33.4 or 1.32.3 |
//! | `KUBEBUILDER_ASSETS` | A folder with `etcd`, `kube-apiserver` and `kube-controller-manager`; nothing is installed |
//! | `E2E_BIN_DIR` | A folder with the controllers' binaries; nothing is built |
//! | `E2E_PEERS` | A folder with upstream programs, for the tests in `peers` |
//! | `E2E_ROLE` | `chart` runs controllers under their chart's role instead of the one in `e2e/roles` |
//! | `E2E_SEED` | Where [`Dice`] start (default 1) |
//! | `E2E_TIMEOUT` | Seconds before a wait fails (default 60) |
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "a panic is how a test helper fails")]

mod cluster;
mod controller;
mod dice;
pub mod install;
mod json;
mod plane;
mod proxy;
mod sandbox;
mod transport;
mod wait;

use std::path::{Path, PathBuf};

pub use cluster::{ApiError, Background, Cluster, Watch};
pub use controller::{Controller, Launch, binary};
pub use dice::Dice;
pub use json::{condition, items, name_of, namespace_of, parse_yaml, read_yaml, text, uid_of};
pub use proxy::{Match, Proxy, Request, Rule};
pub use sandbox::Port;
pub use serde_json::{Value, json};
pub use wait::{eventually, timeout};

/// A path inside the repository.
pub fn repo_path(relative: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join(relative)
}
