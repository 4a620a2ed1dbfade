//! What a scalar means in YAML 1.1.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;
use serde_saphyr::granit_parser::Tag;

/// The value of a scalar, which is `bare` when it has no quotes and is no block.
pub(super) fn resolve(text: &str, bare: bool, tag: Option<&Tag>) -> Result<Value, String> {
    let Some(tag) = tag else { return if bare { infer(text) } else { Ok(text.into()) } };
    let kind = tag.suffix_in_namespace("tag:yaml.org,2002:").unwrap_or_default();
    let value = match &*kind {
        "null" => infer(text).ok().filter(Value::is_null),
        "bool" => infer(text).ok().filter(Value::is_boolean),
        "int" => integer(&text.replace('_', "")),
        "float" => infer(text).ok().filter(Value::is_number),
        "binary" => decode_text(text),
        _ => Some(text.into()),
    };
    value.ok_or_else(|| format!("the value does not fit its tag !!{kind}"))
}

fn decode_text(base64: &str) -> Option<Value> {
    let bytes = BASE64_STANDARD.decode(base64.split_whitespace().collect::<String>()).ok()?;
    String::from_utf8(bytes).ok().map(Value::from)
}

fn infer(text: &str) -> Result<Value, String> {
    Ok(match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => true.into(),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => false.into(),
        _ if matches!(text, ".nan" | ".NaN" | ".NAN") || matches!(unsigned(text), ".inf" | ".Inf" | ".INF") => {
            return Err(format!("{text} is not a finite number; put it in quotes if a string is meant"));
        }
        _ if text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) => {
            let digits = text.replace('_', "");
            integer(&digits).or_else(|| float(&digits)).unwrap_or_else(|| text.into())
        }
        _ => text.into(),
    })
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

fn integer(text: &str) -> Option<Value> {
    let (radix, digits) = match unsigned(text).split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, digits),
        Some(("0o" | "0O", digits)) => (8, digits),
        Some(("0b" | "0B", digits)) => (2, digits),
        Some((start, _)) if start.starts_with('0') => (8, unsigned(text)),
        _ => (10, unsigned(text)),
    };
    let magnitude = i128::from(u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?);
    whole(if text.starts_with('-') { -magnitude } else { magnitude })
}

fn whole(number: i128) -> Option<Value> {
    serde_json::Number::from_i128(number).map(Value::Number)
}

/// A whole float becomes an integer, so that `2.0` equals `2`.
fn float(text: &str) -> Option<Value> {
    let number = text.parse::<f64>().ok().filter(|number| number.is_finite())?;
    let exact = if number.fract() == 0.0 { whole(number as i128) } else { None };
    Some(exact.unwrap_or_else(|| number.into()))
}
