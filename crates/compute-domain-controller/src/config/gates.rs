//! Feature gates. The controller reads one of them; all of them are handed to the daemons, which
//! crash on a gate or a combination that they do not know. So both are checked at start-up.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use controller_core::flags::parse_bool;

const ALL_ALPHA: &str = "AllAlpha";
const ALL_BETA: &str = "AllBeta";
const CLIQUES: &str = "ComputeDomainCliques";

/// Each gate's name, its default, and the group gate that sets it when it is not given itself.
const GATES: [(&str, bool, Option<&str>); 14] = [
    (ALL_ALPHA, false, None),
    (ALL_BETA, false, None),
    (CLIQUES, true, Some(ALL_BETA)),
    ("ContextualLogging", true, None),
    ("CrashOnNVLinkFabricErrors", true, Some(ALL_BETA)),
    ("DeviceMetadata", false, Some(ALL_ALPHA)),
    ("DynamicMIG", false, Some(ALL_ALPHA)),
    ("IMEXDaemonsWithDNSNames", true, Some(ALL_BETA)),
    ("LoggingAlphaOptions", false, Some(ALL_ALPHA)),
    ("LoggingBetaOptions", true, Some(ALL_BETA)),
    ("MPSSupport", false, Some(ALL_ALPHA)),
    ("NVMLDeviceHealthCheck", false, Some(ALL_ALPHA)),
    ("PassthroughSupport", false, Some(ALL_ALPHA)),
    ("TimeSlicingSettings", false, Some(ALL_ALPHA)),
];

const NEEDS: [(&str, &str); 2] = [(CLIQUES, "IMEXDaemonsWithDNSNames"), ("DeviceMetadata", "PassthroughSupport")];

const EXCLUDES: [(&str, &str); 4] = [
    ("DynamicMIG", "PassthroughSupport"),
    ("DynamicMIG", "NVMLDeviceHealthCheck"),
    ("DynamicMIG", "MPSSupport"),
    ("PassthroughSupport", "NVMLDeviceHealthCheck"),
];

/// The effective value of every gate. It displays as the daemons' `FEATURE_GATES`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FeatureGates(BTreeMap<&'static str, bool>);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum GateError {
    #[error("{0:?} is not of the form Name=true or Name=false")]
    Malformed(String),
    #[error("unknown feature gate {0:?}; the gates are {known}", known = GATES.map(|(name, ..)| name).join(", "))]
    Unknown(String),
    #[error("feature gate {0} needs {1}=true")]
    Needs(&'static str, &'static str),
    #[error("feature gates {0} and {1} cannot both be true")]
    Excludes(&'static str, &'static str),
}

impl FeatureGates {
    /// Whether new daemons register in cliques.
    pub fn cliques(&self) -> bool {
        self.enabled(CLIQUES)
    }

    /// Whether daemons that run with this `FEATURE_GATES` register in cliques. Their list may come
    /// from any release, so it is not validated.
    pub fn cliques_in(daemon_gates: &str) -> bool {
        let pairs = daemon_gates.split(',').filter_map(|pair| pair.split_once('='));
        pairs.rev().find(|(name, _)| name.trim() == CLIQUES).is_some_and(|(_, on)| parse_bool(on.trim()) == Ok(true))
    }

    fn enabled(&self, name: &str) -> bool {
        self.0.get(name) == Some(&true)
    }
}

impl FromStr for FeatureGates {
    type Err = GateError;

    fn from_str(text: &str) -> Result<Self, GateError> {
        let mut given = BTreeMap::new();
        for pair in text.split(',').map(str::trim).filter(|pair| !pair.is_empty()) {
            let malformed = || GateError::Malformed(pair.to_owned());
            let (name, value) = pair.split_once('=').ok_or_else(malformed)?;
            let name = name.trim();
            if !GATES.iter().any(|(known, ..)| *known == name) {
                return Err(GateError::Unknown(name.to_owned()));
            }
            given.insert(name, parse_bool(value.trim()).map_err(|_| malformed())?);
        }
        let gates = Self(BTreeMap::from(GATES.map(|(name, default, group)| {
            (name, given.get(name).or_else(|| given.get(group?)).copied().unwrap_or(default))
        })));
        if let Some((gate, other)) = NEEDS.into_iter().find(|(a, b)| gates.enabled(a) && !gates.enabled(b)) {
            return Err(GateError::Needs(gate, other));
        }
        if let Some((gate, other)) = EXCLUDES.into_iter().find(|(a, b)| gates.enabled(a) && gates.enabled(b)) {
            return Err(GateError::Excludes(gate, other));
        }
        Ok(gates)
    }
}

impl fmt::Display for FeatureGates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(name, value)| write!(f, "{name}={value},"))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn enabled(text: &str) -> Vec<&'static str> {
        text.parse::<FeatureGates>().unwrap().0.into_iter().filter_map(|(name, on)| on.then_some(name)).collect()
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
            assert_eq!(text.parse::<FeatureGates>(), Err(error), "{text}");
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
            if let Ok(gates) = text.join(",").parse::<FeatureGates>() {
                let listed = gates.to_string();
                let pairs: Vec<_> = listed.split_terminator(',').collect();
                prop_assert!(pairs.len() == 14 && pairs.is_sorted() && listed.ends_with(','));
                prop_assert!(text.last().is_none_or(|last| pairs.contains(&last.as_str())));
                prop_assert_eq!(FeatureGates::cliques_in(&listed), gates.cliques());
                prop_assert_eq!(listed.parse(), Ok(gates));
            }
        }

        #[test]
        fn any_text_is_refused_or_read_back(text in r"((ComputeDomainCliques|AllAlpha|AllBeta|true|T|0|\PC{0,3})[=, ]{0,2}){0,6}") {
            FeatureGates::cliques_in(&text);
            if let Ok(gates) = text.parse::<FeatureGates>() {
                prop_assert_eq!(gates.to_string().parse(), Ok(gates));
            }
        }
    }
}
