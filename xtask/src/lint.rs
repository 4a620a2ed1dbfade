//! Every check that needs no cluster. All of them run, so that one pass shows everything there is to fix.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::cargo::{self, root};
use crate::{controllers, crds, documents};

const SHELLCHECK: &str = "0.11.0";

type Check = fn() -> Result<()>;

pub fn run() -> Result<()> {
    let checks: [(&str, Check); 6] = [
        ("rustfmt", || run_cargo("fmt --all --check")),
        ("clippy", || run_cargo("clippy --workspace --all-targets --locked -- -D warnings")),
        ("cargo check", || run_cargo("check --workspace --locked")),
        ("generated CRDs", || crds::run(crds::Args { check: true, name: None })),
        ("helm lint", charts),
        ("shellcheck", scripts),
    ];
    let mut failed = Vec::new();
    for (name, check) in checks {
        println!("lint: {name}");
        if let Err(error) = check() {
            eprintln!("{error:#}");
            failed.push(name);
        }
    }
    ensure!(failed.is_empty(), "these checks failed: {}", failed.join(", "));
    Ok(())
}

fn run_cargo(arguments: &str) -> Result<()> {
    cargo::run(cargo::command().args(arguments.split(' ')))
}

fn charts() -> Result<()> {
    let charts = controllers::TABLE.map(|controller| root().join("deploy/charts").join(controller.name));
    let charts: Vec<_> = charts.iter().filter(|chart| chart.is_dir()).collect();
    if charts.is_empty() {
        println!("there are no charts");
        return Ok(());
    }
    cargo::run(Command::new(e2e::install::helm()?).args(["lint", "--strict", "--quiet"]).args(charts))
}

fn scripts() -> Result<()> {
    let mut scripts = vec![root().join(".ci/run")];
    for folder in [".ci", "deploy", "e2e", "xtask"] {
        find_scripts(root().join(folder), &mut scripts)?;
    }
    let programs = e2e::install::packages(&format!("shellcheck-{SHELLCHECK}"), &[&format!("shellcheck={SHELLCHECK}")])?;
    cargo::run(Command::new(programs.join("shellcheck")).args(scripts))
}

fn find_scripts(path: PathBuf, found: &mut Vec<PathBuf>) -> Result<()> {
    if path.is_dir() && !path.is_symlink() {
        return documents::entries(&path)?.into_iter().try_for_each(|entry| find_scripts(entry, found));
    }
    found.extend(path.extension().is_some_and(|ending| ending == "sh").then_some(path));
    Ok(())
}
