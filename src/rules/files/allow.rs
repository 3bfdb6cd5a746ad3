//! The allow-lists of `binary-files` and `file-size`.

use std::sync::atomic::{AtomicBool, Ordering};

use serde::de::Error as _;
use serde::de::value::MapAccessDeserializer;

use super::format::{Format, Selector};
use super::memo::Profiles;
use crate::commit::ObjectId;
use crate::rules::Attachment;
use crate::rules::options::{Size, glob_for};
use crate::rules::prelude::*;

/// A glob, or a table whose keys must all hold.
#[derive(Serialize)]
#[serde(transparent)]
pub struct Entry {
    keys: Keys,
    #[serde(skip)]
    used: AtomicBool,
}

#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Keys {
    /// Globs for the file's path.
    path: Globs,
    /// The full id of the git object, which pins the content.
    blob: Option<String>,
    /// Formats or classes, by magic number.
    format: List<Selector>,
    max_size: Option<Size>,
    /// Why the file is needed, for whoever reads the policy.
    reason: Option<String>,
}

impl<'de> Deserialize<'de> for Entry {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let keys: Keys = deserializer.deserialize_any(Visitor)?;
        match keys.mistake() {
            Some(mistake) => Err(D::Error::custom(mistake)),
            None => Ok(Self {
                keys,
                used: false.into(),
            }),
        }
    }
}

impl Keys {
    fn mistake(&self) -> Option<&'static str> {
        if let Some(hex) = &self.blob {
            let is_invalid = hex.parse::<ObjectId>().is_err();
            return is_invalid.then_some(
                "`blob` takes a full object id, as `git rev-parse HEAD:PATH` prints it",
            );
        }
        let is_empty = self.path.is_empty() && self.format.is_empty() && self.max_size.is_none();
        is_empty.then_some(
            "this entry would allow every file: give it `path`, `blob`, `format` or `max-size`",
        )
    }
}

struct Visitor;

impl<'de> serde::de::Visitor<'de> for Visitor {
    type Value = Keys;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a glob or a table")
    }

    fn visit_str<E: serde::de::Error>(self, glob: &str) -> Result<Keys, E> {
        Ok(Keys {
            path: List(vec![glob.to_owned().try_into().map_err(E::custom)?]),
            ..Keys::default()
        })
    }

    fn visit_map<A: serde::de::MapAccess<'de>>(self, map: A) -> Result<Keys, A::Error> {
        Keys::deserialize(MapAccessDeserializer::new(map))
    }
}

impl JsonSchema for Entry {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Entry".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "anyOf": [{ "type": "string" }, generator.subschema_for::<Keys>()] })
    }
}

impl Entry {
    /// Whether it is a lone `!glob` that takes the path out of the entries above it.
    fn excludes(&self, path: &[u8]) -> bool {
        matches!(&self.keys.path[..], [glob] if glob.is_negated() && glob.matches(path))
    }

    fn is_unused(&self) -> bool {
        let has_exception = self.keys.path.iter().any(|glob| glob.is_negated());
        !self.used.load(Ordering::Relaxed) && !has_exception
    }

    fn describe(&self) -> String {
        let keys = &self.keys;
        if !keys.path.is_empty() {
            let globs: Vec<_> = keys.path.iter().map(ToString::to_string).collect();
            return globs.join(", ");
        }
        match &keys.blob {
            Some(blob) => blob.clone(),
            None => format!("format = {}", serde_json::json!(keys.format)),
        }
    }
}

/// A rule's allow-list.
pub struct Allowed<'a> {
    pub entries: &'a [Entry],
    pub profiles: &'a Profiles,
}

impl Allowed<'_> {
    /// Whether the new file needs no finding: an entry allows it, or it only moves, and from a
    /// place where none did.
    pub fn clears(&self, cx: &Context, change: &Change) -> Fact<bool> {
        let Some(blob) = change.new_content() else {
            return Ok(true);
        };
        if self.allows(cx, &change.path, blob)? {
            return Ok(true);
        }
        for source in cx.moved_from(change) {
            if !self.allows(cx, &source.path, blob)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn unused(&self) -> Vec<String> {
        let unused = self.entries.iter().filter(|entry| entry.is_unused());
        unused.map(Entry::describe).collect()
    }

    /// It asks every entry, so that each one that holds counts as used.
    fn allows(&self, cx: &Context, path: &[u8], blob: ObjectId) -> Fact<bool> {
        let mut is_allowed = false;
        let mut gap = None;
        for entry in self.entries.iter().rev() {
            if entry.excludes(path) {
                break;
            }
            match self.holds(&entry.keys, cx, path, blob) {
                Ok(true) => {
                    entry.used.store(true, Ordering::Relaxed);
                    is_allowed = true;
                }
                Ok(false) => {}
                Err(unknown @ FactError::Unavailable(_)) => gap = Some(unknown),
                Err(failed) => return Err(failed),
            }
        }

        match gap {
            Some(unknown) if !is_allowed => Err(unknown),
            _ => Ok(is_allowed),
        }
    }

    /// The keys that need no content come first, since the input may have none.
    fn holds(&self, keys: &Keys, cx: &Context, path: &[u8], blob: ObjectId) -> Fact<bool> {
        if !keys.path.is_empty() && !keys.path.matches(path) {
            return Ok(false);
        }
        if let Some(hex) = &keys.blob
            && hex.parse().ok() != Some(blob)
        {
            return Ok(false);
        }
        if let Some(max) = keys.max_size
            && self.profiles.size(cx, blob)? > max.0
        {
            return Ok(false);
        }
        if keys.format.is_empty() {
            return Ok(true);
        }

        let format = self.profiles.format(cx, blob)?;
        Ok(keys.format.iter().any(|wanted| wanted.selects(format)))
    }
}

/// An entry that allows this file, with room to grow.
pub fn entry_for(path: &[u8], format: Option<Format>, size: Option<u64>) -> Attachment {
    let mut keys = format!("path = {}", text::toml_string(&glob_for(path)));
    if let Some(format) = format {
        keys += &format!(", format = \"{}\"", format.name);
    }
    if let Some(size) = size {
        keys += &format!(", max-size = \"{}\"", Size::above(size));
    }
    Attachment::Allow(format!("{{ {keys}, reason = \"\" }}"))
}
