//! Our tower layers under [`kube::Client`]: safe retries, the rate limit, the check that we still lead, and a deadline.

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use http::{Method, Request, Response, header};
use http_body_util::BodyExt;
use kube::client::Body;
use parking_lot::Mutex;
use prometheus::IntCounterVec;
use tokio::time::{Instant, Sleep, sleep, timeout};
use tower::{BoxError, Service, ServiceBuilder, ServiceExt, retry};

use super::rate::{Limiter, Rate};
use crate::{ApiError, Backoff};

const DEADLINE: Duration = Duration::from_secs(30);
const RETRIES: u32 = 4;
const BACKOFF: Backoff = Backoff { base: Duration::from_millis(100), max: Duration::from_secs(2) };
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(60);

/// The conditions on which a request may be sent.
#[derive(Clone, Copy, Default)]
pub(super) struct Admission {
    /// Resource and subresource, for the rate limit; `None` for callers that pace themselves.
    pub bucket: Option<(&'static str, &'static str)>,
    pub leader_only: bool,
}

pub(super) struct Transport {
    pub client: kube::Client,
    /// Checked just before each write, because a paused process wakes up before its timers say that its Lease has ended.
    pub writable_until: Arc<Mutex<Option<Instant>>>,
    pub requests: IntCounterVec,
}

impl Transport {
    pub(super) fn new<S, B>(http: S, namespace: String, rate: Rate) -> prometheus::Result<Self>
    where
        S: Service<Request<Body>, Response = Response<B>, Error = BoxError, Future: Send> + Clone + Send + 'static,
        B: hyper::body::Body<Data = Bytes, Error: Into<BoxError>> + Send + 'static,
    {
        let options = prometheus::opts!("rest_client_requests_total", "Requests to the API server.");
        let requests = IntCounterVec::new(options, &["code", "method"])?;
        let writable_until = Arc::<Mutex<Option<Instant>>>::default();

        let (limiter, until) = (Arc::new(Limiter::new(rate)), writable_until.clone());
        let admit = move |request: Request<Body>| {
            let (limiter, until) = (limiter.clone(), until.clone());
            async move {
                let admission: Admission = request.extensions().get().copied().unwrap_or_default();
                if let Some((resource, subresource)) = admission.bucket {
                    limiter.wait(resource, subresource).await;
                }
                if admission.leader_only && until.lock().is_some_and(|until| Instant::now() >= until) {
                    return Err(ApiError::unanswered("not sent: this replica is not the leader"));
                }
                Ok(request)
            }
        };
        let counter = requests.clone();
        let send_and_count = move |request: Request<Body>| {
            let (counter, method, reply) = (counter.clone(), request.method().clone(), http.clone().oneshot(request));
            async move {
                let reply = within_deadline(reply).await;
                let status = reply.as_ref().map(Response::status);
                let code = status.as_ref().map_or("<error>", |status| status.as_str());
                counter.with_label_values(&[code, method.as_str()]).inc();
                reply
            }
        };
        let service = ServiceBuilder::new().retry(Retries(0)).filter_async(admit).service_fn(send_and_count);
        Ok(Self { client: kube::Client::new(service, namespace), writable_until, requests })
    }

    /// The whole body of a successful reply.
    pub(super) async fn fetch(&self, request: Request<Vec<u8>>, admission: Admission) -> Result<Bytes, ApiError> {
        read(self.open(request, admission).await?).await
    }

    /// A successful reply whose body is still to come. kube's typed calls would log one that does not decode.
    pub(super) async fn open(&self, mut request: Request<Vec<u8>>, admission: Admission) -> Result<Body, ApiError> {
        request.extensions_mut().insert(admission);
        let reply = self.client.send(request.map(Body::from)).await.map_err(|error| match error {
            kube::Error::Service(error) => error.downcast().map_or_else(ApiError::from_client, |ours| *ours),
            error => ApiError::from_client(error.into()),
        });
        let (head, body) = reply?.into_parts();
        if head.status.is_success() {
            return Ok(body);
        }
        Err(ApiError::from_reply(Some(head.status.as_u16()), &read(body).await.unwrap_or_default()))
    }
}

/// How often a request has been repeated so far.
#[derive(Clone)]
struct Retries(u32);

impl<B> retry::Policy<Request<Body>, Response<B>, BoxError> for Retries {
    type Future = Sleep;

    fn retry(&mut self, request: &mut Request<Body>, reply: &mut Result<Response<B>, BoxError>) -> Option<Sleep> {
        let reply = reply.as_ref().ok()?;
        // 429 means that nothing was done. After a 5xx a write may have landed, and its caller must look first.
        let code = reply.status().as_u16();
        let safe = code == 429 || (request.method() == Method::GET && matches!(code, 502..=504));
        if !safe || self.0 == RETRIES {
            return None;
        }
        let asked = reply.headers().get(header::RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
        let wait = asked.map_or(BACKOFF.jittered(self.0), Duration::from_secs);
        self.0 += 1;
        Some(sleep(wait.min(LONGEST_RETRY_AFTER)))
    }

    fn clone_request(&mut self, request: &Request<Body>) -> Option<Request<Body>> {
        let mut copy = Request::new(request.body().try_clone()?);
        (*copy.method_mut(), *copy.uri_mut()) = (request.method().clone(), request.uri().clone());
        (*copy.headers_mut(), *copy.extensions_mut()) = (request.headers().clone(), request.extensions().clone());
        Some(copy)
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
    use super::*;

    /// Sends one call to a peer that answers `status` (or hangs); gives the error and when each try arrived.
    async fn tries(method: Method, status: Option<u16>, retry_after: &'static str, led: bool) -> (ApiError, Vec<u64>) {
        let (start, seen) = (Instant::now(), Arc::new(Mutex::new(Vec::new())));
        let log = seen.clone();
        let peer = tower::service_fn(move |_: Request<Body>| {
            log.lock().push(start.elapsed().as_millis() as u64);
            async move {
                let Some(status) = status else { return std::future::pending().await };
                let reply = Response::builder().status(status).header(header::RETRY_AFTER, retry_after);
                Ok(reply.body(Body::empty()).unwrap())
            }
        });
        let transport = Transport::new(peer, String::new(), Rate { qps: 0.0, burst: 0 }).unwrap();
        *transport.writable_until.lock() = (!led).then_some(start);
        let request = Request::builder().method(method).body(b"{}".to_vec()).unwrap();
        let error = transport.fetch(request, Admission { bucket: None, leader_only: true }).await.unwrap_err();
        (error, seen.lock().clone())
    }

    #[tokio::test(start_paused = true)]
    async fn retry_after_is_honoured_a_bounded_number_of_times() {
        assert_eq!(tries(Method::POST, Some(429), "3", true).await.1, [0, 3000, 6000, 9000, 12000]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_read_is_repeated_after_a_gateway_error_but_a_create_is_not() {
        let seen = tries(Method::GET, Some(504), "", true).await.1;
        let expected = [0..=0, 100..=126, 300..=377, 700..=878, 1500..=1879];
        assert!(seen.len() == 5 && seen.iter().zip(expected).all(|(at, range)| range.contains(at)), "{seen:?}");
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
