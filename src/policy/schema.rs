//! The JSON Schema of a policy file, for editors.

use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use super::Matcher;
use crate::rules::{Kind, Scope, Stage};

pub fn generate() -> Value {
    let strings = |about: &str| json!({ "description": about, "anyOf": [{ "type": "string" }, { "type": "array", "items": { "type": "string" } }] });
    let link = |name: &str| json!({ "$ref": format!("#/definitions/{name}") });
    let mut generator = SchemaSettings::draft07()
        .with(|settings| settings.inline_subschemas = true)
        .into_generator();
    let matcher = generator.subschema_for::<Matcher>().to_value();
    let mut exempt = matcher.clone();
    exempt["properties"]["rules"] = strings("The ids of the rules that do not apply, or `*`.");
    exempt["properties"]["reason"] = json!({ "type": "string" });
    exempt["required"] = json!(["rules"]);
    let word = json!({ "enum": ["error", "warn", "off"] });
    let by_stage: Map<_, _> = Stage::ALL
        .iter()
        .map(|stage| (stage.to_string(), word.clone()))
        .collect();
    let level = json!({
        "description": "One level for the kind's stages, or a table that names exactly the stages where the rule runs.",
        "anyOf": [word, { "type": "object", "properties": by_stage, "additionalProperties": false }],
    });
    let mut definitions = json!({ "level": level, "when": matcher, "exempt": exempt });
    for kind in Kind::all() {
        let mut keys = kind.options();
        keys.insert("kind".into(), json!({ "const": kind.name }));
        keys.insert("level".into(), link("level"));
        keys.insert(
            "help".into(),
            json!({ "type": "string", "description": "The advice that findings give." }),
        );
        keys.insert(
            "waivable".into(),
            json!({ "type": "boolean", "description": "Whether `Hygiene-Waiver` may excuse a finding." }),
        );
        keys.insert("when".into(), link("when"));
        keys.insert(
            "since".into(),
            strings("This rule never reports this commit and its ancestors."),
        );
        if kind.scope == Scope::NetChange {
            let about = "Whether the rule reads a branch's net change, or each commit.";
            keys.insert(
                "over".into(),
                json!({ "enum": ["branch", "commit"], "description": about }),
            );
        }
        if kind.scope.is_form() {
            keys.insert(
                "git-messages".into(),
                json!({ "type": "boolean", "description": "Also judges merges and the subjects that git wrote." }),
            );
        }
        if kind.scope.is_files() {
            keys.insert(
                "include".into(),
                strings("Globs for the only files that the rule sees."),
            );
            keys.insert(
                "exclude".into(),
                strings("Globs for files that the rule does not see."),
            );
        }
        definitions[kind.name] = json!({ "description": kind.summary(), "type": "object", "properties": keys, "additionalProperties": false });
    }
    let chosen = |kind: &Kind| json!({ "if": { "properties": { "kind": { "const": kind.name } }, "required": ["kind"] }, "then": link(kind.name) });
    definitions["rule"] = json!({
        "type": "object",
        "properties": { "kind": { "enum": Kind::all().map(|kind| kind.name).collect::<Vec<_>>() }, "level": link("level") },
        "allOf": Kind::all().map(chosen).collect::<Vec<_>>(),
    });
    let by_id = |kind: &Kind| {
        (
            kind.name.to_owned(),
            json!({ "if": { "required": ["kind"] }, "then": link("rule"), "else": link(kind.name) }),
        )
    };
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "git-hygiene policy",
        "type": "object",
        "properties": {
            "extends": strings("Presets, or paths relative to this file."),
            "main-branches": strings("The branches where commits land. Default: main, master and the remote's default branch."),
            "since": strings("This commit and its ancestors are never reported."),
            "squash-merges": { "type": "boolean", "default": false, "description": "Judges a pull request as the one commit that will land." },
            "squash-message": { "enum": ["description", "commits", "title"], "description": "What a squash merge lands below the title." },
            "check-title": { "type": "boolean", "default": false, "description": "Also checks a pull request's title by the rules on the subject." },
            "rules": { "type": "object", "properties": Kind::all().map(by_id).collect::<Map<_, _>>(), "additionalProperties": link("rule") },
            "exempt": { "type": "array", "items": link("exempt") },
        },
        "additionalProperties": false,
        "definitions": definitions,
    })
}
