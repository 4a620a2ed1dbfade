//! Labels, annotations and selectors.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use super::{Server, Track, map, names};
use crate::api::StringMap;

/// Every child has this label. Caches select on its presence, as `ingress.labels` can replace any value.
pub const OWNER_LABEL: &str = "yatai.ai/bento-deployment";
const TARGET_TYPE: &str = "yatai.ai/bento-deployment-target-type";

/// The selector of the Deployment called `deployment`.
pub fn pod_selector(deployment: &str) -> StringMap {
    [("yatai.ai/selector".to_owned(), deployment.to_owned())].into()
}

/// Selects the pods of one track, or of both. The version is left out, so that a Service keeps its
/// endpoints through a roll-out.
pub fn service_selector(server: &Server, track: Option<Track>) -> StringMap {
    let target_type = track.map(|track| match track {
        Track::Production => (TARGET_TYPE, "production"),
        Track::Debug => (TARGET_TYPE, "debug"),
    });
    let always = [
        (OWNER_LABEL, server.name),
        ("yatai.ai/bento-deployment-component-type", "api-server"),
        ("yatai.ai/creator", "yatai-deployment"),
    ];
    always.into_iter().chain(target_type).map(owned).collect()
}

fn tag_entries<'a>(server: &Server<'a>) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
    let entries =
        |(repository, version)| [("yatai.ai/bento-repository", repository), ("yatai.ai/bento-version", version)];
    server.tag().into_iter().flat_map(entries)
}

fn labels(server: &Server, track: Track) -> StringMap {
    let mut labels = service_selector(server, Some(track));
    labels.extend(tag_entries(server).filter(|(_, value)| names::is_label_value(value)).map(owned));
    labels
}

fn annotations(server: &Server) -> StringMap {
    let mut annotations: StringMap = tag_entries(server).map(owned).collect();
    annotations.extend(server.spec.extra_pod_metadata.iter().flat_map(|extra| extra.annotations.clone()));
    annotations
}

/// For a ConfigMap or a claim, which get the common labels alone.
pub fn labelled(server: &Server, name: impl Into<String>) -> ObjectMeta {
    ObjectMeta {
        name: Some(name.into()),
        namespace: Some(server.namespace.to_owned()),
        labels: Some(labels(server, Track::Production)),
        ..Default::default()
    }
}

pub fn annotated(server: &Server, name: impl Into<String>) -> ObjectMeta {
    ObjectMeta { annotations: map(annotations(server)), ..labelled(server, name) }
}

pub fn of_pod(server: &Server, track: Track) -> ObjectMeta {
    let mut all = server.spec.extra_pod_metadata.as_ref().map(|extra| extra.labels.clone()).unwrap_or_default();
    all.extend(labels(server, track));
    all.extend(pod_selector(&track.deployment_name(server.name)));
    ObjectMeta { labels: Some(all), annotations: map(annotations(server)), ..Default::default() }
}

fn owned((key, value): (&str, &str)) -> (String, String) {
    (key.to_owned(), value.to_owned())
}
