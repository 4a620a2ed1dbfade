//! What is particular to this operator. Core's driver does the rest.

use controller_core::{
    Backoff, Failure, Identity, Kind, Object,
    operator::{ChildSpec, Operator, Report, Resource, VolumeClaim},
};
use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

use crate::{
    api, reason,
    render::{self, Customizer, Inputs, Sources, claim, config_map, deployment, secret},
    status::{self, Rollout},
};

pub struct CustomizerOperator {
    pub version: String,
}

impl Operator for CustomizerOperator {
    type Inputs = Sources;

    const KIND: Kind = api::KIND;
    const COMPONENT: &str = "nemo-customizer-service-controller";
    const LABEL: &str = render::NAME_LABEL;
    const ANNOTATION: &str = "apps.nvidia.com/rendered";
    const PAUSE_ANNOTATION: &str = "apps.nvidia.com/paused";
    const CHILDREN: &[ChildSpec<Sources>] = render::CHILDREN;
    const SELECTOR: &str = render::OUR_CHILDREN;
    const REFERENCED: &[Kind] = &[config_map::KIND, secret::KIND];
    const FINALIZER: Option<&str> = Some("finalizer.nemocustomizer.apps.nvidia.com");
    const KEEP: &[&str] = &["nvidia.com/parent-spec-hash", "nvidia.com/last-applied-hash"];
    /// No watch shows a CRD being installed or a name becoming free, so failures are retried often.
    const BACKOFF: Backoff = Backoff::seconds(1, 8);

    async fn inputs(&self, resource: &Resource<'_>) -> Result<Sources, Failure> {
        let customizer = Customizer::read(resource.object, &self.version)?;
        let inputs = match resource.referenced(&Inputs::references(&customizer)).await {
            Ok(found) => {
                let found: Vec<_> = found.iter().map(|(kind, it)| ((*kind, it.meta.key.name()), it.value())).collect();
                Inputs::read(&customizer, &|kind, name| found.iter().find(|it| it.0 == (kind, name)).map(|it| &it.1))
            }
            Err((kind, key, error)) => {
                Err(Failure::retry(reason::of_input(kind), format!("{kind} {}: {error}", key.name())))
            }
        };
        Ok(Sources { customizer, inputs, now: Timestamp::now() })
    }

    fn status(&self, resource: &Resource, _: Option<&Sources>, failure: Option<&Failure>) -> Report {
        let (object, name) = (resource.object, resource.identity.key.name());
        let rollout = resource.child(deployment::KIND, name).map(|deployment| Rollout::of(&deployment));
        status::report(name, &object.field("status"), object.meta.generation, rollout.as_ref(), failure)
    }

    fn volume_claim(resource: &Object) -> Option<VolumeClaim> {
        claim::named_in(resource)
    }

    fn owns(owner: &Identity, _: Kind, live: &Value) -> bool {
        render::bears_our_labels(live, owner.key.name())
    }
}
