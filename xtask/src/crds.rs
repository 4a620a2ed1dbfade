//! Writes `crds/<controller>/` from what each binary prints, or checks that it is current.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use controller_core::crd::APPLY_LIMIT;
use serde_json::Value;

use crate::{cargo, controllers, documents};

const HEADER: &str = "# Generated from the Rust types by `cargo xtask crds`. Do not edit.\n";

#[derive(clap::Args)]
pub struct Args {
    /// Write nothing; fail if a file is missing, stale or left over
    #[arg(long)]
    pub check: bool,
    /// Only this controller
    #[arg(value_parser = controllers::names())]
    pub name: Option<String>,
}

pub fn run(args: Args) -> Result<()> {
    let controllers = controllers::selected(args.name.as_deref());
    let binaries = cargo::build_only(&controllers)?;
    let mut stale = Vec::new();
    for controller in controllers {
        let folder = cargo::root().join("crds").join(controller);
        let wanted = files(&generate(&binaries, controller)?)?;
        for (path, text) in changes(&folder, wanted)? {
            let shown = path.strip_prefix(cargo::root())?.display().to_string();
            match text {
                _ if args.check => stale.push(shown),
                Some(text) => {
                    fs::create_dir_all(&folder)?;
                    fs::write(&path, text).with_context(|| format!("cannot write {shown}"))?;
                    println!("wrote {shown}");
                }
                None => {
                    fs::remove_file(&path).with_context(|| format!("cannot remove {shown}"))?;
                    println!("removed {shown}");
                }
            }
        }
    }
    ensure!(stale.is_empty(), "not what the Rust types give: {}. Run `cargo xtask crds`", stale.join(", "));
    Ok(())
}

/// The CRDs of a built controller.
pub fn generate(binaries: &Path, controller: &str) -> Result<Vec<Value>> {
    let crds = documents::parse(&cargo::output(Command::new(binaries.join(controller)).arg("crds"))?)?;
    ensure!(!crds.is_empty(), "`{controller} crds` printed nothing");
    Ok(crds)
}

/// The text of each CRD, by file name.
fn files(crds: &[Value]) -> Result<BTreeMap<String, String>> {
    let mut files = BTreeMap::new();
    for crd in crds {
        let name = crd["metadata"]["name"].as_str().context("a CRD has no name")?;
        let size = crd.to_string().len();
        ensure!(size < APPLY_LIMIT, "{name} takes {size} bytes as JSON, and `kubectl apply` allows {APPLY_LIMIT}");
        files.insert(format!("{name}.yaml"), format!("{HEADER}{}", serde_yaml::to_string(crd)?));
    }
    Ok(files)
}

/// The files to write, and with no text those to remove.
fn changes(folder: &Path, wanted: BTreeMap<String, String>) -> Result<Vec<(PathBuf, Option<String>)>> {
    let present = if folder.exists() { documents::entries(folder)? } else { Vec::new() };
    let left_over = present.into_iter().filter(|path| !wanted.keys().any(|name| path.ends_with(name)));
    let mut changes: Vec<_> = left_over.map(|path| (path, None)).collect();
    for (name, text) in wanted {
        let path = folder.join(name);
        if fs::read_to_string(&path).ok().as_ref() != Some(&text) {
            changes.push((path, Some(text)));
        }
    }
    Ok(changes)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_crd_too_large_for_a_plain_apply_is_refused() {
        let crd = |size| json!({"metadata": {"name": "a.example.com"}, "spec": "x".repeat(size)});
        assert!(files(&[crd(1000)]).is_ok());
        assert!(files(&[crd(APPLY_LIMIT)]).unwrap_err().to_string().contains("a.example.com"));
    }

    #[test]
    fn stale_missing_and_left_over_files_are_found() {
        let folder = std::env::temp_dir().join(format!("xtask-crds-{}", std::process::id()));
        fs::create_dir_all(&folder).unwrap();
        for (name, text) in [("current", "new"), ("stale", "old"), ("left-over", "old")] {
            fs::write(folder.join(name), text).unwrap();
        }
        let wanted = ["current", "stale", "missing"].map(|name| (name.to_string(), "new".to_string()));
        let found = changes(&folder, wanted.into()).unwrap();
        fs::remove_dir_all(&folder).unwrap();
        let new = Some("new".to_string());
        assert_eq!(
            found,
            [(folder.join("left-over"), None), (folder.join("missing"), new.clone()), (folder.join("stale"), new)]
        );
    }
}
