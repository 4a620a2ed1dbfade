//! Which child waits for which. Those that do not depend on each other are sent together.

use controller_core::{
    Failure, Identity, Kind,
    sync::{Applied, Child, SyncError},
};
use futures::{future::BoxFuture, join};
use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

use super::Context;
use crate::{
    render::{
        Customizer, Inputs, autoscaler, claim, config_map,
        deployment::{self, Triggers},
        http_route, ingress, monitor, rbac,
        secret::{self, History},
        service,
    },
    status::reason,
};

type Outcome<T = ()> = Result<T, Failure>;

pub(super) struct Pass<'a> {
    pub context: &'a Context,
    pub owner: &'a Identity,
    pub customizer: &'a Customizer,
    /// This pass has written to the resource, so its copy is known to be current.
    pub confirmed: bool,
}

impl Pass<'_> {
    /// Makes every child what it should be. Gives all that failed, with the faults of the inputs first.
    pub(super) async fn sync(&self) -> Vec<Failure> {
        let (configuration, released, account, network) =
            join!(self.configuration(), self.let_go_of_claims(), self.account(), self.network());

        // An autoscaler that is no longer wanted goes first, or it could undo the replica count that follows.
        let scaler = autoscaler::render(self.customizer);
        let removed = if matches!(scaler, Ok(None)) { self.remove(autoscaler::KIND).await } else { Ok(()) };
        let deployment = match (&configuration, &account) {
            (Ok(triggers), Ok(())) => self.deployment(triggers).await,
            _ => Ok(()),
        };
        let scaler = match scaler {
            Ok(None) => removed,
            wanted => self.optional(autoscaler::KIND, wanted, deployment::KIND).await,
        };

        let outcomes =
            [configuration.map(drop), released, account].into_iter().chain(network).chain([deployment, scaler]);
        outcomes.filter_map(Result::err).collect()
    }

    /// Whatever else is wrong, this must happen: it is how users keep their models.
    pub(super) async fn let_go_of_claims(&self) -> Outcome {
        let claims = &self.context.claims;
        claims.find(self.owner, &claim::name(self.customizer)).await.map_err(failure)?;
        claims.let_go(self.owner, claim::to_create(self.customizer).as_deref()).await.map(drop).map_err(failure)
    }

    /// The ConfigMap and the Secret, which stay as they are while any input is at fault.
    async fn configuration(&self) -> Outcome<Triggers> {
        let inputs = self.inputs().await?;
        self.claim().await?;
        let deployment = self.context.children.get(self.owner, deployment::KIND, self.customizer.name());
        let deployment = deployment.map(|deployment| deployment.value()).unwrap_or_default();
        let history = History { now: Timestamp::now(), deployment: &deployment };
        let config_map = |live: Option<&Value>| config_map::render(self.customizer, &inputs.config, live);
        let secret = |live: Option<&Value>| secret::render(self.customizer, &inputs.dsn, live, &history);
        let (config_map, secret) =
            join!(self.apply_with(config_map::KIND, &config_map), self.apply_with(secret::KIND, &secret));
        Ok(Triggers::of(&config_map?.object.value(), &secret?.object.value()))
    }

    async fn inputs(&self) -> Outcome<Inputs> {
        let references = Inputs::references(self.customizer);
        let mut found = Vec::new();
        for (kind, referenced) in &self.context.inputs {
            let keys = references.iter().filter(|(of, _)| of == kind).map(|(_, name)| self.owner.key.sibling(name));
            referenced.refer(&self.owner.key, keys.clone());
            for key in keys {
                let unreadable = |error| Failure::retry(reason::of(*kind), format!("{kind} {}: {error}", key.name()));
                let object = referenced.get(&key).await.map_err(unreadable)?;
                found.extend(object.map(|object| (*kind, key, object.value())));
            }
        }
        let find = |kind, name: &str| {
            found.iter().find(|(of, key, _)| *of == kind && key.name() == name).map(|(_, _, object)| object)
        };
        Inputs::read(self.customizer, &find)
    }

    async fn claim(&self) -> Outcome {
        let claims = &self.context.claims;
        if claims.find(self.owner, &claim::name(self.customizer)).await.map_err(failure)?.is_none() {
            let wanted = claim::render(self.customizer)?;
            self.confirm_owner(claim::KIND, wanted.name()).await?;
            claims.create(self.owner, &wanted).await.map_err(failure)?;
        }
        Ok(())
    }

    /// The binding comes last, so that it never grants a stranger's Role, nor ours to a stranger's account.
    async fn account(&self) -> Outcome {
        let (account, role) =
            join!(self.apply(rbac::service_account(self.customizer)), self.apply(rbac::role(self.customizer)));
        account.and(role)?;
        self.apply(rbac::role_binding(self.customizer)).await
    }

    async fn network(&self) -> [Outcome; 4] {
        let service = self.apply(service::render(self.customizer)).await;
        let (ingress, route, monitor) = join!(
            self.optional(ingress::KIND, ingress::render(self.customizer), service::KIND),
            self.optional(http_route::KIND, http_route::render(self.customizer), service::KIND),
            self.optional(monitor::KIND, monitor::render(self.customizer), service::KIND),
        );
        [service, ingress, route, monitor]
    }

    async fn deployment(&self, triggers: &Triggers) -> Outcome {
        self.apply_with(deployment::KIND, &|live| deployment::render(self.customizer, triggers, live)).await.map(drop)
    }

    /// A child that points at the `target` of its name waits until that is ours: it must not expose or scale another's.
    async fn optional(&self, kind: Kind, wanted: Outcome<Option<Child>>, target: Kind) -> Outcome {
        match wanted? {
            None => self.remove(kind).await,
            Some(_) if self.context.children.get(self.owner, target, self.customizer.name()).is_none() => Ok(()),
            Some(child) => self.apply(child).await,
        }
    }

    async fn apply(&self, child: Child) -> Outcome {
        self.apply_with(child.kind, &|_| child.clone()).await.map(drop)
    }

    /// Boxed, because a pass would otherwise hold the state of a dozen syncs at once.
    fn apply_with<'a>(
        &'a self,
        kind: Kind,
        render: &'a (dyn Fn(Option<&Value>) -> Child + Sync),
    ) -> BoxFuture<'a, Outcome<Applied>> {
        let (children, name) = (&self.context.children, self.customizer.name());
        Box::pin(async move {
            if children.get(self.owner, kind, name).is_none() {
                self.confirm_owner(kind, name).await?;
            }
            children.apply_with(self.owner, kind, name, render).await.map_err(failure)
        })
    }

    async fn confirm_owner(&self, kind: Kind, name: &str) -> Outcome {
        if self.confirmed {
            return Ok(());
        }
        self.context.children.confirm_owner(self.owner, kind, name).await.map_err(failure)
    }

    async fn remove(&self, kind: Kind) -> Outcome {
        self.context.children.remove(self.owner, kind, self.customizer.name()).await.map(drop).map_err(failure)
    }
}

fn failure(error: SyncError) -> Failure {
    error.failure(reason::of(error.kind))
}
