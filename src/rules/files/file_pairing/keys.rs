//! The values under dotted keys of a JSON or TOML file.

use serde_json::Value;

use crate::rules::prelude::*;

/// Such as `workspace.dependencies`. A `*` stands for any one key.
#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct DottedKey(String);

impl TryFrom<String> for DottedKey {
    type Error = &'static str;

    fn try_from(source: String) -> Result<Self, Self::Error> {
        if source.split('.').any(str::is_empty) {
            return Err("expected keys joined by dots, such as `workspace.dependencies`");
        }
        Ok(Self(source))
    }
}

impl DottedKey {
    /// The part of a document that lies under the key. `Null` if there is none.
    pub fn select(&self, document: &Value) -> Value {
        select(document, &self.0)
    }
}

fn select(value: &Value, dotted: &str) -> Value {
    let Some(table) = value.as_object() else {
        return Value::Null;
    };

    let mut selected = serde_json::Map::new();
    for (key, value) in table {
        // A key may hold dots of its own, so the rest is cut by the key and not at a dot.
        let rest = dotted
            .strip_prefix('*')
            .or(dotted.strip_prefix(key.as_str()));
        let part = match rest {
            Some("") => value.clone(),
            Some(rest) if rest.starts_with('.') => select(value, &rest[1..]),
            _ => continue,
        };
        if !part.is_null() {
            selected.insert(key.clone(), part);
        }
    }

    if selected.is_empty() {
        return Value::Null;
    }
    Value::Object(selected)
}

/// An empty text is an empty document, as that of a file which does not exist.
pub fn parse(path: &BStr, text: &[u8]) -> Fact<Value> {
    if let Ok(document) = serde_json::from_slice(text) {
        return Ok(document);
    }
    let table = toml::from_slice::<toml::Table>(text).ok();
    let document = table.and_then(|table| serde_json::to_value(table).ok());
    document.ok_or_else(|| unavailable(format!("`{path}` is neither JSON nor TOML")))
}
