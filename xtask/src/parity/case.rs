//! One recorded case, and how to read a cluster so that it can be compared with the recording.

use std::path::PathBuf;

use anyhow::{Context, Result};
use e2e::{Cluster, Launch};
use serde_json::Value;

use super::objects::remove;
use crate::documents;

/// What differs from one cluster to the next, and so is in no recording.
const VOLATILE: [&str; 5] = [
    "/metadata/creationTimestamp",
    "/metadata/generation",
    "/metadata/managedFields",
    "/metadata/resourceVersion",
    "/metadata/uid",
];

#[derive(Clone)]
pub struct Case {
    pub controller: &'static str,
    pub program: PathBuf,
    pub folder: PathBuf,
}

impl Case {
    pub fn name(&self) -> String {
        self.folder.file_name().unwrap_or_default().to_string_lossy().into()
    }

    pub fn input(&self) -> Result<Vec<Value>> {
        documents::read(&self.folder.join("input.yaml"))
    }

    pub fn recorded(&self) -> Result<Vec<Value>> {
        documents::read(&self.folder.join("upstream.yaml"))
    }

    pub fn launch(&self, cluster: &Cluster) -> Launch {
        cluster.controller(self.controller).program(&self.program)
    }
}

/// The object of a kind that a case is about.
pub fn subject<'a>(objects: &'a [Value], kind: &str) -> Result<&'a Value> {
    objects.iter().find(|object| object["kind"] == kind).with_context(|| format!("the input has no {kind}"))
}

/// Every object of these kinds in the cluster, less what is volatile.
pub async fn snapshot(cluster: &Cluster, kinds: &[&str], namespace: &str) -> Vec<Value> {
    let mut objects = Vec::new();
    for kind in kinds {
        objects.extend(cluster.list(kind, namespace).await);
    }
    objects.iter_mut().for_each(|object| VOLATILE.iter().for_each(|pointer| remove(object, pointer)));
    objects
}
