//! Keeps text from acting, in any format.
//!
//! GitHub's runner obeys `::x::` at the start of a line and `##[x]` anywhere. Azure Pipelines obeys
//! `##vso[x]`, and TeamCity `##teamcity[x]`.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use crate::error::{Doing, Result};
use crate::text::{self, Excerpt};

/// How a format spells the two characters that complete a command.
#[derive(Clone, Copy)]
pub struct Escapes {
    bracket: &'static str,
    colon: &'static str,
}

pub const TEXT: Escapes = Escapes {
    bracket: "\\[",
    colon: "\\:",
};
pub const MARKUP: Escapes = Escapes {
    bracket: "&#91;",
    colon: "&#58;",
};
pub const JSON: Escapes = Escapes {
    bracket: "\\u005b",
    colon: "\\u003a",
};

static COMMAND_STARTS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let mut builder = AhoCorasick::builder();
    builder.ascii_case_insensitive(true);
    let starts = ["##[", "##vso[", "##teamcity["];
    builder.build(starts).expect("three short words fit")
});

pub fn defuse(text: String, escapes: Escapes) -> String {
    let text = defuse_brackets(text, escapes);
    if !text.contains("::") {
        return text;
    }

    let mut defused = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        if line.trim_start().starts_with("::") {
            defused += &line.replacen(':', escapes.colon, 1);
        } else {
            defused += line;
        }
    }
    defused
}

pub fn defuse_brackets(text: String, escapes: Escapes) -> String {
    if !text.contains("##") {
        return text;
    }

    let mut defused = String::with_capacity(text.len());
    COMMAND_STARTS.replace_all_with(&text, &mut defused, |_, start, defused| {
        defused.push_str(start.trim_end_matches('['));
        defused.push_str(escapes.bracket);
        true
    });
    defused
}

/// Text of several lines, in which nothing else can steer a terminal.
pub fn lines(text: &str) -> String {
    let lines: Vec<_> = text.split('\n').map(text::printable).collect();
    lines.join("\n")
}

pub fn for_terminal(text: &str) -> String {
    defuse(lines(text), TEXT)
}

/// The excerpt with its hidden characters spelt out, and the underline moved to match.
pub fn excerpt(excerpt: &Excerpt) -> Excerpt {
    let Excerpt { line, text, span } = excerpt;
    let show = |part: &str| defuse_brackets(text::printable(part).into_owned(), TEXT);
    let before = show(&text[..span.start]);
    let marked = show(&text[span.clone()]);
    let after = show(&text[span.end..]);
    Excerpt {
        line: *line,
        span: before.len()..before.len() + marked.len(),
        text: before + &marked + &after,
    }
}

/// JSON that is safe to print, too.
pub fn json(value: &impl serde::Serialize) -> Result<String> {
    let mut json = serde_json::to_string_pretty(value).doing("write JSON")?;
    json.push('\n');
    if !json.is_ascii() || json.contains('\x7f') {
        json = escape_unprintable(&json);
    }
    Ok(defuse(json, JSON))
}

/// JSON itself demands an escape only below U+0020.
fn escape_unprintable(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        if c >= '\x7f' && text::is_unprintable(c) {
            escaped += &format!("\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    escaped
}
