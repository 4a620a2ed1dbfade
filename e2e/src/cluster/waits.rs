//! Waiting for objects. A wait that times out shows what it last saw.

use serde_json::Value;

use super::Cluster;
use crate::json::{condition, name_of, text, to_yaml};
use crate::wait::Patience;

impl Cluster {
    /// Waits until the object exists and passes `check`. `what` completes "waiting for KIND NAME: ...".
    pub async fn wait_for(
        &self,
        kind: &str,
        namespace: &str,
        name: &str,
        what: &str,
        check: impl Fn(&Value) -> bool,
    ) -> Value {
        let mut patience = Patience::new();
        loop {
            match self.find(kind, namespace, name).await {
                Some(object) if check(&object) => return object,
                _ if patience.pause().await => {}
                seen => {
                    let seen = seen.map_or("It does not exist.".to_owned(), |object| to_yaml(&object));
                    panic!("timed out waiting for {kind} {namespace}/{name}: {what}\n{seen}");
                }
            }
        }
    }

    pub async fn wait_exists(&self, kind: &str, namespace: &str, name: &str) -> Value {
        self.wait_for(kind, namespace, name, "exists", |_| true).await
    }

    pub async fn wait_gone(&self, kind: &str, namespace: &str, name: &str) {
        let mut patience = Patience::new();
        while let Some(object) = self.find(kind, namespace, name).await {
            assert!(patience.pause().await, "{kind} {namespace}/{name} is still there:\n{}", to_yaml(&object));
        }
    }

    /// Waits until a condition has this status and reason ("" for any) for the object's current generation.
    /// Returns the object.
    pub async fn wait_for_condition(
        &self,
        kind: &str,
        namespace: &str,
        name: &str,
        type_: &str,
        status: &str,
        reason: &str,
    ) -> Value {
        let check = |object: &Value| {
            let found = condition(object, type_);
            let is_built_in = !text(&object["apiVersion"]).contains('.');
            let is_current = is_built_in || found["observedGeneration"] == object["metadata"]["generation"];
            is_current && found["status"] == status && (reason.is_empty() || found["reason"] == reason)
        };
        self.wait_for(kind, namespace, name, &format!("{type_}={status} {reason}"), check).await
    }

    /// Waits until the list of these objects passes `check`.
    pub async fn wait_for_list(
        &self,
        kind: &str,
        namespace: &str,
        what: &str,
        check: impl Fn(&[Value]) -> bool,
    ) -> Vec<Value> {
        let mut patience = Patience::new();
        loop {
            let objects = self.list(kind, namespace).await;
            if check(&objects) {
                return objects;
            }
            if !patience.pause().await {
                let names: Vec<_> = objects.iter().map(name_of).collect();
                let first: String = objects.iter().take(3).map(|object| format!("---\n{}", to_yaml(object))).collect();
                panic!("timed out waiting for {kind} in {namespace:?}: {what}\nThere are {names:?}\n{first}");
            }
        }
    }

    /// Waits for an Event with this reason about the object, and returns the newest.
    pub async fn wait_for_event(&self, object: &Value, reason: &str) -> Value {
        let mut patience = Patience::new();
        loop {
            let events = self.events(object).await;
            if let Some(event) = events.iter().rfind(|event| event["reason"] == reason) {
                return event.clone();
            }
            let seen: Vec<_> = events.iter().map(|event| (text(&event["reason"]), text(&event["message"]))).collect();
            assert!(patience.pause().await, "{} got no Event {reason}, only {seen:#?}", name_of(object));
        }
    }
}
