//! The built-in checks of `file-content`. Each finds its offences in a whole file, whether or not they are new.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::commit::file_name;
use crate::rules::prelude::*;

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Scan {
    ConflictMarkers,
    PrivateKeys,
    Bidi,
    TrailingWhitespace,
    Crlf,
    FinalNewline,
}

type Spans = Vec<Range<usize>>;

impl Scan {
    /// What is wrong, and how to mend it.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::ConflictMarkers => (
                "a conflict marker is left in the file",
                "finish the merge, and remove the markers",
            ),
            Self::PrivateKeys => (
                "the file holds a private key",
                "take it out of the commit; if the commit has left this machine, revoke the key",
            ),
            Self::Bidi => (
                "a bidirectional character can make this line read differently than it runs",
                "remove it, or write it as an escape",
            ),
            Self::TrailingWhitespace => ("the line ends in whitespace", "remove the whitespace"),
            Self::Crlf => (
                "the file gains lines that end in CRLF",
                "convert it to LF; `* text=auto` in .gitattributes does so for everyone",
            ),
            Self::FinalNewline => ("the file does not end in a newline", "end its last line"),
        }
    }

    pub fn find(self, path: &[u8], text: &[u8]) -> Spans {
        match self {
            Self::ConflictMarkers => conflict_markers(path, text),
            Self::PrivateKeys => private_keys(text),
            Self::Bidi => bidi(path, text),
            Self::TrailingWhitespace => trailing_whitespace(path, text),
            Self::Crlf => text.find_iter("\r\n").map(|at| at..at + 1).collect(),
            Self::FinalNewline => Vec::from_iter(
                text.last()
                    .filter(|&&last| last != b'\n')
                    .map(|_| text.len() - 1..text.len()),
            ),
        }
    }
}

fn has_extension(path: &[u8], extensions: &[&str]) -> bool {
    file_name(path)
        .rsplit_once_str(".")
        .is_some_and(|(_, own)| {
            extensions
                .iter()
                .any(|known| known.as_bytes().eq_ignore_ascii_case(own))
        })
}

fn is_below(path: &[u8], folders: &[&str]) -> bool {
    path.rsplit_str("/").skip(1).any(|name| {
        folders.iter().any(|known| {
            known
                .as_bytes()
                .eq_ignore_ascii_case(name.trim_with(|c| c == '_'))
        })
    })
}

fn line_from(text: &[u8], start: usize) -> &[u8] {
    text[start..].lines().next().unwrap_or_default()
}

/// `=======` alone is also a heading's underline, so only the outer markers count: the first of each conflict.
fn conflict_markers(path: &[u8], text: &[u8]) -> Spans {
    static MARKS: LazyLock<[Finder; 2]> =
        LazyLock::new(|| [Finder::new("<<<<<<< "), Finder::new(">>>>>>> ")]);
    let is_marker = |&at: &usize| {
        (at == 0 || text[at - 1] == b'\n')
            && text
                .get(at + 8)
                .is_some_and(|&next| !b"<> \r\n".contains(&next))
    };
    // Prose that names both markers can wrap so that one starts a line.
    let is_alone = |&at: &usize| {
        !MARKS
            .iter()
            .all(|mark| mark.find(line_from(text, at)).is_some())
    };
    let mut marks: Vec<_> = MARKS
        .iter()
        .flat_map(|mark| mark.find_iter(text))
        .filter(is_marker)
        .filter(is_alone)
        .collect();
    if marks.is_empty()
        || is_below(
            path,
            &[
                "fixtures",
                "fixture",
                "testdata",
                "test-data",
                "test_data",
                "inputs",
                "snapshots",
            ],
        )
    {
        return Vec::new();
    }
    marks.sort_unstable();
    let closes_one = |pair: &[usize]| text[pair[0]] == b'<' && text[pair[1]] == b'>';
    let mut firsts: Vec<_> = marks[..1]
        .iter()
        .chain(
            marks
                .windows(2)
                .filter(|pair| !closes_one(pair))
                .map(|pair| &pair[1]),
        )
        .copied()
        .collect();
    // A test or a manual that is about conflicts shows them inside a string or a code block.
    let lower = text.to_ascii_lowercase();
    if lower.contains_str("conflict") || path.contains_str("merge") || path.contains_str("conflict")
    {
        let quoted = quoted_lines(text);
        firsts.retain(|at| quoted.binary_search(at).is_err());
    }
    firsts
        .into_iter()
        .map(|at| at..at + line_from(text, at).len())
        .collect()
}

