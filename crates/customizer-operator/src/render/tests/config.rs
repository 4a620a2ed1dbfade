use super::*;

#[test]
fn the_spec_replaces_top_level_keys_of_the_training_map_whole() {
    let theirs = "pvc: {extra: 1}\nenv: [{name: A}]\ntraining_timeout: 5\nnodeSelector: {a: b}\nown: on";
    let training = |patch| {
        Case::new(json!({"trainingConfig": patch})).with("customizer-training", "training", theirs).config()["training"]
            .take()
    };
    let unset = training(json!({"env": [], "nodeSelector": {}}));
    assert_eq!(unset["pvc"], json!({"size": "20Gi", "storageClass": "", "volumeAccessMode": "ReadWriteMany"}));
    assert_eq!(unset.get("env"), Some(&Value::Null));
    assert_eq!(json!([unset["training_timeout"], unset["nodeSelector"], unset["own"]]), json!([5, {"a": "b"}, true]));
    let set = training(json!({"timeout": 0, "nodeSelector": {"c": ""}}));
    assert_eq!(json!([set["training_timeout"], set["nodeSelector"]]), json!([0, {"c": ""}]));
}

#[test]
fn no_training_map_and_an_empty_one_are_alike() {
    let none = Case::new(json!({"trainingConfig": {"configMap": null}})).without("customizer-training");
    assert_eq!(none.config(), Case::new(json!({})).with("customizer-training", "training", "# later\n").config());
}

#[test]
fn model_keys_are_copied_left_out_or_null() {
    let config = Case::new(json!({}))
        .with("customizer-models", "models", "small: {enabled: yes}")
        .with("customizer-models", "customizationTargets", "")
        .with("customizer-models", "customizationConfigTemplates", Value::Null)
        .with("customizer-models", "notes", "not: [yaml")
        .config();
    assert_eq!(config["models"], json!({"small": {"enabled": true}}));
    assert_eq!(config.get("customizationTargets"), Some(&Value::Null));
    assert_eq!([config.get("customizationConfigTemplates"), config.get("notes")], [None, None]);
}

#[test]
fn embedded_types_look_as_the_api_server_returns_them() {
    let term = |matches: Value| json!({"topologyKey": "zone", "labelSelector": matches});
    let affinity = |term| json!({"podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}});
    let expression = json!({"key": "a", "operator": "In", "values": [""]});
    let given = json!({
        "env": [{"name": "A", "value": ""}, {"name": "B", "valueFrom": {"resourceFieldRef": {"resource": "limits.cpu"}}}],
        "tolerations": [{"key": "", "operator": "Exists", "tolerationSeconds": 0}],
        "resources": {"limits": {"cpu": 1, "memory": "2048Mi", "example.com/part": "0.25"}, "requests": {}, "claims": []},
        "affinity": affinity(term(json!({"matchLabels": {}, "matchExpressions": [expression]}))),
    });
    let training = Case::new(json!({"trainingConfig": given})).config()["training"].take();
    let field = json!({"resourceFieldRef": {"resource": "limits.cpu", "divisor": "0"}});
    assert_eq!(training["env"], json!([{"name": "A"}, {"name": "B", "valueFrom": field}]));
    assert_eq!(training["tolerations"], json!([{"operator": "Exists", "tolerationSeconds": 0}]));
    assert_eq!(training["resources"], json!({"limits": {"cpu": "1", "memory": "2Gi", "example.com/part": "250m"}}));
    assert_eq!(training["affinity"], affinity(term(json!({"matchExpressions": [expression]}))));
}

#[test]
fn live_text_is_kept_exactly_while_it_means_the_same() {
    let customizer = Case::new(json!({})).read().unwrap();
    let text_after = |live: &str| {
        let live = json!({"data": {"config.yaml": live}});
        let child = config_map::render(&customizer, &json!({"a": 2, "b": "no"}), Some(&live));
        config_map::text(&child.body).unwrap().to_owned()
    };
    assert_eq!(text_after("{b: 'no', a: 2.0} # theirs"), "{b: 'no', a: 2.0} # theirs");
    for different in ["{b: no, a: 2}", "{b: 'no', a: 2, c: null}", "{b: 'no'", ""] {
        assert_eq!(text_after(different), "a: 2\nb: \"no\"\n");
    }
}

#[test]
fn fields_without_effect_have_none() {
    let idle = json!({
        "expose": {
            "service": {"name": "other"},
            "ingress": {},
            "router": {"eppConfig": {"containerSpec": {"name": "picker", "image": {"repository": "r", "tag": "t"}}}},
        },
        "scale": {"hpa": {"maxReplicas": 0}},
        "modelDownloadJobs": {"imagePullPolicy": "Never"},
        "trainingConfig": {
            "runaiQueue": "other",
            "modelPVC": {"subPath": "other"},
            "image": {"pullPolicy": "Never", "pullSecrets": ["other"]},
        },
    });
    assert_eq!(Case::new(idle).render(), Case::new(json!({})).render());
}
