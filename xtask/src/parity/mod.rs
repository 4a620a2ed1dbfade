//! Checks our CRDs and controllers against recordings of upstream's.
//!
//! ```text
//! DIR/<controller>/*.yaml, crds/*.yaml      upstream's CRDs
//! DIR/<controller>/cases/<case>/input.yaml  what was applied; beside it upstream.yaml, what upstream made of it
//! ```

pub mod binder;
mod case;
pub mod compute_domain;
mod crd;
pub mod customizer;
pub mod nim;
mod objects;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use futures::future::LocalBoxFuture;
use tokio::task::LocalSet;

use crate::{cargo, controllers, crds, documents};
use case::Case;
use objects::Outcome;

pub type Check = fn(Case) -> LocalBoxFuture<'static, Result<Outcome>>;

#[derive(clap::Args)]
pub struct Args {
    /// The recordings, one folder for each controller
    dir: PathBuf,
    /// Only this controller
    #[arg(value_parser = controllers::names())]
    name: Option<String>,
    /// Compare only the CRDs, which needs no cluster
    #[arg(long)]
    crds_only: bool,
}

pub async fn run(args: Args) -> Result<()> {
    let dir = args.dir.canonicalize().with_context(|| format!("cannot read {}", args.dir.display()))?;
    let selected = controllers::selected(args.name.as_deref());
    let binaries = cargo::build_only(&selected)?;
    let mut report = Report::default();
    for entry in controllers::TABLE.iter().filter(|entry| selected.contains(&entry.name)) {
        let controller = entry.name;
        let folder = dir.join(controller);
        check_crds(&folder, controller, &binaries, &mut report)?;
        if args.crds_only {
            continue;
        }
        let mut cases = documents::entries(&folder.join("cases"))?;
        cases.retain(|case| case.is_dir());
        ensure!(!cases.is_empty(), "{} has no cases", folder.display());
        for folder in cases {
            let case = Case { controller, program: binaries.join(controller), folder };
            for (suffix, check) in entry.parity {
                report.run(&format!("{controller} {}{suffix}", case.name()), check(case.clone())).await;
            }
        }
    }
    println!("parity: {} passed, {} failed", report.passed, report.failed);
    ensure!(report.failed == 0, "we differ from upstream in ways that are not meant");
    Ok(())
}

fn check_crds(folder: &Path, controller: &str, binaries: &Path, report: &mut Report) -> Result<()> {
    let ours = crds::generate(binaries, controller)?;
    let mut files = documents::entries(folder)?;
    if folder.join("crds").is_dir() {
        files.extend(documents::entries(&folder.join("crds"))?);
    }
    files.retain(|file| {
        file.extension().is_some_and(|ending| ending == "yaml") && !file.ends_with("third-party-crds.yaml")
    });
    if files.is_empty() {
        println!("        {controller}: no CRD of upstream's was recorded");
    }
    for file in files {
        for upstream in documents::read(&file)? {
            let name = e2e::name_of(&upstream);
            let outcome =
                ours.iter().find(|crd| e2e::name_of(crd) == name).context("we have no such CRD").map(|ours| {
                    let (faults, paths) = crd::compare(ours, &upstream);
                    Outcome { summary: format!("{paths} paths"), faults, ..Outcome::default() }
                });
            report.record(&format!("{controller} {name}"), outcome);
        }
    }
    Ok(())
}

#[derive(Default)]
struct Report {
    passed: usize,
    failed: usize,
}

impl Report {
    /// The test cluster's helpers fail by panicking. In a task of its own, that ends one case only.
    async fn run(&mut self, name: &str, check: impl Future<Output = Result<Outcome>> + 'static) {
        let tasks = LocalSet::new();
        let outcome = tasks.run_until(tasks.spawn_local(check)).await;
        self.record(name, outcome.unwrap_or_else(|panic| Err(panic.into())));
    }

    fn record(&mut self, name: &str, outcome: Result<Outcome>) {
        let outcome = outcome.unwrap_or_else(|error| Outcome {
            summary: "not compared".into(),
            faults: vec![format!("{error:#}")],
            ..Outcome::default()
        });
        let (word, count) =
            if outcome.faults.is_empty() { ("ok", &mut self.passed) } else { ("FAILED", &mut self.failed) };
        *count += 1;
        println!("{word:8}{name} ({})", outcome.summary);
        outcome.allowed.iter().for_each(|reason| println!("          on purpose: {reason}"));
        outcome.faults.iter().for_each(|fault| println!("          {fault}"));
    }
}
