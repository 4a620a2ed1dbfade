//! Reaching the API server through an HTTP, HTTPS or SOCKS5 proxy.

use std::net::Ipv4Addr;
use std::sync::Arc;

use e2e::{Background, Cluster, Value, json};
use parking_lot::Mutex;
use tokio::io::{self, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;

use super::certificates::{acceptor, plan};

/// A proxy that wants the login `me:p@ss`, and leads to one port on loopback whatever it is asked for.
pub struct ForwardProxy {
    pub url: String,
    seen: Arc<Mutex<Vec<String>>>,
    _server: Background,
}

impl ForwardProxy {
    pub async fn start(cluster: &Cluster, scheme: &str, server: &str) -> Self {
        let port: u16 = server.rsplit(':').next().unwrap().parse().unwrap();
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
        let url = format!("{scheme}://me:p%40ss@{}", listener.local_addr().unwrap());
        let tls: Option<TlsAcceptor> =
            (scheme == "https").then(|| acceptor(&cluster.path("server.crt"), &cluster.path("server.key")));
        let seen = Arc::<Mutex<Vec<String>>>::default();
        let log = seen.clone();
        let server = Background::spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((stream, _)) = listener.accept().await {
                let (tls, log) = (tls.clone(), log.clone());
                connections.spawn(async move {
                    match tls {
                        Some(tls) => relay(tls.accept(stream).await?, port, &log).await,
                        None => relay(stream, port, &log).await,
                    }
                });
            }
        });
        Self { url, seen, _server: server }
    }

    /// The first request of each connection so far, such as `CONNECT host:port`. It then forgets them.
    pub fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.seen.lock())
    }
}

/// The same server on this machine, by an address that is not exempt from proxies as 127.0.0.1 is.
pub fn not_loopback(url: &str) -> String {
    url.replace("127.0.0.1", "0.0.0.0")
}

async fn relay(client: impl AsyncRead + AsyncWrite + Unpin, port: u16, log: &Mutex<Vec<String>>) -> io::Result<()> {
    let (mut client, mut server) = (BufReader::new(client), TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await?);
    if client.fill_buf().await?.starts_with(&[5]) {
        client.read_exact(&mut [0; 3]).await?;
        client.write_all(&[5, 2]).await?;
        let (mut login, mut request) = ([0; 9], [0; 10]);
        client.read_exact(&mut login).await?;
        client.write_all(&[1, u8::from(&login != b"\x01\x02me\x04p@ss")]).await?;
        client.read_exact(&mut request).await?;
        let [.., a, b, c, d, high, low] = request;
        log.lock().push(format!("CONNECT {a}.{b}.{c}.{d}:{}", u16::from_be_bytes([high, low])));
        client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).await?;
    } else {
        let mut head = String::new();
        while client.read_line(&mut head).await? > "\r\n".len() {}
        if !head.contains("Basic bWU6cEBzcw==") {
            return client.write_all(b"HTTP/1.1 407 Who are you\r\n\r\n").await;
        }
        log.lock().push(head.split(" HTTP/").next().unwrap().to_owned());
        if head.starts_with("CONNECT") {
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
        } else {
            server.write_all(head.as_bytes()).await?;
        }
    }
    io::copy_bidirectional(&mut client, &mut server).await.map(drop)
}

/// The administrator's kubeconfig with this `proxy-url`, and the server's URL in it.
fn kubeconfig(cluster: &Cluster, proxy_url: Option<&str>) -> (Value, String) {
    let mut kubeconfig = e2e::read_yaml(cluster.kubeconfig()).remove(0);
    let entry = &mut kubeconfig["clusters"][0]["cluster"];
    let server = not_loopback(e2e::text(&entry["server"]));
    (entry["server"], entry["tls-server-name"], entry["proxy-url"]) =
        (json!(server), json!("127.0.0.1"), json!(proxy_url));
    (kubeconfig, server)
}

#[tokio::test]
async fn the_kubeconfigs_proxy_is_used_whatever_no_proxy_says() {
    let cluster = Cluster::lease().await;
    let (_, server) = kubeconfig(&cluster, None);
    for scheme in ["http", "https", "socks5"] {
        let proxy = ForwardProxy::start(&cluster, scheme, &server).await;
        let (code, log) = plan(&cluster, &kubeconfig(&cluster, Some(&proxy.url)).0, &[("NO_PROXY", "*")]).await;
        assert_eq!(code, 0, "{scheme}: {log}");
        let mut requests = proxy.take_requests();
        requests.dedup();
        assert_eq!(requests, [server.replace("https://", "CONNECT ")], "{scheme}");
    }
}

#[tokio::test]
async fn the_environments_proxy_is_used_unless_no_proxy_exempts_the_server() {
    let cluster = Cluster::lease().await;
    let (kubeconfig, server) = kubeconfig(&cluster, None);
    let proxy = ForwardProxy::start(&cluster, "http", &server).await;
    for (no_proxy, is_used) in [(".example,", true), (".example,0.0.0.0/8,", false)] {
        let (code, log) = plan(&cluster, &kubeconfig, &[("HTTPS_PROXY", &proxy.url), ("NO_PROXY", no_proxy)]).await;
        assert_eq!((code, !proxy.take_requests().is_empty()), (0, is_used), "{no_proxy}: {log}");
    }
}

#[tokio::test]
async fn a_proxy_that_refuses_us_is_named_without_the_password() {
    let cluster = Cluster::lease().await;
    let proxy = ForwardProxy::start(&cluster, "http", &kubeconfig(&cluster, None).1).await;
    let (code, log) = plan(&cluster, &kubeconfig(&cluster, Some(&proxy.url.replace("p%40ss", "hunter2"))).0, &[]).await;
    let expected = format!("the proxy {}/ failed", proxy.url.replace("me:p%40ss@", ""));
    assert!(code == 2 && log.contains(&expected) && log.contains("authorization required"), "{log}");
    assert!(!log.contains("hunter2"), "{log}");
}
