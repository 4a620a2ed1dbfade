//! The project's tasks. They build the controllers and run their binaries, and link to none of them.

mod bench;
mod cargo;
mod controllers;
mod crds;
mod demo;
mod documents;
mod image;
mod lint;
mod parity;
mod test;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Build, test and check the GPU controllers")]
enum Task {
    /// Run the four controllers on a local API server, and show what they do
    Demo(demo::Args),
    /// Run the unit and end-to-end tests
    Test(test::Args),
    /// Check formatting, lints, generated CRDs, charts and scripts
    Lint,
    /// Write crds/ from the Rust types
    Crds(crds::Args),
    /// Build the OCI images, and optionally push them
    Image(image::Args),
    /// Compare the CRDs and the controllers with recordings of upstream's
    Parity(parity::Args),
    /// Measure time, CPU, memory and requests of release builds
    Bench(bench::Args),
}

#[tokio::main]
async fn main() -> ExitCode {
    match run(Task::parse()).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

async fn run(task: Task) -> anyhow::Result<()> {
    match task {
        Task::Demo(args) => demo::run(args).await,
        Task::Test(args) => test::run(args),
        Task::Bench(args) => bench::run(args).await,
        Task::Lint => lint::run(),
        Task::Crds(args) => crds::run(args),
        Task::Image(args) => image::run(args),
        Task::Parity(args) => parity::run(args).await,
    }
}
