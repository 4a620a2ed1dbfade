//! Feature gates. The controller reads one of them; all of them are handed to the daemons, which exit on a gate or a
//! combination that their release does not know. So both are checked at start-up.

use std::collections::BTreeMap;
use std::fmt;

use controller_core::flags::parse_bool;

use super::release::Release::{self, Newer, V0_4, V25_8, V25_12};

const ALL_ALPHA: &str = "AllAlpha";
const ALL_BETA: &str = "AllBeta";
const CLIQUES: &str = "ComputeDomainCliques";
const HOST_MANAGED: &str = "HostManagedIMEXDaemon";

/// Each gate's name, its default, the group gate that sets it when it is not given itself, and its first release.
const GATES: [(&str, bool, Option<&str>, Release); 14] = [
    (ALL_ALPHA, false, None, V25_8),
    (ALL_BETA, false, None, V25_8),
    (CLIQUES, true, Some(ALL_BETA), V25_12),
    ("ContextualLogging", true, None, V25_8),
    ("CrashOnNVLinkFabricErrors", true, Some(ALL_BETA), V25_12),
    ("DeviceMetadata", false, Some(ALL_ALPHA), V0_4),
    ("DynamicMIG", false, Some(ALL_ALPHA), V25_12),
    ("IMEXDaemonsWithDNSNames", true, Some(ALL_BETA), V25_8),
    ("LoggingAlphaOptions", false, Some(ALL_ALPHA), V25_8),
    ("LoggingBetaOptions", true, Some(ALL_BETA), V25_8),
    ("MPSSupport", false, Some(ALL_ALPHA), V25_8),
    ("NVMLDeviceHealthCheck", false, Some(ALL_ALPHA), V25_12),
    ("PassthroughSupport", false, Some(ALL_ALPHA), V25_12),
    ("TimeSlicingSettings", false, Some(ALL_ALPHA), V25_8),
];

const NEEDS: [(&str, &str); 2] = [(CLIQUES, "IMEXDaemonsWithDNSNames"), ("DeviceMetadata", "PassthroughSupport")];

/// Each with the first release that has the rule.
const EXCLUDES: [(&str, &str, Release); 4] = [
    ("DynamicMIG", "PassthroughSupport", V25_12),
    ("DynamicMIG", "NVMLDeviceHealthCheck", V25_12),
    ("DynamicMIG", "MPSSupport", V25_12),
    ("PassthroughSupport", "NVMLDeviceHealthCheck", V0_4),
];

/// The effective value of every gate of one release. It displays as the daemons' `FEATURE_GATES`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FeatureGates {
    values: BTreeMap<String, bool>,
    /// Gates that were turned on, but came after the daemons' release.
    pub left_out: Vec<String>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum GateError {
    #[error("{0:?} is not of the form Name=true or Name=false")]
    Malformed(String),
    #[error(
        "unknown feature gate {0:?}; the gates are {known}. If the driver is newer than v0.4, say so with --driver-version",
        known = GATES.map(|(name, ..)| name).join(", ")
    )]
    Unknown(String),
    #[error("feature gate {0} needs {1}=true")]
    Needs(&'static str, &'static str),
    #[error("feature gates {0} and {1} cannot both be true")]
    Excludes(&'static str, &'static str),
    #[error("host-managed IMEX needs the feature gate {HOST_MANAGED}=true")]
    HostManagedIsOff,
}

impl FeatureGates {
    /// A newer release has gates that we cannot know. Those that are given are passed on as they are.
    pub fn parse(text: &str, release: Release) -> Result<Self, GateError> {
        let mut given = BTreeMap::new();
        for pair in text.split(',').map(str::trim).filter(|pair| !pair.is_empty()) {
            let malformed = || GateError::Malformed(pair.to_owned());
            let (name, value) = pair.split_once('=').ok_or_else(malformed)?;
            let name = name.trim();
            if release != Newer && !GATES.iter().any(|(known, ..)| *known == name) {
                return Err(GateError::Unknown(name.to_owned()));
            }
            // The kubelet would expand a `$(NAME)` in the daemons' variable.
            if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric()) {
                return Err(malformed());
            }
            given.insert(name.to_owned(), parse_bool(value.trim()).map_err(|_| malformed())?);
        }
        let mut gates = Self { values: given.clone(), left_out: Vec::new() };
        for (name, default, group, since) in GATES {
            if since <= release {
                let value = given.get(name).or_else(|| given.get(group?)).copied().unwrap_or(default);
                gates.values.insert(name.to_owned(), value);
            } else if gates.values.remove(name) == Some(true) {
                gates.left_out.push(name.to_owned());
            }
        }
        if let Some((gate, other)) = NEEDS.into_iter().find(|(a, b)| gates.enabled(a) && !gates.enabled(b)) {
            return Err(GateError::Needs(gate, other));
        }
        match EXCLUDES.into_iter().find(|(a, b, since)| *since <= release && gates.enabled(a) && gates.enabled(b)) {
            Some((gate, other, _)) => Err(GateError::Excludes(gate, other)),
            None => Ok(gates),
        }
    }

    /// Whether new daemons register in cliques.
    pub fn cliques(&self) -> bool {
        self.enabled(CLIQUES)
    }

    /// NVIDIA's kubelet plugin refuses host-managed IMEX without this alpha gate.
    pub fn require_host_managed(&self) -> Result<(), GateError> {
        let on = self.values.get(HOST_MANAGED).copied().unwrap_or(self.enabled(ALL_ALPHA));
        on.then_some(()).ok_or(GateError::HostManagedIsOff)
    }

    /// Whether daemons that run with this `FEATURE_GATES` register in cliques. Their list may come
    /// from any release, so it is not validated.
    pub fn cliques_in(daemon_gates: &str) -> bool {
        let pairs = daemon_gates.split(',').filter_map(|pair| pair.split_once('='));
        pairs.rev().find(|(name, _)| name.trim() == CLIQUES).is_some_and(|(_, on)| parse_bool(on.trim()) == Ok(true))
    }

    fn enabled(&self, name: &str) -> bool {
        self.values.get(name) == Some(&true)
    }
}

