//! Durations as Go writes them, such as `15s`, `1m30s` and `0.5h`.

use std::time::Duration;

const UNITS: [(&str, u128); 8] = [
    ("ns", 1),
    ("us", 1_000),
    ("\u{b5}s", 1_000),
    ("\u{3bc}s", 1_000),
    ("ms", 1_000_000),
    ("s", 1_000_000_000),
    ("m", 60_000_000_000),
    ("h", 3_600_000_000_000),
];

/// Later digits of a fraction are worth less than a nanosecond in every unit.
const FRACTION_DIGITS: usize = 18;

/// Parses a Go duration that is not negative.
pub fn parse(text: &str) -> Result<Duration, String> {
    nanoseconds(text.strip_prefix('+').unwrap_or(text))
        .filter(|total| i64::try_from(*total).is_ok())
        .and_then(|total| u64::try_from(total).ok())
        .map(Duration::from_nanos)
        .ok_or_else(|| "expected a duration with a unit, such as 500ms, 15s or 1m30s".to_owned())
}

fn nanoseconds(mut rest: &str) -> Option<u128> {
    if rest == "0" {
        return Some(0);
    }
    let numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut total = 0u128;
    loop {
        let (number, tail) = rest.split_at(rest.find(|c| !numeric(c))?);
        let (unit, tail) = tail.split_at(tail.find(numeric).unwrap_or(tail.len()));
        let (_, scale) = UNITS.iter().find(|(name, _)| *name == unit)?;
        total = total.checked_add(scaled(number, *scale)?)?;
        rest = tail;
        if rest.is_empty() {
            return Some(total);
        }
    }
}

fn scaled(number: &str, scale: u128) -> Option<u128> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if (whole.is_empty() && fraction.is_empty()) || fraction.contains('.') {
        return None;
    }
    let fraction = fraction.get(..FRACTION_DIGITS).unwrap_or(fraction);
    let digits = |text: &str| if text.is_empty() { Some(0) } else { text.parse::<u128>().ok() };
    let part = digits(fraction)? * scale / 10u128.pow(u32::try_from(fraction.len()).ok()?);
    digits(whole)?.checked_mul(scale)?.checked_add(part)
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
