//! What git will make of a message file after the `commit-msg` hook has seen it.
//!
//! A hook sees git's configuration, but not flags such as `-v` and `--cleanup`. Where it matters,
//! they are told from the template that git wrote into the file.

use std::ops::Range;

/// What follows the comment marker in a scissors line. Git accepts no other line end.
const SCISSORS: &str = " ------------------------ >8 ------------------------\n";
/// The markers that `core.commentChar = auto` chooses from, in its order.
const AUTO_MARKERS: [&str; 10] = ["#", ";", "@", "!", "$", "%", "^", "&", "|", ":"];

/// The settings that decide what git removes.
#[derive(Debug, Default)]
pub struct Cleanup {
    /// `commit.cleanup`.
    pub mode: Option<String>,
    /// `core.commentChar` or `core.commentString`.
    pub marker: Option<String>,
    /// `commit.verbose`.
    pub is_verbose: bool,
    pub has_editor: bool,
}

/// The message that git will store.
#[derive(Debug, Default)]
pub struct Cleaned {
    pub text: String,
    /// Whether a line of the text starts with the comment marker.
    pub has_marked_line: bool,
    lines: Vec<LineStart>,
}

/// Where one line starts in the cleaned text, and in git's file.
#[derive(Debug)]
struct LineStart {
    cleaned: usize,
    raw: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Verbatim,
    Whitespace,
    Scissors,
    Strip,
}

impl Cleanup {
    pub fn apply(&self, raw: &str) -> Cleaned {
        let file = MessageFile::new(raw, self.marker_in(raw));
        // A user's own `GIT_EDITOR=:` looks like `-m` to a hook, but git's template gives it away.
        let is_edited = self.has_editor || file.has_template();
        let mode = self.mode_for(&file, is_edited);
        let is_cut =
            self.is_verbose || mode == Mode::Scissors || (is_edited && file.is_cut_by_git());
        let kept = if is_cut { file.above_scissors } else { raw };

        let mut cleaned = Cleaned::default();
        let mut blank_line = None;
        let mut offset = 0;
        for line in kept.split_inclusive('\n') {
            let start = offset;
            offset += line.len();

            let is_marked = line.starts_with(file.marker);
            if is_marked && mode == Mode::Strip {
                continue;
            }
            cleaned.has_marked_line |= is_marked;

            let trimmed = line.trim_end_matches([' ', '\t', '\r', '\n']);
            if mode == Mode::Verbatim {
                cleaned.push(start, line, "");
            } else if !trimmed.is_empty() {
                if let Some(blank_start) = blank_line.take() {
                    cleaned.push(blank_start, "", "\n");
                }
                cleaned.push(start, trimmed, "\n");
            } else if !cleaned.text.is_empty() {
                blank_line = Some(start);
            }
        }
        cleaned
    }

    fn mode_for(&self, file: &MessageFile, is_edited: bool) -> Mode {
        if is_edited && file.has_status_below_scissors() {
            return Mode::Scissors;
        }

        match self.mode.as_deref() {
            Some("verbatim") => Mode::Verbatim,
            Some("whitespace") => Mode::Whitespace,
            Some("strip") => Mode::Strip,
            _ if !is_edited => Mode::Whitespace,
            Some("scissors") => Mode::Scissors,
            _ => Mode::Strip,
        }
    }

    fn marker_in<'a>(&'a self, raw: &str) -> &'a str {
        match self.marker.as_deref() {
            None | Some("") => "#",
            Some(marker) if marker.eq_ignore_ascii_case("auto") => automatic_marker(raw),
            Some(marker) => marker,
        }
    }
}

/// The marker of git's template, or else the first one that starts no line.
fn automatic_marker(raw: &str) -> &'static str {
    for line in raw.lines().rev() {
        if let Some(marker) = AUTO_MARKERS.iter().find(|marker| line == **marker) {
            return marker;
        }
    }

    let is_unused = |marker: &&str| !raw.lines().any(|line| line.starts_with(marker));
    AUTO_MARKERS.into_iter().find(is_unused).unwrap_or("#")
}

