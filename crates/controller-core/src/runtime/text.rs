//! Small text helpers with limits that the API server enforces.

use std::{
    borrow::Cow,
    hash::{BuildHasher, RandomState},
};

use serde::Serialize;
use sha2::{Digest, Sha256};

/// Lower-case hex SHA-256.
pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    let digits = Sha256::digest(bytes).into_iter().flat_map(|byte| [byte >> 4, byte & 15]);
    let mut hex = String::with_capacity(64);
    hex.extend(digits.filter_map(|n| char::from_digit(n.into(), 16)));
    hex
}

/// Compact JSON, in a buffer that few objects outgrow.
pub(crate) fn json(value: &impl Serialize) -> serde_json::Result<Vec<u8>> {
    let mut json = Vec::with_capacity(4096);
    serde_json::to_writer(&mut json, value).map(|()| json)
}

/// At most `limit` bytes, cut between characters and marked as cut.
pub fn truncate(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return text.into();
    }
    format!("{}...", &text[..text.floor_char_boundary(limit.saturating_sub(3))]).into()
}

/// An RFC 1123 label: what a namespace, container or volume may be called.
pub fn is_dns_label(text: &str) -> bool {
    text.len() <= 63 && is_dns_word(text)
}

/// An RFC 1123 subdomain: what most objects may be called.
pub fn is_dns_subdomain(text: &str) -> bool {
    text.len() <= 253 && text.split('.').all(is_dns_word)
}

fn is_dns_word(text: &str) -> bool {
    let allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    !text.is_empty() && text.bytes().all(allowed) && !text.starts_with('-') && !text.ends_with('-')
}

/// Unpredictable enough for names and jitter; not for keys.
pub(crate) fn random() -> u64 {
    RandomState::new().hash_one(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digests_are_lower_case_hex() {
        assert_eq!(sha256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    }

    #[test]
    fn text_is_cut_between_characters() {
        assert_eq!(truncate("ééééé", 8), "éé...");
        assert_eq!(truncate("ééééé", 10), "ééééé");
    }

    #[test]
    fn names_follow_rfc_1123() {
        assert!(["123", "a.b-c", &"a".repeat(253)].into_iter().all(is_dns_subdomain));
        assert!(!["", "A", "a..b", "-a", "a-", "a_b", &"a".repeat(254)].into_iter().any(is_dns_subdomain));
        assert!(is_dns_label("a-1") && !is_dns_label("a.b") && !is_dns_label(&"a".repeat(64)));
    }
}
