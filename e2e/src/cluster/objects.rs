//! Reading and writing objects as the administrator.

use std::fmt;
use std::path::Path;

use kube::api::{ListParams, Patch, PatchParams};
use serde::Serialize;
use serde_json::{Value, json};

use super::Cluster;
use super::discovery::Resource;
use crate::json::{name_of, namespace_of, parse_yaml, read_yaml, text, uid_of};
use crate::transport::JSON;

/// A request that the API server refused. `status` is 0 if it never answered.
#[derive(Debug)]
pub struct ApiError {
    pub status: u16,
    pub message: String,
}

impl fmt::Display for ApiError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} (status {})", self.message, self.status)
    }
}

impl std::error::Error for ApiError {}

fn must<T>(result: Result<T, ApiError>) -> T {
    result.unwrap_or_else(|error| panic!("{error}"))
}

/// The reply to one of kube's calls as JSON. `what` starts the error's message.
async fn reply(what: String, call: impl Future<Output = kube::Result<impl Serialize>>) -> Result<Value, ApiError> {
    let (status, message) = match tokio::time::timeout(crate::timeout(), call).await {
        Ok(Ok(reply)) => return Ok(json!(reply)),
        Ok(Err(kube::Error::Api(status))) => (status.code, status.message),
        Ok(Err(error)) => (0, error.to_string()),
        Err(_) => (0, "no answer".to_owned()),
    };
    Err(ApiError { status, message: format!("{what}: {message}") })
}

impl Cluster {
    /// Any request. A null `body` is not sent, and a `PATCH` is a merge patch.
    pub async fn request(&self, method: &str, path: &str, body: &Value) -> Result<Value, ApiError> {
        self.send(method, path, if method == "PATCH" { "application/merge-patch+json" } else { JSON }, body).await
    }

    /// The same with a body of any media type.
    pub async fn send(&self, method: &str, path: &str, media_type: &str, body: &Value) -> Result<Value, ApiError> {
        let failed = |status, message: &str| ApiError { status, message: format!("{method} {path}: {message}") };
        let body = if body.is_null() { Vec::new() } else { body.to_string().into_bytes() };
        let reply = self.0.admin.call(method, path, media_type, body).await;
        let (status, reply) = reply.map_err(|error| failed(0, &format!("{error:#}")))?;
        let reply =
            serde_json::from_slice(&reply).unwrap_or_else(|_| json!({"message": String::from_utf8_lossy(&reply)}));
        if status < 300 { Ok(reply) } else { Err(failed(status, text(&reply["message"]))) }
    }

    /// Creates the object or brings it to this state, like `kubectl apply --server-side --force-conflicts`: a field of
    /// an earlier `apply` that is left out now is removed. Creates the namespace first, and writes `status` if given.
    pub async fn apply(&self, object: &Value) -> Value {
        must(self.try_apply(object).await)
    }

    pub async fn try_apply(&self, object: &Value) -> Result<Value, ApiError> {
        let (resource, namespace) = self.prepare(object).await?;
        let (api, name, params) = (resource.api(self, namespace), name_of(object), PatchParams::apply("e2e").force());
        let applied =
            reply(format!("apply {} {name}", resource.kind), api.patch(name, &params, &Patch::Apply(object))).await?;
        self.write_status(&resource, applied, &object["status"]).await
    }

    /// Applies each document of a YAML text.
    pub async fn apply_yaml(&self, yaml: &str) -> Vec<Value> {
        self.apply_all(&parse_yaml(yaml)).await
    }

    /// Applies a file or folder, such as `deploy/examples/binder`.
    pub async fn apply_path(&self, path: impl AsRef<Path>) -> Vec<Value> {
        self.apply_all(&read_yaml(path)).await
    }

    pub async fn apply_all(&self, objects: &[Value]) -> Vec<Value> {
        let mut applied = Vec::new();
        for object in objects {
            applied.push(self.apply(object).await);
        }
        applied
    }

    /// A plain create. Creates the namespace first, and writes `status` if given.
    pub async fn create(&self, object: &Value) -> Value {
        must(self.try_create(object).await)
    }

    pub async fn try_create(&self, object: &Value) -> Result<Value, ApiError> {
        self.try_create_as("e2e", object).await
    }

    /// Creates the object under another field manager's name, such as that of the controller being replaced.
    pub async fn create_as(&self, manager: &str, object: &Value) -> Value {
        must(self.try_create_as(manager, object).await)
    }

    async fn try_create_as(&self, manager: &str, object: &Value) -> Result<Value, ApiError> {
        let (resource, namespace) = self.prepare(object).await?;
        let path = format!("{}?fieldManager={manager}", resource.path(namespace, ""));
        let created = self.request("POST", &path, object).await?;
        self.write_status(&resource, created, &object["status"]).await
    }

