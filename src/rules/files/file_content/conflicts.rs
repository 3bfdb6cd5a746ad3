//! Tells the conflicts that git wrote from examples.
//!
//! Git puts the first parent's lines between its markers, wherever they are. So a quotation or a
//! fixture folder clears a conflict only if the commit brings all of it.

use std::ops::Range;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::markers::{self, DEFAULT_SIZE, Marker, Shape};
use super::quotes::{self, Quote};
use crate::rules::files::content::{LineEnds, Lines};

/// What is known of a file beside its text.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Circumstances {
    /// Its `conflict-marker-size`.
    pub marker_size: usize,
    pub is_fixture: bool,
    pub is_merge: bool,
}

/// The first new marker of each conflict that is no example.
pub fn unresolved(
    text: &[u8],
    earlier: &[&[u8]],
    circumstances: Circumstances,
) -> Vec<Range<usize>> {
    let lines = Lines::new(text, earlier, LineEnds::Ignore);
    let file = File {
        quotes: quotes::find(&lines),
        old_lines: old_lines(&lines),
        lines,
        gained: markers::gained_shapes(text, earlier),
        circumstances,
    };

    let mut spans = Vec::new();
    for group in markers::groups(text, circumstances.marker_size) {
        if let Some(marker) = file.first_new(&group)
            && file.is_real(&group)
        {
            let start = file.lines.start(marker.line);
            spans.push(start..start + file.lines.line(marker.line).len());
        }
    }
    spans
}

/// The lines that an earlier version has. Blank ones are left out: a diff pairs those at random.
fn old_lines(lines: &Lines) -> Vec<usize> {
    let is_old = |&index: &usize| !lines.is_added(index) && !lines.is_blank(index);
    (0..lines.count()).filter(is_old).collect()
}

struct File<'a> {
    lines: Lines<'a>,
    old_lines: Vec<usize>,
    quotes: Vec<Quote>,
    gained: FxHashSet<Shape>,
    circumstances: Circumstances,
}

impl File<'_> {
    /// An underline that is added inside an old example is no new marker.
    fn first_new<'m>(&self, group: &[Marker<'m>]) -> Option<Marker<'m>> {
        let counts = |marker: &&Marker| marker.sign != b'=' || group.len() == 1;
        let mut markers = group.iter().filter(counts);
        markers
            .find(|marker| self.lines.is_added(marker.line))
            .copied()
    }

    fn is_real(&self, group: &[Marker]) -> bool {
        let first = group[0];
        let lines = first.line..group[group.len() - 1].line + 1;
        if !is_whole(group) && first.label.is_empty() {
            return self.is_bare_leftover(first);
        }

        let is_gained = self.gained.contains(&first.shape());
        let surrounds_old = self.has_old(lines.clone());
        if self.is_unlike_git(first) {
            return is_gained && surrounds_old;
        }

        let quote = self.quote_around(lines.clone());
        let may_be_example = quote.is_some() || self.circumstances.is_fixture;
        if !may_be_example {
            return true;
        }
        if !is_gained {
            return false;
        }
        if surrounds_old || self.circumstances.is_merge {
            return true;
        }

        // Where our side deleted the lines, git's conflict too is new as a whole.
        !self.has_our_side(group) && !self.comes_with_surroundings(lines, quote)
    }

    /// Short markers that no attribute asks for, or the edit blocks of a language model's prompt.
    fn is_unlike_git(&self, marker: Marker) -> bool {
        let is_short = marker.size < DEFAULT_SIZE && marker.size != self.circumstances.marker_size;
        matches!(marker.label, b"SEARCH" | b"ORIGINAL") || (is_short && marker.label != b"HEAD")
    }

    fn has_our_side(&self, group: &[Marker]) -> bool {
        let is_text = |line| !self.lines.is_blank(line);
        is_whole(group) && (group[0].line + 1..group[1].line).any(is_text)
    }

    /// A row of signs without a label is usually an underline or a banner, which is added together
    /// with its title. A leftover is added below a line that was there.
    fn is_bare_leftover(&self, marker: Marker) -> bool {
        let neighbour = self.neighbour_of(marker.line);
        let Some(neighbour) = neighbour.filter(|&line| !self.lines.is_added(line)) else {
            return false;
        };
        if self.circumstances.is_merge {
            return true;
        }

        let is_row = |line: usize| {
            line < self.lines.count() && self.lines.line(line) == self.lines.line(marker.line)
        };
        let is_overline = is_row(marker.line + 2);
        let is_underline = marker.line == neighbour + 1
            && self.lines.line(neighbour).chars().count() == marker.size
            && (neighbour == 0
                || self.lines.line(neighbour - 1).is_empty()
                || is_row(neighbour - 1));
        self.gained.contains(&marker.shape()) && !is_overline && !is_underline
    }

    /// The nearest line above that is not blank, or at the top of the file the one below.
    fn neighbour_of(&self, line: usize) -> Option<usize> {
        let mut nearest = (0..line).rev().chain(line + 1..self.lines.count());
        nearest.find(|&index| !self.lines.is_blank(index))
    }

    /// Whether the same insertion brings one end of the quotation, or the whole file is new. One end
    /// is enough, since a diff may take the other for the end of a neighbouring quotation.
    fn comes_with_surroundings(&self, lines: Range<usize>, quote: Option<Quote>) -> bool {
        match quote {
            Some(quote) => {
                !self.has_old(quote.first..lines.end) || !self.has_old(lines.start..quote.last + 1)
            }
            None => self.old_lines.is_empty(),
        }
    }

    fn has_old(&self, lines: Range<usize>) -> bool {
        let next = self.old_lines.partition_point(|&line| line < lines.start);
        self.old_lines
            .get(next)
            .is_some_and(|&line| line < lines.end)
    }

    fn quote_around(&self, lines: Range<usize>) -> Option<Quote> {
        let next = self
            .quotes
            .partition_point(|quote| quote.last < lines.end - 1);
        let quote = *self.quotes.get(next)?;
        (quote.first < lines.start).then_some(quote)
    }
}

fn is_whole(group: &[Marker]) -> bool {
    matches!(group, [first, .., last] if first.sign == b'<' && last.sign == b'>')
}
