//! The usual answer of [`contains`](super::contains), read off an object's text. Building its tree costs several times that.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::{
    compare::is_exact,
    defaults::{is_free_form, is_unset},
};

/// Whether `live` has everything that `wanted` says, in the same spelling. `false` proves nothing: compare the trees then.
pub(super) fn plainly_contains(wanted: &Value, live: &str) -> bool {
    Glance { parent: "", field: "", wanted }.deserialize(&mut serde_json::Deserializer::from_str(live)).is_ok()
}

/// Reads one value, and fails at the first doubt.
#[derive(Clone, Copy)]
struct Glance<'a> {
    parent: &'a str,
    field: &'a str,
    wanted: &'a Value,
}

impl<'a> Glance<'a> {
    fn at(self, field: &'a str, wanted: &'a Value) -> Self {
        Self { parent: self.field, field, wanted }
    }
}

impl<'de> DeserializeSeed<'de> for Glance<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, live: D) -> Result<(), D::Error> {
        if self.wanted.is_null() {
            live.deserialize_ignored_any(IgnoredAny).map(drop)
        } else {
            live.deserialize_any(self)
        }
    }
}

impl<'de> Visitor<'de> for Glance<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the wanted value")
    }

    fn visit_bool<E: Error>(self, live: bool) -> Result<(), E> {
        require(self.wanted.as_bool() == Some(live))
    }

    fn visit_i64<E: Error>(self, live: i64) -> Result<(), E> {
        require(self.wanted.as_i64() == Some(live))
    }

    fn visit_u64<E: Error>(self, live: u64) -> Result<(), E> {
        require(self.wanted.as_u64() == Some(live))
    }

    fn visit_str<E: Error>(self, live: &str) -> Result<(), E> {
        require(self.wanted.as_str() == Some(live))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut live: A) -> Result<(), A::Error> {
        for item in self.wanted.as_array().ok_or_else(doubt)? {
            live.next_element_seed(self.at("", item))?.ok_or_else(doubt)?;
        }
        require(live.next_element::<IgnoredAny>()?.is_none())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut live: A) -> Result<(), A::Error> {
        let wanted = self.wanted.as_object().ok_or_else(doubt)?;
        let must_be_there = |name: &str, value: &Value| is_free_form(self.field) || !is_unset(name, value);
        let mut found = 0;
        while let Some(name) = live.next_key::<&str>()? {
            let value = wanted.get(name);
            require(value.is_some() || !is_exact(self.parent, self.field))?;
            live.next_value_seed(self.at(name, value.unwrap_or(&Value::Null)))?;
            found += usize::from(value.is_some_and(|value| must_be_there(name, value)));
        }
        require(found == wanted.iter().filter(|(name, value)| must_be_there(name, value)).count())
    }
}

fn require<E: Error>(holds: bool) -> Result<(), E> {
    if holds { Ok(()) } else { Err(doubt()) }
}

fn doubt<E: Error>() -> E {
    E::custom("not plainly the same")
}