/// Git's file, split at its first scissors line.
struct MessageFile<'a> {
    marker: &'a str,
    above_scissors: &'a str,
    below_scissors: &'a str,
}

impl<'a> MessageFile<'a> {
    fn new(raw: &'a str, marker: &'a str) -> Self {
        let mut file = Self {
            marker,
            above_scissors: raw,
            below_scissors: "",
        };

        let mut offset = 0;
        for line in raw.split_inclusive('\n') {
            if line.strip_prefix(marker) == Some(SCISSORS) {
                file.above_scissors = &raw[..offset];
                file.below_scissors = &raw[offset + line.len()..];
                break;
            }
            offset += line.len();
        }
        file
    }

    /// Git's comments about the status always hold a line with the marker alone.
    fn has_status(&self, text: &str) -> bool {
        text.lines().any(|line| line == self.marker)
    }

    fn has_template(&self) -> bool {
        let mut lines = self
            .above_scissors
            .lines()
            .chain(self.below_scissors.lines());
        let ends_in_comment = lines.next_back().is_some_and(|line| self.is_comment(line));
        let has_status =
            self.has_status(self.above_scissors) || self.has_status(self.below_scissors);
        has_status && (ends_in_comment || self.is_cut_by_git())
    }

    /// Git follows its own scissors with two lines that explain them, and under `-v` with a diff.
    /// Scissors that the user typed cut nothing, unless git's come later.
    fn is_cut_by_git(&self) -> bool {
        let mut rest = self.below_scissors;
        while !rest.is_empty() {
            if self.starts_with_explanation(rest) {
                return true;
            }
            rest = Self::new(rest, self.marker).below_scissors;
        }

        let mut lines = self.below_scissors.lines();
        lines.any(|line| line.starts_with("diff --git "))
    }

    fn starts_with_explanation(&self, text: &str) -> bool {
        let comments = text.lines().take_while(|line| self.is_comment(line));
        comments.take(2).count() == 2
    }

    /// Only `--cleanup=scissors` puts the status there.
    fn has_status_below_scissors(&self) -> bool {
        let below = self.below_scissors;
        self.starts_with_explanation(below)
            && below.lines().nth(2) == Some(self.marker)
            && !self.has_status(self.above_scissors)
    }

    fn is_comment(&self, line: &str) -> bool {
        line.starts_with(self.marker)
    }
}

impl Cleaned {
    fn push(&mut self, raw_start: usize, line: &str, line_end: &str) {
        self.lines.push(LineStart {
            cleaned: self.text.len(),
            raw: raw_start,
        });
        self.text.push_str(line);
        self.text.push_str(line_end);
    }

    /// Where a span of the text lies in git's file.
    pub fn raw_span(&self, span: &Range<usize>) -> Range<usize> {
        self.raw_offset(span.start)..self.raw_offset(span.end)
    }

    fn raw_offset(&self, offset: usize) -> usize {
        let started = self.lines.partition_point(|line| line.cleaned <= offset);
        match self.lines[..started].last() {
            Some(line) => line.raw + (offset - line.cleaned),
            None => offset,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Cleanup;

    #[test]
    fn a_span_leads_back_past_comments_and_blank_lines() {
        let raw = "# A template\n\nAdd x.  \r\n\n\n# Why?\nFor y\n";
        let cleanup = Cleanup {
            has_editor: true,
            ..Cleanup::default()
        };

        let cleaned = cleanup.apply(raw);
        assert_eq!(cleaned.text, "Add x.\n\nFor y\n");
        assert_eq!(&raw[cleaned.raw_span(&(5..6))], ".");
        assert_eq!(&raw[cleaned.raw_span(&(8..13))], "For y");
    }
}