impl fmt::Display for FeatureGates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.values.iter().try_for_each(|(name, value)| write!(f, "{name}={value},"))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn parse(text: &str) -> Result<FeatureGates, GateError> {
        FeatureGates::parse(text, V0_4)
    }

    fn enabled(text: &str) -> Vec<String> {
        parse(text).unwrap().values.into_iter().filter_map(|(name, on)| on.then_some(name)).collect()
    }

    #[test]
    fn a_group_sets_the_gates_of_its_stage_that_are_not_given() {
        assert_eq!(enabled("LoggingBetaOptions=true,AllBeta=false,"), ["ContextualLogging", "LoggingBetaOptions"]);
        assert_eq!(
            enabled("AllBeta=0, DynamicMIG = false,AllAlpha=T,NVMLDeviceHealthCheck=false,ContextualLogging=false"),
            [
                "AllAlpha",
                "DeviceMetadata",
                "LoggingAlphaOptions",
                "MPSSupport",
                "PassthroughSupport",
                "TimeSlicingSettings"
            ]
        );
    }

    #[test]
    fn what_would_crash_the_daemons_is_refused() {
        use GateError::*;
        for (text, error) in [
            ("Cliques=true", Unknown("Cliques".into())),
            ("MPSSupport", Malformed("MPSSupport".into())),
            ("MPSSupport=yes", Malformed("MPSSupport=yes".into())),
            ("IMEXDaemonsWithDNSNames=false", Needs(CLIQUES, "IMEXDaemonsWithDNSNames")),
            ("DeviceMetadata=true", Needs("DeviceMetadata", "PassthroughSupport")),
            ("AllAlpha=true", Excludes("DynamicMIG", "PassthroughSupport")),
            ("DynamicMIG=true,NVMLDeviceHealthCheck=true", Excludes("DynamicMIG", "NVMLDeviceHealthCheck")),
            ("DynamicMIG=true,MPSSupport=true", Excludes("DynamicMIG", "MPSSupport")),
            (
                "PassthroughSupport=true,NVMLDeviceHealthCheck=1",
                Excludes("PassthroughSupport", "NVMLDeviceHealthCheck"),
            ),
        ] {
            assert_eq!(parse(text), Err(error), "{text}");
        }
    }

    #[test]
    fn an_older_release_gets_only_its_own_gates_and_rules() {
        let gates = FeatureGates::parse("ComputeDomainCliques=true,IMEXDaemonsWithDNSNames=false", V25_8).unwrap();
        let wanted = "AllAlpha=false,AllBeta=false,ContextualLogging=true,IMEXDaemonsWithDNSNames=false,\
                      LoggingAlphaOptions=false,LoggingBetaOptions=true,MPSSupport=false,TimeSlicingSettings=false,";
        assert_eq!((gates.to_string().as_str(), gates.cliques()), (wanted, false));
        assert_eq!(gates.left_out, [CLIQUES]);

        let all = parse("").unwrap().to_string();
        assert_eq!(FeatureGates::parse("", V25_12).unwrap().to_string(), all.replace("DeviceMetadata=false,", ""));
        assert!(FeatureGates::parse("PassthroughSupport=true,NVMLDeviceHealthCheck=true", V25_12).is_ok());
    }

    #[test]
    fn a_newer_release_also_gets_the_gates_that_we_do_not_know() {
        let wanted = parse("").unwrap().to_string().replace("Contextual", "ConsumableShares=true,Contextual");
        assert_eq!(FeatureGates::parse("ConsumableShares=1", Newer).unwrap().to_string(), wanted);
        for text in ["=true", "$(POD_NAME)=true"] {
            assert_eq!(FeatureGates::parse(text, Newer), Err(GateError::Malformed(text.into())));
        }
    }

    #[test]
    fn daemons_that_predate_the_gate_use_no_cliques() {
        assert!(!FeatureGates::cliques_in("IMEXDaemonsWithDNSNames=true,NoComputeDomainCliques=true,"));
        assert!(FeatureGates::cliques_in("FromALaterRelease=true,ComputeDomainCliques=true"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn the_daemons_read_back_exactly_our_gates(given in prop::collection::vec((0..GATES.len(), any::<bool>()), 0..8)) {
            let text: Vec<_> = given.iter().map(|(gate, on)| format!("{}={on}", GATES[*gate].0)).collect();
            if let Ok(gates) = parse(&text.join(",")) {
                let listed = gates.to_string();
                let pairs: Vec<_> = listed.split_terminator(',').collect();
                prop_assert!(pairs.len() == 14 && pairs.is_sorted() && listed.ends_with(','));
                prop_assert!(text.last().is_none_or(|last| pairs.contains(&last.as_str())));
                prop_assert_eq!(FeatureGates::cliques_in(&listed), gates.cliques());
                prop_assert_eq!(parse(&listed), Ok(gates));
            }
        }

        #[test]
        fn any_text_is_refused_or_read_back(text in r"((ComputeDomainCliques|AllAlpha|AllBeta|true|T|0|\PC{0,3})[=, ]{0,2}){0,6}") {
            FeatureGates::cliques_in(&text);
            if let Ok(gates) = parse(&text) {
                prop_assert_eq!(parse(&gates.to_string()), Ok(gates));
            }
        }
    }
}
