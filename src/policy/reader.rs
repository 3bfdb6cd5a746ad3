//! Turns TOML values into typed ones, and keeps every mistake with its line.

use std::ops::Range;

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue, ValueDeserializer};

use super::Place;
use super::documents::Document;
use crate::error::{FileExcerpt, Problem};
use crate::text::{self, Excerpt};

/// More would scroll the first ones away.
const MOST_PROBLEMS: usize = 100;

/// One key of a table, with the file that it stands in.
#[derive(Clone)]
pub struct Item<'d> {
    pub key: Spanned<DeString<'d>>,
    pub value: Spanned<DeValue<'d>>,
    pub document: &'d Document,
}

pub type Build<T> = fn(ValueDeserializer) -> Result<T, toml::de::Error>;

impl<'d> Item<'d> {
    pub fn name(&self) -> &str {
        self.key.get_ref()
    }

    /// The whole line of the key.
    pub fn place(&self) -> Place {
        let mut excerpt = Excerpt::of(&self.document.text, self.key.span());
        excerpt.span = 0..excerpt.text.len();
        Place {
            file: self.document.name.clone(),
            is_preset: self.document.is_preset,
            excerpt,
        }
    }

    /// The elements of an array, each under the array's key.
    pub fn elements(&self) -> Option<Vec<Self>> {
        let element = |value: &Spanned<DeValue<'d>>| Self {
            key: self.key.clone(),
            value: value.clone(),
            document: self.document,
        };
        Some(
            self.value
                .get_ref()
                .as_array()?
                .iter()
                .map(element)
                .collect(),
        )
    }
}

#[derive(Default)]
pub struct Reader {
    pub problems: Vec<Problem>,
}

impl Reader {
    pub fn complain(
        &mut self,
        document: &Document,
        span: Range<usize>,
        message: String,
        hint: Option<String>,
    ) {
        if self.problems.len() < MOST_PROBLEMS {
            let place = Some(FileExcerpt {
                file: document.name.clone(),
                excerpt: Excerpt::of(&document.text, span),
            });
            self.problems.push(Problem {
                message: text::shorten(&message, 300).into(),
                place,
                hint,
            });
        }
    }

    pub fn unknown(
        &mut self,
        what: &str,
        name: &str,
        document: &Document,
        span: Range<usize>,
        valid: &[&str],
    ) {
        self.complain(
            document,
            span,
            format!("unknown {what} `{name}`"),
            Some(text::suggest(name, valid)),
        );
    }

    pub fn unknown_key(&mut self, item: &Item, valid: &[&str]) {
        self.unknown("key", item.name(), item.document, item.key.span(), valid);
    }

