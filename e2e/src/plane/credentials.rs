//! Keys, certificates and kubeconfig files of one cluster.

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair, PKCS_ECDSA_P256_SHA256};
use serde_json::json;

use crate::sandbox::Sandbox;

pub(crate) struct Credentials {
    pub authority_der: Vec<u8>,
    pub authority_pem: String,
    pub admin_token: String,
}

impl Credentials {
    /// Writes `server.crt`, `server.key`, `accounts.key`, `accounts.pub` and `tokens.csv`.
    pub fn generate(sandbox: &Sandbox) -> Result<Self, rcgen::Error> {
        // The curve that kubeadm offers. rcgen's default, P-384, is several times slower in every handshake.
        let key = || KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256);
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(DnType::CommonName, "test cluster authority");
        let authority = CertifiedIssuer::self_signed(params, key()?)?;

        let server = key()?;
        let certificate = CertificateParams::new(["127.0.0.1".to_owned()])?.signed_by(&server, &authority)?;
        sandbox.write("server.crt", &certificate.pem());
        sandbox.write("server.key", &server.serialize_pem());

        let accounts = key()?;
        sandbox.write("accounts.key", &accounts.serialize_pem());
        sandbox.write("accounts.pub", &accounts.public_key_pem());

        // A key that is never used again serves as the random bytes.
        let admin_token = BASE64_URL_SAFE_NO_PAD.encode(key()?.public_key_raw());
        sandbox.write("tokens.csv", &format!("{admin_token},admin,admin,system:masters\n"));
        Ok(Self { authority_der: authority.der().to_vec(), authority_pem: authority.pem(), admin_token })
    }

    pub fn kubeconfig(&self, server: &str, namespace: &str, token: Option<&str>) -> String {
        let user = token.map_or(json!({}), |token| json!({"token": token}));
        let cluster =
            json!({"server": server, "certificate-authority-data": BASE64_STANDARD.encode(&self.authority_pem)});
        crate::json::to_yaml(&json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "test",
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test", "namespace": namespace}}],
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": user}],
        }))
    }
}
