//! The libraries that read our output in the real API server: PyYAML and libpq.

use std::{
    io::Write,
    process::{Command, Stdio},
};

use super::*;

/// Runs a Python expression of `text`, and returns its value.
fn python(expression: &str, text: &str) -> Value {
    let python = e2e::install::python("readers", &["PyYAML==6.0.3", "psycopg[binary]==3.2.10"]).unwrap();
    let script = format!(
        "import json, sys, yaml, psycopg.conninfo; text = sys.stdin.buffer.read().decode(); print(json.dumps({expression}))"
    );
    let mut child =
        Command::new(python).args(["-c", &script]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "Python cannot read:\n{text}");
    serde_json::from_slice(&output.stdout).unwrap()
}

#[tokio::test]
async fn pyyaml_reads_the_configuration_as_it_is_meant() {
    let site = Site::with(all_options()).await;
    let strings = json!([
        "no",
        "Off",
        "y",
        "null",
        "~",
        "",
        "0755",
        "0o7",
        "1_000",
        "10:20",
        "1e3",
        ".inf",
        "2025-01-02",
        "2025-01-02T03:04:05Z",
        "=",
        "<<",
        "a: b",
        "# c",
        " padded ",
        "two\nlines\n",
        "tab\t",
        "quote\"\\",
        "next\u{85}line\u{2028}",
        "😀",
    ]);
    let escaped = strings.to_string().replace('\u{85}', "\\x85").replace('\u{2028}', "\\u2028");
    let theirs = format!(
        "bare: [1e-6, 1e30, 2.0, 0644, 1_000, yes, off, 2025-01-02]\nkeys: {{7: a, 'on': b}}\nstrings: {escaped}"
    );
    site.set_key(MODELS, "models", theirs).await;
    site.wait_for("ConfigMap", "the new models", |config| text(&config["data"]["config.yaml"]).contains("bare:")).await;

    let read = python("yaml.safe_load(text)", &site.config_text().await);
    assert_eq!(read["models"]["bare"], json!([1e-6, 1e30, 2, 420, 1000, true, false, "2025-01-02"]));
    assert_eq!(read["models"]["keys"], json!({"7": "a", "on": "b"}));
    assert_eq!(read["models"]["strings"], strings);
    assert_eq!(read["training"]["env"][0]["value"], "on");
    assert_eq!(read, site.config().await, "a YAML 1.2 reader disagrees");
}

#[tokio::test]
async fn libpq_reads_reserved_characters_and_an_ipv6_host_back_from_the_dsn() {
    let (user, password) = ("a@b:c/d?e", "p@ss:/?#[]%41 !$&'()*+,;=\"\\é");
    let site = Site::empty().await;
    site.set_password(password).await;
    site.cluster.create(&resource(json!({"databaseConfig": {"host": "fd00::5", "credentials": {"user": user}}}))).await;
    site.synced().await;

    assert_eq!(
        python("psycopg.conninfo.conninfo_to_dict(text)", &site.dsn().await),
        json!({"user": user, "password": password, "host": "fd00::5", "port": "5432", "dbname": "customizer"})
    );
}
