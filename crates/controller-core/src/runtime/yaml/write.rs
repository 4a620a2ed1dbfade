//! From values to block-style YAML.
//!
//! Readers disagree on which bare words are numbers, dates or booleans, so a string is left bare only when it is of
//! a shape that none of them takes for anything else.

use serde_json::{Number, Value};

/// A longer key needs the explicit `? key` form: readers look at most 1024 characters ahead for the colon.
const LONGEST_SIMPLE_KEY: usize = 1000;

/// One document, without a leading `---`. Equal values give equal bytes.
pub fn write(value: &Value) -> String {
    let mut out = String::new();
    node(&mut out, value, 0);
    out
}

/// Writes a value from the current column to the end of a line. Its further lines are indented by `indent`.
fn node(out: &mut String, value: &Value, indent: usize) {
    match value {
        Value::Object(entries) if !entries.is_empty() => {
            for (position, (key, value)) in entries.iter().enumerate() {
                pad(out, if position == 0 { 0 } else { indent });
                entry(out, key, value, indent);
            }
        }
        Value::Array(items) if !items.is_empty() => {
            for (position, item) in items.iter().enumerate() {
                pad(out, if position == 0 { 0 } else { indent });
                out.push_str("- ");
                node(out, item, indent + 2);
            }
        }
        Value::String(text) if indent > 0 && fits_a_block(text) => block(out, text, indent),
        Value::String(text) => line(out, &string(text)),
        Value::Number(value) => line(out, &number(value)),
        other => line(out, &other.to_string()),
    }
}

fn entry(out: &mut String, key: &str, value: &Value, indent: usize) {
    let key = string(key);
    if key.len() > LONGEST_SIMPLE_KEY {
        line(out, &format!("? {key}"));
        pad(out, indent);
    } else {
        out.push_str(&key);
    }
    out.push(':');
    let below = match value {
        Value::Object(entries) => !entries.is_empty(),
        Value::Array(items) => !items.is_empty(),
        _ => false,
    };
    out.push(if below { '\n' } else { ' ' });
    pad(out, if below { indent + 2 } else { 0 });
    node(out, value, indent + 2);
}

fn pad(out: &mut String, width: usize) {
    out.extend(std::iter::repeat_n(' ', width));
}

fn line(out: &mut String, text: &str) {
    out.push_str(text);
    out.push('\n');
}

/// YAML 1.1 wants a point and a signed exponent in a float.
fn number(value: &Number) -> String {
    let text = value.to_string();
    let Some((mantissa, exponent)) = text.split_once('e') else { return text };
    let point = if mantissa.contains('.') { "" } else { ".0" };
    let sign = if exponent.starts_with(['+', '-']) { "" } else { "+" };
    format!("{mantissa}{point}e{sign}{exponent}")
}

fn string(text: &str) -> String {
    if can_be_bare(text) {
        return text.to_owned();
    }
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\n' => quoted.push_str("\\n"),
            _ if is_printable(c) => quoted.push(c),
            _ => quoted.push_str(&format!("\\u{:04X}", u32::from(c))),
        }
    }
    quoted + "\""
}

fn can_be_bare(text: &str) -> bool {
    const WORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:@".contains(c))
        && !text.ends_with(':')
        && !WORDS.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// YAML 1.1 also breaks lines at U+2028 and U+2029.
fn is_printable(c: char) -> bool {
    !c.is_control() && !matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Whether a text has several lines and a literal block holds it without further indicators.
fn fits_a_block(text: &str) -> bool {
    text.contains('\n')
        && !text.starts_with([' ', '\n'])
        && !text.ends_with("\n\n")
        && text.split('\n').all(|line| line.chars().all(is_printable) && !line.ends_with(' '))
}

fn block(out: &mut String, text: &str, indent: usize) {
    line(out, if text.ends_with('\n') { "|" } else { "|-" });
    for text in text.lines() {
        pad(out, if text.is_empty() { 0 } else { indent });
        line(out, text);
    }
}
