//! Whatever KAI's binder can be started with, ours can.

use std::path::Path;
use std::process::Command;

use crate::peers::peer;

fn help(program: &Path) -> String {
    let output = Command::new(program).arg("--help").env_clear().env("KUBECONFIG", "/dev/null").output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

fn flags(help: &str) -> Vec<&str> {
    help.lines().filter_map(|line| line.trim().split([' ', '[']).next()).filter(|word| word.starts_with("--")).collect()
}

#[test]
fn we_take_every_flag_of_kais_binder() {
    let (theirs, ours) = (help(&peer("kai-v0.17.0/binder")), help(&e2e::binary("binder")));
    assert!(flags(&theirs).contains(&"--scheduler-name"), "{theirs}");
    let missing: Vec<_> = flags(&theirs).into_iter().filter(|flag| !flags(&ours).contains(flag)).collect();
    assert!(missing.is_empty(), "our binder lacks {missing:?}");
}
