//! A blob as text, however its author's editor saved it.

use bstr::ByteSlice;
use imara_diff::{Algorithm, BasicLineDiffPrinter, Diff, InternedInput, Token, UnifiedDiffConfig};
use rustc_hash::FxHashMap;

use super::format::is_binary;
use crate::commit::ObjectId;
use crate::rules::Context;
use crate::source::{Bytes, Fact};

/// The time of a diff can grow with the square of its lines, so beyond this many they are only counted.
const MOST_DIFFED: usize = 50_000;

/// The blob without a BOM and in UTF-8 if it had one. `None` if it is binary.
pub fn text_of(cx: &Context, blob: ObjectId) -> Fact<Option<Bytes>> {
    let head = cx.facts.head(blob)?;
    match encoding_rs::Encoding::for_bom(&head) {
        Some((encoding, _)) => Ok(Some(Bytes::new(
            encoding
                .decode(&cx.facts.content(blob)?)
                .0
                .into_owned()
                .into_bytes(),
        ))),
        None if is_binary(&head) => Ok(None),
        None => cx.facts.content(blob).map(Some),
    }
}

/// For each line of `new`, whether the diff from `old` adds it.
pub fn added_lines(old: &[u8], new: &[u8]) -> Vec<bool> {
    let input = InternedInput::new(old, new);
    if input.before.len() + input.after.len() > MOST_DIFFED {
        return surplus_lines(&input.before, &input.after);
    }
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_lines(&input);
    (0..input.after.len() as u32)
        .map(|line| diff.is_added(line))
        .collect()
}

/// The lines that `new` has more often than `old`, between the start and the end that they share.
fn surplus_lines(old: &[Token], new: &[Token]) -> Vec<bool> {
    let start = old
        .iter()
        .zip(new)
        .take_while(|(old, new)| old == new)
        .count();
    let end = old[start..]
        .iter()
        .rev()
        .zip(new[start..].iter().rev())
        .take_while(|(old, new)| old == new)
        .count();
    let mut spare = FxHashMap::<Token, isize>::default();
    old[start..old.len() - end]
        .iter()
        .for_each(|&line| *spare.entry(line).or_default() += 1);
    let is_added = |(at, &line): (usize, &Token)| {
        (start..new.len() - end).contains(&at)
            && *spare
                .entry(line)
                .and_modify(|spare| *spare -= 1)
                .or_insert(-1)
                < 0
    };
    new.iter().enumerate().map(is_added).collect()
}

/// The hunks of a unified diff.
pub fn hunks(old: &[u8], new: &[u8]) -> String {
    let (old, new) = (old.to_str_lossy(), new.to_str_lossy());
    let input = InternedInput::new(&*old, &*new);
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_lines(&input);
    diff.unified_diff(
        &BasicLineDiffPrinter(&input.interner),
        UnifiedDiffConfig::default(),
        &input,
    )
    .to_string()
}
