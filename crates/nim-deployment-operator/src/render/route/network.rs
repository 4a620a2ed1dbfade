//! The cluster's routing settings, from the ConfigMap `network`.
//!
//! A key is checked when it is read, so that a bad value affects only the servers that use it.

use std::fmt::Display;

use controller_core::{ApiError, Failure, Key, Recovery};

use crate::api::StringMap;
use crate::fault;
use crate::render::names;

pub const DOMAIN_SUFFIX: &str = "domain-suffix";

#[derive(Clone, Copy)]
pub struct Network<'a> {
    pub key: &'a Key,
    /// The ConfigMap's data (empty without a ConfigMap), or why it is unknown.
    pub data: Result<&'a StringMap, &'a ApiError>,
}

impl<'a> Network<'a> {
    pub(super) fn fault(&self, key: &'static str, problem: impl Display) -> Failure {
        fault::network_config_invalid(self.key, key, problem)
    }

    fn value(&self, key: &'static str) -> Result<Option<&'a str>, Failure> {
        // No watch tells when a right is given back.
        let unread = |why| Failure { recovery: Recovery::Retry, ..self.fault(key, format!("cannot be read: {why}")) };
        let data = self.data.map_err(unread)?;
        Ok(data.get(key).map(|value| value.trim()).filter(|value| !value.is_empty()))
    }

    fn checked(&self, key: &'static str, valid: fn(&str) -> bool, expected: &str) -> Result<Option<&'a str>, Failure> {
        match self.value(key)? {
            Some(value) if !valid(value) => Err(self.fault(key, format!("is {value:?}, which is not {expected}"))),
            value => Ok(value),
        }
    }

    /// Whether the key has a value, good or bad.
    pub fn has_domain_suffix(&self) -> Result<bool, Failure> {
        Ok(self.value(DOMAIN_SUFFIX)?.is_some())
    }

    pub(super) fn domain_suffix(&self) -> Result<Option<&'a str>, Failure> {
        self.checked(DOMAIN_SUFFIX, names::is_host_name, "a lower-case DNS name")
    }

    pub(super) fn ingress_class(&self) -> Result<Option<&'a str>, Failure> {
        self.checked("ingress-class", names::is_dns_subdomain, "the name of an IngressClass")
    }

    pub(super) fn ingress_annotations(&self) -> Result<StringMap, Failure> {
        const KEY: &str = "ingress-annotations";
        let annotations: StringMap = serde_json::from_str(self.value(KEY)?.unwrap_or("{}"))
            .map_err(|error| self.fault(KEY, format!("is not a JSON object of strings: {error}")))?;
        match annotations.keys().find(|key| !names::is_annotation_key(key)) {
            Some(key) => Err(self.fault(KEY, format!("holds {key:?}, which is not an annotation key"))),
            None => Ok(annotations),
        }
    }

    pub(super) fn ingress_path(&self) -> Result<&'a str, Failure> {
        Ok(self.checked("ingress-path", |path| path.starts_with('/'), "an absolute path")?.unwrap_or("/"))
    }

    pub(super) fn ingress_path_type(&self) -> Result<&'a str, Failure> {
        let known = |kind: &str| ["ImplementationSpecific", "Exact", "Prefix"].contains(&kind);
        let kind = self.checked("ingress-path-type", known, "ImplementationSpecific, Exact or Prefix")?;
        Ok(kind.unwrap_or("ImplementationSpecific"))
    }

    /// The Secret with the certificate of the server called `name`, if Ingresses use TLS.
    pub(super) fn tls_secret(&self, name: &'a str) -> Result<Option<&'a str>, Failure> {
        const STATIC_SECRET: &str = "ingress-static-tls-secret-name";
        let known = |mode: &str| ["none", "auto", "static"].contains(&mode);
        match self.checked("ingress-tls-mode", known, "none, auto or static")? {
            Some("auto") => Ok(Some(name)),
            Some("static") => match self.checked(STATIC_SECRET, names::is_dns_subdomain, "the name of a Secret")? {
                None => Err(self.fault(STATIC_SECRET, "is missing, and ingress-tls-mode static needs it")),
                secret => Ok(secret),
            },
            _ => Ok(None),
        }
    }

    pub(super) fn istio_gateway(&self) -> Result<&'a str, Failure> {
        Ok(self
            .checked("istio-gateway", is_istio_gateway, "NAME or NAMESPACE/NAME")?
            .unwrap_or("istio-system/ingress-alb"))
    }
}

pub(super) fn is_istio_gateway(text: &str) -> bool {
    match text.split_once('/') {
        Some((namespace, name)) => {
            (namespace == "." || names::is_dns_label(namespace)) && names::is_dns_subdomain(name)
        }
        None => names::is_dns_subdomain(text),
    }
}
