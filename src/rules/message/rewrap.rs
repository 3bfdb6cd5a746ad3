//! Wraps the prose of a body. Whatever may be code, a list, a quote or a log is left as it is.

use super::body::{self, Line};
use super::edits;
use super::english::is_among;
use crate::commit::Message;
use crate::commit::trailers::Trailer;
use crate::rules::{Edit, Fix};
use crate::text;

/// A longer line was never wrapped by hand, so its end is one that its author meant.
const WIDEST_HAND_WRAPPED: usize = 100;
/// Where most people wrap. A longer line that ends with a sentence may well stand alone.
const USUAL_WIDTH: usize = 80;

/// The fix for those of the `long_lines` that are plain prose. They are slices of the message.
pub fn fix(message: &Message, long_lines: &[&str], max: usize) -> Option<Fix> {
    let lines = prose_lines(message);
    let mut edits = Vec::new();
    let mut next = 0;
    while next < lines.len() {
        let start = lines[next].as_ptr();
        if long_lines
            .binary_search_by_key(&start, |line| line.as_ptr())
            .is_err()
        {
            next += 1;
            continue;
        }

        let passage = passage_at_start_of(&lines[next..], message, max);
        edits.extend(refill(message, passage, max));
        next += passage.len();
    }

    let description = format!("wrapped the body at {max} columns");
    (!edits.is_empty()).then(|| edits::on_request(description, edits))
}

fn prose_lines(message: &Message) -> Vec<&str> {
    let trailers = message.span_of(message.trailer_block());
    let lines: Vec<Line> = body::lines(message).collect();

    let mut prose = Vec::new();
    for paragraph in lines.split(|line| line.text.trim().is_empty()) {
        let mut is_in_span = false;
        for line in paragraph {
            // What follows an item, a quote or a prompt in its paragraph belongs to it.
            if line.is_fenced || opens_block(line.text) {
                break;
            }

            // Inline code may run over a line's end.
            let splits_span = !line.text.matches('`').count().is_multiple_of(2);
            is_in_span ^= splits_span;
            let is_trailer = trailers.contains(&message.span_of(line.text).start);
            if !splits_span && !is_in_span && !is_trailer && is_prose(line.text.trim_end()) {
                prose.push(line.text.trim_end());
            }
        }
    }
    prose
}

fn opens_block(line: &str) -> bool {
    let first_word = line.split_whitespace().next().unwrap_or_default();
    let is_tight_item = first_word.starts_with(['-', '*']) && !first_word.starts_with("**");
    body::is_list_marker(first_word) || is_tight_item || first_word.starts_with(['>', '$', '|'])
}

fn is_prose(line: &str) -> bool {
    const LOG_LEVELS: &str = "error: fatal: warning: panic: assertion traceback";

    let first_word = line.split(' ').next().unwrap_or_default();
    let starts_oddly =
        line.starts_with(char::is_whitespace) || line.starts_with(['#', '[', '<', '%', '/']);
    let is_log = is_among(first_word, LOG_LEVELS) || line.contains(": error");
    let ends_as_code = line.ends_with(['{', '}', '\\']) || line.ends_with(");");
    let is_aligned = line.contains('\t') || has_columns(line);
    if starts_oddly || is_log || ends_as_code || is_aligned {
        return false;
    }
    !line.contains("://") && !body::is_plain_trailer(line) && is_mostly_words(line)
}

/// Two spaces after a sentence are a habit. Any other gap lines something up.
fn has_columns(line: &str) -> bool {
    let mut gaps = line.match_indices("  ");
    gaps.any(|(offset, _)| !line[..offset].ends_with(['.', '?', '!', ')']))
}

/// A command or an expression has few plain words, even if nothing marks it as code.
fn is_mostly_words(line: &str) -> bool {
    let mut plain = 0;
    let mut others = 0;
    let outside_code = line.split('`').step_by(2);
    for word in outside_code.flat_map(str::split_whitespace) {
        let is_operator =
            word.starts_with("--") && word.len() > 2 || ["=", "&&", "|"].contains(&word);
        let word = word.trim_matches(|c: char| "\"'()*,.:;!?".contains(c));
        let is_plain = word
            .chars()
            .all(|c| c.is_alphanumeric() || "'’-".contains(c));
        if is_operator {
            others += 2;
        } else if is_plain {
            plain += 1;
        } else {
            others += 1;
        }
    }
    plain >= 2 * others
}

