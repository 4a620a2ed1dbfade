//! HTTP to the store: headers, deadlines, and what counts as "not found".

use std::time::Duration;

use bytes::Bytes;
use controller_core::outbound::{self, HttpClient, Proxy};
use http::{HeaderValue, Method, Request, StatusCode, header};
use http_body_util::{BodyExt, Limited};
use kube::client::Body;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use tokio::sync::Semaphore;
use tower::ServiceExt;

use super::tls;
use crate::api::StringMap;

const TIMEOUT: Duration = Duration::from_secs(30);
const LARGEST_REPLY: usize = 4 << 20;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Where the store is and how to log in. No `Debug`, because of the token.
#[derive(Clone, PartialEq)]
pub struct Login {
    pub endpoint: String,
    pub cluster: String,
    pub token: String,
}

/// On whose behalf a call is made.
pub struct Caller {
    organization: String,
    actor: String,
}

impl Caller {
    const ORGANIZATION: &str = "Nv-Ngc-Org";
    const ACTOR: &str = "Nv-Actor-Id";

    pub fn from_labels(labels: &StringMap) -> Self {
        let label =
            |key| labels.get(key).filter(|value| !value.is_empty()).map_or("default", String::as_str).to_owned();
        Self { organization: label(Self::ORGANIZATION), actor: label(Self::ACTOR) }
    }
}

/// Its text goes into a condition. It holds neither the token nor the reply, which could echo the token.
#[derive(Debug, thiserror::Error)]
#[error("{method} {path}: {cause}")]
pub struct StoreError {
    method: Method,
    path: String,
    cause: String,
    pub not_found: bool,
}

pub struct Store {
    pub(super) login: Login,
    http: HttpClient,
    /// Any number of passes may wait for an identity, but a hanging store must not use up our sockets.
    pub(super) identity_calls: Semaphore,
}

impl Store {
    pub fn new(login: Login, insecure: bool) -> anyhow::Result<Self> {
        // An endpoint that is no URL is explained by each call.
        let proxy = login.endpoint.parse::<http::Uri>().map_or(Ok(None), |url| Proxy::from_environment(&url))?;
        let http = outbound::client(tls::config(insecure)?, None, proxy);
        Ok(Self { login, http, identity_calls: Semaphore::new(64) })
    }

    /// Tells one store's records from another's.
    pub fn address(&self) -> String {
        format!("{} {}", self.login.endpoint, self.login.cluster)
    }

    /// A reply that is not JSON reads as `Null`, like one whose fields are all missing.
    pub(super) async fn call(
        &self,
        caller: &Caller,
        method: Method,
        segments: &[&str],
        body: Option<&Value>,
    ) -> Result<Value, StoreError> {
        let path = path(segments);
        let exchange = tokio::time::timeout(TIMEOUT, self.exchange(caller, &method, &path, body)).await;
        let (cause, not_found) = match exchange {
            Ok(Ok((status, reply))) if status.is_success() => {
                return Ok(serde_json::from_slice(&reply).unwrap_or_default());
            }
            Ok(Ok((status, reply))) => (format!("HTTP {status}"), is_not_found(status, &reply)),
            Ok(Err(error)) => (describe(&*error), false),
            Err(_) => (format!("no answer within {} s", TIMEOUT.as_secs()), false),
        };
        Err(StoreError { method, path, cause, not_found })
    }

