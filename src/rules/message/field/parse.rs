//! Splits a message into fields where commitlint's parser does.

use std::sync::LazyLock;

use regex::Regex;

use crate::commit::Message;
use crate::rules::options::Pattern;

/// The text of the group `name` in the first pattern that matches. Without patterns the header is
/// `type(scope)!: subject`.
pub fn header_group<'a>(header: &'a str, patterns: &[Pattern], name: &str) -> Option<&'a str> {
    if patterns.is_empty() {
        return usual_header_group(header, name);
    }

    let captures = patterns
        .iter()
        .find_map(|pattern| pattern.captures(header.as_bytes()))?;
    header.get(captures.name(name)?.range())
}

/// By hand, since a hook would spend longer compiling a regex than checking the message.
fn usual_header_group<'a>(header: &'a str, name: &str) -> Option<&'a str> {
    let rest = header.trim_start_matches(is_word);
    let kind = &header[..header.len() - rest.len()];
    let (scope, subject) = match rest.strip_prefix('(') {
        Some(inner) => inner
            .rsplit_once(")!: ")
            .or_else(|| inner.rsplit_once("): "))?,
        None => ("", rest.strip_prefix("!: ").or(rest.strip_prefix(": "))?),
    };

    match name {
        "type" => Some(kind),
        "scope" => Some(scope),
        _ => Some(subject),
    }
}

pub fn has_breaking_mark(header: &str) -> bool {
    let rest = header.trim_start_matches(is_word);
    rest.starts_with("!: ") || (rest.starts_with('(') && rest.contains(")!: "))
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// What makes a line the start of the footer.
pub struct FooterSyntax<'a> {
    pub issue_prefixes: &'a [String],
    pub note_keywords: &'a [String],
}

pub struct BodyAndFooter<'a> {
    pub body: &'a str,
    pub footer: &'a str,
}

impl FooterSyntax<'_> {
    /// The footer runs from the first note or reference to the end.
    pub fn split<'m>(&self, message: &'m Message) -> BodyAndFooter<'m> {
        let text = message.after_subject();
        let mut body_length = 0;
        for line in text.split_inclusive('\n') {
            let bare = line.trim_end_matches('\n');
            if self.is_note(bare) || self.reference_in(bare).is_some() {
                break;
            }
            body_length += line.len();
        }

        let (body, footer) = text.split_at(body_length);
        BodyAndFooter {
            body: body.trim_matches('\n'),
            footer: footer.trim_matches('\n'),
        }
    }

    pub fn first_reference<'m>(&self, message: &'m Message) -> Option<&'m str> {
        let mut lines = message.text().lines();
        // What follows a note's keyword is its text, whatever it holds.
        lines.find_map(|line| self.reference_in(line).filter(|_| !self.is_note(line)))
    }

    fn is_note(&self, line: &str) -> bool {
        let text = line.trim_start_matches(|c: char| c.is_whitespace() || c == '|' || c == '*');
        self.note_keywords.iter().any(|keyword| {
            let rest = strip_prefix_in_any_case(text, keyword).unwrap_or_default();
            rest.starts_with(|c: char| c == ':' || c.is_whitespace())
        })
    }

    fn reference_in<'m>(&self, line: &'m str) -> Option<&'m str> {
        // Most lines end here, before any regex is compiled.
        self.issue_in(line)?;

        let sentences = sentences(line).into_iter();
        sentences
            .filter(|sentence| !has_url(sentence))
            .find_map(|sentence| self.issue_in(sentence))
    }

    /// A prefix and a name, such as `#12`, before a space, a closing mark or the end.
    fn issue_in<'m>(&self, text: &'m str) -> Option<&'m str> {
        let is_in_name = |c: char| is_word(c) || c == '-';
        for prefix in self.issue_prefixes {
            // A name that led nowhere is not searched again, which keeps this linear.
            let mut searched = 0;
            for (start, _) in text.char_indices() {
                let Some(name) = strip_prefix_in_any_case(&text[start..], prefix) else {
                    continue;
                };
                if text.len() - name.len() < searched {
                    continue;
                }

                let after = name.trim_start_matches(is_in_name);
                searched = text.len() - after.len();
                let is_closed = after.is_empty()
                    || after.starts_with(|c: char| c.is_whitespace() || ",;)]".contains(c));
                if after.len() < name.len() && is_closed {
                    return Some(&text[start..searched]);
                }
            }
        }
        None
    }
}

/// In a line with a verb such as "fixes", only what follows each verb can be a reference.
fn sentences(line: &str) -> Vec<&str> {
    static VERB: LazyLock<Regex> = LazyLock::new(|| {
        let verbs = r"(?i-u)(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(\s+)?";
        Regex::new(verbs).expect("the regex is valid")
    });

    let mut sentences = Vec::new();
    let mut start = None;
    for verb in VERB.captures_iter(line) {
        if let Some(start) = start {
            sentences.push(&line[start..verb.get_match().start()]);
        }
        start = verb.get(1).map(|spaces| spaces.end());
    }
    if let Some(start) = start {
        sentences.push(&line[start..]);
    }
    if sentences.is_empty() {
        sentences.push(line);
    }
    sentences
}

pub fn has_url(text: &str) -> bool {
    text.match_indices("://").any(|(at, separator)| {
        let before = &text[..at];
        let scheme = &before[before.trim_end_matches(is_word).len()..];
        let address = &text[at + separator.len()..];
        ["http", "https"].contains(&scheme) && address.starts_with(|c: char| !c.is_whitespace())
    })
}

fn strip_prefix_in_any_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// The line of the first trailer that starts with `start`.
pub fn trailer<'m>(message: &'m Message, start: &str) -> Option<&'m str> {
    // commitlint asks `git interpret-trailers`, for which a line of `---` starts a patch.
    let text = message.text();
    let end = ["\n---\n", "\n--- "]
        .iter()
        .filter_map(|divider| text.find(divider))
        .min();
    let before_patch = Message::new(&text[..end.unwrap_or(text.len())]);

    let found = before_patch
        .trailers()
        .find(|trailer| format!("{}: {}", trailer.key, trailer.unfolded()).starts_with(start))?;
    let offset = before_patch.span_of(found.key).start;
    text.get(offset..)?.lines().next()
}
