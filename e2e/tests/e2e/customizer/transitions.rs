//! A spec that was reached by edits gives the same children as that spec created fresh.

use std::collections::BTreeMap;

use super::*;

/// For each part of the spec, the values that it takes in turn. Null unsets it.
fn variants() -> Vec<(String, Vec<Value>)> {
    let (plain, full) = (resource(json!({}))["spec"].take(), all_options());
    let near = json!({"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": "zone"}]});
    let old_ingress =
        json!({"enabled": true, "annotations": {"a": "1"}, "spec": {"ingressClassName": "a", "host": "a.test"}});
    let further = BTreeMap::from([
        ("/args", vec![json!(["--a", "--b"])]),
        (
            "/env",
            vec![
                json!([{"name": "B", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}, {"name": "NAMESPACE"}]),
            ],
        ),
        ("/labels", vec![json!({"example.com/group": "other", "more": ""})]),
        ("/annotations", vec![json!({"other": "1"})]),
        ("/resources", vec![json!({"limits": {"memory": "1Gi"}})]),
        ("/nodeSelector", vec![json!({"other": "1"})]),
        ("/podAffinity", vec![near.clone()]),
        ("/runtimeClass", vec![json!("sandboxed")]),
        ("/replicas", vec![json!(2), json!(3)]),
        (
            "/expose",
            vec![gateway()["expose"].take(), json!({"ingress": old_ingress, "service": {"type": "LoadBalancer"}})],
        ),
        ("/scale", vec![scaling()["scale"].take()]),
        ("/metrics", vec![json!({"enabled": true})]),
        ("/otel", vec![json!({"enabled": true, "disableLogging": true, "excludedUrls": [], "logLevel": "DEBUG"})]),
        ("/datastore", vec![json!({"endpoint": "https://other"})]),
        ("/entitystore", vec![json!({"endpoint": "https://other"})]),
        ("/mlflow", vec![json!({"endpoint": "https://other"})]),
        ("/nemoDatastoreTools", vec![json!({"image": "other"})]),
        ("/modelConfig", vec![json!({"name": TRAINING})]),
        ("/trainingConfig/image", vec![json!({"repository": "other", "tag": "1"})]),
        ("/trainingConfig/affinity", vec![json!({"podAntiAffinity": near})]),
        ("/trainingConfig/podAffinity", vec![near]),
        ("/trainingConfig/configMap", vec![Value::Null]),
    ]);
    let fields = |object: &Value, at: &str| -> Vec<String> {
        object.as_object().unwrap().keys().map(|field| format!("{at}/{field}")).collect()
    };
    let mut paths = [fields(&full, ""), fields(&full["trainingConfig"], "/trainingConfig")].concat();
    paths.extend(further.keys().map(|path| (*path).to_owned()));
    paths.retain(|path| path != "/trainingConfig");
    paths.sort();
    paths.dedup();
    let values = |path: String| {
        let mut values = [&plain, &full].map(|spec| spec.pointer(&path).cloned().unwrap_or_default()).to_vec();
        values.dedup();
        values.extend(further.get(&*path).into_iter().flatten().cloned());
        (path, values)
    };
    paths.into_iter().map(values).collect()
}

/// Specs in which each field goes through all its values, starting at one that the seed picks.
fn chain(length: usize) -> Vec<Value> {
    let mut dice = e2e::Dice::seeded();
    let mut specs = vec![json!({}); length];
    for (path, values) in variants() {
        let first = dice.below(values.len());
        for (step, spec) in specs.iter_mut().enumerate() {
            let value = values[(first + step) % values.len()].clone();
            merge(
                spec,
                &path.rsplit('/').filter(|name| !name.is_empty()).fold(value, |value, name| json!({name: value})),
            );
        }
    }
    for spec in specs.iter_mut().filter(|spec| spec["scale"]["enabled"] == true) {
        merge(spec, &json!({"replicas": null}));
    }
    specs
}

/// The children, less what the server allocates and what records their history.
async fn children(site: &Site, spec: &Value) -> BTreeMap<&'static str, Value> {
    let mut children = BTreeMap::new();
    for kind in ALWAYS.into_iter().chain(OPTIONAL) {
        let Some(mut child) = site.find(kind).await else { continue };
        let history =
            json!({DSN_CHANGED_AT: null, "apps.nvidia.com/rendered": null, "deployment.kubernetes.io/revision": null});
        child["metadata"] =
            json!({"labels": child["metadata"]["labels"], "annotations": child["metadata"]["annotations"]});
        merge(&mut child, &json!({"status": null, "metadata": {"annotations": history}}));
        if kind == "Service" {
            merge(&mut child["spec"], &json!({"clusterIP": null, "clusterIPs": null}));
            child["spec"]["ports"]
                .as_array_mut()
                .unwrap()
                .iter_mut()
                .for_each(|port| merge(port, &json!({"nodePort": null})));
        } else if kind == "Deployment" {
            merge(&mut child["spec"]["template"]["metadata"]["annotations"], &history);
            if spec["scale"]["enabled"] == true {
                merge(&mut child["spec"], &json!({"replicas": null}));
            }
        }
        children.insert(kind, child);
    }
    children
}

#[tokio::test]
async fn a_chain_of_edits_ends_where_a_fresh_start_does() {
    let specs = chain(7);
    let site = Site::empty().await;
    let mut edited = Vec::new();
    for spec in &specs {
        site.cluster
            .apply(&json!({
                "apiVersion": "apps.nvidia.com/v1alpha1",
                "kind": KIND,
                "metadata": {"name": NAME, "namespace": NS},
                "spec": spec,
            }))
            .await;
        site.synced().await;
        edited.push(children(&site, spec).await);
    }
    for (step, (spec, edited)) in specs.iter().zip(edited).enumerate().skip(1) {
        site.cluster.delete(KIND, NS, NAME).await;
        for kind in [KIND].into_iter().chain(ALWAYS).chain(OPTIONAL) {
            site.cluster.wait_gone(kind, NS, NAME).await;
        }
        let mut fresh = resource(json!({}));
        fresh["spec"] = spec.clone();
        site.cluster.create(&fresh).await;
        site.synced().await;
        assert_eq!(edited, children(&site, spec).await, "step {step}: {spec}");
    }
}
