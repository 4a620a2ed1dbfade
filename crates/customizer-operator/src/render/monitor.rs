use controller_core::{Failure, Kind, sync::Child};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde_json::json;

use super::{
    Customizer,
    customizer::{over, strings},
    given,
    service::API_PORT_NAME,
};

pub const KIND: Kind = Kind::new("monitoring.coreos.com/v1", "ServiceMonitor", "servicemonitors");

pub fn render(customizer: &Customizer) -> Result<Option<Child>, Failure> {
    let Some(metrics) = customizer.spec.metrics.as_ref().filter(|metrics| metrics.enabled == Some(true)) else {
        return Ok(None);
    };
    let settings = metrics.service_monitor.clone().unwrap_or_default();
    let mut endpoint = strings([("port", API_PORT_NAME)]);
    endpoint.extend(given(&settings.interval).map(|interval| ("interval".into(), interval)));
    endpoint.extend(given(&settings.scrape_timeout).map(|timeout| ("scrapeTimeout".into(), timeout)));
    let monitor = json!({
        "metadata": ObjectMeta {
            labels: Some(over(&settings.additional_labels.unwrap_or_default(), &Some(customizer.labels.clone()))),
            ..customizer.annotated_metadata(&settings.annotations)
        },
        "spec": {
            "namespaceSelector": {"matchNames": [customizer.namespace()]},
            "selector": {"matchLabels": customizer.labels},
            "endpoints": [endpoint],
        },
    });
    Ok(Some(Child::of_kind(KIND, &monitor)))
}
