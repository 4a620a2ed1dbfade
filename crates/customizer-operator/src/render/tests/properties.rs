use proptest::{collection::vec, prelude::*, sample::select, strategy::Union, test_runner::RngSeed};

use super::*;

/// Values that fit a schema's types, whatever its patterns and rules say.
fn fitting(schema: &Value) -> BoxedStrategy<Value> {
    let text = || prop_oneof!["", "[a-z]{1,5}", "[0-9.]{1,4}(Gi|m|e9)?", "\\PC{0,6}", "(no|null|0755|a: b|\n#)"];
    if let Some(options) = schema["enum"].as_array() {
        return select(options.clone()).boxed();
    }
    match schema["type"].as_str() {
        Some("boolean") => any::<bool>().prop_map(Value::from).boxed(),
        Some("integer" | "number") => (-1..5i32).prop_map(Value::from).boxed(),
        Some("string") => text().prop_map(Value::from).boxed(),
        Some("array") => vec(fitting(&schema["items"]), 0..3).prop_map(Value::from).boxed(),
        Some(_) if schema["properties"].is_null() => {
            vec((text(), fitting(&schema["additionalProperties"])), 0..3).prop_map(Value::from_iter).boxed()
        }
        Some(_) => {
            let field = |(name, field): (&String, &Value)| {
                let required = schema["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
                let name = name.clone();
                let present = fitting(field).prop_map(move |value| Some((name.clone(), value))).boxed();
                if required { present } else { Union::new([Just(None).boxed(), present]).boxed() }
            };
            let fields: Vec<_> = schema["properties"].as_object().unwrap().iter().map(field).collect();
            fields.prop_map(|fields| fields.into_iter().flatten().collect()).boxed()
        }
        None => select(vec![json!(1), json!("1.5Gi"), json!("250m"), json!("2e3")]).boxed(),
    }
}

fn any_spec() -> BoxedStrategy<Value> {
    fitting(&crate::api::crds()[0]["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"])
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128,
        max_shrink_iters: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_spec_renders_or_names_the_field_at_fault(mut spec in any_spec()) {
        merge(&mut spec, json!({
            "modelConfig": {"name": "customizer-models"},
            "trainingConfig": {"configMap": null},
            "databaseConfig": {"credentials": {"secretName": "customizer-database", "passwordKey": null}},
        }));
        let mut case = Case::new(json!({}));
        case.resource["spec"] = spec;

        let customizer = case.read().unwrap();
        let find = |_, name: &str| case.objects.iter().find(|object| object["metadata"]["name"] == name);
        let config = Inputs::read(&customizer, &find).unwrap().config;
        prop_assert_eq!(yaml::read(&yaml::write(&config)).unwrap(), config);
        match case.render() {
            Ok(children) => prop_assert!(children.len() >= 7),
            Err(failure) => prop_assert!(failure.message.contains("spec."), "{}", failure),
        }
    }

    #[test]
    fn any_password_comes_back_out_of_the_dsn(password in vec(any::<u8>(), 0..40)) {
        let dsn = secret::dsn(&Case::new(json!({})).read().unwrap().spec.database_config, &password);
        let escaped = dsn.strip_prefix("postgresql://customizer:").unwrap().split_once('@').unwrap().0;
        prop_assert!(!escaped.contains([':', '/', '?', '#', ' ']));
        prop_assert_eq!(percent_encoding::percent_decode_str(escaped).collect::<Vec<_>>(), password);
    }
}
