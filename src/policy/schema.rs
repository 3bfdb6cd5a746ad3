//! The JSON Schema of a policy file, for editors.

use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use super::keys::{self, definition, one_or_more, strings, typed};
use super::{FILE_NAME, Matcher};
use crate::rules::{Kind, Stage};

pub fn generate() -> Value {
    let mut definitions = json!({ "level": level(), "when": matcher(), "exempt": exemption() });
    for kind in Kind::all() {
        let mut table = closed_table(keys::with_extensions(kind));
        table["description"] = kind.summary().into();
        definitions[kind.name] = table;
    }
    definitions["rule"] = rule_of_any_kind();

    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "git-hygiene policy",
        "type": "object",
        "properties": top_keys(),
        "additionalProperties": false,
        "definitions": definitions,
    })
}

fn top_keys() -> Value {
    let extended = json!({ "anyOf": [{ "type": "string" }, pin()] });
    let main_branches = strings(
        "The branches where commits land. Default: main, master and the remote's default branch.",
    );
    let since = strings("This commit and its ancestors are never reported.");

    json!({
        "min-version": typed("string", "The oldest git-hygiene that can read this file."),
        "extends": one_or_more(extended, "Presets, paths from this file, or shared policies."),
        "main-branches": main_branches,
        "extend-main-branches": keys::extension("main-branches", main_branches),
        "since": since,
        "extend-since": keys::extension("since", since),
        "squash-merges": switch("Checks a pull request as the one commit that will land."),
        "squash-message": {
            "enum": ["description", "commits", "title"],
            "description": "What a squash merge lands below the title.",
        },
        "check-title": switch("Also checks a pull request's title by the rules on the subject."),
        "rules": rules(),
        "exempt": { "type": "array", "items": definition("exempt") },
    })
}

fn switch(about: &str) -> Value {
    json!({ "type": "boolean", "default": false, "description": about })
}

fn closed_table(keys: impl Into<Value>) -> Value {
    json!({ "type": "object", "properties": keys.into(), "additionalProperties": false })
}

fn pin() -> Value {
    let mut pin = closed_table(json!({
        "git": typed("string", "The URL of the repository that holds the policy."),
        "rev": typed("string", "A full commit id. `git-hygiene policy --update` moves it."),
        "path": { "type": "string", "default": FILE_NAME, "description": "The policy's file." },
        "branch": typed("string", "What `--update` follows. Default: the repository's HEAD."),
    }));
    pin["required"] = json!(["git", "rev"]);
    pin
}

fn level() -> Value {
    let word = json!({ "enum": ["error", "warn", "off"] });
    let mut by_stage = Map::new();
    for stage in Stage::ALL {
        by_stage.insert(stage.to_string(), word.clone());
    }

    let about = "One level for the kind's stages, \
        or a table that names exactly the stages where the rule runs.";
    json!({ "description": about, "anyOf": [word, closed_table(by_stage)] })
}

fn matcher() -> Value {
    let mut settings = SchemaSettings::draft07();
    settings.inline_subschemas = true;
    let mut generator = settings.into_generator();
    generator.subschema_for::<Matcher>().to_value()
}

fn exemption() -> Value {
    let mut exemption = matcher();
    exemption["properties"]["rules"] = strings("The ids of the rules that do not apply, or `*`.");
    exemption["properties"]["reason"] = json!({ "type": "string" });
    exemption["required"] = json!(["rules"]);
    exemption
}

/// A rule's id stands for its kind, unless it has the key `kind`.
fn rules() -> Value {
    let mut by_id = Map::new();
    for kind in Kind::all() {
        let choice = json!({
            "if": { "required": ["kind"] },
            "then": definition("rule"),
            "else": definition(kind.name),
        });
        by_id.insert(kind.name.to_owned(), choice);
    }
    json!({ "type": "object", "properties": by_id, "additionalProperties": definition("rule") })
}

fn rule_of_any_kind() -> Value {
    let mut names = Vec::new();
    let mut choices = Vec::new();
    for kind in Kind::all() {
        names.push(kind.name);
        choices.push(json!({
            "if": { "properties": { "kind": { "const": kind.name } }, "required": ["kind"] },
            "then": definition(kind.name),
        }));
    }

    json!({
        "type": "object",
        "properties": { "kind": { "enum": names }, "level": definition("level") },
        "allOf": choices,
    })
}
