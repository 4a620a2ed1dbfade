//! Finding the cluster and building the HTTP stack. kube's default stack has no `TCP_NODELAY`, keep-alive or
//! User-Agent, and repeats creates, so ours is assembled from its parts.

use std::{env, path::Path, time::Duration};

use anyhow::Context;
use bytes::Bytes;
use http::{HeaderValue, Response, Uri, header::USER_AGENT};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper_util::{
    client::legacy::{Client as HttpClient, connect::HttpConnector},
    rt::{TokioExecutor, TokioTimer},
};
use kube::{
    Config,
    client::ConfigExt,
    config::{KubeConfigOptions, Kubeconfig},
};
use tower::{BoxError, ServiceBuilder};

use super::transport::Http;
use crate::{ApiError, tls};

/// `--kubeconfig`, then `KUBECONFIG`, then the pod's service account, then `~/.kube/config`.
pub(super) async fn config(flag: Option<&Path>) -> anyhow::Result<Config> {
    let given = flag.map(|path| path.as_os_str().to_owned()).filter(|paths| !paths.is_empty());
    let file = match given.or_else(|| env::var_os("KUBECONFIG").filter(|paths| !paths.is_empty())) {
        Some(paths) => {
            let mut merged = Kubeconfig::default();
            let paths: Vec<_> = env::split_paths(&paths).collect();
            // As for kubectl, a list may name files that do not exist, but not only such.
            let some_exist = paths.iter().any(|path| path.exists());
            for path in paths.iter().filter(|path| path.exists() || !some_exist) {
                merged = merged.merge(read(path)?)?;
            }
            merged
        }
        None if env::var_os("KUBERNETES_SERVICE_HOST").is_some() => {
            return Config::incluster().context("cannot read the pod's service account; is its token mounted?");
        }
        None => read(&env::home_dir().unwrap_or_default().join(".kube/config"))
            .context("no cluster is configured: pass --kubeconfig, set KUBECONFIG, or run in a pod")?,
    };
    Config::from_custom_kubeconfig(file, &KubeConfigOptions::default())
        .await
        .context("cannot use the kubeconfig's current context")
}

fn read(path: &Path) -> anyhow::Result<Kubeconfig> {
    // A parse error shows the lines around the fault, which may hold a credential: keep its first line only.
    Kubeconfig::read_from(path).map_err(|error| {
        let cause = error.to_string();
        anyhow::anyhow!("cannot read the kubeconfig {}: {}", path.display(), cause.lines().next().unwrap_or_default())
    })
}

/// What comes before each path. A server behind a gateway has a path of its own.
pub(super) fn root(url: &Uri) -> String {
    let (scheme, host) = (url.scheme_str().unwrap_or("https"), url.authority().map_or("", |host| host.as_str()));
    format!("{scheme}://{host}{}", url.path().trim_end_matches('/'))
}

pub(super) fn client(mut config: Config, user_agent: &str) -> anyhow::Result<Http> {
    config.headers.push((USER_AGENT, HeaderValue::from_str(user_agent)?));
    if config.proxy_url.is_some() {
        tracing::warn!("a proxy is configured, but the API server is always reached directly");
    }
    tls::make_default();
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    tcp.set_connect_timeout(Some(Duration::from_secs(10)));
    tcp.set_keepalive(Some(Duration::from_secs(15)));
    tcp.set_keepalive_interval(Some(Duration::from_secs(5)));
    tcp.set_keepalive_retries(Some(3));
    let http: HttpClient<_, Full<Bytes>> = HttpClient::builder(TokioExecutor::new())
        .pool_timer(TokioTimer::new())
        // Each connection keeps the largest buffer that it ever needed.
        .http1_max_buf_size(32 * 1024)
        .build(config.rustls_https_connector_with_connector(tcp).context("cannot set up TLS to the cluster")?);
    let login = config.auth_layer().map_err(|error| ApiError::from_client(error.into()));
    let service = ServiceBuilder::new()
        .map_response(|reply: Response<Incoming>| reply.map(BodyExt::boxed_unsync))
        .option_layer(login.context("cannot log in to the cluster")?)
        .layer(config.extra_headers_layer()?)
        .map_err(BoxError::from)
        .service(http);
    Ok(Http::new(service))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_root_keeps_a_gateways_path_and_ends_without_a_slash() {
        for (url, expected) in [
            ("https://[::1]:6443", "https://[::1]:6443"),
            ("http://localhost/", "http://localhost"),
            ("https://example.com/clusters/a/?x=1", "https://example.com/clusters/a"),
            ("example.com:6443", "https://example.com:6443"),
        ] {
            assert_eq!(root(&url.parse().unwrap()), expected);
        }
    }
}
