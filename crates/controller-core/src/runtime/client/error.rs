use kube::client::AuthError;
use serde::Deserialize;
use tower::BoxError;

use crate::{runtime::outbound::root_cause, tls};

const CERTIFICATE: &str = "Certificate";

/// A request that failed. The text is the server's own, or the transport's; it never holds an object.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct ApiError {
    /// The HTTP status, if there was an answer.
    pub code: Option<u16>,
    /// The server's word for it, such as `AlreadyExists`.
    pub reason: String,
    pub message: String,
    /// The answer was about one named object, which shows that the server knows the kind.
    named: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    code: Option<u16>,
    reason: String,
    message: String,
    details: Details,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Details {
    name: String,
}

impl ApiError {
    /// From an error reply or, without `code`, a watch's error event.
    pub(crate) fn from_reply(code: Option<u16>, body: &[u8]) -> Self {
        let status: Status = serde_json::from_slice(body).unwrap_or_default();
        let code = code.or(status.code);
        let message = match code {
            Some(code) if status.message.is_empty() => format!("the API server answered with HTTP status {code}"),
            _ => status.message,
        };
        Self { code, reason: status.reason, message, named: !status.details.name.is_empty() }
    }

    /// What the server would answer, where we know that without asking.
    pub(crate) fn refusal(code: u16, reason: &str, message: String) -> Self {
        Self { code: Some(code), reason: reason.to_owned(), message, named: true }
    }

    pub(crate) fn unanswered(message: impl Into<String>) -> Self {
        Self { code: None, reason: String::new(), message: message.into(), named: false }
    }

    pub(crate) fn transport(error: &dyn std::error::Error) -> Self {
        Self::unanswered(format!("no answer from the API server: {}", root_cause(error)))
    }

    /// A login plugin's output may hold a token, so it is never passed on.
    pub(crate) fn from_client(error: BoxError) -> Self {
        let login = match error.downcast_ref() {
            Some(kube::Error::Auth(error)) => Some(error),
            _ => error.downcast_ref(),
        };
        match login {
            Some(AuthError::AuthExecRun { out, .. }) => Self::unanswered(format!(
                "the kubeconfig's login command failed ({}); run it by hand to see why",
                out.status
            )),
            Some(AuthError::AuthExecParse(_)) => {
                Self::unanswered("the kubeconfig's login command printed no ExecCredential")
            }
            Some(error) => {
                let (text, cause) = (format!("cannot log in: {error}"), root_cause(error));
                Self::unanswered(if text.contains(&cause) { text } else { format!("{text}: {cause}") })
            }
            None => match tls::certificate_problem(&*error) {
                Some(problem) => Self { reason: CERTIFICATE.into(), ..Self::unanswered(problem) },
                None => Self::transport(&*error),
            },
        }
    }

    /// The TLS handshake failed over the server's certificate or ours.
    pub(crate) fn is_certificate(&self) -> bool {
        self.code.is_none() && self.reason == CERTIFICATE
    }

    /// Only the class of the error is kept: serde quotes the value that it stumbled on, which may be a Secret's.
    pub(crate) fn malformed(error: serde_json::Error) -> Self {
        Self::unanswered(format!("the API server's reply is not the JSON expected ({:?} error)", error.classify()))
    }

    pub fn is_not_found(&self) -> bool {
        self.code == Some(404)
    }

    /// The server does not serve this kind: its CRD is not installed.
    pub(crate) fn is_kind_missing(&self) -> bool {
        self.is_not_found() && !self.named
    }

    pub fn is_already_exists(&self) -> bool {
        self.code == Some(409) && self.reason == "AlreadyExists"
    }

    /// A `resourceVersion` or UID precondition did not hold.
    pub fn is_conflict(&self) -> bool {
        self.code == Some(409) && !self.is_already_exists()
    }

    pub fn is_forbidden(&self) -> bool {
        self.code == Some(403)
    }

    /// The API server refuses a large request itself, and passes on etcd's and gRPC's limits as internal errors.
    pub fn is_too_large(&self) -> bool {
        self.code == Some(413)
            || ["request is too large", "larger than max"].iter().any(|text| self.message.contains(text))
    }

    /// There was no definite answer, so a write may have landed, or may yet.
    pub fn is_uncertain(&self) -> bool {
        self.code.is_none_or(|code| code >= 500 || code == 408)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_kind_is_told_from_a_missing_namespace() {
        assert!(ApiError::from_reply(Some(404), b"404 page not found").is_kind_missing());
        let body = br#"{"message":"namespaces \"a\" not found","details":{"name":"a","kind":"namespaces"}}"#;
        assert!(!ApiError::from_reply(Some(404), body).is_kind_missing());
    }

    #[test]
    fn a_login_commands_output_is_never_quoted() {
        let out = std::process::Command::new("sh").args(["-c", "echo hunter2; exit 3"]).output().unwrap();
        let failure = || AuthError::AuthExecRun { cmd: "login".into(), out: out.clone().into() };
        for error in [kube::Error::Auth(failure()).into(), failure().into()] {
            let expected = "the kubeconfig's login command failed (exit status: 3); run it by hand to see why";
            assert_eq!(ApiError::from_client(error).message, expected);
        }
    }

    #[test]
    fn a_failed_login_names_its_root_cause_once() {
        let message = |cause| ApiError::from_client(AuthError::AuthExecStart(cause).into()).message;
        assert_eq!(message(std::io::Error::other("refused")), "cannot log in: unable to run auth exec: refused");
        let wrapped = std::io::Error::other(anyhow::anyhow!("refused").context("connect"));
        assert_eq!(message(wrapped), "cannot log in: unable to run auth exec: connect: refused");
    }

    #[test]
    fn a_reply_that_does_not_decode_is_never_quoted() {
        let error = serde_json::from_str::<u8>(r#""hunter2""#).unwrap_err();
        assert!(error.to_string().contains("hunter2"));
        assert!(!ApiError::malformed(error).to_string().contains("hunter2"));
    }
}
