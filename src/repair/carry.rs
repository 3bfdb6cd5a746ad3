//! Carries a file's repair to a later version of the file, line by line.
//!
//! Where the later version changed a repaired line, its own text wins. So no conflict can arise,
//! and the next check reports whatever that text still has wrong.

use std::ops::Range;

use bstr::ByteSlice;
use imara_diff::{Algorithm, Diff, Hunk, InternedInput};
use rustc_hash::FxHashSet;

/// Replaces a span of a file.
#[derive(Debug, Clone, PartialEq)]
pub struct Splice {
    pub span: Range<usize>,
    pub replacement: Vec<u8>,
}

/// Splices of one file, in order, none of which overlap.
#[derive(Debug, Clone, Default)]
pub struct Splices(std::collections::BTreeMap<usize, Splice>);

impl Splices {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns false, and adds nothing, if it overlaps another or starts where one does.
    pub fn add(&mut self, splice: Splice) -> bool {
        let Range { start, end } = splice.span;
        let previous = self.0.range(..=start).next_back();
        let next = self.0.range(start..).next();
        if previous.is_some_and(|(_, other)| other.span.end > start)
            || next.is_some_and(|(&other, _)| other == start || other < end)
        {
            return false;
        }
        self.0.insert(start, splice);
        true
    }

    pub fn remove(&mut self, start: usize) {
        self.0.remove(&start);
    }

    pub fn apply(&self, text: &[u8]) -> Vec<u8> {
        let mut result = Vec::with_capacity(text.len());
        let mut copied = 0;
        for splice in self.0.values() {
            result.extend(&text[copied..splice.span.start]);
            result.extend(&splice.replacement);
            copied = splice.span.end;
        }
        result.extend(&text[copied..]);
        result
    }
}

struct Lines<'a> {
    text: &'a [u8],
    /// Where each line starts, and then where the text ends.
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    fn new(text: &'a [u8]) -> Self {
        let mut starts = vec![0];
        for line in text.lines_with_terminator() {
            starts.push(starts[starts.len() - 1] + line.len());
        }
        Self { text, starts }
    }

    fn count(&self) -> u32 {
        self.starts.len() as u32 - 1
    }

    fn span(&self, lines: &Range<u32>) -> Range<usize> {
        self.starts[lines.start as usize]..self.starts[lines.end as usize]
    }

    fn bytes(&self, lines: &Range<u32>) -> &'a [u8] {
        &self.text[self.span(lines)]
    }
}

fn hunks(before: &[u8], after: &[u8]) -> Vec<Hunk> {
    let input = InternedInput::new(before, after);
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_lines(&input);
    diff.hunks().collect()
}

/// How the lines of an earlier version reappear in a later one.
struct Survivors<'a> {
    /// For each earlier line, its position in the later version.
    positions: Vec<Option<u32>>,
    /// The lines that the later version added, trimmed.
    added: FxHashSet<&'a [u8]>,
    later: Lines<'a>,
}

impl<'a> Survivors<'a> {
    fn new(earlier: &Lines, later: &'a [u8]) -> Self {
        let later = Lines::new(later);
        let mut positions = Vec::with_capacity(earlier.count() as usize);
        let mut added = FxHashSet::default();
        let mut next = 0;
        for hunk in hunks(earlier.text, later.text) {
            positions.extend((next..hunk.after.start).map(Some));
            positions.extend(hunk.before.map(|_| None));
            added.extend(later.bytes(&hunk.after).lines().map(<[u8]>::trim_ascii));
            next = hunk.after.end;
        }
        positions.extend((next..later.count()).map(Some));
        Self {
            positions,
            added,
            later,
        }
    }

    fn position(&self, line: u32) -> Option<u32> {
        *self.positions.get(line as usize)?
    }

    /// The same lines in the later version, if they are all there, and still together.
    fn find(&self, lines: &Range<u32>) -> Option<Range<u32>> {
        let start = self.position(lines.start)?;
        let found = start..start + lines.len() as u32;
        let positions = lines.clone().map(|line| self.position(line));
        positions.eq(found.clone().map(Some)).then_some(found)
    }

