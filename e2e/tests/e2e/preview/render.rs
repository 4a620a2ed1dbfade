//! `render` prints what the controller creates.

use std::collections::BTreeMap;

use e2e::{Cluster, Value, json, name_of, namespace_of, text};

use super::{CUSTOMIZER, DOMAINS, NIM, Subject, run_pods};

/// The annotations in which the operators remember what they wrote.
const BOOKKEEPING: [&str; 2] = ["apps.nvidia.com/rendered", "nim-deployment-operator.nvidia.com/applied"];

fn by_name(objects: impl IntoIterator<Item = Value>) -> BTreeMap<String, Value> {
    let name = |object: &Value| format!("{} {}/{}", text(&object["kind"]), namespace_of(object), name_of(object));
    objects.into_iter().map(|object| (name(&object), object)).collect()
}

fn without_bookkeeping(mut child: Value) -> Value {
    if let Some(annotations) = child["metadata"].get_mut("annotations").and_then(Value::as_object_mut) {
        annotations.retain(|key, _| !BOOKKEEPING.contains(&key.as_str()));
    }
    child["metadata"].as_object_mut().unwrap().retain(|_, value| *value != json!({}));
    child
}

async fn assert_render_equals_creates(subject: Subject) {
    let cluster = Cluster::lease().await;
    let _pods = run_pods(&cluster);
    let applied = subject.apply_examples(&cluster).await;
    let controller = subject.run(&cluster).await;
    let creates = controller.writes().into_iter().filter(|write| write.verb == "create" && write.resource != "events");
    let created = by_name(creates.map(|write| without_bookkeeping(write.body)));

    // From the files themselves, so that the defaults are `render`'s own. Only the UIDs come from the cluster.
    let mut files = e2e::read_yaml(subject.folder());
    for (object, applied) in files.iter_mut().zip(&applied) {
        object["metadata"]["uid"] = applied["metadata"]["uid"].clone();
    }
    let rendered = by_name(subject.children(&files));
    assert!(rendered.len() >= 3);
    assert_eq!(Vec::from_iter(rendered.keys()), Vec::from_iter(created.keys()));
    for (name, child) in &rendered {
        assert_eq!(*child, created[name], "{name}");
    }
    assert_eq!(by_name(subject.children(&applied)), rendered, "from the objects as the server returns them");
}

#[tokio::test]
async fn equals_what_customizer_operator_creates_for_every_example() {
    assert_render_equals_creates(CUSTOMIZER).await;
}

#[tokio::test]
async fn equals_what_nim_deployment_operator_creates_for_every_example() {
    assert_render_equals_creates(NIM).await;
}

#[tokio::test]
async fn equals_what_compute_domain_controller_creates_for_every_example() {
    assert_render_equals_creates(DOMAINS).await;
}

#[test]
fn equal_input_gives_equal_bytes_and_yaml_says_what_json_says() {
    for subject in [CUSTOMIZER, NIM, DOMAINS] {
        let [first, second] = [(); 2].map(|()| subject.render(&["-f", &subject.folder(), "--show-secrets"], b""));
        assert!(first.status.success(), "{}", String::from_utf8_lossy(&first.stderr));
        assert_eq!(first.stdout, second.stdout, "{}", subject.name);
        let yaml = e2e::parse_yaml(&String::from_utf8(first.stdout).unwrap());
        assert_eq!(yaml, subject.children(&e2e::read_yaml(subject.folder())), "{}", subject.name);
    }
}

#[test]
fn secret_data_is_masked_unless_asked_for() {
    let output = CUSTOMIZER.render(&["-f", &CUSTOMIZER.folder()], b"");
    let children = e2e::parse_yaml(&String::from_utf8(output.stdout).unwrap());
    let secret = children.iter().find(|child| child["kind"] == "Secret").unwrap();
    assert_eq!(secret["data"], json!({"dsn": "***"}));
    assert!(!json!(children).to_string().contains("change-me"));
}
