//! A ComputeDomain. Its text is kept whole, because both of our updates to it send it back.

use controller_core::{Cached, Meta, Object};
use serde::Deserialize;

use super::{Head, Metadata, Template};
use crate::api::{ComputeDomainSpec, Readiness};

pub struct Domain {
    pub head: Head,
    pub object: Object,
    /// `None` if it is absent, which the schema allows.
    pub spec: Option<ComputeDomainSpec>,
    /// `status.status`; `None` before the first status is written.
    pub readiness: Option<Readiness>,
}

impl Domain {
    /// Whether `template`, which carries this domain's label, is the one that the job's pods name.
    pub fn is_channel(&self, template: &Template) -> bool {
        let name = self.spec.as_ref().map(|spec| &spec.channel.resource_claim_template.name);
        name.is_some_and(|name| template.is_at(self.head.key.namespace(), name))
    }

    /// Whether one of its stored conditions gives this reason.
    pub fn reports(&self, reason: &str) -> bool {
        let status = self.object.field("status");
        status["conditions"].as_array().into_iter().flatten().any(|condition| condition["reason"] == reason)
    }

    /// No controller has seen it yet, so it has no children and no job.
    pub fn is_new(&self) -> bool {
        !self.head.held && self.readiness.is_none()
    }
}

impl Cached for Domain {
    /// `spec` and `status` are read leniently: a domain that dropped out of the cache could not be torn down.
    fn decode(meta: &Meta, json: &str) -> serde_json::Result<Option<Self>> {
        #[derive(Deserialize)]
        struct Fields {
            metadata: Metadata,
            status: Option<Status>,
        }
        #[derive(Deserialize)]
        struct Status {
            status: Option<String>,
        }
        let Fields { metadata, status } = serde_json::from_str(json)?;
        Ok(<Object as Cached>::decode(meta, json)?.map(|object| Self {
            head: Head::new(meta, &metadata),
            spec: serde_json::from_value(object.field("spec")).ok(),
            readiness: status.map(|status| (status.status.as_deref() == Some("Ready")).into()),
            object,
        }))
    }

    fn index_terms(&self) -> Vec<String> {
        vec![self.head.uid.to_string()]
    }
}
