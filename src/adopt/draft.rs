//! A policy that is being written, with a comment for each part.

use serde_json::{Map, Value};

use crate::policy::{Level, assignment};
use crate::text;

#[derive(Default, Clone)]
pub struct Draft {
    /// Comments and settings, before the first table.
    head: String,
    pub rules: Vec<Table>,
    exemptions: Vec<Table>,
}

#[derive(Clone)]
pub struct Table {
    pub id: String,
    pub kind: &'static str,
    pub level: Level,
    pub comment: String,
    pub keys: Map<String, Value>,
}

fn comment(text: &str) -> String {
    text.lines()
        .map(|line| format!("# {}\n", text::printable(line)))
        .collect()
}

impl Table {
    /// `keys` is a JSON object.
    pub fn new(id: &str, kind: &'static str, keys: Value) -> Self {
        let keys = keys.as_object().cloned().unwrap_or_default();
        Self {
            id: id.to_owned(),
            kind,
            level: Level::Error,
            comment: String::new(),
            keys,
        }
    }

    /// A rule whose id is its kind.
    pub fn of(kind: &'static str, keys: Value) -> Self {
        Self::new(kind, kind, keys)
    }

    fn render(&self, header: &str) -> String {
        let kind = (self.id != self.kind).then(|| assignment("kind", &self.kind.into()));
        let level = (self.level == Level::Warn).then(|| assignment("level", &"warn".into()));
        let keys = self
            .keys
            .iter()
            .filter(|(_, value)| !value.is_null())
            .map(|(key, value)| assignment(key, value));
        format!(
            "\n{}{header}\n{}",
            comment(&self.comment),
            kind.into_iter()
                .chain(level)
                .chain(keys)
                .collect::<String>()
        )
    }
}

impl Draft {
    pub fn comment(&mut self, text: &str) {
        self.head += if self.head.is_empty() { "" } else { "\n" };
        self.head += &comment(text);
    }

    pub fn set(&mut self, key: &str, value: Value) {
        self.head += &assignment(key, &value);
    }

    pub fn extending(preset: &str) -> crate::error::Result<Self> {
        crate::policy::presets::text(preset)?;
        let mut draft = Self::default();
        draft.comment(
            "`git-hygiene policy` prints the rules that this turns on, and `git-hygiene rules` lists all kinds.",
        );
        draft.set("extends", vec![preset].into());
        Ok(draft)
    }

    /// Returns the rule's id, which gets a number if it is taken.
    pub fn add(&mut self, mut rule: Table) -> String {
        let wanted: String = rule
            .id
            .chars()
            .map(|c| {
                if c.is_ascii_alphanumeric() {
                    c.to_ascii_lowercase()
                } else {
                    '-'
                }
            })
            .collect();
        let wanted = wanted
            .split('-')
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("-");
        let mut ids = (1..).map(|number| {
            if number == 1 {
                wanted.clone()
            } else {
                format!("{wanted}-{number}")
            }
        });
        rule.id = ids
            .find(|id| self.rules.iter().all(|known| known.id != *id))
            .unwrap_or_default();
        self.rules.push(rule.clone());
        rule.id
    }

    /// `matcher` is a JSON object.
    pub fn exempt(&mut self, matcher: Value, rules: Vec<String>, reason: &str) {
        let mut table = Table::new("", "", matcher);
        if !rules.is_empty() {
            table.keys.extend([
                ("rules".to_owned(), rules.into()),
                ("reason".to_owned(), reason.into()),
            ]);
            self.exemptions.push(table);
        }
    }

    pub fn ids(&self) -> Vec<String> {
        self.rules.iter().map(|rule| rule.id.clone()).collect()
    }

    pub fn render(&self) -> String {
        let rules = self
            .rules
            .iter()
            .map(|rule| rule.render(&format!("[rules.{}]", rule.id)));
        self.head.clone()
            + &rules
                .chain(
                    self.exemptions
                        .iter()
                        .map(|exemption| exemption.render("[[exempt]]")),
                )
                .collect::<String>()
    }
}
