//! A resource as the render functions see it, with the metadata that its children share.

use controller_core::{Failure, Key, Object};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::Deserialize;
use serde_json::Value;

use crate::{
    api::{self, Router, Scale, ServiceSettings, Spec, Strings},
    reason,
};

pub const NAME_LABEL: &str = "app.kubernetes.io/name";
const MANAGED_BY: (&str, &str) = ("app.kubernetes.io/managed-by", "k8s-nim-operator");
const VERSION_LABEL: &str = "app.kubernetes.io/operator-version";

/// Selects the children of all resources.
pub const OUR_CHILDREN: &str =
    "app.kubernetes.io/managed-by=k8s-nim-operator,app.kubernetes.io/part-of=nemo-customizer-service";
/// `additionalLabels` can change the value of any label of a ServiceMonitor, but cannot take a label away.
pub(super) const OUR_MONITORS: &str = VERSION_LABEL;

/// Deployment tools would take a child that carries their annotations for an object of their own.
const TOOL_PREFIXES: [&str; 3] = ["kubectl.kubernetes.io/", "argocd.argoproj.io/", "meta.helm.sh/"];

pub struct Customizer {
    key: Key,
    own_annotations: Strings,
    pub(super) spec: Spec,
    /// What every child and pod carries.
    pub(super) labels: Strings,
    /// What the pods carry, and the children that route to them or watch them.
    pub(super) annotations: Strings,
}

/// Without `status`, so that whatever others write there cannot stop a pass.
#[derive(Deserialize)]
struct Stored {
    metadata: StoredMetadata,
    spec: Spec,
}

#[derive(Deserialize)]
struct StoredMetadata {
    annotations: Option<Strings>,
}

impl Customizer {
    pub fn read(object: &Object, operator_version: &str) -> Result<Self, Failure> {
        let (key, name) = (object.meta.key.clone(), object.meta.key.name());
        let Stored { metadata, spec } = object.decode().map_err(|error| {
            Failure::invalid(reason::DEPLOYMENT, format!("{} {name} cannot be read: {error}", api::KIND))
        })?;
        let labels = strings([
            (NAME_LABEL, name),
            ("app.kubernetes.io/instance", name),
            ("app.kubernetes.io/part-of", "nemo-customizer-service"),
            MANAGED_BY,
            (VERSION_LABEL, operator_version),
        ]);
        let mut own_annotations = metadata.annotations.unwrap_or_default();
        own_annotations.retain(|key, _| !TOOL_PREFIXES.iter().any(|prefix| key.starts_with(prefix)));
        Ok(Self {
            key,
            own_annotations,
            labels: over(&labels, &spec.labels),
            annotations: over(&strings([("openshift.io/required-scc", "nonroot")]), &spec.annotations),
            spec,
        })
    }

    pub fn name(&self) -> &str {
        self.key.name()
    }

    pub fn namespace(&self) -> &str {
        self.key.namespace()
    }

    /// The name and the shared labels, with these annotations.
    pub(super) fn metadata(&self, annotations: Strings) -> ObjectMeta {
        ObjectMeta {
            name: Some(self.name().to_owned()),
            labels: Some(self.labels.clone()),
            annotations: Some(annotations).filter(|annotations| !annotations.is_empty()),
            ..Default::default()
        }
    }

    /// With the shared annotations, and those of `further` that do not clash with them.
    pub(super) fn annotated_metadata(&self, further: &Option<Strings>) -> ObjectMeta {
        self.metadata(over(&self.annotations, further))
    }

    /// The resource's own annotations, for its ConfigMap and Secret.
    pub(super) fn own_annotations(&self) -> Strings {
        self.own_annotations.clone()
    }

    pub(super) fn service(&self) -> ServiceSettings {
        self.spec.expose.as_ref().and_then(|expose| expose.service.clone()).unwrap_or_default()
    }

    pub(super) fn router(&self) -> Option<&Router> {
        self.spec.expose.as_ref()?.router.as_ref()
    }

    /// The host of the router's Ingress or HTTPRoute. The error is the end of a failure's message.
    pub(super) fn host(&self) -> Result<String, &'static str> {
        let domain = self.router().and_then(|router| router.host_domain_name.as_deref());
        let domain = domain.ok_or("spec.expose.router.hostDomainName is not set")?;
        // The CRD allows a final dot, and the two kinds of route do not.
        Ok(format!("{}.{}.{}", self.name(), self.namespace(), domain.trim_end_matches('.')))
    }

    /// The settings, if scaling is on.
    pub(super) fn scaling(&self) -> Option<&Scale> {
        self.spec.scale.as_ref().filter(|scale| scale.enabled == Some(true))
    }

    pub(super) fn uses_run_ai(&self) -> bool {
        self.spec.scheduler.as_ref().is_some_and(|scheduler| scheduler.type_.as_deref() == Some("runai"))
    }
}

/// Whether an object is labelled as a child of the resource of this name.
pub fn bears_our_labels(object: &Value, name: &str) -> bool {
    let labels = &object["metadata"]["labels"];
    labels[MANAGED_BY.0] == MANAGED_BY.1 && labels[NAME_LABEL] == name
}

pub(super) fn strings<const N: usize>(entries: [(&str, &str); N]) -> Strings {
    entries.into_iter().map(|(key, value)| (key.to_owned(), value.to_owned())).collect()
}

/// Both maps; `winner` has the say in a clash.
pub(super) fn over(winner: &Strings, other: &Option<Strings>) -> Strings {
    other.iter().flatten().chain(winner).map(|(key, value)| (key.clone(), value.clone())).collect()
}
