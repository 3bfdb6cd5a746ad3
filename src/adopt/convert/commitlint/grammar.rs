//! How a configuration's parser splits a message.

use serde_json::{Map, Value, json};

use super::config::{self, Config};
use super::{PRINT_CONFIG, script, strings};
use crate::adopt::convert::dialect::{ALL_EMOJI, Anchors, Dialect, Translation};
use crate::adopt::convert::{ConfigFile, Conversion};
use crate::adopt::draft::DraftRule;
use crate::error::{Error, Result};

const CONVENTIONAL_HEADER: &str = r"^(\w*)(?:\((.*)\))?!?: (.*)$";
const BREAKING_HEADER: &str = r"^(\w*)(?:\((.*)\))?!: (.*)$";
/// The header of commitlint's default parser, which knows no `!`.
const ANGULAR_HEADER: &str = r"^(\w*)(?:\((.*)\))?: (.*)$";
const FIELDS: [&str; 3] = ["type", "scope", "subject"];
const NOTE_KEYWORDS: [&str; 2] = ["BREAKING CHANGE", "BREAKING-CHANGE"];

/// The options of the parser that no rule depends on.
const IDLE_OPTIONS: [&str; 3] = ["revertPattern", "revertCorrespondence", "commentChar"];

pub struct Grammar {
    /// Empty for `type(scope)!: subject`. The error says why the header's form is unknown.
    header_patterns: Result<Vec<String>, String>,
    /// Whether the header is that of Conventional Commits, with or without `!`.
    pub is_usual: bool,
    issue_prefixes: Vec<String>,
    note_keywords: Vec<String>,
}

impl Grammar {
    pub fn of(config: &Config, file: &ConfigFile, out: &mut Conversion) -> Result<Self> {
        let mut parser = Parser::default();
        for preset in &config.parser_presets {
            parser.merge(preset, file)?;
        }
        // Any package can bring a header of its own, and these are known to.
        for base in &config.unknown_bases {
            let has_own_header = ["moji", "jira"].iter().any(|word| base.contains(word));
            if has_own_header || (config.parser_presets.is_empty() && !base.ends_with("-scopes")) {
                parser.unknown = Some(format!("`{base}` may define it"));
            }
        }

        let header = parser.source_of("headerPattern");
        if header.is_some_and(|source| source.contains(ALL_EMOJI)) {
            out.lose(
                "headerPattern",
                "its list of all emoji became Unicode's class of pictographs",
            );
        }

        let header_patterns = parser.header_patterns();
        let usual = [None, Some(ANGULAR_HEADER), Some(CONVENTIONAL_HEADER)];
        let grammar = Self {
            header_patterns,
            is_usual: usual.contains(&header),
            issue_prefixes: parser.words("issuePrefixes", &["#"], out),
            note_keywords: parser.words("noteKeywords", &NOTE_KEYWORDS[..1], out),
        };
        parser.name_other_options(out);
        Ok(grammar)
    }

    /// Gives a `message-field` rule the options that say where its field is.
    pub fn apply_to(&self, rule: &mut DraftRule, field: &str) -> Result<()> {
        if FIELDS.contains(&field) {
            return self.apply_to_header(rule);
        }
        if ["body", "footer", "reference"].contains(&field) {
            if self.issue_prefixes != ["#"] {
                rule.set("issue-prefixes", self.issue_prefixes.clone());
            }
            if self.note_keywords != NOTE_KEYWORDS {
                rule.set("note-keywords", self.note_keywords.clone());
            }
        }
        Ok(())
    }

    fn apply_to_header(&self, rule: &mut DraftRule) -> Result<()> {
        match self.header_patterns.as_deref() {
            Ok([]) => {}
            Ok([only]) => rule.set("header-pattern", only.as_str()),
            Ok(several) => rule.set("header-pattern", several),
            Err(why) => {
                let message = format!("the form of the header would be lost: {why}");
                return Err(Error::new(message).hint(PRINT_CONFIG));
            }
        }

        // The rule's own advice cannot describe a pattern.
        let has = |key| rule.options.contains_key(key);
        if self.is_usual && has("header-pattern") && has("required") {
            rule.set("help", "Write `type(scope): subject`.");
        }
        Ok(())
    }
}

/// The merged `parserOpts`.
#[derive(Default)]
struct Parser {
    options: Map<String, Value>,
    /// Why some of the options are unknown.
    unknown: Option<String>,
    /// Whether the options are a package's. Later ones replace those, but add to any others.
    is_package: bool,
}

impl Parser {
    fn merge(&mut self, preset: &Value, file: &ConfigFile) -> Result<()> {
        match preset.as_str() {
            Some(path) if path.starts_with('.') => {
                *self = Self::default();
                self.merge_object(&config::parse(&config::read_relative(path, file)?)?);
            }
            Some(package) => {
                *self = Self::default();
                self.merge_package(package);
            }
            None => self.merge_object(preset),
        }
        Ok(())
    }

