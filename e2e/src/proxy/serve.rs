//! What the proxy does with a request.

use std::io;
use std::sync::Arc;
use std::time::Instant;

use bytes::Bytes;
use http::header::{ACCEPT, CONTENT_TYPE, RETRY_AFTER, USER_AGENT};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full, StreamBody};
use hyper::body::{Frame, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::task::JoinSet;

use super::{Fault, OpenWatch, Order, Request, Shared};

type Body = UnsyncBoxBody<Bytes, io::Error>;
/// An error closes the connection without a reply.
type Reply = io::Result<http::Response<Body>>;

pub(super) async fn accept(listener: std::net::TcpListener, shared: Arc<Shared>) {
    listener.set_nonblocking(true).unwrap();
    let listener = tokio::net::TcpListener::from_std(listener).unwrap();
    let mut connections = JoinSet::new();
    while let Ok((stream, _)) = listener.accept().await {
        let _ = stream.set_nodelay(true);
        let shared = shared.clone();
        let service = service_fn(move |request| handle(shared.clone(), request));
        connections.spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
        while connections.try_join_next().is_some() {}
    }
}

async fn handle(shared: Arc<Shared>, incoming: http::Request<Incoming>) -> Reply {
    let (head, body) = incoming.into_parts();
    let body = body.collect().await.map_err(io::Error::other)?.to_bytes();
    let request = Request::parse(&head, &body);
    let record = Arc::new(Mutex::new(request.clone()));
    let fault = shared.admit(&request, &record);
    match &fault {
        Some((rule, Fault::Fail { status, retry_after })) => {
            record.lock().status = *status;
            shared.hit(*rule);
            return refusal(*status, *retry_after);
        }
        Some((rule, Fault::Disconnect)) => {
            shared.hit(*rule);
            return Err(io::Error::other("cut off"));
        }
        Some((rule, Fault::Hold)) => {
            shared.hit(*rule);
            let _ = shared.changed.subscribe().wait_for(|()| shared.is_lifted(*rule)).await;
        }
        _ => {}
    }

    // In a task of its own, so that the outcome is recorded even if the controller dies meanwhile.
    let exchange = tokio::spawn(async move {
        let counts = usize::from(request.resource != "leases");
        shared.state.lock().in_flight += counts;
        let mut reply = forward(&shared, head, body, &request).await;
        record.lock().status = reply.as_ref().map_or(0, |reply| reply.status().as_u16());
        if let Some((rule, fault @ (Fault::LoseReply | Fault::After(_)))) = fault {
            match fault {
                Fault::After(hook) => {
                    let answered = record.lock().clone();
                    let _ = tokio::task::spawn_blocking(move || hook(&answered)).await;
                }
                _ => reply = Err(io::Error::other("reply lost")),
            }
            shared.hit(rule);
        }
        shared.note_activity(&request);
        shared.state.lock().in_flight -= counts;
        reply
    });
    exchange.await?
}

async fn forward(shared: &Arc<Shared>, head: http::request::Parts, body: Bytes, request: &Request) -> Reply {
    let mut outgoing = shared.upstream.request(head.method.as_str(), head.uri.path_and_query().unwrap().as_str());
    for name in [ACCEPT, CONTENT_TYPE, USER_AGENT] {
        if let Some(value) = head.headers.get(&name) {
            outgoing = outgoing.header(name, value);
        }
    }
    let (head, body) = shared.upstream.send(outgoing, body).await.map_err(io::Error::other)?.into_parts();
    let body = if request.verb == "watch" && head.status.is_success() {
        Relay::start(shared.clone(), request.clone(), body)
    } else {
        whole(body.collect().await.map_err(io::Error::other)?.to_bytes())
    };
    Ok(http::Response::from_parts(head, body))
}

fn whole(bytes: Bytes) -> Body {
    Full::new(bytes).map_err(|never| match never {}).boxed_unsync()
}

fn refusal(status: u16, retry_after: Option<u32>) -> Reply {
    let mut reply = http::Response::builder().status(status).header(CONTENT_TYPE, "application/json");
    if let Some(seconds) = retry_after {
        reply = reply.header(RETRY_AFTER, seconds);
    }
    reply.body(whole(failure(status).to_string().into())).map_err(io::Error::other)
}

fn failure(code: u16) -> Value {
    let reason = match code {
        400 => "BadRequest",
        401 => "Unauthorized",
        403 => "Forbidden",
        404 => "NotFound",
        409 => "Conflict",
        410 => "Expired",
        422 => "Invalid",
        429 => "TooManyRequests",
        503 => "ServiceUnavailable",
        504 => "Timeout",
        _ => "InternalError",
    };
    let message = format!("injected {reason}");
    json!({"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": code, "reason": reason, "message": message})
}

impl Shared {
    /// Records the request, and returns the first rule that strikes it.
    fn admit(&self, request: &Request, record: &Arc<Mutex<Request>>) -> Option<(usize, Fault)> {
        self.note_activity(request);
        let mut state = self.state.lock();
        state.requests.push(record.clone());
        state.rules.iter_mut().enumerate().find_map(|(index, rule)| {
            if rule.lifted || matches!(rule.fault, Fault::HoldEvents) || !rule.pattern.matches(request) {
                return None;
            }
            rule.seen += 1;
            let is_due = rule.seen > rule.pattern.skip && rule.seen - rule.pattern.skip <= rule.pattern.times;
            is_due.then(|| (index, rule.fault.clone()))
        })
    }

    fn note_activity(&self, request: &Request) {
        if request.resource != "leases" {
            self.state.lock().last_activity = Instant::now();
        }
    }

    fn hit(&self, rule: usize) {
        self.state.lock().rules[rule].hits += 1;
    }

    fn is_lifted(&self, rule: usize) -> bool {
        self.state.lock().rules[rule].lifted
    }

    fn holds_events(&self, watch: &Request) -> bool {
        let state = self.state.lock();
        state.rules.iter().any(|r| !r.lifted && matches!(r.fault, Fault::HoldEvents) && r.pattern.matches(watch))
    }
}

/// Passes on the events of one watch, whole lines at a time, so that an injected error never lands inside one.
struct Relay {
    shared: Arc<Shared>,
    watch: Arc<OpenWatch>,
    upstream: Option<Incoming>,
    buffer: Vec<u8>,
}

impl Relay {
    fn start(shared: Arc<Shared>, request: Request, upstream: Incoming) -> Body {
        let watch = Arc::new(OpenWatch { request, order: Mutex::default() });
        shared.state.lock().watches.push(Arc::downgrade(&watch));
        let relay = Self { shared, watch, upstream: Some(upstream), buffer: Vec::new() };
        let frames = futures::stream::unfold(relay, |mut relay| async move {
            let lines = relay.next().await?;
            Some((lines.map(Frame::data), relay))
        });
        StreamBody::new(frames).boxed_unsync()
    }

    async fn next(&mut self) -> Option<io::Result<Bytes>> {
        let mut changed = self.shared.changed.subscribe();
        loop {
            let upstream = self.upstream.as_mut()?;
            let order = *self.watch.order.lock();
            match order {
                Some(Order::Break) => return Some(Err(io::Error::other("watch broken"))),
                Some(Order::Expire) => {
                    self.upstream = None;
                    return Some(Ok(format!("{}\n", json!({"type": "ERROR", "object": failure(410)})).into()));
                }
                Some(Order::EndAt(version)) => {
                    self.upstream = None;
                    let bookmark = json!({"metadata": {"resourceVersion": version.to_string()}});
                    return Some(Ok(format!("{}\n", json!({"type": "BOOKMARK", "object": bookmark})).into()));
                }
                None if !self.shared.holds_events(&self.watch.request) => {}
                None | Some(Order::Hang) => {
                    changed.changed().await.ok()?;
                    continue;
                }
            }
            if let Some(end) = self.buffer.iter().rposition(|byte| *byte == b'\n') {
                self.shared.note_activity(&self.watch.request);
                return Some(Ok(self.buffer.drain(..=end).collect()));
            }
            tokio::select! {
                _ = changed.changed() => {}
                frame = upstream.frame() => match frame? {
                    Ok(frame) => self.buffer.extend_from_slice(&frame.into_data().unwrap_or_default()),
                    Err(error) => return Some(Err(io::Error::other(error))),
                },
            }
        }
    }
}
