use controller_core::{Kind, sync::Child, yaml};
use k8s_openapi::api::core::v1::ConfigMap;
use serde_json::Value;

use super::Customizer;

pub const KIND: Kind = Kind::of::<ConfigMap>();
pub(super) const FILE: &str = "config.yaml";

/// A live text that means the same is kept, whoever wrote it: the pods roll when the bytes change.
pub fn render(customizer: &Customizer, config: &Value, live: Option<&Value>) -> Child {
    let ours = yaml::write(config);
    let means_the_same = |text: &&str| *text == ours || yaml::read(text).is_ok_and(|meant| meant == *config);
    let text = live.and_then(text).filter(means_the_same).map(str::to_owned).unwrap_or(ours);
    Child::new(&ConfigMap {
        metadata: customizer.metadata(customizer.own_annotations()),
        data: Some([(FILE.to_owned(), text)].into()),
        ..Default::default()
    })
}

pub(super) fn text(config_map: &Value) -> Option<&str> {
    config_map["data"][FILE].as_str()
}
