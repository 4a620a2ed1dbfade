//! Request paths. Names come from users, so none may leave its segment.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::{ApiError, Key, Kind};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

/// Which objects of a kind a list or watch is for.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Empty for all namespaces.
    pub namespace: String,
    pub labels: String,
    pub fields: String,
    /// Ask for `metadata` alone.
    pub metadata_only: bool,
}

impl Selection {
    pub fn all() -> Self {
        Self::default()
    }

    pub fn namespace(mut self, namespace: impl Into<String>) -> Self {
        self.namespace = namespace.into();
        self
    }

    pub fn labels(mut self, selector: impl Into<String>) -> Self {
        self.labels = selector.into();
        self
    }

    pub fn fields(mut self, selector: impl Into<String>) -> Self {
        self.fields = selector.into();
        self
    }

    pub fn metadata_only(mut self) -> Self {
        self.metadata_only = true;
        self
    }

    pub(super) fn path(&self, kind: Kind, parameters: &[(&str, &str)]) -> Result<String, ApiError> {
        let selectors = [("labelSelector", &*self.labels), ("fieldSelector", &*self.fields)];
        let query: Vec<String> = (selectors.iter().chain(parameters))
            .filter(|(_, value)| !value.is_empty())
            .map(|(name, value)| format!("{name}={}", utf8_percent_encode(value, ESCAPED)))
            .collect();
        Ok(format!("{}?{}", collection(kind, &self.namespace)?, query.join("&")))
    }
}

pub(super) fn group_version(api_version: &str) -> String {
    [if api_version.contains('/') { "/apis" } else { "/api" }, api_version].join("/")
}

pub(super) fn collection(kind: Kind, namespace: &str) -> Result<String, ApiError> {
    let root = group_version(kind.api_version);
    Ok(match namespace {
        "" => [&*root, kind.plural].join("/"),
        _ => [&*root, "namespaces", &*segment(namespace)?, kind.plural].join("/"),
    })
}

pub(super) fn object(kind: Kind, key: &Key, subresource: &str) -> Result<String, ApiError> {
    let slash = if subresource.is_empty() { "" } else { "/" };
    Ok([&*collection(kind, key.namespace())?, "/", &*segment(key.name())?, slash, subresource].concat())
}

/// Escaping a slash is not enough, because the server decodes the path before it routes it.
fn segment(name: &str) -> Result<Cow<'_, str>, ApiError> {
    if matches!(name, "" | "." | "..") || name.contains(['/', '%']) || name.len() > 253 {
        let name = crate::text::truncate(name, 300);
        return Err(ApiError::refusal(404, "NotFound", format!("no object can have the name {name:?}")));
    }
    Ok(utf8_percent_encode(name, ESCAPED).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECRET: Kind = Kind::new("v1", "Secret", "secrets");

    #[test]
    fn a_name_cannot_reach_another_object_or_a_list() {
        for name in ["", ".", "..", "../../other/secrets/db", "a%2Fb"] {
            assert!(object(SECRET, &Key::new("mine", name), "").unwrap_err().is_not_found(), "{name}");
        }
        let path = object(SECRET, &Key::new("mine", "a?watch=1#"), "").unwrap();
        assert_eq!(path, "/api/v1/namespaces/mine/secrets/a%3Fwatch%3D1%23");
    }

    #[test]
    fn selectors_stay_one_parameter() {
        let path = Selection::all().labels("a=b&limit=1").path(SECRET, &[("limit", "5"), ("continue", "")]).unwrap();
        assert_eq!(path, "/api/v1/secrets?labelSelector=a%3Db%26limit%3D1&limit=5");
    }
}
