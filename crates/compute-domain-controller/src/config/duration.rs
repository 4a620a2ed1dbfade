//! Durations as Go writes them, such as `15s`, `1m30s` and `0.5h`.

use std::time::Duration;

/// Parses a Go duration that is not negative. kube's parser alone would also take "", and more than Go's 292 years.
pub fn parse(text: &str) -> Result<Duration, String> {
    let parsed = text.parse::<kube::core::Duration>().ok().filter(|it| !it.is_negative() && !text.is_empty());
    (parsed.map(Duration::from).filter(|it| i64::try_from(it.as_nanos()).is_ok()))
        .ok_or_else(|| "expected a duration with a unit, such as 500ms, 15s or 1m30s".to_owned())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn reads_what_go_writes() {
        for (text, millis) in
            [("0", 0), ("15s", 15_000), ("+1m30s", 90_000), ("1.5h", 5_400_000), (".5s", 500), ("2.s", 2_000)]
        {
            assert_eq!(parse(text), Ok(Duration::from_millis(millis)), "{text}");
        }
        assert_eq!(parse("3\u{b5}s"), Ok(Duration::from_micros(3)));
    }

    #[test]
    fn refuses_what_go_refuses_and_negative_values() {
        for text in ["", "15", "s", ".s", "1d", "1 s", "1.2.3s", "1s2", "-1s", "1S", "2562048h"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn parts_add_up(hours in 0u64..9999, minutes in 0u64..999, seconds in 0u64..999, nanos in 0u32..1_000_000_000) {
            let wanted = Duration::new(hours * 3600 + minutes * 60 + seconds, nanos);
            prop_assert_eq!(parse(&format!("{hours}h{minutes}m{seconds}.{nanos:09}s")), Ok(wanted));
        }

        #[test]
        fn any_accepted_text_fits_a_go_duration(text in "([0-9.]{0,45}[hmsnu\u{b5}+-]{0,2}){0,3}") {
            if let Ok(duration) = parse(&text) {
                prop_assert!(i64::try_from(duration.as_nanos()).is_ok());
            }
        }
    }
}
