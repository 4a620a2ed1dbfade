//! Errors that know their condition reason and what comes next.

use std::{fmt, time::Duration};

use crate::{ApiError, Next};

/// What can end a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recovery {
    /// Only an edit of the object itself.
    Edit,
    /// A change to something that is watched.
    Watch,
    /// Nothing that a watch would show: try again with the object's back-off.
    Retry,
    /// A known wait.
    After(Duration),
}

impl From<Recovery> for Next {
    fn from(recovery: Recovery) -> Self {
        match recovery {
            Recovery::Edit | Recovery::Watch => Self::Done,
            Recovery::Retry => Self::Retry,
            Recovery::After(wait) => Self::After(wait),
        }
    }
}

/// Why an object is not as its user wants it, in the words of its condition and Event.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub reason: &'static str,
    pub message: String,
    pub recovery: Recovery,
}

impl Failure {
    pub fn new(reason: &'static str, message: impl fmt::Display, recovery: Recovery) -> Self {
        Self { reason, message: message.to_string(), recovery }
    }

    /// The spec is at fault.
    pub fn invalid(reason: &'static str, message: impl fmt::Display) -> Self {
        Self::new(reason, message, Recovery::Edit)
    }

    /// A watched object is missing or at fault.
    pub fn waiting(reason: &'static str, message: impl fmt::Display) -> Self {
        Self::new(reason, message, Recovery::Watch)
    }

    pub fn retry(reason: &'static str, message: impl fmt::Display) -> Self {
        Self::new(reason, message, Recovery::Retry)
    }
}

/// For a request whose failure has nowhere to be reported, such as the status write itself.
impl From<ApiError> for Next {
    fn from(error: ApiError) -> Self {
        if error.is_conflict() || error.is_not_found() {
            // The cache was behind. Its watch brings the next pass; the timer is a fallback.
            tracing::debug!("{error}");
            Self::After(Duration::from_secs(1))
        } else {
            tracing::warn!("{error}");
            Self::Retry
        }
    }
}
