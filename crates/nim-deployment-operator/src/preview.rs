//! The `render` subcommand: the inputs of a pass, taken from files in place of a cluster.

use anyhow::Result;
use controller_core::manifests::{self, Input};
use controller_core::sync::Child;
use controller_core::{Identity, Object};
use serde::Deserialize;
use serde_json::Value;

use crate::api::{self, NimSpec, ServerSpec, StringMap, WithSpec};
use crate::config::Config;
use crate::fault;
use crate::render::route::{self, Network};
use crate::render::{self, Inputs, Server};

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
    let server = Server::new(Inputs {
        name: owner.key.name(),
        namespace,
        uid: &owner.uid,
        spec: &spec,
        nim: nim.as_ref(),
        service_account: None,
        options: &config.render,
    })?;
    let settings = input.get("ConfigMap", config.network.namespace(), config.network.name());
    let settings = settings.and_then(|it| StringMap::deserialize(&it["data"]).ok()).unwrap_or_default();

    let workload = render::workload(&server)?;
    let claim_exists =
        server.claim_name().and_then(|name| input.get("PersistentVolumeClaim", namespace, name)).is_some();
    let claim = if claim_exists { None } else { render::claim(&server)? };
    let children = (claim.iter().map(Child::new))
        .chain(workload.config_maps.iter().map(Child::new))
        .chain(workload.deployments.iter().map(Child::new))
        .chain(workload.autoscaler.iter().map(Child::new))
        .chain(workload.services.iter().map(Child::new))
        .chain(route::route(&server, &Network { key: &config.network, data: Ok(&settings) }, None)?);
    Ok(children.map(|child| child.owned_by(&owner)).collect())
}
