//! Exact arithmetic on Kubernetes quantities.
//!
//! k8s-openapi's `Quantity` is a string, so `1000m` differs from `1`. An [`Amount`] is the number behind it.

use std::{cmp::Ordering, fmt, str::FromStr};

use k8s_openapi::apimachinery::pkg::api::resource::Quantity;

/// Kubernetes keeps nine decimal places.
const ONE: i128 = 1_000_000_000;
const MILLI: i128 = ONE / 1000;
/// From 10^-9, in steps of 1000.
const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
/// From 1, in steps of 1024.
const BINARY: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/// The value of a quantity. It compares by value and prints in Kubernetes' canonical form.
#[derive(Clone, Copy, Debug)]
pub struct Amount {
    nanos: i128,
    notation: Notation,
}

/// The canonical form stays in the family of suffixes that the input used.
#[derive(Clone, Copy, Debug)]
enum Notation {
    Decimal,
    Binary,
    Exponent,
}

/// Why a text is no [`Amount`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("{0:?} is not a quantity such as 2, 500m or 1.5Gi")]
    Malformed(String),
    #[error("the quantity {0:?} is too large")]
    TooLarge(String),
}

impl Amount {
    /// A count of bytes, which prints with a binary suffix where one fits.
    pub fn from_bytes(bytes: i64) -> Self {
        Self { nanos: i128::from(bytes) * ONE, notation: Notation::Binary }
    }

    /// The value in whole units, rounded away from zero as Kubernetes does, and capped at the range of `i64`.
    pub fn whole(self) -> i64 {
        let capped = if self.is_negative() { i64::MIN } else { i64::MAX };
        i64::try_from(divide_away_from_zero(self.nanos, ONE)).unwrap_or(capped)
    }

    /// Half of an amount of memory, to a thousandth of a byte. It prints with a binary suffix where one fits.
    pub fn half(self) -> Self {
        Self { nanos: divide_away_from_zero(self.nanos, MILLI) / 2 * MILLI, notation: Notation::Binary }
    }

    pub fn is_zero(self) -> bool {
        self.nanos == 0
    }

    pub fn is_negative(self) -> bool {
        self.nanos < 0
    }
}

fn divide_away_from_zero(value: i128, unit: i128) -> i128 {
    value / unit + (value % unit).signum()
}

impl FromStr for Amount {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let malformed = || Error::Malformed(text.to_owned());
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let number_end = unsigned.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(unsigned.len());
        let (number, suffix) = unsigned.split_at(number_end);
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        if fraction.contains('.') || (whole.is_empty() && fraction.is_empty()) {
            return Err(malformed());
        }
        let (notation, tens, kibis) = read_suffix(suffix).ok_or_else(malformed)?;

        // Least significant digit first, so that any number of digits is multiplied exactly.
        let mut digits: Vec<u8> = whole.bytes().chain(fraction.bytes()).rev().map(|digit| digit - b'0').collect();
        (0..kibis).for_each(|_| multiply_by_1024(&mut digits));
        let magnitude = shift_rounding_up(&digits, tens + 9 - fraction.len() as i64)
            .ok_or_else(|| Error::TooLarge(text.to_owned()))?;
        // The API server caps binary quantities, and only those.
        let magnitude = if kibis > 0 { magnitude.min(i128::from(i64::MAX) * ONE) } else { magnitude };
        Ok(Self { nanos: if text.starts_with('-') { -magnitude } else { magnitude }, notation })
    }
}

/// The notation, the power of 10 and the power of 1024 that a suffix stands for.
fn read_suffix(suffix: &str) -> Option<(Notation, i64, usize)> {
    if let Some(step) = DECIMAL.iter().position(|known| *known == suffix) {
        return Some((Notation::Decimal, 3 * step as i64 - 9, 0));
    }
    if let Some(step) = BINARY.iter().position(|known| *known == suffix) {
        return Some((Notation::Binary, 0, step));
    }
    let exponent: i32 = suffix.strip_prefix(['e', 'E'])?.parse().ok()?;
    Some((Notation::Exponent, exponent.into(), 0))
}

fn multiply_by_1024(digits: &mut Vec<u8>) {
    let mut carry = 0;
    digits.extend([0; 4]);
    for digit in digits {
        carry += u32::from(*digit) * 1024;
        *digit = (carry % 10) as u8;
        carry /= 10;
    }
}

