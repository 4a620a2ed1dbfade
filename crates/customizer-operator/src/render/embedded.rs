//! Kubernetes' own types inside the spec.

use controller_core::quantity::Amount;
use k8s_openapi::api::core::v1::{Affinity, PodAffinity};
use serde_json::Value;

/// Required fields, which the API server returns also when they are empty.
const ALWAYS_RETURNED: [&str; 2] = ["nodeSelectorTerms", "topologyKey"];

/// `affinity`, with the deprecated field as its pod affinity unless it has one.
pub(super) fn affinity(affinity: &Option<Affinity>, deprecated: &Option<PodAffinity>) -> Option<Affinity> {
    let Some(deprecated) = deprecated else { return affinity.clone() };
    let mut affinity = affinity.clone().unwrap_or_default();
    affinity.pod_affinity.get_or_insert_with(|| deprecated.clone());
    Some(affinity)
}

/// The field at `path` as the API server would return it: quantities canonical, and empty strings, lists and maps left
/// out. It is null if it is left out itself. Equal specs then give equal files, however they are spelt.
pub(super) fn as_stored(path: &str, value: Value) -> Result<Value, String> {
    let field = path.rsplit('.').next().unwrap_or(path);
    let below = |name: &str| format!("{path}.{name}");
    Ok(match (field, value) {
        ("limits" | "requests" | "matchLabels" | "nodeSelector", Value::Object(map)) if map.is_empty() => Value::Null,
        ("matchLabels" | "nodeSelector", labels) => labels,
        ("limits" | "requests", Value::Object(amounts)) => {
            let canonical = |(name, amount): (String, Value)| Ok((name.clone(), quantity(&below(&name), &amount)?));
            amounts.into_iter().map(canonical).collect::<Result<_, String>>()?
        }
        ("divisor" | "sharedMemorySizeLimit", amount) => quantity(path, &amount)?,
        (_, Value::Object(mut fields)) => {
            if field == "resourceFieldRef" {
                fields.entry("divisor").or_insert_with(|| "0".into());
            }
            for (name, value) in &mut fields {
                *value = as_stored(&below(name), value.take())?;
            }
            fields.retain(|_, value| !value.is_null());
            fields.into()
        }
        (_, Value::Array(items)) if !items.is_empty() => {
            let item = |(index, item): (usize, Value)| match item {
                Value::Object(_) => as_stored(&format!("{path}[{index}]"), item),
                scalar => Ok(scalar),
            };
            items.into_iter().enumerate().map(item).collect::<Result<_, _>>()?
        }
        (_, value) if (value.is_array() || value == "") && !ALWAYS_RETURNED.contains(&field) => Value::Null,
        (_, value) => value,
    })
}

fn quantity(path: &str, value: &Value) -> Result<Value, String> {
    let amount = value.as_str().unwrap_or_default().parse::<Amount>();
    amount.map(|amount| amount.to_string().into()).map_err(|error| format!("{path}: {error}"))
}
