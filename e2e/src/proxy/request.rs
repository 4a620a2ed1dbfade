//! A request in the API's own terms, and patterns that pick requests out.

use std::fmt;
use std::sync::Arc;
use std::time::Instant;

use serde_json::Value;

/// One request that a controller sent.
#[derive(Clone, Debug)]
pub struct Request {
    /// As in RBAC: `get`, `list`, `watch`, `create`, `update`, `patch`, `delete` or `deletecollection`.
    pub verb: String,
    pub group: String,
    /// The plural. Empty for discovery and other paths that name no resource.
    pub resource: String,
    pub subresource: String,
    pub namespace: String,
    /// For a create, the name in the body.
    pub name: String,
    pub path: String,
    /// With percent-escapes decoded.
    pub query: String,
    pub headers: http::HeaderMap,
    pub body: Value,
    /// The server's status, or the injected one. 0 while there is none.
    pub status: u16,
    pub at: Instant,
}

impl Request {
    pub(super) fn parse(head: &http::request::Parts, body: &[u8]) -> Self {
        let body: Value = serde_json::from_slice(body).unwrap_or_default();
        let decode = |text: &str| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
        let (path, query) = (head.uri.path(), decode(head.uri.query().unwrap_or_default()));
        let segments: Vec<_> = path.split('/').skip(1).collect();
        let (group, rest) = match segments.as_slice() {
            ["api", _, rest @ ..] => ("", rest),
            ["apis", group, _, rest @ ..] => (*group, rest),
            _ => ("", [].as_slice()),
        };
        let (namespace, rest) = match rest {
            ["namespaces", namespace, rest @ ..] if !matches!(rest, [] | ["status" | "finalize"]) => (*namespace, rest),
            _ => ("", rest),
        };
        let [resource, name, subresource] = [0, 1, 2].map(|index| rest.get(index).copied().unwrap_or_default());
        let is_collection = name.is_empty() && !resource.is_empty();
        let verb = match head.method.as_str() {
            "GET" if query.split('&').any(|pair| matches!(pair, "watch=true" | "watch=1")) => "watch",
            "GET" if is_collection => "list",
            "POST" => "create",
            "PUT" => "update",
            "PATCH" => "patch",
            "DELETE" if is_collection => "deletecollection",
            "DELETE" => "delete",
            _ => "get",
        };
        Self {
            verb: verb.to_owned(),
            group: group.to_owned(),
            resource: resource.to_owned(),
            subresource: subresource.to_owned(),
            namespace: namespace.to_owned(),
            name: if is_collection { crate::name_of(&body).to_owned() } else { decode(name) },
            path: path.to_owned(),
            query,
            headers: head.headers.clone(),
            body,
            status: 0,
            at: Instant::now(),
        }
    }

    /// Whether it asks to change something other than a Lease. Dry runs and access reviews store nothing.
    pub fn is_write(&self) -> bool {
        !matches!(self.verb.as_str(), "get" | "list" | "watch")
            && self.resource != "leases"
            && !self.resource.ends_with("reviews")
            && !self.query.contains("dryRun=")
    }

    /// `pods`, or `pods/binding` for a subresource.
    pub fn target(&self) -> String {
        if self.subresource.is_empty() {
            self.resource.clone()
        } else {
            format!("{}/{}", self.resource, self.subresource)
        }
    }

    /// Such as `create pods/binding`, for comparing a list of requests with an expected one.
    pub fn summary(&self) -> String {
        format!("{} {}", self.verb, self.target())
    }
}

impl fmt::Display for Request {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.resource.is_empty() {
            return write!(formatter, "{} {} -> {}", self.verb, self.path, self.status);
        }
        write!(formatter, "{} {}/{} -> {}", self.summary(), self.namespace, self.name, self.status)
    }
}

/// A pattern of requests.
#[derive(Clone)]
pub struct Match {
    test: Arc<dyn Fn(&Request) -> bool + Send + Sync>,
    pub(super) skip: usize,
    pub(super) times: usize,
}

impl Match {
    /// For example `("create", "pods/binding")`. Either may be `*`; `pods` does not match its subresources.
    pub fn new(verb: &str, target: &str) -> Self {
        let (verb, target) = (verb.to_owned(), target.to_owned());
        Self::any().when(move |r| (verb == "*" || r.verb == verb) && (target == "*" || r.target() == target))
    }

    pub fn any() -> Self {
        Self { test: Arc::new(|_| true), skip: 0, times: usize::MAX }
    }

    /// See [`Request::is_write`].
    pub fn writes() -> Self {
        Self::any().when(Request::is_write)
    }

    pub fn name(self, name: &str) -> Self {
        let name = name.to_owned();
        self.when(move |request| request.name == name)
    }

    pub fn namespace(self, namespace: &str) -> Self {
        let namespace = namespace.to_owned();
        self.when(move |request| request.namespace == namespace)
    }

    pub fn when(self, test: impl Fn(&Request) -> bool + Send + Sync + 'static) -> Self {
        let earlier = self.test;
        Self { test: Arc::new(move |request| earlier(request) && test(request)), ..self }
    }

    /// In a rule: act on this many requests, then let the rest pass.
    pub fn times(self, times: usize) -> Self {
        Self { times, ..self }
    }

    /// In a rule: act only on the nth matching request, counted from 1.
    pub fn nth(self, n: usize) -> Self {
        Self { skip: n - 1, times: 1, ..self }
    }

    pub fn matches(&self, request: &Request) -> bool {
        (self.test)(request)
    }
}
