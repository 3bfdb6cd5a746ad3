//! Finds the here-documents, multi-line strings and code blocks of a file, in any language.
//!
//! This is a guess. It can show that a new conflict is an example, and never clears an old line.

use bstr::ByteSlice;

use crate::rules::files::content::Lines;

/// What opens a string, and what closes it. The longer of two alike comes first.
const DELIMITERS: [(&str, &str); 6] = [
    ("\"\"\"", "\"\"\""),
    ("'''", "'''"),
    ("r##\"", "\"##"),
    ("r#\"", "\"#"),
    ("R\"(", ")\""),
    ("`", "`"),
];

/// How a line ends that leaves a plain string open.
const OPEN_ENDINGS: [&str; 6] = ["\"\\", " r\"", "@r\"", "@\"", "(\"", "= \""];

/// The lines that open and close a quotation.
#[derive(Clone, Copy)]
pub struct Quote {
    pub first: usize,
    pub last: usize,
}

enum Closing<'a> {
    WholeLine(&'a [u8]),
    Anywhere(&'static str),
}

/// In order. What is never closed was no quotation: `a << B` is a shift.
pub fn find(lines: &Lines) -> Vec<Quote> {
    // Each false start costs a search to the end of the file.
    let mut false_starts_left = 16;

    let mut quotes = Vec::new();
    let mut first = 0;
    while first < lines.count() && false_starts_left > 0 {
        let follows_blank = first == 0 || lines.line(first - 1).is_empty();
        if let Some(closing) = opened_by(lines.line(first), follows_blank) {
            match (first + 1..lines.count()).find(|&last| closing.is_in(lines.line(last))) {
                Some(last) => {
                    quotes.push(Quote { first, last });
                    first = last;
                }
                None => false_starts_left -= 1,
            }
        }
        first += 1;
    }
    quotes
}

impl Closing<'_> {
    fn is_in(&self, line: &[u8]) -> bool {
        match self {
            Self::WholeLine(word) => line.trim_ascii() == *word,
            Self::Anywhere(delimiter) => line.contains_str(delimiter),
        }
    }
}

fn opened_by(line: &[u8], follows_blank: bool) -> Option<Closing<'_>> {
    let bare = line.trim_ascii();
    let first = *bare.first()?;
    let fence = &bare[..bare.iter().take_while(|&&byte| byte == first).count()];

    let is_markdown_fence = b"`~".contains(&first) && fence.len() >= 3;
    let is_asciidoc_fence = b"-.".contains(&first) && fence.len() >= 4 && fence == bare;
    if is_markdown_fence || (is_asciidoc_fence && follows_blank) {
        return Some(Closing::WholeLine(fence));
    }
    if let Some(word) = here_document_word(line) {
        return Some(Closing::WholeLine(word));
    }

    for (open, close) in DELIMITERS {
        if let Some((_, rest)) = line.split_once_str(open) {
            return (!rest.contains_str(close)).then_some(Closing::Anywhere(close));
        }
    }
    let starts_string = bare.rfind_byte(b'"') == Some(0);
    let leaves_open = starts_string || OPEN_ENDINGS.iter().any(|end| bare.ends_with_str(end));
    leaves_open.then_some(Closing::Anywhere("\""))
}

fn here_document_word(line: &[u8]) -> Option<&[u8]> {
    if line.starts_with(b"<<<") {
        return None;
    }
    let (_, rest) = line.rsplit_once_str("<<")?;
    let rest = rest.trim_start_with(|c| "-~ \\'\"".contains(c));
    let is_in_word = |byte: &&u8| byte.is_ascii_uppercase() || **byte == b'_';
    let word = &rest[..rest.iter().take_while(is_in_word).count()];
    (word.len() > 1).then_some(word)
}
