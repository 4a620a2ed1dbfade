//! One pass over one resource: finalizer, children, status.

mod children;
mod context;

use std::sync::Arc;

use controller_core::{ApiError, Failure, Identity, Key, Next, Object, finalizers};

use self::children::Pass;
pub use self::context::Context;
use crate::{
    api::KIND,
    render::{Customizer, deployment},
    status::{self, Report, Rollout},
};

const FINALIZER: &str = "finalizer.nemocustomizer.apps.nvidia.com";

pub async fn reconcile(context: Arc<Context>, key: Key) -> Next {
    let Some(resource) = context.resources.get(&key) else {
        context.forget(&key);
        return Next::Done;
    };
    let result = match resource.meta.deleting {
        true => finalize(&context, &resource).await,
        false => converge(&context, resource.clone()).await,
    };
    if let Err(error) = &result {
        context.events.write_failed(&Identity::new(KIND, &resource.meta), error).await;
    }
    result.unwrap_or_else(Next::from)
}

async fn converge(context: &Context, mut resource: Arc<Object>) -> Result<Next, ApiError> {
    let finalizer = finalizers::add(&context.api, KIND, &resource, FINALIZER);
    let reply = context.resources.write(&resource.meta.key, finalizer).await?;
    let confirmed = reply.is_some();
    if let Some(reply) = reply {
        resource = Arc::new(reply);
    }
    let owner = Identity::new(KIND, &resource.meta);
    let failures = match Customizer::read(&resource, &context.operator_version) {
        Ok(customizer) => Pass { context, owner: &owner, customizer: &customizer, confirmed }.sync().await,
        Err(failure) => vec![failure],
    };
    report(context, &owner, &resource, failures.first()).await?;
    // The failure that is reported may wait for an edit while one behind it needs a retry.
    let retries = failures.iter().any(|failure| Next::from(failure.recovery) != Next::Done);
    Ok(if retries { Next::Retry } else { Next::Done })
}

/// The garbage collector removes the children. A claim that the user has asked to keep is let go of first, in case
/// that edit and the deletion came with no pass between them.
async fn finalize(context: &Context, resource: &Object) -> Result<Next, ApiError> {
    if !finalizers::has(resource, FINALIZER) {
        return Ok(Next::Done);
    }
    let owner = Identity::new(KIND, &resource.meta);
    if let Ok(customizer) = Customizer::read(resource, &context.operator_version)
        && let Err(failure) =
            (Pass { context, owner: &owner, customizer: &customizer, confirmed: false }).let_go_of_claims().await
    {
        report(context, &owner, resource, Some(&failure)).await?;
        return Ok(Next::Retry);
    }
    if let Some(reply) = finalizers::remove(&context.api, KIND, resource, FINALIZER).await? {
        context.resources.record(&reply);
        if !finalizers::has(resource, "orphan") {
            context.children.note_collected(&owner, deployment::KIND, owner.key.name()).await;
        }
    }
    Ok(Next::Done)
}

async fn report(
    context: &Context,
    owner: &Identity,
    resource: &Object,
    failure: Option<&Failure>,
) -> Result<(), ApiError> {
    let name = owner.key.name();
    let rollout = context.children.get(owner, deployment::KIND, name).map(|deployment| Rollout::of(&deployment));
    let Report { status, state, message, is_news } =
        Report::new(name, &resource.field("status"), resource.meta.generation, rollout.as_ref(), failure);
    context.resources.write(&owner.key, context.api.update_status(KIND, resource, &status)).await?;
    if is_news && state == status::FAILED {
        tracing::warn!("{message}");
        context.events.warning(owner, state, &message).await;
    } else if is_news {
        context.events.normal(owner, state, &message).await;
    }
    Ok(())
}
