//! A blob as text, however its author's editor saved it.

use bstr::ByteSlice;
use imara_diff::{Algorithm, BasicLineDiffPrinter, Diff, InternedInput, UnifiedDiffConfig};

use super::format::is_binary;
use crate::commit::ObjectId;
use crate::rules::Context;
use crate::source::{Bytes, Fact};

/// The blob without a BOM and in UTF-8 if it had one. `None` if it is binary.
pub fn text_of(cx: &Context, blob: ObjectId) -> Fact<Option<Bytes>> {
    let head = cx.facts.head(blob)?;
    match encoding_rs::Encoding::for_bom(&head) {
        Some((encoding, _)) => {
            Ok(Some(Bytes::new(encoding.decode(&cx.facts.content(blob)?).0.into_owned().into_bytes())))
        }
        None if is_binary(&head) => Ok(None),
        None => cx.facts.content(blob).map(Some),
    }
}

/// For each line of `new`, whether the diff from `old` adds it.
pub fn added_lines(old: &[u8], new: &[u8]) -> Vec<bool> {
    let input = InternedInput::new(old, new);
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_lines(&input);
    (0..input.after.len() as u32).map(|line| diff.is_added(line)).collect()
}

/// The hunks of a unified diff.
pub fn hunks(old: &[u8], new: &[u8]) -> String {
    let (old, new) = (old.to_str_lossy(), new.to_str_lossy());
    let input = InternedInput::new(&*old, &*new);
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_lines(&input);
    diff.unified_diff(&BasicLineDiffPrinter(&input.interner), UnifiedDiffConfig::default(), &input).to_string()
}
