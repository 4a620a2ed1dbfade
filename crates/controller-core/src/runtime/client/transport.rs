//! Sending one request: rate limit, deadline, the few retries that are safe, and the check that we still lead.

use std::time::Duration;

use bytes::Bytes;
use http::{HeaderValue, Method, Request, Response, header};
use http_body_util::{BodyExt, Full, combinators::UnsyncBoxBody};
use parking_lot::Mutex;
use prometheus::IntCounterVec;
use tokio::time::{Instant, sleep, timeout};
use tower::{BoxError, ServiceExt, util::BoxCloneSyncService};

use super::rate::{Limiter, Rate};
use crate::{ApiError, Backoff};

const DEADLINE: Duration = Duration::from_secs(30);
const RETRIES: u32 = 4;
const BACKOFF: Backoff = Backoff { base: Duration::from_millis(100), max: Duration::from_secs(2) };
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(60);

pub(super) const JSON: &str = "application/json";

/// Of a reply.
pub(crate) type Body = UnsyncBoxBody<Bytes, hyper::Error>;
pub(super) type Http = BoxCloneSyncService<Request<Full<Bytes>>, Response<Body>, BoxError>;

pub(super) struct Call {
    pub method: Method,
    pub path: String,
    pub accept: &'static str,
    pub content_type: &'static str,
    pub body: Bytes,
    /// Resource and subresource, for the rate limit; `None` for calls that pace themselves.
    pub bucket: Option<(&'static str, &'static str)>,
    /// Only the leader may send it.
    pub fenced: bool,
}

impl Call {
    pub(super) fn get(path: String) -> Self {
        Self {
            method: Method::GET,
            path,
            accept: JSON,
            content_type: JSON,
            body: Bytes::new(),
            bucket: None,
            fenced: false,
        }
    }
}

pub(super) struct Transport {
    client: Http,
    root: String,
    limiter: Limiter,
    /// Checked at the point of writing, because a paused process wakes up before its timers tell it that time is up.
    pub writable_until: Mutex<Option<Instant>>,
    pub requests: IntCounterVec,
}

impl Transport {
    pub(super) fn new(client: Http, root: String, rate: Rate) -> prometheus::Result<Self> {
        let options = prometheus::opts!("rest_client_requests_total", "Requests to the API server.");
        let requests = IntCounterVec::new(options, &["code", "method"])?;
        Ok(Self { client, root, limiter: Limiter::new(rate), writable_until: Mutex::default(), requests })
    }

    /// The body of a successful reply.
    pub(super) async fn fetch(&self, call: Call) -> Result<Bytes, ApiError> {
        read(self.open(call).await?).await
    }

    /// A successful reply whose body is still to come.
    pub(super) async fn open(&self, call: Call) -> Result<Body, ApiError> {
        let mut retries = 0;
        loop {
            let (head, body) = self.send(&call).await?.into_parts();
            if head.status.is_success() {
                return Ok(body);
            }
            let code = head.status.as_u16();
            let error = ApiError::from_reply(Some(code), &read(body).await.unwrap_or_default());
            // 429 means that nothing was done. After a 5xx a write may have landed, and its caller must look first.
            let safe = code == 429 || (call.method == Method::GET && matches!(code, 502..=504));
            if !safe || retries == RETRIES {
                return Err(error);
            }
            let asked = head.headers.get(header::RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
            sleep(asked.map_or(BACKOFF.delay(retries), Duration::from_secs).min(LONGEST_RETRY_AFTER)).await;
            retries += 1;
        }
    }

    async fn send(&self, call: &Call) -> Result<Response<Body>, ApiError> {
        if let Some((resource, subresource)) = call.bucket {
            self.limiter.wait(resource, subresource).await;
        }
        if call.fenced && self.writable_until.lock().is_some_and(|until| Instant::now() >= until) {
            return Err(ApiError::unanswered("not sent: this replica is not the leader"));
        }
        let request = Request::builder()
            .method(call.method.clone())
            .uri([&*self.root, &call.path].concat())
            .header(header::ACCEPT, HeaderValue::from_static(call.accept))
            .header(header::CONTENT_TYPE, HeaderValue::from_static(call.content_type))
            .body(Full::new(call.body.clone()))
            .map_err(|error| ApiError::transport(&error))?;
        let reply = within_deadline(self.client.clone().oneshot(request)).await;
        let status = reply.as_ref().map(Response::status);
        let code = status.as_ref().map_or("<error>", |status| status.as_str());
        self.requests.with_label_values(&[code, call.method.as_str()]).inc();
        reply
    }
}

async fn read(body: Body) -> Result<Bytes, ApiError> {
    Ok(within_deadline(body.collect()).await?.to_bytes())
}

async fn within_deadline<T, E: Into<BoxError>>(step: impl Future<Output = Result<T, E>>) -> Result<T, ApiError> {
    match timeout(DEADLINE, step).await {
        Ok(result) => result.map_err(|error| ApiError::from_client(error.into())),
        Err(_) => Err(ApiError::unanswered(format!("no answer from the API server within {DEADLINE:?}"))),
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    /// Sends one call to a peer that answers `status` (or hangs); gives the error and when each try arrived.
    async fn tries(method: Method, status: Option<u16>, retry_after: &'static str, led: bool) -> (ApiError, Vec<u64>) {
        let (start, seen) = (Instant::now(), Arc::new(Mutex::new(Vec::new())));
        let log = seen.clone();
        let peer = tower::service_fn(move |_: Request<Full<Bytes>>| {
            log.lock().push(start.elapsed().as_millis() as u64);
            async move {
                let Some(status) = status else { return std::future::pending().await };
                let reply = Response::builder().status(status).header(header::RETRY_AFTER, retry_after);
                Ok(reply.body(Body::default()).unwrap())
            }
        });
        let transport = Transport::new(Http::new(peer), String::new(), Rate { qps: 0.0, burst: 0 }).unwrap();
        *transport.writable_until.lock() = (!led).then_some(start);
        let error = transport.fetch(Call { method, fenced: true, ..Call::get("/".into()) }).await.unwrap_err();
        (error, seen.lock().clone())
    }

    #[tokio::test(start_paused = true)]
    async fn retry_after_is_honoured_a_bounded_number_of_times() {
        assert_eq!(tries(Method::POST, Some(429), "3", true).await.1, [0, 3000, 6000, 9000, 12000]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_read_is_repeated_after_a_gateway_error_but_a_create_is_not() {
        assert_eq!(tries(Method::GET, Some(504), "", true).await.1, [0, 100, 300, 700, 1500]);
        let (error, seen) = tries(Method::POST, Some(504), "1", true).await;
        assert!(error.is_uncertain());
        assert_eq!(seen, [0]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_silent_server_ends_the_call_at_the_deadline() {
        assert_eq!(tries(Method::PUT, None, "", true).await.0.message, "no answer from the API server within 30s");
    }

    #[tokio::test(start_paused = true)]
    async fn nothing_is_written_once_the_lease_may_have_run_out() {
        assert!(tries(Method::PUT, Some(200), "", false).await.1.is_empty());
    }
}
