//! From files to objects: encodings, document separators, JSON and lists.

use std::fmt;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value;

use crate::yaml;

/// An object and where it came from.
pub(super) struct Document {
    /// `FILE:LINE`, the line on which its document starts.
    pub(super) source: String,
    pub(super) object: Value,
}

impl Document {
    /// The string at a JSON pointer, or an empty one.
    pub(super) fn text(&self, pointer: &str) -> &str {
        self.object.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
    }
}

impl fmt::Display for Document {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(
            out,
            "{}: {}",
            self.source,
            Some(self.text("/kind")).filter(|kind| !kind.is_empty()).unwrap_or("object")
        )?;
        match (self.text("/metadata/namespace"), self.text("/metadata/name")) {
            (_, "") => Ok(()),
            ("", name) => write!(out, " {name}"),
            (namespace, name) => write!(out, " {namespace}/{name}"),
        }
    }
}

pub(super) fn all(paths: &[PathBuf]) -> Result<Vec<Document>> {
    let mut documents = Vec::new();
    for path in paths {
        if path.as_os_str() == "-" {
            let mut bytes = Vec::new();
            std::io::stdin().read_to_end(&mut bytes).context("cannot read standard input")?;
            documents.extend(parse("stdin", &bytes)?);
            continue;
        }
        for file in files(path).with_context(|| format!("cannot read {}", path.display()))? {
            let bytes = std::fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
            documents.extend(parse(&file.display().to_string(), &bytes)?);
        }
    }
    Ok(documents)
}

/// The file itself, or the manifests directly in a folder, as kubectl takes them.
fn files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut files = path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    let known =
        |ending: &std::ffi::OsStr| ["json", "yaml", "yml"].iter().any(|known| ending.eq_ignore_ascii_case(known));
    files.retain(|file| !file.is_dir() && file.extension().is_some_and(known));
    ensure!(!files.is_empty(), "the folder has no .yaml, .yml or .json file");
    files.sort();
    Ok(files)
}

pub(super) fn parse(file: &str, bytes: &[u8]) -> Result<Vec<Document>> {
    let text = decode(bytes).with_context(|| file.to_string())?.replace("\r\n", "\n").replace('\r', "\n");
    let mut documents = Vec::new();
    for (line, text) in split(&text) {
        let source = format!("{file}:{line}");
        for value in values(&text, line).with_context(|| file.to_string())? {
            flatten(value, &source, &mut documents)?;
        }
    }
    Ok(documents)
}

/// UTF-8, or the UTF-16 that PowerShell's `>` writes. Without a byte order mark, a zero byte gives UTF-16 away.
fn decode(bytes: &[u8]) -> Result<String> {
    let unit: fn([u8; 2]) -> u16 = match bytes {
        [0xff, 0xfe, ..] | [1..=255, 0, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] | [0, 1..=255, ..] => u16::from_be_bytes,
        _ => {
            return str::from_utf8(bytes).map(String::from).map_err(|error| {
                let line = 1 + bytes.iter().take(error.valid_up_to()).filter(|byte| **byte == b'\n').count();
                anyhow!("line {line} is not UTF-8; save the file as UTF-8")
            });
        }
    };
    let (pairs, rest) = bytes.as_chunks::<2>();
    let text = char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<String, _>>().ok();
    text.filter(|text| rest.is_empty() && !text.contains('\0'))
        .context("neither UTF-8 nor UTF-16; save the file as UTF-8")
}

/// Each document with the number of its first line. YAML allows `---` at the start of a line nowhere else.
fn split(text: &str) -> Vec<(usize, String)> {
    let mut documents = Vec::new();
    let (mut start, mut current) = (1, String::new());
    for (index, line) in text.split_inclusive('\n').enumerate() {
        // Files joined with `cat` have a byte order mark in the middle too.
        let line = line.trim_start_matches('\u{feff}');
        let marker = line.strip_prefix("---").or(line.strip_prefix("..."));
        match marker.filter(|rest| rest.chars().next().is_none_or(char::is_whitespace)) {
            Some(rest) => {
                documents.push((start, std::mem::take(&mut current)));
                start = index + 1;
                if rest.trim().is_empty() { start += 1 } else { current.push_str(rest.trim_start()) }
            }
            None if line.starts_with("%YAML ") => current.push('\n'),
            None => current.push_str(line),
        }
    }
    documents.push((start, current));
    documents
}

/// One YAML document, or JSON values one after the other, as `jq` prints them.
fn values(text: &str, line: usize) -> Result<Vec<Value>> {
    if text.trim_start().starts_with(['{', '['])
        && let Ok(values) = serde_json::Deserializer::from_str(text).into_iter().collect()
    {
        return Ok(values);
    }
    Ok(vec![yaml::read(text).map_err(|error| yaml::Error { line: error.line + line - 1, ..error })?])
}

fn flatten(mut value: Value, source: &str, documents: &mut Vec<Document>) -> Result<()> {
    let is_list = value.get("kind").and_then(Value::as_str).is_some_and(|kind| kind.ends_with("List"));
    if is_list && let Some(items) = value.get_mut("items") {
        value = items.take();
    }
    match value {
        Value::Null => {}
        Value::Array(items) => items.into_iter().try_for_each(|item| flatten(item, source, documents))?,
        Value::Object(_) => documents.push(Document { source: source.into(), object: value }),
        _ => bail!("{source}: not a Kubernetes object"),
    }
    Ok(())
}
