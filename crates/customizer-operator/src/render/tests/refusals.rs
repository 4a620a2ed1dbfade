use super::*;

#[test]
fn inputs_are_checked_in_order() {
    let mut case = Case::new(json!({"trainingConfig": {"modelPVC": {"size": null}}}));
    assert_eq!(
        case.failure(),
        "PVCFailed: PersistentVolumeClaim customizer-pvc does not exist, and spec.trainingConfig.modelPVC.size is not set"
    );
    for (name, expected) in [
        ("customizer-database", "SecretFailed: Secret customizer-database, named in spec.databaseConfig.credentials"),
        ("customizer-models", "ConfigMapFailed: ConfigMap customizer-models, named in spec.modelConfig"),
        (
            "customizer-training",
            "ConfigMapFailed: ConfigMap customizer-training, named in spec.trainingConfig.configMap",
        ),
    ] {
        case = case.without(name);
        assert_eq!(case.failure(), format!("{expected}, does not exist"));
    }
}

#[test]
fn a_key_at_fault_is_named_in_quotes() {
    let failure = |name, key, value: Value| Case::new(json!({})).with(name, key, value).failure();
    assert_eq!(
        failure("customizer-training", "training", Value::Null),
        r#"ConfigMapFailed: ConfigMap customizer-training has no key "training""#
    );
    assert_eq!(
        failure("customizer-database", "password", Value::Null),
        r#"SecretFailed: Secret customizer-database has no key "password""#
    );
    assert_eq!(
        failure("customizer-models", "models", "- a".into()),
        r#"ConfigMapFailed: ConfigMap customizer-models, key "models": the YAML is not a mapping"#
    );
    let malformed = failure("customizer-training", "training", "a: 1\nb: c: d".into());
    assert!(malformed.contains(r#"key "training": the YAML is not valid at line 2, column 5"#), "{malformed}");
}

#[test]
fn a_spec_that_cannot_be_rendered_names_the_field() {
    let gateway = json!({"namespace": "edge", "name": "main"});
    for (patch, reason, detail) in [
        (
            json!({"expose": {"router": {"ingress": {"ingressClass": "a"}}}}),
            "IngressFailed",
            "hostDomainName is not set",
        ),
        (json!({"expose": {"router": {"gateway": gateway}}}), "HTTPRouteFailed", "hostDomainName is not set"),
        (json!({"scale": {"enabled": true}}), "HPAFailed", "maxReplicas is not set"),
        (json!({"scale": {"enabled": true, "hpa": {"maxReplicas": 0}}}), "HPAFailed", "maxReplicas is 0"),
        (json!({"trainingConfig": {"modelPVC": {"size": "5 GB"}}}), "PVCFailed", r#"size is wrong: "5 GB""#),
        (json!({"trainingConfig": {"modelPVC": {"volumeAccessMode": ""}}}), "PVCFailed", "volumeAccessMode is not set"),
        (
            json!({"trainingConfig": {"resources": {"limits": {"cpu": "1e1.5"}}}}),
            "ConfigMapFailed",
            r#"spec.trainingConfig.resources.limits.cpu: "1e1.5""#,
        ),
        (json!({"modelConfig": {"name": "customizer"}}), "ConfigMapFailed", "the operator's own ConfigMap"),
        (json!({"replicas": 1u64 << 40}), "DeploymentFailed", "spec.replicas"),
    ] {
        let failure = Case::new(patch).failure();
        assert!(failure.starts_with(reason) && failure.contains(detail), "{failure}");
    }
}
