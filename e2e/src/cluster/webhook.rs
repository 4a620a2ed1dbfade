//! A mutating admission webhook, as sidecar injectors and image rewriters install.

use std::net::Ipv4Addr;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;

use super::{Background, Cluster};
use crate::sandbox::serial;

type Mutation = Arc<dyn Fn(&mut Value) + Send + Sync>;

impl Cluster {
    /// Lets `mutate` change every object of a resource (a plural, not `podtemplates`) as it is created or updated.
    /// The webhook is in force when this returns.
    pub async fn run_webhook(&self, resource: &str, mutate: impl Fn(&mut Value) + Send + Sync + 'static) -> Background {
        let certificate = CertificateDer::from_pem_file(self.path("server.crt")).unwrap();
        let key = PrivateKeyDer::from_pem_file(self.path("server.key")).unwrap();
        let builder = rustls::ServerConfig::builder_with_provider(controller_core::tls::provider());
        let config = builder
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(vec![certificate], key);
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
        let url = format!("https://{}", listener.local_addr().unwrap());
        let server = Background::spawn(serve(listener, Arc::new(config.unwrap()).into(), Arc::new(mutate)));

        let resources = [resource, "podtemplates"];
        self.create(&json!({
            "apiVersion": "admissionregistration.k8s.io/v1",
            "kind": "MutatingWebhookConfiguration",
            "metadata": {"name": format!("e2e-{}", serial())},
            "webhooks": [{
                "name": "mutate.test.example.com",
                "admissionReviewVersions": ["v1"],
                "sideEffects": "None",
                "timeoutSeconds": 30,
                "clientConfig": {"url": url, "caBundle": BASE64_STANDARD.encode(self.authority())},
                "rules": [{"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["CREATE", "UPDATE"], "resources": resources}],
            }],
        }))
        .await;

        // The API server learns of webhooks by a watch. A dry run on a kind that nobody uses shows when it has.
        let pod = json!({"spec": {"containers": [{"name": "probe", "image": "probe"}]}});
        let probe = json!({"metadata": {"name": "probe"}, "template": pod});
        crate::eventually("the webhook to be called", async || {
            let reply =
                self.request("POST", "/api/v1/namespaces/default/podtemplates?dryRun=All", &probe).await.ok()?;
            reply["metadata"]["labels"].is_object().then_some(())
        })
        .await;
        server
    }
}

async fn serve(listener: TcpListener, tls: TlsAcceptor, mutate: Mutation) {
    let mut connections = JoinSet::new();
    while let Ok((stream, _)) = listener.accept().await {
        let (handshake, mutate) = (tls.accept(stream), mutate.clone());
        connections.spawn(async move {
            let service = service_fn(|request| review(request, mutate.clone()));
            http1::Builder::new().serve_connection(TokioIo::new(handshake.await.ok()?), service).await.ok()
        });
    }
}

async fn review(request: http::Request<Incoming>, mutate: Mutation) -> anyhow::Result<http::Response<Full<Bytes>>> {
    let mut review: Value = serde_json::from_slice(&request.into_body().collect().await?.to_bytes())?;
    let mut request = review["request"].take();
    let object = &mut request["object"];
    if object["kind"] == "PodTemplate" {
        object["metadata"]["labels"] = json!({"reviewed": "true"});
    } else {
        mutate(object);
    }
    let fields = object.as_object().into_iter().flatten();
    let patch: Value =
        fields.map(|(name, value)| json!({"op": "add", "path": format!("/{name}"), "value": value})).collect();
    let patch = BASE64_STANDARD.encode(patch.to_string());
    review["response"] = json!({"uid": request["uid"], "allowed": true, "patchType": "JSONPatch", "patch": patch});
    Ok(http::Response::builder().header("content-type", "application/json").body(review.to_string().into())?)
}