    pub fn document<'d>(&mut self, document: &'d Document) -> Vec<Item<'d>> {
        let (table, errors) = DeTable::parse_recoverable(&document.text);
        let mut last_line = None;
        for error in errors.iter().take(MOST_PROBLEMS) {
            let span = error.span().unwrap_or(0..0);
            let line = Excerpt::of(&document.text, span.clone());
            let hint = if line.text.contains('\\') && line.text.contains('"') {
                Some("a backslash between double quotes starts an escape: put a regex in single quotes, and write `/` in paths".into())
            } else {
                line.text.contains(['“', '”', '‘', '’', '\u{a0}']).then(|| {
                    "this line has a typographic quote or space; TOML needs plain ones".into()
                })
            };
            if last_line.replace(line.line) != Some(line.line) {
                self.complain(
                    document,
                    span,
                    format!("invalid TOML: {}", error.message()),
                    hint,
                );
            }
        }
        // What the parser recovers from a broken file would only give follow-up errors.
        let items = table.into_inner().into_iter().filter(|_| errors.is_empty());
        items
            .map(|(key, value)| Item {
                key,
                value,
                document,
            })
            .collect()
    }

    pub fn entries<'d>(&mut self, item: Item<'d>) -> Vec<Item<'d>> {
        let (document, span) = (item.document, item.value.span());
        match item.value.into_inner() {
            DeValue::Table(table) => table
                .into_iter()
                .map(|(key, value)| Item {
                    key,
                    value,
                    document,
                })
                .collect(),
            other => {
                self.complain(
                    document,
                    span,
                    format!(
                        "`{}` must be a table, not this {}",
                        item.key.get_ref(),
                        other.type_str()
                    ),
                    None,
                );
                Vec::new()
            }
        }
    }

    pub fn value<T: DeserializeOwned>(&mut self, item: &Item) -> Option<T> {
        self.narrowed(item, &|item| {
            T::deserialize(ValueDeserializer::from(item.value.clone()))
        })
    }

    /// Builds one value from all the keys. If that fails, each is tried alone, since serde stops at the first mistake.
    pub fn table<T>(
        &mut self,
        items: &[Item],
        build: Build<T>,
        valid: impl FnOnce() -> Vec<String>,
    ) -> Option<T> {
        let attempt = |items: &[Item]| {
            let table = items
                .iter()
                .map(|item| (item.key.clone(), item.value.clone()))
                .collect();
            build(ValueDeserializer::from(Spanned::new(
                0..0,
                DeValue::Table(table),
            )))
        };
        let error = match attempt(items) {
            Ok(value) => return Some(value),
            Err(error) => error,
        };
        let (valid, before) = (valid(), self.problems.len());
        let valid: Vec<_> = valid.iter().map(String::as_str).collect();
        for item in items {
            if valid.contains(&item.name()) {
                self.narrowed(item, &|item| attempt(std::slice::from_ref(item)));
            } else {
                self.unknown_key(item, &valid);
            }
        }
        if let Some(item) = items.first().filter(|_| self.problems.len() == before) {
            self.explain(item, &error);
        }
        None
    }

    /// On failure, reports each element of a list or a table that fails by itself.
    fn narrowed<T>(
        &mut self,
        item: &Item,
        attempt: &dyn Fn(&Item) -> Result<T, toml::de::Error>,
    ) -> Option<T> {
        let error = match attempt(item) {
            Ok(value) => return Some(value),
            Err(error) => error,
        };
        let parts: Vec<_> = match item.value.get_ref() {
            DeValue::Array(list) => list
                .iter()
                .map(|value| {
                    (
                        value.span(),
                        DeValue::Array([value.clone()].into_iter().collect()),
                    )
                })
                .collect(),
            DeValue::Table(table) => table
                .iter()
                .map(|(key, value)| {
                    (
                        value.span(),
                        DeValue::Table([(key.clone(), value.clone())].into_iter().collect()),
                    )
                })
                .collect(),
            _ => Vec::new(),
        };
        let before = self.problems.len();
        for (span, value) in parts {
            let part = Item {
                key: item.key.clone(),
                value: Spanned::new(span, value),
                document: item.document,
            };
            if self.problems.len() < MOST_PROBLEMS
                && let Err(error) = attempt(&part)
            {
                self.explain(&part, &error);
            }
        }
        if self.problems.len() == before {
            self.explain(item, &error);
        }
        None
    }

    /// Serde's message, in a policy's terms.
    fn explain(&mut self, item: &Item, error: &toml::de::Error) {
        let span = error
            .span()
            .filter(|span| !span.is_empty())
            .unwrap_or(item.value.span());
        let message = error.message();
        let quoted: Vec<_> = message.split('`').skip(1).step_by(2).collect();
        let what = [("unknown field", "key"), ("unknown variant", "value")]
            .into_iter()
            .find(|(start, _)| message.starts_with(start));
        if let (Some((_, what)), [wrong, valid @ ..]) = (what, &quoted[..]) {
            return self.unknown(what, wrong, item.document, span, valid);
        }
        let message = message
            .replace("expected usize", "expected a whole number")
            .replace("type: sequence", "type: list")
            .replace("expected a sequence", "expected a list")
            .replace("a map", "a table");
        let bare = item
            .value
            .get_ref()
            .as_str()
            .filter(|text| text.parse::<u64>().is_ok() || text.parse::<bool>().is_ok());
        let hint = bare.map(|text| format!("write `{} = {text}`, without quotes", item.name()));
        let message = if message.starts_with("invalid regex") || !message.starts_with(['i', 'e']) {
            message
        } else {
            format!("`{}`: {message}", item.name())
        };
        self.complain(item.document, span, message, hint);
    }
}
