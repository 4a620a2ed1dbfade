//! Which URL a request goes to. Names come from users, so none may leave its path segment.

use kube::core::{
    Request,
    params::{ListParams, WatchParams},
};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::{ApiError, Key, Kind, text};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-');

pub(super) type Built = Result<http::Request<Vec<u8>>, ApiError>;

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

    pub(super) fn list(&self, kind: Kind, limit: u32, continue_token: &str) -> Built {
        let (label_selector, field_selector) = self.selectors();
        let params = ListParams { label_selector, field_selector, ..ListParams::default() };
        let (params, kind) = (params.limit(limit).continue_token(continue_token), collection(kind, &self.namespace)?);
        Ok(if self.metadata_only { kind.list_metadata(&params) } else { kind.list(&params) }?)
    }

    pub(super) fn watch(&self, kind: Kind, version: &str, seconds: u64) -> Built {
        let (label_selector, field_selector) = self.selectors();
        let params = WatchParams { label_selector, field_selector, timeout: seconds.try_into().ok(), ..<_>::default() };
        let kind = collection(kind, &self.namespace)?;
        Ok(if self.metadata_only { kind.watch_metadata(&params, version) } else { kind.watch(&params, version) }?)
    }

    fn selectors(&self) -> (Option<String>, Option<String>) {
        [&self.labels, &self.fields].map(|selector| (!selector.is_empty()).then(|| selector.clone())).into()
    }
}

pub(super) fn group_version(api_version: &str) -> String {
    [if api_version.contains('/') { "/apis" } else { "/api" }, api_version].join("/")
}

/// kube's request builder for a kind. It checks and escapes an object's name, but not its namespace.
pub(super) fn collection(kind: Kind, namespace: &str) -> Result<Request, ApiError> {
    let (root, plural) = (group_version(kind.api_version), kind.plural);
    Ok(Request::new(match namespace {
        "" => format!("{root}/{plural}"),
        _ => format!("{root}/namespaces/{}/{plural}", utf8_percent_encode(possible(namespace)?, ESCAPED)),
    }))
}

pub(super) fn get(kind: Kind, key: &Key) -> Built {
    Ok(collection(kind, key.namespace())?.get(possible(key.name())?, &<_>::default())?)
}

/// A name that no object can have is "not found". Escaping would not do, as the server decodes a path before routing it.
pub(super) fn possible(name: &str) -> Result<&str, ApiError> {
    if matches!(name, "" | "." | "..") || name.contains(['/', '%']) || name.len() > 253 {
        let name = text::truncate(name, 300);
        return Err(ApiError::refusal(404, "NotFound", format!("no object can have the name {name:?}")));
    }
    Ok(name)
}

impl From<kube::core::request::Error> for ApiError {
    fn from(error: kube::core::request::Error) -> Self {
        Self::unanswered(format!("not sent: {error}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECRET: Kind = Kind::new("v1", "Secret", "secrets");

    #[test]
    fn a_name_cannot_reach_another_object_or_a_list() {
        for name in ["", ".", "..", "../../other/secrets/db", "a%2Fb"] {
            assert!(get(SECRET, &Key::new("mine", name)).unwrap_err().is_not_found(), "{name}");
        }
        assert!(get(SECRET, &Key::new("a/../b", "db")).unwrap_err().is_not_found());
        let request = get(SECRET, &Key::new("mine?", "a?watch=1#")).unwrap();
        assert_eq!(request.uri(), "/api/v1/namespaces/mine%3F/secrets/a%3Fwatch=1%23");
    }

    #[test]
    fn selectors_stay_one_parameter() {
        let request = Selection::all().labels("a=b&limit=1").list(SECRET, 5, "").unwrap();
        assert_eq!(request.uri(), "/api/v1/secrets?&labelSelector=a%3Db%26limit%3D1&limit=5");
    }
}
