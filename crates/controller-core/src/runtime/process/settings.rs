//! What each binary's own flags fill in.

use std::{path::PathBuf, time::Duration};

use tracing::Level;

use crate::Rate;

#[derive(Clone, Debug)]
pub struct Settings {
    /// The binary's name: also its User-Agent and field manager.
    pub name: &'static str,
    pub version: &'static str,
    pub kubeconfig: Option<PathBuf>,
    pub rate: Rate,
    pub log: Log,
    /// Where `/healthz` and `/readyz` listen: `host:port` or `:port`. Empty or `0` turns them off.
    pub health_address: String,
    pub metrics: MetricsEndpoint,
    /// `None` runs without leader election.
    pub lease: Option<Lease>,
}

#[derive(Clone, Copy, Debug)]
pub struct Log {
    pub level: Level,
    pub json: bool,
}

#[derive(Clone, Debug)]
pub struct MetricsEndpoint {
    /// In the format of [`Settings::health_address`]. The two may be the same.
    pub address: String,
    /// An empty path turns the metrics off.
    pub path: String,
    /// Serve TLS, with a certificate made at start-up.
    pub tls: bool,
    /// Ask for a bearer token that may `get` the path.
    pub authenticate: bool,
}

impl MetricsEndpoint {
    /// `/metrics` over plain HTTP, open to all.
    pub fn plain(address: impl Into<String>) -> Self {
        Self { address: address.into(), path: "/metrics".into(), tls: false, authenticate: false }
    }
}

#[derive(Clone, Debug)]
pub struct Lease {
    pub name: String,
    /// `None` means the controller's own namespace.
    pub namespace: Option<String>,
    /// The first part of `holderIdentity`; `None` means the host's name.
    pub holder: Option<String>,
    /// What stands between that part and a random UUID.
    pub separator: char,
    pub duration: Duration,
    pub renew_deadline: Duration,
    pub retry_period: Duration,
}

impl Lease {
    /// With client-go's usual 15, 10 and 2 seconds.
    pub fn named(name: impl Into<String>) -> Self {
        let [duration, renew_deadline, retry_period] = [15, 10, 2].map(Duration::from_secs);
        Self {
            name: name.into(),
            namespace: None,
            holder: None,
            separator: '_',
            duration,
            renew_deadline,
            retry_period,
        }
    }
}