    /// Where text that went before `line` goes now: beside whichever neighbour is left.
    fn find_gap(&self, line: u32, text: &[u8]) -> Option<Range<u32>> {
        if text
            .lines()
            .all(|line| self.added.contains(line.trim_ascii()))
        {
            return None;
        }
        let above = line.checked_sub(1).and_then(|above| self.position(above));
        let gap = above
            .map(|above| above + 1)
            .or_else(|| self.position(line))?;
        Some(gap..gap)
    }
}

/// The splices that make in `later` the changes from `earlier` to `repaired`.
pub fn splices(earlier: &[u8], repaired: &[u8], later: &[u8]) -> Vec<Splice> {
    let earlier = Lines::new(earlier);
    let repaired = Lines::new(repaired);
    let survivors = Survivors::new(&earlier, later);

    let mut splices = Vec::new();
    for Hunk { before, after } in repairs(&earlier, &repaired) {
        let replacement = repaired.bytes(&after);
        let place = if before.is_empty() {
            survivors.find_gap(before.start, replacement)
        } else {
            survivors.find(&before)
        };

        let Some(span) = place.map(|lines| survivors.later.span(&lines)) else {
            continue;
        };
        let joins_lines =
            !replacement.is_empty() && !replacement.ends_with(b"\n") && span.end < later.len();
        if !joins_lines {
            let replacement = replacement.to_vec();
            splices.push(Splice { span, replacement });
        }
    }
    splices
}

/// The repair in the smallest pieces that can be carried alone.
fn repairs(earlier: &Lines, repaired: &Lines) -> Vec<Hunk> {
    // A diff could pair a repaired line with its like elsewhere, and so see lines move.
    let trimmed = |text| ByteSlice::lines(text).map(<[u8]>::trim_ascii_end);
    let is_only_whitespace = trimmed(earlier.text).eq(trimmed(repaired.text));
    let hunks = if is_only_whitespace {
        let (before, after) = (0..earlier.count(), 0..repaired.count());
        vec![Hunk { before, after }]
    } else {
        hunks(earlier.text, repaired.text)
    };

    let mut pieces = Vec::new();
    for hunk in hunks {
        if hunk.before.len() != hunk.after.len() {
            pieces.push(hunk);
            continue;
        }
        for (old, new) in hunk.before.zip(hunk.after) {
            let (before, after) = (old..old + 1, new..new + 1);
            if earlier.bytes(&before) != repaired.bytes(&after) {
                pieces.push(Hunk { before, after });
            }
        }
    }
    pieces
}

/// The share of the longer file's lines that the other has too, in percent.
pub fn similarity(one: &[u8], other: &[u8]) -> usize {
    let lines = one.lines().count();
    let removed: usize = hunks(one, other).iter().map(|hunk| hunk.before.len()).sum();
    (lines - removed) * 100 / lines.max(other.lines().count()).max(1)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn carry(earlier: &str, repaired: &str, later: &str) -> String {
        let mut all = Splices::default();
        for splice in splices(earlier.as_bytes(), repaired.as_bytes(), later.as_bytes()) {
            all.add(splice);
        }
        String::from_utf8(all.apply(later.as_bytes())).unwrap()
    }

    #[test]
    fn a_repair_follows_its_line() {
        assert_eq!(carry("a \nb\n", "a\nb\n", "x\na \nb\ny\n"), "x\na\nb\ny\n");
        assert_eq!(carry("a", "a\n", "x\na"), "x\na\n");
    }

    #[test]
    fn a_later_edit_wins_on_its_own_line_only() {
        assert_eq!(carry("a \nb \n", "a\nb\n", "A \nb \n"), "A \nb\n");
    }

    #[test]
    fn an_entry_is_inserted_once() {
        let (earlier, repaired) = ("(\na\n)\n", "(\na\nb\n)\n");
        assert_eq!(carry(earlier, repaired, "(\na\nc\n)\n"), "(\na\nb\nc\n)\n");
        assert_eq!(carry(earlier, repaired, "(\n  b\na\n)\n"), "(\n  b\na\n)\n");
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(13),
            ..ProptestConfig::default()
        })]

        #[test]
        fn carrying_a_trim_changes_only_spaces(earlier in "([ab]? ?\n){0,9}", later in "([ab]? ?\n){0,9}") {
            let carried = carry(&earlier, &earlier.replace(' ', ""), &later);
            prop_assert_eq!(carried.replace(' ', ""), later.replace(' ', ""));
        }
    }
}
