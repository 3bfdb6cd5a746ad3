//! Rules on a commit's message.

mod body;
mod body_required;
mod body_wrap;
mod conventional;
mod edits;
mod english;
mod field;
mod layout;
mod misplaced;
mod pattern;
mod pr_suffix;
mod rewrap;
mod scopes;
mod sign_off;
mod subject_length;
mod subject_style;
mod subject_tag;
mod ticket;
mod trailers;
mod unfinished;
mod unit;

pub use edits::apply_fixes;

use super::{Context, Findings};
use crate::commit::subject;
use crate::limits::PARTS_PER_MESSAGE;
use crate::source::{Fact, unavailable};
use crate::text;

pub(super) const KINDS: &[super::Kind] = &[
    pattern::KIND,
    field::KIND,
    layout::KIND,
    subject_length::KIND,
    subject_style::KIND,
    subject_tag::KIND,
    conventional::KIND,
    ticket::KIND,
    pr_suffix::KIND,
    unfinished::KIND,
    body_wrap::KIND,
    body_required::KIND,
    sign_off::KIND,
    trailers::KIND,
];

/// Whether two names differ only by letter case or Unicode composition.
fn is_same_name(one: &str, other: &str) -> bool {
    if one.is_ascii() && other.is_ascii() {
        return one.eq_ignore_ascii_case(other);
    }
    text::fold(one) == text::fold(other)
}

/// Checks the parts of a message that each cost a lookup. With too many, the rest are unchecked.
pub(super) fn each_of_few<T>(
    mut parts: impl Iterator<Item = T>,
    plural: &str,
    check: impl FnMut(T) -> Fact<()>,
) -> Fact<()> {
    super::each(parts.by_ref().take(PARTS_PER_MESSAGE), check)?;
    if parts.next().is_some() {
        return Err(unavailable(format!(
            "the message has more than {PARTS_PER_MESSAGE} {plural}"
        )));
    }
    Ok(())
}

/// Whether the commit is a `fixup!` or the like, whose message need hold nothing. Says so if it is.
fn is_folded_later(cx: &Context, out: &mut Findings) -> bool {
    let Some(marker) = subject::autosquash_marker(cx.subject()) else {
        return false;
    };
    out.nothing_to_check(|| format!("a `{marker}` commit is folded into another"));
    true
}
