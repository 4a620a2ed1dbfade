//! The CRD's rules across fields: in CEL for the API server, and in Rust for `render`, which has none.

use controller_core::manifests;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

pub(super) struct Rule {
    rule: &'static str,
    message: &'static str,
    holds: fn(&Value) -> bool,
}

/// An object that an older CRD stored with both can still be edited.
pub(super) const REPLICAS_OR_SCALE: Rule = Rule {
    rule: "!has(self.replicas) || !self.?scale.?enabled.orValue(false) \
           || (oldSelf.?replicas.orValue(0) == self.replicas && oldSelf.?scale.?enabled.orValue(false))",
    message: "remove replicas, or turn scale.enabled off: the autoscaler owns the replica count",
    holds: |spec| spec["replicas"].is_null() || spec["scale"]["enabled"] != true,
};

pub(super) const ONE_INGRESS: Rule = Rule {
    rule: "!has(self.expose) || !has(self.expose.router) || !has(self.expose.router.ingress) \
           || !has(self.expose.ingress) || !has(self.expose.ingress.enabled) || !self.expose.ingress.enabled",
    message: "use expose.router.ingress or the deprecated expose.ingress, not both",
    holds: |spec| spec["expose"]["router"]["ingress"].is_null() || spec["expose"]["ingress"]["enabled"] != true,
};

pub(super) const NO_GRPC_PORT: Rule = Rule {
    rule: "!has(self.service) || !has(self.service.grpcPort)",
    message: "remove service.grpcPort: the API server does not speak gRPC",
    holds: |expose| expose["service"]["grpcPort"].is_null(),
};

pub(super) const NO_METRICS_PORT: Rule = Rule {
    rule: "!has(self.service) || !has(self.service.metricsPort)",
    message: "remove service.metricsPort: metrics are served on the API's port",
    holds: |expose| expose["service"]["metricsPort"].is_null(),
};

pub(super) const ENABLED_HAS_SPEC: Rule = Rule {
    rule: "has(self.spec) || !has(self.enabled) || !self.enabled",
    message: "an enabled ingress needs its spec",
    holds: |ingress| !ingress["spec"].is_null() || ingress["enabled"] != true,
};

pub(super) const NO_GRPC_ROUTES: Rule = Rule {
    rule: "!has(self.gateway) || !has(self.gateway.grpcRoutesEnabled) || !self.gateway.grpcRoutesEnabled",
    message: "turn gateway.grpcRoutesEnabled off: the API server does not speak gRPC",
    holds: |router| router["gateway"]["grpcRoutesEnabled"] != true,
};

pub(super) const INGRESS_OR_GATEWAY: Rule = Rule {
    rule: "!has(self.ingress) || !has(self.gateway)",
    message: "use ingress or gateway, not both",
    holds: |router| router["ingress"].is_null() || router["gateway"].is_null(),
};

pub(super) const SERVICE_HAS_PORT: Rule = Rule {
    rule: "has(self.port) || self.group != '' || self.kind != 'Service'",
    message: "a backend that is a Service needs a port",
    holds: |backend| !backend["port"].is_null() || backend["group"] != "" || backend["kind"] != "Service",
};

pub(super) const ONE_PICKER_CONFIG: Rule = Rule {
    rule: "!has(self.config) || !has(self.configMapRef)",
    message: "use config or configMapRef, not both",
    holds: |picker| picker["config"].is_null() || picker["configMapRef"].is_null(),
};

pub const RULES: &[manifests::Rule] = &[
    REPLICAS_OR_SCALE.offline(),
    ONE_INGRESS.offline(),
    NO_GRPC_PORT.offline(),
    NO_METRICS_PORT.offline(),
    ENABLED_HAS_SPEC.offline(),
    NO_GRPC_ROUTES.offline(),
    INGRESS_OR_GATEWAY.offline(),
    SERVICE_HAS_PORT.offline(),
    ONE_PICKER_CONFIG.offline(),
];

impl Rule {
    const fn offline(self) -> manifests::Rule {
        manifests::Rule { message: self.message, holds: self.holds }
    }
}

impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut rule = json!({"rule": self.rule, "message": self.message});
        // Otherwise the server would not apply it to new objects.
        if self.rule.contains("oldSelf") {
            rule["optionalOldSelf"] = true.into();
        }
        rule.serialize(serializer)
    }
}