    fn merge_object(&mut self, preset: &Value) {
        let options = &preset["parserOpts"];
        if script::as_code(preset).is_some() || script::as_code(options).is_some() {
            self.unknown = Some("`parserPreset` is computed".into());
            return;
        }
        let Value::Object(options) = options.get("parser").unwrap_or(options) else {
            return;
        };

        if self.is_package {
            *self = Self::default();
        }
        self.options.extend(options.clone());
        if self.options.get("headerPattern") == Some(&json!({})) {
            self.restore_hidden(preset["name"].as_str());
        }
    }

    fn merge_package(&mut self, name: &str) {
        self.is_package = true;
        match name {
            "conventional-changelog-angular" => {}
            "conventional-changelog-conventionalcommits" => {
                let options = &mut self.options;
                options.insert("headerPattern".into(), CONVENTIONAL_HEADER.into());
                options.insert("breakingHeaderPattern".into(), BREAKING_HEADER.into());
                let keywords = options.entry("noteKeywords");
                keywords.or_insert(json!(NOTE_KEYWORDS));
            }
            _ => self.unknown = Some(format!("the parser `{name}` is unknown here")),
        }
    }

    /// JSON prints a regex as `{}`. It is the named package's if that package's other options are
    /// there too, since a team's own options would have replaced them all.
    fn restore_hidden(&mut self, package: Option<&str>) {
        let is_unchanged = self.options.contains_key("revertPattern") && self.fields() == FIELDS;
        match package {
            Some(package) if is_unchanged => {
                self.options.shift_remove("headerPattern");
                self.merge_package(package);
            }
            _ => self.unknown = Some("JSON does not show the regex of `headerPattern`".into()),
        }
    }

    fn fields(&self) -> Vec<&str> {
        match self.options.get("headerCorrespondence") {
            Some(fields) => strings(fields),
            None => FIELDS.to_vec(),
        }
    }

    fn source_of(&self, key: &str) -> Option<&str> {
        let value = self.options.get(key)?;
        value.as_str().or(Some(script::as_regex(value)?.0))
    }

    fn header_patterns(&self) -> Result<Vec<String>, String> {
        if let Some(why) = &self.unknown {
            return Err(why.clone());
        }

        let is_conventional = self.source_of("headerPattern") == Some(CONVENTIONAL_HEADER)
            && self.source_of("breakingHeaderPattern") == Some(BREAKING_HEADER)
            && self.fields() == FIELDS;
        if is_conventional {
            return Ok(Vec::new());
        }

        let mut patterns = Vec::new();
        if let Some(breaking) = self.options.get("breakingHeaderPattern") {
            patterns.push(self.translate(breaking)?);
        }
        let header = self.options.get("headerPattern");
        patterns.push(self.translate(header.unwrap_or(&ANGULAR_HEADER.into()))?);
        Ok(patterns)
    }

    fn translate(&self, pattern: &Value) -> Result<String, String> {
        let literal = script::as_regex(pattern).or(pattern.as_str().map(|source| (source, "")));
        let Some((source, flags)) = literal else {
            return Err("`headerPattern` is computed".into());
        };

        // A pattern with named groups is read by their names.
        let has_names = source.contains("(?<");
        let mut group_names = self.fields();
        for name in &mut group_names {
            if has_names || !FIELDS.contains(name) {
                *name = "";
            }
        }
        let translation = Translation {
            dialect: Dialect::JavaScript,
            anchors: Anchors::EachLine,
            group_names: &group_names,
        };
        let any_case = if flags.contains('i') { "(?i)" } else { "" };
        translation
            .apply(&format!("{any_case}{source}"))
            .map_err(|why| format!("`headerPattern` cannot be translated ({why})"))
    }

    fn words(&self, key: &str, default: &[&str], out: &mut Conversion) -> Vec<String> {
        let mut words = default.to_vec();
        if let Some(value) = self.options.get(key) {
            words = strings(value);
            if words.len() < super::items(value).len() {
                out.lose(
                    &format!("parserPreset.{key}"),
                    "only plain text carries over",
                );
            }
        }

        let words = words.into_iter().map(str::trim);
        words
            .filter(|word| !word.is_empty())
            .map(str::to_owned)
            .collect()
    }

    fn name_other_options(&self, out: &mut Conversion) {
        let converted = [
            "headerPattern",
            "breakingHeaderPattern",
            "headerCorrespondence",
            "issuePrefixes",
            "noteKeywords",
        ];
        for (key, value) in &self.options {
            let is_known =
                converted.contains(&key.as_str()) || IDLE_OPTIONS.contains(&key.as_str());
            if !is_known && !value.is_null() {
                out.lose(&format!("parserPreset.{key}"), "it has no equivalent");
            }
        }
    }
}
