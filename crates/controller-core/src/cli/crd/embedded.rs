//! Finds Kubernetes' own types inside a derived schema.
//!
//! A derived schema is inlined and names no types. What survives is the description of each field, so a type is
//! recognised by having all of its fields with their descriptions. That also finds a type that was flattened into
//! another, whose markers Go's generator carries over as well.

use std::collections::HashSet;

use k8s_openapi::api::{autoscaling, core, networking, resource};
use k8s_openapi::apimachinery::pkg::apis::meta;
use schemars::SchemaGenerator;
use serde_json::Value;

use super::{Schema, markers};

pub(super) struct Embedded {
    /// The types that have fields, by full name, such as `io.k8s.api.core.v1.Container`.
    structs: Schema,
    /// The others, such as `Quantity`.
    scalars: Schema,
    descriptions: HashSet<String>,
}

impl Embedded {
    /// Knows the types below and all that they contain.
    pub(super) fn load() -> Self {
        let mut generator = SchemaGenerator::default();
        generator.subschema_for::<core::v1::PodTemplateSpec>();
        generator.subschema_for::<autoscaling::v2::HorizontalPodAutoscalerSpec>();
        generator.subschema_for::<networking::v1::IngressSpec>();
        generator.subschema_for::<resource::v1::ResourceClaimSpec>();
        generator.subschema_for::<resource::v1::AllocationResult>();
        generator.subschema_for::<core::v1::ContainerExtendedResourceRequest>();
        generator.subschema_for::<meta::v1::Condition>();
        let definitions = generator.take_definitions(false);
        let descriptions = definitions
            .values()
            .flat_map(|definition| fields(definition).map(|(_, field)| field).chain([definition]))
            .filter_map(|schema| schema.get("description")?.as_str())
            .map(String::from)
            .collect();
        let (structs, scalars) = definitions.into_iter().partition(|(_, schema)| schema.get("properties").is_some());
        Self { structs, scalars, descriptions }
    }

    /// Gives one node of a schema, and its fields, the markers that k8s-openapi leaves out, and drops
    /// Kubernetes' description of it.
    pub(super) fn restore(&self, schema: &mut Schema) {
        let candidates = if schema.contains_key("properties") { &self.structs } else { &self.scalars };
        for (name, definition) in candidates {
            if !is_instance(schema, definition) {
                continue;
            }
            markers::mark_type(short(name), schema);
            for (field, defined) in fields(definition) {
                let found = schema.get_mut("properties").and_then(|properties| properties.get_mut(field));
                let Some(found) = found.and_then(Value::as_object_mut) else { continue };
                if let Some(field_type) = defined.get("$ref").and_then(Value::as_str) {
                    markers::mark_type(short(field_type), found);
                }
                markers::mark_field(short(name), field, found);
            }
        }
        if schema.get("description").and_then(Value::as_str).is_some_and(|text| self.descriptions.contains(text)) {
            schema.remove("description");
        }
    }
}

fn fields(definition: &Value) -> impl Iterator<Item = (&String, &Value)> {
    definition.get("properties").and_then(Value::as_object).into_iter().flatten()
}

fn short(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

fn is_instance(schema: &Schema, definition: &Value) -> bool {
    if fields(definition).next().is_none() {
        return schema.contains_key("description") && schema.get("description") == definition.get("description");
    }
    fields(definition).all(|(name, defined)| {
        let found = schema.get("properties").and_then(|properties| properties.get(name));
        found.is_some_and(|found| defined.get("description").is_none_or(|text| found.get("description") == Some(text)))
    })
}
