//! One HTTP client for the API server, etcd and the controllers' own endpoints.

use anyhow::Result;
use bytes::Bytes;
use http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, USER_AGENT};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper_rustls::HttpsConnector;
use hyper_util::client::legacy::{Client, connect::HttpConnector};
use hyper_util::rt::TokioExecutor;
use kube::client::{Body, ConfigExt};
use tower::ServiceBuilder;

pub(crate) const JSON: &str = "application/json";

/// Never retries, so that a test sees what the server said.
#[derive(Clone)]
pub(crate) struct Transport {
    client: Client<HttpsConnector<HttpConnector>, Body>,
    server: String,
    token: String,
}

impl Transport {
    pub fn new(server: &str, authority: &[u8], token: &str) -> Self {
        let mut config = kube::Config::new(server.parse().unwrap());
        config.root_cert = Some(vec![authority.to_vec()]);
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        let connector = config.rustls_https_connector_with_connector(tcp).unwrap();
        let client = Client::builder(TokioExecutor::new()).build(connector);
        Self { client, server: server.to_owned(), token: token.to_owned() }
    }

    /// A client for kube's typed calls, on the same connections.
    pub fn kube(&self) -> kube::Client {
        let mut config = kube::Config::new(self.server.parse().unwrap());
        let token = format!("Bearer {}", self.token);
        config.headers = vec![(AUTHORIZATION, token.parse().unwrap()), (USER_AGENT, "e2e".parse().unwrap())];
        let layers = ServiceBuilder::new().layer(config.base_uri_layer()).layer(config.extra_headers_layer().unwrap());
        kube::Client::new(layers.service(self.client.clone()), "default")
    }

    pub fn request(&self, method: &str, path: &str) -> http::request::Builder {
        let request = http::Request::builder().method(method).uri(format!("{}{path}", self.server));
        if self.token.is_empty() { request } else { request.header(AUTHORIZATION, format!("Bearer {}", self.token)) }
    }

    pub async fn send(&self, request: http::request::Builder, body: Bytes) -> Result<http::Response<Incoming>> {
        Ok(self.client.request(request.body(body.into())?).await?)
    }

    /// The status and the whole body. `media_type` describes `body`, or the wanted reply if there is no body.
    pub async fn call(&self, method: &str, path: &str, media_type: &str, body: Vec<u8>) -> Result<(u16, Bytes)> {
        let header = if body.is_empty() { ACCEPT } else { CONTENT_TYPE };
        let request = self.request(method, path).header(header, media_type).header(USER_AGENT, "e2e");
        let exchange = async {
            let reply = self.send(request, body.into()).await?;
            Ok((reply.status().as_u16(), reply.into_body().collect().await?.to_bytes()))
        };
        tokio::time::timeout(crate::timeout(), exchange).await?
    }
}
