//! Starting from what NVIDIA's operator leaves behind.

use controller_core::text::sha256;
use e2e::uid_of;

use super::*;

const GO_HASHES: [&str; 2] = ["nvidia.com/parent-spec-hash", "nvidia.com/last-applied-hash"];

/// A stopped operator, and children as its predecessor writes them: under another field manager, with hashes of its own
/// in place of our bookkeeping, and with `config.yaml` laid out differently. They are this operator's children, so
/// changed; `cargo xtask parity` does the same from recordings of the real thing.
async fn left_behind(patch: Value, replicas: i32) -> Site {
    let site = Site::with(patch).await;
    site.quiet().await;
    site.operator.terminate().await;
    let config = serde_json::to_string_pretty(&site.config().await).unwrap();
    for kind in ALWAYS {
        let mut child = site.get(kind).await;
        site.cluster.delete(kind, NS, NAME).await;
        let dropped = json!({"uid": null, "resourceVersion": null, "managedFields": null, "generation": null});
        merge(&mut child, &json!({"metadata": dropped, "status": null}));
        let annotations = child["metadata"]["annotations"].as_object_mut().unwrap();
        annotations.retain(|name, _| !name.starts_with("apps.nvidia.com/") && !name.starts_with("deployment."));
        annotations.extend(GO_HASHES.map(|name| (name.to_owned(), "theirs".into())));
        let template = json!({"metadata": {"annotations": {CONFIG_HASH: sha256(&config)}}});
        match kind {
            "ConfigMap" => child["data"]["config.yaml"] = config.clone().into(),
            "Deployment" => merge(&mut child["spec"], &json!({"replicas": replicas, "template": template})),
            "Service" => merge(&mut child["spec"], &json!({"clusterIP": null, "clusterIPs": null})),
            _ => {}
        }
        site.cluster.create_as("manager", &child).await;
    }
    site.operator.clear_requests();
    site
}

async fn take_over(site: &mut Site) {
    site.operator.start().await;
    let is_ours = |deployment: &Value| deployment["metadata"]["annotations"]["apps.nvidia.com/rendered"].is_string();
    site.wait_for("Deployment", "to be taken over", is_ours).await;
    site.quiet().await;
}

#[tokio::test]
async fn taking_over_changes_no_template_text_count_or_address() {
    let mut site = left_behind(json!({"env": [{"name": "A", "value": "1"}]}), 3).await;
    let mut before = Vec::new();
    for kind in ALWAYS {
        before.push(site.get(kind).await);
    }
    take_over(&mut site).await;

    for before in before {
        let after = site.get(text(&before["kind"])).await;
        assert_eq!(uid_of(&after), uid_of(&before));
        for part in ["spec", "data", "rules", "subjects"] {
            assert_eq!(after[part], before[part], "{part} of {}", before["kind"]);
        }
        assert_eq!(GO_HASHES.map(|name| &after["metadata"]["annotations"][name]), ["theirs", "theirs"]);
    }
    site.operator.assert_at_rest().await;
}

#[tokio::test]
async fn what_the_predecessor_set_goes_once_the_spec_drops_it() {
    let old = json!({"old": "1"});
    let patch = json!({"env": [{"name": "OLD"}], "labels": old, "annotations": old, "nodeSelector": old});
    let mut site = left_behind(patch, 1).await;
    site.patch("Deployment", json!({"metadata": {"labels": {"theirs": "1"}}})).await;
    // Half goes before the takeover and half after it.
    site.patch(KIND, json!({"spec": {"env": null, "labels": null}})).await;
    take_over(&mut site).await;
    site.edit(json!({"annotations": null, "nodeSelector": null})).await;

    let deployment = site.get("Deployment").await;
    let template = &deployment["spec"]["template"];
    for metadata in [&deployment["metadata"], &template["metadata"], &site.get("Service").await["metadata"]] {
        assert_eq!([metadata["labels"].get("old"), metadata["annotations"].get("old")], [None, None]);
    }
    assert!(!env_names(template).contains(&"OLD"));
    assert_eq!(template["spec"].get("nodeSelector"), None);
    assert_eq!(deployment["metadata"]["labels"]["theirs"], "1");
}
