//! The Secret with the database's connection string.

use std::net::Ipv6Addr;

use controller_core::{
    Failure, Kind, Object,
    operator::{Live, Wanted},
    sync::Child,
};
use k8s_openapi::{
    ByteString,
    api::{apps::v1::Deployment, core::v1::Secret},
    jiff::Timestamp,
};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde::Deserialize;
use serde_json::Value;

use super::{Customizer, Sources};
use crate::api::Database;

pub const KIND: Kind = Kind::of::<Secret>();
pub(super) const DSN_KEY: &str = "dsn";
/// The pods follow this time and not a digest, which would expose the password to guessing.
pub(super) const CHANGED_AT: &str = "apps.nvidia.com/dsn-changed-at";

/// All but what RFC 3986 allows in either half of a URL's user information.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~')
    .remove(b'!')
    .remove(b'$')
    .remove(b'&')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')')
    .remove(b'*')
    .remove(b'+')
    .remove(b',')
    .remove(b';')
    .remove(b'=');

/// What the Secret's annotation is worked out from, beside the live Secret.
pub struct History<'a> {
    pub now: Timestamp,
    /// Its pod template has the time of the last change, should the Secret have lost it.
    pub deployment: &'a Value,
}

pub fn wanted(sources: &Sources, live: &Live) -> Result<Wanted, Failure> {
    let Sources { customizer, now, .. } = sources;
    let deployment = live.sibling(Kind::of::<Deployment>(), customizer.name()).map(|it| it.value()).unwrap_or_default();
    let history = History { now: *now, deployment: &deployment };
    Ok(render(customizer, &sources.inputs()?.dsn, live.own().map(Object::value).as_ref(), &history).into())
}

pub fn render(customizer: &Customizer, dsn: &str, live: Option<&Value>, history: &History) -> Child {
    let changed_at = match live {
        Some(live) if value(live, DSN_KEY).as_deref() != Some(dsn.as_bytes()) => Some(history.now.to_string()),
        _ => (live.and_then(changed_at).or_else(|| changed_at(&history.deployment["spec"]["template"])))
            .map(str::to_owned),
    };
    let mut annotations = customizer.own_annotations();
    annotations.remove(CHANGED_AT);
    annotations.extend(changed_at.map(|time| (CHANGED_AT.to_owned(), time)));
    Child::new(&Secret {
        metadata: customizer.metadata(annotations),
        type_: Some("Opaque".into()),
        data: Some([(DSN_KEY.to_owned(), ByteString(dsn.into()))].into()),
        ..Default::default()
    })
}

/// The database's name is not escaped: installs carry connection options in it, as in `name?sslmode=require`.
pub(super) fn dsn(database: &Database, password: &[u8]) -> String {
    let user = percent_encode(database.credentials.user.as_bytes(), ESCAPED);
    let password = percent_encode(password, ESCAPED);
    let host = match database.host.parse::<Ipv6Addr>() {
        Ok(_) => format!("[{}]", database.host),
        Err(_) => database.host.clone(),
    };
    format!("postgresql://{user}:{password}@{host}:{}/{}", database.port(), database.database_name)
}

pub(super) fn value(secret: &Value, key: &str) -> Option<Vec<u8>> {
    ByteString::deserialize(secret["data"].get(key)?).ok().map(|bytes| bytes.0)
}

/// Of a Secret or a pod template.
pub(super) fn changed_at(object: &Value) -> Option<&str> {
    object["metadata"]["annotations"][CHANGED_AT].as_str()
}
