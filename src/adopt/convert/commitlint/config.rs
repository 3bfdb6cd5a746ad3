//! Reads a configuration, and merges in what it extends.

use serde_json::{Map, Value, json};

use super::{PRINT_CONFIG, script};
use crate::adopt::convert::ConfigFile;
use crate::error::{Error, Result};
use crate::limits;
use crate::text::Excerpt;

pub const SCRIPT_EXTENSIONS: [&str; 6] = ["js", "cjs", "mjs", "ts", "cts", "mts"];
/// In the value of `scope-enum`, the key for the package that computes it from a workspace.
pub const WORKSPACE: &str = "$workspace";
const ANGULAR_TYPES: [&str; 10] = [
    "build", "ci", "docs", "feat", "fix", "perf", "refactor", "revert", "style", "test",
];

#[derive(Default)]
pub struct Config {
    pub rules: Map<String, Value>,
    /// Each `parserPreset`, the one that counts most last.
    pub parser_presets: Vec<Value>,
    /// The other keys.
    pub settings: Map<String, Value>,
    /// The packages that it extends and whose rules are unknown here.
    pub unknown_bases: Vec<String>,
    files_read: usize,
}

impl Config {
    pub fn load(file: &ConfigFile) -> Result<Self> {
        let mut config = Self::default();
        config.merge_file(file)?;
        Ok(config)
    }

    fn merge_file(&mut self, file: &ConfigFile) -> Result<()> {
        self.files_read += 1;
        if self.files_read > limits::EXTENDS_DEPTH {
            let message = format!("{} extends itself, or too many files", file.name);
            return Err(Error::new(message));
        }

        let keys = read_keys(file)?;
        // What commitlint has printed holds the rules of all that it extends.
        let is_printed = ["helpUrl", "formatter", "plugins"]
            .iter()
            .all(|key| keys.contains_key(*key))
            && keys["plugins"].is_object();
        if let Some(bases) = keys.get("extends").filter(|_| !is_printed) {
            for base in super::items(bases) {
                self.merge_base(base, file)?;
            }
        }
        self.merge_keys(keys);
        Ok(())
    }

    fn merge_base(&mut self, base: &Value, from: &ConfigFile) -> Result<()> {
        let name = base.as_str().or(script::as_code(base)).unwrap_or_default();
        if name.starts_with('.') {
            return self.merge_file(&read_relative(name, from)?);
        }

        match shared_config(name) {
            Some(Value::Object(keys)) => self.merge_keys(keys),
            _ => self.unknown_bases.push(name.to_owned()),
        }
        Ok(())
    }

    fn merge_keys(&mut self, keys: Map<String, Value>) {
        for (key, value) in keys {
            match (key.as_str(), value) {
                ("extends" | "$schema", _) | (_, Value::Null) => {}
                ("rules", Value::Object(rules)) => self.rules.extend(rules),
                ("parserPreset", preset) => self.parser_presets.push(preset),
                (_, value) => drop(self.settings.insert(key, value)),
            }
        }
    }
}

/// A file that `from` names, with or without its extension.
pub fn read_relative(name: &str, from: &ConfigFile) -> Result<ConfigFile> {
    let endings = ["", ".js", ".cjs", ".json"].iter();
    let mut paths = endings.map(|ending| from.folder().join(format!("{name}{ending}")));
    let path = paths.find(|path| path.is_file());
    ConfigFile::read(path.unwrap_or(from.folder().join(name)), name.to_owned())
}

fn read_keys(file: &ConfigFile) -> Result<Map<String, Value>> {
    let mut value = parse(file)?;
    if let Some(inner) = value.get_mut("commitlint") {
        value = inner.take();
    }

    if script::as_code(&value).is_some() || script::as_code(&value["rules"]).is_some() {
        return Err(needs_running(file));
    }
    match value {
        Value::Object(keys) if keys.contains_key("rules") || keys.contains_key("extends") => {
            Ok(keys)
        }
        _ => {
            let message =
                "this has neither `rules` nor `extends`, and so is no configuration of commitlint";
            let hint = "`--from` reads the configurations of commitlint, gitlint and committed";
            Err(error_at_line(file, 1, message.into()).hint(hint))
        }
    }
}

pub fn parse(file: &ConfigFile) -> Result<Value> {
    if file.has_extension(&SCRIPT_EXTENSIONS) {
        return script::exported(&file.text).ok_or_else(|| needs_running(file));
    }

    let is_braced = file.text.trim_start().starts_with('{');
    if is_braced && file.text.contains("\n  helpUrl: ") {
        // `--print-config` writes colours even into a file.
        let plain = anstream::adapter::strip_str(&file.text).to_string();
        return script::exported(&plain).ok_or_else(|| needs_running(file));
    }

    if is_braced || file.has_extension(&["json"]) {
        return serde_json::from_str(&file.text)
            .map_err(|error| error_at_line(file, error.line(), format!("invalid JSON: {error}")));
    }

    serde_saphyr::from_str(&file.text).map_err(|error| {
        let line = error.location().map_or(1, |place| place.line() as usize);
        let reason = error.to_string();
        let reason = reason.lines().next().unwrap_or_default();
        error_at_line(file, line, format!("invalid YAML: {reason}"))
    })
}

fn needs_running(file: &ConfigFile) -> Error {
    let message = format!("{} is a program, which only commitlint can run", file.name);
    Error::new(message).hint(PRINT_CONFIG)
}

fn error_at_line(file: &ConfigFile, line: usize, message: String) -> Error {
    let line = line.max(1);
    let source = file.text.lines().nth(line - 1).unwrap_or_default();
    Error::new(message).at(&file.name, Excerpt::in_line(line, source, 0..source.len()))
}

/// What commitlint's own packages configure.
fn shared_config(name: &str) -> Option<Value> {
    let capitalized = ["sentence-case", "start-case", "pascal-case", "upper-case"];
    let mut types = ANGULAR_TYPES.to_vec();

    let mut config = json!({
        "parserPreset": "conventional-changelog-conventionalcommits",
        "rules": {
            "type-empty": [2, "never"],
            "type-enum": [2, "always", types],
            "type-case": [2, "always", "lower-case"],
            "subject-empty": [2, "never"],
            "subject-case": [2, "never", capitalized],
            "subject-full-stop": [2, "never", "."],
            "body-leading-blank": [1, "always"],
            "footer-leading-blank": [1, "always"],
        },
    });
    let rules = &mut config["rules"];
    match name.strip_prefix("@commitlint/config-")? {
        "conventional" => {
            types.insert(1, "chore");
            rules["type-enum"] = json!([2, "always", types]);
            rules["header-max-length"] = json!([2, "always", 100]);
            rules["header-trim"] = json!([2, "always"]);
            rules["body-max-line-length"] = json!([2, "always", 100]);
            rules["footer-max-line-length"] = json!([2, "always", 100]);
        }
        "angular" => {
            rules["header-max-length"] = json!([2, "always", 72]);
            rules["scope-case"] = json!([2, "always", "lower-case"]);
            rules["subject-exclamation-mark"] = json!([2, "never"]);
            let header = r"^(\w*)(?:\((.*)\))?!?: (.*)$";
            config["parserPreset"] = json!({ "parserOpts": { "headerPattern": header } });
        }
        "angular-type-enum" => config = json!({ "rules": { "type-enum": [2, "always", types] } }),
        package @ ("workspace-scopes" | "lerna-scopes" | "pnpm-scopes") => {
            let scopes = json!({ WORKSPACE: package });
            config = json!({ "rules": { "scope-enum": [2, "always", scopes] } });
        }
        _ => return None,
    }
    Some(config)
}
