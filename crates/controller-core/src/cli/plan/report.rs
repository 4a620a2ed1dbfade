//! Printing a plan.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    fmt::Write as _,
    io::{self, IsTerminal, Write as _},
    process::ExitCode,
};

use serde_json::{Value, json};

use super::step::{Action, Disruption, Effect, Step};
use crate::{sync::Difference, text::truncate};

const RED: &str = "31";
const GREEN: &str = "32";
const YELLOW: &str = "33";
const DIM: &str = "2";

pub(super) fn print(steps: &[Step], as_json: bool) -> anyhow::Result<ExitCode> {
    let id = |step: &'_ Step| (step.kind, step.namespace.clone(), step.name.clone());
    // An object is listed as unchanged once, and only if no step changes it.
    let mut listed: HashSet<_> = steps.iter().filter(|step| step.action != Action::Nothing).map(id).collect();
    let steps: Vec<&Step> =
        steps.iter().filter(|step| step.action != Action::Nothing || listed.insert(id(step))).collect();
    let output = if as_json {
        format!("{:#}\n", json!({"steps": steps, "summary": summary(&steps)}))
    } else {
        text(&steps, io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none())?
    };
    match io::stdout().write_all(output.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(u8::from(steps.iter().any(|step| step.action != Action::Nothing)).into()),
    }
}

fn text(steps: &[&Step], colour: bool) -> Result<String, std::fmt::Error> {
    let paint = |code: &str, text: &str| if colour { format!("\x1b[{code}m{text}\x1b[0m") } else { text.to_owned() };
    let mut out = String::new();
    for step in steps {
        let (code, word) = match step.action {
            Action::Create => (GREEN, "create "),
            Action::Update => (YELLOW, "update "),
            Action::Adopt => (YELLOW, "adopt  "),
            Action::Delete => (RED, "delete "),
            Action::Attempt => (GREEN, "attempt"),
            Action::Nothing => (DIM, "nothing"),
        };
        let reason = step.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        writeln!(out, "{} {}{reason}", paint(code, word), subject(step))?;
        for change in &step.changes {
            writeln!(out, "          {}", change.path)?;
            let (removed, added) = lines(change);
            removed.iter().try_for_each(|line| writeln!(out, "            {}", paint(RED, &format!("- {line}"))))?;
            added.iter().try_for_each(|line| writeln!(out, "            {}", paint(GREEN, &format!("+ {line}"))))?;
        }
    }
    for (step, Disruption { effect, why, pods }) in disruptions(steps) {
        let fate = if *effect == Effect::Restart { "would restart" } else { "would be deleted" };
        let headline = if step.kind == "Pod" { subject(step) } else { format!("Pods of {}", subject(step)) };
        writeln!(out, "\n{}: {why}", paint(RED, &format!("{headline} {fate}")))?;
        match pods {
            Some(pods) if step.kind != "Pod" => pods.iter().try_for_each(|pod| writeln!(out, "  {pod}"))?,
            Some(_) => {}
            None => writeln!(out, "  (naming them needs the right to list pods)")?,
        }
    }
    writeln!(out, "{}{}", if out.is_empty() { "" } else { "\n" }, summary(steps))?;
    Ok(out)
}

fn subject(step: &Step) -> String {
    format!("{} {}", step.kind, crate::Key::new(&step.namespace, &step.name))
}

/// A file in a ConfigMap is shown by the lines that differ.
fn lines(Difference { before, after, .. }: &Difference) -> (Vec<String>, Vec<String>) {
    let only_in = |text: &str, other: &str| {
        let other: HashSet<&str> = other.lines().collect();
        text.lines().filter(|line| !other.contains(line)).map(|line| line.replace(char::is_control, " ")).collect()
    };
    let whole =
        |value: &Value| Vec::from_iter((!value.is_null()).then(|| truncate(&value.to_string(), 400).into_owned()));
    match (before.as_str(), after.as_str()) {
        (Some(old), Some(new)) if old.contains('\n') && new.contains('\n') => (only_in(old, new), only_in(new, old)),
        _ => (whole(before), whole(after)),
    }
}

/// A workload without pods disrupts nothing.
fn disruptions<'a>(steps: &[&'a Step]) -> impl Iterator<Item = (&'a Step, &'a Disruption)> {
    let all = steps.iter().filter_map(|step| Some((*step, step.disruption.as_ref()?)));
    all.filter(|(_, disruption)| disruption.pods.as_ref().is_none_or(|pods| !pods.is_empty()))
}

fn summary(steps: &[&Step]) -> String {
    let count = |action| {
        steps.iter().filter(|step| step.action == action).map(|step| subject(step)).collect::<BTreeSet<_>>().len()
    };
    let words = [
        (Action::Create, "to create"),
        (Action::Update, "to update"),
        (Action::Adopt, "to adopt"),
        (Action::Delete, "to delete"),
        (Action::Attempt, "to attempt"),
        (Action::Nothing, "unchanged"),
    ];
    let parts: Vec<String> = words
        .iter()
        .filter(|(action, _)| count(*action) > 0)
        .map(|(action, word)| format!("{} {word}", count(*action)))
        .collect();
    let deletions = deletions(steps);
    let pods = match disruptions(steps).map(|(_, disruption)| disruption.pods.as_ref().map(Vec::len)).sum() {
        Some(0) if deletions.is_some() => "No pod would restart".to_owned(),
        Some(0) => "No pod would restart or be deleted".to_owned(),
        Some(1) => "1 pod would restart or be deleted".to_owned(),
        Some(count) => format!("Up to {count} pods would restart or be deleted"),
        None => "Pods would restart or be deleted".to_owned(),
    };
    let actions = if parts.is_empty() { "nothing to do".to_owned() } else { parts.join(", ") };
    match deletions {
        Some(deletions) => format!("Plan: {actions}. {pods}; {deletions}."),
        None => format!("Plan: {actions}. {pods}."),
    }
}

/// Deleting an object that is no pod can harm a job too, so the last line must not sound like an all-clear.
fn deletions(steps: &[&Step]) -> Option<String> {
    let mut by_kind = BTreeMap::<_, BTreeSet<_>>::new();
    for step in steps.iter().filter(|step| step.action == Action::Delete && step.kind != "Pod") {
        by_kind.entry(step.kind).or_default().insert(subject(step));
    }
    let objects = match by_kind.values().map(BTreeSet::len).sum::<usize>() {
        0 => return None,
        1 => "1 other object".to_owned(),
        count => format!("{count} other objects"),
    };
    let kinds: Vec<_> = by_kind.iter().map(|(kind, names)| format!("{kind}: {}", names.len())).collect();
    Some(format!("{objects} would be deleted ({})", kinds.join(", ")))
}
