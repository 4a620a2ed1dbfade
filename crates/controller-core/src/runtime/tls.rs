//! The one TLS provider of all our clients and servers.

use std::sync::Arc;

use rustls::{NamedGroup, crypto::CryptoProvider};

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cheapest_key_exchange_comes_first_and_none_is_lost() {
        let groups: Vec<_> = provider().kx_groups.iter().map(|group| group.name()).collect();
        assert_eq!(groups, [NamedGroup::X25519, NamedGroup::secp256r1, NamedGroup::secp384r1]);
    }
}
