//! The allow-lists of `binary-files` and `file-size`.

use std::sync::atomic::{AtomicBool, Ordering};

use serde::de::value::MapAccessDeserializer;

use super::format::{Format, Selector};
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
        if keys
            .blob
            .as_ref()
            .is_some_and(|hex| hex.parse::<ObjectId>().is_err())
        {
            return Err(serde::de::Error::custom(
                "`blob` takes a full object id, as `git rev-parse HEAD:PATH` prints it",
            ));
        }
        if keys.path.is_empty()
            && keys.blob.is_none()
            && keys.format.is_empty()
            && keys.max_size.is_none()
        {
            return Err(serde::de::Error::custom(
                "this entry would allow every file: give it `path`, `blob`, `format` or `max-size`",
            ));
        }
        Ok(Self {
            keys,
            used: false.into(),
        })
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
    fn holds(&self, cx: &Context, path: &[u8], blob: ObjectId) -> Fact<bool> {
        let keys = &self.keys;
        let has_format = || {
            let format = Format::of(&cx.facts.head(blob)?);
            Fact::Ok(keys.format.iter().any(|wanted| wanted.selects(format)))
        };
        Ok((keys.path.is_empty() || keys.path.matches(path))
            && keys
                .blob
                .as_ref()
                .is_none_or(|hex| hex.parse().ok() == Some(blob))
            && keys.max_size.map_or(Ok(true), |max| {
                cx.facts.size(blob).map(|size| size <= max.0)
            })?
            && (keys.format.is_empty() || has_format()?))
    }

    /// Whether it is a lone `!glob` that takes the path out of the entries above it.
    fn excludes(&self, path: &[u8]) -> bool {
        matches!(&self.keys.path[..], [glob] if glob.is_negated() && glob.matches(path))
    }
}

/// A rule's `allow` and `extend-allow`.
pub struct Allowed<'a>(pub &'a [Entry], pub &'a [Entry]);

impl Allowed<'_> {
    fn entries(&self) -> impl DoubleEndedIterator<Item = &Entry> {
        self.0.iter().chain(self.1)
    }

    fn allows(&self, cx: &Context, path: &[u8], blob: ObjectId) -> Fact<bool> {
        let mut verdict = Ok(false);
        for entry in self
            .entries()
            .rev()
            .take_while(|entry| !entry.excludes(path))
        {
            match entry.holds(cx, path, blob) {
                Ok(true) => {
                    entry.used.store(true, Ordering::Relaxed);
                    verdict = Ok(true);
                }
                Err(failed @ FactError::Failed(_)) => return Err(failed),
                Err(unknown) if !matches!(verdict, Ok(true)) => verdict = Err(unknown),
                _ => {}
            }
        }
        verdict
    }

    /// Whether the change needs no finding: an entry allows it, or it only moves a file that had none to leave.
    pub fn clears(&self, cx: &Context, change: &Change, blob: ObjectId) -> Fact<bool> {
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
        let unused = self.entries().filter(|entry| {
            !entry.used.load(Ordering::Relaxed)
                && !entry.keys.path.iter().any(|glob| glob.is_negated())
        });
        let describe = |Entry { keys, .. }: &Entry| match &keys.blob {
            _ if !keys.path.is_empty() => keys
                .path
                .iter()
                .map(ToString::to_string)
                .collect::<Vec<_>>()
                .join(", "),
            Some(blob) => blob.clone(),
            None => format!("format = {}", serde_json::json!(keys.format)),
        };
        unused.map(describe).collect()
    }
}

/// An entry that allows this file, with room to grow.
pub fn entry_for(path: &[u8], format: Option<Format>, size: Option<u64>) -> Attachment {
    let format = format
        .map(|format| format!(", format = \"{}\"", format.name))
        .unwrap_or_default();
    let size = size
        .map(|size| format!(", max-size = \"{}\"", Size::above(size)))
        .unwrap_or_default();
    Attachment::Allow(format!(
        "{{ path = {}{format}{size}, reason = \"\" }}",
        text::toml_string(&glob_for(path))
    ))
}
