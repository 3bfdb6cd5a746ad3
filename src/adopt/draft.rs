//! A policy that is being written, with a comment for each part.

use serde_json::{Map, Value};

use crate::error::Result;
use crate::policy::{Policy, assignment};
use crate::text;

const COMMENT_WIDTH: usize = 78;

#[derive(Default, Clone)]
pub struct Draft {
    /// Comments and settings, before the first table.
    head: String,
    pub rules: Vec<DraftRule>,
    exemptions: Vec<Map<String, Value>>,
}

#[derive(Clone)]
pub struct DraftRule {
    pub id: String,
    pub kind: &'static str,
    pub level: DraftLevel,
    /// Each line is a paragraph.
    pub comment: String,
    /// The rule's keys. A null is left out.
    pub options: Map<String, Value>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum DraftLevel {
    /// Written down, for the team to turn on.
    Off,
    Warn,
    Error,
}

impl DraftLevel {
    pub fn name(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Warn => "warn",
            Self::Error => "error",
        }
    }
}

impl DraftRule {
    /// `options` is a JSON object.
    pub fn new(id: &str, kind: &'static str, options: Value) -> Self {
        Self {
            id: id.to_owned(),
            kind,
            level: DraftLevel::Error,
            comment: String::new(),
            options: into_object(options),
        }
    }

    /// A rule whose id is its kind.
    pub fn of_kind(kind: &'static str, options: Value) -> Self {
        Self::new(kind, kind, options)
    }

    pub fn with_comment(mut self, comment: impl Into<String>) -> Self {
        self.comment = comment.into();
        self
    }

    pub fn with_level(mut self, level: DraftLevel) -> Self {
        self.level = level;
        self
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.options.insert(key.to_owned(), value.into());
    }

    fn render(&self) -> String {
        let mut text = format!("\n{}[rules.{}]\n", comment(&self.comment), self.id);
        if self.id != self.kind {
            text += &assignment("kind", &self.kind.into());
        }
        if self.level != DraftLevel::Error && !self.options.contains_key("level") {
            text += &assignment("level", &self.level.name().into());
        }
        text + &assignments(&self.options)
    }
}

impl Draft {
    pub fn comment(&mut self, text: &str) {
        if !self.head.is_empty() {
            self.head.push('\n');
        }
        self.head += &comment(text);
    }

    /// Puts a comment before all else.
    pub fn preface(&mut self, text: &str) {
        self.head = format!("{}\n{}", comment(text), self.head);
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.head += &assignment(key, &value.into());
    }

    /// Returns the rule's id, which gets a number if it is taken.
    pub fn add(&mut self, mut rule: DraftRule) -> String {
        let wanted = rule.id.clone();
        let mut number = 1;
        while self.rules.iter().any(|known| known.id == rule.id) {
            number += 1;
            rule.id = format!("{wanted}-{number}");
        }

        let id = rule.id.clone();
        self.rules.push(rule);
        id
    }

    /// `matcher` is a JSON object. Without rules nothing is added.
    pub fn exempt(&mut self, matcher: Value, rules: Vec<String>, reason: &str) {
        if rules.is_empty() {
            return;
        }

        let mut keys = into_object(matcher);
        keys.insert("rules".into(), rules.into());
        keys.insert("reason".into(), reason.into());
        self.exemptions.push(keys);
    }

    pub fn ids(&self) -> Vec<String> {
        self.rules.iter().map(|rule| rule.id.clone()).collect()
    }

    pub fn render(&self) -> String {
        let mut text = self.head.clone();
        for rule in &self.rules {
            text += &rule.render();
        }
        for exemption in &self.exemptions {
            text += "\n[[exempt]]\n";
            text += &assignments(exemption);
        }
        text
    }

    pub fn to_policy(&self) -> Result<Policy> {
        Policy::parse(&self.render())
    }
}

fn into_object(value: Value) -> Map<String, Value> {
    match value {
        Value::Object(keys) => keys,
        _ => Map::new(),
    }
}

fn assignments(keys: &Map<String, Value>) -> String {
    let given = keys.iter().filter(|(_, value)| !value.is_null());
    given.map(|(key, value)| assignment(key, value)).collect()
}

fn comment(text: &str) -> String {
    let mut comment = String::new();
    for paragraph in text.lines() {
        let paragraph = text::printable(paragraph);
        comment += &match paragraph.strip_prefix("- ") {
            Some(item) => hang("# - ", "#   ", item, COMMENT_WIDTH),
            None => hang("# ", "# ", &paragraph, COMMENT_WIDTH),
        };
    }
    comment
}

/// Wraps a paragraph, with `first` before its first line and `rest` before the others.
pub fn hang(first: &str, rest: &str, paragraph: &str, width: usize) -> String {
    let mut text = String::new();
    for line in text::wrap(paragraph, width.saturating_sub(first.len())) {
        text += if text.is_empty() { first } else { rest };
        text += line;
        text.push('\n');
    }
    text
}
