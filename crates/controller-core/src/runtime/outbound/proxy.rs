//! Which proxy a server is reached through, by the rules that kubectl follows.
//!
//! kube's own choice differs from those: it refuses a `NO_PROXY` with a trailing comma, lets that variable overrule a
//! kubeconfig's `proxy-url`, and sends loopback addresses to the proxy.

use std::net::IpAddr;

use anyhow::Context;
use http::Uri;
use hyper_util::client::proxy::matcher::{Intercept, Matcher};

use super::is_plain_http;

/// An HTTP, HTTPS or SOCKS5 proxy. Its `Debug` text leaves out the password.
#[derive(Clone, Debug)]
pub struct Proxy(pub(super) Intercept);

impl Proxy {
    /// The error does not quote `url`, which may hold a password.
    pub(crate) fn at(url: &str) -> anyhow::Result<Self> {
        let found = Matcher::builder().all(url).build().intercept(&Uri::from_static("https://any"));
        let supported = found.filter(|proxy| !matches!(proxy.uri().scheme_str(), Some("socks4" | "socks4a")));
        supported.map(Self).context("not the URL of an http, https or socks5 proxy")
    }

    /// The proxy that `HTTPS_PROXY` or `HTTP_PROXY` names for this server, unless `NO_PROXY` exempts it.
    pub fn from_environment(server: &Uri) -> anyhow::Result<Option<Self>> {
        Self::from_variables(server, |name| std::env::var(name).ok())
    }

    fn from_variables(server: &Uri, lookup: impl Fn(&str) -> Option<String>) -> anyhow::Result<Option<Self>> {
        let variable =
            |name: &str| [name, &name.to_lowercase()].into_iter().filter_map(&lookup).find(|it| !it.is_empty());
        let name = if is_plain_http(server) { "HTTP_PROXY" } else { "HTTPS_PROXY" };
        let url = variable(name).filter(|_| !is_exempt(server, &variable("NO_PROXY").unwrap_or_default()));
        url.map(|url| Self::at(&url).context(name)).transpose()
    }

    pub(super) fn is_socks(&self) -> bool {
        matches!(self.0.uri().scheme_str(), Some("socks5" | "socks5h"))
    }

    /// Plain HTTP requests are handed to the proxy as they are, since most proxies only open tunnels to port 443.
    pub(super) fn forwards(&self, server: &Uri) -> bool {
        is_plain_http(server) && !self.is_socks()
    }
}

fn is_exempt(server: &Uri, no_proxy: &str) -> bool {
    let host = server.host().unwrap_or_default().trim_matches(['[', ']']);
    // Go also takes `*.example.com` and `example.com:443`, which the matcher does not.
    let port = format!(":{}", server.port_u16().unwrap_or(if is_plain_http(server) { 80 } else { 443 }));
    let entries = no_proxy.split(',').map(|entry| entry.trim().trim_end_matches(&port).trim_matches(['*', '[', ']']));
    let matcher = Matcher::builder().all("proxy").no(entries.collect::<Vec<_>>().join(",")).build();
    host == "localhost"
        || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
        || no_proxy.split(',').any(|entry| entry.trim() == "*")
        || matcher.intercept(server).is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(server: &str, variables: &[(&str, &str)]) -> anyhow::Result<Option<String>> {
        let lookup = |name: &str| variables.iter().find(|(it, _)| *it == name).map(|(_, value)| value.to_string());
        Ok(Proxy::from_variables(&server.parse()?, lookup)?.map(|proxy| proxy.0.uri().to_string()))
    }

    #[test]
    fn the_variable_follows_the_scheme_in_either_case() {
        let variables = [("HTTPS_PROXY", ""), ("https_proxy", "me:hunter2@a:3128"), ("HTTP_PROXY", "socks5://b:1080")];
        assert_eq!(chosen("https://api.example", &variables).unwrap().unwrap(), "http://a:3128/");
        assert_eq!(chosen("http://api.example", &variables).unwrap().unwrap(), "socks5://b:1080/");
        assert_eq!(chosen("https://api.example", &[("HTTP_PROXY", "a"), ("ALL_PROXY", "a")]).unwrap(), None);
    }

    #[test]
    fn no_proxy_is_read_as_go_reads_it() {
        let is_direct = |server, list| chosen(server, &[("HTTPS_PROXY", "a"), ("NO_PROXY", list)]).unwrap().is_none();
        for list in ["*", "x, example,", ".example", "*.example", "API.example", "api.example:443"] {
            assert!(is_direct("https://api.example", list), "{list}");
        }
        for list in ["", ",", "ample", "api.example:6443", "a"] {
            assert!(!is_direct("https://api.example", list), "{list}");
        }
        assert!(["*", "192.0.2.0/24", "192.0.2.1:6443"].iter().all(|list| is_direct("https://192.0.2.1:6443", list)));
        assert!(
            is_direct("https://[2001:db8::1]", "[2001:db8::1]:443") && !is_direct("https://192.0.2.1", "192.0.2.2")
        );
        assert!(["https://localhost", "https://127.0.0.2", "https://[::1]:6443"].iter().all(|url| is_direct(url, "")));
    }

    #[test]
    fn a_bad_url_is_refused_without_quoting_it() {
        for url in ["ftp://me:hunter2@a", "socks4://me:hunter2@a", "http://me:hunter2 @a"] {
            let error = chosen("https://api.example", &[("HTTPS_PROXY", url)]).unwrap_err();
            assert_eq!(format!("{error:#}"), "HTTPS_PROXY: not the URL of an http, https or socks5 proxy");
        }
    }
}
