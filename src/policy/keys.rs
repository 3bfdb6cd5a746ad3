//! The keys that a rule's table may hold, with their schemas.

use serde_json::{Map, Value, json};

use super::layers::EXTEND;
use crate::rules::{Kind, Scope};

/// The kind's own options, and then the keys that it shares with other kinds.
pub fn of_rule(kind: &Kind) -> Map<String, Value> {
    let mut keys = kind.options();
    let mut add = |name: &str, schema| keys.insert(name.to_owned(), schema);

    add("kind", json!({ "const": kind.name }));
    add("level", definition("level"));
    add("help", typed("string", "The advice that findings give."));
    let about = "Whether `Hygiene-Waiver` may excuse a finding.";
    add("waivable", typed("boolean", about));
    add("when", definition("when"));
    let about = "This rule never reports this commit and its ancestors.";
    add("since", strings(about));

    if kind.scope == Scope::NetChange {
        let about = "Whether the rule reads a branch's net change, or each commit.";
        add(
            "over",
            json!({ "enum": ["branch", "commit"], "description": about }),
        );
    }
    if kind.scope.is_form() {
        let about = "Also checks merges and the subjects that git wrote.";
        add("git-messages", typed("boolean", about));
    }
    if kind.scope.is_files() {
        add(
            "include",
            strings("Globs for the only files that the rule sees."),
        );
        add(
            "exclude",
            strings("Globs for files that the rule does not see."),
        );
    }
    keys
}

/// The same, with `extend-KEY` for each list and each table of names.
pub fn with_extensions(kind: &Kind) -> Map<String, Value> {
    let mut keys = of_rule(kind);
    for (name, schema) in keys.clone() {
        if is_list(&schema) || is_open_table(&schema) {
            keys.insert(format!("{EXTEND}{name}"), extension(&name, schema));
        }
    }
    keys
}

pub fn extension(name: &str, mut schema: Value) -> Value {
    schema["description"] = format!("Appends to the inherited `{name}`.").into();
    if let Some(fields) = schema.as_object_mut() {
        fields.shift_remove("default");
    }
    schema
}

pub fn is_list(schema: &Value) -> bool {
    let mut alternatives = schema["anyOf"].as_array().into_iter().flatten();
    has_type(schema, "array") || alternatives.any(is_list)
}

/// A table whose keys the user chooses.
fn is_open_table(schema: &Value) -> bool {
    has_type(schema, "object") && schema["additionalProperties"].is_object()
}

fn has_type(schema: &Value, name: &str) -> bool {
    match &schema["type"] {
        Value::Array(names) => names.iter().any(|one| one == name),
        one => one == name,
    }
}

pub fn typed(name: &str, about: &str) -> Value {
    json!({ "type": name, "description": about })
}

/// A list of strings, or one in place of it.
pub fn strings(about: &str) -> Value {
    one_or_more(json!({ "type": "string" }), about)
}

pub fn one_or_more(item: Value, about: &str) -> Value {
    json!({ "description": about, "anyOf": [item, { "type": "array", "items": item }] })
}

/// A reference to a definition of the whole schema.
pub fn definition(name: &str) -> Value {
    json!({ "$ref": format!("#/definitions/{name}") })
}