/// `digits` times ten to the `power`, or `None` on overflow.
fn shift_rounding_up(digits: &[u8], power: i64) -> Option<i128> {
    let (dropped, kept) = digits.split_at(usize::try_from(-power).unwrap_or(0).min(digits.len()));
    let mut value =
        kept.iter().rev().try_fold(0i128, |sum, digit| sum.checked_mul(10)?.checked_add((*digit).into()))?;
    if value != 0 && power > 0 {
        value = value.checked_mul(10i128.checked_pow(power.try_into().ok()?)?)?;
    }
    value.checked_add(dropped.iter().any(|digit| *digit != 0).into())
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.notation {
            _ if self.is_zero() => f.write_str("0"),
            Notation::Binary if self.nanos % ONE == 0 && self.nanos.abs() >= 1024 * ONE => {
                let (mantissa, steps) = reduce(self.nanos / ONE, 1024, BINARY.len() - 1);
                write!(f, "{mantissa}{}", BINARY[steps])
            }
            Notation::Binary | Notation::Decimal => {
                let (mantissa, steps) = reduce(self.nanos, 1000, DECIMAL.len() - 1);
                write!(f, "{mantissa}{}", DECIMAL[steps])
            }
            Notation::Exponent => match reduce(self.nanos, 1000, usize::MAX) {
                (mantissa, 3) => write!(f, "{mantissa}"),
                (mantissa, steps) => write!(f, "{mantissa}e{}", 3 * steps as i64 - 9),
            },
        }
    }
}

/// Divides by `base` while that is exact, at most `limit` times, and says how often it did.
fn reduce(mut value: i128, base: i128, limit: usize) -> (i128, usize) {
    let mut steps = 0;
    while steps < limit && value % base == 0 {
        value /= base;
        steps += 1;
    }
    (value, steps)
}

impl PartialEq for Amount {
    fn eq(&self, other: &Self) -> bool {
        self.nanos == other.nanos
    }
}

impl Eq for Amount {}

impl PartialOrd for Amount {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Amount {
    fn cmp(&self, other: &Self) -> Ordering {
        self.nanos.cmp(&other.nanos)
    }
}

impl TryFrom<&Quantity> for Amount {
    type Error = Error;

    fn try_from(quantity: &Quantity) -> Result<Self, Error> {
        quantity.0.parse()
    }
}

impl From<Amount> for Quantity {
    fn from(amount: Amount) -> Self {
        Self(amount.to_string())
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::select, test_runner::RngSeed};

    use super::*;

    fn amount(text: &str) -> Amount {
        text.parse().unwrap()
    }

    #[test]
    fn prints_the_canonical_form() {
        for (text, canonical) in [
            ("1", "1"),
            ("1000m", "1"),
            ("0.25", "250m"),
            (".5", "500m"),
            ("5.", "5"),
            ("+1000", "1k"),
            ("1024", "1024"),
            ("-1.5", "-1500m"),
            ("2048Mi", "2Gi"),
            ("1.5Gi", "1536Mi"),
            ("0.1Gi", "107374182400m"),
            ("0.9765625Ki", "1k"),
            ("0Gi", "0"),
            ("0e999999", "0"),
            ("1E", "1E"),
            ("12E4", "120e3"),
            ("100e-2", "1"),
            ("1.5e-3", "1500e-6"),
            ("0.0000000001", "1n"),
            ("-1e-999999", "-1e-9"),
            ("9Ei", "9223372036854775807"),
        ] {
            assert_eq!(amount(text).to_string(), canonical, "{text}");
        }
    }

    #[test]
    fn refuses_what_is_no_quantity() {
        for text in ["", "Gi", ".", "-", "1.2.3", "1 Gi", " 1", "1K", "1GB", "1e", "1e1.5", "--1", "0x10", "１"] {
            assert_eq!(text.parse::<Amount>(), Err(Error::Malformed(text.to_owned())));
        }
        assert_eq!("1e40".parse::<Amount>().unwrap_err().to_string(), r#"the quantity "1e40" is too large"#);
    }

    #[test]
    fn halves_and_rounds_memory() {
        assert_eq!(amount("1Gi").half().to_string(), "512Mi");
        assert_eq!(amount("1G").half().to_string(), "500000000");
        assert_eq!(amount("3").half().to_string(), "1500m");
        assert_eq!([amount("1001m").whole(), amount("-1m").whole(), amount("1e25").whole()], [2, -1, i64::MAX]);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn printing_keeps_the_value(text in r"[+-]?[0-9]{1,9}(\.[0-9]{0,12})?([numkMGTPE]|[KMGTPE]i|e-?[0-9])?") {
            prop_assert_eq!(amount(&amount(&text).to_string()), amount(&text));
        }

        #[test]
        fn order_is_that_of_the_numbers(
            left in -5000i64..5000,
            right in -5000i64..5000,
            (suffix, unit) in select(vec![("", 1), ("k", 1000), ("Ki", 1 << 10), ("Gi", 1 << 30), ("e6", 1_000_000)]),
        ) {
            let scaled = amount(&format!("{left}{suffix}"));
            prop_assert_eq!(scaled, amount(&format!("{}m", left * unit * 1000)));
            prop_assert_eq!(scaled.cmp(&Amount::from_bytes(right * unit)), left.cmp(&right));
            prop_assert_eq!(scaled.whole(), left * unit);
        }

        #[test]
        fn any_text_parses_or_is_named_in_the_error(text in "[-+0-9.eEiKGmé ]{0,50}") {
            match text.parse::<Amount>() {
                Ok(parsed) => prop_assert_eq!(amount(&parsed.to_string()), parsed),
                Err(error) => prop_assert!(error.to_string().contains(&text)),
            }
        }
    }
}
