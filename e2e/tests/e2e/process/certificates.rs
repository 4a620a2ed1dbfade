//! A certificate that kubectl takes either works, or the error says what is wrong with it. `openssl` makes them, as users do.

use std::net::Ipv4Addr;
use std::path::Path;
use std::sync::Arc;

use e2e::{Background, Cluster, Value, json};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};
use tokio::net::{TcpListener, TcpStream};
use tokio::process::Command;
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;

const LEAF: &str = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";

pub fn acceptor(certificate: &Path, key: &Path) -> TlsAcceptor {
    let (certificate, key) = (CertificateDer::from_pem_file(certificate), PrivateKeyDer::from_pem_file(key));
    let builder = rustls::ServerConfig::builder_with_provider(controller_core::tls::provider());
    let builder = builder.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    Arc::new(builder.with_single_cert(vec![certificate.unwrap()], key.unwrap()).unwrap()).into()
}

/// The exit code and the log of a `plan`, which lists and watches through this kubeconfig.
pub async fn plan(cluster: &Cluster, kubeconfig: &Value, variables: &[(&str, &str)]) -> (i32, String) {
    let file = cluster.path("connection.kubeconfig");
    std::fs::write(&file, kubeconfig.to_string()).unwrap();
    let mut command = Command::new(e2e::binary("binder"));
    let output =
        command.arg("plan").env_clear().env("KUBECONFIG", file).envs(variables.to_vec()).output().await.unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
}

/// Writes `NAME.crt` and `NAME.key`. Without `-CA` among the options it is self-signed.
async fn issue(cluster: &Cluster, name: &str, curve: &str, options: &str) {
    let line = format!(
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:{curve} -nodes -subj /CN={name} -keyout {name}.key -out {name}.crt {options}"
    );
    let output = Command::new("openssl").args(line.split_whitespace()).current_dir(cluster.path("")).output().await;
    assert!(output.as_ref().is_ok_and(|output| output.status.success()), "openssl {line}: {output:?}");
}

/// Runs `plan` against the cluster, behind a front that shows the certificate `served`, and trusts `trusted`.
async fn plan_behind(cluster: &Cluster, served: &str, trusted: &str, user: Value) -> (i32, String) {
    let (proxy, listener) = (cluster.proxy(), TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap());
    let mut kubeconfig = e2e::read_yaml(cluster.kubeconfig()).remove(0);
    kubeconfig["users"][0]["user"] = user;
    kubeconfig["clusters"][0]["cluster"] = json!({
        "server": format!("https://{}", listener.local_addr().unwrap()),
        "certificate-authority": format!("{trusted}.crt"),
    });
    let tls = acceptor(&cluster.path(&format!("{served}.crt")), &cluster.path(&format!("{served}.key")));
    let upstream = proxy.url().replace("http://", "");
    let _front = Background::spawn(async move {
        let mut connections = JoinSet::new();
        while let Ok((stream, _)) = listener.accept().await {
            let (client, server) = (tls.accept(stream), TcpStream::connect(upstream.clone()));
            connections.spawn(async { tokio::io::copy_bidirectional(&mut client.await?, &mut server.await?).await });
        }
    });
    plan(cluster, &kubeconfig, &[]).await
}

#[tokio::test]
async fn a_self_signed_server_certificate_works_unless_it_is_marked_as_an_authority() {
    let cluster = Cluster::lease().await;
    issue(&cluster, "plain", "P-256", LEAF).await;
    assert_eq!(plan_behind(&cluster, "plain", "plain", json!({})).await, (0, String::new()));

    issue(&cluster, "marked", "P-256", &LEAF.replace("FALSE", "TRUE")).await;
    let (code, log) = plan_behind(&cluster, "marked", "marked", json!({})).await;
    assert!(code == 2 && log.contains("the server's certificate is that of an authority"), "{log}");
}

#[tokio::test]
async fn a_certificate_that_cannot_be_used_is_named_and_the_server_is_not_blamed() {
    let cluster = Cluster::lease().await;
    issue(&cluster, "p521", "P-521", "").await;
    for hash in ["sha256", "sha512"] {
        issue(&cluster, hash, "P-256", &format!("{LEAF} -CA p521.crt -CAkey p521.key -{hash}")).await;
    }
    issue(&cluster, "elsewhere", "P-256", &LEAF.replace("IP:127.0.0.1", "DNS:api.example")).await;
    let p521_user = json!({"client-certificate": "p521.crt", "client-key": "p521.key"});
    for (served, trusted, user, expected) in [
        ("sha256", "p521", json!({}), "the server's certificate is signed with an algorithm or key such as P-521"),
        ("sha512", "p521", json!({}), "the server's certificate is signed with an algorithm or key such as P-521"),
        ("server", "p521", json!({}), "the server's certificate is not signed by an authority that we trust"),
        ("elsewhere", "elsewhere", json!({}), "api.example"),
        ("elsewhere", "elsewhere", p521_user, "client certificate"),
    ] {
        let (code, log) = plan_behind(&cluster, served, trusted, user).await;
        assert!(code == 2 && log.contains(expected) && !log.contains("check that it is up"), "{served}: {log}");
    }
}
