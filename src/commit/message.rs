use std::ops::Range;

use super::trailers::{self, Trailer};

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
        let (had_bom, raw) = raw
            .strip_prefix('\u{feff}')
            .map_or((false, raw), |rest| (true, rest));
        let mut text = String::with_capacity(raw.len());
        let mut copied = 0;
        let mut removed_crs = Vec::new();
        for cr in memchr::memchr_iter(b'\r', raw.as_bytes()) {
            if matches!(raw.as_bytes().get(cr + 1), Some(b'\n') | None) {
                text.push_str(&raw[copied..cr]);
                removed_crs.push(text.len());
                copied = cr + 1;
            }
        }
        text.push_str(&raw[copied..]);
        let first = text.len() - text.trim_start().len();
        let start = text[..first].rfind('\n').map_or(0, |i| i + 1);
        let end = text[first..].find('\n').map_or(text.len(), |i| first + i);
        Self {
            text,
            subject_line: start..end,
            had_bom,
            removed_crs,
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn had_bom(&self) -> bool {
        self.had_bom
    }

    pub fn subject_line(&self) -> &str {
        &self.text[self.subject_line.clone()]
    }

    pub fn subject(&self) -> &str {
        self.subject_line().trim()
    }

    /// All that follows the subject's line, blank lines included.
    pub fn after_subject(&self) -> &str {
        &self.text[(self.subject_line.end + 1).min(self.text.len())..]
    }

    /// What follows the subject, without the blank lines around it.
    pub fn body(&self) -> &str {
        let rest = self.after_subject().trim_end();
        let first = rest.len() - rest.trim_start().len();
        &rest[rest[..first].rfind('\n').map_or(0, |i| i + 1)..]
    }

    /// Where `part`, which must be a slice of this message, lies in it.
    pub fn span_of(&self, part: &str) -> Range<usize> {
        let start = (part.as_ptr() as usize)
            .saturating_sub(self.text.as_ptr() as usize)
            .min(self.text.len());
        start..(start + part.len()).min(self.text.len())
    }

    /// Where `part` lies in the text that this message was made from, with its BOM and CRs.
    pub fn raw_span_of(&self, part: &str) -> Range<usize> {
        let span = self.span_of(part);
        self.raw_offset(span.start)..self.raw_offset(span.end)
    }

    fn raw_offset(&self, offset: usize) -> usize {
        let bom = if self.had_bom {
            '\u{feff}'.len_utf8()
        } else {
            0
        };
        let crs = self
            .removed_crs
            .partition_point(|&line_end| line_end < offset);
        offset + bom + crs
    }

    /// The trailers that git sees.
    pub fn trailers(&self) -> Vec<Trailer<'_>> {
        trailers::parse(self.trailer_block())
    }

    pub fn trailer_block(&self) -> &str {
        trailers::block(&self.text[self.subject_line.start..])
    }

    /// Every `Key: value` line of the body, since a squash merge leaves trailers in any paragraph.
    pub fn trailers_anywhere(&self) -> impl Iterator<Item = Trailer<'_>> {
        self.after_subject().lines().filter_map(Trailer::from_line)
    }
}
