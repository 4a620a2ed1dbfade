use proptest::{collection, prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

use super::*;

fn problem(text: &str) -> String {
    read(text).unwrap_err().to_string()
}

#[test]
fn scalars_follow_yaml_1_1() {
    for (text, meant) in [
        ("[yes, No, ON, off, y, yEs, 'yes']", json!([true, false, true, false, true, "yEs", "yes"])),
        ("[0644, 0o17, 0x1F, -0b11, 1_000, +7, 0, 08]", json!([420, 15, 31, -3, 1000, 7, 0, 8])),
        ("[1e-4, 2.0, .5, 1e3, -0.0, 18446744073709551615]", json!([0.0001, 2, 0.5, 1000, 0, u64::MAX])),
        (
            "[2024-01-02, 10:20, 1.2.3, 1e999, +-1, -inf]",
            json!(["2024-01-02", "10:20", "1.2.3", "1e999", "+-1", "-inf"]),
        ),
        ("{a: ~, b: , c: Null, d: ''}", json!({"a": null, "b": null, "c": null, "d": ""})),
        ("[!!str 1, !!int '2', !!float 3, !!binary aGk=, !other 4]", json!(["1", 2, 3, "hi", "4"])),
        ("{1: a, on: b, 0x10: c, 1.5: d}", json!({"1": "a", "true": "b", "16": "c", "1.5": "d"})),
        ("a: 1\na: 2", json!({"a": 2})),
        ("a: |\n  last", json!({"a": "last"})),
    ] {
        assert_eq!(read(text).unwrap(), meant, "{text}");
    }
}

#[test]
fn bom_crlf_comments_anchors_and_merges_read_like_clean_yaml() {
    let text = "\u{feff}# top\r\na: &a {p: 1, q: 1} # why\r\nb: &b {q: 2, r: 2}\r\nc:\r\n  p: 3\r\n  <<: [*a, *b]\r\nd: *b\r\n";
    assert_eq!(read(text), read("a: {p: 1, q: 1}\nb: {q: 2, r: 2}\nc: {p: 3, q: 1, r: 2}\nd: {q: 2, r: 2}"));
    assert_eq!(read("'<<': 1").unwrap(), json!({"<<": 1}));
}

#[test]
fn empty_documents_are_passed_over() {
    assert_eq!(read("# nothing\n").unwrap(), Value::Null);
    assert_eq!(read("---\na: 1\n---\n").unwrap(), json!({"a": 1}));
    assert_eq!(read_all("---\n---\na: 1\n---\n# no\n---\n{\"b\": 2}").unwrap(), [json!({"a": 1}), json!({"b": 2})]);
}

#[test]
fn errors_give_line_and_column() {
    assert!(problem("a: 1\nb: c: d\n").starts_with("line 2, column 5: "));
    assert!(problem("a: *missing").starts_with("line 1, column 4: "));
    assert_eq!(problem("a: &a [*a]"), "line 1, column 8: an alias stands inside the value that it refers to");
    assert_eq!(problem("a:\n  <<: 1"), "line 2, column 3: << takes a mapping or a list of mappings");
    assert_eq!(problem("[a]: 1"), "line 1, column 1: a list or a mapping cannot be a key");
    assert!(problem("a: -.inf").starts_with("line 1, column 4: -.inf is not a finite number"));
    assert!(problem("a: 1\n---\nb: 2").starts_with("line 3, column 1: a second document"));
}

#[test]
fn alias_bombs_are_refused_before_they_expand() {
    let levels: String = (1..40).map(|level| format!("- &l{level} [*l{0}, *l{0}, *l{0}]\n", level - 1)).collect();
    assert!(problem(&format!("- &l0 x\n{levels}")).ends_with("aliases expand to more than 50000 values"));
    let long = format!("- &text {}\n{}", "x".repeat(100_000), "- *text\n".repeat(11));
    assert_eq!(problem(&long), "line 12, column 3: aliases expand to more than 1048576 bytes");
}

#[test]
fn nesting_is_limited_also_through_aliases() {
    let nested = |depth: usize, inner: &str| format!("{}{inner}{}", "[".repeat(depth), "]".repeat(depth));
    assert!(read(&nested(MAX_DEPTH, "")).is_ok());
    assert_eq!(problem(&nested(MAX_DEPTH + 1, "")), "line 1, column 65: nesting is deeper than 64 levels");
    assert!(problem(&format!("- &a {}\n- {}", nested(40, ""), nested(40, "*a"))).ends_with("deeper than 64 levels"));
    assert!(read(&"[".repeat(1 << 20)).is_err());
    assert!(read(&"- ".repeat(1 << 19)).is_err());
}

#[test]
fn whatever_a_reader_could_mistake_is_quoted() {
    for text in ["off", "No", "y", "null", "~", "", "0755", "0o7", "10:20", "2024-01-02", "1e3", "1_0", "<<", "=", "a:"]
    {
        assert_eq!(write(&json!(text)), format!("\"{text}\"\n"));
    }
    assert_eq!(write(&json!([1e-6, 1.5e300, 0.25])), "- 1.0e-6\n- 1.5e+300\n- 0.25\n");
}

#[test]
fn layout_is_block_style() {
    let value = json!({"a": [{"b": "http://x:1/y", "c": []}, [1]], "d": {"e": "one\n\n two\n"}, "f": {}});
    assert_eq!(write(&value), "a:\n  - b: http://x:1/y\n    c: []\n  - - 1\nd:\n  e: |\n    one\n\n     two\nf: {}\n");
}

fn text() -> impl Strategy<Value = String> {
    prop_oneof![
        4 => "[-+0-9._:exob]{0,6}",
        4 => "[a-c \n#:'\"\\\\-]{0,12}",
        2 => "(yes|No|off|null|~|<<|---|\\.inf)",
        2 => collection::vec(any::<char>(), 0..8).prop_map(String::from_iter),
        1 => (995..1030usize).prop_map(|length| "k".repeat(length)),
    ]
}

fn value() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        1 => Just(Value::Null),
        1 => any::<bool>().prop_map(Value::from),
        1 => any::<i64>().prop_map(Value::from),
        1 => any::<f64>().prop_filter("whole", |f| f.fract() != 0.0 || f.abs() > 1e20).prop_map(Value::from),
        4 => text().prop_map(Value::from),
    ];
    leaf.prop_recursive(4, 40, 5, |inner| {
        prop_oneof![
            collection::vec(inner.clone(), 0..5).prop_map(Value::from),
            collection::vec((text(), inner), 0..5).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn output_reads_back_under_both_versions_of_yaml(value in value()) {
        let text = write(&value);
        prop_assert_eq!(&read(&text).unwrap(), &value, "1.1: {}", text);
        prop_assert_eq!(&serde_yaml::from_str::<Value>(&text).unwrap(), &value, "1.2: {}", text);
    }

    #[test]
    fn any_text_is_refused_or_survives_a_round_trip(text in "([-?:,\\[\\]{}#!|>'\" \n]|&a |\\*a|<<: |[ab01]|: |é){0,20}") {
        match read(&text) {
            Ok(value) => prop_assert_eq!(read(&write(&value)).unwrap(), value),
            Err(error) => prop_assert!(error.line >= 1 && error.column >= 1),
        }
    }
}
