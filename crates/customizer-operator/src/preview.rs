//! The `render` subcommand, which shows what the operator would make through the code that makes it.

use controller_core::{Identity, Object, manifests};
use serde_json::Value;

use crate::{
    api,
    config::Flags,
    render::{self, Customizer},
};

pub fn render(flags: &Flags, args: &manifests::Args) -> anyhow::Result<()> {
    let children = |object: &Value, input: &manifests::Input| {
        let object = Object::parse(&object.to_string())?;
        let customizer = Customizer::read(&object, &flags.operator_version)?;
        let children = render::all(&customizer, &|kind, name| input.get(kind.name, customizer.namespace(), name))?;
        let owner = Identity::new(api::KIND, &object.meta);
        Ok(children.into_iter().map(|child| child.owned_by(&owner)).collect())
    };
    let crds = api::crds();
    manifests::render(
        args,
        &manifests::Controller { crds: &crds, kind: api::KIND.name, rules: api::RULES, children: &children },
    )
}
