//! Turns TOML values into typed ones, and keeps every mistake with its line.

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::document::Document;
use super::item::{self, Item};
use crate::error::{Error, ErrorKind, Problem, Result};
use crate::text;

/// More would scroll the first ones away.
const MOST_PROBLEMS: usize = 100;
const LONGEST_MESSAGE: usize = 400;

/// Serde's words for types, and a policy's.
const TYPE_NAMES: [(&str, &str); 6] = [
    ("expected usize", "expected a whole number"),
    ("expected u64", "expected a whole number"),
    ("type: sequence", "type: list"),
    ("expected a sequence", "expected a list"),
    ("type: map", "type: table"),
    ("expected a map", "expected a table"),
];

type Parsed<T> = Result<T, toml::de::Error>;

/// Each `read` method returns `None` after it has noted why.
#[derive(Default)]
pub struct Mistakes {
    problems: Vec<Problem>,
}

impl Mistakes {
    pub fn add(&mut self, error: Error) {
        for mut problem in error.problems {
            if !self.is_full() {
                problem.message = text::shorten(&problem.message, LONGEST_MESSAGE).into_owned();
                self.problems.push(problem);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.problems.is_empty()
    }

    fn is_full(&self) -> bool {
        self.problems.len() >= MOST_PROBLEMS
    }

    /// Fails with all mistakes, in the order of their lines.
    pub fn into_result(mut self) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }

        self.problems.sort_by_key(|problem| {
            let place = problem.place.as_ref()?;
            Some((place.file.clone(), place.excerpt.line))
        });
        Err(Error {
            kind: ErrorKind::InvalidPolicy,
            problems: self.problems,
        })
    }

    /// The top-level items of a file. A broken one has none, since what the parser recovers from it
    /// would only give follow-up errors.
    pub fn parse<'d>(&mut self, document: &'d Document) -> Vec<Item<'d>> {
        let (table, errors) = DeTable::parse_recoverable(&document.text);
        if errors.is_empty() {
            return Item::all_in(table.into_inner(), document);
        }

        let mut last_line = None;
        for error in errors.iter().take(MOST_PROBLEMS) {
            let span = error.span().unwrap_or(0..0);
            let excerpt = document.excerpt(span.clone());
            if last_line == Some(excerpt.line) {
                continue;
            }
            last_line = Some(excerpt.line);

            let mut mistake = Error::new(format!("invalid TOML: {}", error.message()));
            if let Some(hint) = syntax_hint(&excerpt.text) {
                mistake = mistake.hint(hint);
            }
            self.add(document.blame(span, mistake));
        }
        Vec::new()
    }

    /// The items of a value that must be a table.
    pub fn entries<'d>(&mut self, item: &Item<'d>) -> Vec<Item<'d>> {
        let value = item.value.get_ref();
        if let DeValue::Table(table) = value {
            return Item::all_in(table.clone(), item.document);
        }

        let (name, found) = (item.name(), value.type_str());
        self.add(item.value_error(format!("`{name}` must be a table, not this {found}")));
        Vec::new()
    }

    pub fn read<T: DeserializeOwned>(&mut self, item: &Item) -> Option<T> {
        self.read_with(item, &|item| T::deserialize(item.deserializer()))
    }

    /// Removes a key and reads its value. `None` also if there is no such key.
    pub fn take<T: DeserializeOwned>(&mut self, items: &mut Vec<Item>, key: &str) -> Option<T> {
        self.read(&item::take(items, key)?)
    }

    /// Builds one value from all the items. If that fails, each is tried alone, since serde stops at
    /// the first mistake.
    pub fn read_table<T>(
        &mut self,
        items: &[Item],
        build: fn(ValueDeserializer) -> Parsed<T>,
        valid_keys: impl FnOnce() -> Vec<String>,
    ) -> Option<T> {
        let error = match build(as_table(items)) {
            Ok(value) => return Some(value),
            Err(error) => error,
        };

        let valid_keys = valid_keys();
        let valid_keys: Vec<_> = valid_keys.iter().map(String::as_str).collect();
        let known_before = self.problems.len();
        for item in items {
            if valid_keys.contains(&item.name()) {
                self.read_with(item, &|item| build(as_table(std::slice::from_ref(item))));
            } else {
                self.add(item.unknown_key("key", &valid_keys));
            }
        }

        if self.problems.len() == known_before
            && let Some(first) = items.first()
        {
            self.add(explain(first, &error));
        }
        None
    }

    fn read_with<T>(&mut self, item: &Item, attempt: &dyn Fn(&Item) -> Parsed<T>) -> Option<T> {
        let error = match attempt(item) {
            Ok(value) => return Some(value),
            Err(error) => error,
        };

        // Each element of a list, or key of a table, that fails by itself is a mistake of its own.
        let known_before = self.problems.len();
        for part in item.parts() {
            if self.is_full() {
                break;
            }
            if !item.joined.is_empty() {
                self.read_with(&part, attempt);
            } else if let Err(error) = attempt(&part) {
                self.add(explain(&part, &error));
            }
        }

        if self.problems.len() == known_before {
            self.add(explain(item, &error));
        }
        None
    }
}

fn as_table<'d>(items: &[Item<'d>]) -> ValueDeserializer<'d> {
    let mut table = DeTable::new();
    for item in items {
        table.insert(item.key.clone(), item.value.clone());
    }
    ValueDeserializer::from(Spanned::new(0..0, DeValue::Table(table)))
}

fn syntax_hint(line: &str) -> Option<&'static str> {
    if line.contains('\\') && line.contains('"') {
        return Some(
            "a backslash between double quotes starts an escape: \
             put a regex in single quotes, and write `/` in paths",
        );
    }
    if line.contains(['“', '”', '‘', '’', '\u{a0}']) {
        return Some("this line has a typographic quote or space; TOML needs plain ones");
    }
    None
}

/// Serde's error, in a policy's terms.
fn explain(item: &Item, error: &toml::de::Error) -> Error {
    let span = match error.span() {
        Some(span) if !span.is_empty() => span,
        _ => item.value.span(),
    };

    let message = error.message();
    let mistake = unknown_name(message).unwrap_or_else(|| wrong_value(item, message));
    item.document.blame(span, mistake)
}

/// Serde quotes the wrong name first, and then the valid ones.
fn unknown_name(message: &str) -> Option<Error> {
    let what = if message.starts_with("unknown field") {
        "key"
    } else if message.starts_with("unknown variant") {
        "value"
    } else {
        return None;
    };

    let quoted: Vec<_> = message.split('`').skip(1).step_by(2).collect();
    let (wrong, valid) = quoted.split_first()?;
    Some(Error::new(format!("unknown {what} `{wrong}`")).hint(text::suggest(wrong, valid)))
}

fn wrong_value(item: &Item, message: &str) -> Error {
    let name = item.name();
    let serde_starts = [
        "invalid type",
        "invalid value",
        "invalid length",
        "expected",
    ];
    let mut message = message.to_owned();
    if serde_starts.iter().any(|start| message.starts_with(start)) {
        for (theirs, ours) in TYPE_NAMES {
            message = message.replace(theirs, ours);
        }
        message = format!("`{name}`: {message}");
    }

    let mistake = Error::new(message);
    match item.as_str() {
        Some(text) if text.parse::<u64>().is_ok() || text.parse::<bool>().is_ok() => {
            mistake.hint(format!("write `{name} = {text}`, without quotes"))
        }
        _ => mistake,
    }
}
