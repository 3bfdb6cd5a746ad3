//! Regular expressions.

use regex::bytes::{Regex, RegexBuilder};

use super::regex_size;
use crate::{files, limits, text};

/// An estimate may be a little high. Far above the limit, even trying would take too long.
const HOPELESS_BYTES: usize = 4 * limits::REGEX_BYTES;

/// A regular expression.
#[derive(Debug, Clone, serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct Pattern(Regex);

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        // Between TOML's double quotes `\b` is a backspace, and such a pattern would never match.
        if source.contains('\x08') {
            let advice = "put it in single quotes, so that `\\b` is a word boundary";
            return Err(format!("this regex holds a backspace: {advice}"));
        }
        if regex_size::estimate(&source) > HOPELESS_BYTES {
            return Err(too_large());
        }

        let compiled = RegexBuilder::new(&source)
            .multi_line(true)
            .crlf(true)
            .size_limit(limits::REGEX_BYTES)
            .build();
        match compiled {
            Ok(regex) => Ok(Self(regex)),
            Err(regex::Error::CompiledTooBig(_)) => Err(too_large()),
            Err(error) => {
                // The library's message draws the pattern first, and the report shows that itself.
                let drawing = error.to_string();
                let reason = drawing.rsplit("error: ").next().unwrap_or_default();
                Err(format!("invalid regex: {reason}"))
            }
        }
    }
}

fn too_large() -> String {
    files::too_large("this regex, once compiled,", limits::REGEX_BYTES).to_string()
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.0.as_str().to_owned()
    }
}

impl std::ops::Deref for Pattern {
    type Target = Regex;

    fn deref(&self) -> &Regex {
        &self.0
    }
}

impl std::fmt::Display for Pattern {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&text::shorten(self.0.as_str(), 100))
    }
}

impl Pattern {
    /// About how many bytes compiling `source` would take, at a tiny part of the cost.
    pub fn cost(source: &str) -> usize {
        regex_size::estimate(source).min(limits::REGEX_BYTES)
    }

    pub fn matches(&self, text: impl AsRef<[u8]>) -> bool {
        self.0.is_match(text.as_ref())
    }

    /// The first match, as a slice of `text`.
    pub fn find_in<'a>(&self, text: &'a str) -> Option<&'a str> {
        let found = self.0.find(text.as_bytes())?;
        let start = text.floor_char_boundary(found.start());
        let end = text.ceil_char_boundary(found.end());
        Some(&text[start..end])
    }
}
