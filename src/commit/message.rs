//! A commit message, and the way back from its parts to the text that it was made from.

use std::ops::Range;

use super::trailers::{self, Trailer};

const BOM: &str = "\u{feff}";

/// A commit message with LF line ends and no BOM.
#[derive(Debug, Clone, Default)]
pub struct Message {
    text: String,
    /// The first line that is not blank, spaces and all.
    subject_line: Range<usize>,
    had_bom: bool,
    /// The offsets in `text` of the line ends that lost a CR.
    removed_crs: Vec<usize>,
}

impl Message {
    pub fn new(raw: &str) -> Self {
        let had_bom = raw.starts_with(BOM);
        let raw = raw.strip_prefix(BOM).unwrap_or(raw);

        let mut text = String::with_capacity(raw.len());
        let mut removed_crs = Vec::new();
        let mut copied = 0;
        for cr in memchr::memchr_iter(b'\r', raw.as_bytes()) {
            let ends_line = matches!(raw.as_bytes().get(cr + 1), Some(b'\n') | None);
            if ends_line {
                text.push_str(&raw[copied..cr]);
                removed_crs.push(text.len());
                copied = cr + 1;
            }
        }
        text.push_str(&raw[copied..]);

        Self {
            subject_line: first_filled_line(&text),
            text,
            had_bom,
            removed_crs,
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where the byte order mark was in the raw text, if it had one.
    pub fn bom(&self) -> Option<Range<usize>> {
        self.had_bom.then_some(0..BOM.len())
    }

    /// What a new line of the raw text should end in.
    pub fn line_end(&self) -> &'static str {
        if self.removed_crs.is_empty() {
            "\n"
        } else {
            "\r\n"
        }
    }

    pub fn subject_line(&self) -> &str {
        &self.text[self.subject_line.clone()]
    }

    pub fn subject(&self) -> &str {
        self.subject_line().trim()
    }

    /// All that follows the subject's line, blank lines included.
    pub fn after_subject(&self) -> &str {
        let start = self.subject_line.end + 1;
        &self.text[start.min(self.text.len())..]
    }

    /// What follows the subject, without the blank lines around it.
    pub fn body(&self) -> &str {
        let rest = self.after_subject().trim_end();
        &rest[first_filled_line(rest).start..]
    }

    /// Where `part`, which must be a slice of this message, lies in it.
    pub fn span_of(&self, part: &str) -> Range<usize> {
        let offset = part
            .as_ptr()
            .addr()
            .saturating_sub(self.text.as_ptr().addr());
        let start = offset.min(self.text.len());
        let end = (start + part.len()).min(self.text.len());
        start..end
    }

    /// Where `part` lies in the text that this message was made from, with its BOM and CRs.
    pub fn raw_span_of(&self, part: &str) -> Range<usize> {
        let span = self.span_of(part);
        self.raw_offset(span.start)..self.raw_offset(span.end)
    }

    fn raw_offset(&self, offset: usize) -> usize {
        let bom = self.bom().unwrap_or_default().len();
        let crs = self.removed_crs.partition_point(|&end| end < offset);
        offset + bom + crs
    }

    /// The trailers that git sees.
    pub fn trailers(&self) -> impl Iterator<Item = Trailer<'_>> {
        trailers::parse(self.trailer_block())
    }

    pub fn trailer_block(&self) -> &str {
        trailers::block(&self.text[self.subject_line.start..])
    }

    /// Every `Key: value` of the body, since a squash merge leaves trailers in any paragraph.
    pub fn trailers_anywhere(&self) -> impl Iterator<Item = Trailer<'_>> {
        self.after_subject().lines().filter_map(Trailer::from_line)
    }
}

/// The first line that is not blank, without its line end.
fn first_filled_line(text: &str) -> Range<usize> {
    let first_letter = text.len() - text.trim_start().len();
    let (before, rest) = text.split_at(first_letter);
    let start = before.rfind('\n').map_or(0, |newline| newline + 1);
    let end = first_letter + rest.find('\n').unwrap_or(rest.len());
    start..end
}
