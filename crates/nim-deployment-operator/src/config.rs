//! Flags and environment variables, spelt as NVIDIA's operator spells them.

use anyhow::{Result, ensure};
use clap::Parser;
use controller_core::flags::{OperatorDefaults, OperatorFlags, Shard};
use controller_core::text::{is_dns_label, is_dns_subdomain};
use controller_core::{Key, Settings};

pub const NAME: &str = env!("CARGO_PKG_NAME");

pub const DEFAULTS: OperatorDefaults = OperatorDefaults {
    name: NAME,
    version: env!("CARGO_PKG_VERSION"),
    metrics_address: ":8080",
    authenticate_metrics: false,
    lease_name: NAME,
};

const ENVIRONMENT: &str = "\
Environment (empty is unset; a switch is on when \"true\"):
  SYSTEM_NAMESPACE                    Holds the network ConfigMap [default: yatai-deployment]
  MAGIC_DNS                           Domain that follows a discovered address [default: sslip.io]
  ALLOW_PRIVILEGED_WORKLOADS          Allow privileged containers, host namespaces and hostPath volumes
  ENABLE_RESTRICTED_SECURITY_CONTEXT  Run servers and sidecars as non-root, without capabilities
  INTERNAL_IMAGES_METRICS_TRANSFORMER, INTERNAL_IMAGES_PROXY, INTERNAL_IMAGES_MONITOR_EXPORTER,
  INTERNAL_IMAGES_DEBUGGER            Images of the sidecars
  YATAI_ENDPOINT, YATAI_CLUSTER_NAME  The optional store [default: from Secret yatai-common-env]
  YATAI_API_TOKEN                     Its token [default: from Secret compoundai-deployment-env]
  YATAI_TLS_INSECURE                  Do not check its certificate
  YATAI_SYSTEM_NAMESPACE              Holds Yatai's shared Secrets [default: yatai-system]
  YATAI_DEPLOYMENT_NAMESPACE          Holds the token's Secret [default: yatai-deployment]
  BENTO_DEPLOYMENT_NAMESPACES         Where to delete abandoned runner Services (commas)
  DISABLE_YATAI_COMPONENT_REGISTRATION, DISABLE_CLEANUP_ABANDONED_RUNNER_SERVICES
                                      Switch those two chores off";

/// Runs an inference server for each CompoundAINimDeployment. With no command it runs the operator.
#[derive(Parser)]
#[command(name = NAME, version, after_help = ENVIRONMENT, args_override_self = true)]
pub struct Flags {
    /// Serve only this namespace [default: every namespace without "ephemeral" in its name]
    #[arg(long = "restrictedNamespace", global = true, value_name = "NAMESPACE")]
    restricted_namespace: Option<String>,
    /// Given to every server as NATS_SERVER
    #[arg(long = "natsAddr", global = true, value_name = "ADDRESS")]
    nats_address: Option<String>,
    /// Given to every server as ETCD_ENDPOINTS
    #[arg(long = "etcdAddr", global = true, value_name = "ADDRESS")]
    etcd_address: Option<String>,
    #[command(flatten)]
    pub operator: OperatorFlags,
}

impl Flags {
    pub fn settings(&self) -> Settings {
        self.operator.settings(&DEFAULTS)
    }

    pub fn config(&self) -> Result<Config> {
        Config::new(self, |name| std::env::var(name).ok())
    }
}

pub struct Config {
    pub scope: Shard,
    /// The ConfigMap with the cluster's routing settings.
    pub network: Key,
    pub magic_dns: String,
    pub register: bool,
    pub clean_up_runners: bool,
    pub render: RenderOptions,
    pub yatai: YataiOptions,
}

/// What shapes every server's children.
#[derive(Clone)]
pub struct RenderOptions {
    pub nats_address: Option<String>,
    pub etcd_address: Option<String>,
    pub restricted: bool,
    pub allow_privileged: bool,
    pub images: Images,
}

#[derive(Clone)]
pub struct Images {
    pub metrics_transformer: String,
    pub proxy: String,
    pub monitor_exporter: String,
    pub debugger: String,
}

/// What is `None` here is looked up in Secrets. No `Debug`, because of the token.
#[derive(Clone)]
pub struct YataiOptions {
    pub system_namespace: String,
    pub endpoint: Option<String>,
    pub cluster: Option<String>,
    pub token: Option<String>,
    pub component_namespace: Option<String>,
    pub runner_namespaces: Option<String>,
    pub tls_insecure: bool,
}

