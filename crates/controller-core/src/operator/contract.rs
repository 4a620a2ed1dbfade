//! What an operator has to say, and the rendering of its children without a cluster.

use std::sync::Arc;

use serde_json::Value;

use super::{
    children::{ChildSpec, Rendering, Wanted},
    context::Resource,
    failure::Failure,
    sync::{Cause, Child, Rules, SyncError, VOLUME_CLAIM},
};
use crate::{Backoff, Identity, Key, Kind, Object, Worker};

/// An operator says which inputs a resource refers to, which children it wants, and what its status is.
/// The [`Driver`](super::Driver) does the rest.
///
/// This whole operator keeps a ConfigMap for each `Greeting`:
///
/// ```no_run
/// use std::process::ExitCode;
///
/// use controller_core::conditions::Conditions;
/// use controller_core::operator::{ChildSpec, Driver, Live, Operator, Report, Resource, Wanted};
/// use controller_core::{Failure, Kind, Process, Settings, flags::Shard, sync::Child};
/// use k8s_openapi::api::core::v1::ConfigMap;
/// use serde_json::json;
///
/// const CONFIG_MAP: Kind = Kind::of::<ConfigMap>();
///
/// #[derive(serde::Deserialize)]
/// struct Greeting {
///     metadata: kube::api::ObjectMeta,
///     spec: Spec,
/// }
///
/// #[derive(serde::Deserialize)]
/// struct Spec {
///     text: String,
/// }
///
/// fn config_map(greeting: &Greeting, _: &Live) -> Result<Wanted, Failure> {
///     let metadata = json!({"labels": {Greeter::LABEL: greeting.metadata.name}});
///     Ok(Child::of_kind(CONFIG_MAP, &json!({"metadata": metadata, "data": {"text": greeting.spec.text}})).into())
/// }
///
/// struct Greeter;
///
/// impl Operator for Greeter {
///     type Inputs = Greeting;
///
///     const KIND: Kind = Kind::new("example.com/v1", "Greeting", "greetings");
///     const COMPONENT: &str = "greeter";
///     const LABEL: &str = "example.com/greeting";
///     const ANNOTATION: &str = "example.com/applied";
///     const PAUSE_ANNOTATION: &str = "example.com/paused";
///     const CHILDREN: &[ChildSpec<Greeting>] = &[ChildSpec::new(CONFIG_MAP, config_map)];
///
///     async fn inputs(&self, resource: &Resource<'_>) -> Result<Greeting, Failure> {
///         resource.object.decode().map_err(|error| Failure::invalid("InvalidSpec", error))
///     }
///
///     fn status(&self, resource: &Resource, _: Option<&Greeting>, failure: Option<&Failure>) -> Report {
///         let mut conditions = Conditions::read(&resource.object.field("status"), resource.object.meta.generation);
///         let (reason, message) = failure.map_or(("Synced", ""), |failure| (failure.reason, &failure.message));
///         conditions.set("Ready", failure.is_none(), reason, message);
///         Report { status: json!({"conditions": conditions.into_vec()}), event: None }
///     }
/// }
///
/// async fn run(settings: Settings) -> anyhow::Result<ExitCode> {
///     let process = Process::start(settings).await?;
///     let driver = Driver::start(&process, &Shard::default(), |_| Greeter);
///     process.run(driver.run()).await
/// }
/// ```
pub trait Operator: Send + Sync + 'static {
    /// All that the children of one resource are rendered from.
    type Inputs: Send + Sync + 'static;

    /// The kind of the resources. In lower case it is the `controller` label of the metrics.
    const KIND: Kind;
    /// The source of the Events.
    const COMPONENT: &str;
    /// The label that every child must be rendered with. Its value is the resource's name.
    const LABEL: &str;
    /// The driver's bookkeeping annotation on each child.
    const ANNOTATION: &str;
    /// The annotation with which a user pauses one resource.
    const PAUSE_ANNOTATION: &str;
    /// Every child that a resource can have. The controller, `render` and `plan` all read this list.
    const CHILDREN: &[ChildSpec<Self::Inputs>];

    /// The label selector of the children's watches.
    const SELECTOR: &str = Self::LABEL;
    /// The same for the PersistentVolumeClaims that the operator, or its predecessor, has created.
    const VOLUME_CLAIM_SELECTOR: &str = Self::SELECTOR;
    /// The kinds that [`Resource::referenced`] can read. They are watched by metadata only.
    const REFERENCED: &[Kind] = &[];
    /// With one, a claim that is to be kept is released even if the operator was down when the resource was deleted.
    const FINALIZER: Option<&str> = None;
    /// Labels and annotations of our predecessor's that are neither set nor removed.
    const KEEP: &[&str] = &[];
    const BACKOFF: Backoff = Backoff::seconds(1, 60);
    /// Whether a fault of the spec that one child finds leaves all the children as they are.
    const INVALID_SPEC_STOPS_ALL: bool = false;
    /// Whether each write to a child is worth an Event.
    const CHILD_EVENTS: bool = false;

    /// After a failure here, no child is written or deleted.
    fn inputs(&self, resource: &Resource<'_>) -> impl Future<Output = Result<Self::Inputs, Failure>> + Send;

    /// Called once for each reconcile, after the children. `inputs` is absent if they could not be read.
    fn status(&self, resource: &Resource, inputs: Option<&Self::Inputs>, failure: Option<&Failure>) -> Report;

    /// The claim that the resource names. Decode nothing else here: a claim must be released even from a broken spec.
    fn volume_claim(_: &Object) -> Option<VolumeClaim> {
        None
    }

    /// The condition's reason for a child that cannot be synced.
    fn reason(_: &Cause) -> &'static str {
        "ChildFailed"
    }

    /// Whether an ownerless object with a child's name counts as that child: adopted if wanted, and deleted if not.
    fn owns(_owner: &Identity, _: Kind, _live: &Value) -> bool {
        false
    }

    /// Whether an ownerless object with a child's name and our bookkeeping annotation, as a restore from a backup leaves
    /// it, was made for this resource. It is adopted if wanted, and otherwise left alone.
    fn was_made_for(owner: &Identity, _: Kind, live: &Value) -> bool {
        live["metadata"]["labels"][Self::LABEL] == owner.key.name()
    }

    /// Whether the resource has a child of this name that our predecessor left without labels, which no watch of the
    /// driver's shows.
    fn has_unlabelled_child(&self, _owner: &Identity, _: Kind, _name: &str) -> bool {
        false
    }

    /// Completes the inputs just before a child of this kind is created, and says whether it changed them.
    fn before_create(
        &self,
        _: Kind,
        _: &Resource<'_>,
        _: &mut Self::Inputs,
        _: &mut Worker,
    ) -> impl Future<Output = bool> + Send {
        async { false }
    }

    /// A resource that is not served is ignored.
    fn serves(&self, _: &Key) -> bool {
        true
    }

    /// Drops what the operator keeps for a resource that is gone, going, paused or another shard's.
    fn forget(&self, _: &Key) {}
}

