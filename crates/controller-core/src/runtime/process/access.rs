//! Who may read `/metrics`: the API server decides, by TokenReview and SubjectAccessReview.

use std::{collections::HashMap, time::Duration};

use http::{HeaderMap, StatusCode, header::AUTHORIZATION};
use k8s_openapi::api::{authentication::v1::TokenReview, authorization::v1::SubjectAccessReview};
use parking_lot::Mutex;
use serde_json::json;
use tokio::time::Instant;

use crate::{Api, ApiError, Kind, text::sha256};

/// How long a yes is reused, so that a scrape does not cost two requests every time.
const TRUST: Duration = Duration::from_secs(60);

pub(super) struct Access {
    api: Api,
    allowed: Mutex<HashMap<String, Instant>>,
}

impl Access {
    pub(super) fn new(api: &Api) -> Self {
        Self { api: api.clone(), allowed: Mutex::default() }
    }

    pub(super) async fn check(&self, headers: &HeaderMap, path: &str) -> StatusCode {
        let credentials = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let Some((_, token)) =
            credentials.filter(|(scheme, token)| scheme.eq_ignore_ascii_case("bearer") && !token.is_empty())
        else {
            return StatusCode::UNAUTHORIZED;
        };
        let fingerprint = sha256(token);
        if self.allowed.lock().get(&fingerprint).is_some_and(|since| since.elapsed() < TRUST) {
            return StatusCode::OK;
        }
        let verdict = self.review(token, path).await.unwrap_or_else(|error| {
            tracing::warn!("cannot check who reads {path}: {error}");
            StatusCode::INTERNAL_SERVER_ERROR
        });
        if verdict == StatusCode::OK {
            let mut allowed = self.allowed.lock();
            allowed.retain(|_, since| since.elapsed() < TRUST);
            allowed.insert(fingerprint, Instant::now());
        }
        verdict
    }

    async fn review(&self, token: &str, path: &str) -> Result<StatusCode, ApiError> {
        let review =
            self.api.create(Kind::of::<TokenReview>(), &json!({"spec": {"token": token}})).await?.field("status");
        if review["authenticated"] != true {
            return Ok(StatusCode::UNAUTHORIZED);
        }
        let user = &review["user"];
        let question = json!({"spec": {
            "user": user["username"],
            "uid": user["uid"],
            "groups": user["groups"],
            "extra": user["extra"],
            "nonResourceAttributes": {"verb": "get", "path": path},
        }});
        let answer = self.api.create(Kind::of::<SubjectAccessReview>(), &question).await?.field("status");
        Ok(if answer["allowed"] == true { StatusCode::OK } else { StatusCode::FORBIDDEN })
    }
}
