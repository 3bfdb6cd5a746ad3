//! commitlint's configuration in JSON, YAML, JavaScript or TypeScript, in `package.json`, or as
//! `commitlint --print-config` prints it.

mod config;
mod grammar;
mod ignores;
mod rules;
mod script;
mod workspace;

use serde_json::{Value, json};

use self::config::Config;
use self::grammar::Grammar;
use self::rules::Setting;
use super::{ConfigFile, Conversion};
use crate::adopt::draft::{DraftLevel, DraftRule};
use crate::error::{Error, Result};
use crate::rules::manual::is_unset;
use crate::text::Excerpt;

const PRINT_CONFIG: &str = "run `npx commitlint --print-config >commitlint.txt`, and convert that \
                            (`--print-config json` works too, but hides regexes)";

/// In the order in which commitlint looks for them.
pub fn file_names() -> Vec<String> {
    let mut names = vec!["package.json".to_owned(), ".commitlintrc".to_owned()];
    for extension in ["json", "yaml", "yml"] {
        names.push(format!(".commitlintrc.{extension}"));
    }
    for extension in config::SCRIPT_EXTENSIONS {
        names.push(format!(".commitlintrc.{extension}"));
        names.push(format!("commitlint.config.{extension}"));
    }
    names
}

/// Whether a `package.json` has a configuration.
pub fn is_in_package(text: &str) -> bool {
    let manifest = serde_json::from_str::<Value>(text);
    manifest.is_ok_and(|manifest| manifest["commitlint"].is_object())
}

pub fn convert(file: &ConfigFile, out: &mut Conversion) -> Result<()> {
    let config = Config::load(file)?;
    let grammar = Grammar::of(&config, file, out)?;
    for base in &config.unknown_bases {
        let why = "its rules are unknown here; convert the output of `commitlint --print-config`";
        out.lose(&format!("extends: {base}"), why);
    }

    let mut converter = Converter { file, grammar, out };
    for (name, entry) in &config.rules {
        converter.add(name, entry)?;
    }
    ignores::exempt(&config, out);
    name_other_settings(&config, out);
    Ok(())
}

fn name_other_settings(config: &Config, out: &mut Conversion) {
    for (key, value) in &config.settings {
        match key.as_str() {
            "ignores" | "defaultIgnores" => {}
            _ if is_unset(value) => {}
            // A plugin may also replace a rule that commitlint has.
            "plugins" => out.lose(key, "their rules need a `command` rule"),
            _ => out.leave_out(key, "it has no bearing on the rules"),
        }
    }
}

struct Converter<'a> {
    file: &'a ConfigFile,
    grammar: Grammar,
    out: &'a mut Conversion,
}

impl Converter<'_> {
    /// `entry` is `[level, condition, value]`.
    fn add(&mut self, name: &str, entry: &Value) -> Result<()> {
        if entry[0] == 0 {
            return Ok(());
        }
        if script::holds_code(entry) {
            let why = "it is computed; convert the output of `commitlint --print-config`";
            self.out.lose(name, why);
            return Ok(());
        }

        let level = match entry[0].as_u64() {
            Some(1) => DraftLevel::Warn,
            Some(2) => DraftLevel::Error,
            _ => return Err(self.malformed(name)),
        };
        let always = match entry[1].as_str() {
            Some("always") | None => true,
            Some("never") => false,
            Some(_) => return Err(self.malformed(name)),
        };

        let rule = if let Some(package) = entry[2][config::WORKSPACE].as_str() {
            self.workspace_scopes(package)?
        } else {
            let value = &entry[2];
            self.convert(&Setting {
                name,
                always,
                value,
            })?
        };
        if let Some(mut rule) = rule {
            // commitlint goes by the message alone, so it checks a merge with a subject of its own.
            rule.set("git-messages", true);
            self.out.draft.add(rule.with_level(level));
        }
        Ok(())
    }

    fn convert(&mut self, setting: &Setting) -> Result<Option<DraftRule>> {
        let mut rule = match setting.convert() {
            Ok(Some(rule)) => rule,
            Ok(None) => return Ok(None),
            Err(why) => {
                self.out.lose(setting.name, why);
                return Ok(None);
            }
        };

        if let Some(Value::String(field)) = rule.options.get("field").cloned() {
            self.grammar.apply_to(&mut rule, &field)?;
        }
        Ok(Some(rule))
    }

    fn workspace_scopes(&mut self, package: &str) -> Result<Option<DraftRule>> {
        let workspace = workspace::read(self.file.folder(), package)?;
        if workspace.scopes.is_empty() {
            self.out.leave_out(
                "scope-enum",
                "the workspace has no packages, so any scope passes",
            );
            return Ok(None);
        }
        if let Some(globs) = workspace.folder_globs.filter(|_| self.grammar.is_usual) {
            let options = json!({
                "scopes-from": globs,
                "scopes": workspace.scopes.contains("global").then_some("global"),
                "exact-case": true,
                "blank-line": false,
                "when": { "subject": r"^[[:word:]]+\([^()]+\)!?: +\S" },
            });
            return Ok(Some(DraftRule::new("scope-enum", "conventional", options)));
        }

        let why = "it lists the workspace's packages of today; add each new one to the policy";
        self.out.lose("scope-enum", why);
        self.convert(&Setting {
            name: "scope-enum",
            always: true,
            value: &json!(workspace.scopes),
        })
    }

    fn malformed(&self, name: &str) -> Error {
        let error = Error::new(format!(
            "`{name}` must be a list of a level (0, 1 or 2), \"always\" or \"never\", and a value"
        ));
        match self.file.text.find(name) {
            Some(start) => {
                let place = Excerpt::of(&self.file.text, start..start + name.len());
                error.at(&self.file.name, place)
            }
            None => error,
        }
    }
}

/// The items of a list. Any other value is a list of one.
fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        _ => std::slice::from_ref(value),
    }
}

fn strings(value: &Value) -> Vec<&str> {
    items(value).iter().filter_map(Value::as_str).collect()
}