/// The PersistentVolumeClaim that a resource names.
pub struct VolumeClaim {
    pub name: String,
    /// The spec asks us to create it, so that it goes with the resource. Any other claim of the resource is released.
    pub create: bool,
}

pub struct Report {
    /// Written if it differs from the stored one.
    pub status: Value,
    /// Published once that status is stored.
    pub event: Option<Event>,
}

pub struct Event {
    pub is_warning: bool,
    pub reason: String,
    pub message: String,
}

/// The children of a new resource, in the order of the list. `exists` is asked about the claim that it names.
pub fn render<O: Operator>(
    resource: &Object,
    inputs: &O::Inputs,
    exists: impl Fn(&str) -> bool,
) -> Result<Vec<Child>, Failure> {
    let missing_claim = O::volume_claim(resource).filter(|claim| !exists(&claim.name));
    let mut children: Vec<Child> = Vec::new();
    for spec in O::CHILDREN {
        let Some(name) = child_name(spec, &resource.meta.key, missing_claim.as_ref()) else { continue };
        let find = |kind: Kind, name: &str| {
            let child = children.iter().find(|child| child.kind == kind && child.name() == name)?;
            Object::parse(&child.body.to_string()).ok().map(Arc::new)
        };
        let Wanted::Present(child) = Rendering::new(spec, &name, inputs, None, &find).wanted? else { continue };
        // A claim is only ever created, so it may have any field.
        if let (Err(message), false) = (Rules::of(spec.kind.name).check(&child.body), spec.kind == VOLUME_CLAIM) {
            let key = resource.meta.key.sibling(&name);
            return Err(failure::<O>(spec, SyncError { kind: spec.kind, key, cause: Cause::invalid(message) }));
        }
        children.push(child);
    }
    Ok(children)
}

/// `None` for the claim of a resource that names none.
pub(super) fn child_name<I>(spec: &ChildSpec<I>, resource: &Key, claim: Option<&VolumeClaim>) -> Option<String> {
    match spec.kind {
        VOLUME_CLAIM => claim.map(|claim| claim.name.clone()),
        _ => Some([resource.name(), spec.suffix].concat()),
    }
}

pub(super) fn failure<O: Operator>(spec: &ChildSpec<O::Inputs>, error: SyncError) -> Failure {
    error.failure(spec.reason.unwrap_or_else(|| O::reason(&error.cause)))
}
