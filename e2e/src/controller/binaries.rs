//! Where the controllers' binaries are.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use serde_json::Value;

static FOLDER: LazyLock<PathBuf> =
    LazyLock::new(|| crate::install::variable("E2E_BIN_DIR").map_or_else(build, crate::repo_path));

/// The path of one of our binaries. The first call builds them all, unless `E2E_BIN_DIR` says where they are.
pub fn binary(name: &str) -> PathBuf {
    let path = FOLDER.join(name);
    assert!(path.is_file(), "there is no binary {}", path.display());
    path
}

fn build() -> PathBuf {
    let mut cargo = Command::new(crate::install::variable("CARGO").unwrap_or("cargo".to_owned()));
    cargo.args(["build", "--bins", "--message-format=json-render-diagnostics"]).current_dir(crate::repo_path(""));
    // Cargo set these for this process. Some build scripts watch them, and would run again for nothing.
    for (name, _) in std::env::vars_os() {
        if name.to_str().is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")) {
            cargo.env_remove(name);
        }
    }
    let output = cargo.stderr(Stdio::inherit()).output().expect("cargo runs");
    assert!(output.status.success(), "the controllers do not build");
    let messages = String::from_utf8_lossy(&output.stdout);
    let executable =
        |line: &str| Some(PathBuf::from(serde_json::from_str::<Value>(line).ok()?["executable"].as_str()?));
    messages.lines().find_map(executable).expect("cargo built a binary").with_file_name("")
}
