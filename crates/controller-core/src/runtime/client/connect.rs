//! Finding the cluster and logging in to it.

use std::{env, path::Path};

use anyhow::Context;
use http::{HeaderValue, header::USER_AGENT};
use kube::{
    Config,
    client::ConfigExt,
    config::{KubeConfigOptions, Kubeconfig},
};
use tower::ServiceBuilder;

use crate::{
    ApiError,
    runtime::outbound::{self, HttpClient, Proxy},
    tls,
};

/// `--kubeconfig`, then `KUBECONFIG`, then the pod's service account, then `~/.kube/config`.
pub(super) async fn config(flag: Option<&Path>) -> anyhow::Result<(Config, Option<Proxy>)> {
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
            // A pod can always reach its own API server. A proxy in its environment is meant for other destinations.
            return Ok((
                Config::incluster().context("cannot read the pod's service account; is its token mounted?")?,
                None,
            ));
        }
        None => read(&env::home_dir().unwrap_or_default().join(".kube/config"))
            .context("no cluster is configured: pass --kubeconfig, set KUBECONFIG, or run in a pod")?,
    };
    let proxy = proxy_url(&file).map(Proxy::at).transpose().context("the kubeconfig's proxy-url")?;
    let config = Config::from_custom_kubeconfig(file, &KubeConfigOptions::default()).await;
    let mut config = config.context("cannot use the kubeconfig's current context")?;
    if config.cluster_url.scheme().is_none() {
        config.cluster_url = format!("https://{}", config.cluster_url).parse().context("the kubeconfig's server")?;
    }
    let proxy = if proxy.is_some() { proxy } else { Proxy::from_environment(&config.cluster_url)? };
    Ok((config, proxy))
}

/// [`Config::proxy_url`] does not say whether it came from the file, in which case `NO_PROXY` does not apply.
fn proxy_url(file: &Kubeconfig) -> Option<&str> {
    let context = file.contexts.iter().find(|it| Some(&it.name) == file.current_context.as_ref())?.context.as_ref()?;
    let cluster = file.clusters.iter().find(|it| it.name == context.cluster)?.cluster.as_ref()?;
    cluster.proxy_url.as_deref().filter(|url| !url.is_empty())
}

fn read(path: &Path) -> anyhow::Result<Kubeconfig> {
    // A parse error shows the lines around the fault, which may hold a credential: keep its first line only.
    Kubeconfig::read_from(path).map_err(|error| {
        let cause = error.to_string();
        anyhow::anyhow!("cannot read the kubeconfig {}: {}", path.display(), cause.lines().next().unwrap_or_default())
    })
}

/// kube's default stack has no `TCP_NODELAY`, keep-alive or User-Agent, and repeats creates, so ours is built from its layers.
pub(super) fn client(mut config: Config, proxy: Option<Proxy>, user_agent: &str) -> anyhow::Result<HttpClient> {
    config.headers.push((USER_AGENT, HeaderValue::from_str(user_agent)?));
    tls::make_default();
    let tls =
        config.rustls_client_config().context("cannot use the certificate authority or the client certificate")?;
    let server_name = config.tls_server_name.clone().map(TryInto::try_into).transpose().context("tls-server-name")?;
    let login = config.auth_layer().map_err(|error| ApiError::from_client(error.into()));
    let service = ServiceBuilder::new()
        .layer(config.base_uri_layer())
        .option_layer(login.context("cannot log in to the cluster")?)
        .layer(config.extra_headers_layer()?)
        .service(outbound::client(tls, server_name, proxy));
    Ok(HttpClient::new(service))
}
