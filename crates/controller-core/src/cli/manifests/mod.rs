//! The `render` subcommand: manifests in, the children that a controller would make for them out, with no cluster.
//!
//! This module plays the API server. It reads files as kubectl does, defaults and checks each resource by its CRD,
//! and hands it to the function that the controller renders with.

mod input;
mod output;
mod read;
mod schema;

use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use serde_json::Value;

pub use input::Input;
use output::Format;
use read::Document;
pub use schema::Rule;

/// The flags that every `render` has.
#[derive(clap::Args, Clone, Debug)]
#[group(id = "manifests")]
pub struct Args {
    /// A YAML or JSON file, a folder of them, or - for standard input. May be repeated
    #[arg(short = 'f', long = "filename", value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// How to print the children
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value = "yaml")]
    output: Format,
    /// Print the data of Secrets in place of ***
    #[arg(long)]
    show_secrets: bool,
    /// The namespace of objects that name none
    #[arg(long, value_name = "NAME", default_value = "default")]
    default_namespace: String,
}

/// What `render` needs to know of a controller.
pub struct Controller<'a> {
    /// Objects of all these kinds are defaulted and checked.
    pub crds: &'a [Value],
    /// The kind that has children.
    pub kind: &'a str,
    /// One for each CEL rule of the CRDs that applies to a new object.
    pub rules: &'a [Rule],
    /// The children of one object, which is valid and has its defaults, a namespace and a UID.
    pub children: &'a dyn Fn(&Value, &Input) -> Result<Vec<Value>>,
}

/// Prints the children of every resource in the input, or prints nothing and fails with one line for each fault.
pub fn render(args: &Args, controller: &Controller) -> Result<()> {
    let text = text(read::all(&args.files)?, args, controller)?;
    match std::io::stdout().lock().write_all(text.as_bytes()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

fn text(documents: Vec<Document>, args: &Args, controller: &Controller) -> Result<String> {
    let input = Input::admit(documents, controller, &args.default_namespace).or_else(fail)?;
    if input.all(controller.kind).next().is_none() {
        bail!("the input holds no {}", controller.kind);
    }
    let (mut children, mut faults) = (Vec::new(), Vec::new());
    for document in input.all(controller.kind) {
        match (controller.children)(&document.object, &input) {
            Ok(rendered) => children.extend(rendered),
            Err(error) => faults.push(format!("{document}: {error:#}")),
        }
    }
    if !faults.is_empty() {
        return fail(faults);
    }
    if !args.show_secrets {
        children.iter_mut().for_each(output::mask);
    }
    Ok(output::text(children, args.output))
}

fn fail<T>(faults: Vec<String>) -> Result<T> {
    match faults.as_slice() {
        [fault] => bail!("{fault}"),
        _ => bail!("{} faults:\n  {}", faults.len(), faults.join("\n  ")),
    }
}

#[cfg(test)]
mod tests;
