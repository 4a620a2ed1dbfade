//! The ConfigMaps and the Secret that a resource refers to, checked in a fixed order.

use controller_core::{Failure, Kind, yaml};
use serde_json::{Map, Value};

use super::{Customizer, config_map, config_yaml, secret, sources::Inputs};
use crate::reason;

const TRAINING_KEY: &str = "training";
const MODEL_KEYS: [&str; 3] = ["models", "customizationTargets", "customizationConfigTemplates"];

impl Inputs {
    /// What [`Self::read`] will ask for.
    pub fn references(customizer: &Customizer) -> Vec<(Kind, &str)> {
        let spec = &customizer.spec;
        let config_maps = spec.training_config.config_map.iter().chain([&spec.model_config]);
        (config_maps.map(|reference| (config_map::KIND, &*reference.name)))
            .chain([(secret::KIND, &*spec.database_config.credentials.secret_name)])
            .collect()
    }

    /// `find` gives an object of the resource's namespace.
    pub fn read<'a>(customizer: &Customizer, find: &dyn Fn(Kind, &str) -> Option<&'a Value>) -> Result<Self, Failure> {
        let spec = &customizer.spec;
        let open = |kind, name, field| Source::open(customizer, kind, name, field, find(kind, name));

        let mut training = Map::new();
        if let Some(reference) = &spec.training_config.config_map {
            let source = open(config_map::KIND, &reference.name, "spec.trainingConfig.configMap")?;
            let text = source.text(TRAINING_KEY).ok_or_else(|| source.lacks(TRAINING_KEY))?;
            training = source.mapping(TRAINING_KEY, text)?.unwrap_or_default();
        }

        let source = open(config_map::KIND, &spec.model_config.name, "spec.modelConfig")?;
        let mut models = Map::new();
        for key in MODEL_KEYS {
            if let Some(text) = source.text(key) {
                models.insert(key.to_owned(), source.mapping(key, text)?.into());
            }
        }
        let config = config_yaml::build(customizer, training, models)?;

        let credentials = &spec.database_config.credentials;
        let source = open(secret::KIND, &credentials.secret_name, "spec.databaseConfig.credentials")?;
        let key = credentials.password_key();
        let password = secret::value(source.object, key).ok_or_else(|| source.lacks(key))?;
        Ok(Self { config, dsn: secret::dsn(&spec.database_config, &password) })
    }
}

/// One of the user's objects.
struct Source<'a> {
    kind: Kind,
    name: &'a str,
    object: &'a Value,
}

impl<'a> Source<'a> {
    fn open(
        customizer: &Customizer,
        kind: Kind,
        name: &'a str,
        field: &str,
        object: Option<&'a Value>,
    ) -> Result<Self, Failure> {
        let source = Self { kind, name, object: object.unwrap_or(&Value::Null) };
        // Whatever labels it has, an input must never be taken for our child and overwritten.
        if name == customizer.name() {
            return Err(source.fault(&format!(", named in {field}, has the name that the operator's own {kind} needs")));
        }
        if object.is_none() {
            return Err(source.fault(&format!(", named in {field}, does not exist")));
        }
        Ok(source)
    }

    fn text(&self, key: &str) -> Option<&'a str> {
        self.object["data"][key].as_str()
    }

    /// `None` for an empty document.
    fn mapping(&self, key: &str, text: &str) -> Result<Option<Map<String, Value>>, Failure> {
        match yaml::read(text) {
            Ok(Value::Object(mapping)) => Ok(Some(mapping)),
            Ok(Value::Null) => Ok(None),
            Ok(_) => Err(self.fault(&format!(", key {key:?}: the YAML is not a mapping"))),
            Err(error) => Err(self.fault(&format!(", key {key:?}: the YAML is not valid at {error}"))),
        }
    }

    fn lacks(&self, key: &str) -> Failure {
        self.fault(&format!(" has no key {key:?}"))
    }

    fn fault(&self, rest: &str) -> Failure {
        Failure::waiting(reason::of_input(self.kind), format!("{} {}{rest}", self.kind, self.name))
    }
}
