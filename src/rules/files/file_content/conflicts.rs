//! Finds conflict markers, and tells those that git wrote from examples.
//!
//! Git puts the first parent's lines between its markers, wherever they are. So a quotation or a
//! fixture folder clears a conflict only if the commit brings all of it.

use std::ops::Range;

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};

use super::quotes::{self, Quote};
use crate::rules::files::content::{LineEnds, Lines};

pub const DEFAULT_SIZE: usize = 7;

#[derive(Clone, Copy)]
struct Marker<'a> {
    line: usize,
    /// One of `<|=>`.
    sign: u8,
    size: usize,
    label: &'a [u8],
}

/// The sign and size of a marker.
type Shape = (u8, usize);

/// The markers of one conflict, or one marker that belongs to none.
type Group<'a> = Vec<Marker<'a>>;

/// What is known of a file beside its text.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Circumstances {
    /// Its `conflict-marker-size`.
    pub marker_size: usize,
    pub is_fixture: bool,
    pub is_merge: bool,
}

/// Whether the text has anything that [`unresolved`] could report.
pub fn has_markers(text: &[u8], marker_size: usize) -> bool {
    !groups(text, marker_size).is_empty()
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
        gained: gained_shapes(text, earlier),
        circumstances,
    };

    let mut spans = Vec::new();
    for group in groups(text, circumstances.marker_size) {
        if let Some(marker) = file.first_new(&group)
            && file.is_real(&group)
        {
            let start = file.lines.start(marker.line);
            spans.push(start..start + file.lines.line(marker.line).len());
        }
    }
    spans
}

/// The shapes of marker that the text has more of than some parent's version. An edit of an old
/// example gains none.
fn gained_shapes(text: &[u8], earlier: &[&[u8]]) -> FxHashSet<Shape> {
    let count = |text| {
        let mut counts = FxHashMap::<Shape, usize>::default();
        for marker in markers(text) {
            *counts.entry(marker.shape()).or_default() += 1;
        }
        counts
    };

    let before: Vec<_> = earlier.iter().map(|old| count(old)).collect();
    let mut now = count(text);
    now.retain(|shape, now| {
        let fewest = before.iter().map(|old| old.get(shape).unwrap_or(&0)).min();
        fewest.is_none_or(|fewest| fewest < now)
    });
    now.into_keys().collect()
}

fn markers(text: &[u8]) -> impl Iterator<Item = Marker<'_>> {
    let lines = text.lines().enumerate();
    lines.filter_map(|(index, line)| Marker::parse(index, line))
}

impl<'a> Marker<'a> {
    fn parse(index: usize, line: &'a [u8]) -> Option<Self> {
        let sign = *line.first().filter(|sign| b"<|=>".contains(sign))?;
        let size = line.iter().take_while(|&&byte| byte == sign).count();
        let label = match &line[size..] {
            [] => &[],
            [b' ', label @ ..] if sign != b'=' => label,
            _ => return None,
        };
        Some(Self {
            line: index,
            sign,
            size,
            label,
        })
    }

    fn shape(&self) -> Shape {
        (self.sign, self.size)
    }

    /// Whether it can be told for a marker without the others of its conflict.
    fn stands_alone(&self, marker_size: usize) -> bool {
        // Prose that names several markers can wrap so that one starts a line.
        let names_another = self.label.contains_str("<<<") || self.label.contains_str(">>>");
        let is_expected = self.size == DEFAULT_SIZE || self.size == marker_size;
        // Where both sides renamed the file, git adds one sign, and the path to the label.
        let is_of_rename = self.size == marker_size + 1
            && self.label.contains(&b':')
            && !self.label.contains_str(": ");
        let is_of_head = self.sign == b'<' && self.label == b"HEAD";
        (is_expected || is_of_rename || is_of_head) && !names_another
    }
}

/// In order. Conflicts may nest, and each level has its own size.
fn groups(text: &[u8], marker_size: usize) -> Vec<Group<'_>> {
    const DEEPEST: usize = 8;

    let mut open = Vec::<Group>::new();
    let mut groups = Vec::new();
    let mut loose = Vec::new();
    for marker in markers(text) {
        if marker.sign == b'<' {
            if open.len() == DEEPEST {
                loose.extend(open.remove(0));
            }
            open.push(vec![marker]);
            continue;
        }
        let Some(depth) = open.iter().rposition(|group| group[0].size == marker.size) else {
            loose.extend(Some(marker).filter(|marker| marker.stands_alone(marker_size)));
            continue;
        };

        open[depth].push(marker);
        if marker.sign == b'>' {
            let group = open.remove(depth);
            let has_separator = group.iter().any(|marker| marker.sign == b'=');
            // jj writes no `=======`.
            if has_separator || group[0].stands_alone(marker_size) {
                groups.push(group);
            } else {
                loose.extend(group);
            }
        }
    }

    // What is left of a conflict that lost its end is still one conflict.
    for group in open {
        if group[0].stands_alone(marker_size) {
            groups.push(group);
        } else {
            loose.extend(group);
        }
    }
    loose.retain(|marker| marker.stands_alone(marker_size));
    groups.extend(loose.into_iter().map(|marker| vec![marker]));
    groups.sort_by_key(|group| group[0].line);
    groups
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
        let last = group[group.len() - 1];
        let is_whole = first.sign == b'<' && last.sign == b'>';
        if !is_whole && first.label.is_empty() {
            return self.is_bare_leftover(first);
        }

        let is_gained = self.gained.contains(&first.shape());
        let surrounds_old = self.has_old(first.line..last.line + 1);
        let is_expected =
            first.size >= DEFAULT_SIZE || first.size == self.circumstances.marker_size;
        // The edit blocks that prompts for language models describe.
        let is_edit_block = matches!(first.label, b"SEARCH" | b"ORIGINAL");
        if is_edit_block || !is_expected {
            return (surrounds_old && is_gained) || first.label == b"HEAD";
        }

        let quote = self.quote_around(first.line, last.line);
        if quote.is_none() && !self.circumstances.is_fixture {
            return true;
        }
        if !is_gained {
            return false;
        }
        if surrounds_old || self.circumstances.is_merge {
            return true;
        }

        // Where our side deleted the lines, git's conflict too is new as a whole.
        let has_our_side =
            is_whole && (first.line + 1..group[1].line).any(|line| !self.lines.is_blank(line));
        !has_our_side && !self.comes_with_surroundings(first.line..last.line + 1, quote)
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

    fn quote_around(&self, first: usize, last: usize) -> Option<Quote> {
        let next = self.quotes.partition_point(|quote| quote.last < last);
        self.quotes
            .get(next)
            .copied()
            .filter(|quote| quote.first < first)
    }
}
