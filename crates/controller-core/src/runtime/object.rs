//! An object as the server sent it. Keeping the text costs a fraction of the memory of a decoded tree, loses no field
//! that we do not know, and lets an object that fails to decode still be named and reported on.

use std::{collections::BTreeMap, fmt};

use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};
use serde_json::{Value, json, value::RawValue};

use crate::{Key, Kind, text};

/// The metadata that decides identity and ownership.
#[derive(Clone, Debug)]
pub struct Meta {
    pub key: Key,
    pub uid: Box<str>,
    /// `resourceVersion`. Versions of one resource are ordered.
    pub version: u64,
    pub generation: i64,
    /// Has a `deletionTimestamp`.
    pub deleting: bool,
    /// Is being deleted and has no finalizer or grace period left, so this is the object's last version.
    pub(crate) gone: bool,
    pub controller: Option<Controller>,
}

/// The owner reference with `controller: true`.
#[derive(Clone, Debug)]
pub struct Controller {
    pub kind: Box<str>,
    pub name: Box<str>,
    pub uid: Box<str>,
}

impl Meta {
    pub(crate) fn parse(json: &str) -> serde_json::Result<Self> {
        Ok(serde_json::from_str::<Head>(json)?.metadata.into())
    }

    pub fn controlled_by(&self, uid: &str) -> bool {
        self.controller.as_ref().is_some_and(|controller| &*controller.uid == uid)
    }
}

#[derive(Deserialize)]
struct Head<'a> {
    #[serde(borrow, default)]
    metadata: RawMeta<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RawMeta<'a> {
    name: String,
    namespace: String,
    uid: Box<str>,
    resource_version: String,
    generation: i64,
    deletion_timestamp: Option<IgnoredAny>,
    deletion_grace_period_seconds: Option<i64>,
    finalizers: Option<Vec<IgnoredAny>>,
    owner_references: Option<Vec<RawOwner>>,
    #[serde(borrow)]
    managed_fields: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawOwner {
    kind: Box<str>,
    name: Box<str>,
    uid: Box<str>,
    controller: Option<bool>,
}

impl From<RawMeta<'_>> for Meta {
    fn from(raw: RawMeta<'_>) -> Self {
        let deleting = raw.deletion_timestamp.is_some();
        let held = raw.finalizers.is_some_and(|f| !f.is_empty()) || raw.deletion_grace_period_seconds.unwrap_or(0) > 0;
        let controller = raw.owner_references.into_iter().flatten().find(|owner| owner.controller == Some(true));
        Self {
            key: Key::new(&raw.namespace, &raw.name),
            uid: raw.uid,
            version: raw.resource_version.parse().unwrap_or(0),
            generation: raw.generation,
            deleting,
            gone: deleting && !held,
            controller: controller.map(|RawOwner { kind, name, uid, .. }| Controller { kind, name, uid }),
        }
    }
}

/// A field that does not fit its type, such as a number past 32 bits where the schema allows any.
#[derive(Debug, thiserror::Error)]
#[error("{path}: {cause}")]
pub struct DecodeError {
    path: String,
    cause: String,
}

#[derive(Clone)]
pub struct Object {
    pub meta: Meta,
    json: Box<str>,
}

impl Object {
    pub fn parse(json: &str) -> serde_json::Result<Self> {
        Ok(Self { meta: Meta::parse(json)?, json: json.into() })
    }

    /// Without `managedFields`, which are often half of an object. An update that has none leaves them as they are.
    pub(crate) fn parse_lean(json: &str) -> serde_json::Result<Self> {
        let raw = serde_json::from_str::<Head>(json)?.metadata;
        let json = match raw.managed_fields.map(RawValue::get) {
            Some(fields) => {
                let start = fields.as_ptr().addr() - json.as_ptr().addr();
                [&json[..start], "null", &json[start + fields.len()..]].concat().into()
            }
            None => json.into(),
        };
        Ok(Self { meta: raw.into(), json })
    }

    /// Like [`Self::parse_lean`], for known metadata. Text that has no `managedFields` is not parsed again.
    pub(crate) fn lean(meta: &Meta, json: &str) -> serde_json::Result<Self> {
        if json.contains(r#""managedFields":["#) {
            return Self::parse_lean(json);
        }
        Ok(Self { meta: meta.clone(), json: json.into() })
    }

    pub(crate) fn into_parts(self) -> (Meta, Box<str>) {
        (self.meta, self.json)
    }

