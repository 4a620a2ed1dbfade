use controller_core::{
    Failure, Kind, Object,
    operator::{Live, Wanted},
    sync::Child,
    yaml,
};
use k8s_openapi::api::core::v1::ConfigMap;
use serde_json::Value;

use super::{Customizer, Sources};

pub const KIND: Kind = Kind::of::<ConfigMap>();
pub(super) const FOLDER: &str = "/app/config";
pub(super) const FILE: &str = "config.yaml";

pub fn wanted(sources: &Sources, live: &Live) -> Result<Wanted, Failure> {
    Ok(render(&sources.customizer, &sources.inputs()?.config, live.own().map(Object::value).as_ref()).into())
}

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
