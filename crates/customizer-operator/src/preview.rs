//! The `render` subcommand: the inputs of a reconcile, taken from files in place of a cluster.

use controller_core::{Failure, Identity, Kind, Object, manifests, operator, sync::Child};
use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

use crate::{
    api,
    config::Flags,
    reconcile::CustomizerOperator,
    render::{Customizer, Inputs, Sources, claim},
};

/// Users keep the output in Git, so its order stays. Any other kind comes last.
const ORDER: &str = "ServiceAccount Role RoleBinding Service ConfigMap Secret PersistentVolumeClaim Deployment Ingress \
                     HTTPRoute HorizontalPodAutoscaler";

pub fn render(flags: &Flags, args: &manifests::Args) -> anyhow::Result<()> {
    let children = |object: &Value, input: &manifests::Input| {
        let object = Object::parse(&object.to_string())?;
        let owner = Identity::new(api::KIND, &object.meta);
        let find = |kind: Kind, name: &str| input.get(kind.name, owner.key.namespace(), name);
        Ok(children(&object, &flags.operator_version, &find)?.into_iter().map(|child| child.owned_by(&owner)).collect())
    };
    let crds = api::crds();
    manifests::render(
        args,
        &manifests::Controller { crds: &crds, kind: api::KIND.name, rules: api::RULES, children: &children },
    )
}

/// `find` gives an object of the resource's namespace.
pub fn children<'a>(
    object: &Object,
    version: &str,
    find: &dyn Fn(Kind, &str) -> Option<&'a Value>,
) -> Result<Vec<Child>, Failure> {
    let customizer = Customizer::read(object, version)?;
    let sources = Sources { inputs: Inputs::read(&customizer, find), customizer, now: Timestamp::UNIX_EPOCH };
    let mut children = operator::render::<CustomizerOperator>(object, &sources, |it| find(claim::KIND, it).is_some())?;
    children.sort_by_key(|child| ORDER.split(' ').take_while(|kind| *kind != child.kind.name).count());
    Ok(children)
}
