//! Keeps text from acting. A CI runner obeys `::x::` at the start of a line and `##[x]` anywhere, in any format.

use std::fmt::Write;

use crate::error::{Doing, Result};
use crate::text::{self, Excerpt};

/// `escaped` holds the format's own spelling of `[` and of `:`.
pub fn defuse(text: String, [bracket, colon]: [&str; 2]) -> String {
    let text = if text.contains("##[") {
        text.replace("##[", &format!("##{bracket}"))
    } else {
        text
    };
    let is_command = |line: &str| line.trim_start().starts_with("::");
    if !text.contains("::") || !text.lines().any(is_command) {
        return text;
    }
    text.split_inclusive('\n')
        .map(|line| {
            if is_command(line) {
                line.replacen(':', colon, 1)
            } else {
                line.to_owned()
            }
        })
        .collect()
}

pub const TEXT: [&str; 2] = ["\\[", "\\:"];
pub const MARKUP: [&str; 2] = ["&#91;", "&#58;"];

/// Text of several lines, in which nothing else can steer a terminal.
pub fn lines(text: &str) -> String {
    text.split('\n')
        .map(text::printable)
        .collect::<Vec<_>>()
        .join("\n")
}

pub fn for_terminal(text: &str) -> String {
    defuse(lines(text), TEXT)
}

/// The excerpt with its hidden characters spelt out, and the underline moved to match.
pub fn excerpt(excerpt: &Excerpt) -> Excerpt {
    let Excerpt { line, text, span } = excerpt;
    let shown = |part: &str| text::printable(part).replace("##[", "##\\[");
    let (before, marked, after) = (
        shown(&text[..span.start]),
        shown(&text[span.clone()]),
        shown(&text[span.end..]),
    );
    Excerpt {
        line: *line,
        span: before.len()..before.len() + marked.len(),
        text: before + &marked + &after,
    }
}

/// JSON that is safe to print, too: beyond what JSON demands, whatever could steer a terminal is escaped.
pub fn json(value: &impl serde::Serialize) -> Result<String> {
    let mut json = serde_json::to_string_pretty(value).doing("write JSON")? + "\n";
    if !json.is_ascii() || json.contains('\x7f') {
        json = json
            .chars()
            .fold(String::with_capacity(json.len()), |mut escaped, c| {
                let _ = if c >= '\x7f' && text::is_unprintable(c) {
                    write!(escaped, "\\u{:04x}", u32::from(c))
                } else {
                    escaped.write_char(c)
                };
                escaped
            });
    }
    Ok(defuse(json, ["\\u005b", "\\u003a"]))
}
