//! The smallest operator that uses all of controller-core, so that core can be tested against a real API server apart from
//! any product's rules. A Widget's spec simply lists the children that it wants. This binary is not shipped.

use std::process::ExitCode;
use std::sync::Arc;

use clap::{CommandFactory, FromArgMatches, Parser};
use controller_core::conditions::{Change, Conditions};
use controller_core::flags::{OperatorDefaults, OperatorFlags};
use controller_core::sync::{Child, Children, Policy};
use controller_core::{
    Api, ApiError, Backoff, Cache, Events, Failure, Identity, Key, Kind, Next, Object, Process, Queue, Referenced,
    Watch, finalizers,
};
use serde::Deserialize;
use serde_json::{Value, json};

const NAME: &str = "widget-operator";
const FINALIZER: &str = "test.example.com/widget";
const LABEL: &str = "test.example.com/widget";

const WIDGET: Kind = Kind::new("test.example.com/v1", "Widget", "widgets");
const SECRET: Kind = Kind::new("v1", "Secret", "secrets");
const ROUTE: Kind = Kind::new("gateway.networking.k8s.io/v1", "HTTPRoute", "httproutes");
const CHILDREN: [Kind; 5] = [
    Kind::new("v1", "ConfigMap", "configmaps"),
    Kind::new("v1", "Service", "services"),
    Kind::new("apps/v1", "Deployment", "deployments"),
    SECRET,
    ROUTE,
];

const DEFAULTS: OperatorDefaults =
    OperatorDefaults { name: NAME, version: "1", metrics_address: "0", authenticate_metrics: true, lease_name: NAME };

const POLICY: Policy = Policy {
    owner: WIDGET,
    annotation: "test.example.com/synced",
    keep: &[],
    adopt: |owner, _, live| live["metadata"]["labels"][LABEL] == owner.key.name(),
};

#[derive(Parser)]
struct Flags {
    #[command(flatten)]
    operator: OperatorFlags,
}

#[derive(Deserialize)]
struct Widget {
    spec: Spec,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    /// Each has a `kind` and takes the Widget's name.
    children: Vec<Value>,
    /// A Secret that must exist.
    secret: Option<String>,
    panic: bool,
}

struct Context {
    api: Api,
    widgets: Cache<Object>,
    secrets: Referenced,
    children: Children,
    events: Events,
}

fn main() -> ExitCode {
    Process::main(1, async {
        let flags = Flags::from_arg_matches(&DEFAULTS.apply(Flags::command()).get_matches())?;
        let process = Process::start(flags.operator.settings(&DEFAULTS)).await?;
        let queue = Queue::new(&process, "widget", Backoff::seconds(1, 60));
        let (on_widget, on_secret) = (queue.clone(), queue.clone());
        let watches = CHILDREN.map(|kind| {
            let watch = Watch::new(kind).labels(LABEL);
            if kind == ROUTE { watch.optional() } else { watch }
        });
        let context = Arc::new(Context {
            api: process.api().clone(),
            widgets: Cache::start(&process, Watch::new(WIDGET), move |key, _, _| on_widget.push(key.clone())),
            secrets: Referenced::start(&process, Watch::new(SECRET), move |key| on_secret.push(key.clone())),
            children: Children::start(&process, POLICY, watches, &queue),
            events: Events::new(process.api(), NAME),
        });
        let pass = |key, _| {
            let context = context.clone();
            async move { context.reconcile(&key).await.unwrap_or_else(Next::from) }
        };
        process.run(queue.run(4, pass)).await
    })
}

impl Context {
    async fn reconcile(&self, key: &Key) -> Result<Next, ApiError> {
        let Some(mut widget) = self.widgets.get(key) else {
            self.secrets.refer(key, []);
            self.children.forget(key);
            return Ok(Next::Done);
        };
        if widget.meta.deleting {
            finalizers::remove(&self.api, WIDGET, &widget, FINALIZER).await?.inspect(|last| self.widgets.record(last));
            return Ok(Next::Done);
        }
        if let Some(updated) = finalizers::add(&self.api, WIDGET, &widget, FINALIZER).await? {
            self.widgets.record(&updated);
            widget = Arc::new(updated);
        }

        let owner = Identity::new(WIDGET, &widget.meta);
        let failure = self.sync(&owner, &widget).await.err();
        let (reason, message) = failure.as_ref().map_or(("Synced", ""), |failure| (failure.reason, &failure.message));
        let mut conditions = Conditions::read(&widget.field("status"), widget.meta.generation);
        let change = conditions.set("Ready", failure.is_none(), reason, message);
        if let Some(updated) =
            self.api.update_status(WIDGET, &widget, &json!({"conditions": conditions.into_vec()})).await?
        {
            self.widgets.record(&updated);
        }
        if change != Change::None && failure.is_some() {
            self.events.warning(&owner, reason, message).await;
        }
        Ok(failure.map_or(Next::Done, |failure| failure.recovery.into()))
    }

    async fn sync(&self, owner: &Identity, widget: &Object) -> Result<(), Failure> {
        let Widget { spec } = widget.decode().map_err(|error| Failure::invalid("InvalidSpec", error))?;
        assert!(!spec.panic, "the spec asked for a panic");

        let secret = spec.secret.map(|name| owner.key.sibling(&name));
        self.secrets.refer(&owner.key, secret.clone());
        if let Some(key) = secret {
            let found = self.secrets.get(&key).await.map_err(|error| Failure::retry("SecretUnreadable", error))?;
            found.ok_or_else(|| Failure::waiting("SecretMissing", format!("there is no Secret {key}")))?;
        }

        let name = owner.key.name();
        for kind in CHILDREN {
            let result = match spec.children.iter().find(|child| child["kind"] == kind.name).cloned() {
                Some(mut body) => {
                    body["metadata"]["name"] = json!(name);
                    body["metadata"]["labels"][LABEL] = json!(name);
                    self.children.apply(owner, &Child::of_kind(kind, &body)).await.map(drop)
                }
                None => self.children.remove(owner, kind, name).await.map(drop),
            };
            result.map_err(|error| error.failure("ChildFailed"))?;
        }
        Ok(())
    }
}
