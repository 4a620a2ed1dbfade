//! The one TLS provider of all our clients and servers.

use std::sync::Arc;

/// ring, which kube uses too. The provider that rustls now prefers would be a second library in every binary.
#[allow(deprecated, reason = "ring has no post-quantum key exchange")]
pub fn provider() -> Arc<rustls::crypto::CryptoProvider> {
    rustls::crypto::ring::default_provider().into()
}
