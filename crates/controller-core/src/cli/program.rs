//! The `main` of every controller: parse the command line, then run the controller or one of its subcommands.

use std::{process::ExitCode, sync::Arc};

use anyhow::{Result, bail};
use clap::{ArgMatches, Args, Command, FromArgMatches, Parser};
use serde_json::Value;

use super::{crd, plan};
use crate::{Process, Settings};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subcommand {
    Crds,
    Render,
    Plan,
}

/// A controller's binary, implemented by the struct that holds its flags.
#[expect(async_fn_in_trait, reason = "these futures stay on the main thread, so they need not be Send")]
pub trait Program: Parser + Args {
    /// The subcommands that it offers, each with its line in `--help`.
    const SUBCOMMANDS: &[(Subcommand, &str)];
    /// The flags of `render`: usually [`super::manifests::Args`], or `()` if that subcommand is not offered.
    type RenderArgs: Args;
    /// The caches and queues that [`Self::run`] and [`Self::plan`] work on.
    type Context;

    /// Changes to the command line that clap's attributes cannot express.
    fn customize(command: Command) -> Command {
        command
    }

    fn crds() -> Vec<Value>;

    fn render(&self, _: &Self::RenderArgs) -> Result<()> {
        bail!("this controller renders no children")
    }

    /// Called before connecting, so this is also the place to refuse bad flags.
    fn process_settings(&self, dry_run: bool) -> Result<Settings>;

    /// Starts the watches.
    async fn start(&self, process: &Process) -> Result<Self::Context>;

    /// Hands the controller's work to [`Process::run`].
    async fn run(&self, process: &Process, context: Self::Context) -> Result<ExitCode>;

    /// Reconciles everything once. The caches have synced, and writes are recorded instead of sent.
    async fn plan(context: Self::Context) -> Result<()>;
}

/// The whole of a controller's `main`.
pub fn main<P: Program>() -> ExitCode {
    let matches = command::<P>().get_matches();
    let program: P = parse(&matches);
    match matches.subcommand() {
        None => Process::main(1, async {
            let process = Process::start(program.process_settings(false)?).await?;
            let context = process.unless_stopped(program.start(&process)).await?;
            program.run(&process, context).await
        }),
        Some(("plan", args)) => Process::main(plan::FAILED, async {
            let dry_run = Arc::<plan::DryRun>::default();
            let process = Process::start_dry_run(program.process_settings(true)?, dry_run.clone()).await?;
            let context = program.start(&process).await?;
            dry_run.run(&process, &parse(args), P::plan(context)).await
        }),
        Some((name, args)) => Process::main(1, async {
            if name == "render" { program.render(&parse(args)) } else { crd::print(&P::crds()) }?;
            Ok(ExitCode::SUCCESS)
        }),
    }
}

/// The program's flags and subcommands.
pub fn command<P: Program>() -> Command {
    let subcommands = P::SUBCOMMANDS.iter().map(|&(subcommand, help)| {
        let command = match subcommand {
            Subcommand::Crds => Command::new("crds"),
            Subcommand::Render => P::RenderArgs::augment_args(Command::new("render")),
            Subcommand::Plan => plan::Args::augment_args(Command::new("plan")),
        };
        command.about(help).long_about(None)
    });
    // With the subcommands added first, clap lists their own flags before the global ones.
    P::customize(P::augment_args(Command::new(P::command().get_name().to_owned()).subcommands(subcommands)))
}

fn parse<T: FromArgMatches>(matches: &ArgMatches) -> T {
    T::from_arg_matches(matches).unwrap_or_else(|error| error.exit())
}
