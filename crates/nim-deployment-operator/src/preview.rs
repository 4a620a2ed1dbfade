//! The `render` subcommand: the inputs of a reconcile, taken from files in place of a cluster.

use anyhow::Result;
use controller_core::manifests::{self, Input};
use controller_core::{Identity, Object, operator};
use serde::Deserialize;
use serde_json::Value;

use crate::api::{self, NimSpec, ServerSpec, StringMap, WithSpec};
use crate::config::Config;
use crate::fault;
use crate::reconcile::NimOperator;
use crate::render::{NetworkSource, Sources};

pub fn render(args: &manifests::Args, config: &Config) -> Result<()> {
    let children = |object: &Value, input: &Input| children(object, input, config);
    let crds = api::crds();
    manifests::render(
        args,
        &manifests::Controller { crds: &crds, kind: api::SERVER.name, rules: &[], children: &children },
    )
}

fn children(object: &Value, input: &Input, config: &Config) -> Result<Vec<Value>> {
    let object = Object::parse(&object.to_string())?;
    let owner = Identity::new(api::SERVER, &object.meta);
    let (namespace, spec) = (owner.key.namespace(), object.decode::<WithSpec<ServerSpec>>()?.spec);
    let nim = match input.get(api::NIM.name, namespace, &spec.nim) {
        _ if spec.nim.is_empty() => None,
        Some(nim) => Some(WithSpec::<NimSpec>::deserialize(nim)?.spec),
        None => return Err(fault::invalid("spec.compoundAINim", &spec.nim, "is not in the input").into()),
    };
    let key = config.network.clone();
    let settings = input.get("ConfigMap", key.namespace(), key.name());
    let data = Ok(settings.and_then(|it| StringMap::deserialize(&it["data"]).ok()).unwrap_or_default());
    let (network, options) = (NetworkSource { key, data, never_seen: false }, config.render.clone());
    // A claim that the spec does not ask us to create is the cluster's to have.
    let creates_claim = spec.pvc.as_ref().is_some_and(|pvc| pvc.create);
    let has_claim = |name: &str| !creates_claim || input.get("PersistentVolumeClaim", namespace, name).is_some();
    let sources =
        Sources { owner: owner.clone(), spec, nim, service_account: None, options, network, store: Default::default() };
    let children = operator::render::<NimOperator>(&object, &sources, has_claim)?;
    Ok(children.into_iter().map(|child| child.owned_by(&owner)).collect())
}
