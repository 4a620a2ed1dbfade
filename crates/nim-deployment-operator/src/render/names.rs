//! Kubernetes' rules for names, so that a bad one is reported before anything is created.

pub use controller_core::text::{is_dns_label, is_dns_subdomain};

/// An RFC 1035 label.
pub fn is_service_name(text: &str) -> bool {
    is_dns_label(text) && text.starts_with(|first: char| first.is_ascii_lowercase())
}

/// A name that DNS can carry. Kubernetes itself does not limit the parts of a subdomain.
pub fn is_host_name(text: &str) -> bool {
    is_dns_subdomain(text) && text.split('.').all(is_dns_label)
}

pub fn is_label_value(text: &str) -> bool {
    const INSIDE: [char; 3] = ['-', '_', '.'];
    text.len() <= 63
        && text.chars().all(|it| it.is_ascii_alphanumeric() || INSIDE.contains(&it))
        && text.trim_matches(INSIDE) == text
}

pub fn is_annotation_key(text: &str) -> bool {
    let (prefix, name) = text.split_once('/').map_or((None, text), |(prefix, name)| (Some(prefix), name));
    prefix.is_none_or(|prefix| is_dns_subdomain(&prefix.to_ascii_lowercase()))
        && !name.is_empty()
        && is_label_value(name)
}
