//! The `--plugins` flag: which plugins run, in what order, with what arguments.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::str::FromStr;
use std::time::Duration;

use controller_core::flags::parse_bool;
use serde::Deserialize;

use super::Json;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum PluginConfig {
    VolumeBinding { timeout: Duration },
    DynamicResources { timeout: Duration },
    GpuSharing { cdi: bool },
    HamiCore,
}

/// The enabled plugins, in the order in which they run.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PluginConfigs(pub Vec<PluginConfig>);

type Arguments = BTreeMap<String, String>;

#[derive(Default, Deserialize)]
struct Entry {
    enabled: Option<bool>,
    priority: Option<i64>,
    arguments: Option<Arguments>,
}

fn defaults() -> BTreeMap<String, Entry> {
    let entry = |name: &str, enabled, priority, argument: Option<(&str, &str)>| {
        let arguments = argument.into_iter().map(|(key, value)| (key.into(), value.into())).collect();
        (name.to_owned(), Entry { enabled: Some(enabled), priority: Some(priority), arguments: Some(arguments) })
    };
    BTreeMap::from([
        entry("volumebinding", true, 300, Some(("bindTimeoutSeconds", "120"))),
        entry("dynamicresources", true, 200, Some(("bindTimeoutSeconds", "120"))),
        entry("gpusharing", true, 100, Some(("cdiEnabled", "false"))),
        entry("hamicore", false, 50, None),
    ])
}

impl FromStr for PluginConfigs {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut entries = defaults();
        for (name, given) in text.parse::<Json<BTreeMap<String, Option<Entry>>>>()?.0.unwrap_or_default() {
            let (entry, given) = (entries.entry(name).or_default(), given.unwrap_or_default());
            entry.enabled = given.enabled.or(entry.enabled);
            entry.priority = given.priority.or(entry.priority);
            entry.arguments = given.arguments.or(entry.arguments.take());
        }
        entries.retain(|_, entry| entry.enabled != Some(false));

        let priority = |name: &str| entries.get(name).and_then(|entry| entry.priority);
        if priority("hamicore").is_some() && priority("gpusharing") <= priority("hamicore") {
            return Err("plugin hamicore needs plugin gpusharing enabled, at a higher priority".into());
        }

        // The sort is stable and the map is ordered, so ties go by name.
        let mut ordered: Vec<_> = entries.into_iter().collect();
        ordered.sort_by_key(|(_, entry)| Reverse(entry.priority));
        let configure = |(name, entry): (String, Entry)| {
            plugin(&name, &entry.arguments.unwrap_or_default()).map_err(|error| format!("plugin {name}: {error}"))
        };
        ordered.into_iter().map(configure).collect::<Result<_, _>>().map(Self)
    }
}

fn plugin(name: &str, arguments: &Arguments) -> Result<PluginConfig, String> {
    let argument = |key: &str| arguments.get(key).ok_or_else(|| format!("argument {key} is missing"));
    let timeout = || {
        let text = argument("bindTimeoutSeconds")?;
        let seconds: u32 =
            text.parse().map_err(|_| format!("argument bindTimeoutSeconds is {text:?}, not a number of seconds"))?;
        Ok::<_, String>(Duration::from_secs(seconds.into()))
    };
    match name {
        "volumebinding" => Ok(PluginConfig::VolumeBinding { timeout: timeout()? }),
        "dynamicresources" => Ok(PluginConfig::DynamicResources { timeout: timeout()? }),
        "gpusharing" => {
            let cdi = parse_bool(argument("cdiEnabled")?).map_err(|error| format!("argument cdiEnabled: {error}"))?;
            Ok(PluginConfig::GpuSharing { cdi })
        }
        "hamicore" => Ok(PluginConfig::HamiCore),
        _ => Err("unknown; the plugins are volumebinding, dynamicresources, gpusharing and hamicore".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::PluginConfig::*;
    use super::*;

    const VOLUMES: PluginConfig = VolumeBinding { timeout: Duration::from_secs(120) };
    const CLAIMS: PluginConfig = DynamicResources { timeout: Duration::from_secs(120) };

    fn parse(text: &str) -> Result<Vec<PluginConfig>, String> {
        text.parse::<PluginConfigs>().map(|plugins| plugins.0)
    }

    #[test]
    fn an_empty_flag_gives_the_defaults() {
        for text in ["", "{}", "null"] {
            assert_eq!(parse(text).unwrap(), [VOLUMES, CLAIMS, GpuSharing { cdi: false }]);
        }
    }

    #[test]
    fn given_fields_replace_defaults_one_by_one() {
        let plugins = parse(r#"{"gpusharing":{"arguments":{"cdiEnabled":"T"}},"hamicore":{"enabled":true}}"#);
        assert_eq!(plugins.unwrap(), [VOLUMES, CLAIMS, GpuSharing { cdi: true }, HamiCore]);
    }

    #[test]
    fn equal_priorities_go_by_name() {
        let plugins = parse(r#"{"gpusharing":{"priority":300},"dynamicresources":{"priority":300}}"#);
        assert_eq!(plugins.unwrap(), [CLAIMS, GpuSharing { cdi: false }, VOLUMES]);
    }

    #[test]
    fn disabled_plugins_are_not_checked() {
        let plugins = parse(r#"{"other":{"enabled":false},"gpusharing":{"enabled":false,"arguments":{}}}"#);
        assert_eq!(plugins.unwrap(), [VOLUMES, CLAIMS]);
    }

    #[test]
    fn mistakes_name_the_plugin_and_the_argument() {
        for (text, expected) in [
            (r#"{"other":{"enabled":true}}"#, "plugin other: unknown"),
            (r#"{"volumebinding":{"arguments":{}}}"#, "plugin volumebinding: argument bindTimeoutSeconds is missing"),
            (r#"{"dynamicresources":{"arguments":{"bindTimeoutSeconds":"-1"}}}"#, "bindTimeoutSeconds is \"-1\""),
            (r#"{"gpusharing":{"arguments":{"cdiEnabled":"yes"}}}"#, "cdiEnabled: \"yes\""),
            (r#"{"hamicore":{"enabled":true,"priority":100}}"#, "higher priority"),
            (r#"{"hamicore":{"enabled":true},"gpusharing":{"enabled":false}}"#, "gpusharing enabled"),
            ("{", "JSON"),
        ] {
            let error = parse(text).unwrap_err();
            assert!(error.contains(expected), "{text}: {error}");
        }
    }
}
