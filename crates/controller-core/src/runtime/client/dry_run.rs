//! The one hook through which a dry run, such as `plan`, takes the place of the API server for writes.

use std::any::Any;

use futures::future::BoxFuture;

use super::{Api, ApiError, Write};
use crate::{Key, Kind, Object};

pub(crate) trait DryRunHook: Any + Send + Sync {
    /// Records a write instead of sending it, and answers as the API server would.
    fn write<'a>(&'a self, api: &'a Api, write: Write) -> BoxFuture<'a, Result<Object, ApiError>>;

    /// The object as the recorded writes would have left it, or `None` if none of them touched it.
    fn staged(&self, kind: Kind, key: &Key) -> Option<Result<Option<Object>, ApiError>>;

    fn remark(&self, remark: Remark<'_>);
}

/// What a dry run cannot learn from the writes alone.
pub(crate) enum Remark<'a> {
    /// Why the next write to this object is made.
    Reason(Kind, &'a Key, String),
    Unchanged(Kind, &'a Key),
    /// Work whose writes cannot be known in advance.
    Attempt(Kind, &'a Key, String),
    /// The annotation that holds a controller's bookkeeping, whose changes are of no interest to a reader.
    Bookkeeping(&'static str),
    ReadFailed(&'a ApiError),
}

impl Api {
    /// Whether writes are only recorded. If so, the caller must also leave out effects outside the cluster.
    pub fn is_dry_run(&self) -> bool {
        self.dry_run.is_some()
    }

    /// In a dry run, gives the reason for the next write to this object. Otherwise it does nothing.
    pub fn explain(&self, kind: Kind, key: &Key, why: impl FnOnce() -> String) {
        if self.is_dry_run() {
            self.remark(Remark::Reason(kind, key, why()));
        }
    }

    /// In a dry run, lists an object that needs no write. Otherwise it does nothing.
    pub fn note_unchanged(&self, kind: Kind, key: &Key) {
        self.remark(Remark::Unchanged(kind, key));
    }

    /// In a dry run, lists work whose writes cannot be known in advance. Otherwise it does nothing.
    pub fn note_attempt(&self, kind: Kind, key: &Key, what: String) {
        self.remark(Remark::Attempt(kind, key, what));
    }

    /// In a dry run, leaves this annotation out of the changes shown. Otherwise it does nothing.
    pub(crate) fn hide_annotation(&self, annotation: &'static str) {
        self.remark(Remark::Bookkeeping(annotation));
    }

    /// A controller can work around a forbidden read, but in a dry run it may only be the user who lacks the right.
    pub(crate) fn read_failed(&self, error: &ApiError) {
        if !error.is_not_found() {
            self.remark(Remark::ReadFailed(error));
        }
    }

    /// See [`DryRunHook::staged`]. Always `None` outside a dry run.
    pub(crate) fn staged(&self, kind: Kind, key: &Key) -> Option<Result<Option<Object>, ApiError>> {
        self.dry_run.as_ref()?.staged(kind, key)
    }

    fn remark(&self, remark: Remark<'_>) {
        if let Some(dry_run) = &self.dry_run {
            dry_run.remark(remark);
        }
    }
}
