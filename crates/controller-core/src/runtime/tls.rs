//! The one TLS provider of all our clients and servers.

use std::{error::Error, io, sync::Arc};

use rustls::{AlertDescription, CertificateError, NamedGroup, crypto::CryptoProvider};

/// ring, which kube uses too. The provider that rustls now prefers would be a second library in every binary.
#[allow(deprecated, reason = "ring has no post-quantum key exchange")]
pub fn provider() -> Arc<CryptoProvider> {
    let mut provider = rustls::crypto::ring::default_provider();
    // A client opens with its first group. ring's is P-384, which costs many times the CPU, and each watch and
    // each request under way has a connection. A server that insists on it still gets it.
    provider.kx_groups.sort_by_key(|group| group.name() == NamedGroup::secp384r1);
    provider.into()
}

/// kube takes the process's default.
pub(crate) fn make_default() {
    // It fails only if there is one already.
    let _ = Arc::unwrap_or_clone(provider()).install_default();
}

/// What is wrong with the server's certificate or with ours, if that is why a connection failed.
///
/// The text is the same at every try, so that it can go into a condition without causing a write each time.
pub fn certificate_problem(error: &(dyn Error + 'static)) -> Option<String> {
    use AlertDescription::{BadCertificate, CertificateExpired, CertificateRequired, HandshakeFailure, UnknownCA};
    use CertificateError::*;
    const SUPPORTED: &str = "only RSA of 2048 bits or more, ECDSA with P-256 or P-384, and Ed25519 are supported";

    // `io::Error::source` skips the error that it wraps.
    let mut causes = std::iter::successors(Some(error), |&error| match error.downcast_ref::<io::Error>() {
        Some(error) => error.get_ref().map(|inner| inner as _),
        None => error.source(),
    });
    let problem = match causes.find_map(|error| error.downcast_ref())? {
        rustls::Error::AlertReceived(
            alert @ (BadCertificate | CertificateExpired | CertificateRequired | UnknownCA),
        ) => {
            return Some(format!("the server refuses our client certificate ({alert:?})"));
        }
        rustls::Error::AlertReceived(HandshakeFailure) => format!("may have a key such as P-521, but {SUPPORTED}"),
        rustls::Error::InvalidCertificate(problem) => match problem {
            UnknownIssuer => "is not signed by an authority that we trust".into(),
            BadSignature => format!("has a signature that does not match its authority's key ({SUPPORTED})"),
            UnsupportedSignatureAlgorithmContext { .. } | UnsupportedSignatureAlgorithmForPublicKeyContext { .. } => {
                format!("is signed with an algorithm or key such as P-521, but {SUPPORTED}")
            }
            Expired | ExpiredContext { .. } => "has expired".into(),
            NotValidYet | NotValidYetContext { .. } => "is not valid yet".into(),
            Other(other) if format!("{other:?}").contains("CaUsedAsEndEntity") => {
                "is that of an authority (CA:TRUE), as self-signed ones often are; reissue it with CA:FALSE".into()
            }
            other => format!("is not acceptable: {other}"),
        },
        _ => return None,
    };
    Some(format!("the server's certificate {problem}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cheapest_key_exchange_comes_first_and_none_is_lost() {
        let groups: Vec<_> = provider().kx_groups.iter().map(|group| group.name()).collect();
        assert_eq!(groups, [NamedGroup::X25519, NamedGroup::secp256r1, NamedGroup::secp384r1]);
    }
}
