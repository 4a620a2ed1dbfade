//! Runs Cargo and other programs from within `cargo xtask`.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// The root of the workspace.
pub fn root() -> &'static Path {
    let manifest = Path::new(env!("CARGO_MANIFEST_DIR"));
    manifest.parent().unwrap_or(manifest)
}

/// Cargo, as if started from a shell in the root.
pub fn command() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(root());
    // `cargo run` set these for xtask. Some build scripts watch them, and would rebuild at every change of caller.
    for (name, _) in env::vars_os() {
        if name.to_str().is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")) {
            cargo.env_remove(name);
        }
    }
    cargo
}

/// Builds the debug binaries of all controllers, and returns their folder.
pub fn build() -> Result<PathBuf> {
    build_only(&crate::controllers::names())
}

/// The same for some of them.
pub fn build_only(controllers: &[&str]) -> Result<PathBuf> {
    run(command().arg("build").args(controllers.iter().flat_map(|name| ["--package", name])))?;
    // Cargo puts them beside xtask itself, wherever the target folder is.
    let xtask = env::current_exe()?;
    Ok(xtask.parent().context("xtask is in no folder")?.into())
}

/// Runs a program on this terminal, and fails if it does.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot start `{}`", show(command)))?;
    ensure!(status.success(), "`{}` failed ({status})", show(command));
    Ok(())
}

/// What a program prints.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot start `{}`", show(command)))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "`{}` failed ({}): {complaint}", show(command), output.status);
    Ok(String::from_utf8(output.stdout)?)
}

fn show(command: &Command) -> String {
    let program = Path::new(command.get_program()).file_name().unwrap_or_default();
    [program].into_iter().chain(command.get_args()).map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
}