    async fn prepare<'a>(&self, object: &'a Value) -> Result<(Resource, &'a str), ApiError> {
        assert!(object["kind"].is_string() && object["apiVersion"].is_string(), "no kind or apiVersion in {object}");
        let resource = self.resource(text(&object["kind"]), object["apiVersion"].as_str()).await;
        let namespace = object["metadata"]["namespace"].as_str().unwrap_or("default");
        if resource.namespaced {
            self.try_create_namespace(namespace).await?;
        }
        Ok((resource, namespace))
    }

    async fn write_status(&self, resource: &Resource, object: Value, status: &Value) -> Result<Value, ApiError> {
        if status.as_object().is_none_or(|fields| fields.is_empty()) || *status == object["status"] {
            return Ok(object);
        }
        let path = resource.path(namespace_of(&object), name_of(&object)) + "/status";
        self.request("PATCH", &path, &json!({"status": status})).await
    }

    /// Creates the namespace if it is missing, and waits for the default account, without which pods are refused.
    pub async fn create_namespace(&self, name: &str) {
        must(self.try_create_namespace(name).await);
    }

    async fn try_create_namespace(&self, name: &str) -> Result<(), ApiError> {
        if self.0.namespaces.lock().contains(name) {
            return Ok(());
        }
        match self.request("POST", "/api/v1/namespaces", &json!({"metadata": {"name": name}})).await {
            Err(error) if error.status != 409 => return Err(error),
            _ => self.wait_exists("ServiceAccount", name, "default").await,
        };
        self.0.namespaces.lock().insert(name.to_owned());
        Ok(())
    }

    pub async fn get(&self, kind: &str, namespace: &str, name: &str) -> Value {
        self.find(kind, namespace, name).await.unwrap_or_else(|| panic!("there is no {kind} {namespace}/{name}"))
    }

    pub async fn find(&self, kind: &str, namespace: &str, name: &str) -> Option<Value> {
        match reply(format!("get {kind} {name}"), self.resource(kind, None).await.api(self, namespace).get(name)).await
        {
            Err(error) if error.status == 404 => None,
            result => Some(must(result)),
        }
    }

    pub async fn list(&self, kind: &str, namespace: &str) -> Vec<Value> {
        must(self.try_list(kind, namespace, &ListParams::default()).await)
    }

    /// The objects that match a label selector such as `app=web,tier`.
    pub async fn list_labelled(&self, kind: &str, namespace: &str, selector: &str) -> Vec<Value> {
        must(self.try_list(kind, namespace, &ListParams::default().labels(selector)).await)
    }

    pub(super) async fn try_list(
        &self,
        kind: &str,
        namespace: &str,
        params: &ListParams,
    ) -> Result<Vec<Value>, ApiError> {
        let resource = self.resource(kind, None).await;
        let mut list = reply(format!("list {kind}"), resource.api(self, namespace).list(params)).await?;
        let Value::Array(mut objects) = list["items"].take() else { return Ok(Vec::new()) };
        for object in &mut objects {
            object["apiVersion"] = json!(resource.api_version);
            object["kind"] = json!(resource.kind);
        }
        Ok(objects)
    }

    /// A merge patch: null removes a field, and a list is replaced whole.
    pub async fn patch(&self, kind: &str, namespace: &str, name: &str, patch: &Value) -> Value {
        must(self.try_patch(kind, namespace, name, patch).await)
    }

    pub async fn try_patch(&self, kind: &str, namespace: &str, name: &str, patch: &Value) -> Result<Value, ApiError> {
        let api = self.resource(kind, None).await.api(self, namespace);
        reply(format!("patch {kind} {name}"), api.patch(name, &PatchParams::default(), &Patch::Merge(patch))).await
    }

    /// Merges `status` (the content of that field) into the object's status.
    pub async fn patch_status(&self, kind: &str, namespace: &str, name: &str, status: &Value) -> Value {
        let path = self.url(kind, namespace, name).await + "/status";
        must(self.request("PATCH", &path, &json!({"status": status})).await)
    }

    /// Reads, changes and updates the object, again if someone else wrote in between.
    pub async fn edit(&self, kind: &str, namespace: &str, name: &str, change: impl Fn(&mut Value)) -> Value {
        loop {
            let mut object = self.get(kind, namespace, name).await;
            change(&mut object);
            match self.request("PUT", &self.url(kind, namespace, name).await, &object).await {
                Err(error) if error.status == 409 => {}
                result => return must(result),
            }
        }
    }

    /// Asks for deletion and does not wait. A pod on a node stays until a kubelet stand-in finishes the deletion.
    pub async fn delete(&self, kind: &str, namespace: &str, name: &str) {
        self.delete_with(kind, namespace, name, &json!({"propagationPolicy": "Background"})).await;
    }

    /// Deletes with no grace period, so that a pod goes at once.
    pub async fn delete_now(&self, kind: &str, namespace: &str, name: &str) {
        self.delete_with(kind, namespace, name, &json!({"gracePeriodSeconds": 0})).await;
    }

    /// Deletes with these `DeleteOptions`.
    pub async fn delete_with(&self, kind: &str, namespace: &str, name: &str, options: &Value) {
        if self.resource(kind, None).await.kind == "Namespace" {
            self.0.namespaces.lock().remove(name);
        }
        must(self.request("DELETE", &self.url(kind, namespace, name).await, options).await);
    }

    /// The Events about this very object (by UID), oldest first.
    pub async fn events(&self, object: &Value) -> Vec<Value> {
        let query = ListParams::default().fields(&format!("involvedObject.uid={}", uid_of(object)));
        let mut events = must(self.try_list("Event", namespace_of(object), &query).await);
        events.sort_by_key(|event| text(&event["metadata"]["resourceVersion"]).parse::<u64>().ok());
        events
    }

    /// A bearer token of a ServiceAccount.
    pub async fn token(&self, namespace: &str, account: &str) -> String {
        let path = self.url("ServiceAccount", namespace, account).await + "/token";
        let reply = must(self.request("POST", &path, &json!({"spec": {"expirationSeconds": 30 * 86_400}})).await);
        text(&reply["status"]["token"]).to_owned()
    }

    /// The path of an object, or with the name "" of its collection, for [`Self::request`].
    pub async fn url(&self, kind: &str, namespace: &str, name: &str) -> String {
        self.resource(kind, None).await.path(namespace, name)
    }
}
