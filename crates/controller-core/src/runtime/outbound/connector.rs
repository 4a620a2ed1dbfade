//! Opens the connection that TLS to the server then runs over: directly, or through a proxy.

use std::{
    io,
    pin::Pin,
    task::{Context, Poll},
};

use futures::future::BoxFuture;
use http::Uri;
use hyper::rt::{Read, ReadBufCursor, Write};
use hyper_rustls::{HttpsConnector, MaybeHttpsStream};
use hyper_util::{
    client::legacy::connect::{
        Connected, Connection, HttpConnector,
        proxy::{SocksV5, Tunnel},
    },
    rt::TokioIo,
};
use tokio::net::TcpStream;
use tower::{BoxError, Service, ServiceExt};

use super::{Proxy, root_cause};

#[derive(Clone)]
pub(super) struct Connector {
    pub tcp: HttpConnector,
    /// For reaching an HTTP proxy, with or without TLS.
    pub https: HttpsConnector<HttpConnector>,
    pub proxy: Option<Proxy>,
}

impl Connector {
    async fn through(self, proxy: &Proxy, server: Uri) -> Result<Stream, BoxError> {
        let (address, forwarded) = (proxy.0.uri().clone(), proxy.forwards(&server));
        let io = if proxy.is_socks() {
            let mut socks = SocksV5::new(address, self.tcp);
            if let Some((user, password)) = proxy.0.raw_auth() {
                socks = socks.with_auth(user.into(), password.into());
            }
            socks.oneshot(server).await?.into()
        } else if forwarded {
            self.https.oneshot(address).await?
        } else {
            let mut tunnel = Tunnel::new(address, self.https);
            if let Some(login) = proxy.0.basic_auth() {
                tunnel = tunnel.with_auth(login.clone());
            }
            tunnel.oneshot(server).await?
        };
        Ok(Stream { io, forwarded })
    }
}

impl Service<Uri> for Connector {
    type Response = Stream;
    type Error = BoxError;
    type Future = BoxFuture<'static, Result<Stream, BoxError>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, server: Uri) -> Self::Future {
        let connector = self.clone();
        Box::pin(async move {
            let Some(proxy) = connector.proxy.clone() else {
                return Ok(Stream { io: connector.tcp.oneshot(server).await?.into(), forwarded: false });
            };
            let stream = connector.through(&proxy, server).await;
            stream.map_err(|error| format!("the proxy {} failed: {}", proxy.0.uri(), root_cause(&*error)).into())
        })
    }
}

/// A connection that tells hyper whether a proxy forwards its requests, which must then carry the whole URL.
pub(super) struct Stream {
    io: MaybeHttpsStream<TokioIo<TcpStream>>,
    forwarded: bool,
}

impl Connection for Stream {
    fn connected(&self) -> Connected {
        self.io.connected().proxy(self.forwarded)
    }
}

impl Read for Stream {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: ReadBufCursor<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_read(cx, buffer)
    }
}

impl Write for Stream {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.io).poll_write(cx, buffer)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_shutdown(cx)
    }
}
