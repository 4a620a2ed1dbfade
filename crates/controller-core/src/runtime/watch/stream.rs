//! One list-and-watch loop. It never uses streaming lists, which some supported servers refuse.

use std::{io::BufRead, sync::Arc, time::Duration};

use http_body_util::BodyExt;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::{
    sync::watch,
    time::{Instant, sleep, timeout_at},
};

use super::{Connection, Refusal, Sink, State, connection::Stale};
use crate::{Api, ApiError, Backoff, Kind, Object, Selection, text};

const BACKOFF: Backoff = Backoff { base: Duration::from_millis(250), max: Duration::from_secs(10) };
/// The server is asked to end each watch after this long, and up to half as much again. One that outlives its time
/// hangs, so this also bounds how long a dead connection goes unnoticed.
const WATCH_SECONDS: u64 = 32;
const OVERDUE: Duration = Duration::from_secs(5);
/// A watch that lasted this long was healthy, however it ended.
const HEALTHY: Duration = Duration::from_secs(5);
/// A watch keeps this much of its buffer from one line to the next.
const USUAL_LINE: usize = 16 * 1024;

pub(super) struct Stream {
    pub api: Api,
    pub connection: Connection,
    pub kind: Kind,
    pub selection: Selection,
    pub optional: bool,
    pub sink: Arc<dyn Sink>,
    pub state: watch::Sender<State>,
}

#[derive(Deserialize)]
struct Event<'a> {
    r#type: &'a str,
    #[serde(borrow)]
    object: &'a RawValue,
}

/// How far a watch has come in the cluster's history.
#[derive(Default)]
struct Position {
    version: u64,
    /// Whether the next watch may start from `version`, without a list.
    resumable: bool,
    /// Present from a lost connection until the next list.
    stale: Option<Stale>,
}