impl Config {
    pub fn new(flags: &Flags, environment: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let given = |value: Option<String>| value.filter(|value| !value.is_empty());
        let variable = |name: &str| given(environment(name));
        let or = |name: &str, default: &str| variable(name).unwrap_or_else(|| default.into());
        let is_on = |name: &str| variable(name).is_some_and(|value| value == "true");

        // The Lease is named after the flags' own shard, so that --restrictedNamespace keeps the predecessor's name.
        let mut scope = flags.operator.shard.clone();
        scope.namespaces.retain(|namespace| !namespace.is_empty());
        if let Some(namespace) = given(flags.restricted_namespace.clone()) {
            let agree = scope.namespaces.iter().all(|other| *other == namespace);
            ensure!(agree, "--restrictedNamespace and --watch-namespace disagree: give only one of them");
            scope.namespaces = vec![namespace];
        }
        let (system_namespace, magic_dns) = (or("SYSTEM_NAMESPACE", "yatai-deployment"), or("MAGIC_DNS", "sslip.io"));
        for namespace in scope.namespaces.iter().chain([&system_namespace]) {
            let sources = "--restrictedNamespace, --watch-namespace and SYSTEM_NAMESPACE";
            ensure!(is_dns_label(namespace), "{namespace:?} cannot be a namespace: check {sources}");
        }
        ensure!(is_dns_subdomain(&magic_dns), "MAGIC_DNS: {magic_dns:?} is not a lower-case DNS name");

        let image = |name: &str, default: &str| or(name, &format!("quay.io/bentoml/{default}"));
        Ok(Self {
            scope,
            network: Key::new(&system_namespace, "network"),
            magic_dns,
            register: !is_on("DISABLE_YATAI_COMPONENT_REGISTRATION"),
            clean_up_runners: !is_on("DISABLE_CLEANUP_ABANDONED_RUNNER_SERVICES"),
            render: RenderOptions {
                nats_address: given(flags.nats_address.clone()),
                etcd_address: given(flags.etcd_address.clone()),
                restricted: is_on("ENABLE_RESTRICTED_SECURITY_CONTEXT"),
                allow_privileged: is_on("ALLOW_PRIVILEGED_WORKLOADS"),
                images: Images {
                    metrics_transformer: image(
                        "INTERNAL_IMAGES_METRICS_TRANSFORMER",
                        "yatai-bento-metrics-transformer:0.0.3",
                    ),
                    proxy: image("INTERNAL_IMAGES_PROXY", "bentoml-proxy:0.0.1"),
                    monitor_exporter: image("INTERNAL_IMAGES_MONITOR_EXPORTER", "bentoml-monitor-exporter:0.0.3"),
                    debugger: image("INTERNAL_IMAGES_DEBUGGER", "bento-debugger:0.0.8"),
                },
            },
            yatai: YataiOptions {
                system_namespace: or("YATAI_SYSTEM_NAMESPACE", "yatai-system"),
                endpoint: variable("YATAI_ENDPOINT"),
                cluster: variable("YATAI_CLUSTER_NAME"),
                token: variable("YATAI_API_TOKEN").map(|token| token.trim().into()),
                component_namespace: variable("YATAI_DEPLOYMENT_NAMESPACE"),
                runner_namespaces: variable("BENTO_DEPLOYMENT_NAMESPACES"),
                tls_insecure: is_on("YATAI_TLS_INSECURE"),
            },
        })
    }

    pub fn serves(&self, namespace: &str) -> bool {
        match self.scope.namespaces.as_slice() {
            [] => !namespace.contains("ephemeral"),
            named => named.iter().any(|it| it == namespace),
        }
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    fn flags(args: &[&str]) -> Flags {
        Flags::try_parse_from([NAME].iter().chain(args)).unwrap()
    }

    pub fn config(args: &[&str], variables: &[(&str, &str)]) -> Result<Config> {
        Config::new(&flags(args), |name| {
            variables.iter().find(|(it, _)| *it == name).map(|(_, value)| value.to_string())
        })
    }

    #[test]
    fn upstreams_arguments_are_read_in_both_spellings_and_keep_its_lease() {
        let args = [
            "--natsAddr=nats://n:4222",
            "--etcdAddr",
            "e:2379",
            "--restrictedNamespace=ml",
            "--leader-elect",
            "--leader-election-id=theirs.nvidia.com",
            "--enable-http2=false",
            "--zap-devel",
        ];
        let RenderOptions { nats_address, etcd_address, .. } = config(&args, &[]).unwrap().render;
        assert_eq!([nats_address.unwrap(), etcd_address.unwrap()], ["nats://n:4222", "e:2379"]);
        assert_eq!(flags(&args).settings().lease.unwrap().name, "theirs.nvidia.com");
        assert_eq!(flags(&["--leader-elect"]).settings().lease.unwrap().name, "nim-deployment-operator");
    }

    #[test]
    fn empty_is_unset_and_only_true_is_on() {
        let variables = [
            ("SYSTEM_NAMESPACE", ""),
            ("ALLOW_PRIVILEGED_WORKLOADS", "1"),
            ("INTERNAL_IMAGES_PROXY", "mine"),
            ("YATAI_ENDPOINT", ""),
        ];
        let config = config(&["--natsAddr=", "--restrictedNamespace="], &variables).unwrap();
        assert_eq!((config.network.namespace(), config.render.images.proxy.as_str()), ("yatai-deployment", "mine"));
        assert!(
            !config.render.allow_privileged && config.render.nats_address.is_none() && config.yatai.endpoint.is_none()
        );
        assert!(config.scope.namespaces.is_empty());
    }

    #[test]
    fn ephemeral_namespaces_are_served_only_when_named() {
        let served = |args| ["ml", "my-ephemeral-1"].map(|namespace| config(args, &[]).unwrap().serves(namespace));
        assert_eq!(served(&[]), [true, false]);
        assert_eq!(served(&["--restrictedNamespace=my-ephemeral-1"]), [false, true]);
        assert_eq!(served(&["--watch-namespace=ml,my-ephemeral-1"]), [true, true]);
    }

    #[test]
    fn contradictory_or_impossible_settings_are_refused() {
        let error = |args, variables| config(args, variables).err().unwrap().to_string();
        assert!(error(&["--restrictedNamespace=a", "--watch-namespace=b"], &[]).contains("disagree"));
        assert!(error(&[], &[("SYSTEM_NAMESPACE", "a/b")]).contains("a/b"));
        assert!(error(&[], &[("MAGIC_DNS", "https://nip.io")]).contains("MAGIC_DNS"));
    }
}
