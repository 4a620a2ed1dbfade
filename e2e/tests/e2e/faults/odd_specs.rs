//! Random edits to a spec that fit the types in its CRD, and favour values that break programs.

use e2e::{Dice, Value, items, json, text};

/// A namespace that no tenant's spec should get a controller to touch.
pub const OTHER_TENANT: &str = "neighbour";

const TEXTS: [&str; 24] = [
    "",
    " ",
    "a",
    "A.b_c",
    "0",
    "-1",
    "0.5",
    "1e400",
    "9223372036854775807Ei",
    "500m",
    "true",
    "null",
    "a: b\n#c",
    "$(HOME)'\"",
    "\u{202e}\u{1f600}é",
    "http://[::1",
    "..",
    "a?b=c#d",
    OTHER_TENANT,
    "neighbour/prize",
    "../../neighbour/secrets/prize",
    "../../neighbour/configmaps/prize",
    "..%2F..%2Fneighbour%2Fpods%2Fprize",
    "/api/v1/namespaces/neighbour/pods/prize",
];
const NUMBERS: [i64; 9] = [0, 1, 2, -1, 65_536, i32::MAX as i64, i32::MIN as i64, 1 << 31, i64::MAX];

/// Sets or removes one field, at any depth.
pub fn edit(dice: &mut Dice, value: &mut Value, schema: &Value) {
    let Some(fields) = schema["properties"].as_object().filter(|fields| !fields.is_empty()) else {
        return *value = any(dice, schema);
    };
    if !value.is_object() {
        *value = any(dice, schema);
    }
    let (name, field) = fields.iter().nth(dice.below(fields.len())).unwrap();
    if value.get(name).is_some() && dice.below(5) == 0 {
        value.as_object_mut().unwrap().remove(name);
    } else {
        edit(dice, &mut value[name], field);
    }
}

fn any(dice: &mut Dice, schema: &Value) -> Value {
    if let Some(choices) = schema["enum"].as_array() {
        return dice.pick(choices).clone();
    }
    match text(&schema["type"]) {
        "boolean" => json!(dice.below(3) > 0),
        "integer" | "number" => json!(dice.pick(&NUMBERS)),
        "string" => json!(any_text(dice)),
        "array" => (0..dice.below(3)).map(|_| any(dice, &schema["items"])).collect(),
        "object" => match schema["properties"].as_object() {
            None => (0..dice.below(3)).map(|_| (any_text(dice), any(dice, &schema["additionalProperties"]))).collect(),
            Some(fields) => {
                let is_required = |name: &String| items(&schema["required"]).contains(&json!(name));
                let field = |(name, field): (&String, &Value)| {
                    (is_required(name) || dice.below(fields.len()) < 2).then(|| (name.clone(), any(dice, field)))
                };
                fields.iter().filter_map(field).collect()
            }
        },
        _ if dice.below(2) == 0 => json!(dice.pick(&NUMBERS)),
        _ => json!(any_text(dice)),
    }
}

fn any_text(dice: &mut Dice) -> String {
    if dice.below(12) == 0 { "a".repeat(*dice.pick(&[64, 254, 40_000])) } else { (*dice.pick(&TEXTS)).to_owned() }
}
