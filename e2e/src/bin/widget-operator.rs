//! The smallest operator that uses all of controller-core, so that core can be tested against a real API server apart from
//! any product's rules. A Widget's spec simply lists the children that it wants. This binary is not shipped.

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};
use controller_core::conditions::{Change, Conditions};
use controller_core::flags::{OperatorDefaults, OperatorFlags};
use controller_core::operator::{ChildSpec, Driver, Event, Operator, Report, Resource, Wanted};
use controller_core::sync::Child;
use controller_core::{Failure, Identity, Kind, Process};
use serde::Deserialize;
use serde_json::{Value, json};

const NAME: &str = "widget-operator";
const DEFAULTS: OperatorDefaults =
    OperatorDefaults { name: NAME, version: "1", metrics_address: "0", authenticate_metrics: true, lease_name: NAME };

const CONFIG_MAP: Kind = Kind::new("v1", "ConfigMap", "configmaps");
const SERVICE: Kind = Kind::new("v1", "Service", "services");
const DEPLOYMENT: Kind = Kind::new("apps/v1", "Deployment", "deployments");
const SECRET: Kind = Kind::new("v1", "Secret", "secrets");
const ROUTE: Kind = Kind::new("gateway.networking.k8s.io/v1", "HTTPRoute", "httproutes");

#[derive(Parser)]
struct Flags {
    #[command(flatten)]
    operator: OperatorFlags,
}

#[derive(Deserialize)]
struct Widget {
    metadata: Metadata,
    spec: Spec,
}

#[derive(Deserialize)]
struct Metadata {
    name: String,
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

impl Widget {
    fn child(&self, kind: Kind) -> Result<Wanted, Failure> {
        let child = self.spec.children.iter().find(|child| child["kind"] == kind.name).cloned().map(|mut body| {
            body["metadata"]["labels"][WidgetOperator::LABEL] = json!(self.metadata.name);
            Child::of_kind(kind, &body)
        });
        Ok(child.into())
    }
}

struct WidgetOperator;

impl Operator for WidgetOperator {
    type Inputs = Widget;

    const KIND: Kind = Kind::new("test.example.com/v1", "Widget", "widgets");
    const COMPONENT: &str = NAME;
    const LABEL: &str = "test.example.com/widget";
    const ANNOTATION: &str = "test.example.com/synced";
    const PAUSE_ANNOTATION: &str = "test.example.com/paused";
    const REFERENCED: &[Kind] = &[SECRET];
    const FINALIZER: Option<&str> = Some("test.example.com/widget");
    const CHILDREN: &[ChildSpec<Widget>] = &[
        ChildSpec::new(CONFIG_MAP, |it, _| it.child(CONFIG_MAP)),
        ChildSpec::new(SERVICE, |it, _| it.child(SERVICE)),
        ChildSpec::new(DEPLOYMENT, |it, _| it.child(DEPLOYMENT)),
        ChildSpec::new(SECRET, |it, _| it.child(SECRET)),
        ChildSpec::<Widget>::new(ROUTE, |it, _| it.child(ROUTE)).optional(),
    ];

    async fn inputs(&self, resource: &Resource<'_>) -> Result<Widget, Failure> {
        let widget: Widget = resource.object.decode().map_err(|error| Failure::invalid("InvalidSpec", error))?;
        assert!(!widget.spec.panic, "the spec asked for a panic");
        let names = Vec::from_iter(widget.spec.secret.as_deref().map(|name| (SECRET, name)));
        let found =
            resource.referenced(&names).await.map_err(|(.., error)| Failure::retry("SecretUnreadable", error))?;
        if let (Some(name), []) = (&widget.spec.secret, found.as_slice()) {
            let key = resource.identity.key.sibling(name);
            return Err(Failure::waiting("SecretMissing", format!("there is no Secret {key}")));
        }
        Ok(widget)
    }

    fn status(&self, resource: &Resource, _: Option<&Widget>, failure: Option<&Failure>) -> Report {
        let (reason, message) = failure.map_or(("Synced", ""), |failure| (failure.reason, &failure.message));
        let mut conditions = Conditions::read(&resource.object.field("status"), resource.object.meta.generation);
        let is_news = conditions.set("Ready", failure.is_none(), reason, message) != Change::None && failure.is_some();
        let event = is_news.then(|| Event { is_warning: true, reason: reason.into(), message: message.into() });
        Report { status: json!({"conditions": conditions.into_vec()}), event }
    }

    fn owns(owner: &Identity, _: Kind, live: &Value) -> bool {
        live["metadata"]["labels"][Self::LABEL] == owner.key.name()
    }
}

fn main() -> ExitCode {
    Process::main(1, async {
        let flags = Flags::from_arg_matches(&DEFAULTS.apply(Flags::command()).get_matches())?;
        let process = Process::start(flags.operator.settings(&DEFAULTS)).await?;
        process.run(Driver::start(&process, &flags.operator.shard, |_| WidgetOperator).run()).await
    })
}