/// The type and object in a watch's line.
fn read_event(line: &[u8]) -> serde_json::Result<(&str, Object)> {
    let Event { r#type, object } = serde_json::from_slice(line)?;
    Ok((r#type, Object::parse_lean(object.get())?))
}

impl Stream {
    pub(super) async fn run(self) {
        let (mut position, mut orders) = (Position::default(), self.connection.relist_orders());
        let mut failures = 0;
        let mut complaint = String::new();
        loop {
            let mut opened = None;
            let result = tokio::select! {
                biased;
                _ = orders.changed(), if position.version > 0 => {
                    self.distrust(&mut position);
                    continue;
                }
                result = self.follow(&mut position, &mut opened) => result,
            };
            if opened.is_some() {
                complaint.clear();
            }
            if let Err(error) = result {
                match error.code {
                    Some(429) => {}
                    None | Some(500..) => self.distrust(&mut position),
                    Some(_) => position.resumable = false,
                }
                self.report(error, &mut complaint);
            }
            if opened.is_some_and(|opened: Instant| opened.elapsed() >= HEALTHY) {
                failures = 0;
            } else {
                sleep(BACKOFF.jittered(failures)).await;
                failures = failures.saturating_add(1);
            }
        }
    }

    /// Asks for a new list, and, unless the watch is optional, holds all passes back until that is done.
    fn distrust(&self, position: &mut Position) {
        position.resumable = false;
        if matches!(*self.state.borrow(), State::Synced | State::Relisting) {
            self.state.send_replace(State::Relisting);
            if !self.optional {
                position.stale.get_or_insert_with(|| self.connection.lost());
            }
        }
    }

    /// Lists if there is no version to go on from, then watches until the stream ends.
    async fn follow(&self, position: &mut Position, opened: &mut Option<Instant>) -> Result<(), ApiError> {
        if position.resumable && self.revision().await? < position.version {
            self.distrust(position);
            self.connection.relist_all();
        }
        if !position.resumable {
            let version = self.list().await?;
            if version < position.version {
                tracing::warn!(
                    "the cluster's revision went back from {} to {version}, as after a restore of etcd; listed {} again",
                    position.version,
                    self.subject()
                );
            } else if position.stale.is_some() {
                tracing::info!("listed {} again after a lost connection", self.subject());
            }
            *position = Position { version, resumable: true, stale: None };
        }
        let seconds = WATCH_SECONDS + text::random() % (WATCH_SECONDS / 2);
        let mut body = self.api.open_watch(self.kind, &self.selection, &position.version.to_string(), seconds).await?;
        let deadline = *opened.insert(Instant::now()) + Duration::from_secs(seconds) + OVERDUE;
        if let State::Refused(_) = self.state.send_replace(State::Synced) {
            tracing::info!("{} can be watched now", self.subject());
        }
        let mut pending = Vec::new();
        loop {
            let frame = match timeout_at(deadline, body.frame()).await {
                Ok(Some(frame)) => frame.map_err(|error| ApiError::transport(&error))?,
                Ok(None) => return Ok(()),
                Err(_) => {
                    self.connection.relist_all();
                    return Err(ApiError::unanswered("the connection went silent"));
                }
            };
            let data = frame.into_data().unwrap_or_default();
            let mut rest = &data[..];
            while !rest.is_empty() {
                // Reading from memory cannot fail.
                let _ = rest.read_until(b'\n', &mut pending);
                if pending.ends_with(b"\n") {
                    self.deliver(&pending, &mut position.version)?;
                    pending.clear();
                    pending.shrink_to(USUAL_LINE);
                }
            }
        }
    }

    /// The cluster's current revision. The server accepts a watch from a later one without a word, and shows nothing.
    async fn revision(&self) -> Result<u64, ApiError> {
        // With a selector, the server would read objects until one matches.
        let any = Selection::all().namespace(&self.selection.namespace).metadata_only();
        Ok(self.api.current_version(self.kind, &any).await?.parse().unwrap_or(0))
    }

    async fn list(&self) -> Result<u64, ApiError> {
        self.sink.list_started();
        let version = if self.sink.lists() {
            let mut each = |json: &str| {
                let (meta, json) = Object::parse_lean(json)?.into_parts();
                self.sink.listed(meta, &json);
                Ok(())
            };
            self.api.pages(self.kind, &self.selection, None, &mut each).await?
        } else {
            self.api.current_version(self.kind, &self.selection).await?
        };
        let version = version.parse().unwrap_or(0);
        self.sink.list_ended(version);
        Ok(version)
    }

    fn deliver(&self, line: &[u8], version: &mut u64) -> Result<(), ApiError> {
        // Going on from the same place would meet the same line again.
        let unreadable = |_| ApiError::refusal(500, "", "the watch sent an event that is not the JSON expected".into());
        let (type_, object) = read_event(line).map_err(unreadable)?;
        let (meta, json) = object.into_parts();
        if type_ == "ERROR" {
            return Err(ApiError::from_reply(None, json.as_bytes()));
        }
        *version = meta.version;
        match type_ {
            "BOOKMARK" => self.sink.bookmark(meta.version),
            other => self.sink.changed(meta, &json, other == "DELETED"),
        }
        Ok(())
    }

    /// Logs each kind of trouble once, and tells those who wait for this watch of a refusal.
    fn report(&self, error: ApiError, complaint: &mut String) {
        let (subject, optional) = (self.subject(), self.optional);
        let advice = match error.code {
            Some(410) => return tracing::debug!("the watch of {subject} expired; listing again"),
            Some(404) => format!(
                "the cluster does not serve {subject} ({}): install its CRD, or a Kubernetes version that has it",
                self.kind.api_version
            ),
            Some(403) => {
                format!("not allowed to list and watch {subject}: add that right to this controller's role ({error})")
            }
            Some(400 | 401) => format!("the API server refuses to list {subject}: {error}"),
            _ => format!("cannot watch {subject}, retrying: {error}"),
        };
        let starting = matches!(*self.state.borrow(), State::Starting);
        // Start-up does not wait for an optional kind that the server cannot list, as when its webhook is broken.
        let refused = error.code.is_some_and(|code| matches!(code, 400 | 401 | 403 | 404) || (optional && starting));
        if refused && optional {
            self.api.read_failed(&error);
        }
        // A required watch that is refused at start-up ends the process with this same message.
        let fatal = refused && !optional && starting;
        if *complaint != advice && !fatal {
            if optional && error.is_not_found() {
                tracing::info!("the cluster does not serve {subject}; going on without, until it does");
            } else {
                tracing::warn!("{advice}");
            }
        }
        complaint.clone_from(&advice);
        if refused {
            self.state.send_replace(State::Refused(Refusal { advice, error }));
        }
    }

    fn subject(&self) -> String {
        match &*self.selection.namespace {
            "" => self.kind.resource(),
            namespace => format!("{} in namespace {namespace}", self.kind.resource()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_event_is_read_in_any_form_of_json_and_a_cut_one_is_refused() {
        let object = r#"{"metadata":{"resourceVersion":"7"}}"#;
        for line in [
            format!(r#"{{"type":"ADDED","object":{object}}}"#),
            format!(r#"{{"type":"ADDED","object":{object},"later":{{}}}}"#),
            format!(r#"{{"object": {object}, "type": "ADDED"}}"#),
        ] {
            let line = line + "\n";
            let (type_, read) = read_event(line.as_bytes()).unwrap();
            assert_eq!((type_, read.json(), read.meta.version), ("ADDED", object, 7), "{line}");
        }
        assert!(read_event(b"{\"type\":\"ADDED\",\"object\":{\"metadata\":{}}\n").is_err());
    }
}
