//! Globs and arguments in which `{dir}`, `{name}` and `{stem}` stand for a changed file's own.

use bstr::{BString, ByteSlice};

use super::Glob;
use crate::commit::{file_name, folder_of};
use crate::text;

const NEAREST: &str = "{nearest}";
const PLACEHOLDERS: [&str; 4] = ["{dir}", "{name}", "{stem}", NEAREST];

/// A glob that may hold `{dir}`, `{name}` and `{stem}`, or start with `{nearest}`.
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

        for (start, _) in source.match_indices('{') {
            let word = source[start..].split_inclusive('}').next().unwrap_or("{");
            if !PLACEHOLDERS.contains(&word) {
                let suggestion = text::suggest(word, &PLACEHOLDERS);
                return Err(format!("unknown placeholder `{word}`: {suggestion}"));
            }
            if word == NEAREST && (start > 0 || !source[word.len()..].starts_with('/')) {
                return Err("`{nearest}` is a folder: start the glob with `{nearest}/`".into());
            }
        }
        Ok(Self(source))
    }
}

/// What the placeholders stand for.
struct Values<'a> {
    dir: &'a [u8],
    name: &'a [u8],
    stem: &'a [u8],
    nearest: &'a [u8],
}

impl<'a> Values<'a> {
    fn of(path: &'a [u8]) -> Self {
        let name = file_name(path).as_bytes();
        let dot = name.rfind_byte(b'.').filter(|&dot| dot > 0);
        Self {
            dir: folder_of(path),
            name,
            stem: &name[..dot.unwrap_or(name.len())],
            nearest: folder_of(path),
        }
    }

    /// In one pass, so that a file that is itself called `{name}` stays as it is.
    fn fill(&self, source: &str, write: fn(&[u8], &mut BString)) -> BString {
        let values = [self.dir, self.name, self.stem, self.nearest];
        let mut filled = BString::default();
        let mut rest = source.as_bytes();
        while let Some(&byte) = rest.first() {
            let starts = |word: &&str| rest.starts_with(word.as_bytes());
            if let Some(position) = PLACEHOLDERS.iter().position(starts) {
                write(values[position], &mut filled);
                rest = &rest[PLACEHOLDERS[position].len()..];
            } else {
                filled.push(byte);
                rest = &rest[1..];
            }
        }
        filled
    }
}

fn write_plain(value: &[u8], out: &mut BString) {
    out.extend_from_slice(value);
}

fn write_escaped(value: &[u8], out: &mut BString) {
    for &byte in value {
        if b"*?[]\\!".contains(&byte) {
            out.push(b'\\');
        }
        out.push(byte);
    }
}

impl Template {
    pub fn varies(&self) -> bool {
        self.0.contains('{')
    }

    /// Whether it names files in or below the changed file's folder.
    pub fn is_near(&self) -> bool {
        self.0.starts_with("{dir}")
    }

    pub fn has_nearest(&self) -> bool {
        self.0.starts_with(NEAREST)
    }

    pub fn expand(&self, path: &[u8]) -> Glob {
        self.expand_at(path, folder_of(path))
    }

    /// The same, with a folder for `{nearest}`.
    pub fn expand_at(&self, path: &[u8], nearest: &[u8]) -> Glob {
        let values = Values {
            nearest,
            ..Values::of(path)
        };
        self.glob(values.fill(&self.0, write_escaped))
    }

    /// A glob for all that it could name for any file.
    pub fn widest(&self) -> Glob {
        let values = Values {
            dir: b"**",
            name: b"*",
            stem: b"*",
            nearest: b"**",
        };
        self.glob(values.fill(&self.0, write_plain))
    }

    fn glob(&self, mut filled: BString) -> Glob {
        if self.is_near() || self.has_nearest() {
            filled.insert(0, b'/');
        }
        // At the root a folder's name is empty.
        let glob = filled.replace("//", "/");
        Glob::new(if glob == b"/" { b"**" } else { &glob })
    }
}

impl Argument {
    pub fn varies(&self) -> bool {
        PLACEHOLDERS.iter().any(|word| self.0.contains(word))
    }

    pub fn has_nearest(&self) -> bool {
        self.0.contains(NEAREST)
    }

    pub fn expand(&self, path: &[u8]) -> BString {
        let mut values = Values::of(path);
        if values.dir.is_empty() {
            values.dir = b".";
        }
        values.fill(&self.0, write_plain)
    }
}
