//! `/healthz`, `/readyz` and `/metrics`.

use std::{
    convert::Infallible,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use anyhow::Context;
use bytes::Bytes;
use http::{Request, Response, StatusCode, header};
use http_body_util::Full;
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpListener,
    time::{sleep, timeout},
};
use tokio_rustls::TlsAcceptor;

use super::{access::Access, settings::Settings};
use crate::{Api, Metrics};

const HANDSHAKE_DEADLINE: Duration = Duration::from_secs(10);

/// What one address answers.
#[derive(Default)]
struct Routes {
    ready: Option<Arc<AtomicBool>>,
    metrics: Option<(String, Metrics)>,
    access: Option<Access>,
}

pub(super) async fn start(
    settings: &Settings,
    api: &Api,
    metrics: &Metrics,
    ready: &Arc<AtomicBool>,
) -> anyhow::Result<()> {
    let endpoint = &settings.metrics;
    let shared = endpoint.address == settings.health_address;
    let routes = Routes {
        ready: shared.then(|| ready.clone()),
        metrics: Some((endpoint.path.clone(), metrics.clone())),
        access: endpoint.authenticate.then(|| Access::new(api)),
    };
    listen(&endpoint.address, routes, endpoint.tls).await?;
    if !shared {
        listen(&settings.health_address, Routes { ready: Some(ready.clone()), ..Routes::default() }, false).await?;
    }
    Ok(())
}

async fn listen(address: &str, routes: Routes, tls: bool) -> anyhow::Result<()> {
    let listener = match address {
        "" | "0" => return Ok(()),
        // Both address families where there is IPv6.
        port if port.starts_with(':') => match TcpListener::bind(format!("[::]{port}")).await {
            Err(_) => TcpListener::bind(format!("0.0.0.0{port}")).await,
            bound => bound,
        },
        _ => TcpListener::bind(address).await,
    };
    let listener = listener.with_context(|| format!("cannot listen on {address:?}; give a free host:port or :port"))?;
    let tls = tls.then(self_signed).transpose().context("cannot make a certificate for the metrics endpoint")?;
    tokio::spawn(accept(listener, Arc::new(routes), tls));
    Ok(())
}

async fn accept(listener: TcpListener, routes: Arc<Routes>, tls: Option<TlsAcceptor>) {
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Out of file descriptors, most likely: do not spin.
            sleep(Duration::from_millis(100)).await;
            continue;
        };
        let (routes, tls) = (routes.clone(), tls.clone());
        tokio::spawn(async move {
            let Some(tls) = tls else { return serve(Box::new(stream), &routes).await };
            if let Ok(Ok(stream)) = timeout(HANDSHAKE_DEADLINE, tls.accept(stream)).await {
                serve(Box::new(stream), &routes).await;
            }
        });
    }
}

trait Stream: AsyncRead + AsyncWrite + Unpin + Send {}
impl<S: AsyncRead + AsyncWrite + Unpin + Send> Stream for S {}

async fn serve(stream: Box<dyn Stream>, routes: &Routes) {
    let service = service_fn(|request| async move { Ok::<_, Infallible>(routes.answer(request).await) });
    // A client that hangs up or talks nonsense is not our problem.
    let _ = http1::Builder::new().timer(TokioTimer::new()).serve_connection(TokioIo::new(stream), service).await;
}

impl Routes {
    async fn answer(&self, request: Request<Incoming>) -> Response<Full<Bytes>> {
        let (status, body) = match (request.uri().path(), &self.ready, &self.metrics) {
            (path, _, Some((metrics_path, metrics))) if path == metrics_path => {
                let verdict = match &self.access {
                    Some(access) => access.check(request.headers(), path).await,
                    None => StatusCode::OK,
                };
                match verdict.is_success().then(|| metrics.text()) {
                    Some(Ok(text)) => (verdict, text),
                    Some(Err(error)) => (StatusCode::INTERNAL_SERVER_ERROR, format!("{error}\n")),
                    None => (verdict, format!("{verdict}\n")),
                }
            }
            ("/readyz", Some(ready), _) if !ready.load(Ordering::Relaxed) => {
                (StatusCode::SERVICE_UNAVAILABLE, "the caches have not synced yet\n".into())
            }
            ("/healthz" | "/readyz", Some(_), _) => (StatusCode::OK, "ok\n".into()),
            _ => (StatusCode::NOT_FOUND, "not found\n".into()),
        };
        let mut response = Response::new(body.into());
        *response.status_mut() = status;
        response.headers_mut().insert(header::CONTENT_TYPE, header::HeaderValue::from_static(prometheus::TEXT_FORMAT));
        response
    }
}

fn self_signed() -> anyhow::Result<TlsAcceptor> {
    let made = rcgen::generate_simple_self_signed(["localhost".to_owned()])?;
    let key = rustls::pki_types::PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
    let config = rustls::ServerConfig::builder_with_provider(crate::tls::provider())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(vec![made.cert.into()], key.into())?;
    Ok(Arc::new(config).into())
}
