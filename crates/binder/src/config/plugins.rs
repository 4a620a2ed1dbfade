//! The `--plugins` flag: which plugins run, in what order, with what arguments.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::str::FromStr;
use std::time::Duration;

use controller_core::flags::parse_bool;
use serde::{Deserialize, Serialize};

use super::Json;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum PluginConfig {
    VolumeBinding { timeout: Duration },
    DynamicResources { timeout: Duration },
    GpuSharing { cdi: bool, nri: bool },
    NvFractions { cdi: bool },
    HamiCore,
}

#[derive(Clone, Debug)]
pub(super) struct PluginConfigs {
    /// In the order in which they run, each with whether the flag gave its arguments.
    enabled: Vec<(PluginConfig, bool)>,
    /// The fields and arguments that nothing reads.
    pub unknown: Vec<String>,
}

impl PluginConfigs {
    /// KAI up to v0.14 has no `--plugins`, and passes these two settings as flags of their own.
    pub fn with_defaults(&self, cdi: bool, timeout: Duration) -> Vec<PluginConfig> {
        use PluginConfig::*;
        let resolve = |&(plugin, has_arguments): &(PluginConfig, bool)| match plugin {
            _ if has_arguments => plugin,
            VolumeBinding { .. } => VolumeBinding { timeout },
            DynamicResources { .. } => DynamicResources { timeout },
            GpuSharing { nri, .. } => GpuSharing { cdi, nri },
            NvFractions { .. } => NvFractions { cdi },
            HamiCore => HamiCore,
        };
        self.enabled.iter().map(resolve).collect()
    }
}

type Arguments = BTreeMap<String, String>;

#[derive(Default, Deserialize, Serialize)]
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
        entry("nvfractions", false, 90, Some(("cdiEnabled", "false"))),
        entry("hamicore", false, 50, None),
    ])
}

impl FromStr for PluginConfigs {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut entries = defaults();
        let Json(given, mut unknown) = text.parse::<Json<BTreeMap<String, Option<Entry>>>>()?;
        let mut with_arguments = Vec::new();
        for (name, given) in given.unwrap_or_default() {
            let (entry, given) = (entries.entry(name.clone()).or_default(), given.unwrap_or_default());
            with_arguments.extend(given.arguments.is_some().then_some(name));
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
        let mut enabled = Vec::new();
        for (name, entry) in ordered {
            let mut arguments = entry.arguments.unwrap_or_default();
            let config = plugin(&name, &mut arguments).map_err(|error| format!("plugin {name}: {error}"))?;
            unknown.extend(arguments.keys().map(|key| format!("{name}.arguments.{key}")));
            enabled.push((config, with_arguments.contains(&name)));
        }
        Ok(Self { enabled, unknown })
    }
}

/// Takes the arguments that the plugin knows out of `arguments`.
fn plugin(name: &str, arguments: &mut Arguments) -> Result<PluginConfig, String> {
    match name {
        "volumebinding" => Ok(PluginConfig::VolumeBinding { timeout: timeout(arguments)? }),
        "dynamicresources" => Ok(PluginConfig::DynamicResources { timeout: timeout(arguments)? }),
        "gpusharing" => {
            let nri = arguments.contains_key("nriPluginEnabled") && switch(arguments, "nriPluginEnabled")?;
            Ok(PluginConfig::GpuSharing { cdi: switch(arguments, "cdiEnabled")?, nri })
        }
        "nvfractions" => Ok(PluginConfig::NvFractions { cdi: switch(arguments, "cdiEnabled")? }),
        "hamicore" => Ok(PluginConfig::HamiCore),
        _ => Err("unknown; the plugins are volumebinding, dynamicresources, gpusharing, nvfractions, hamicore".into()),
    }
}

fn take(arguments: &mut Arguments, key: &str) -> Result<String, String> {
    arguments.remove(key).ok_or_else(|| format!("argument {key} is missing"))
}

fn switch(arguments: &mut Arguments, key: &str) -> Result<bool, String> {
    parse_bool(&take(arguments, key)?).map_err(|error| format!("argument {key}: {error}"))
}

fn timeout(arguments: &mut Arguments) -> Result<Duration, String> {
    let text = take(arguments, "bindTimeoutSeconds")?;
    let seconds: u32 =
        text.parse().map_err(|_| format!("argument bindTimeoutSeconds is {text:?}, not a number of seconds"))?;
    Ok(Duration::from_secs(seconds.into()))
}

#[cfg(test)]
mod tests {
    use super::PluginConfig::*;
    use super::*;

    const VOLUMES: PluginConfig = VolumeBinding { timeout: Duration::from_secs(120) };
    const CLAIMS: PluginConfig = DynamicResources { timeout: Duration::from_secs(120) };

    fn parse(text: &str) -> Result<Vec<PluginConfig>, String> {
        text.parse::<PluginConfigs>().map(|plugins| plugins.with_defaults(false, Duration::from_secs(120)))
    }

    #[test]
    fn an_empty_flag_gives_the_defaults() {
        for text in ["", "{}", "null"] {
            assert_eq!(parse(text).unwrap(), [VOLUMES, CLAIMS, GpuSharing { cdi: false, nri: false }]);
        }
    }

    #[test]
    fn given_fields_replace_defaults_one_by_one() {
        let plugins = parse(r#"{"gpusharing":{"arguments":{"cdiEnabled":"T"}},"hamicore":{"enabled":true}}"#);
        assert_eq!(plugins.unwrap(), [VOLUMES, CLAIMS, GpuSharing { cdi: true, nri: false }, HamiCore]);
    }

    #[test]
    fn equal_priorities_go_by_name() {
        let plugins = parse(r#"{"gpusharing":{"priority":300},"dynamicresources":{"priority":300}}"#);
        assert_eq!(plugins.unwrap(), [CLAIMS, GpuSharing { cdi: false, nri: false }, VOLUMES]);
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
