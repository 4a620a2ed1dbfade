//! Rendering is tested from the outside: a spec as a user writes it in, JSON out.

mod children;
mod main_container;
mod properties;
mod refusals;
mod routes;
mod snapshots;

use controller_core::{Failure, Key};
use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::autoscaling::v2::HorizontalPodAutoscaler;
use k8s_openapi::api::core::v1::{ConfigMap, PersistentVolumeClaim, Service};
use serde_json::{Value, json};

use super::route::{self, Network};
use super::server::Inputs;
use super::{Server, StoreIdentity, Switch, Track, autoscaler, deployment, envoy, service};
use crate::api::{NimSpec, ServerSpec, StringMap};
use crate::config::RenderOptions;

/// Every child but the claim and the route.
#[derive(Debug)]
struct Workload {
    config_maps: Vec<ConfigMap>,
    deployments: Vec<Deployment>,
    autoscaler: Option<HorizontalPodAutoscaler>,
    services: Vec<Service>,
}

pub struct Case {
    name: String,
    spec: ServerSpec,
    nim: Option<NimSpec>,
    service_account: Option<&'static str>,
    store: StoreIdentity,
    options: RenderOptions,
    network: StringMap,
    live_host: Option<&'static str>,
}

impl Case {
    /// The server `chat` in the namespace `ml`, running `chat-bot:v1`.
    pub fn new(spec: Value) -> Self {
        let nim = json!({"tag": "chat-bot:v1", "image": "example.com/chat:v1", "imagePullSecrets": [{"name": "pull"}]});
        Self {
            name: "chat".into(),
            spec: serde_json::from_value(spec).unwrap(),
            nim: serde_json::from_value(nim).unwrap(),
            service_account: None,
            store: StoreIdentity::default(),
            options: crate::config::tests::config(&[], &[]).unwrap().render,
            network: [("domain-suffix".into(), "example.com".into())].into(),
            live_host: None,
        }
    }

    /// A server with an image of its own and no CompoundAINim.
    fn generic(spec: Value) -> Self {
        Self::new(spec).with(|case| {
            case.nim = None;
            case.spec.runtime = Some(crate::api::Runtime::Generic);
            let main = case.spec.extra_pod_spec.get_or_insert_default().main_container.get_or_insert_default();
            main.image = "example.com/vllm:1".into();
        })
    }

    fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    fn on(self, switch: Switch) -> Self {
        self.with(|case| case.spec.annotations.extend([(switch.key().into(), "true".into())]))
    }

    fn restricted(self) -> Self {
        self.with(|case| case.options.restricted = true)
    }

    fn privileges_allowed(self) -> Self {
        self.with(|case| case.options.allow_privileged = true)
    }

    fn network(self, key: &str, value: &str) -> Self {
        self.with(|case| case.network.extend([(key.into(), value.into())]))
    }

    pub fn server(&self) -> Result<Server<'_>, Failure> {
        Server::new(Inputs {
            name: &self.name,
            namespace: "ml",
            uid: "uid-1",
            spec: &self.spec,
            nim: self.nim.as_ref(),
            service_account: self.service_account,
            options: &self.options,
        })
        .map(|server| server.with_store(&self.store))
    }

    fn try_workload(&self) -> Result<Workload, Failure> {
        let server = &self.server()?;
        let tracks = server.tracks().iter().copied();
        let services = [Some(Track::Production), Some(Track::Debug), None].map(|track| service::of(server, track));
        Ok(Workload {
            config_maps: tracks
                .clone()
                .filter(|_| !server.is_generic())
                .map(|it| envoy::config_map(server, it))
                .collect(),
            deployments: tracks.map(|track| deployment::deployment(server, track)).collect::<Result<_, _>>()?,
            autoscaler: autoscaler::autoscaler(server),
            services: services.into_iter().flatten().collect(),
        })
    }

    fn try_claim(&self) -> Result<Option<PersistentVolumeClaim>, Failure> {
        super::claim::claim(&self.server()?)
    }

    fn try_route(&self) -> Result<Option<Value>, Failure> {
        let network = Network { key: &Key::new("system", "network"), data: Ok(&self.network) };
        Ok(route::route(&self.server()?, &network, self.live_host)?.map(|route| route.body))
    }

    fn failure(&self) -> Failure {
        self.try_workload().and(self.try_claim()).and(self.try_route()).unwrap_err()
    }

    fn workload(&self) -> Workload {
        self.try_workload().unwrap()
    }

    fn route(&self) -> Value {
        self.try_route().unwrap().unwrap()
    }

    fn deployment(&self) -> Value {
        json!(self.workload().deployments[0])
    }

    fn pod(&self) -> Value {
        self.deployment()["spec"]["template"]["spec"].take()
    }

    fn container(&self, name: &str) -> Value {
        self.pod()["containers"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap().clone()
    }

    fn main(&self) -> Value {
        self.container("main")
    }
}

fn names(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|item| item["name"].as_str().unwrap()).collect()
}