    pub fn json(&self) -> &str {
        &self.json
    }

    /// The whole object as a tree; `Null` if it is nested more than 128 levels deep.
    pub fn value(&self) -> Value {
        serde_json::from_str(&self.json).unwrap_or_default()
    }

    /// Decodes the fields that `T` has. The error names the field and quotes its value, so it is not for Secrets.
    pub fn decode<T: DeserializeOwned>(&self) -> Result<T, DecodeError> {
        serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(&self.json)).map_err(|error| {
            let text = error.inner().to_string();
            // A position in text that the user never saw only misleads.
            let cause = text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause).to_owned();
            DecodeError { path: error.path().to_string(), cause }
        })
    }

    /// One top-level field, `Null` if absent. It can be read whatever state the other fields are in.
    pub fn field(&self, name: &str) -> Value {
        self.fields().get(name).and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default()
    }

    /// Whether this is `earlier` with at most its status changed, as after our own report.
    pub(crate) fn is_same_but_for_status(&self, earlier: &Self) -> bool {
        let metadata = |object: &Self| {
            let mut metadata = object.field("metadata");
            metadata.as_object_mut().map(|fields| fields.remove("resourceVersion"));
            metadata
        };
        self.meta.generation == earlier.meta.generation && metadata(self) == metadata(earlier)
    }

    /// The text with one top-level field replaced and every other field byte for byte.
    pub(crate) fn with_field(&self, name: &str, value: &Value) -> serde_json::Result<Vec<u8>> {
        let value = serde_json::value::to_raw_value(value)?;
        let mut fields = self.fields();
        fields.insert(name.to_owned(), &value);
        text::json(&fields)
    }

    fn fields(&self) -> BTreeMap<String, &RawValue> {
        serde_json::from_str(&self.json).unwrap_or_default()
    }
}

/// Leaves out the JSON text, which may be a Secret's.
impl fmt::Debug for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Object({})", self.meta.key)
    }
}

/// An object's kind, name and UID, as an owner reference or an Event needs them.
#[derive(Clone, Debug)]
pub struct Identity {
    pub kind: Kind,
    pub key: Key,
    pub uid: Box<str>,
}

impl Identity {
    pub fn new(kind: Kind, meta: &Meta) -> Self {
        Self { kind, key: meta.key.clone(), uid: meta.uid.clone() }
    }

    /// The entry of `ownerReferences` that makes this object the controller.
    pub(crate) fn owner_reference(&self) -> Value {
        json!({
            "apiVersion": self.kind.api_version,
            "kind": self.kind.name,
            "name": self.key.name(),
            "uid": self.uid,
            "controller": true,
            "blockOwnerDeletion": true,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = r#"{"metadata":{"name":"a","namespace":"n","managedFields":[{"manager":"m"}],"resourceVersion":"12"},"spec":{"z":1.0,"a":18446744073709551616,"port":5000000000}}"#;

    #[test]
    fn replacing_a_field_leaves_the_others_byte_for_byte() {
        let text = Object::parse(TEXT).unwrap().with_field("metadata", &json!({"name": "b"})).unwrap();
        let expected = r#"{"metadata":{"name":"b"},"spec":{"z":1.0,"a":18446744073709551616,"port":5000000000}}"#;
        assert_eq!(String::from_utf8(text).unwrap(), expected);
    }

    #[test]
    fn a_lean_copy_drops_only_the_managed_fields() {
        let object = Object::parse_lean(TEXT).unwrap();
        assert_eq!(object.json(), TEXT.replace(r#"[{"manager":"m"}]"#, "null"));
        assert_eq!((object.meta.key.to_string(), object.meta.version), ("n/a".to_owned(), 12));
        for text in [TEXT, object.json()] {
            assert_eq!(Object::lean(&object.meta, text).unwrap().json(), object.json());
        }
    }

    #[test]
    fn a_decode_error_names_the_field_and_the_value() {
        #[derive(Debug, Deserialize)]
        struct Ports {
            #[serde(rename = "port")]
            _port: i32,
        }
        #[derive(Debug, Deserialize)]
        struct Whole {
            #[serde(rename = "spec")]
            _spec: Ports,
        }
        let error = Object::parse(TEXT).unwrap().decode::<Whole>().unwrap_err();
        assert_eq!(error.to_string(), "spec.port: invalid value: integer `5000000000`, expected i32");
    }
}
