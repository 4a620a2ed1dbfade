//! The `render` and `plan` subcommands, which show what the controller would do through the code that does it.

use std::sync::Arc;

use anyhow::{Result, anyhow};
use controller_core::{Worker, manifests};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::api::{self, ComputeDomainSpec, DOMAIN};
use crate::config::Config;
use crate::reconcile::{Context, reconcile};
use crate::render::{self, ClaimApi, Rollout};

pub fn render(config: &Config, claim_api: ClaimApi, args: &manifests::Args) -> Result<()> {
    let children = |domain: &Value, _: &manifests::Input| {
        let [uid, namespace] = ["uid", "namespace"].map(|field| domain["metadata"][field].as_str().unwrap_or_default());
        let spec = Option::<ComputeDomainSpec>::deserialize(&domain["spec"])?;
        let channel = render::valid_channel(config, spec.as_ref()).map_err(|problem| anyhow!(problem))?;
        let channel = json!(render::channel_template(claim_api, uid, namespace, &channel));
        if config.is_host_managed() {
            return Ok(vec![channel]);
        }
        let name = render::daemon_name(uid);
        Ok(vec![
            json!(render::daemon_template(claim_api, uid, &config.driver_namespace, &name)),
            json!(render::daemon_set(config, uid, &name, Rollout::Rolling)),
            channel,
        ])
    };
    manifests::render(
        args,
        &manifests::Controller { crds: &api::crds(), kind: DOMAIN.name, rules: &[], children: &children },
    )
}

pub async fn plan(cx: Arc<Context>) {
    // The report shows an object as unchanged only if no pass writes it.
    let cached = [
        (DOMAIN, cx.domains.keys()),
        (cx.daemon_sets.kind(), cx.daemon_sets.keys()),
        (cx.templates.kind(), cx.templates.keys()),
    ];
    for (kind, keys) in cached {
        keys.iter().for_each(|key| cx.api.note_unchanged(kind, key));
    }
    for uid in cx.uids() {
        reconcile(cx.clone(), uid, Worker::alone()).await;
    }
}
