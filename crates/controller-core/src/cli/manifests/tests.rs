use serde_json::json;

use super::*;

const APP: &str = "\
apiVersion: example.com/v1
kind: App
metadata:
  name: web
spec:
  image: café
";

const SECRET: &str = "apiVersion: v1\nkind: Secret\nmetadata: {name: web}\nstringData: {password: hunter2}\n";

const RULES: &[Rule] = &[Rule {
    message: "a fast app needs replicas",
    holds: |spec| spec["mode"] != "Fast" || spec.get("replicas").is_some(),
}];

fn crd() -> Value {
    let spec = json!({
        "type": "object",
        "required": ["image"],
        "x-kubernetes-validations": [{"rule": "…", "message": "a fast app needs replicas"}, {"rule": "self == oldSelf"}],
        "properties": {
            "image": {"type": "string", "minLength": 1},
            "mode": {"type": "string", "enum": ["Fast", "Slow"], "default": "Slow"},
            "replicas": {"type": "integer", "format": "int32", "minimum": 1},
            "size": {"x-kubernetes-int-or-string": true, "pattern": crate::crd::QUANTITY},
            "labels": {"type": "object", "additionalProperties": {"type": "string"}},
            "extra": {"type": "object", "properties": {}, "x-kubernetes-preserve-unknown-fields": true},
            "ports": {
                "type": "array", "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["port"],
                "items": {"type": "object", "properties": {"port": {"type": "integer", "default": 80}}},
            },
        },
    });
    let root = json!({"properties": {"apiVersion": {}, "kind": {}, "metadata": {"type": "object"}, "spec": spec}});
    json!({"spec": {"group": "example.com", "names": {"kind": "App"},
        "versions": [{"name": "v1", "schema": {"openAPIV3Schema": root}}]}})
}

/// Renders each App to its own spec, and to a copy of the Secret of its name.
fn run(bytes: &[u8], output: Format, show_secrets: bool, rules: &[Rule]) -> Result<String, String> {
    let children = |app: &Value, input: &Input| {
        anyhow::ensure!(app["spec"]["image"] != "bad", "spec.image: no such image");
        let secret = input.get("Secret", "default", app["metadata"]["name"].as_str().unwrap());
        let child = json!({"spec": app["spec"], "owner": app["metadata"]["uid"]});
        Ok([child].into_iter().chain(secret.cloned()).collect())
    };
    let args = Args { files: Vec::new(), output, show_secrets, default_namespace: "default".into() };
    let controller = Controller { crds: &[crd()], kind: "App", rules, children: &children };
    read::parse("in.yaml", bytes).and_then(|read| text(read, &args, &controller)).map_err(|error| format!("{error:#}"))
}

fn rendered(input: impl AsRef<[u8]>) -> Value {
    serde_json::from_str::<Value>(&run(input.as_ref(), Format::Json, true, RULES).unwrap()).unwrap()["items"].take()
}

fn refused(input: impl AsRef<[u8]>) -> String {
    run(input.as_ref(), Format::Yaml, false, RULES).unwrap_err()
}

#[test]
fn defaults_are_applied_also_in_place_of_nulls() {
    let spec =
        &rendered(format!("{APP}  mode: null\n  replicas: 2.0\n  ports: [{{}}]\n  extra: {{any: 1}}\n"))[0]["spec"];
    assert_eq!(
        *spec,
        json!({"image": "café", "mode": "Slow", "replicas": 2, "ports": [{"port": 80}], "extra": {"any": 1}})
    );
}

#[test]
fn every_way_to_save_a_manifest_reads_alike() {
    let json = r#"{"apiVersion":"example.com/v1","kind":"App","metadata":{"name":"web"},"spec":{"image":"caf\u00e9"}}"#;
    let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect::<Vec<_>>();
    let windows = format!("\u{feff}{}", APP.replace('\n', "\r\n"));
    let from_cluster = APP.replace("  name: web", "  name: web\n  creationTimestamp: null\n  resourceVersion: '7'");
    for form in [
        utf16(&windows, u16::to_le_bytes),
        utf16(&windows, u16::to_be_bytes),
        utf16(APP, u16::to_le_bytes),
        windows.into_bytes(),
        format!("%YAML 1.1\n---\n# nothing\n---\n\n--- # the app\n{APP}...\n---").into(),
        format!("apiVersion: v1\nkind: Service\nspec: 3\n---\n\u{feff}{APP}---\nreplicaCount: 1\n").into(),
        format!("{from_cluster}status: {{whatever: 1}}\n").into(),
        format!("{APP}---\n{APP}").into(),
        format!("apiVersion: v1\nkind: List\nitems:\n- {json}\n").into(),
        format!("{{\"kind\": \"Pod\"}}\n{json}\n").into(),
        format!("[\n\t{json}\n]").into(),
    ] {
        assert_eq!(rendered(&form), rendered(APP), "{}", String::from_utf8_lossy(&form));
    }
}

