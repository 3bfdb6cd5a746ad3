//! Trailers as `git log --format=%(trailers)` finds them.

use std::borrow::Cow;

pub const SIGN_OFF: &str = "Signed-off-by";
/// How the note of `git cherry-pick -x` starts.
pub const CHERRY_PICK_NOTE: &str = "(cherry picked from commit ";

const SCISSORS: &str = "# ------------------------ >8 ------------------------\n";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Trailer<'a> {
    pub key: &'a str,
    /// As written, continuation lines included.
    pub value: &'a str,
}

impl<'a> Trailer<'a> {
    pub fn from_line(line: &'a str) -> Option<Self> {
        let key_length = line.bytes().position(|byte| !is_key_byte(byte))?;
        let (key, rest) = line.split_at(key_length);
        let value = rest.trim_start_matches([' ', '\t']).strip_prefix(':')?;
        if key.is_empty() {
            return None;
        }

        let value = value.trim_matches(is_space);
        Some(Self { key, value })
    }

    pub fn is(&self, key: &str) -> bool {
        self.key.eq_ignore_ascii_case(key)
    }

    /// To git, a URL alone on a line is a trailer with the key `https`.
    pub fn is_url(&self) -> bool {
        self.value.starts_with("//")
    }

    /// The value on one line.
    pub fn unfolded(&self) -> Cow<'a, str> {
        if !self.value.contains('\n') {
            return self.value.into();
        }

        let lines = self.value.split('\n');
        let lines: Vec<_> = lines
            .map(|line| line.trim_start_matches(is_space))
            .collect();
        lines.join(" ").into()
    }
}

/// Whether git can read this as a trailer's key.
pub fn is_key(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(is_key_byte)
}

fn is_key_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'-'
}

fn is_space(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\n' | '\r')
}

/// The lines of a paragraph, counted from its end as git does.
#[derive(Default)]
struct Tally {
    trailers: usize,
    others: usize,
    /// Lines that continue a trailer if one comes above them.
    indented: usize,
    has_gits_own: bool,
}

impl Tally {
    fn add(&mut self, line: &str) {
        let is_gits_own = line.starts_with("Signed-off-by: ") || line.starts_with(CHERRY_PICK_NOTE);
        self.has_gits_own |= is_gits_own;

        if line.starts_with('#') {
            self.others += std::mem::take(&mut self.indented);
        } else if is_gits_own || Trailer::from_line(line).is_some() {
            self.trailers += 1;
            self.indented = 0;
        } else if line.starts_with(is_space) {
            self.indented += 1;
        } else {
            self.others += 1 + std::mem::take(&mut self.indented);
        }
    }

    fn is_empty(&self) -> bool {
        self.trailers + self.others + self.indented == 0
    }

    /// Every line is a trailer, or a quarter are and git wrote one of them.
    fn is_block(&self) -> bool {
        let others = self.others + self.indented;
        (self.trailers > 0 && others == 0) || (self.has_gits_own && self.trailers * 3 >= others)
    }
}

/// The last paragraph, if it is a block of trailers; otherwise the empty end of the message.
pub fn block(message: &str) -> &str {
    let text = without_footnotes(message);
    let mut tally = Tally::default();
    let mut start = text.len();
    for line in text.split_inclusive('\n').rev() {
        if !line.chars().all(is_space) {
            tally.add(line);
        } else if tally.is_block() {
            return &text[start..];
        } else if !tally.is_empty() {
            break;
        }
        start -= line.len();
    }

    // The first paragraph has no blank line above it, and never counts.
    &text[text.len()..]
}

/// Git looks past a scissors line, final comments, and the list of conflicts that it once appended
/// to merges.
fn without_footnotes(message: &str) -> &str {
    let mut offset = 0;
    let mut footnotes_start = None;
    let mut is_in_conflicts = false;
    for line in message.split_inclusive('\n') {
        if line == SCISSORS {
            break;
        }

        let opens_conflicts = line == "Conflicts:\n";
        let names_conflict = is_in_conflicts && line.starts_with('\t');
        is_in_conflicts |= opens_conflicts;
        if opens_conflicts || line.starts_with(['#', '\n']) {
            if footnotes_start.is_none() && offset > 0 {
                footnotes_start = Some(offset);
            }
        } else if !names_conflict && footnotes_start.is_some() {
            footnotes_start = None;
            is_in_conflicts = false;
        }
        offset += line.len();
    }
    &message[..footnotes_start.unwrap_or(offset)]
}

/// Each line that reads as a trailer, with the lines that continue it.
pub fn parse(block: &str) -> impl Iterator<Item = Trailer<'_>> {
    let mut rest = block;
    let entries = std::iter::from_fn(move || {
        let mut lines = rest.split_inclusive('\n');
        let mut length = lines.next()?.len();
        for continuation in lines.take_while(|line| line.starts_with(is_space)) {
            length += continuation.len();
        }

        let entry = &rest[..length];
        rest = &rest[length..];
        Some(entry)
    });
    entries.filter_map(Trailer::from_line)
}
