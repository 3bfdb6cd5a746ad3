//! Matches a `forbid` regex against each line of a file.

use std::ops::Range;

use bstr::ByteSlice;
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind};

use crate::rules::options::Pattern;

/// How a regex must be applied, which depends on what it means and not on how it is spelt.
#[derive(Clone, Copy, Default)]
pub struct Reach {
    /// It asks for a CR or LF, and so is shown the end of the line.
    pub names_line_end: bool,
    /// It may match a line although it does not match the file, as `\A` does.
    needs_single_lines: bool,
}

impl Reach {
    pub fn of(pattern: &Pattern) -> Self {
        let mut builder = ParserBuilder::new();
        builder.utf8(false).multi_line(true).crlf(true);
        let Ok(hir) = builder.build().parse(pattern.as_str()) else {
            unreachable!("the policy has compiled it");
        };

        let looks = hir.properties().look_set();
        Self {
            names_line_end: names_line_end(&hir),
            needs_single_lines: looks.contains_anchor_haystack() || looks.contains_anchor_lf(),
        }
    }

    /// The first match on each line.
    pub fn matches(self, pattern: &Pattern, text: &[u8]) -> Vec<Range<usize>> {
        // One search of the whole file clears most files.
        if !self.needs_single_lines && !pattern.matches(text) {
            return Vec::new();
        }

        let mut spans = Vec::new();
        let mut start = 0;
        for line in text.lines_with_terminator() {
            let bare = line.lines().next().unwrap_or_default();
            let shown = if self.names_line_end { line } else { bare };
            // `^$` also matches after the end of a line, where the next one starts.
            let is_in_line = |offset: usize| offset < line.len() || !line.ends_with(b"\n");
            if let Some(found) = pattern
                .find(shown)
                .filter(|found| is_in_line(found.start()))
            {
                spans.push(start + found.start()..start + found.end());
            }
            start += line.len();
        }
        spans
    }
}

/// `\s` and `[^ -~]` hold CR and LF too, but nobody means them to match every line.
fn names_line_end(hir: &Hir) -> bool {
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.find_byteset("\r\n").is_some(),
        HirKind::Class(class) => {
            let is_only_line_ends = ('\0'..='\x7f').all(|c| "\r\n".contains(c) || !holds(class, c));
            let singles_out_cr = holds(class, '\r') && !holds(class, '\n') && !holds(class, ' ');
            singles_out_cr || (is_only_line_ends && holds(class, '\n'))
        }
        other => other.subs().iter().any(names_line_end),
    }
}

fn holds(class: &Class, c: char) -> bool {
    match class {
        Class::Unicode(class) => class
            .iter()
            .any(|range| (range.start()..=range.end()).contains(&c)),
        Class::Bytes(class) => class
            .iter()
            .any(|range| (range.start()..=range.end()).contains(&(c as u8))),
    }
}