#[test]
fn a_fault_names_the_file_the_object_and_the_field() {
    for (line, fault) in [
        ("replcias: 1", r#"spec.replcias: unknown field; did you mean "replicas"?"#),
        ("replicas: 0", "spec.replicas: must be at least 1, not 0"),
        ("replicas: '2'", r#"spec.replicas: must be a whole number, not "2""#),
        ("replicas: 3000000000", "spec.replicas: must be a 32-bit number, not 3000000000"),
        ("mode: fast", r#"spec.mode: must be one of "Fast", "Slow", not "fast""#),
        ("mode: Fast", "spec: a fast app needs replicas"),
        ("size: 2GB", r#"spec.size: must be a quantity such as 500m or 2Gi, not "2GB""#),
        ("size: 0.5", "spec.size: must be a whole number or a string, not 0.5; put it in quotes"),
        ("labels: {gpu: yes}", r#"spec.labels["gpu"]: must be a string, not true; put it in quotes"#),
        ("ports: [{port: 80}, {}]", r#"spec.ports[1]: repeats {"port":80}"#),
        ("ports: {port: 80}", "spec.ports: must be a list, not an object"),
    ] {
        assert_eq!(refused(format!("{SECRET}---\n{APP}  {line}\n")), format!("in.yaml:6: App default/web: {fault}"));
    }
}

#[test]
fn near_misses_are_not_taken_for_unrelated_objects() {
    for (right, wrong, fault) in [
        ("example.com/v1", "example.com/v2", "apiVersion: must be example.com/v1"),
        ("kind: App", "kind: app", r#"did you mean "App"?"#),
        ("kind: App", "knd: App", "kind: is required"),
        ("name: web", "nmae: web", r#"metadata.nmae: unknown field; did you mean "name"?"#),
        ("name: web", "name: Web", r#"metadata.name: "Web" does not match"#),
        ("image: café", "size: 1", "spec.image: is required"),
        ("café", "bad", "in.yaml:1: App default/web: spec.image: no such image"),
        ("kind: App", "kind: Unrelated", "the input holds no App"),
    ] {
        let message = refused(APP.replace(right, wrong));
        assert!(message.contains(fault), "{message}");
    }
}

#[test]
fn all_faults_are_reported_at_once() {
    let message = refused(format!("{APP}  a: 1\n---\n{APP}---\n{APP}  replicas: 1\n"));
    assert!(message.starts_with("2 faults:"), "{message}");
    assert!(message.ends_with("differs from the object of that name at in.yaml:9"), "{message}");
}

#[test]
fn unreadable_files_give_the_line() {
    let message = refused(format!("{APP}---\na: 1\nb: c: d\n"));
    assert!(message.starts_with("in.yaml: ") && message.contains("line 9"), "{message}");
    assert_eq!(refused(b"a: 1\nb: caf\xe9\n"), "in.yaml: line 2 is not UTF-8; save the file as UTF-8");
    assert_eq!(refused("just words"), "in.yaml:1: not a Kubernetes object");
}

#[test]
fn a_rule_without_an_equivalent_is_never_passed_over() {
    assert!(run(APP.as_bytes(), Format::Yaml, false, &[]).unwrap_err().contains("no check for the CRD's rule"));
}

#[test]
fn secret_data_is_shown_only_on_request() {
    let input = format!("{APP}---\n{SECRET}");
    assert_eq!(rendered(&input)[1]["data"], json!({"password": "aHVudGVyMg=="}));
    let masked = run(input.as_bytes(), Format::Yaml, false, RULES).unwrap();
    assert!(masked.contains("***") && !masked.contains("aHVudGVy") && !masked.contains("hunter"), "{masked}");
    for broken in
        [input.replace("stringData", "data"), input.replace("hunter2", "[hunter2]"), input.replace("2}", "2]")]
    {
        assert!(!refused(broken).contains("hunter"));
    }
}

#[test]
fn a_secret_encrypted_by_sops_is_no_fault() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: web}\ndata: {password: 'ENC[x]'}\nsops: {}\n";
    assert_eq!(rendered(format!("{APP}---\n{secret}"))[1]["data"], json!({"password": "RU5DW3hd"}));
}

#[test]
fn the_order_of_the_input_does_not_show_and_each_object_has_its_own_uid() {
    let other = APP.replace("web", "api");
    let both = rendered(format!("{APP}---\n{other}"));
    assert_eq!(both, rendered(format!("{other}---\n{APP}")));
    assert_ne!(both[0]["owner"], both[1]["owner"]);
    assert_eq!(rendered(APP.replace("name: web", "name: web\n  uid: real"))[0]["owner"], "real");
}
