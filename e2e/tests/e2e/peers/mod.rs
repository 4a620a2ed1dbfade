//! Our controllers beside the real programs that they work among.
//!
//! Those are not in this repository, so only `cargo xtask test --peers DIR` runs these tests. docs/compatibility.md gives
//! the layout of that folder.

mod dra_driver;
pub mod images;
pub mod kai;
pub mod kwok;

use std::path::{Path, PathBuf};

/// A program, file or folder among the peers, such as `kai-v0.17.0/scheduler`.
pub fn peer(relative: &str) -> PathBuf {
    let folder = std::env::var_os("E2E_PEERS").expect("this test needs `cargo xtask test --peers DIR`");
    let path = Path::new(&folder).join(relative);
    assert!(path.exists(), "there is no {}: docs/compatibility.md lists what --peers needs", path.display());
    path
}
