//! The text of files, and what a commit adds to it.

use bstr::ByteSlice;
use imara_diff::{Algorithm, BasicLineDiffPrinter, Diff, InternedInput, Token, UnifiedDiffConfig};
use rustc_hash::FxHashMap;

use super::blob::Blob;
use super::format::is_binary;
use crate::commit::{Change, Entry, ObjectId};
use crate::rules::Context;
use crate::source::{Bytes, Fact, IfAvailable};

/// The time of a diff can grow with the square of its lines, so beyond this many they are only
/// counted.
const MOST_DIFFED: usize = 50_000;

/// The blob in UTF-8 and without a BOM. `None` if it is binary, however large.
pub fn text_of(cx: &Context, blob: ObjectId) -> Fact<Option<Bytes>> {
    let head = cx.facts.head(blob)?;
    if encoding_rs::Encoding::for_bom(&head).is_some() {
        Ok(Blob::read(cx, blob)?.text)
    } else if is_binary(&head) {
        Ok(None)
    } else {
        cx.facts.content(blob).map(Some)
    }
}

/// The blobs that a file had before the commit, also under another name. A former name counts only
/// if the rule checked it, and `was_checked` agrees.
pub fn earlier_blobs(
    cx: &Context,
    change: &Change,
    was_checked: impl Fn(&[u8]) -> bool,
) -> Fact<Vec<ObjectId>> {
    let sources = cx.renamed_from(change)?;
    let source = sources.into_iter().find(|old| was_checked(&old.path));
    let entries = source.unwrap_or(change).olds();
    Ok(entries.filter_map(Entry::file).collect())
}

/// Reads earlier versions. One that is too large to read excuses nothing.
pub fn read_earlier(cx: &Context, blobs: &[ObjectId]) -> Fact<Vec<Blob>> {
    let mut earlier = Vec::new();
    for &blob in blobs {
        earlier.extend(Blob::read(cx, blob).if_available()?);
    }
    Ok(earlier)
}

/// Whether a line is new if only its end has changed.
#[derive(Clone, Copy)]
pub enum LineEnds {
    Count,
    Ignore,
}

/// The lines of a text, and which of them no earlier version has. They are counted from 0.
pub struct Lines<'a> {
    text: &'a [u8],
    starts: Vec<usize>,
    added: Vec<bool>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a [u8], earlier: &[&[u8]], line_ends: LineEnds) -> Self {
        let mut starts = vec![0];
        starts.extend(memchr::memchr_iter(b'\n', text).map(|newline| newline + 1));
        starts.pop_if(|last| *last == text.len());

        let mut added = vec![true; starts.len()];
        for old in earlier {
            for (added, is_new) in added.iter_mut().zip(added_lines(old, text, line_ends)) {
                *added &= is_new;
            }
        }
        Self {
            text,
            starts,
            added,
        }
    }

    pub fn count(&self) -> usize {
        self.starts.len()
    }

    pub fn index_at(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset) - 1
    }

    pub fn start(&self, index: usize) -> usize {
        self.starts[index]
    }

    /// Without its end.
    pub fn line(&self, index: usize) -> &'a [u8] {
        let rest = &self.text[self.starts[index]..];
        rest.lines().next().unwrap_or_default()
    }

    pub fn is_blank(&self, index: usize) -> bool {
        self.line(index).trim_ascii().is_empty()
    }

    pub fn is_added(&self, index: usize) -> bool {
        self.added[index]
    }
}

/// For each line of `new`, whether the diff from `old` adds it.
pub fn added_lines(old: &[u8], new: &[u8], line_ends: LineEnds) -> Vec<bool> {
    let mut input = InternedInput::default();
    match line_ends {
        LineEnds::Count => {
            input.update_before(old.lines_with_terminator());
            input.update_after(new.lines_with_terminator());
        }
        LineEnds::Ignore => {
            input.update_before(old.lines());
            input.update_after(new.lines());
        }
    }
    if input.before.len() + input.after.len() > MOST_DIFFED {
        return surplus_lines(&input.before, &input.after);
    }

    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_lines(&input);
    let lines = 0..input.after.len() as u32;
    lines.map(|line| diff.is_added(line)).collect()
}

/// The lines that `new` has more often than `old`, between the start and the end that they share.
fn surplus_lines(old: &[Token], new: &[Token]) -> Vec<bool> {
    let is_equal = |(old, new): &(&Token, &Token)| old == new;
    let start = old.iter().zip(new).take_while(is_equal).count();
    let from_the_end = old[start..].iter().rev().zip(new[start..].iter().rev());
    let end = from_the_end.take_while(is_equal).count();

    let mut spare = FxHashMap::<Token, usize>::default();
    for &line in &old[start..old.len() - end] {
        *spare.entry(line).or_default() += 1;
    }

    let mut added = vec![false; new.len()];
    for index in start..new.len() - end {
        match spare.get_mut(&new[index]) {
            Some(left @ 1..) => *left -= 1,
            _ => added[index] = true,
        }
    }
    added
}

/// The hunks of a unified diff.
pub fn hunks(old: &[u8], new: &[u8]) -> String {
    let old = old.to_str_lossy();
    let new = new.to_str_lossy();
    let input = InternedInput::new(&*old, &*new);
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_lines(&input);

    let printer = BasicLineDiffPrinter(&input.interner);
    let hunks = diff.unified_diff(&printer, UnifiedDiffConfig::default(), &input);
    hunks.to_string()
}
