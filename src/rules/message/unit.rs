//! What counts as one character, which each linter decides differently.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text;

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Unit {
    Grapheme,
    CodePoint,
    Utf16,
}

impl Unit {
    pub fn length(self, text: &str) -> usize {
        match self {
            Self::Grapheme => text::graphemes(text),
            Self::CodePoint => text.chars().count(),
            Self::Utf16 => text.encode_utf16().count(),
        }
    }

    /// The offset of the first character that is past `max`.
    pub fn overflow(self, text: &str, max: usize) -> Option<usize> {
        if self == Self::Grapheme {
            return text::overflow(text, max);
        }

        let mut length = 0;
        for (offset, c) in text.char_indices() {
            length += if self == Self::Utf16 {
                c.len_utf16()
            } else {
                1
            };
            if length > max {
                return Some(offset);
            }
        }
        None
    }
}
