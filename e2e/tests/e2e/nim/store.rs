//! A Yatai store on loopback. It keeps records as the real one does, and can also be slow, down or wrong.

use std::collections::HashMap;
use std::net::Ipv4Addr;
use std::sync::Arc;

use bytes::Bytes;
use e2e::Background;
use http_body_util::{BodyExt, Full};
use hyper::{Request, Response, body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;

use super::*;

#[derive(Clone, Copy, Default)]
pub enum Mood {
    #[default]
    Well,
    /// Answers well, after a second.
    Slow,
    Hanging,
    /// Closes the connection without an answer.
    Down,
    /// Answers every call with this status and text.
    Wrong(u16, &'static str),
    /// Reports a missing record as a 400, as older releases do.
    Old,
}

#[derive(Clone, Debug)]
pub struct Call {
    /// The method, and the path after `/api/v1`.
    pub line: String,
    pub headers: http::HeaderMap,
    pub body: Value,
}

#[derive(Default)]
struct State {
    mood: Mood,
    version: &'static str,
    calls: Vec<Call>,
    targets: HashMap<String, Value>,
}

pub struct Store {
    pub url: String,
    state: Arc<Mutex<State>>,
    _server: Background,
}

impl Store {
    pub async fn start() -> Self {
        Self::listen(None).await
    }

    /// With a certificate from the cluster's own authority.
    pub async fn start_tls(cluster: &Cluster) -> Self {
        let (certificate, key) = (cluster.path("server.crt"), cluster.path("server.key"));
        Self::listen(Some(crate::process::certificates::acceptor(&certificate, &key))).await
    }

    pub fn set_mood(&self, mood: Mood) {
        self.state.lock().mood = mood;
    }

    pub fn upgrade(&self) {
        self.state.lock().version = "2.0";
    }

    /// Forgets the calls that it returns.
    pub fn take_calls(&self) -> Vec<Call> {
        std::mem::take(&mut self.state.lock().calls)
    }

    /// Waits for a call whose line ends like this, then takes all calls.
    pub async fn take_calls_until(&self, end: &str) -> Vec<Call> {
        e2e::eventually(end, async || {
            self.state.lock().calls.iter().any(|call| call.line.ends_with(end)).then_some(())
        })
        .await;
        self.take_calls()
    }

    async fn listen(tls: Option<TlsAcceptor>) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
        let url = format!("{}://{}", if tls.is_some() { "https" } else { "http" }, listener.local_addr().unwrap());
        let state = Arc::new(Mutex::new(State { version: "1.0", ..State::default() }));
        let shared = state.clone();
        let server = Background::spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((stream, _)) = listener.accept().await {
                let (tls, state) = (tls.clone(), shared.clone());
                connections.spawn(async move {
                    match tls {
                        None => serve(stream, state).await,
                        Some(tls) => serve(tls.accept(stream).await.ok()?, state).await,
                    }
                });
            }
        });
        Self { url, state, _server: server }
    }
}

async fn serve(stream: impl AsyncRead + AsyncWrite + Unpin, state: Arc<Mutex<State>>) -> Option<()> {
    let service = service_fn(|request| respond(request, state.clone()));
    http1::Builder::new().serve_connection(TokioIo::new(stream), service).await.ok()
}

async fn respond(request: Request<Incoming>, state: Arc<Mutex<State>>) -> Result<Response<Full<Bytes>>, &'static str> {
    let (head, body) = request.into_parts();
    let body = serde_json::from_slice(&body.collect().await.map_err(|_| "cut short")?.to_bytes()).unwrap_or_default();
    let line = format!("{} {}", head.method, head.uri.path().strip_prefix("/api/v1").unwrap_or("outside the API"));
    let call = Call { line, headers: head.headers, body };
    state.lock().calls.push(call.clone());
    let mood = state.lock().mood;
    if matches!(mood, Mood::Slow) {
        tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    }
    let (status, text) = match mood {
        Mood::Hanging => std::future::pending().await,
        Mood::Down => return Err("down"),
        Mood::Wrong(status, text) => (status, text.to_owned()),
        Mood::Well | Mood::Slow | Mood::Old => match state.lock().answer(&call) {
            Some(reply) => (200, reply.to_string()),
            None => {
                (if matches!(mood, Mood::Old) { 400 } else { 404 }, json!({"error": "record not found"}).to_string())
            }
        },
    };
    Ok(Response::builder().status(status).header("location", "/elsewhere").body(text.into()).unwrap())
}

impl State {
    /// Knows the versions of `chat-bot` that start with a `v`.
    fn answer(&mut self, call: &Call) -> Option<Value> {
        let target = || call.body["targets"][0].clone();
        match call.line.split([' ', '/']).filter(|word| !word.is_empty()).collect::<Vec<_>>()[..] {
            ["GET", "version"] => Some(json!({"version": self.version, "git_commit": "abc", "build_date": "today"})),
            ["GET", "clusters", cluster] => Some(json!({"uid": format!("uid-of-{cluster}")})),
            ["GET", "bento_repositories", "chat-bot", "bentos", version] => version.starts_with('v').then(|| json!({})),
            ["POST", "clusters", _, "yatai_components"] => Some(json!({})),
            ["POST", "clusters", _, "deployments"] => {
                self.targets.insert(text(&call.body["name"]).into(), target());
                Some(json!({}))
            }
            ["PATCH", "clusters", _, "namespaces", _, "deployments", name] => {
                *self.targets.get_mut(name)? = target();
                Some(json!({}))
            }
            ["GET", "clusters", _, "namespaces", _, "deployments", name] => {
                let target = self.targets.get(name)?;
                let bento = json!({"version": target["bento"], "repository": {"name": target["bento_repository"]}});
                let config = merged(json!({"hpa_conf": null, "runners": null}), target["config"].clone());
                Some(json!({"latest_revision": {"targets": [{"bento": bento, "config": config}]}}))
            }
            ["POST", "clusters", _, "namespaces", _, "deployments", name, "sync_status"] => {
                self.targets.get(name).cloned()
            }
            _ => None,
        }
    }
}
