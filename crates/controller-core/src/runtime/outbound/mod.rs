//! The HTTP client under every outgoing request, whether to the API server or to another service.

mod connector;
mod proxy;

use std::time::Duration;

use http::{Request, Response, Uri, header::PROXY_AUTHORIZATION};
use hyper::body::Incoming;
use hyper_rustls::{FixedServerNameResolver, HttpsConnectorBuilder};
use hyper_util::{
    client::legacy::{Client, connect::HttpConnector},
    rt::{TokioExecutor, TokioTimer},
};
use kube::client::Body;
use rustls::{ClientConfig, pki_types::ServerName};
use tower::{BoxError, ServiceExt, util::BoxCloneSyncService};

use self::connector::Connector;
pub use self::proxy::Proxy;

pub type HttpClient = BoxCloneSyncService<Request<Body>, Response<Incoming>, BoxError>;

/// `server_name` is the name to expect in the server's certificate, if it is not the host of the URL.
pub fn client(tls: ClientConfig, server_name: Option<ServerName<'static>>, proxy: Option<Proxy>) -> HttpClient {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    tcp.set_connect_timeout(Some(Duration::from_secs(10)));
    tcp.set_keepalive(Some(Duration::from_secs(15)));
    tcp.set_keepalive_interval(Some(Duration::from_secs(5)));
    tcp.set_keepalive_retries(Some(3));
    // As in Go, an https:// proxy must have a certificate from the same authorities as the server.
    let connector = Connector { https: (tcp.clone(), tls.clone()).into(), tcp, proxy: proxy.clone() };
    let mut https = HttpsConnectorBuilder::new().with_tls_config(tls).https_or_http();
    if let Some(name) = server_name {
        https = https.with_server_name_resolver(FixedServerNameResolver::new(name));
    }
    let client = Client::builder(TokioExecutor::new())
        .pool_timer(TokioTimer::new())
        // Each connection keeps the largest buffer that it ever needed.
        .http1_max_buf_size(32 * 1024)
        .build(https.enable_http1().wrap_connector(connector));
    let log_in_to_proxy = move |mut request: Request<Body>| {
        let forwarding = proxy.as_ref().filter(|proxy| proxy.forwards(request.uri()));
        if let Some(login) = forwarding.and_then(|proxy| proxy.0.basic_auth()) {
            request.headers_mut().insert(PROXY_AUTHORIZATION, login.clone());
        }
        request
    };
    HttpClient::new(client.map_request(log_in_to_proxy).map_err(BoxError::from))
}

/// The innermost message of an error, since the outer ones only say "client error (Connect)".
pub fn root_cause(error: &dyn std::error::Error) -> String {
    std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}

fn is_plain_http(url: &Uri) -> bool {
    url.scheme_str() == Some("http")
}
