//! Imports go down only: `cli` may use `operator` and `runtime`, and `operator` may use `runtime`.
#![allow(clippy::unwrap_used, reason = "a panic is how a test helper fails")]

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use regex_lite::Regex;

/// From the bottom up. The forwarders in `compat` may use every layer, and no layer may use them.
const LAYERS: [&str; 4] = ["runtime", "operator", "cli", "compat"];

fn source() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

fn files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().is_some_and(|ending| ending == "rs").then(|| path.to_owned())),
    }
}

/// Each path that follows `prefix` in `code`, as its segments, with braces expanded.
fn paths<'a>(code: &'a str, prefix: &str) -> Vec<Vec<&'a str>> {
    let token = Regex::new(r"//.*|\w+|::|\S").unwrap();
    let tokens: Vec<&str> = token.find_iter(code).map(|it| it.as_str()).filter(|it| !it.starts_with("//")).collect();
    let prefix: Vec<&str> = token.find_iter(prefix).map(|it| it.as_str()).collect();
    let mut found = Vec::new();
    for start in (0..tokens.len()).filter(|&at| tokens[at..].starts_with(&prefix)) {
        let (mut path, mut braces) = (Vec::new(), Vec::new());
        for pair in tokens[start + prefix.len() - 1..].windows(2) {
            match *pair {
                [_, "::"] => {}
                ["::", "{"] => braces.push(path.len()),
                ["::", segment] => path.push(segment),
                _ if braces.is_empty() => break,
                [last, end @ ("," | "}")] => {
                    let stem = if end == "}" { braces.pop() } else { braces.last().copied() }.unwrap();
                    found.extend((!matches!(last, "," | "}")).then(|| path.clone()));
                    path.truncate(if braces.is_empty() { 0 } else { stem });
                }
                [_, segment] => path.push(segment),
                _ => {}
            }
        }
        found.extend((!path.is_empty()).then_some(path));
    }
    found
}

/// The names that a file takes from a layer above its own, directly or through the re-exports of `lib.rs`.
fn upward_imports(file: &Path, code: &str) -> Vec<String> {
    let height = |name: &str| LAYERS.iter().position(|layer| *layer == name);
    let root = fs::read_to_string(source().join("lib.rs")).unwrap();
    let exported: HashMap<_, _> = paths(&root, "self::").iter().map(|it| (it[it.len() - 1], height(it[0]))).collect();
    let own = height(file.iter().next().unwrap().to_str().unwrap());
    assert!(own.is_some(), "{} is in no layer", file.display());
    let depth = file.iter().count() - usize::from(file.ends_with("mod.rs"));
    let from_root = [paths(code, "crate::"), paths(code, &"super::".repeat(depth))].concat();
    let is_above = |name: &str| name == "*" || height(name).or_else(|| *exported.get(name)?) > own;
    from_root.iter().filter(|path| is_above(path[0])).map(|path| path.join("::")).collect()
}

#[test]
fn no_layer_imports_from_one_above_it() {
    for path in files(&source()) {
        let file = path.strip_prefix(source()).unwrap();
        if !["lib.rs", "compat.rs"].map(Path::new).contains(&file) {
            let imports = upward_imports(file, &fs::read_to_string(&path).unwrap());
            assert!(imports.is_empty(), "{} imports {imports:?} from a layer above it", file.display());
        }
    }
}

#[test]
fn an_upward_import_is_found_however_it_is_spelt() {
    let code = "use crate::{Api, Failure, cli::{main, plan::Args}, text}; // crate::cli
                fn f() { crate::conditions::now(); super::super::operator::sync::contains(); super::queue::f(); }";
    let expected = ["Failure", "cli::main", "cli::plan::Args", "conditions::now", "operator::sync::contains"];
    assert_eq!(upward_imports(Path::new("runtime/events.rs"), code), expected);
    assert_eq!(upward_imports(Path::new("operator/failure.rs"), code), ["cli::main", "cli::plan::Args"]);
}