/// The offsets of the lines that start inside a here-document, a multi-line string or a code block.
fn quoted_lines(text: &[u8]) -> Vec<usize> {
    let (mut quoted, mut closed, mut offset, mut closing) = (Vec::new(), 0, 0, None::<&[u8]>);
    for line in text.lines_with_terminator() {
        let bare = line.trim_ascii();
        if let Some(mark) = closing {
            quoted.push(offset);
            let is_word = mark[0].is_ascii_alphanumeric();
            closing = closing.filter(|_| {
                if is_word {
                    bare != mark
                } else {
                    !line.contains_str(mark)
                }
            });
            closed = if closing.is_none() {
                quoted.len()
            } else {
                closed
            };
        } else if let Some((_, rest)) = line
            .rsplit_once_str("<<")
            .filter(|_| !line.starts_with(b"<<<"))
        {
            let word = rest.trim_start_with(|c| "-~ \\'\"".contains(c));
            let word = &word[..word
                .iter()
                .position(|byte| !byte.is_ascii_uppercase() && *byte != b'_')
                .unwrap_or(word.len())];
            closing = Some(word).filter(|word| word.len() > 1 && word[0] != b'_');
        } else {
            let pairs = [
                ("```", "```"),
                ("\"\"\"", "\"\"\""),
                ("'''", "'''"),
                ("r#\"", "\"#"),
                ("R\"(", ")\""),
                ("`", "`"),
            ];
            let opens = |(open, close): &(&str, &str)| {
                line.split_once_str(open)
                    .is_some_and(|(_, rest)| !rest.contains_str(close))
            };
            closing = pairs
                .into_iter()
                .find(opens)
                .map(|(_, close)| close.as_bytes());
            closing = closing.or((bare.len() >= 4
                && bare.iter().all(|&byte| byte == b'-')
                && text[..offset].ends_with(b"\n\n"))
            .then_some(b"----"));
        }
        offset += line.len();
    }
    // What is never closed was no quotation: `a << B` is a shift.
    quoted.truncate(closed);
    quoted
}

/// A header counts only with key material after it, so code that merely names one passes.
fn private_keys(text: &[u8]) -> Spans {
    static MARKS: LazyLock<[Finder; 2]> =
        LazyLock::new(|| [Finder::new("PRIVATE KEY"), Finder::new("Private-Lines: ")]);
    let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/".contains(byte);
    let key = |at: usize| {
        let before = &text[at.saturating_sub(30)..at];
        let start = if text[at + 1] == b'r' {
            at
        } else {
            at - before.len()
                + before
                    .rfind("BEGIN ")
                    .filter(|&i| !before[i..].contains(&b'\n'))?
        };
        let window = &text[at..text.len().min(at + 400)];
        let window = &window[..window.find("END ").unwrap_or(window.len())];
        let material = window
            .split(|byte| !is_base64(byte))
            .find(|run| run.len() >= 40)?;
        // From the header to the material, so that a key replaced below an unchanged header is new too.
        Some(start..material.as_ptr() as usize - text.as_ptr() as usize + material.len())
    };
    let mut keys: Spans = MARKS
        .iter()
        .flat_map(|mark| mark.find_iter(text))
        .filter_map(key)
        .collect();
    keys.sort_by_key(|span| span.start);
    keys
}

fn bidi(path: &[u8], text: &[u8]) -> Spans {
    let is_mark = |at: &usize| {
        matches!(
            text[*at..],
            [_, 0x80, 0xaa..=0xae, ..] | [_, 0x81, 0xa6..=0xa9, ..]
        )
    };
    let spans: Spans = memchr::memchr_iter(0xe2, text)
        .filter(is_mark)
        .map(|at| at..at + 3)
        .collect();
    // Translations into Arabic or Hebrew need them.
    let is_translation = || {
        has_extension(
            path,
            &["po", "xlf", "xliff", "arb", "ftl", "strings", "resx"],
        ) || is_below(path, &["locale", "locales", "i18n", "l10n", "translations"])
    };
    if spans.is_empty() || is_translation() {
        Vec::new()
    } else {
        spans
    }
}

fn trailing_whitespace(path: &[u8], text: &[u8]) -> Spans {
    // A patch marks an empty context line with a space, and Markdown breaks a line with two.
    let (is_patch, is_markdown) = (
        has_extension(path, &["patch", "diff"]),
        has_extension(path, &["md", "markdown"]),
    );
    let ends = memchr::memchr_iter(b'\n', text)
        .chain([text.len()])
        .filter(|_| !is_patch);
    let span = |end: usize| {
        let end = end - usize::from(text[..end].ends_with(b"\r"));
        let start = end
            - text[..end]
                .iter()
                .rev()
                .take_while(|byte| matches!(byte, b' ' | b'\t'))
                .count();
        let is_break =
            is_markdown && &text[start..end] == b"  " && start > 0 && text[start - 1] != b'\n';
        (start < end && !is_break).then_some(start..end)
    };
    ends.filter_map(span).collect()
}
