//! Globs and arguments in which `{dir}`, `{name}` and `{stem}` stand for a changed file's own.

use bstr::{BString, ByteSlice};

use super::Glob;
use crate::commit::{file_name, folder_of};
use crate::text;

const PLACEHOLDERS: [&str; 3] = ["{dir}", "{name}", "{stem}"];

/// A glob that may hold `{dir}`, `{name}` and `{stem}`.
#[derive(Debug, Clone, serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
#[serde(try_from = "String")]
pub struct Template(String);

/// One word of a command line.
#[derive(Debug, Clone, serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
#[serde(transparent)]
pub struct Argument(pub String);

impl TryFrom<String> for Template {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        if Glob::try_from(source.clone())?.is_negated() {
            return Err("`!` has no meaning here: name the files that count".into());
        }
        let used = source
            .match_indices('{')
            .filter_map(|(at, _)| source[at..].split_inclusive('}').next());
        match used.into_iter().find(|word| !PLACEHOLDERS.contains(word)) {
            Some(word) => Err(format!(
                "unknown placeholder `{word}`: {}",
                text::suggest(word, &PLACEHOLDERS)
            )),
            None => Ok(Self(source)),
        }
    }
}

fn values(path: &[u8]) -> [&[u8]; 3] {
    let name = file_name(path).as_bytes();
    [
        folder_of(path),
        name,
        &name[..name
            .rfind_byte(b'.')
            .filter(|&dot| dot > 0)
            .unwrap_or(name.len())],
    ]
}

/// In one pass, so that a file that is itself called `{name}` stays as it is.
fn fill(mut source: &str, values: [&[u8]; 3]) -> BString {
    let mut filled = BString::default();
    while let Some(c) = source.chars().next() {
        let (length, value) = match PLACEHOLDERS
            .iter()
            .position(|word| source.starts_with(word))
        {
            Some(index) => (PLACEHOLDERS[index].len(), values[index]),
            None => (c.len_utf8(), &source.as_bytes()[..c.len_utf8()]),
        };
        filled.extend_from_slice(value);
        source = &source[length..];
    }
    filled
}

impl Template {
    pub fn varies(&self) -> bool {
        self.0.contains('{')
    }

    pub fn is_near(&self) -> bool {
        self.0.starts_with("{dir}")
    }

    pub fn expand(&self, path: &[u8]) -> Glob {
        let escape = |value: &[u8]| -> Vec<u8> {
            value
                .iter()
                .flat_map(|&byte| {
                    b"*?[]\\!"
                        .contains(&byte)
                        .then_some(b'\\')
                        .into_iter()
                        .chain([byte])
                })
                .collect()
        };
        let [dir, name, stem] = values(path).map(escape);
        self.glob([&dir, &name, &stem])
    }

    /// A glob for all that it could name for any file.
    pub fn widest(&self) -> Glob {
        self.glob([b"**", b"*", b"*"])
    }

    fn glob(&self, values: [&[u8]; 3]) -> Glob {
        let anchor = if self.is_near() { "/" } else { "" };
        let glob = [anchor.as_bytes(), &fill(&self.0, values)]
            .concat()
            .replace("//", "/");
        Glob::new(if glob == b"/" { b"**" } else { &glob })
    }
}

impl Argument {
    pub fn varies(&self) -> bool {
        PLACEHOLDERS.iter().any(|word| self.0.contains(word))
    }

    pub fn expand(&self, path: &[u8]) -> BString {
        let [dir, name, stem] = values(path);
        fill(
            &self.0,
            [if dir.is_empty() { b"." } else { dir }, name, stem],
        )
    }
}
