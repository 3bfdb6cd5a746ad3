//! A key and its value, which remember where they were written.

use std::ops::Range;

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue, ValueDeserializer};

use super::Place;
use super::document::Document;
use crate::error::Error;
use crate::text;

#[derive(Clone)]
pub struct Item<'d> {
    pub key: Spanned<DeString<'d>>,
    pub value: Spanned<DeValue<'d>>,
    pub document: &'d Document,
    /// The items that `extend-KEY` joined into this one. Each has its own file to blame.
    pub joined: Vec<Item<'d>>,
}

impl<'d> Item<'d> {
    pub fn all_in(table: DeTable<'d>, document: &'d Document) -> Vec<Self> {
        let mut items = Vec::new();
        for (key, value) in table {
            items.push(Self {
                key,
                value,
                document,
                joined: Vec::new(),
            });
        }
        items
    }

    /// The top-level items that can be made out, even in a file with mistakes in its syntax.
    pub fn recover_all(document: &'d Document) -> Vec<Self> {
        let (table, _) = DeTable::parse_recoverable(&document.text);
        Self::all_in(table.into_inner(), document)
    }

    pub fn name(&self) -> &str {
        self.key.get_ref()
    }

    pub fn as_str(&self) -> Option<&str> {
        self.value.get_ref().as_str()
    }

    pub fn is_table(&self) -> bool {
        self.value.get_ref().is_table()
    }

    /// The whole line of the key.
    pub fn place(&self) -> Place {
        self.document.place(self.key.span())
    }

    pub fn deserializer(&self) -> ValueDeserializer<'d> {
        ValueDeserializer::from(self.value.clone())
    }

    /// The same key with another value.
    pub fn with_value(&self, span: Range<usize>, value: DeValue<'d>) -> Self {
        Self {
            key: self.key.clone(),
            value: Spanned::new(span, value),
            document: self.document,
            joined: Vec::new(),
        }
    }

    /// The elements of a list, each under the list's key. One value stands for a list of it.
    pub fn elements(&self) -> Vec<Self> {
        let values = match self.value.get_ref() {
            DeValue::Array(list) => &list[..],
            _ => std::slice::from_ref(&self.value),
        };
        let mut elements = Vec::new();
        for value in values {
            elements.push(self.with_value(value.span(), value.get_ref().clone()));
        }
        elements
    }

    /// Smaller items of the same shape, to find which of them is wrong: a list of each element, or a
    /// table of each key.
    pub fn parts(&self) -> Vec<Self> {
        if !self.joined.is_empty() {
            return self.joined.clone();
        }

        let mut parts = Vec::new();
        match self.value.get_ref() {
            DeValue::Array(list) => {
                for value in list.iter() {
                    let alone = DeValue::Array([value.clone()].into_iter().collect());
                    parts.push(self.with_value(value.span(), alone));
                }
            }
            DeValue::Table(table) => {
                for (key, value) in table {
                    let entry = (key.clone(), value.clone());
                    let alone = DeValue::Table([entry].into_iter().collect());
                    parts.push(self.with_value(value.span(), alone));
                }
            }
            _ => {}
        }
        parts
    }

    pub fn key_error(&self, message: impl Into<String>) -> Error {
        self.document.blame(self.key.span(), Error::new(message))
    }

    pub fn value_error(&self, message: impl Into<String>) -> Error {
        self.document.blame(self.value.span(), Error::new(message))
    }

    /// `what` says what the key should have named, such as a "stage".
    pub fn unknown_key(&self, what: &str, valid: &[&str]) -> Error {
        let name = self.name();
        self.key_error(format!("unknown {what} `{name}`"))
            .hint(text::suggest(name, valid))
    }
}

/// Removes the item with this key.
pub fn take<'d>(items: &mut Vec<Item<'d>>, key: &str) -> Option<Item<'d>> {
    let position = items.iter().position(|item| item.name() == key)?;
    Some(items.remove(position))
}

/// The items without their places, for printing.
pub fn plain_table(items: &[Item]) -> toml::Table {
    let mut table = toml::Table::new();
    for item in items {
        if let Ok(value) = toml::Value::deserialize(item.deserializer()) {
            table.insert(item.name().to_owned(), value);
        }
    }
    table
}