    async fn exchange(
        &self,
        caller: &Caller,
        method: &Method,
        path: &str,
        body: Option<&Value>,
    ) -> Result<(StatusCode, Bytes), Cause> {
        let Login { endpoint, cluster, token } = &self.login;
        if !["http://", "https://"].iter().any(|scheme| endpoint.to_ascii_lowercase().starts_with(scheme)) {
            return Err("YATAI_ENDPOINT does not start with http:// or https://".into());
        }
        let mut credentials = HeaderValue::try_from(format!("yatai-deployment:{cluster}:{token}"))
            .map_err(|_| "YATAI_API_TOKEN or YATAI_CLUSTER_NAME holds a character that no header can carry")?;
        credentials.set_sensitive(true);
        let request = Request::builder()
            .method(method)
            .uri(format!("{}{path}", endpoint.trim_end_matches('/')))
            .header(header::CONTENT_TYPE, "application/json")
            .header(header::USER_AGENT, concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION")))
            .header("X-YATAI-API-TOKEN", credentials)
            .header(Caller::ORGANIZATION, &caller.organization)
            .header(Caller::ACTOR, &caller.actor)
            .body(Body::from(body.map(Value::to_string).unwrap_or_default().into_bytes()))
            .map_err(|error| format!("YATAI_ENDPOINT is not a URL: {error}"))?;
        let (head, reply) = self.http.clone().oneshot(request).await?.into_parts();
        Ok((head.status, Limited::new(reply, LARGEST_REPLY).collect().await?.to_bytes()))
    }
}

fn path(segments: &[&str]) -> String {
    let escape = |segment: &&str| match *segment {
        "." | ".." => format!("/{}", segment.replace('.', "%2E")),
        _ => format!("/{}", utf8_percent_encode(segment, ESCAPED)),
    };
    format!("/api/v1{}", segments.iter().map(escape).collect::<String>())
}

/// Older stores answer 400 for a missing record.
fn is_not_found(status: StatusCode, reply: &[u8]) -> bool {
    status == StatusCode::NOT_FOUND
        || (status == StatusCode::BAD_REQUEST && String::from_utf8_lossy(reply).contains("record not found"))
}

/// The same failure must give the same text, or each retry would write a new status.
fn describe(error: &(dyn std::error::Error + 'static)) -> String {
    match controller_core::tls::certificate_problem(error) {
        Some(problem) => format!("{problem} (trust its CA through SSL_CERT_FILE, or set YATAI_TLS_INSECURE=true)"),
        None => outbound::root_cause(error),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_stays_inside_its_path_segment() {
        assert_eq!(path(&["a/b?c#d e", "..", "1.0-x_y"]), "/api/v1/a%2Fb%3Fc%23d%20e/%2E%2E/1.0-x_y");
    }

    #[test]
    fn only_a_404_or_an_older_stores_400_means_not_found() {
        let cases = [
            (404, "", true),
            (400, r#"{"error":"get bento: record not found"}"#, true),
            (400, "404 not found", false),
            (500, "record not found", false),
            (502, "upstream said 404", false),
        ];
        for (status, reply, expected) in cases {
            assert_eq!(
                is_not_found(StatusCode::from_u16(status).unwrap(), reply.as_bytes()),
                expected,
                "{status} {reply}"
            );
        }
    }

    #[test]
    fn an_expired_certificate_reads_the_same_at_every_retry() {
        let at = |second| {
            let time = |second| rustls::pki_types::UnixTime::since_unix_epoch(Duration::from_secs(second));
            let expired = rustls::CertificateError::ExpiredContext { time: time(second), not_after: time(1) };
            describe(&rustls::Error::from(expired))
        };
        assert_eq!(at(10), at(20));
        assert!(at(10).contains("expired"));
    }

    #[tokio::test]
    async fn a_bad_login_is_explained_without_the_token() {
        for (endpoint, token, expected) in
            [("store:8080", "hunter2", "YATAI_ENDPOINT"), ("http://localhost", "hunter2\r\nX: y", "YATAI_API_TOKEN")]
        {
            let login = Login { endpoint: endpoint.into(), cluster: "default".into(), token: token.into() };
            let (store, caller) = (Store::new(login, true).unwrap(), Caller::from_labels(&StringMap::new()));
            let error = store.call(&caller, Method::GET, &["version"], None).await.unwrap_err().to_string();
            assert!(error.starts_with("GET /api/v1/version: ") && error.contains(expected), "{error}");
            assert!(!error.contains("hunter2"));
        }
    }
}
