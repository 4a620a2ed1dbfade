//! How the demo's lines look. Colour is for terminals only.

use std::io::{IsTerminal, stdout};

/// Where the second column starts.
const COLUMN: usize = 46;

fn paint(code: &str, text: &str) -> String {
    if stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()) {
        format!("\x1b[{code}m{text}\x1b[0m")
    } else {
        text.to_owned()
    }
}

fn row(mark: &str, subject: &str, state: &str) {
    println!("{}", format!("  {mark} {subject:<COLUMN$} {state}").trim_end());
}

pub fn heading(text: &str) {
    println!("\n{}", paint("1", text));
}

pub fn note(text: &str) {
    println!("  {}", paint("2", text));
}

/// What the demo does to the cluster, as a user would type it.
pub fn command(text: &str) {
    println!("  {}", paint("36", &format!("$ {text}")));
}

pub fn done(subject: &str, state: &str) {
    row(&paint("32", "✓"), subject, state);
}

/// A failure that the demo has caused on purpose.
pub fn broken(subject: &str, state: &str) {
    row(&paint("33", "!"), subject, state);
}

/// Lines that belong to the row above.
pub fn branches(lines: &[String]) {
    for (index, line) in lines.iter().enumerate() {
        println!("    {} {line}", paint("2", if index + 1 == lines.len() { "└─" } else { "├─" }));
    }
}