/// The first line, and those that go on with its text.
fn passage_at_start_of<'l, 'a>(
    lines: &'l [&'a str],
    message: &Message,
    max: usize,
) -> &'l [&'a str] {
    let mut length = 1;
    for pair in lines.windows(2) {
        let gap = message.span_of(pair[0]).end..message.span_of(pair[1]).start;
        let is_next_line = matches!(&message.text()[gap], "\n" | " \n");
        if !is_next_line || !flows_into(pair[0], pair[1], max) {
            break;
        }
        length += 1;
    }
    &lines[..length]
}

/// Whether the line ended only because it was full.
fn flows_into(line: &str, next: &str, max: usize) -> bool {
    const UNFINISHED_ENDINGS: &str = "a an the and or of to in on for with by from as that is are";

    let width = text::graphemes(line);
    let next_word = next.split(' ').next().unwrap_or_default();
    let was_full = width + 1 + text::graphemes(next_word) > max * 5 / 6;
    if !was_full || line.ends_with(':') || Trailer::from_line(next).is_some() {
        return false;
    }

    let last_word = line.rsplit(' ').next().unwrap_or_default();
    if line.ends_with(',') || is_among(last_word, UNFINISHED_ENDINGS) {
        return true;
    }

    // After any other line, a capital starts an item of a list without bullets.
    let ends_full_sentence = line.ends_with('.') && width <= USUAL_WIDTH;
    let starts_item = next.starts_with(char::is_uppercase) && !ends_full_sentence;
    let is_reference = is_among(next_word, "Fixes Closes Resolves Refs");
    width <= WIDEST_HAND_WRAPPED && !starts_item && !is_reference
}

/// `None` if some line would stay too long.
fn refill(message: &Message, passage: &[&str], max: usize) -> Option<Edit> {
    let joined = passage.join(" ");
    let lines = fill(&joined, max);
    let is_stuck = |line: &&str| line.contains(' ') && text::overflow(line, max).is_some();
    if lines.iter().any(is_stuck) {
        return None;
    }

    let start = message.span_of(passage.first()?).start;
    let end = message.span_of(passage.last()?).end;
    Some(edits::replace(
        message,
        &message.text()[start..end],
        &lines.join("\n"),
    ))
}

fn fill(text: &str, max: usize) -> Vec<&str> {
    let mut lines = Vec::new();
    let mut start = 0;
    let mut last_break = None;
    for end in breaks(text) {
        if let Some(space) = last_break
            && text::overflow(text[start..end].trim_end(), max).is_some()
        {
            lines.push(text[start..space].trim_end());
            start = space + 1;
        }
        last_break = Some(end);
    }
    lines.push(&text[start..]);
    lines
}

/// The offsets of the spaces at which a line may end, and the end of the text.
fn breaks(text: &str) -> Vec<usize> {
    let mut offsets = Vec::new();
    let mut is_in_code = false;
    let mut quotation_end = 0;
    let mut offset = 0;
    for word in text.split(' ') {
        if offset > quotation_end && !is_in_code && can_start_line(word) {
            offsets.push(offset - 1);
        }

        if let Some(length) = short_quotation_at_start_of(&text[offset..]) {
            quotation_end = offset + length;
        }
        is_in_code ^= !word.matches('`').count().is_multiple_of(2);
        offset += word.len() + 1;
    }
    offsets.push(text.len());
    offsets
}

/// The length of a few words in quotes, which are often a command or a value.
fn short_quotation_at_start_of(text: &str) -> Option<usize> {
    const LONGEST: usize = 40;

    let inside = text.strip_prefix('"')?;
    let closing = inside.bytes().take(LONGEST).position(|byte| byte == b'"')?;
    Some(closing + "\"\"".len())
}

/// At the start of a line, some words would become a comment, a list, a quote or a trailer.
fn can_start_line(word: &str) -> bool {
    let is_markup = word.starts_with(['#', ';', '=', '~']) || word.starts_with("```");
    !word.is_empty() && !is_markup && !opens_block(word) && Trailer::from_line(word).is_none()
}
