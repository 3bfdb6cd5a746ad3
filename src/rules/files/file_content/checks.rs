//! The built-in checks of `file-content`: their words, the simple searches, and the fixes.

use std::ops::Range;

use super::places;
use crate::rules::files::blob::TextEdit;
use crate::rules::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum BuiltIn {
    ConflictMarkers,
    PrivateKeys,
    Bidi,
    TrailingWhitespace,
    Crlf,
    FinalNewline,
}

/// How much of a check holds at a path.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Strictness {
    Off,
    /// Examples of conflicts pass, or Markdown's line breaks. CRLF is reported, but not repaired.
    Lenient,
    Full,
}

impl BuiltIn {
    pub fn violation(self) -> Violation {
        match self {
            Self::ConflictMarkers => Violation::new(
                "a conflict marker is left in the file",
                "finish the merge, and remove the markers",
            ),
            Self::PrivateKeys => Violation::new(
                "the file holds a private key",
                "take it out of the commit; if the commit has left this machine, revoke the key",
            ),
            Self::Bidi => Violation::new(
                "a bidirectional character can make this line read differently than it runs",
                "remove it, or write it as an escape",
            ),
            Self::TrailingWhitespace => {
                Violation::new("the line ends in whitespace", "remove the whitespace")
            }
            Self::Crlf => Violation::new(
                "the file gains lines that end in CRLF",
                "convert it to LF; `* text=auto` in .gitattributes does so for everyone",
            ),
            Self::FinalNewline => {
                Violation::new("the file does not end in a newline", "end its last line")
            }
        }
    }

    pub fn strictness_at(self, path: &[u8]) -> Strictness {
        match self {
            Self::ConflictMarkers if places::is_fixture(path) => Strictness::Lenient,
            // Translations into Arabic or Hebrew need these characters.
            Self::Bidi if places::is_translation(path) => Strictness::Off,
            // A patch marks an empty line of context with a space.
            Self::TrailingWhitespace if places::is_patch(path) => Strictness::Off,
            Self::TrailingWhitespace if places::is_markdown(path) => Strictness::Lenient,
            Self::Crlf if places::may_need_crlf(path) => Strictness::Lenient,
            _ => Strictness::Full,
        }
    }

    /// What its fix does, if it has one.
    pub fn fix_description(self) -> Option<&'static str> {
        match self {
            Self::TrailingWhitespace => Some("removed trailing whitespace"),
            Self::Crlf => Some("converted the new lines from CRLF to LF"),
            Self::FinalNewline => Some("ended the last line"),
            Self::ConflictMarkers | Self::PrivateKeys | Self::Bidi => None,
        }
    }
}

pub fn bidi(text: &[u8]) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    // All of them start with this byte.
    for start in memchr::memchr_iter(0xe2, text) {
        if let (Some(c), length) = bstr::decode_utf8(&text[start..])
            && text::is_bidi(c)
        {
            spans.push(start..start + length);
        }
    }
    spans
}

pub fn crlf(text: &[u8]) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    for last in text.find_iter("\r\n") {
        let others = text[..last].iter().rev().take_while(|&&byte| byte == b'\r');
        spans.push(last - others.count()..last + 1);
    }
    spans
}

/// The last character, unless it is a newline.
pub fn unended_line(text: &[u8]) -> Option<Range<usize>> {
    let (last, length) = bstr::decode_last_utf8(text);
    (length > 0 && last != Some('\n')).then(|| text.len() - length..text.len())
}

pub fn trailing_whitespace(text: &[u8], strictness: Strictness) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    for newline in memchr::memchr_iter(b'\n', text).chain([text.len()]) {
        let end = newline - usize::from(text[..newline].ends_with(b"\r"));
        let blanks = text[..end]
            .iter()
            .rev()
            .take_while(|byte| b" \t".contains(byte));
        let span = end - blanks.count()..end;

        let is_allowed =
            strictness == Strictness::Lenient && span.len() == 2 && is_line_break(text, &span);
        if !span.is_empty() && !is_allowed {
            spans.push(span);
        }
    }
    spans
}

/// Markdown breaks a line of text that ends in two spaces or more.
fn is_line_break(text: &[u8], span: &Range<usize>) -> bool {
    text[span.clone()].ends_with(b"  ") && span.start > 0 && text[span.start - 1] != b'\n'
}

/// `None` where removing the whitespace would change what the file means.
pub fn trim(text: &[u8], span: Range<usize>, strictness: Strictness) -> Option<TextEdit> {
    // The backslash would join this line to the next.
    if text[..span.start].ends_with(b"\\") {
        return None;
    }

    let next_line = text[span.end..].lines().nth(1).unwrap_or_default();
    let keeps_break = strictness == Strictness::Lenient
        && is_line_break(text, &span)
        && !next_line.trim_ascii().is_empty();
    let end = if keeps_break { span.end - 2 } else { span.end };
    Some(TextEdit {
        span: span.start..end,
        replacement: BString::default(),
    })
}

/// One edit that does what many do. They must come in order.
pub fn merge(text: &[u8], edits: &[TextEdit]) -> TextEdit {
    let start = edits[0].span.start;
    let mut end = start;
    let mut replacement = BString::default();
    for edit in edits {
        replacement.extend_from_slice(&text[end..edit.span.start]);
        replacement.extend_from_slice(&edit.replacement);
        end = edit.span.end;
    }
    TextEdit {
        span: start..end,
        replacement,
    }
}
